"""Runs one step: checked, approved where needed, and stored as it happens."""

import itertools
import threading
import time
from dataclasses import replace
from typing import Any

from assistant.agent.attempt import Deadline, Interrupted, attempt
from assistant.agent.permissions import Permissions
from assistant.agent.turn import ASKS, CHOICES, NOT_STARTED, NOTHING_FOUND, TO_RUN, UNKNOWN_OUTCOME, UNSETTLED, Turn
from assistant.errors import AssistantError
from assistant.events import Approval, Slow, StepStatus, TaskProgress, ToolCall
from assistant.store.runs import Step
from assistant.threads import progress_on_loop
from assistant.tools.builtin.arguments import Ambiguous
from assistant.tools.context import Context
from assistant.tools.definition import NeedsAnswer, NothingFound, Result, Tool
from assistant.tools.registry import Registry


class _Suspended(BaseException):
    """Unwinds a skill whose step waits for approval. No `except Exception` in the skill can swallow it."""


class Executor:
    def __init__(self, context: Context, permissions: Permissions) -> None:
        self.registry = context.registry
        self._context = context
        self._permissions = permissions
        # The steps that are running, by id.
        self._deadlines: dict[str, Deadline] = {}

    def deadline_of(self, step_id: str) -> Deadline:
        if step_id not in self._deadlines:
            raise AssistantError("That step is no longer running.")
        return self._deadlines[step_id]

    async def cancel_unsettled(self, turn: Turn, steps: list[Step]) -> None:
        for step in reversed(steps):
            if step.status in UNSETTLED:
                await self._interrupt(turn, step, "canceled", turn.say("Canceled.", "已取消。"))

    async def run(self, turn: Turn, step: Step) -> None:
        if step.status == "running" and self._changes(step) and not _children(turn, step):
            await self._interrupt(turn, step, "error", turn.say("The assistant stopped.", "助手中途退出了。"))
            return
        deadline = self._deadlines[step.id] = self._deadline(turn, step)
        started = time.monotonic()
        try:
            try:
                result = await self._perform(turn, step, deadline)
            finally:
                del self._deadlines[step.id]
                step.seconds += time.monotonic() - started
        except _Suspended:
            step.status = "waiting" if step.status == "waiting" else "planned"
            await turn.recorder.save(step, exact=True)
        except Interrupted:
            await self.cancel_unsettled(turn, _children(turn, step))
            if deadline.aborted:
                await self._interrupt(turn, step, "canceled", turn.say("Aborted.", "已中止。"))
            else:
                limit = f"{deadline.seconds:g}"
                await self._interrupt(
                    turn, step, "error", turn.say(f"Timed out after {limit} s.", f"{limit} 秒后超时。")
                )
        except (Exception, SystemExit) as error:
            await turn.settle(step, *self._meaning_of(error, turn, step))
        else:
            await turn.settle(step, "success", result)

    def _meaning_of(self, error: BaseException, turn: Turn, step: Step) -> tuple[StepStatus, Result]:
        # A skill cannot wait for a reply to one of its steps.
        asking: StepStatus = "error" if step.parent else "skipped"
        match error:
            case NeedsAnswer():
                step.args = step.args | error.known
                return asking, Result(str(error), {ASKS: error.argument})
            case Ambiguous():
                return asking, Result(str(error), {CHOICES: [choice._asdict() for choice in error.choices]})
            case NothingFound():
                return "error" if self._changes(step) else "success", Result(str(error), NOTHING_FOUND)
            case AssistantError():
                data = None if step.status == "running" else NOT_STARTED
                return "error", Result(error.in_language(turn.run.language), data)
        return "error", Result(f"{type(error).__name__}: {error}")

    async def _perform(self, turn: Turn, step: Step, deadline: Deadline) -> Result:
        tool = self.registry[step.tool]
        if any(each.status == "waiting" and each.tool in tool.requires for each in turn.run.steps):
            raise _Suspended
        self._permissions.require(turn, step, tool)
        tool.validate(step.args)
        if not step.approved:
            await self._seek_approval(turn, step, tool, deadline)
        if early := turn.early_results.pop(step.id, None):
            return early
        step.status = "running"
        # After a crash, a change that had started must not start again.
        if tool.effect != "read":
            await turn.recorder.save(step)
        if tool.background:
            turn.in_background = True
            turn.emit(TaskProgress(step.id, tool.name, 0, 0))
        return await attempt(tool, step.args, lambda: self._context_for(turn, step, deadline), deadline)

    async def _seek_approval(self, turn: Turn, step: Step, tool: Tool, deadline: Deadline) -> None:
        if prepare := tool.prepare:
            context = self._context_for(turn, step, deadline)
            step.args = await deadline.limit(lambda: tool.invoke(prepare, context, step.args))
        if reason := await self._permissions.reason_for_approval(turn, step, tool):
            step.status, step.result = "waiting", reason
            # Stored before it is shown, so that the quickest approval finds it.
            await turn.recorder.save(step, exact=True)
            turn.emit(approval_event(step, self.registry))
            raise _Suspended

    def _deadline(self, turn: Turn, step: Step) -> Deadline:
        tool = self.registry.get(step.tool)
        default = None if tool and tool.background else self._context.settings.tool_timeout_seconds
        return Deadline(
            (tool and tool.timeout_seconds) or default,
            lambda remaining: turn.emit(Slow(step.id, step.tool, remaining, trace_id=step.trace_id)),
        )

    def _context_for(self, turn: Turn, step: Step, deadline: Deadline) -> Context:
        positions = itertools.count()

        async def run_step(tool: str, args: dict[str, Any]) -> Result:
            with deadline.resting():
                return await self._run_child(turn, step, next(positions), Step(tool, args))

        return replace(
            self._context,
            language=turn.run.language,
            trace_id=step.trace_id,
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
        if step.status in TO_RUN:
            await self.run(turn, step)
        if step.status in UNSETTLED:
            raise _Suspended
        if step.data == NOTHING_FOUND:
            raise NothingFound(step.result)
        if step.status != "success":
            raise AssistantError(step.result)
        return Result(step.result, step.data, step.sources, step.partial)

    async def _interrupt(self, turn: Turn, step: Step, status: StepStatus, why: str) -> None:
        if step.status == "running" and self._changes(step):
            unknown = turn.say(" Its outcome is unknown: check before you try again.", "结果未知，请先确认再重试。")
            await turn.settle(step, status, Result(why + unknown, UNKNOWN_OUTCOME))
        else:
            await turn.settle(step, status, Result(why))

    def _changes(self, step: Step) -> bool:
        tool = self.registry.get(step.tool)
        return bool(tool and tool.effect != "read")


def approval_event(step: Step, registry: Registry) -> Approval:
    tool = registry.get(step.tool)
    key_only = not tool or tool.approval == "key"
    return Approval(step.id, step.tool, step.args, step.result, key_only, trace_id=step.trace_id)


def _children(turn: Turn, parent: Step) -> list[Step]:
    return [step for step in turn.run.steps if step.parent == parent.id]
