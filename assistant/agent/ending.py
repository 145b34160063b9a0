"""The last stage of a run: it is stored, and the user is told how it ended."""

import time
from dataclasses import replace

from assistant.agent.executor import Executor
from assistant.agent.recorder import Recorder
from assistant.agent.redaction import Redactor
from assistant.agent.report import actions_of, ending_from_steps
from assistant.agent.turn import Ending, Turn
from assistant.errors import AssistantError
from assistant.events import Answer, Error, Finished, Ignored, Notice, Question

_FAILURES_BEFORE_HANDOVER = 2


class Finisher:
    def __init__(self, executor: Executor, recorder: Recorder, redactor: Redactor) -> None:
        self._executor = executor
        self._recorder = recorder
        self._redactor = redactor

    async def finish(self, turn: Turn, ending: Ending) -> None:
        turn.is_ending = True
        run, seconds = turn.run, time.time() - turn.fired_at
        try:
            if ending.outcome == "canceled" and not ending.text:
                await self._executor.cancel_unsettled(turn, run.steps)
                ending = replace(ending, text=ending_from_steps(turn).text)
            # A trace should say why a run came to nothing.
            run.answer = ending.text or ending.error
            run.outcome, run.seconds = ending.outcome, run.seconds + seconds
            if turn.is_stored:
                await self._recorder.update(run)
            elif ending.outcome != "ignored" and (run.steps or ending.keep or run.decider == "chat"):
                await self._recorder.add(run)
        except (AssistantError, OSError) as error:
            if str(error) != ending.error:
                turn.emit(Error(str(error)))
        self._tell(turn, ending)
        turn.emit(Finished(ending.outcome, seconds, trace_id=run.trace_id))

    def _tell(self, turn: Turn, ending: Ending) -> None:
        run, trace_id = turn.run, turn.run.trace_id
        if ending.why_ignored:
            turn.emit(Ignored(run.text, ending.why_ignored, run.addressed, ending.understood, trace_id=trace_id))
        if ending.error:
            turn.emit(Error(self._redactor.text(ending.error)))
        if ending.outcome == "question":
            turn.emit(Question(ending.text, ending.is_guess, trace_id=trace_id))
        elif ending.text:
            turn.emit(Answer(ending.text, ending.sources, actions_of(run), run.decider == "chat", trace_id=trace_id))
        if ending.outcome in ("failed", "partial") and run.addressed and _failures(turn) >= _FAILURES_BEFORE_HANDOVER:
            turn.emit(
                Notice(f"To hand this to a person, 'assistant trace export {trace_id}' writes a redacted bundle.")
            )


def _failures(turn: Turn) -> int:
    in_this_run = max(1, sum(step.status == "error" for step in turn.steps))
    return in_this_run + (bool(turn.history) and turn.history[-1].outcome == "failed")
