"""Continues stored runs: after an approval, a crash, or a retry. Finished steps are never repeated."""

import asyncio
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

from assistant.agent.approvals import Approvals
from assistant.agent.ending import Finisher
from assistant.agent.executor import Executor, approval_event, result_event
from assistant.agent.loop import Loop
from assistant.agent.processes import was_interrupted
from assistant.agent.recorder import Recorder
from assistant.agent.resuming import redo, steps_to_redo
from assistant.agent.rounds import start_planned
from assistant.agent.runner import Runner
from assistant.agent.turn import Ending, Turn
from assistant.errors import AssistantError
from assistant.events import Emit, Finished, Instruction, Notice, Resumed, Source, ToolCall
from assistant.store.runs import TO_RUN, UNSETTLED, Standing, State, Step, describe


class Continuation:
    """A run that waits holds no task: it is rows in the database, which any process can load into the loop again."""

    def __init__(
        self,
        runner: Runner,
        loop: Loop,
        executor: Executor,
        finisher: Finisher,
        recorder: Recorder,
        approvals: Approvals,
        emit: Emit,
    ) -> None:
        self._runner = runner
        self._loop = loop
        self._executor = executor
        self._finisher = finisher
        self._recorder = recorder
        self._approvals = approvals
        self._emit = emit
        # What is asked of one run is dealt with one request after another, by the run's id.
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def approve(self, step_id: str, approved: bool, source: Source) -> None:
        """Gives the verdict on one waiting step, and lets its run go on."""
        step = next((each for each in await self._approvals.pending() if each.id == step_id), None)
        if not step:
            raise AssistantError(f"Step '{step_id}' is not waiting for approval. It was answered, or it expired.")
        if approved and source == "voice" and approval_event(step, self._executor.registry).key_only:
            raise AssistantError(f"{step.tool} cannot be approved by voice. Approve it from the keyboard.")
        turn = await self._give_verdict(step, None if approved else "agent.denied", goes_on=True)
        if waiting := next((each for each in turn.run.steps if each.state is State.WAITING), None):
            self._emit(Notice(f"Still waiting for approval: {describe(waiting.tool, waiting.args)}"))

    async def withdraw(self, trace_id: str) -> None:
        """Cancels a run that rests while it waits for approval."""
        if step := next((each for each in await self._approvals.pending() if each.trace_id == trace_id), None):
            await self._give_verdict(step, "agent.canceled", goes_on=False)

    async def expire_approvals(self) -> None:
        """No answer is a denial."""
        for step in await self._approvals.expired():
            with suppress(AssistantError):  # Another process was first.
                await self._give_verdict(step, "agent.expired", goes_on=False)

    async def retry(self, trace_id: str, step_id: str | None, args: dict[str, Any] | None) -> None:
        async with self._locks.setdefault(trace_id, asyncio.Lock()):
            turn = await self._load(trace_id)
            run = turn.run
            interrupted = was_interrupted(run)
            if self._runner.active(run.trace_id) or (run.outcome == "running" and not interrupted):
                raise AssistantError("That run is still going. Cancel it, or wait for it to end.")
            steps = [] if interrupted and not step_id else steps_to_redo(turn, step_id)
            if args is not None and [step.id for step in steps] != [step_id]:
                raise AssistantError("A skill chose that step's arguments. Edit the skill's own step instead.")
            may_ask_again = run.outcome in ("failed", "partial", "canceled") and (
                run.decider == "chat" or not run.steps
            )
            if not (steps or interrupted or may_ask_again):
                raise AssistantError("That run has no step that can safely be tried again. Name the step.")
            # The user has chosen this very run.
            run.addressed, run.standing = True, Standing.ADDRESSED
            self._emit(Instruction(run.text, run.source, trace_id=run.trace_id))
            turn.first_round = turn.next_round
            if steps:
                await redo(turn, steps, args, self._executor, self._recorder)
            await self._go_on(turn, announce=not steps)

    async def show_unfinished(self) -> None:
        """At start-up: the approvals that still wait, and the runs that a crash cut off."""
        for trace_id in dict.fromkeys(step.trace_id for step in await self._approvals.pending()):
            run = (await self._load(trace_id)).run
            if self._runner.active(trace_id):
                continue
            self._emit(Instruction(run.text, run.source, trace_id=trace_id))
            for step in run.steps:
                if step.state in UNSETTLED:
                    self._emit(ToolCall(step.id, step.tool, step.args, step.parent, trace_id=trace_id))
                if step.state is State.WAITING:
                    self._emit(approval_event(step, self._executor.registry))
            self._emit(Finished("approval", trace_id=trace_id))
        for run in (await self._recorder.queue(self._recorder.runs.unfinished))[:1]:
            if was_interrupted(run):
                self._emit(
                    Notice(f"\"{run.text}\" was interrupted. 'assistant trace resume {run.trace_id}' finishes it.")
                )

    async def _give_verdict(self, step: Step, denial: str | None, *, goes_on: bool) -> Turn:
        """Applies the verdict to a running turn, or resumes a waiting one. `denial` is the key of the step's result."""
        async with self._locks.setdefault(step.trace_id, asyncio.Lock()):
            is_ours = self._runner.active(step.trace_id)
            turn = await self._load(step.trace_id)
            if turn.run.outcome == "running" and not (is_ours or was_interrupted(turn.run)):
                raise AssistantError(
                    "Another assistant is still at work on that run. Answer there, or when it is done."
                )
            step.state, step.approved = (State.DENIED if denial else State.PLANNED), not denial
            step.result = turn.say(denial) if denial else ""
            if not await self._recorder.claim(step):
                raise AssistantError(f"Step '{step.id}' was already answered.")
            if denial:
                self._emit(result_event(step))
            if at_work := self._runner.at_work_on(step.trace_id):
                own = next(each for each in at_work.run.steps if each.id == step.id)
                own.state, own.approved, own.result = step.state, step.approved, step.result
                if not denial:
                    self._emit(Resumed(step.id, step.tool, trace_id=step.trace_id))
                start_planned(at_work, self._executor)
                return at_work
            # Only one task ever works on a run, and that one may still be writing its ending.
            await self._runner.idle(step.trace_id)
            turn = await self._load(step.trace_id)
            if is_ours and turn.run.outcome != "approval":
                return turn
            if goes_on:
                await self._go_on(turn, announce=True)
            else:
                self._runner.start(turn, self._finisher.finish(turn, Ending("canceled")))
            return turn

    async def _load(self, trace_id: str) -> Turn:
        turn = Turn(await self._recorder.queue(self._recorder.runs.get, trace_id), self._emit, is_stored=True)
        turn.fire()
        return turn

    async def _go_on(self, turn: Turn, *, announce: bool) -> None:
        turn.run.outcome = "running"
        await self._recorder.update(turn.run)
        for step in turn.run.steps if announce else ():
            if step.state in TO_RUN:
                self._emit(Resumed(step.id, step.tool, trace_id=step.trace_id))
        self._runner.start(turn, self._loop.run(turn))
