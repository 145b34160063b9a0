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
    claimed = " ".join(clause for clause in _clauses(sentence) if not says("admissions", clause))
    tools = [*changed_by, *(() if is_deed else read_by)]
    return "undo" not in tools and any(
        subject.search(claimed)
        and (is_deed or state.match(sentence))
        and not any(tool.startswith(prefixes) for tool in tools)
        for prefixes, subject, state in _subjects()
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
    """The starts of tools' names, what they act on, and the ways to state that it is done."""
    return [
        (
            tuple(tools.split()),
            re.compile(subject, re.IGNORECASE),
            re.compile(_opening() + pattern("chat", "states").replace("{subject}", f"(?:{subject})"), re.IGNORECASE),
        )
        for language in LANGUAGES
        for tools, subject in word_lists(language, "chat").get("subjects", {}).items()
    ]


def _opening() -> str:
    return rf"(?:{pattern('chat', 'nods')}\W{{1,3}}){{0,2}}"


def _clauses(sentence: str) -> list[str]:
    return re.split(pattern("chat", "clause_ends"), _plain(sentence))


def _plain(sentence: str) -> str:
    return sentence.replace("’", "'").replace("*", "").strip()
