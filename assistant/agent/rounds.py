"""The steps that a decider chose together: shown, stored, and run side by side unless one must follow another."""

import asyncio

from assistant.agent.executor import Executor, result_event
from assistant.agent.recorder import Recorder
from assistant.agent.turn import Turn
from assistant.events import Plan, ToolCall
from assistant.store.runs import TO_RUN, UNSETTLED, State, Step, describe
from assistant.tools.registry import BUILT_IN, Registry


async def plan(turn: Turn, steps: list[Step], recorder: Recorder) -> None:
    """Adds a round. A decider may hand over steps that it has already refused, or that lack an argument."""
    trace_id, number = turn.run.trace_id, turn.next_round
    for step in steps:
        step.trace_id, step.round = trace_id, number
    turn.run.steps += steps
    complete = [step for step in steps if step.state is not State.INCOMPLETE]
    if len(complete) > 1:
        turn.emit(Plan([describe(step.tool, step.args) for step in complete], trace_id=trace_id))
    for step in complete:
        turn.emit(ToolCall(step.id, step.tool, step.args, trace_id=trace_id))
        if step.state not in UNSETTLED:
            turn.emit(result_event(step))
    if turn.is_stored:
        await recorder.save(*steps)
    # Speech that was not addressed is stored only at its end, once it has turned out to be a command.
    elif turn.run.addressed:
        turn.is_stored = True
        await recorder.add(turn.run)


async def finish_planned(turn: Turn, executor: Executor) -> None:
    """Returns when every step has settled or waits for the user."""
    start_planned(turn, executor)
    try:
        while turn.is_at_work:
            await asyncio.wait(turn.tasks.values())
    finally:
        tasks, turn.tasks = turn.tasks.values(), {}
        if canceled := [task for task in tasks if task.cancel()]:
            await asyncio.gather(*canceled, return_exceptions=True)
    if errors := [error for task in tasks if (error := task.exception())]:
        raise errors[0]


def start_planned(turn: Turn, executor: Executor) -> None:
    """While the turn is at work, it may be called again for a step that has just been approved."""

    async def after(earlier: list[asyncio.Task[None]], step: Step) -> None:
        await asyncio.gather(*earlier)
        if step.state in TO_RUN:
            await executor.run(turn, step)

    steps = [step for step in turn.steps if step.state in TO_RUN]
    for position, step in enumerate(steps):
        before = [step, *(other for other in steps[:position] if _must_follow(step, other, executor.registry))]
        earlier = [turn.tasks[other.id] for other in before if other.id in turn.tasks]
        turn.tasks[step.id] = asyncio.create_task(after(earlier, step))


def _must_follow(step: Step, earlier: Step, registry: Registry) -> bool:
    tool, earlier_tool = registry.get(step.tool), registry.get(earlier.tool)
    if not tool or not earlier_tool or earlier_tool.background:
        return bool(tool and earlier.tool in tool.requires)
    # Built-in tools share their data and the desktop: "add milk and show the list" has an order.
    shared = registry.origins[step.tool] == registry.origins[earlier.tool] == BUILT_IN
    return earlier.tool in tool.requires or (shared and {tool.effect, earlier_tool.effect} != {"read"})
