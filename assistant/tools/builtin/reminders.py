"""Reminders and alarms."""

import re
from datetime import datetime, time, timedelta

from assistant import wording
from assistant.errors import AssistantError
from assistant.store import recurrence
from assistant.store.journal import undoable
from assistant.store.schedule import Reminder, Schedule
from assistant.tools.builtin.arguments import Ambiguous, Choice, best_matches, listed, local_day, local_time, tidy
from assistant.tools.builtin.timers import with_ring_warning
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

_MAX_LISTED = 30
# "In five seconds" may have passed while the instruction was being understood.
_GRACE_SECONDS = 10


@tool(effect="undoable")
def reminder_add(context: Context, text: str, at: str, repeat: str = "") -> Result:
    """Set a reminder, or an alarm (text "alarm"). `at` is ISO local time; `repeat` an RRULE such as FREQ=DAILY."""
    now, text, repeat, anchor = context.now(), tidy(context, text), tidy(context, repeat), local_time(context, at)
    if not text or not _has_time(at):
        raise AssistantError(
            context.say("A reminder needs a text and a time of day. Give both.", "提醒需要内容和具体时间，请都说出来。")
        )
    first = recurrence.next_occurrence(repeat, anchor, now) if repeat else anchor
    if first is None:
        raise AssistantError(
            context.say("That rule never falls due. Give another.", "按这个规则永远不会提醒，请换一个。")
        )
    due = datetime.fromtimestamp(recurrence.instant(first, now), now.tzinfo)
    if due.timestamp() < now.timestamp() - _GRACE_SECONDS:
        when = wording.moment(due, now, context.language)
        raise AssistantError(
            context.say(f"{when} has passed. Name a later time.", f"{when}已经过去了，请说一个将来的时间。")
        )
    title = _title(context, Reminder(0, text, due, repeat, anchor))
    said = context.say(f"{wording.capitalised(title)}.", f"已设置{title}。")
    row = {"text": text, "due_at": due.timestamp(), "repeat": repeat}
    with undoable(context.database, said) as change:
        # Saying it twice is no wish to hear it twice.
        if not change.connection.table("reminders").count_where(
            "due_at = :due_at AND text = :text AND repeat = :repeat", row
        ):
            change.insert("reminders", row | {"anchor": anchor.isoformat(), "language": context.language})
    return Result(with_ring_warning(context, said))


@tool(effect="undoable")
def reminder_cancel(context: Context, text: str = "", at: str = "", all: bool = False) -> Result:
    """Cancel a reminder or alarm, picked by its text or its ISO date or time; or all that match."""
    with context.database.write():
        pending = Schedule(context.database).reminders(context.now())
        found = _called(tidy(context, text), _due_at(context, pending, at) if at else pending)
        if not found:
            raise NothingFound(_none_like_that(context, pending))
        choices = [_choice(context, reminder) for reminder in found]
        if len(found) > 1 and not all:
            raise Ambiguous(context, choices)
        titles = listed(context, [choice.label for choice in choices])
        said = context.say(f"Canceled {titles}.", f"已取消{titles}。")
        with undoable(context.database, said) as change:
            for reminder in found:
                change.delete("reminders", reminder.id)
    return Result(said)


@tool(effect="read")
def reminder_list(context: Context, day: str = "") -> Result:
    """The coming reminders and alarms, or those of one ISO date."""
    now = context.now()
    reminders = Schedule(context.database).reminders(now)
    when = ""
    if day:
        reminders = _on_day(context, reminders, day)
        when = wording.on_day(local_day(context, day), now.date(), context.language)
    if not reminders:
        return Result(context.say(f"No reminders or alarms {when or 'are set'}.", f"{when}没有提醒或闹钟。"))
    lines = [wording.capitalised(_title(context, reminder)) for reminder in reminders[:_MAX_LISTED]]
    if later := len(reminders) - len(lines):
        lines.append(context.say(f"And {later:,} later. Ask for one day.", f"之后还有{later}个，可以按日期查询。"))
    return Result("\n".join(lines))


def _title(context: Context, reminder: Reminder) -> str:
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
        context.say("the ", "") + _title(context, reminder),
        {"text": reminder.text, "at": f"{at:%Y-%m-%dT%H:%M}"},
        f"{at.hour % 12 or 12} o'clock 点 {half} {wording.weekday_name(at.weekday(), context.language)}",
    )


def _called(text: str, reminders: list[Reminder]) -> list[Reminder]:
    if re.fullmatch("alarms?|闹钟", text, re.IGNORECASE):
        return [reminder for reminder in reminders if reminder.is_alarm]
    if re.fullmatch("reminders?|提醒", text, re.IGNORECASE):
        return [reminder for reminder in reminders if not reminder.is_alarm]
    return best_matches(text, reminders, lambda reminder: reminder.text) if text else reminders


def _due_at(context: Context, reminders: list[Reminder], at: str) -> list[Reminder]:
    on_day = _on_day(context, reminders, at)
    if not _has_time(at):
        return on_day
    wanted = local_time(context, at)
    if exact := [reminder for reminder in on_day if f"{reminder.at:%H:%M}" == f"{wanted:%H:%M}"]:
        return exact
    # "The 7 o'clock alarm" arrives as the next 7 o'clock, which need not be the day on which it rings.
    if wanted - context.now().replace(tzinfo=None) > timedelta(days=1):
        return []
    return [each for each in reminders if (each.repeat or each.is_alarm) and f"{each.at:%H:%M}" == f"{wanted:%H:%M}"]


def _on_day(context: Context, reminders: list[Reminder], day: str) -> list[Reminder]:
    """Those that ring on that day, each with its first time then."""
    now, wanted = context.now(), local_day(context, day)
    eve = max(now, datetime.combine(wanted, time(), now.tzinfo) - timedelta(microseconds=1))
    later = filter(None, (reminder.after(eve) for reminder in reminders))
    return sorted((reminder for reminder in later if reminder.at.date() == wanted), key=lambda reminder: reminder.at)


def _has_time(at: str) -> bool:
    return len(at.strip()) > len("YYYY-MM-DD")


def _none_like_that(context: Context, pending: list[Reminder]) -> str:
    if not pending:
        return context.say("No reminders or alarms are set.", "现在没有提醒或闹钟。")
    titles = listed(context, [_title(context, reminder) for reminder in pending])
    return context.say(f"None matches. What is set: {titles}.", f"没有找到。现有的是：{titles}。")
