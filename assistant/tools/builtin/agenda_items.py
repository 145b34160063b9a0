"""Which items of the agenda the user's words mean, and how a reply names them."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from assistant import wording
from assistant.calendars.agenda import AgendaItem, agenda_between
from assistant.calendars.following import start_of
from assistant.store.calendars import Calendars
from assistant.text import printable
from assistant.tools.builtin.arguments import Ambiguous, Choice, bounds, tidy
from assistant.tools.builtin.holiday_dates import holiday_named
from assistant.tools.builtin.references import by_place, is_blank, is_only, meant, without, worth_comparing
from assistant.tools.builtin.reminder_names import kind_named
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound

_STALE_SECONDS = 3600
_SMALL_FILE_BYTES = 200_000


def refreshed(context: Context) -> list[str]:
    """Brings the calendars up to date, and returns a sentence for each whose copy is old."""
    calendars, now = Calendars(context.database), context.now()
    if not calendars.all():
        return []
    from assistant.calendars.subscriptions import is_due, refresh

    # A running assistant looks after whatever would keep the answer waiting.
    is_alone = not context.will_ring()
    refresh(context.database, now, lambda each: is_due(each, now) and (is_alone or _is_small_file(each.source)))
    return [
        context.reply("agenda.stale", name=printable(each.name), age=_roughly(context, age))
        for each in calendars.all()
        if (age := now.timestamp() - each.read_at) > _STALE_SECONDS or each.problem
    ]


def upcoming(context: Context, said: str, *, under_way: bool = False, events_only: bool = False) -> list[AgendaItem]:
    """What the words mean among the things to come, soonest first. The near ones are tried before the rest."""
    now = context.now()
    for days in (2, 14, 367):
        end, titles = now + timedelta(days=days), None
        if days > 2 and not names_no_title(said):
            titles = _fitting(said, Calendars(context.database).titles_between(now, end))
        items = agenda_between(context.database, now, end, now, titles)
        items = [
            each for each in items if (under_way or each.start >= now) and (each.kind == "event" or not events_only)
        ]
        found = called(context, said, items)
        if any(each.start >= now for each in found):
            break
    return found


def next_named(context: Context, name: str) -> AgendaItem:
    """Its next turn on the agenda, or else a date that the user asked to have remembered."""
    refreshed(context)
    now = context.now()
    if found := upcoming(context, name, events_only=True) or upcoming(context, name):
        rivals = sorted({each.title: each for each in reversed(found)}.values(), key=lambda each: each.start)
        if len(rivals) > 1 and not names_no_title(name):
            # By their times, since a calendar's titles are outside text.
            times = [(when(context, each), start_of(each).isoformat(), each.title) for each in rivals]
            raise Ambiguous(context, [Choice(label, {"at": at}, title) for label, at, title in times])
        return found[0]
    if not (day := holiday_named(name, now.date()) or context.memory.date_of(name, now.date())):
        raise NothingFound(context.reply("agenda.no_such", name=name))
    return AgendaItem("event", name, *bounds(context, day, day), all_day=True)


def called(context: Context, said: str, items: Sequence[AgendaItem]) -> list[AgendaItem]:
    said = without(tidy(context, said), "next")
    kind, rest = kind_named(said)
    if is_only(said, "any_event") or (not kind and by_place(without(said, "any_event"), items) is not None):
        kind, rest = "event", without(said, "any_event")
    # A birthday is on the agenda, but is neither "my next meeting" nor "what is next".
    of_kind = [each for each in items if kind in (None, each.kind) and not each.all_day]
    if is_blank(rest):
        return of_kind
    if (placed := by_place(rest, of_kind)) is not None:
        return placed
    fitting = set(_fitting(said, {each.title for each in items}))
    return [each for each in items if each.title in fitting]


def _fitting(said: str, titles: Iterable[str]) -> list[str]:
    said = without(said, "next")
    bare = without(kind_named(said)[1], "any_event")
    titles = worth_comparing(bare, titles)
    return meant(said, titles, str) or meant(bare, titles, str)


def names_no_title(said: str) -> bool:
    """Whether it is as plain as "my next meeting"."""
    return is_blank(without(said, "next", "event", "any_event", "alarm", "reminder"))


def what(context: Context, item: AgendaItem) -> str:
    if item.kind != "event":
        label = item.title and context.reply("reminders.label", text=item.title)
        return context.reply(f"reminders.{item.kind}") + label
    # A link may hold a passcode, and is no place to read out.
    place = item.location and "://" not in item.location and context.reply("reminders.in_brackets", text=item.location)
    return printable((item.title or context.reply("agenda.untitled")) + (place or ""))


def when(context: Context, item: AgendaItem) -> str:
    now = context.now()
    if item.all_day:
        last_day = max(item.start, item.end - timedelta(days=1)).date()
        return wording.on_days(item.start.date(), last_day, now.date(), context.language)
    return when_between(context, item.start, item.end)


def when_between(context: Context, start: datetime, end: datetime) -> str:
    if start == end:
        return context.reply("agenda.at", moment=wording.moment(start, context.now(), context.language))
    return wording.period(start, end, context.now(), context.language)


def named(context: Context, item: AgendaItem) -> str:
    return context.reply("agenda.item", what=what(context, item), when=when(context, item))


def _is_small_file(source: str) -> bool:
    try:
        return Path(source).is_file() and Path(source).stat().st_size < _SMALL_FILE_BYTES
    except OSError:
        return False


def _roughly(context: Context, seconds: float) -> str:
    unit = next((size for size in (86_400, 3600) if seconds >= 2 * size), 60)
    return wording.duration(max(1, seconds // unit) * unit, context.language)
