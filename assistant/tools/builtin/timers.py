"""Countdown timers."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from assistant import wording
from assistant.errors import AssistantError
from assistant.store.journal import Change, undoable
from assistant.store.schedule import Schedule, Timer, timer_title
from assistant.tools.builtin.arguments import PLACES, Ambiguous, Choice, best_matches, listed, name_key, tidy
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

MAX_TIMER_DAYS = 366


@tool(effect="undoable")
def timer_start(context: Context, seconds: float, name: str = "") -> Result:
    """Start a countdown timer."""
    require_sensible(context, seconds)
    name, length = tidy(context, name), wording.duration(seconds, context.language)
    said = context.say(wording.capitalised(f"{name} timer set for {length}.".strip()), f"{name}计时器已设为{length}。")
    with undoable(context.database, said) as change:
        insert_timer(context, change, name, seconds)
    return Result(with_ring_warning(context, said))


@tool(effect="undoable")
def timer_change(
    context: Context, seconds: float, name: str = "", how: Literal["add", "set", "restart"] = "add"
) -> Result:
    """Add seconds to a timer (negative takes time off), set it to a new length, or restart it (0: the same length)."""
    if how == "restart":
        return _restart(context, name, seconds)
    with context.database.write():
        timer = _only(context, _find(context, name))
        left_seconds = seconds if how == "set" else timer.remaining_seconds + seconds
        if how == "add" and left_seconds < 1:
            status = _status(context, timer)
            raise AssistantError(status + context.say(" Take off less, or cancel it.", "请少减一些，或者取消它。"))
        require_sensible(context, left_seconds)
        title = _title(context, timer) if timer.named else context.say("timer", "计时器")
        left = wording.duration(left_seconds, context.language)
        said = context.say(f"The {title} now has {left} left.", f"{title}现在还剩{left}。")
        length = {"seconds": seconds if how == "set" else timer.seconds + seconds}
        with undoable(context.database, said) as change:
            change.update("timers", timer.id, length | _countdown(left_seconds, context.now(), paused=timer.paused))
    return Result(said)


@tool(effect="undoable")
def timer_pause(context: Context, name: str = "") -> Result:
    """Pause a timer."""
    return Result(_set_paused(context, name, paused=True))


@tool(effect="undoable")
def timer_resume(context: Context, name: str = "") -> Result:
    """Resume a paused timer."""
    return Result(with_ring_warning(context, _set_paused(context, name, paused=False)))


@tool(effect="undoable")
def timer_cancel(context: Context, name: str = "", all: bool = False) -> Result:
    """Cancel a timer, or all of them."""
    with context.database.write():
        found = _find(context, name)
        timers = found if all else [_only(context, found)]
        titles = listed(context, [context.say("the ", "") + _title(context, timer) for timer in timers])
        said = context.say(f"Canceled {titles}.", f"已取消{titles}。")
        with undoable(context.database, said) as change:
            for timer in timers:
                change.delete("timers", timer.id)
    return Result(said)


@tool(effect="read")
def timer_status(context: Context, name: str = "") -> Result:
    """Time left on a timer, or on all of them."""
    timers = _find(context, name)
    data = [
        {"name": each.name, "seconds_left": round(each.remaining_seconds), "paused": each.paused} for each in timers
    ]
    return Result(wording.sentences((_status(context, timer) for timer in timers), context.language), data)


def with_ring_warning(context: Context, said: str) -> str:
    if context.will_ring():
        return said
    return said + context.say(
        " Nothing is running that would ring it: start 'assistant' or 'assistant listen'.",
        "现在没有正在运行的助手，到时不会响：请启动 assistant 或 assistant listen。",
    )


def insert_timer(context: Context, change: Change, name: str, seconds: float) -> None:
    row = {"name": name, "seconds": seconds, "language": context.language}
    change.insert("timers", row | _countdown(seconds, context.now(), paused=False))


def _restart(context: Context, name: str, seconds: float) -> Result:
    """The timer that has just rung can be restarted as well as one that runs."""
    with context.database.write():
        # Their ids are negative, to tell them from those of running timers.
        ended = [
            Timer(-each.id, each.text or wording.duration(length, context.language), 0, False, length, bool(each.text))
            for each in Schedule(context.database).rung(context.now())
            if (length := each.seconds)
        ]
        timer = _only(context, _find(context, name, ended))
        require_sensible(context, seconds := seconds or timer.seconds)
        title, left = _title(context, timer), wording.duration(seconds, context.language)
        said = context.say(f"Restarted the {title}: {left} left.", f"{title}已重新开始，还剩{left}。")
        with undoable(context.database, said) as change:
            if timer in ended:
                change.delete("rung", -timer.id)
                insert_timer(context, change, timer.name if timer.named else "", seconds)
            else:
                countdown = _countdown(seconds, context.now(), paused=False)
                change.update("timers", timer.id, {"seconds": seconds} | countdown)
    return Result(with_ring_warning(context, said))


def _set_paused(context: Context, name: str, *, paused: bool) -> str:
    with context.database.write():
        found = _find(context, name)
        changing = [timer for timer in found if timer.paused != paused]
        if not changing:
            raise NothingFound(wording.sentences((_status(context, timer) for timer in found), context.language))
        timers = changing if name == "all" else [_only(context, changing)]
        verb = context.say("Paused", "已暂停") if paused else context.say("Resumed", "已继续")
        parts = []
        for timer in timers:
            title, left = _title(context, timer), wording.duration(timer.remaining_seconds, context.language)
            parts.append(context.say(f"{verb} the {title} with {left} left.", f"{verb}{title}，还剩{left}。"))
        said = wording.sentences(parts, context.language)
        with undoable(context.database, said) as change:
            for timer in timers:
                change.update("timers", timer.id, _countdown(timer.remaining_seconds, context.now(), paused=paused))
    return said


def _countdown(left_seconds: float, now: datetime, *, paused: bool) -> dict[str, Any]:
    if paused:
        return {"due_at": None, "paused_seconds": left_seconds}
    return {"due_at": now.timestamp() + left_seconds, "paused_seconds": None}


def _find(context: Context, name: str, ended: Sequence[Timer] = ()) -> list[Timer]:
    """The timers that a name, a length ("5 minutes"), a place ("second") or an id ("#7") may mean; never none."""
    timers = [*ended, *Schedule(context.database).timers(context.now())]
    if not timers:
        raise NothingFound(context.say("No timer is running.", "现在没有计时器。"))
    name = tidy(context, name).removesuffix("timer").removesuffix("计时器").strip()
    if name in ("", "all"):
        return timers
    if name.startswith("#") and (found := [timer for timer in timers if name == f"#{timer.id}"]):
        return found
    found = best_matches(name, [timer for timer in timers if timer.named], lambda timer: timer.name) or [
        timer
        for timer in timers
        if name_key(name) in (name_key(wording.duration(timer.seconds, each)) for each in ("en", "zh"))
    ]
    if not found and (place := PLACES.get(name_key(name).removesuffix(" one").replace(" ", ""))) is not None:
        found = timers[place:][:1]
    if not found:
        running = listed(context, [timer.name for timer in timers])
        raise NothingFound(
            context.say(f"There is no {name} timer. Timers: {running}.", f"没有{name}计时器。现有的是：{running}。")
        )
    return found


def _only(context: Context, timers: list[Timer]) -> Timer:
    if len(timers) == 1:
        return timers[0]
    raise Ambiguous(context, [_choice(context, timer, timers) for timer in timers])


def _choice(context: Context, timer: Timer, among: list[Timer]) -> Choice:
    label = context.say("the ", "") + _title(context, timer)
    if sum(name_key(other.name) == name_key(timer.name) for other in among) > 1:
        left = wording.duration(timer.remaining_seconds, context.language)
        return Choice(label + context.say(f" with {left} left", f"（还剩{left}）"), {"name": f"#{timer.id}"})
    return Choice(label, {"name": timer.name if timer.named else f"#{timer.id}"})


def _title(context: Context, timer: Timer) -> str:
    return timer_title(timer.name if timer.named else "", timer.seconds, context.language)


def _status(context: Context, timer: Timer) -> str:
    title, left = _title(context, timer), wording.duration(timer.remaining_seconds, context.language)
    if timer.paused:
        return context.say(f"The {title} is paused with {left} left.", f"{title}已暂停，还剩{left}。")
    return context.say(f"The {title} has {left} left.", f"{title}还剩{left}。")


def require_sensible(context: Context, seconds: float) -> None:
    if not 1 <= seconds <= MAX_TIMER_DAYS * 86_400:
        raise AssistantError(
            context.say(
                f"A timer runs for 1 second to {MAX_TIMER_DAYS} days. Give a length in that range.",
                f"计时器的时长须在1秒到{MAX_TIMER_DAYS}天之间。",
            )
        )
