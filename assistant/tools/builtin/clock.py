"""The time and the date, here and elsewhere."""

import string
from datetime import date, datetime
from typing import Literal

from assistant import wording
from assistant.errors import AssistantError
from assistant.tools.builtin.arguments import local_day, local_time, tidy
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool


@tool(effect="read")
def clock(
    context: Context,
    show: Literal["time", "date"] = "time",
    city: str = "",
    on: str = "",
    until: str = "",
    at: str = "",
    from_city: str = "",
) -> Result:
    """The time or date, here or in a city. `on` (ISO date) gives its weekday; `until` (ISO date) the days left.

    With both, the days between them. `at` (ISO time, here or in `from_city`) is a moment to tell instead of now.
    """
    here = context.now()
    if until and on:
        return Result(_days_between(context, local_day(context, on), local_day(context, until)))
    if until:
        return Result(_days_until(context, local_day(context, until), here.date()))
    if on:
        named = wording.full_date(local_day(context, on), context.language)
        return Result(context.say(f"That is {named}.", f"那天是{named}。"))
    city = _place(context, city)
    if at:
        return Result(_converted(context, local_time(context, at), _place(context, from_city), city))
    now = _time_in(context, city, here) if city else here
    place = context.say(f" in {city}", city) if city else ""
    if show == "date":
        named = wording.full_date(now.date(), context.language)
        return Result(context.say(f"Today{place} is {named}.", f"{place}今天是{named}。"))
    day = wording.weekday_name(now.weekday(), context.language) if now.date() != here.date() else ""
    return Result(context.say(f"It is {now:%H:%M}{day and f' on {day}'}{place}.", f"{place}现在是{day}{now:%H:%M}。"))


def _place(context: Context, said: str) -> str:
    return tidy(context, string.capwords(said) if said.islower() else said)


def _converted(context: Context, wall: datetime, source: str, target: str) -> str:
    here = context.now()
    given = wall.replace(tzinfo=(_time_in(context, source, here) if source else here).tzinfo)
    there = _time_in(context, target, given) if target else given.astimezone(here.tzinfo)
    if not (source or target):
        moment = wording.moment(there, here, context.language)
        return context.say(f"That is {moment}.", f"那是{moment}。")
    first, second = (context.say(f"in {each}" if each else "here", each or "这里") for each in (source, target))
    day = {1: context.say(" the next day", "第二天"), -1: context.say(" the day before", "前一天")}
    shift = day.get(max(-1, min((there.date() - given.date()).days, 1)), "")
    return context.say(
        f"{given:%H:%M} {first} is {there:%H:%M}{shift} {second}.",
        f"{first}的{given:%H:%M}是{second}{shift}的{there:%H:%M}。",
    )


def _days_between(context: Context, first: date, last: date) -> str:
    days = abs((last - first).days)
    start, end = (wording.full_date(day, context.language) for day in sorted((first, last)))
    return context.say(f"{wording.counted(days, 'day')} from {start} to {end}.", f"从{start}到{end}有{days}天。")


def _time_in(context: Context, place: str, here: datetime) -> datetime:
    from assistant.tools.builtin.places import zones_of

    times = [here.astimezone(zone) for zone in zones_of(place)]
    if not times:
        raise NothingFound(
            context.say(
                f"I do not know the time zone of {place}. Name a large city near it.",
                f"我不知道{place}的时区。请说一个附近的大城市。",
            )
        )
    if len({time.utcoffset() for time in times}) > 1:
        raise AssistantError(
            context.say(f"{place} has several time zones. Name a city.", f"{place}有好几个时区，请说一个城市。")
        )
    return times[0]


def _days_until(context: Context, day: date, today: date) -> str:
    days, named = (day - today).days, wording.full_date(day, context.language)
    if days == 0:
        return context.say(f"{named} is today.", f"{named}就是今天。")
    if days < 0:
        return context.say(f"{named} was {wording.counted(-days, 'day')} ago.", f"{named}已经过去{-days}天。")
    return context.say(f"{wording.counted(days, 'day')} until {named}.", f"距离{named}还有{days}天。")
