"""Finds a plain claim that one of the built-in tools did something: "I've set a timer".

It is kept narrow so that it never stops honest prose. What a run really changed is told by the answer's `actions`.
"""

import functools
import re
from collections.abc import Collection

from assistant.locales import LANGUAGES, pattern, word_lists
from assistant.text import is_question


def says(kind: str, text: str) -> bool:
    """Whether the text has an entry of that list in `words/chat.toml`."""
    return bool(re.search(pattern("chat", kind), _plain(text), re.IGNORECASE))


def is_false_claim(sentence: str, changed_by: Collection[str], read_by: Collection[str]) -> bool:
    """The collections name tools that succeeded. One that only read can show a state, but has done no deed."""
    if is_question(sentence := _plain(sentence)):
        return False
    is_deed = is_claim(sentence)
    tools = [*changed_by, *(() if is_deed else read_by)]
    if "undo" in tools:
        return False
    claimed = ", ".join(clause.strip() for clause in _clauses(sentence) if not says("admissions", clause))
    return any(
        (deed.search(claimed) if is_deed else state.match(sentence))
        for prefixes, deed, state in _subjects()
        if not any(tool.startswith(prefixes) for tool in tools)
    )


def is_claim(sentence: str) -> bool:
    """Whether it starts like "I have set", whatever was set."""
    start = _opening() + pattern("chat", "deeds")
    return not is_question(sentence) and bool(re.match(start, _plain(sentence), re.IGNORECASE))


def only_admits_failure(sentence: str) -> bool:
    clauses = [clause for clause in _clauses(sentence) if len(clause.split()) > 1 or not clause.isascii()]
    return bool(clauses) and all(says("admissions", each) for each in clauses) and not is_claim(sentence)


def is_nod(sentence: str) -> bool:
    return bool(re.fullmatch(_opening(), _plain(sentence), re.IGNORECASE))


@functools.cache
def _subjects() -> list[tuple[tuple[str, ...], re.Pattern[str], re.Pattern[str]]]:
    """For each thing that tools act on: how their names start, and the deeds and states that claim it."""

    def about(subject: str, source: str) -> re.Pattern[str]:
        return re.compile(source.replace("{subject}", f"(?:{subject})").replace("{end}", pattern("chat", "ends")), re.I)

    objects, states = pattern("chat", "objects"), _opening() + pattern("chat", "states")
    return [
        (tuple(tools.split()), about(subject, objects), about(subject, states))
        for language in LANGUAGES
        for tools, subject in word_lists(language, "chat").get("subjects", {}).items()
    ]


def _opening() -> str:
    return rf"(?:{pattern('chat', 'nods')}\W{{1,3}}){{0,2}}"


def _clauses(sentence: str) -> list[str]:
    return re.split(pattern("chat", "clause_ends"), _plain(sentence))


def _plain(sentence: str) -> str:
    return sentence.replace("’", "'").replace("*", "").strip()
