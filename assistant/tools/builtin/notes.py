"""Notes."""

from datetime import datetime

from assistant.errors import AssistantError
from assistant.store.journal import undoable
from assistant.store.notes import Note, Notes
from assistant.tools.builtin.arguments import MAX_NAME_CHARACTERS, Ambiguous, Choice, tidy
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

MAX_NOTE_CHARACTERS = 100_000

_MAX_SHOWN = 10
_OPENING_CHARACTERS = 200


@tool(effect="undoable")
def note_add(context: Context, text: str) -> Result:
    """Save a note."""
    from assistant.retrieval.terms import index_terms

    if not tidy(context, text, MAX_NOTE_CHARACTERS):
        raise AssistantError(context.say("The note is empty. Say what to write down.", "笔记是空的，请说要记什么。"))
    text = text.encode(errors="replace").decode().strip()
    said = context.say(f"Noted: {_opening(text)}", f"已记下：{_opening(text)}")
    with undoable(context.database, said) as change:
        change.insert("notes", {"text": text, "terms": index_terms(text), "created_at": context.now().timestamp()})
    return Result(said)


@tool(effect="read", early=True)
def note_search(context: Context, query: str = "") -> Result:
    """Find notes by their words. No query gives the newest."""
    notes, zone = _find(context, query, loosely=True), context.now().tzinfo
    lines = [f"{datetime.fromtimestamp(note.created_at, zone):%Y-%m-%d}: {note.text}" for note in notes[:_MAX_SHOWN]]
    if len(notes) > _MAX_SHOWN:
        lines.append(context.say("There are more. Search for a word in them.", "还有更多笔记，可以按词查找。"))
    return Result("\n".join(lines))


@tool(effect="undoable")
def note_remove(context: Context, query: str = "") -> Result:
    """Delete the one note that has these words. No query means the newest."""
    with context.database.write():
        notes = _find(context, query, loosely=False) if query else _find(context, "", loosely=True)[:1]
        notes = [note for note in notes if _name(note) == query] or notes
        if len({note.text for note in notes}) > 1:
            raise Ambiguous(context, [Choice(f"“{_opening(note.text)}”", {"query": _name(note)}) for note in notes])
        said = context.say(f"Deleted the note: {_opening(notes[0].text)}", f"已删除笔记：{_opening(notes[0].text)}")
        with undoable(context.database, said) as change:
            change.delete("notes", notes[0].id)
    return Result(said)


def _find(context: Context, query: str, *, loosely: bool) -> list[Note]:
    """The notes that have every word or else, `loosely`, any of them; never none."""
    from assistant.retrieval.terms import query_terms

    notes, query, limit = Notes(context.database), tidy(context, query), _MAX_SHOWN + 1
    terms = query_terms(query)
    found = notes.matching(terms, limit, every_term=True)
    if loosely and not found:
        found = notes.matching(terms, limit, every_term=False) if query else notes.recent(limit)
    if found:
        return found
    if query:
        raise NothingFound(context.say(f"No note mentions {query}.", f"没有关于“{query}”的笔记。"))
    raise NothingFound(context.say("You have no notes.", "你还没有笔记。"))


def _name(note: Note) -> str:
    """The query that means this note, even if a longer one has all its words."""
    start = " ".join(note.text.split())[:MAX_NAME_CHARACTERS]
    return start if len(start) < MAX_NAME_CHARACTERS else start.rsplit(" ", 1)[0]


def _opening(text: str) -> str:
    return text if len(text) <= _OPENING_CHARACTERS else text[:_OPENING_CHARACTERS] + "…"
