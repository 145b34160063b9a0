"""Ranks the tools for an instruction, so that a small context is spent on those that matter."""

import functools
import math
from typing import Any

from assistant.agent.turn import Turn
from assistant.commands.examples import phrasing_of
from assistant.models.cache import is_cached
from assistant.text import words
from assistant.tools.context import Context
from assistant.tools.definition import Tool
from assistant.tools.registry import BUILT_IN

MAX_TOOLS = 16

_NAME_WEIGHT = 0.3
_WORD_WEIGHT = 0.2
_MEANING_WEIGHT = 2.0
_RECENT_BONUS = 1.0
_STANDING_BONUS = {"docs_search": 0.7, "docs_read": 0.7, "shell": 0.6, "remember": 0.2, "recall": 0.15}
# The built-in commands have already passed on the text, which makes the other tools likelier. So few are all offered.
_FEW_ADDED_TOOLS = 4
_FEW_ADDED_BONUS, _MANY_ADDED_BONUS = 2.0, 0.6
# With fewer of its words in the phrase files than this, a text is taken to be in another language.
_FAMILIAR_SHARE = 0.4


def relevant_tools(context: Context, turn: Turn) -> list[Tool]:
    """Most relevant first, each with the tools that it requires. Blocks."""
    registry, text = context.registry, turn.run.text
    no_documents = context.documents.is_empty()
    tools = {tool.name: tool for tool in registry if not (no_documents and tool.name.startswith("docs_"))}
    added = {name for name in tools if registry.origins[name] != BUILT_IN}
    recent = {step.tool for run in (*turn.history[-2:], turn.run) for step in run.steps}
    said = _stems(text)
    scores = _by_words(said, list(tools.values()))
    # Words rank the built-in tools better than meaning does, but only they have phrases, and only in two languages.
    if len(added) > _FEW_ADDED_TOOLS or len(said & _familiar_stems()) < _FAMILIAR_SHARE * len(said):
        for name, similarity in _by_meaning(text, list(tools.values())).items():
            scores[name] += _MEANING_WEIGHT * similarity
    added_bonus = _MANY_ADDED_BONUS if len(added) > _FEW_ADDED_TOOLS else _FEW_ADDED_BONUS

    def score(name: str) -> float:
        return (
            scores[name]
            + _STANDING_BONUS.get(name, 0)
            + _RECENT_BONUS * (name in recent)
            + added_bonus * (name in added)
        )

    names = [each for name in sorted(tools, key=score, reverse=True) for each in (name, *tools[name].requires)]
    return [tools[name] for name in dict.fromkeys(names) if name in tools][:MAX_TOOLS]


def _by_words(said: set[str], tools: list[Tool]) -> dict[str, float]:
    """A word counts for more the fewer tools have it."""
    vocabularies = {tool.name: _vocabulary(tool.name, tool.description, *tool.phrases) for tool in tools}
    scores = {name: _NAME_WEIGHT * len(said.intersection(map(_stem, name.split("_")))) for name in vocabularies}
    for stem in said:
        holders = [name for name, vocabulary in vocabularies.items() if stem in vocabulary]
        for name in holders:
            scores[name] += _WORD_WEIGHT * math.log(len(tools) / len(holders))
    return scores


@functools.cache
def _vocabulary(name: str, *texts: str) -> set[str]:
    return _stems(" ".join([name, *texts, phrasing_of(name)]))


@functools.cache
def _familiar_stems() -> set[str]:
    return _stems(phrasing_of())


def _stems(text: str) -> set[str]:
    return {_stem(word) for word in words(text) if not word.isdigit()}


def _stem(word: str) -> str:
    return word[:5].removesuffix("s")


def _by_meaning(text: str, tools: list[Tool]) -> dict[str, float]:
    """It works across languages, but is not worth a download."""
    if not tools or not is_cached("embedder"):
        return {}
    from assistant.retrieval.encoders import embed

    vectors = _embedded(tuple(f"{tool.name.replace('_', ' ')}: {tool.description[:100]}" for tool in tools))
    return {tool.name: float(each) for tool, each in zip(tools, vectors @ embed([text])[0], strict=True)}


@functools.lru_cache(maxsize=2)
def _embedded(descriptions: tuple[str, ...]) -> Any:
    from assistant.retrieval.encoders import embed

    return embed(list(descriptions))
