"""Notes. Each result's data holds the whole text of its notes, by which erasing a note finds the run."""

from datetime import datetime

from assistant import wording
from assistant.errors import AssistantError
from assistant.locales import Message
from assistant.store.notes import ALL_TIME, Note, Notes
from assistant.tools.builtin.arguments import MAX_NAME_CHARACTERS, Ambiguous, Choice, bounds, local_days, tidy
from assistant.tools.builtin.references import is_only
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

MAX_NOTE_CHARACTERS = 100_000

_MAX_SHOWN = 10
_OPENING_CHARACTERS = 200


@tool(effect="undoable")
def note_add(context: Context, text: str) -> Result:
    """Save a note."""
    row = _row(context, text)
    said = _about("notes.added", row["text"])
    with context.undoable(said) as change:
        change.insert("notes", row | {"created_at": context.now().timestamp()})
    return Result(context.tell(said), [row["text"]])


@tool(effect="undoable")
def note_append(context: Context, text: str, query: str = "") -> Result:
    """Add a line to the one note that has these words. No query means the newest."""
    with context.database.write():
        note = _only(context, query)
        row = _row(context, f"{note.text}\n{_row(context, text)['text']}")
        said = _about("notes.appended", row["text"])
        with context.undoable(said) as change:
            change.update("notes", note.id, row)
    return Result(context.tell(said), [note.text, row["text"]])


@tool(effect="read", early=True)
def note_search(context: Context, query: str = "", day: str = "", until: str = "", limit: int = _MAX_SHOWN) -> Result:
    """Find notes by their words, or those from an ISO `day` `until` another. No query gives the newest."""
    now, limit = context.now(), min(max(limit, 1), _MAX_SHOWN)
    if day or until:
        first, last = local_days(context, day, until)
        start, end = bounds(context, first, last)
        if not (notes := _search(context, query, loosely=True, span=(start.timestamp(), end.timestamp()))):
            when = wording.on_days(first, last, now.date(), context.language)
            raise NothingFound(context.reply("notes.none_then", when=when))
    else:
        notes = _find(context, query, loosely=True)
    lines = [f"{datetime.fromtimestamp(note.created_at, now.tzinfo):%Y-%m-%d}: {note.text}" for note in notes[:limit]]
    if len(notes) > limit == _MAX_SHOWN:
        lines.append(context.reply("notes.more"))
    return Result("\n".join(lines), [note.text for note in notes[:limit]])


@tool(effect="undoable")
def note_remove(context: Context, query: str = "") -> Result:
    """Delete the one note that has these words. No query means the newest."""
    with context.database.write():
        note = _only(context, query)
        with context.undoable(said := _about("notes.removed", note.text)) as change:
            change.delete("notes", note.id)
    return Result(context.tell(said), [note.text])


def _row(context: Context, text: str) -> dict[str, str]:
    from assistant.retrieval.terms import index_terms

    if not tidy(context, text, MAX_NOTE_CHARACTERS):
        raise AssistantError(context.reply("notes.empty"))
    text = text.encode(errors="replace").decode().strip()
    return {"text": text, "terms": index_terms(text)}


def _only(context: Context, query: str) -> Note:
    if not query or is_only(query, "last") or is_only(query, "just_mentioned"):
        return _find(context, "", loosely=True)[0]
    notes = _find(context, query, loosely=False)
    notes = [note for note in notes if _name(note) == query] or notes
    if len({note.text for note in notes}) > 1:
        raise Ambiguous(context, [Choice(f"“{_opening(note.text)}”", {"query": _name(note)}) for note in notes])
    return notes[0]


def _find(context: Context, query: str, *, loosely: bool) -> list[Note]:
    """Never none."""
    if found := _search(context, query, loosely=loosely):
        return found
    raise NothingFound(context.reply("notes.no_such" if query.strip() else "notes.none", query=tidy(context, query)))


def _search(context: Context, query: str, *, loosely: bool, span: tuple[float, float] = ALL_TIME) -> list[Note]:
    """The notes that have every word or else, `loosely`, any of them."""
    from assistant.retrieval.terms import query_terms

    notes, query, limit = Notes(context.database), tidy(context, query), _MAX_SHOWN + 1
    terms = query_terms(query)
    found = notes.matching(terms, limit, span, every_term=True)
    if loosely and not found:
        found = notes.matching(terms, limit, span, every_term=False) if query else notes.recent(limit, span)
    return found


def _about(reply: str, text: str) -> Message:
    return Message(reply, text=text, opening=_opening(text))


def _name(note: Note) -> str:
    """The query that means this note, even if a longer one has all its words."""
    start = " ".join(note.text.split())[:MAX_NAME_CHARACTERS]
    return start if len(start) < MAX_NAME_CHARACTERS else start.rsplit(" ", 1)[0]


def _opening(text: str) -> str:
    return text if len(text) <= _OPENING_CHARACTERS else text[:_OPENING_CHARACTERS] + "…"
