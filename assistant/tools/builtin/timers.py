"""Countdown timers."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal

from assistant import wording
from assistant.errors import AssistantError
from assistant.locales import LANGUAGES, Message
from assistant.store.schedule import Rung, Schedule, Timer
from assistant.tools.builtin import ringing
from assistant.tools.builtin.arguments import Ambiguous, Choice, listed, name_key, new_name, tidy
from assistant.tools.builtin.references import by_place, is_blank, is_only, meant, without
from assistant.tools.builtin.reminder_names import by_contrast, last_changed
from assistant.tools.builtin.reminder_titles import title_of, titles_of
from assistant.tools.builtin.scheduling import countdown, insert_timer, require_sensible, will_ring
from assistant.tools.context import Context
from assistant.tools.definition import NothingFound, Result, tool

_BY_LENGTH = {"longest": max, "shortest": min}


@tool(effect="undoable")
def timer_start(context: Context, seconds: float, name: str = "") -> Result:
    """Start a countdown timer."""
    require_sensible(context, seconds)
    name, length = tidy(context, name), wording.duration(seconds, context.language)
    said = Message("timers.set", length=length)
    if name:
        said = Message("timers.set_named", name=name, capitalised_name=wording.capitalised(name), length=length)
    with context.undoable(said) as change:
        insert_timer(context, change, name, seconds)
    return will_ring(context, said)


@tool(effect="undoable")
def timer_change(
    context: Context, seconds: float, name: str = "", how: Literal["add", "set", "restart"] = "add"
) -> Result:
    """Add seconds to a timer (negative takes time off), set it to a new length, or restart it (0: the same length)."""
    if how == "restart":
        return _restart(context, name, seconds)
    if how == "add" and seconds > 0 and _means_what_rang(context, name):
        return ringing.reminder_snooze(context, seconds)  # type: ignore[no-any-return]
    with context.database.write():
        timer = _only(context, _find(context, name))
        left_seconds = seconds if how == "set" else timer.remaining_seconds + seconds
        if how == "add" and left_seconds < 1:
            raise AssistantError(context.reply("timers.too_much_off", status=_status(context, timer)))
        require_sensible(context, left_seconds)
        title = title_of(context, timer) if timer.name else context.reply("timers.untitled")
        said = Message("timers.changed", title=title, left=wording.duration(left_seconds, context.language))
        length = {"seconds": seconds if how == "set" else timer.seconds + seconds}
        with context.undoable(said) as change:
            change.update("timers", timer.id, length | countdown(left_seconds, context.now(), paused=timer.paused))
    return Result(context.tell(said))


@tool(effect="undoable")
def timer_rename(context: Context, to: str, name: str = "") -> Result:
    """Give a timer another name."""
    to = new_name(context, to)
    with context.database.write():
        timer = _only(context, _find(context, name))
        new = wording.timer_title(to, timer.seconds, context.language)
        said = Message("timers.renamed", title=title_of(context, timer), new=new)
        with context.undoable(said) as change:
            change.update("timers", timer.id, {"name": to})
    return Result(context.tell(said))


@tool(effect="undoable")
def timer_pause(context: Context, name: str = "") -> Result:
    """Pause a timer."""
    return Result(context.tell(_set_paused(context, name, paused=True)))


@tool(effect="undoable")
def timer_resume(context: Context, name: str = "") -> Result:
    """Resume a paused timer."""
    return will_ring(context, _set_paused(context, name, paused=False))


@tool(effect="undoable")
def timer_cancel(context: Context, name: str = "", all: bool = False) -> Result:
    """Cancel a timer, or all of them."""
    if rung := _means_what_rang(context, name):
        silenced = ringing.dismissed(context, rung)
        if not (all and _running(context)):
            return silenced
    with context.database.write():
        found = _find(context, name)
        timers = found if all else [_only(context, found)]
        said = Message("timers.canceled", titles=titles_of(context, timers))
        with context.undoable(said) as change:
            for timer in timers:
                change.delete("timers", timer.id)
    return Result(context.tell(said))


@tool(effect="read")
def timer_status(context: Context, name: str = "", ends: bool = False) -> Result:
    """Time left on a timer, or on all of them. With `ends`, also the time at which it rings."""
    timers = _find(context, name)
    data = [
        {"name": _name(context, each), "seconds_left": round(each.remaining_seconds), "paused": each.paused}
        for each in timers
    ]
    told = (_ending(context, timer) if ends and not timer.paused else _status(context, timer) for timer in timers)
    return Result(wording.sentences(told, context.language), data)


def _restart(context: Context, name: str, seconds: float) -> Result:
    """The timer that has just rung can be restarted as well as one that runs."""
    schedule = Schedule(context.database)
    with context.database.write():
        rung = schedule.rung(context.now())
        # Their ids are negative, to tell them from those of running timers.
        ended = [
            Timer(-each.id, each.text, 0, False, each.seconds, context.language)
            for each in rung
            if each.id and each.seconds and not each.snoozed and each.at == rung[-1].at
        ]
        timer = _only(context, _find(context, name, ended))
        require_sensible(context, seconds := seconds or timer.seconds)
        left = wording.duration(seconds, context.language)
        said = Message("timers.restarted", title=title_of(context, timer), left=left)
        with context.undoable(said) as change:
            if timer in ended:
                change.update("rung", -timer.id, {"snoozed": True})
                insert_timer(context, change, timer.name, seconds)
                schedule.dismiss(context.now())
            else:
                change.update(
                    "timers", timer.id, {"seconds": seconds} | countdown(seconds, context.now(), paused=False)
                )
    return will_ring(context, said)


def _set_paused(context: Context, name: str, *, paused: bool) -> Message:
    with context.database.write():
        found = _find(context, name)
        changing = [timer for timer in found if timer.paused != paused]
        if not changing:
            raise NothingFound(wording.sentences((_status(context, timer) for timer in found), context.language))
        timers = changing if is_only(name, "every") else [_only(context, changing)]
        named = wording.joined((_about(context, "timers.with_left", timer) for timer in timers), context.language)
        said = Message("timers.paused" if paused else "timers.resumed", timers=named)
        with context.undoable(said) as change:
            for timer in timers:
                change.update("timers", timer.id, countdown(timer.remaining_seconds, context.now(), paused=paused))
    return said


def _means_what_rang(context: Context, name: str) -> list[Rung]:
    """A timer that is ringing comes before those that run. With none running, anything that rings will do."""
    timers = [each for each in ringing.unanswered(context) if each.seconds]
    others = [] if _running(context) else ringing.unanswered(context)
    return ringing.called(context, name, timers) or (others if ringing.names_no_one(name) else [])


def _running(context: Context) -> list[Timer]:
    return Schedule(context.database).timers(context.now())


def _find(context: Context, said: str, ended: Sequence[Timer] = ()) -> list[Timer]:
    """The timers that a name, a length ("5 minutes"), a place ("second") or an id ("#7") may mean; never none."""
    if not (timers := [*ended, *_running(context)]):
        raise NothingFound(context.reply("timers.none"))
    name = without(said := tidy(context, said), "timer")
    if found := [timer for timer in timers if said and said in (f"#{timer.id}", timer.name)]:
        return found
    if is_only(name, "just_mentioned"):
        return last_changed(context, timers)
    if is_blank(name) or is_only(name, "every"):
        return timers
    length = name_key(without(name, "vague"))
    found = (
        meant(name, [timer for timer in timers if timer.name], lambda timer: timer.name)
        or [
            each for each in timers if any(length == name_key(wording.duration(each.seconds, one)) for one in LANGUAGES)
        ]
        or by_place(name, timers)
        or by_contrast(context, name, timers)
        or [pick(timers, key=lambda each: each.seconds) for kind, pick in _BY_LENGTH.items() if is_only(name, kind)]
        or ([min(timers, key=lambda each: (each.paused, each.remaining_seconds))] if is_only(name, "next") else [])
    )
    if not found:
        names = listed(context, [_name(context, timer) for timer in timers])
        raise NothingFound(context.reply("timers.no_such", name=name, names=names))
    return found


def _only(context: Context, timers: list[Timer]) -> Timer:
    if len(timers) == 1:
        return timers[0]
    raise Ambiguous(context, [_choice(context, timer, timers) for timer in timers])


def _choice(context: Context, timer: Timer, among: list[Timer]) -> Choice:
    if sum(name_key(_name(context, other)) == name_key(_name(context, timer)) for other in among) > 1:
        return Choice(_about(context, "timers.choice_with_left", timer), {"name": f"#{timer.id}"})
    return Choice(titles_of(context, [timer]), {"name": timer.name or f"#{timer.id}"})


def _name(context: Context, timer: Timer) -> str:
    return timer.name or wording.duration(timer.seconds, context.language)


def _status(context: Context, timer: Timer) -> str:
    return _about(context, "timers.status_paused" if timer.paused else "timers.status", timer)


def _ending(context: Context, timer: Timer) -> str:
    now = context.now()
    at = datetime.fromtimestamp(now.timestamp() + timer.remaining_seconds, now.tzinfo)
    return _about(context, "timers.ends", timer, when=wording.moment(at, now, context.language))


def _about(context: Context, reply: str, timer: Timer, **more: str) -> str:
    left = wording.duration(timer.remaining_seconds, context.language)
    return context.reply(reply, title=title_of(context, timer), left=left, **more)
