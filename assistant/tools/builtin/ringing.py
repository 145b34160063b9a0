"""Dismissing and snoozing what rings, and telling a wish to silence it from a wish to cancel it."""

from collections.abc import Sequence
from datetime import datetime

from assistant import wording
from assistant.locales import Message
from assistant.store.recurrence import zone_name
from assistant.store.schedule import RING_SECONDS, Reminder, Rung, Schedule, alarm_label
from assistant.tools.builtin.arguments import listed
from assistant.tools.builtin.references import is_blank, is_only, meant
from assistant.tools.builtin.reminder_names import kind_named
from assistant.tools.builtin.scheduling import insert_reminder, insert_timer, require_sensible, will_ring
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

# For this long, "turn off the alarm" is about the one that rang.
JUST_RUNG_SECONDS = 15 * 60


@tool(effect="undoable")
def alert_dismiss(context: Context) -> Result:
    """Silence the alarm, timer or reminder that is ringing or has just rung. Nothing is deleted."""
    if not (rung := unanswered(context) or _latest(just_rung(context))):
        raise NothingFound(context.reply("alerts.nothing_rings"))
    return dismissed(context, rung)


@tool(effect="undoable")
def reminder_snooze(context: Context, seconds: float = 600) -> Result:
    """Have the alarm, reminder or timer that has just rung ring again later."""
    require_sensible(context, seconds)
    now, schedule = context.now(), Schedule(context.database)
    later = datetime.fromtimestamp(now.timestamp() + seconds, now.tzinfo)
    said = Message("alerts.snoozed", length=wording.duration(seconds, context.language), time=f"{later:%H:%M}")
    with context.undoable(said) as change:
        if not (rung := [each for each in unanswered(context) or _latest(schedule.rung(now)) if not each.snoozed]):
            raise NothingFound(context.reply("alerts.nothing_to_snooze"))
        for each in rung:
            if each.id:
                change.update("rung", each.id, {"snoozed": True})
            if each.seconds:
                insert_timer(context, change, each.text, seconds)
            else:
                wall, zone = later.replace(tzinfo=None), zone_name(later)
                insert_reminder(change, Reminder(0, each.text, later, "", wall, zone, language=context.language))
    schedule.dismiss(now)
    return will_ring(context, said)


def just_rung(context: Context) -> list[Rung]:
    now = context.now()
    return [each for each in Schedule(context.database).rung(now) if now.timestamp() - each.at <= JUST_RUNG_SECONDS]


def unanswered(context: Context) -> list[Rung]:
    """The alarms and timers that ring, or stopped by themselves a moment ago, with any reminder since."""
    now, dismissed_at = context.now().timestamp(), Schedule(context.database).dismissed_at()
    rung = [each for each in just_rung(context) if now - each.at <= 2 * RING_SECONDS]
    rung = [each for each in rung if not each.at <= dismissed_at <= now + 1]
    return rung if any(each.kind != "reminder" for each in rung) else []


def names_no_one(text: str) -> bool:
    """Whether it is as plain as "the alarm", "that" or nothing."""
    rest = kind_named(text)[1]
    return is_blank(rest) or is_only(rest, "just_mentioned")


def called(context: Context, text: str, rung: Sequence[Rung]) -> list[Rung]:
    """Those that the words may mean. People call whatever rings "the alarm"."""
    kind, rest = kind_named(text)
    rung = [each for each in rung if kind in (None, "alarm", each.kind)]
    return rung if names_no_one(text) else meant(rest, rung, lambda each: _title(context, each))


def dismissed(context: Context, rung: Sequence[Rung]) -> Result:
    now, schedule = context.now(), Schedule(context.database)
    schedule.dismiss(now)
    titles = list(dict.fromkeys(context.reply("arguments.the", title=_title(context, each)) for each in rung))
    said = [context.reply("alerts.dismissed", titles=listed(context, titles))]
    texts = {each.text for each in rung if not each.seconds}
    if again := next((each for each in schedule.reminders(now) if each.text in texts and each.repeat), None):
        said.append(context.reply("alerts.rings_again", when=wording.moment(again.at, now, context.language)))
    return Result(wording.sentences(said, context.language))


def _latest(rung: Sequence[Rung]) -> list[Rung]:
    return [each for each in rung if each.at == rung[-1].at]


def _title(context: Context, rung: Rung) -> str:
    if rung.seconds:
        return wording.timer_title(rung.text, rung.seconds, context.language)
    label = alarm_label(rung.text) if rung.kind == "alarm" else rung.text
    return context.reply(f"reminders.{rung.kind}") + (
        context.reply("reminders.in_brackets", text=label) if label else ""
    )
