"""What a reminder is called, and which ones the user's words mean."""

import re
from datetime import datetime, time, timedelta

from assistant import wording
from assistant.store import recurrence
from assistant.store.schedule import Reminder, Schedule
from assistant.tools.builtin.arguments import Ambiguous, Choice, best_matches, listed, local_day, local_time, tidy
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound

_TIME_OF_DAY = re.compile(r"(?:[01][0-9]|2[0-3])(?::[0-5][0-9]){1,2}")
_KIND = re.compile(r"(?:(?P<next>next )|(?P<last>last ))?(?:(?P<alarm>alarms?|闹钟)|reminders?|提醒)", re.IGNORECASE)


def find(context: Context, text: str, at: str, *, every: bool) -> list[Reminder]:
    """The one that is meant, or `every` one that fits."""
    pending = Schedule(context.database).reminders(context.now())
    found = _called(tidy(context, text), _due_at(context, pending, at) if at else pending)
    if not found:
        raise NothingFound(_none_like_that(context, pending))
    if len(found) > 1 and not every:
        raise Ambiguous(context, [_choice(context, reminder) for reminder in found])
    return found


def title_of(context: Context, reminder: Reminder) -> str:
    when = wording.moment(reminder.at, context.now(), context.language)
    rule = recurrence.describe(reminder.repeat, context.language) if reminder.repeat else ""
    if reminder.is_alarm:
        kind, label = context.say("alarm", "闹钟"), reminder.alarm_label
    else:
        kind, label = context.say("reminder", "提醒"), reminder.text.rstrip(".。")
    return context.say(
        f"{kind} at {when}{rule and f' ({rule})'}{label and f': {label}'}",
        f"{when}的{kind}{rule and f'（{rule}）'}{label and f'：{label}'}",
    )


def _choice(context: Context, reminder: Reminder) -> Choice:
    at = reminder.at
    half = context.say("am morning", "早上上午") if at.hour < 12 else context.say("pm afternoon evening", "下午晚上")
    return Choice(
        context.say("the ", "") + title_of(context, reminder),
        {"text": reminder.text, "at": f"{at:%Y-%m-%dT%H:%M}"},
        f"{at.hour % 12 or 12} o'clock 点 {half} {wording.weekday_name(at.weekday(), context.language)}",
    )


def _called(text: str, reminders: list[Reminder]) -> list[Reminder]:
    if not (kind := _KIND.fullmatch(text)):
        return best_matches(text, reminders, lambda reminder: reminder.text) if text else reminders
    found = [reminder for reminder in reminders if reminder.is_alarm == bool(kind["alarm"])]
    if kind["last"]:
        return sorted(found, key=lambda reminder: reminder.id)[-1:]
    return found[:1] if kind["next"] else found


def _due_at(context: Context, reminders: list[Reminder], at: str) -> list[Reminder]:
    if not (times := times_of_day(at)):
        reminders = on_day(context, reminders, at)
        times = [local_time(context, at).time()] if has_time(at) else []
    minutes = {f"{each:%H:%M}" for each in times}
    return [reminder for reminder in reminders if not times or f"{reminder.at:%H:%M}" in minutes]


def times_of_day(text: str) -> list[time]:
    """From "07:00", or "07:00 or 19:00" where neither am nor pm was said. Any other text has none."""
    times = text.split(" or ")
    return list(map(time.fromisoformat, times)) if all(map(_TIME_OF_DAY.fullmatch, times)) else []


def on_day(context: Context, reminders: list[Reminder], day: str) -> list[Reminder]:
    """Those that ring on that day, each with its first time then."""
    now, wanted = context.now(), local_day(context, day)
    eve = max(now, datetime.combine(wanted, time(), now.tzinfo) - timedelta(microseconds=1))
    later = filter(None, (reminder.after(eve) for reminder in reminders))
    return sorted((reminder for reminder in later if reminder.at.date() == wanted), key=lambda reminder: reminder.at)


def has_time(at: str) -> bool:
    return len(at.strip()) > len("YYYY-MM-DD")


def _none_like_that(context: Context, pending: list[Reminder]) -> str:
    if not pending:
        return context.say("No reminders or alarms are set.", "现在没有提醒或闹钟。")
    titles = listed(context, [title_of(context, reminder) for reminder in pending])
    return context.say(f"None matches. What is set: {titles}.", f"没有找到。现有的是：{titles}。")
