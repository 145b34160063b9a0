"""Spots a memory that has the right shape but is about someone or something else: Ben's birthday for Anna's."""

import re

from assistant.locales import language_of
from assistant.retrieval.terms import content_words, is_cjk
from assistant.text import CJK

_RELATIVES = [
    re.compile(rf"\b(?:{english})s?\b|{chinese}", re.I | re.A)
    for english, chinese in {
        "mother|m[ou]m|mummy|mommy": "妈|母亲",
        "father|dad|daddy": "爸|父亲",
        "sister": "姐|妹",
        "brother": "哥哥|我哥|弟",
        "son": "儿子",
        "daughter": "女儿",
        "wife": "妻子|老婆|太太",
        "husband": "丈夫|老公",
        "grandmother|grandma|granny": "奶奶|外婆|姥姥",
        "grandfather|grandpa|grandad": "爷爷|外公|姥爷",
    }.items()
]
_FAMILIAR_NAME = re.compile("[小老][李王张刘陈杨赵黄周吴徐孙胡朱高林何郭马罗]")
_NAME = re.compile(r"(?<=[^.?!] )[A-Z][a-z]+\b(?!-)|\b[A-Za-z]{2,}(?=['’]s\b)|\b[A-Z][a-z]+(?= ?的)", re.A)
_MY_VERB = re.compile(rf"\bI ([a-z]{{3,}})|我([{CJK}])", re.I)
_POSSESSIVE = r"(?:['’]s | ?的 ?)"
_LETTERS = rf"(?:(?![{CJK}])\w)"


def is_lookalike(query: str, text: str, matched: list[str], missing: list[str]) -> bool:
    """`matched` are the query's words that the text holds, and `missing` those for which it has not even a synonym."""
    if any(relative.search(query) and not relative.search(text) for relative in _RELATIVES):
        return True
    if language_of(text) == "en" and _names(query) - set(matched) - set(content_words(text)):
        return True
    if language_of(text) == "zh" and any(name not in text for name in _FAMILIAR_NAME.findall(query)):
        return True
    if _roles_differ(query, text) or _roles_differ(text, query):
        return True
    if _numbered_shapes(query, matched) & _numbered_shapes(text, matched):
        return True
    return any(_owner_differs(query, text, word) or _kind_differs(query, text, word, missing) for word in matched)


def has_other_subject(query: str, text: str) -> bool:
    """The text is about a person whom the query neither names nor asks for. No word need match, as across languages."""
    subject = re.sub(r"^(?:my |我的?)", "", text, flags=re.I)
    if re.search(r"\bwho|谁", query, re.I):
        return False
    if named := re.match(r"[A-Z][a-z]+(?=['’]s )", text):
        return named[0].casefold() not in query.casefold()
    if (named := _FAMILIAR_NAME.match(text)) and re.search(r"\b(?:I|my)\b|我", query, re.I):
        return named[0] not in query
    return any(relative.match(subject) and not relative.search(query) for relative in _RELATIVES)


def lacks_what_singles_out(query: str, matched: list[str], missing: list[str]) -> bool:
    """A name is missing, or the kind of a thing that is there: "toaster" in "the toaster warranty"."""
    pairs = (rf"\b(?:the|my|our) {kind} {_start_of(word)}" for kind in missing for word in matched)
    return bool(_names(query) & set(missing)) or any(re.search(pair, query, re.I) for pair in pairs)


def _numbered_shapes(text: str, shared: list[str]) -> set[str]:
    """Of the words that are not shared. Q3 and Q4 have one shape, and so have 2024 and 2025."""
    return {re.sub(r"\d", "0", word) for word in content_words(text) if word not in shared and re.search(r"\d", word)}


def _names(query: str) -> set[str]:
    """In a heading or a shout every word has a capital, and only the possessives tell."""
    shouted = query.istitle() or query.isupper()
    return set(content_words(" ".join(_NAME.findall(query.lower() if shouted else query))))


def _roles_differ(one: str, other: str) -> bool:
    """One has "I owe Marcus", and the other "Marcus owes me"."""

    def does(verb: str, text: str) -> tuple[bool, bool]:
        """Whether the user does it, and whether it is done to the user."""
        to_me = rf"{verb}(?:[a-z]* (?:[\w' ]{{0,30}} )??(?:to |from )?me\b|给?我(?!的))"
        return bool(re.search(rf"(?:\bI |我){verb}", text, re.I)), bool(re.search(to_me, text, re.I))

    verbs = [_start_of(english or chinese) for english, chinese in _MY_VERB.findall(one)]
    return any(does(verb, other) == (False, True) and not does(verb, one)[1] for verb in verbs)


def _owner_differs(query: str, text: str, word: str) -> bool:
    """The query has "my birthday" or "I live", and the text "Anna's birthday" or "my sister lives"."""
    start = _start_of(word)
    mine = re.search(rf"(?:\b(my|I) |我的?){start}", query, re.I)
    if not mine or re.search(rf"(?:\b(?:my|I|I am|I'm) |我的?){start}", text, re.I):
        return False
    link = _POSSESSIVE if (mine[1] or "").lower() != "i" else r" (?:is )?"
    named = re.search(rf"\b([A-Z][a-z]+){link}{start}", text)
    related = (re.search(rf"(?:{each.pattern})(?:{link})?{start}", text, re.I | re.A) for each in _RELATIVES)
    return bool(named and content_words(named[1])) or any(related)


def _kind_differs(query: str, text: str, word: str, missing: list[str]) -> bool:
    """The query has "home insurance", and the text "car insurance"."""
    start = _start_of(word)
    link = rf"{_LETTERS}{{0,20}}(?:{_POSSESSIVE}| ?)"
    # What follows "I" is a verb, and no kind.
    kinds = (each for each in missing if re.search(rf"(?<!\bI ){_start_of(each)}{link}{start}", query, re.I))
    kind = next(kinds, "")
    before = re.findall(rf"(\w{{1,20}})(?:{_POSSESSIVE}| is | was | |(?=[{CJK}])){start}", text, re.I) if kind else []
    others = [words[-1] if (words := content_words(each)) else "" for each in before]
    asked = content_words(query)
    return bool(others) and all(each and each not in asked and is_cjk(each) == is_cjk(kind) for each in others)


def _start_of(word: str) -> str:
    """A pattern for the word in any of its forms."""
    return word if is_cjk(word) else word[:5].removesuffix("s")
