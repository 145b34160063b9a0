"""Answers from the folders that the user added."""

from assistant.documents.library import Passage
from assistant.tools.builtin.memory import SLOW_SECONDS
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

_READ = 4
# A chat model can tell for itself whether a passage answers, so it is also given those that nearly do.
_LEAST_SCORE_FOR_MODEL = -1.5


@tool(effect="read", early=True, outside_text=True, timeout_seconds=SLOW_SECONDS)
def docs_search(context: Context, query: str) -> Result:
    """Searches the user's documents and returns short extracts. docs_read gives the whole passage."""
    documents = context.documents
    if documents.is_empty():
        raise NothingFound(context.reply("documents.none"))
    least = _LEAST_SCORE_FOR_MODEL if context.for_model else 0
    if not (found := [each for each in documents.judged(query) if each.score > least]):
        raise NothingFound(context.reply("documents.nothing"))
    data = [
        {"source": each.passage.source, "passage": each.passage.id, "extract": documents.excerpt(query, each)}
        for each in found
    ]
    # Without a model, the answer's sources are only what it quotes.
    sources = _sources([each.passage for each in (found if context.for_model else found[:1])])
    return Result(context.reply("memory.from_document", text=data[0]["extract"], source=sources[0]), data, sources)


@tool(effect="read", outside_text=True)
def docs_read(context: Context, source: str, passage: int = 0) -> Result:
    """Reads a source that docs_search returned, from the numbered passage on, or else from its start."""
    passages = context.documents.read(source, passage, _READ + 1)
    if not passages:
        raise NothingFound(context.reply("documents.no_such", source=source))
    shown = passages[:_READ]
    data: dict[str, object] = {"passages": [{"source": each.source, "text": each.text} for each in shown]}
    if len(passages) > _READ:
        data["next_passage"] = passages[_READ].id
    text, sources = "\n".join(each.text for each in shown), _sources(shown)
    return Result(context.reply("memory.from_document", text=text, source="; ".join(sources)), data, sources)


def _sources(passages: list[Passage]) -> list[str]:
    return list(dict.fromkeys(each.source for each in passages))
