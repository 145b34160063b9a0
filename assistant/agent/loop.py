"""The agent loop: ask the deciders in order, wait for the fuse, run the steps, and ask again."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack

from assistant.agent.ending import Finisher
from assistant.agent.executor import Executor
from assistant.agent.recorder import Recorder
from assistant.agent.report import ending_from_steps, result_of_steps
from assistant.agent.rounds import finish_planned, plan
from assistant.agent.turn import Decider, Decision, Ending, TooEarly, Turn
from assistant.errors import AssistantError
from assistant.store.runs import State
from assistant.text import short_reply


class Loop:
    """Takes a turn from its text to its answer. It is the one place that waits for the fuse."""

    def __init__(self, executor: Executor, recorder: Recorder, finisher: Finisher, max_rounds: int) -> None:
        self.deciders: list[Decider] = []
        self._executor = executor
        self._recorder = recorder
        self._finisher = finisher
        self._max_rounds = max_rounds
        # Held while an instruction is understood, and while a quick change runs.
        self._in_order = asyncio.Lock()

    async def run(self, turn: Turn, deciders: Sequence[Decider] = ()) -> None:
        """However the turn ends, the end is stored and told. One that is canceled inside the pause leaves nothing."""
        try:
            try:
                ending = await self._work(turn, deciders or self.deciders)
            except Exception as error:
                known = isinstance(error, AssistantError)
                ending = Ending("failed", error=str(error) if known else f"{type(error).__name__}: {error}")
                await turn.may_act.wait()
        except asyncio.CancelledError:
            if not turn.has_fired:
                return
            ending = Ending("canceled")
        await self._finisher.finish(turn, ending)

    async def _work(self, turn: Turn, deciders: Sequence[Decider]) -> Ending:
        async with AsyncExitStack() as place_in_line:
            if not turn.run.steps and short_reply(turn.run.text) != "stop":
                await place_in_line.enter_async_context(self._in_order)
            turn.history = await self._recorder.history(turn.run)
            while True:
                await finish_planned(turn, self._executor)
                if any(step.state is State.WAITING for step in turn.run.steps):
                    return Ending("approval")

                decision = await self._decide(turn, deciders, place_in_line)
                if isinstance(decision, list) and not turn.run.steps:
                    decision = await self._executor.run_first_early(turn, decision)
                await turn.may_act.wait()

                if isinstance(decision, Ending):
                    if decision.effect:
                        await decision.effect()
                    return decision
                if turn.next_round - turn.first_round >= self._max_rounds:
                    return ending_from_steps(turn, stopped=turn.say("agent.step_limit", limit=self._max_rounds))
                if not all(map(self._executor.is_quick_change, decision)):
                    await place_in_line.aclose()
                await plan(turn, decision, self._recorder)

    async def _decide(self, turn: Turn, deciders: Sequence[Decider], place_in_line: AsyncExitStack) -> Decision:
        """The first decision that is made. When none has more to add, the steps' results are the answer."""
        if not any(step.state is State.ASKED for step in turn.steps):
            for decider in deciders:
                if not turn.steps:
                    turn.run.decider = decider.name
                    if not decider.is_quick:
                        await place_in_line.aclose()
                try:
                    decision = await decider.decide(turn)
                except TooEarly:
                    await turn.may_act.wait()
                    decision = await decider.decide(turn)
                if decision is not None:
                    return decision
        return result_of_steps(turn)
