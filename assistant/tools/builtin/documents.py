"""Answers from the folders that the user added."""

from assistant.documents.library import Passage
from assistant.tools.builtin.memory import SLOW_SECONDS
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

_FOUND = 4
_EXTRACT_CHARACTERS = 240
_READ = 4


@tool(effect="read", early=True, outside_text=True, timeout_seconds=SLOW_SECONDS)
def docs_search(context: Context, query: str) -> Result:
    """Searches the user's documents and returns short extracts. docs_read gives the whole passage."""
    if context.documents.is_empty():
        raise NothingFound(
            context.say(
                "There are no documents to search. 'assistant docs add FOLDER' adds some.",
                "还没有可搜索的文档。用 'assistant docs add 文件夹' 添加。",
            )
        )
    passages = context.documents.relevant(query, _FOUND)
    if not passages:
        raise NothingFound(context.say("I found nothing about that in your documents.", "你的文档里没有找到相关内容。"))
    data = [{"source": each.source, "passage": each.id, "extract": _extract(each.text, query)} for each in passages]
    return Result(_quoted(context, passages[:1]), data, _sources(passages))


@tool(effect="read", outside_text=True)
def docs_read(context: Context, source: str, passage: int = 0) -> Result:
    """Reads a source that docs_search returned, from the numbered passage on, or else from its start."""
    passages = context.documents.read(source, passage, _READ + 1)
    if not passages:
        raise NothingFound(
            context.say(
                f"'{source}' is not in the added folders, or has changed. docs_search gives the sources.",
                f"“{source}”不在已添加的文件夹中，或已更改。请先用 docs_search 查找。",
            )
        )
    shown = passages[:_READ]
    data: dict[str, object] = {"passages": [{"source": each.source, "text": each.text} for each in shown]}
    if len(passages) > _READ:
        data["next_passage"] = passages[_READ].id
    return Result(_quoted(context, shown), data, _sources(shown))


def _quoted(context: Context, passages: list[Passage]) -> str:
    text = "\n".join(each.text for each in passages)
    return f"{text}\n{context.say('Source: ', '来源：')}{'; '.join(_sources(passages))}"


def _sources(passages: list[Passage]) -> list[str]:
    return list(dict.fromkeys(each.source for each in passages))


def _extract(text: str, query: str) -> str:
    """From the sentence that has most of the query's words."""
    from assistant.documents.passages import short_sentences
    from assistant.retrieval.terms import index_terms, query_terms

    if len(text) <= _EXTRACT_CHARACTERS:
        return text
    pieces, terms = short_sentences(text), query_terms(query)
    matches = [sum(term in index_terms(piece) for term in terms) for piece in pieces]
    start = matches.index(max(matches))
    rest = "".join(pieces[start:])
    return f"{'…' if start else ''}{rest[:_EXTRACT_CHARACTERS]}{'…' if len(rest) > _EXTRACT_CHARACTERS else ''}"
