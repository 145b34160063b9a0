"""Takes an instruction and finds out what it is: a reply, a built-in command, or work for the chat model."""

import asyncio
from collections.abc import Callable
from typing import Any

from assistant.agent.agent import Agent
from assistant.agent.continuation import Continuation
from assistant.agent.offline import no_chat_model
from assistant.agent.rounds import plan
from assistant.agent.turn import NOTHING_FOUND, Ending, Turn
from assistant.config import Mode
from assistant.errors import AssistantError
from assistant.events import Instruction, Source
from assistant.locales import language_of
from assistant.store.runs import Run, Step, describe
from assistant.text import printable, short_reply
from assistant.threads import in_thread
from assistant.tools.registry import BUILT_IN

MAX_INSTRUCTION_CHARACTERS = 8000


class Intake:
    def __init__(
        self, agent: Agent, continuation: Continuation, silence: Callable[[], bool], mode: Callable[[], Mode]
    ) -> None:
        self._agent = agent
        self._continuation = continuation
        self._silence = silence
        self._mode = mode
        # Held while an instruction is understood, and while a quick change runs: "make it ten" needs its timer.
        self._in_order = asyncio.Lock()
        self._early: tuple[Turn, asyncio.Task[None]] | None = None
        self._stopped_early = False

    def anticipate(self, text: str, addressed: bool) -> None:
        """Starts on speech inside its pause. The turn waits for the fuse before it shows or changes anything."""
        self.retract()
        turn = self._turn(text, "voice", addressed)
        self._early = turn, self._agent.runner.start(turn, self._take)

    def retract(self) -> None:
        if self._early:
            self._agent.runner.interrupt(self._early[1])
            self._early = None

    def submit(self, text: str, source: Source, addressed: bool = True, *, heard: str = "") -> str:
        """`heard` is the text with its wake word."""
        early = self._early[0] if self._early else None
        if early and (early.run.text, early.run.source, early.run.addressed) == (text, source, addressed):
            turn, self._early = early, None
        else:
            self.retract()
            self._agent.runner.start(turn := self._turn(text, source, addressed), self._take)
        return self._fire(turn, heard)

    def run_tool(self, name: str, args: dict[str, Any]) -> str:
        async def work(turn: Turn) -> Ending:
            registry = self._agent.context.registry
            if name not in registry.origins:
                await self._agent.slow_tools(needed=True)
            if registry[name].internal:
                raise AssistantError(f"Only skills call {name}. 'assistant tools list' shows what can be run.")
            await self._agent.load_history(turn)
            return await self._carry_out(turn, [Step(name, args)])

        turn = self._turn(describe(name, args)[:MAX_INSTRUCTION_CHARACTERS], "keyboard", True)
        self._agent.runner.start(turn, work)
        return self._fire(turn)

    def stop(self) -> bool:
        """Silences the voice and cancels the work in the foreground. True if there was either."""
        return self._silence() | self._agent.runner.cancel(background=False)

    def stop_early(self) -> None:
        """A stop word was heard; when its fuse fires, there is nothing left for it to do."""
        self._stopped_early = self.stop()

    def _turn(self, text: str, source: Source, addressed: bool) -> Turn:
        text = printable(text[: MAX_INSTRUCTION_CHARACTERS + 1])
        return self._agent.new_turn(Run(text, source, language_of(text), addressed))

    def _fire(self, turn: Turn, heard: str = "") -> str:
        run = turn.run
        turn.fire()
        self._agent.emit(Instruction(printable(heard) or run.text, run.source, trace_id=run.trace_id))
        return run.trace_id

    async def _take(self, turn: Turn) -> Ending:
        run = turn.run
        if len(run.text) > MAX_INSTRUCTION_CHARACTERS:
            raise AssistantError(f"An instruction has at most {MAX_INSTRUCTION_CHARACTERS:,} characters. Shorten it.")
        if not run.text.strip():
            return Ending("question", "Yes?")
        if short_reply(run.text) == "stop" and await self._stopped_something(turn):
            return Ending("done")
        if not run.addressed and self._mode() != "open":
            return Ending("ignored", why_ignored="no wake word")
        if ending := await self._as_reply(turn):
            return ending
        return await self._as_request(turn)

    async def _as_request(self, turn: Turn) -> Ending:
        """The built-in commands, else the chat model, else what memory and documents have on it."""
        agent, run = self._agent, turn.run
        async with self._in_order:
            await agent.load_history(turn)
            steps = await in_thread(agent.offline.understand, turn)
            if not run.addressed and (reason := agent.offline.refusal(steps)):
                return Ending("ignored", why_ignored=reason)
            if steps and all(map(self._is_quick_change, steps)):
                return await self._carry_out(turn, steps)
        if not steps and (ending := await self._as_brush_off(turn)):
            return ending
        # A chat model turns passages into an answer, where the commands can only quote one.
        if run.addressed and all(step.tool == "docs_search" for step in steps) and await agent.model.endpoints():
            run.decider = "chat"
        elif not steps and (reply := await in_thread(agent.offline.pleasantry, run.text)):
            await turn.begin()
            return Ending("done", reply)
        elif not steps and not (steps := await agent.offline.look_up(turn)):
            return no_chat_model(turn)
        return await self._carry_out(turn, steps)

    def _is_quick_change(self, step: Step) -> bool:
        registry = self._agent.context.registry
        return registry.origins[step.tool] == BUILT_IN and registry[step.tool].effect == "undoable"

    async def _carry_out(self, turn: Turn, steps: list[Step]) -> Ending:
        if steps:
            if not (turn.fired.is_set() and turn.run.addressed):
                await self._agent.offline.run_early(turn, steps[0])
            early = turn.early_results.get(steps[0].id)
            if early and early.data == NOTHING_FOUND and len(steps) == 1 and not turn.run.addressed:
                return Ending("ignored", why_ignored="nothing to tell, and not addressed")
            await turn.fired.wait()
            await plan(turn, steps)
        ending = await self._agent.loop(turn)
        if turn.run.decider == "chat" and ending.error and not ending.text:
            return await self._without_the_model(turn, ending)
        return ending

    async def _without_the_model(self, turn: Turn, failure: Ending) -> Ending:
        if not (steps := await self._agent.offline.look_up(turn)):
            return failure
        turn.run.decider = "commands"
        ending = await self._carry_out(turn, steps)
        return Ending("partial", ending.text, ending.sources, failure.error)

    async def _stopped_something(self, turn: Turn) -> bool:
        await turn.fired.wait()
        stopped, self._stopped_early = self._stopped_early and turn.run.source == "voice", False
        return self.stop() or stopped

    async def _as_brush_off(self, turn: Turn) -> Ending | None:
        """A "stop" with nothing to stop in the foreground, or a "no" to a command's question."""
        meaning = short_reply(turn.run.text)
        if meaning == "no" and _follows_question(turn) and turn.history[-1].decider == "commands":
            return await _never_mind(turn)
        if meaning != "stop":
            return None
        stopped = self._agent.runner.cancel()
        return Ending("done", "" if stopped else turn.say("Nothing is running.", "没有正在进行的任务。"))

    async def _as_reply(self, turn: Turn) -> Ending | None:
        """Text that approves or denies a waiting step, or declines a question."""
        meaning = short_reply(turn.run.text)
        if not meaning or not turn.run.addressed:
            return None
        await self._agent.load_history(turn)
        if step := await self._agent.approvals.answered_by(turn):
            await turn.fired.wait()
            await self._continuation.approve(step.id, meaning == "yes", turn.run.source)
            return Ending("done")
        return await _never_mind(turn) if meaning == "stop" and _follows_question(turn) else None


def _follows_question(turn: Turn) -> bool:
    return bool(turn.history) and turn.history[-1].outcome == "question"


async def _never_mind(turn: Turn) -> Ending:
    # Once this turn is stored, the question is no longer the last thing said.
    await turn.begin()
    return Ending("done", turn.say("All right, never mind.", "好的，算了。"))
