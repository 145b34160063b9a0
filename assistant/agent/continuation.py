"""Continues stored runs: after an approval, a crash, or a retry. Finished steps are never repeated."""

import asyncio
import os
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from assistant.agent.agent import Agent
from assistant.agent.executor import approval_event
from assistant.agent.resuming import announce_resumed, redo, steps_to_redo, was_interrupted
from assistant.agent.rounds import start_planned
from assistant.agent.runner import Work
from assistant.agent.turn import UNSETTLED, Ending, Turn
from assistant.errors import AssistantError
from assistant.events import Finished, Instruction, Notice, Resumed, Source, ToolCall
from assistant.store.runs import Run, Step, describe


class Continuation:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        # Verdicts on the steps of one run are taken one after another, by its id.
        self._verdicts: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def approve(self, step_id: str, approved: bool, source: Source) -> None:
        """Gives the verdict on one waiting step, and lets its run go on."""
        agent = self._agent
        step = next((each for each in await agent.approvals.pending() if each.id == step_id), None)
        if not step:
            raise AssistantError(f"Step '{step_id}' is not waiting for approval. It was answered, or it expired.")
        if approved and source == "voice" and approval_event(step, agent.context.registry).key_only:
            raise AssistantError(f"{step.tool} cannot be approved by voice. Approve it from the keyboard.")
        turn = await self._give_verdict(step, approved, ("Approval was denied.", "没有得到批准。"), self._go_on)
        if waiting := next((each for each in turn.run.steps if each.status == "waiting"), None):
            agent.emit(Notice(f"Still waiting for approval: {describe(waiting.tool, waiting.args)}"))

    async def withdraw(self, trace_id: str) -> None:
        """Cancels a run that rests while it waits for approval."""
        if step := next((each for each in await self._agent.approvals.pending() if each.trace_id == trace_id), None):
            await self._give_verdict(step, False, ("Canceled.", "已取消。"), _give_up)

    async def expire_approvals(self) -> None:
        """No answer is a denial."""
        for step in await self._agent.approvals.expired():
            with suppress(AssistantError):  # Another process was first.
                await self._give_verdict(step, False, ("Nobody approved it in time.", "没有及时得到批准。"), _give_up)

    async def retry(self, trace_id: str, step_id: str | None, args: dict[str, Any] | None) -> None:
        agent = self._agent
        turn = await self._load(trace_id)
        run = turn.run
        interrupted = was_interrupted(run)
        if agent.runner.active(run.trace_id) or (run.outcome == "running" and not interrupted):
            raise AssistantError("That run is still going. Cancel it, or wait for it to end.")
        steps = [] if interrupted and not step_id else steps_to_redo(turn, step_id)
        if args is not None and [step.id for step in steps] != [step_id]:
            raise AssistantError("A skill chose that step's arguments. Edit the skill's own step instead.")
        if not (steps or interrupted or (run.decider == "chat" and run.outcome in ("failed", "partial", "canceled"))):
            raise AssistantError("That run has no step that can safely be tried again. Name the step.")
        run.addressed = True
        agent.emit(Instruction(run.text, run.source, trace_id=run.trace_id))
        agent.runner.start(turn, partial(self._go_on, steps=steps, args=args))

    async def show_unfinished(self) -> None:
        """At start-up: the approvals that still wait, and the runs that a crash cut off."""
        agent = self._agent
        for trace_id in dict.fromkeys(step.trace_id for step in await agent.approvals.pending()):
            run = (await self._load(trace_id)).run
            if agent.runner.active(trace_id):
                continue
            agent.emit(Instruction(run.text, run.source, trace_id=trace_id))
            for step in run.steps:
                if step.status in UNSETTLED:
                    agent.emit(ToolCall(step.id, step.tool, step.args, step.parent, trace_id=trace_id))
                if step.status == "waiting":
                    agent.emit(approval_event(step, agent.context.registry))
            agent.emit(Finished("approval", trace_id=trace_id))
        for run in (await agent.recorder.queue(agent.recorder.runs.unfinished))[:1]:
            if was_interrupted(run):
                agent.emit(
                    Notice(f"\"{run.text}\" was interrupted. 'assistant trace resume {run.trace_id}' finishes it.")
                )

    async def _give_verdict(self, step: Step, approved: bool, denial: tuple[str, str], then: Work) -> Turn:
        """A run that is still at work on other steps takes the verdict at once. One that rests does `then`."""
        agent, runner = self._agent, self._agent.runner
        async with self._verdicts.setdefault(step.trace_id, asyncio.Lock()):
            is_ours = runner.active(step.trace_id)
            turn = await self._load(step.trace_id)
            if turn.run.outcome == "running" and not (is_ours or was_interrupted(turn.run)):
                raise AssistantError(
                    "Another assistant is still at work on that run. Answer there, or when it is done."
                )
            step.status, step.approved = ("planned" if approved else "denied"), approved
            step.result = "" if approved else turn.say(*denial)
            if not await agent.recorder.claim(step):
                raise AssistantError(f"Step '{step.id}' was already answered.")
            if not approved:
                turn.announce_result(step)
            if at_work := runner.at_work_on(step.trace_id):
                own = next(each for each in at_work.run.steps if each.id == step.id)
                own.status, own.approved, own.result = step.status, step.approved, step.result
                if approved:
                    agent.emit(Resumed(step.id, step.tool, trace_id=step.trace_id))
                start_planned(at_work, agent.executor)
                return at_work
            # Only one task ever works on a run, and that one may still be writing its ending.
            await runner.idle(step.trace_id)
            turn = await self._load(step.trace_id)
            if not is_ours or turn.run.outcome == "approval":
                runner.start(turn, then)
            return turn

    async def _load(self, trace_id: str) -> Turn:
        recorder = self._agent.recorder
        run: Run = await recorder.queue(recorder.runs.get, trace_id)
        turn = self._agent.new_turn(run)
        await self._agent.load_history(turn)
        turn.begun = True
        turn.fire()
        return turn

    async def _go_on(self, turn: Turn, steps: list[Step] | None = None, args: dict[str, Any] | None = None) -> Ending:
        turn.run.outcome, turn.run.process_id = "running", os.getpid()
        await turn.recorder.update(turn.run)
        if steps is not None:
            turn.first_round = turn.next_round
        if steps:
            await redo(turn, steps, args)
        else:
            announce_resumed(turn)
        return await self._agent.loop(turn)


async def _give_up(_: Turn) -> Ending:
    """Nobody wants what a decider would do next."""
    return Ending("canceled")
