"""What a reply calls a timer, a reminder, an alarm or an event, and how it says their repetition."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from assistant import wording
from assistant.locales import Language, say, word_lists
from assistant.store.recurrence import WEEKDAYS, is_interval, rule_parts
from assistant.store.schedule import Reminder, Timer
from assistant.tools.builtin.arguments import listed
from assistant.tools.context import Context


def title_of(context: Context, entry: Timer | Reminder) -> str:
    """Such as "alarm at 07:00 tomorrow (every day): gym"."""
    language, now = context.language, context.now()
    if isinstance(entry, Timer):
        return wording.timer_title(entry.name, entry.seconds, language)
    rule, label = entry.repeat and describe_rule(entry.repeat, language), entry.label.rstrip(".。")
    if rule and entry.zone and not is_interval(entry.repeat):
        rule = context.reply("reminders.zone", rule=rule, zone=entry.zone.rpartition("/")[2].replace("_", " "))
    if entry.all_day:
        last_day = entry.ends.date() - timedelta(days=1)
        when = wording.on_days(entry.at.date(), last_day, now.date(), language)
    elif entry.kind == "event":
        when = wording.period(entry.at, entry.ends, now, language)
    else:
        when = wording.moment(entry.at, now, language)
    return context.reply(
        "reminders.title_event" if entry.kind == "event" else "reminders.title",
        kind=context.reply(f"reminders.{entry.kind}"),
        when=when,
        repeat=rule and context.reply("reminders.in_brackets", text=rule),
        label=label and context.reply("reminders.label", text=label),
    )


def titles_of(context: Context, entries: Iterable[Timer | Reminder]) -> str:
    return listed(context, [context.reply("arguments.the", title=title_of(context, entry)) for entry in entries])


def describe_rule(rule: str, language: Language) -> str:
    parts = rule_parts(rule)
    interval = int(parts.get("INTERVAL", 1))
    said = say(
        language, f"reminders.every_{parts['FREQ'].lower()}", count=interval, number=interval if interval > 1 else ""
    )
    if "BYDAY" in parts:
        days = _weekdays(parts["BYDAY"].split(","), language)
        is_weekly = interval == 1 and parts["FREQ"] in ("DAILY", "WEEKLY")
        said = say(language, "reminders.every_weekday" if is_weekly else "reminders.on_weekdays", rule=said, days=days)
    if len(hours := sorted({int(hour) for hour in parts.get("BYHOUR", "0").split(",")})) > 1:
        is_unbroken = len(hours) == hours[-1] - hours[0] + 1
        named = f"{hours[0]}–{hours[-1]}" if is_unbroken else wording.joined(map(str, hours), language)
        said = say(language, "reminders.in_hours", rule=said, hours=named)
    if count := parts.get("COUNT"):
        said = say(language, "reminders.times", rule=said, count=int(count))
    if until := parts.get("UNTIL"):
        last = wording.full_date(datetime.strptime(until[:8], "%Y%m%d"), language)
        said = say(language, "reminders.until", rule=said, date=last)
    return said


def _weekdays(codes: list[str], language: Language) -> str:
    if set(codes) == set(WEEKDAYS[:5]):
        return say(language, "reminders.working_day")
    return wording.joined((_weekday(code, language) for code in codes), language)


def _weekday(code: str, language: Language) -> str:
    day, number = wording.weekday_name(WEEKDAYS.index(code[-2:]), language), int(code[:-2] or 0)
    if number > 0:
        ordinal = word_lists(language, "names")["ordinals"][number - 1]
        return say(language, "reminders.nth_weekday", ordinal=ordinal, number=number, day=day)
    return say(language, "reminders.last_weekday", day=day) if number else day
