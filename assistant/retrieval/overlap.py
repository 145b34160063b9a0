"""What words alone tell about whether a text answers a question. These are features of the fitted score, not rules."""

import difflib
import functools
import itertools
import re
from dataclasses import dataclass

from assistant.locales import LANGUAGES, in_any_language, pattern, word_lists
from assistant.retrieval.terms import content_words, index_terms, is_cjk, stem, word_terms
from assistant.text import ends_sentence, is_question, sentences

_SHORT_BYTES = 300
_TITLE_CHARACTERS = 60
_NOT_A_MOMENT = ("amount", "size", "place")
_NAME = re.compile(
    r"(?<=[^.?!] )[A-Z][a-z]+\b(?!-)|\b[A-Za-z]{2,}(?=['’]s\b)|^[A-Z][a-z]+(?= ?[^\x00-\x7f])|\w*\d\w*", re.A
)


@dataclass(frozen=True)
class Overlap:
    """The question's words that the text has and lacks, and the text's other words."""

    question: str
    text: str
    shared: list[str]
    missing: list[str]
    others: list[str]

    @classmethod
    def of(cls, question: str, text: str) -> "Overlap":
        asked, told = _held_words(question, text), _held_words(text, question)
        shared, missing = ([word for word, is_held in asked.items() if is_held == wanted] for wanted in (True, False))
        return cls(question, text, shared, missing, [word for word, is_held in told.items() if not is_held])

    @property
    def share(self) -> float:
        """Of the question's words. Two Chinese characters count as one."""
        shared, missing = (
            sum(len(each) / 2 if is_cjk(each) else 1 for each in part) for part in (self.shared, self.missing)
        )
        return shared / (shared + missing or 1)

    def features(self) -> dict[str, float]:
        asked, told = people_in(self.question), people_in(self.text)
        kinds = [kind for kind in _patterns("asked_for") if _patterns("asked_for")[kind].search(self.question)]
        given = [_gives(kind, self.text) for kind in kinds]
        signs = {
            "every_word": bool(self.shared) and not self.missing,
            "yes_or_no": _has("yes_or_no", self.question),
            "lacks_kind": not all(given),
            "implied": any(_implies(self.text, word) for word in self.missing) and self.shared,
            "lacks_person": asked - told,
            "other_subject": self._has_other_subject(),
            "minimal_pair": self._has_minimal_pair(),
        }
        shares = {"share": self.share, "lacks_name": self.lacking_names}
        return {name: float(bool(sign)) for name, sign in signs.items()} | self._order() | shares

    @property
    def missing_things(self) -> list[str]:
        """Of the missing words, those that name what is asked about. Another verb is mostly just another wording."""
        things = content_words(" ".join(re.findall(pattern("retrieval", "things"), self.question, re.I)))
        return [word for word in self.missing if word in things]

    def _has_minimal_pair(self) -> bool:
        """In the same place stands another word of the same length, as the front end does for the back end."""
        asked = _unspaced(self.question)
        edits = difflib.SequenceMatcher(None, asked, _unspaced(self.text[:_SHORT_BYTES])).get_opcodes()
        return any(
            edit == "replace" and end - start == other_end - other_start and end < len(asked)
            for edit, start, end, other_start, other_end in edits
        )

    def _has_other_subject(self) -> bool:
        """The text opens with a person whom the question neither names nor asks for."""
        if _has("who", self.question):
            return False
        if named := re.match(pattern("retrieval", "named_subject"), self.text):
            return is_personal(self.question) and named[0].casefold() not in self.question.casefold()
        opening = re.sub(
            rf"^{pattern('retrieval', 'mine')} ?{pattern('retrieval', 'possessive')}?", "", self.text.lower()
        )
        return any(each.match(opening) and not each.search(self.question) for each in _patterns("people").values())

    @property
    def is_across_scripts(self) -> bool:
        return any(map(is_cjk, self.shared + self.missing)) != any(map(is_cjk, self.shared + self.others))

    @property
    def shares_name(self) -> bool:
        return bool(self._names().intersection(self.shared))

    def _names(self) -> set[str]:
        # In a heading or a shout every word has a capital, and only the possessives tell.
        question = self.question.lower() if self.question.istitle() or self.question.isupper() else self.question
        question = re.sub(pattern("retrieval", "common_noun"), " ", question)
        return set(content_words(" ".join(_NAME.findall(question))))

    @property
    def lacking_names(self) -> float:
        """The share of the question's names and numbers that the text lacks, unless it is all in another script."""
        if any(name not in self.text for name in re.findall(pattern("retrieval", "familiar_name"), self.question)):
            return float(not self.is_across_scripts)
        names = self._names()
        is_comparable = names and not all(map(is_cjk, self.shared + self.others))
        return len(names.intersection(self.missing)) / len(names) if is_comparable else 0.0

    def _order(self) -> dict[str, float]:
        """Compares what stands beside each shared word: "my birthday" or "Anna's", "car insurance" or "home"."""
        asked, told = _tokens(self.question), _tokens(self.text)
        shared, missing, others = ({*_tokens(" ".join(part))} for part in (self.shared, self.missing, self.others))
        me, mine = (set(in_any_language("retrieval", name)) for name in ("me", "mine"))
        people = {*_tokens(" ".join([*re.findall("[A-Z][a-z]+", self.text), *_mentions(self.text)]))} & others
        names = {*map(stem, self._names())}
        found = dict.fromkeys(("other_owner", "other_kind", "roles_swapped"), 0.0)
        for word in shared.intersection(asked, told):
            (before, after), (told_before, told_after) = _beside(word, asked), _beside(word, told)
            found["other_owner"] += before in me | mine and told_before in people
            found["other_kind"] += before in missing and told_before in others
            found["roles_swapped"] += (before in me and told_after in me) or (after in me and told_before in me)
            found["roles_swapped"] += before in me and after in names and told_before == after
        return {name: min(count, 1) for name, count in found.items()}


def best_part(question: str, text: str) -> str:
    """A short text whole. Of a long one, its title and the sentence with most of the question's words."""
    if len(text.encode(errors="replace")) <= _SHORT_BYTES:
        return text
    pieces = [each.strip() for each in sentences(text) if each.strip()]
    title = pieces[0] if "\n" in text and len(pieces[0]) < _TITLE_CHARACTERS and not ends_sentence(pieces[0]) else ""
    parts = [f"{title.rstrip(':：')}: {each}" for each in pieces[1:]] if title else pieces
    return max(parts or pieces, key=lambda each: Overlap.of(question, each).share)


def has_wanted(question: str, text: str) -> bool:
    """The question asks for a time or a number, and the text has one."""
    asked, given = _patterns("asked_for"), _patterns("given")
    return any(
        asked[kind].search(question) and given[kind].search(text) for kind in ("time", "number", "age", "amount")
    )


def asks(text: str) -> bool:
    """Whether it is a question, and not just words to look for."""
    return is_question(text) or _has("question_words", text) or _has("yes_or_no", text)


def wordings_of(question: str) -> list[str]:
    """The reader takes a question literally, but where the key lies also answers "who has the key?".

    It knows only whole questions, and finds little for keywords such as "bike lock code" until they are put as one.
    """
    if not asks(question):
        subject = " ".join(itertools.dropwhile(lambda word: not content_words(word), question.split()))
        return [question, *(each.format(subject=subject) for each in in_any_language("retrieval", "as_question"))]
    others = (re.sub(said, meant, question) for said, meant in in_any_language("retrieval", "also_means"))
    return list(dict.fromkeys([question, *others]))


def plainly(question: str) -> str:
    """Without the turns of speech that the models, which know written text, take for a part of its subject."""
    for said, meant in in_any_language("retrieval", "spoken_forms"):
        question = re.sub(said, meant, question)
    return question


def refers_back(sentence: str) -> bool:
    return _has("refers_back", sentence.strip())


def asks_who(question: str) -> bool:
    return _has("who", question) or _has("asks_name", question)


def is_personal(question: str) -> bool:
    """Whether the asker speaks of themselves, and so in their own words rather than a document's."""
    own = {*in_any_language("retrieval", "me"), *in_any_language("retrieval", "mine")}
    return not own.isdisjoint(index_terms(question).split())


def people_in(text: str) -> set[str]:
    """The kinds of person that it mentions, such as "mother", by their keys in `words/retrieval.toml`."""
    return {kind for kind, mention in _patterns("people").items() if mention.search(text)}


def with_people_of(text: str, question: str) -> str:
    """The question with the text's word for each person in both: "mum" for "mother"."""
    for mention in _patterns("people").values():
        asked, told = mention.search(question), mention.search(text)
        if asked and told and is_cjk(asked[0]) == is_cjk(told[0]):
            question = question.replace(asked[0], told[0].lower())
    return question


def person_pattern(kind: str) -> str:
    return _patterns("people")[kind].pattern


def _mentions(text: str) -> list[str]:
    return [found[0] for mention in _patterns("people").values() for found in mention.finditer(text)]


def _gives(kind: str, text: str) -> bool:
    """A date has digits and an "on" or "in", but is neither an amount nor a place."""
    if kind in _NOT_A_MOMENT:
        text = _patterns("not_given")["moment"].sub(" ", text)
    return bool(_patterns("given")[kind].search(text))


def _unspaced(text: str) -> str:
    return "".join(filter(is_cjk, content_words(text)))


def _implies(text: str, word: str) -> bool:
    return any(
        each.fullmatch(word) and _patterns("given")[kind].search(text) for kind, each in _patterns("implied").items()
    )


def _has(name: str, text: str) -> bool:
    return bool(re.search(pattern("retrieval", name), text, re.I | re.A))


@functools.cache
def _patterns(table: str) -> dict[str, re.Pattern[str]]:
    """Each entry of a table, in any language."""
    joined: dict[str, list[str]] = {}
    for language in LANGUAGES:
        for name, entry in word_lists(language, "retrieval").get(table, {}).items():
            written = re.sub(r"\n +", "", entry)
            joined.setdefault(name, []).append(
                rf"\b(?:{written})s?\b" if table == "people" and written.isascii() else written
            )
    return {name: re.compile("|".join(entries), re.I | re.A) for name, entries in joined.items()}


def _held_words(text: str, other: str) -> dict[str, bool]:
    """Whether the other has each word of the text. Chinese is cut where the pairs that it has begin and end."""
    held = set(map(stem, index_terms(other).split()))
    words: dict[str, bool] = {}
    for word in content_words(text):
        if not is_cjk(word) or len(word) == 1:
            words[word] = stem(word) in held
            continue
        pairs = [term in held for term in word_terms(word)]
        covered = [before or after for before, after in zip([False, *pairs], [*pairs, False], strict=True)]
        for is_held, run in itertools.groupby(zip(word, covered, strict=True), key=lambda each: each[1]):
            piece = "".join(character for character, _ in run)
            words[piece] = is_held or (len(piece) == 1 and piece in held)
    return words


def _tokens(text: str) -> list[str]:
    """Stems and single Chinese characters in their order, without the little words that link them."""
    linking, pronouns = (
        in_any_language("retrieval", "of"),
        f"(?:{pattern('retrieval', 'me')}|{pattern('retrieval', 'mine')})",
    )
    terms = (term for term in index_terms(text).split() if term not in linking and not (is_cjk(term) and len(term) > 1))
    # "Using" must not become "us".
    return [term if re.fullmatch(pronouns, term) else re.sub(f"^{pronouns}$", r"\g<0>-", stem(term)) for term in terms]


def _beside(word: str, tokens: list[str]) -> tuple[str, str]:
    padded = ["", *tokens, ""]
    place = padded.index(word)
    return padded[place - 1], padded[place + 1]
