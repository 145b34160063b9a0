"""Other ways to ask a question: about a name in place of a role, and as a follow-up to the one before."""

import re
from collections.abc import Iterable, Iterator

from assistant.locales import in_any_language, language_of, pattern, word_lists
from assistant.retrieval import encoders
from assistant.retrieval.available import AvailableModels
from assistant.retrieval.overlap import Overlap, asks, asks_who, people_in, person_pattern
from assistant.retrieval.terms import content_words, is_cjk

# Words less alike than this do not stand for each other, as "work" and "home" do.
_LEAST_COSINE = 0.3
_MAX_FOLLOW_UP_WORDS = 4


def linked(question: str, facts: Iterable[str]) -> Iterator[str]:
    """Given "my wife is Elena", a question about my wife becomes one about Elena, and the other way round."""
    words = word_lists(language_of(question), "retrieval")
    for fact in facts if "role_mention" in words else ():
        if not (found := _naming_in(fact)):
            continue
        role, name = found["role"], found["name"]
        # The thesis supervisor is also "my supervisor".
        roles = "|".join([_whole(role), _whole(role.split()[-1]), *map(person_pattern, people_in(role))])
        as_name = re.sub(words["role_mention"].format(role=roles), name, question, count=1, flags=re.I)
        as_role = re.sub(_whole(name), words["my_role"].format(role=role), question, count=1, flags=re.I)
        # A question that has both needs no link.
        if (as_name == question) != (as_role == question):
            yield as_role if as_name == question else as_name


def whole_question(text: str, before: Iterable[str], models: AvailableModels) -> str:
    """The text, unless it follows up on the questions before it, which come newest first."""
    if part := _follow_up_part(text):
        for earlier in before:
            if not _follow_up_part(earlier):
                return _followed_up(earlier, part, models)
    return text


def only_links(question: str, fact: str) -> bool:
    """The fact does nothing but give a name, and the question asks for something else."""
    found = _naming_in(fact)
    is_all = found and set(content_words(fact)) <= set(content_words(found[0]))
    return bool(is_all and Overlap.of(question, fact).missing) and not asks_who(question)


def _naming_in(fact: str) -> re.Match[str] | None:
    """Where it gives someone's `role` and `name`."""
    matches = (re.search(expression, fact) for expression in in_any_language("retrieval", "naming"))
    return next((found for found in matches if found and content_words(found["name"])), None)


def _follow_up_part(text: str) -> str:
    """The "at home" of "and at home?"; empty if the text is no such follow-up."""
    for expression in in_any_language("retrieval", "follow_up"):
        found = re.fullmatch(expression, text.strip().rstrip("?？.。"), re.I)
        if found and not asks(found["part"]) and 0 < len(content_words(found["part"])) <= _MAX_FOLLOW_UP_WORDS:
            return found["part"]
    return ""


def _followed_up(question: str, part: str, models: AvailableModels) -> str:
    """The question with the part in place of its most similar word, or else after it."""
    question = question.rstrip("?？.。 ")
    # Pieces of Chinese are words of two characters, as far as can be told without a dictionary.
    pieces = (re.findall("..?.?$|..", word) if is_cjk(word) else [word] for word in content_words(question))
    words = [piece for each in pieces for piece in each if re.search(_whole(piece), question, re.I)]
    new = " ".join(content_words(part))
    vectors = models.run(encoders.embed, [new, *words]) if words else None
    cosines = [0.0] * len(words) if vectors is None else (vectors[1:] @ vectors[0]).tolist()
    lead = re.escape(part.partition(" ")[0]) if " " in part else "(?!)"

    def fits_in_place(word: str) -> int:
        """A person stands for a person, what follows "at" for what follows "at", and an owner is what varies."""
        marked = rf"\b{lead} (?:\w+ )?{_whole(word)}|{_whole(word)}{pattern('retrieval', 'possessive')}"
        return bool(re.search(marked, question, re.I)) + _are_people(word, question, part)

    likeness = [cosine + fits_in_place(word) / 2 for word, cosine in zip(words, cosines, strict=True)]
    if not words or max(likeness) < _LEAST_COSINE:
        return f"{question} {part}"
    old = words[likeness.index(max(likeness))]
    whole = rf"(?:\b{lead} )?(?:\b(?:{'|'.join(in_any_language('retrieval', 'determiners'))}) )?{_whole(old)}"
    return re.sub(
        whole, lambda _: re.sub(f"{pattern('retrieval', 'possessive')}$", "", part), question, count=1, flags=re.I
    )


def _are_people(word: str, question: str, part: str) -> bool:
    is_name = re.search(rf"(?<!^)\b{re.escape(word.capitalize())}\b", question) and word.isascii()
    return bool((is_name or people_in(word)) and (re.match("[A-Z][a-z]", part) or people_in(part)))


def _whole(word: str) -> str:
    return rf"(?<![a-z]){re.escape(word)}(?![a-z])"
