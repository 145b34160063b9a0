"""Prepares a stored run to go on: after a crash, or with a step retried or edited."""

from dataclasses import replace
from typing import Any

from assistant.agent.executor import Executor
from assistant.agent.recorder import Recorder
from assistant.agent.report import failed_steps
from assistant.agent.rounds import plan
from assistant.agent.turn import Turn
from assistant.errors import AssistantError
from assistant.store.runs import OUTCOME_UNKNOWN, UNSETTLED, State, Step, new_id
from assistant.tools.definition import Result


def steps_to_redo(turn: Turn, step_id: str | None) -> list[Step]:
    """A change whose outcome is unknown is redone only when it is named."""
    if not step_id:
        return [step for step in failed_steps(turn) if step.state not in OUTCOME_UNKNOWN]
    step = next((each for each in turn.run.steps if each.id == step_id), None)
    if not step:
        raise AssistantError(f"There is no step '{step_id}'. 'assistant trace show {turn.run.trace_id}' lists them.")
    return steps_to_redo(turn, step.parent) if step.parent else [step]


async def redo(
    turn: Turn, steps: list[Step], args: dict[str, Any] | None, executor: Executor, recorder: Recorder
) -> None:
    """New steps take the place of the old ones, and the decider plans what follows."""
    copies = [Step(step.tool, step.args if args is None else args) for step in steps]
    replaced = {step.id for step in steps}
    for step in turn.run.steps:
        if step.state in UNSETTLED and {step.id, step.parent} & replaced:
            await executor.settle(turn, step, State.SKIPPED, Result(turn.say("agent.replaced")))
    await plan(turn, copies, recorder)
    for old, new in zip(steps, copies, strict=True):
        if old.status != "success" and old.args == new.args:
            await _carry_over(turn, old, new, recorder)


async def _carry_over(turn: Turn, old: Step, new: Step, recorder: Recorder) -> None:
    """What a skill had finished before it failed is not repeated."""
    for child in [step for step in turn.run.steps if step.parent == old.id]:
        if child.status != "success":
            return
        turn.run.steps.append(kept := replace(child, id=new_id(), parent=new.id, round=new.round))
        await recorder.save(kept)
