"""Rules that a chat model's answer must pass, whatever its prompt said."""

from dataclasses import dataclass

from assistant.agent.chat.citations import files_cited, files_named, pages_named, sources_cited
from assistant.agent.chat.claims import is_claim, is_false_claim, is_nod, only_admits_failure, says
from assistant.agent.report import ending_from_steps, failed_steps, not_done, outcome_of, sources_of
from assistant.agent.turn import Ending, Turn
from assistant.store.runs import NOT_STARTED, State, Step
from assistant.text import is_question, sentences
from assistant.tools.builtin.chat import full_text
from assistant.tools.registry import BUILT_IN, Registry


@dataclass
class Checks:
    """Judges what a chat model says against what the turn's steps did and read."""

    turn: Turn
    registry: Registry

    def may_stream(self) -> bool:
        """Otherwise only the whole answer can be judged."""
        return not self._failed_changes() and not self._documents()

    def fault_in_sentence(self, sentence: str) -> str:
        if self._is_false_claim(sentence):
            return f'No tool did this: "{sentence.strip()}" Call the tool, or say that it was not done.'
        names = files_named(sentence) if self._documents() else files_cited(sentence)
        if unread := [name for name in names if name.casefold() not in self._known_text().casefold()]:
            return f"You did not read {unread[0]}. Cite only what a tool returned."
        return ""

    def fault_in(self, answer: str) -> str:
        """What to tell the model; empty if the answer may be given."""
        if self._failed_changes():
            return ""
        if fault := next(filter(None, map(self.fault_in_sentence, sentences(answer))), ""):
            return fault
        if documents := self._documents():
            read = " ".join([*documents, *(full_text(step) for step in self._successes())])
            if unread := pages_named(answer) - pages_named(read):
                return f"You did not read page {min(unread)}. Cite only what a tool returned."
            if not sources_cited(answer, documents) and not says("admissions", sentences(answer.strip())[0]):
                return f"Name the source of your answer, one of: {'; '.join(documents)}. If none has it, say so."
        return ""

    def ending(self, answer: str) -> Ending:
        """Code, not the model, has the last word on what failed. A fault costs the model words, never the run."""
        turn, failed = self.turn, self._failures()
        said = sentences(answer.strip())
        if self._failed_changes():
            said = list(filter(self._survives_failure, said))
            lines = [*(step.result for step in self._successes()), "".join(said).strip()]
        elif self.fault_in(answer):
            return self._written_by_code(said)
        else:
            lines = [answer.strip()]
        said = [each for each in said if each.strip()]
        is_nod_and_ask = said and is_nod(said[0]) and all(map(is_question, said[1:]))
        asks = said and is_question(said[-1]) and (failed or is_question(said[0]) or is_nod_and_ask)
        if asks and all(step.state in NOT_STARTED for step in failed):
            return Ending("question", "\n\n".join(lines))
        lines += not_done(
            turn, [step for step in failed if step.state is not State.UNKNOWN_TOOL or self._is_change(step)]
        )
        if partial := {step.tool for step in self._successes() if step.partial}:
            lines.append(turn.say("chat.partial", tools=", ".join(sorted(partial))))
        documents = self._documents()
        sources = [*sources_cited(answer, documents), *(each for each in sources_of(turn) if each not in documents)]
        return Ending(outcome_of(turn, failed), "\n\n".join(filter(None, lines)), sources)

    def _written_by_code(self, said: list[str]) -> Ending:
        """In place of an answer that kept its fault after a correction: what the steps found and did."""
        if (ending := ending_from_steps(self.turn)).text:
            return ending
        key = "chat.nothing_done" if any(map(self._is_false_claim, said)) else "chat.no_source"
        return Ending("done", self.turn.say(key))

    def _survives_failure(self, sentence: str) -> bool:
        if any(map(self._is_change, failed_steps(self.turn))):
            # No rule knows every way to say "done", so only what plainly says otherwise is kept.
            return is_question(sentence) or only_admits_failure(sentence)
        return not is_claim(sentence) and not self.fault_in_sentence(sentence)

    def _is_false_claim(self, sentence: str) -> bool:
        instruction = self.turn.run.text
        if says("asks_for_text", instruction):
            return False
        # "Did you set it?" may be answered from an earlier turn; "can you set another?" may not.
        runs = [self.turn.run, *(() if says("asks_to_act", instruction) else self.turn.history)]
        names = {step.tool for run in runs for step in run.steps if step.state in (State.SUCCESS, State.CHANGED)}
        tools = [tool for name in names if (tool := self.registry.get(name))]
        changing = [tool.name for tool in tools if tool.effect != "read"]
        # Nothing here knows what a shell command or the user's own tool does.
        if any(name == "shell" or self.registry.origins[name] != BUILT_IN for name in changing):
            return False
        return is_false_claim(sentence, changing, [tool.name for tool in tools])

    def _known_text(self) -> str:
        """Where the model may have learnt of a file."""
        turn = self.turn
        sources = [source for run in (*turn.history, turn.run) for step in run.steps for source in step.sources]
        return " ".join([turn.run.text, *turn.run.memories, *sources, *map(full_text, self._successes())])

    def _successes(self) -> list[Step]:
        return [step for step in self.turn.steps if step.status == "success"]

    def _failures(self) -> list[Step]:
        """A change that ran and failed counts even after another one worked, which may have done something else."""
        failed = failed_steps(self.turn)
        return [
            step
            for step in self.turn.steps
            if step in failed or (step.round >= self.turn.first_round and self._is_broken_change(step))
        ]

    def _is_broken_change(self, step: Step) -> bool:
        if step.status != "error" or step.state in NOT_STARTED or not self._is_change(step):
            return False
        return not any((each.tool, each.args) == (step.tool, step.args) for each in self._successes())

    def _failed_changes(self) -> list[Step]:
        return list(filter(self._is_change, self._failures()))

    def _is_change(self, step: Step) -> bool:
        tool = self.registry.get(step.tool)
        return tool.effect != "read" if tool else says("asks_to_act", self.turn.run.text)

    def _documents(self) -> list[str]:
        return list(
            dict.fromkeys(each for step in self._successes() if step.tool.startswith("docs_") for each in step.sources)
        )
