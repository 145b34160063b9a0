"""Gives the parser what it needs besides the words: the last turns, and the names of what is stored."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from assistant.agent.conversation import GAP_SECONDS
from assistant.agent.deciders.misses import last_missed_at
from assistant.calendars.agenda import agenda_between
from assistant.commands.parser import Call, Circumstances, Parser, Understanding
from assistant.store.lists import Lists
from assistant.store.runs import Run, State, Step
from assistant.store.schedule import Schedule
from assistant.tools.builtin.ringing import just_rung
from assistant.tools.context import Context
from assistant.tools.registry import Registry

# The decider that offers guesses.
LOOK_UP = "look-up"

# "It" may reach back this many turns, past those that changed nothing or only used these tools.
_MAX_TURNS_BACK = 3
_PASSING_TOOLS = ("volume", "media", "microphone", "screen", "window", "open", "web_search")
# "That day" and "there" may reach back this many.
_MAX_TURNS_IN_MIND = 5
_AGENDA_DAYS = 14
# Of each sort, only the first so many names are looked for in a sentence.
_MAX_NAMES = 300


def understand(
    context: Context, parser: Parser, run: Run, history: Sequence[Run], *, overheard: bool, now: datetime | None = None
) -> Understanding:
    """Blocks. Only addressed speech may refer to a turn before the last, and none to a turn before a miss."""
    missed_at = _missed_at(context, run, history)
    before_gap = calls_of([each for each in history if each.started_at < missed_at and each.steps])
    history = [each for each in history if each.started_at > missed_at]
    has_changed = any(step.state is State.CHANGED for each in history for step in each.steps)
    is_miss_recent = run.started_at - missed_at < GAP_SECONDS
    after_miss = is_miss_recent and not has_changed
    # After a question, "it" is what was asked about.
    reaches_back = run.addressed and not (history and history[-1].outcome == "question")
    earlier = _earlier_calls(history[:-1], calls_of(history), context.registry) if reaches_back else []
    turns = history[-_MAX_TURNS_IN_MIND:] if run.addressed else []
    recent = [call for each in turns for call in calls_of([each])]
    circumstances = Circumstances(
        previous=calls_of(history),
        earlier=earlier,
        stored=_stored_names(context),
        overheard=overheard,
        typed=run.is_typed,
        after_miss=after_miss,
        addressed=run.addressed,
        recent=recent,
        has_gap=is_miss_recent and len(history) < _MAX_TURNS_IN_MIND,
        before_gap=[] if history else before_gap,
    )
    return parser.understand(run.text, now or context.now(), circumstances)


def steps_of(calls: Sequence[Call], registry: Registry) -> list[Step]:
    return [
        Step(call.tool, call.args, state=State.INCOMPLETE if registry[call.tool].missing(call.args) else State.PLANNED)
        for call in calls
    ]


def is_guess(run: Run) -> bool:
    return run.outcome == "question" and run.decider == LOOK_UP and not run.steps


def calls_of(history: Sequence[Run]) -> list[Call]:
    """What the last turn did, which a fragment such as "make it ten" leans on."""
    last = history[-1].steps if history else []
    return [Call(step.tool, step.args, data=step.data) for step in last if step.status == "success" and not step.parent]


def _missed_at(context: Context, run: Run, history: Sequence[Run]) -> float:
    """When the last turn before this one was missed, only guessed at, or failed."""
    times = [each.started_at for each in history if each.outcome == "failed" or is_guess(each)]
    return max((at for at in (*times, last_missed_at(context.settings.home)) if at < run.started_at), default=0.0)


def _earlier_calls(before_last: Sequence[Run], later: list[Call], registry: Registry) -> list[Call]:
    earlier: list[Call] = []
    for count in range(len(before_last), max(0, len(before_last) - _MAX_TURNS_BACK), -1):
        if any(_takes_over(call, registry) for call in later):
            break
        later = calls_of(before_last[:count])
        earlier = later + earlier
    return earlier


def _takes_over(call: Call, registry: Registry) -> bool:
    """Whether "it" can no longer mean anything older."""
    tool = registry.get(call.tool)
    return tool is None or (tool.effect != "read" and call.tool not in _PASSING_TOOLS)


def _stored_names(context: Context) -> dict[str, list[str]]:
    """Also "ringing" if something has just rung, "silence" if not, and "stopwatch" while that runs."""
    now, schedule, lists = context.now(), Schedule(context.database), Lists(context.database).all()
    coming = agenda_between(context.database, now, now + timedelta(days=_AGENDA_DAYS), now)
    entries = [*schedule.reminders(now), *schedule.events(now, now)]
    names = {
        "timer": [timer.name for timer in schedule.timers(now)],
        "reminder": [*(each.label for each in entries), *(item.title for item in coming)],
        "list": [each.name for each in lists],
        "item": [item.text for each in lists for item in (*each.items, *each.done[-_MAX_TURNS_BACK:])],
        "ringing" if just_rung(context) else "silence": [""],
    }
    with context.database.read() as connection:
        if any(connection.query("SELECT 1 FROM stopwatch WHERE started_at IS NOT NULL")):
            names["stopwatch"] = [""]
    return {sort: list(dict.fromkeys(each))[:_MAX_NAMES] for sort, each in names.items()}
