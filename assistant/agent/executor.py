"""Runs one step: checked, approved where needed, and stored as it happens."""

import itertools
import json
import threading
import time
from dataclasses import replace
from typing import Any, cast

from assistant.agent.attempt import Deadline, Interrupted, attempt
from assistant.agent.permissions import Permissions, may_ask_unaddressed
from assistant.agent.recorder import Recorder
from assistant.agent.turn import Decision, Ending, Turn
from assistant.errors import AssistantError
from assistant.events import Approval, Slow, StepStatus, TaskProgress, ToolCall, ToolResult
from assistant.meetings.privacy import is_about_meeting
from assistant.meetings.transcripts import is_transcript
from assistant.store.runs import NOTHING_FOUND, TO_RUN, UNSETTLED, State, Step
from assistant.text import encodable
from assistant.threads import progress_on_loop
from assistant.tools.builtin.arguments import Ambiguous
from assistant.tools.context import Context
from assistant.tools.definition import NeedsAnswer, NothingFound, Result, Tool
from assistant.tools.mcp import McpTools
from assistant.tools.registry import BUILT_IN, Registry

MAX_RESULT_CHARACTERS = 1_000_000


class _Suspended(BaseException):
    """Unwinds a skill whose step waits for approval. No `except Exception` in the skill can swallow it."""


class Executor:
    def __init__(self, context: Context, permissions: Permissions, recorder: Recorder, mcp: McpTools) -> None:
        self.registry = context.registry
        self._context = context
        self._permissions = permissions
        self._recorder = recorder
        self._mcp = mcp
        # The steps that are running, by id.
        self._deadlines: dict[str, Deadline] = {}

    def is_quick_change(self, step: Step) -> bool:
        tool = self.registry.get(step.tool)
        return bool(tool and tool.effect == "undoable" and self.registry.origins[step.tool] == BUILT_IN)

    async def run_first_early(self, turn: Turn, steps: list[Step]) -> Decision:
        """Uses the pause for a turn's first step. Speech that is not addressed and has nothing to find ends here."""
        if turn.has_fired and turn.run.addressed:
            return steps
        if await self.may_find(turn, steps[0]) or turn.run.addressed or len(steps) > 1:
            return steps
        return Ending("ignored", why_ignored="nothing to tell, and not addressed")

    async def may_find(self, turn: Turn, step: Step) -> bool:
        """Runs a step ahead of its time if its tool allows that, once. False if it is known to find nothing."""
        tool = self.registry.get(step.tool)
        if (
            tool
            and tool.early
            and not tool.approval
            and step.state is State.PLANNED
            and step.id not in turn.early_outcomes
        ):
            deadline = Deadline(self._timeout_seconds(tool), on_slow=None)
            try:
                self._permissions.require(turn, step, tool)
                turn.early_outcomes[step.id] = await self._attempt(turn, step, tool, deadline)
            except Exception as error:
                turn.early_outcomes[step.id] = error
        return not isinstance(turn.early_outcomes.get(step.id), NothingFound)

    def deadline_of(self, step_id: str) -> Deadline:
        if step_id not in self._deadlines:
            raise AssistantError("That step is no longer running.")
        return self._deadlines[step_id]

    async def cancel_unsettled(self, turn: Turn, steps: list[Step]) -> None:
        for step in reversed(steps):
            if step.state in UNSETTLED:
                await self._interrupt(turn, step, State.CANCELED, turn.say("agent.canceled"))

    async def run(self, turn: Turn, step: Step) -> None:
        await self._mcp.connect_for(step.tool)
        if step.state is State.RUNNING and self._changes(step) and not _children(turn, step):
            await self._interrupt(turn, step, State.ERROR, turn.say("agent.crashed"))
            return
        deadline = self._deadlines[step.id] = Deadline(
            self._timeout_seconds(self.registry.get(step.tool)),
            lambda remaining: turn.emit(Slow(step.id, step.tool, remaining, trace_id=step.trace_id)),
        )
        started = time.monotonic()
        try:
            try:
                result = await self._perform(turn, step, deadline)
            finally:
                del self._deadlines[step.id]
                step.seconds += time.monotonic() - started
        except _Suspended:
            step.state = State.WAITING if step.state is State.WAITING else State.PLANNED
            await self._recorder.save_suspended(step)
        except Interrupted:
            await self.cancel_unsettled(turn, _children(turn, step))
            if deadline.aborted:
                await self._interrupt(turn, step, State.CANCELED, turn.say("agent.aborted"))
            else:
                await self._interrupt(turn, step, State.ERROR, turn.say("agent.timed_out", seconds=deadline.seconds))
        except (Exception, SystemExit) as error:
            await self.settle(turn, step, *self._meaning_of(error, turn, step))
        else:
            # What a skill changed is listed with its own steps.
            changed = self._changes(step) and not result.unchanged and not _children(turn, step)
            await self.settle(turn, step, State.CHANGED if changed else State.SUCCESS, result)

    async def settle(self, turn: Turn, step: Step, state: State, result: Result) -> None:
        """Gives the step its final state and result, stores it and shows it."""
        too_long = max(len(result.text), len(json.dumps(result.data, default=str))) > MAX_RESULT_CHARACTERS
        step.state, step.sources, step.partial = state, list(result.sources), result.partial or too_long
        step.result, step.data = encodable(result.text[:MAX_RESULT_CHARACTERS]), None if too_long else result.data
        step.outside_text = result.outside_text
        if len(result.text) > MAX_RESULT_CHARACTERS:
            step.result += turn.say("agent.too_long_to_keep")
        try:
            await self._recorder.save(step)
        finally:
            turn.emit(result_event(step))

    def _meaning_of(self, error: BaseException, turn: Turn, step: Step) -> tuple[State, Result]:
        # A skill cannot wait for a reply to one of its steps.
        asking = State.ERROR if step.parent else State.ASKED
        match error:
            case NeedsAnswer() if not (
                turn.run.addressed or may_ask_unaddressed(self.registry[step.tool], error.argument)
            ):
                return State.NOTHING_TO_CHANGE, Result(str(error))
            case NeedsAnswer():
                step.args = step.args | error.known
                return asking, Result(str(error), {"asks_for": error.argument})
            case Ambiguous():
                return asking, Result(str(error), {"choices": [choice._asdict() for choice in error.choices]})
            case NothingFound():
                state = State.NOTHING_TO_CHANGE if self._changes(step) else State.FOUND_NOTHING
                return state, Result(error.in_language(turn.run.language))
            case AssistantError():
                state = State.ERROR if step.state is State.RUNNING else State.REFUSED
                return state, Result(error.in_language(turn.run.language))
        return State.ERROR, Result(f"{type(error).__name__}: {error}")

    async def _perform(self, turn: Turn, step: Step, deadline: Deadline) -> Result:
        tool = self.registry[step.tool]
        if any(each.state is State.WAITING and each.tool in tool.requires for each in turn.run.steps):
            raise _Suspended
        self._permissions.require(turn, step, tool)
        tool.validate(step.args)
        if not step.approved:
            await self._seek_approval(turn, step, tool, deadline)
        step.state = State.RUNNING
        if early := turn.early_outcomes.pop(step.id, None):
            if isinstance(early, Exception):
                raise early
            return early
        # After a crash, a change that had started must not start again.
        if tool.effect != "read":
            await self._recorder.save(step)
        if tool.background:
            turn.in_background = True
            turn.emit(TaskProgress(step.id, tool.name, 0, 0))
        return await self._attempt(turn, step, tool, deadline)

    async def _attempt(self, turn: Turn, step: Step, tool: Tool, deadline: Deadline) -> Result:
        return await attempt(tool, step.args, lambda: self._context_for(turn, step, deadline), deadline)

    async def _seek_approval(self, turn: Turn, step: Step, tool: Tool, deadline: Deadline) -> None:
        if prepare := tool.prepare:
            context = self._context_for(turn, step, deadline)
            step.args = await deadline.limit(lambda: tool.invoke(prepare, context, step.args))
        if reason := await self._permissions.reason_for_approval(turn, step, tool):
            step.state, step.result = State.WAITING, reason
            # Stored before it is shown, so that the quickest approval finds it.
            await self._recorder.save_suspended(step)
            turn.emit(approval_event(step, self.registry))
            raise _Suspended

    def _timeout_seconds(self, tool: Tool | None) -> float | None:
        default = None if tool and tool.background else self._context.settings.tool_timeout_seconds
        return (tool and tool.timeout_seconds) or default

    def _context_for(self, turn: Turn, step: Step, deadline: Deadline) -> Context:
        positions = itertools.count()

        async def run_step(tool: str, args: dict[str, Any]) -> Result:
            with deadline.resting():
                return await self._run_child(turn, step, next(positions), Step(tool, args))

        home, documents = self._context.settings.home, self._context.documents
        for_model = turn.run.decider == "chat" or bool(step.parent)
        may_use_meetings = not for_model or is_about_meeting(turn.run, home)
        return replace(
            self._context,
            documents=documents if may_use_meetings else documents.without(lambda path: is_transcript(path, home)),
            language=turn.run.language,
            trace_id=turn.run.trace_id,
            for_model=for_model,
            may_use_meetings=may_use_meetings,
            progress=progress_on_loop(lambda *state: turn.emit(TaskProgress(step.id, *state))),
            canceled=threading.Event(),
            run_step=run_step,
        )

    async def _run_child(self, turn: Turn, parent: Step, position: int, wanted: Step) -> Result:
        """A skill that runs again gets the steps that it already made, with the arguments that were approved."""
        children = _children(turn, parent)
        if position < len(children):
            step = children[position]
            if step.tool != wanted.tool:
                raise AssistantError(f"{parent.tool} called {wanted.tool} where it first called {step.tool}.")
        else:
            step = replace(wanted, trace_id=parent.trace_id, parent=parent.id, round=parent.round)
            turn.run.steps.append(step)
            turn.emit(ToolCall(step.id, step.tool, step.args, parent.id, trace_id=step.trace_id))
        if step.state in TO_RUN:
            await self.run(turn, step)
        if step.state in UNSETTLED:
            raise _Suspended
        if step.state in NOTHING_FOUND:
            raise NothingFound(step.result)
        if step.status != "success":
            raise AssistantError(step.result)
        return Result(step.result, step.data, step.sources, step.partial, outside_text=step.outside_text)

    async def _interrupt(self, turn: Turn, step: Step, state: State, why: str) -> None:
        if step.state is State.RUNNING and self._changes(step):
            state = State.CANCELED_MIDWAY if state is State.CANCELED else State.FAILED_MIDWAY
            why += turn.say("agent.outcome_unknown")
        await self.settle(turn, step, state, Result(why))

    def _changes(self, step: Step) -> bool:
        tool = self.registry.get(step.tool)
        return bool(tool and tool.effect != "read")


def result_event(step: Step) -> ToolResult:
    status = cast(StepStatus, step.status)
    return ToolResult(step.id, step.tool, status, step.result, step.data, step.seconds, trace_id=step.trace_id)


def approval_event(step: Step, registry: Registry) -> Approval:
    tool = registry.get(step.tool)
    key_only = not tool or tool.approval == "key"
    is_final = not tool or tool.effect == "change"
    return Approval(step.id, step.tool, step.args, step.result, key_only, is_final, trace_id=step.trace_id)


def _children(turn: Turn, parent: Step) -> list[Step]:
    return [step for step in turn.run.steps if step.parent == parent.id]
