"""Answers from the folders that the user added."""

from assistant.tools.builtin.memory import SLOW_SECONDS, quoted
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

_READ = 4
# A chat model can tell for itself whether a passage answers, so it is also given those that nearly do.
_LEAST_SCORE_FOR_MODEL = -2.5


@tool(effect="read", early=True, outside_text=True, timeout_seconds=SLOW_SECONDS)
def docs_search(context: Context, query: str) -> Result:
    """Searches the user's documents and returns short extracts. docs_read gives the whole passage."""
    documents = context.documents
    if documents.is_empty():
        raise NothingFound(context.reply("documents.none"))
    if context.for_model:
        found = [each for each in documents.judged(query) if each.score > _LEAST_SCORE_FOR_MODEL]
    else:
        found = documents.answering(query)
    if not found:
        raise NothingFound(context.reply("documents.nothing"))
    data = [
        {"source": each.passage.source, "passage": each.passage.id, "extract": documents.excerpt(query, each)}
        for each in found
    ]
    return quoted(context, [(str(each["extract"]), str(each["source"])) for each in data], data)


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
    return quoted(context, [(each.text, each.source) for each in shown], data)
