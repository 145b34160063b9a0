"""Shows a reply sentence by sentence, each only after it has passed the checks."""

from dataclasses import dataclass

from assistant.agent.chat.checks import Checks
from assistant.agent.chat.reply import ChatReply
from assistant.agent.turn import Turn
from assistant.events import Delta
from assistant.text import sentences


@dataclass
class Stream:
    turn: Turn
    checks: Checks
    shown: str = ""
    _halted: bool = False
    _seen_characters: int = 0

    def follow(self, reply: ChatReply) -> None:
        """Shows the sentences that are complete by now."""
        seen, self._seen_characters = self._seen_characters, len(reply.content)
        # Whether a sentence has ended also depends on the word before the new text.
        if len(sentences(reply.content[max(0, seen - 8) :])) > 1:
            self._release(reply.text)

    def finish_preamble(self, text: str) -> None:
        """Shows the rest of what a model said before its calls."""
        if text:
            self._release(f"{text}\n")

    def finish(self, answer: str) -> None:
        """Shows the rest of the checked answer, or all of it if it does not go on from what was shown."""
        if answer != self.shown.rstrip():
            self._show(answer.removeprefix(self.shown))

    def _release(self, text: str) -> None:
        self._halted = self._halted or not text.startswith(self.shown) or not self.checks.may_stream()
        *complete, _unfinished = sentences(text[len(self.shown) :])
        for sentence in filter(None, complete):
            self._halted = self._halted or bool(self.checks.fault_in_sentence(sentence))
            if not self._halted:
                self._show(sentence)

    def _show(self, text: str) -> None:
        self.shown += text
        self.turn.emit(Delta(text, trace_id=self.turn.run.trace_id))
