"""Ranks the tools for an instruction, so that a small context is spent on those that matter."""

import functools
from typing import Any

from assistant.agent.turn import Turn
from assistant.models.cache import is_cached
from assistant.text import words
from assistant.tools.context import Context
from assistant.tools.definition import Tool
from assistant.tools.registry import BUILT_IN

MAX_TOOLS = 16

_NAME_WEIGHT = 0.3
_WORD_WEIGHT = 0.08
_RECENT_BONUS = 0.5
# The built-in commands have already passed on the text, which makes the other tools likelier.
_ADDED_BONUS = 0.2
_STANDING_BONUS = {"docs_search": 0.35, "docs_read": 0.35, "remember": 0.2, "recall": 0.15}


def relevant_tools(context: Context, turn: Turn) -> list[Tool]:
    """Most relevant first, each with the tools that it requires. Blocks."""
    registry = context.registry
    no_documents = context.documents.is_empty()
    tools = [tool for tool in registry if not (no_documents and tool.name.startswith("docs_"))]
    said = _stems(turn.run.text)
    recent = {step.tool for run in (*turn.history[-2:], turn.run) for step in run.steps}
    similarity = _similarities(turn.run.text, tools)

    def score(tool: Tool) -> float:
        return (
            similarity.get(tool.name, 0.0)
            + _NAME_WEIGHT * len(said & _stems(tool.name))
            + _WORD_WEIGHT * min(3, len(said & _stems(tool.description)))
            + _RECENT_BONUS * (tool.name in recent)
            + _ADDED_BONUS * (registry.origins[tool.name] != BUILT_IN)
            + _STANDING_BONUS.get(tool.name, 0.0)
        )

    by_name = {tool.name: tool for tool in tools}
    names = [name for tool in sorted(tools, key=score, reverse=True) for name in (tool.name, *tool.requires)]
    return [by_name[name] for name in dict.fromkeys(names) if name in by_name][:MAX_TOOLS]


def _stems(text: str) -> set[str]:
    return {word[:5] for word in words(text) if len(word) > 3 or not word.isascii()}


def _similarities(text: str, tools: list[Tool]) -> dict[str, float]:
    """Meaning, across languages. It is not worth a download: words alone rank fairly well."""
    if not tools or not is_cached("embedder"):
        return {}
    from assistant.search.encoders import embed

    vectors = _embedded(tuple(f"{tool.name.replace('_', ' ')}: {tool.description[:100]}" for tool in tools))
    return {tool.name: float(each) for tool, each in zip(tools, vectors @ embed([text])[0], strict=True)}


@functools.lru_cache(maxsize=2)
def _embedded(descriptions: tuple[str, ...]) -> Any:
    from assistant.search.encoders import embed

    return embed(list(descriptions))
