"""The words that text is indexed and searched by. SQLite stems them."""

import re
import unicodedata

from assistant.text import CJK

MAX_QUERY_TERMS = 48

_TOKEN = re.compile(rf"([{CJK}]+)|([^\W_{CJK}]+)")
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_FILLER = re.compile(
    r"(?<=[a-z])(?:n['’]t|['’](?:s|m|re|ve|ll|d))\b|\b(?:kind|type|sort)s? of\b|(?<=\bwi)-(?=fi)|(?<=\be)-(?=mail)"
)

_STOP_WORDS = frozenset(
    """a about again ago all also am an and any anything are as at be been being both but by ca can could did do does
    doing done during each ever for from had has have having he her here hers herself him himself his how i if in into
    is it its just know likely many me might mine much must my myself of on or our ours out please recall
    remember remind said say shall she should so some something such tell than that the their theirs them then there
    these they this those to told too up us very was we were what whats when where wheres which while who
    whom whose why will with wo would you your yours""".split()  # noqa: SIM905
)
_CHINESE_STOP_WORDS = re.compile(
    "什么时候|什么地方|为什么|怎么样|告诉我|是不是|有没有|多长时间|什么|怎么|怎样|如何|多少|多久|哪里|哪儿|哪个|哪天|哪些|几点|几号"
    "|请问|记得|知道|我们|你们|他们|一下|这个|那个|来着|[的了吗呢吧啊呀是在我你他她它谁哪几把和有]"
)

# Questions use the plain form ("did she buy") of what a statement has in the past ("I bought"), which no stemmer joins.
_IRREGULAR = """become became,begin began begun,break broke broken,bring brought,build built,buy bought,catch caught,
    child children kid kids,choose chose chosen,come came,draw drew drawn,drink drank drunk,drive drove driven,
    eat ate eaten,fall fell fallen,feed fed,feel felt,fight fought,find found,fly flew flown,foot feet,
    forget forgot forgotten,get got gotten,give gave given,go went gone goes,grow grew grown,hang hung,hear heard,
    hide hid hidden,hold held,keep kept,lead led,learn learnt,leave left,lend lent,lose lost,make made,man men,meet met,
    pay paid,person people,ride rode ridden,run ran,see saw seen,sell sold,send sent,shoot shot,sing sang sung,sit sat,
    sleep slept,speak spoke spoken,spend spent,stand stood,steal stole stolen,swim swam,take took taken,teach taught,
    think thought,throw threw thrown,tooth teeth,wake woke,wear wore worn,win won,woman women,write wrote written,
    mother mom mum,father dad,favorite favourite fave fav,color colour,neighbor neighbour,center centre"""
_PLAIN_FORMS = {form: forms[0] for forms in map(str.split, _IRREGULAR.split(",")) for form in forms}


def index_terms(text: str) -> str:
    """Chinese has no spaces, so each character and each pair of characters is a term."""
    folded = _folded(text)
    if folded.isascii():
        words = folded.translate(_ASCII_SEPARATORS).split()
        return " ".join(map(_PLAIN_FORMS.get, words, words))
    terms = []
    for run, word in _TOKEN.findall(folded):
        terms += [*run, *_pairs(run)] if run else [_PLAIN_FORMS.get(word, word)]
    return " ".join(terms)


def content_words(text: str) -> list[str]:
    """The words that carry meaning, once each. A Chinese one is whatever stands between two function words."""
    tokens = _TOKEN.findall(_CHINESE_STOP_WORDS.sub(" ", _folded(text)))
    return list(dict.fromkeys(run or _PLAIN_FORMS.get(word, word) for run, word in tokens if word not in _STOP_WORDS))


def query_terms(query: str) -> list[str]:
    """Letters and digits only, so nothing in a query is FTS5 syntax. Stop words count if there is nothing else."""
    terms = [term for word in content_words(query) for term in word_terms(word)]
    # A Chinese word may hold a function word's character, as 吉他 and 有效 do.
    lone = set(terms)
    terms += [pair for run, _ in _TOKEN.findall(_folded(query)) for pair in _pairs(run) if lone & set(pair)]
    return list(dict.fromkeys(terms or index_terms(query).split()))[:MAX_QUERY_TERMS]


def holds_all(text: str, query: str) -> bool:
    """For text that is in no index: whether it has each word of the query that carries meaning."""
    held = f" {index_terms(text)}"
    terms = [term for word in content_words(query) for term in word_terms(word)]
    return bool(terms) and all(f" {term.removesuffix('s') or term}" in held for term in terms)


def word_terms(word: str) -> list[str]:
    return (_pairs(word) if is_cjk(word) else []) or [word]


def is_cjk(word: str) -> bool:
    return bool(re.match(f"[{CJK}]", word))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _folded(text: str) -> str:
    return _FILLER.sub("", unicodedata.normalize("NFKC", text).casefold())
