"""Steps that wait for the user. They live in the database, so a restart or another process finds them."""

import time

from assistant.agent.recorder import Recorder
from assistant.agent.turn import Turn
from assistant.locales import in_any_language
from assistant.store.runs import Step
from assistant.text import is_question, words

PENDING_SECONDS = 30 * 60


class Approvals:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder

    async def pending(self) -> list[Step]:
        return [step for step in await self._waiting() if not _expired(step)]

    async def expired(self) -> list[Step]:
        return [step for step in await self._waiting() if _expired(step)]

    async def answered_by(self, turn: Turn) -> Step | None:
        """The step that a short reply refers to. It covers one step only."""
        pending = await self.pending()
        if not turn.run.addressed:
            # Without the wake word it can only answer the spoken run that has just asked.
            return next((step for step in pending if step.trace_id == turn.request.after), None)
        if not pending:
            return None
        step = next(each for each in pending if each.trace_id == pending[-1].trace_id)
        last = turn.history[-1] if turn.history else None
        if last and last.trace_id == step.trace_id:
            return step
        # The talk has moved on, so "yes" may answer a later question and "OK" may be a mere nod.
        asked_since = last and (last.outcome == "question" or is_question(last.answer))
        is_explicit = set(in_any_language("conversation", "verdicts")) & set(words(turn.run.text))
        return step if is_explicit and not asked_since else None

    async def _waiting(self) -> list[Step]:
        return await self._recorder.queue(self._recorder.runs.waiting_steps)


def _expired(step: Step) -> bool:
    return time.time() - step.updated_at > PENDING_SECONDS
