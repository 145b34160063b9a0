"""Rules that a chat model's answer must pass, whatever its prompt said."""

import re
from dataclasses import dataclass
from pathlib import PurePath

from assistant.agent.chat.claims import finds_nothing, is_claim, is_false_claim, only_admits_failure
from assistant.agent.chat.wishes import wish_of
from assistant.agent.report import failed_steps, not_done, outcome_of, sources_of
from assistant.agent.turn import UNKNOWN_TOOL, Ending, Turn, was_refused
from assistant.store.runs import Step
from assistant.text import HAN, is_question, words
from assistant.tools.builtin.chat import full_text
from assistant.tools.registry import Registry

SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s)|(?<=[。！？\n])")

# Chinese has no spaces to say where a name starts, so only its ASCII end is taken.
_FILE = rf"(?:[\w.-]{{1,100}}|(?<=[{HAN}]))\.(?:md|txt|html?|pdf|docx|csv|xlsx|srt|vtt)(?![A-Za-z0-9])"
# Files that general knowledge speaks of.
_COMMON_FILE = r"(?:readme|requirements|changelog|license|index|robots|cmakelists)\."
_CITED_FILE = rf"""(?:[\[(（]|\b(?:sources?:?|according\ to|from|per|see)\ (?:the\ )?|来源：|根据\ ?|见\ ?)
    [`*"《]*[\w~/{HAN}-]{{0,100}}?(?<![\w.-])(?!{_COMMON_FILE})({_FILE}) | ({_FILE})[`*"]*\ (?:says|states)"""
_CITING = re.compile(r"[\[(（《]|\b(?:sources?|according to|from|per|see|says|states)\b|来源|根据|见")
_NOD = re.compile(r"\W*(?:sure|ok|okay|of course|certainly|好的?|可以|没问题)\W*", re.IGNORECASE)
_PAGE = re.compile(r"\b(?:page|p\.) ?(\d+)|第 ?(\d+) ?页", re.IGNORECASE)


@dataclass
class Checks:
    turn: Turn
    registry: Registry

    def may_stream(self) -> bool:
        """Otherwise only the whole answer can be judged."""
        return not self._failed_changes() and not self._documents()

    def fault_in_sentence(self, sentence: str) -> str:
        if self._is_false_claim(sentence):
            return f'No tool did this: "{sentence.strip()}" Call the tool, or say that it was not done.'
        flags = re.ASCII | re.IGNORECASE | re.VERBOSE
        if self._documents():
            names = re.findall(_FILE, sentence, flags)
        else:
            names = [before or after for before, after in re.findall(_CITED_FILE, sentence, flags)]
        if unread := [name for name in names if name.casefold() not in self._known_text().casefold()]:
            return f"You did not read {unread[0]}. Cite only what a tool returned."
        return ""

    def fault_in(self, answer: str) -> str:
        """What to tell the model; empty if the answer may be given."""
        if self._failed_changes():
            return ""
        if fault := next(filter(None, map(self.fault_in_sentence, SENTENCE_END.split(answer))), ""):
            return fault
        if documents := self._documents():
            read = " ".join([*documents, *(full_text(step) for step in self._successes())])
            if unread := _pages(answer) - _pages(read):
                return f"You did not read page {min(unread)}. Cite only what a tool returned."
            if not self._cited(answer) and not finds_nothing(SENTENCE_END.split(answer.strip())[0]):
                return f"Name the source of your answer, one of: {'; '.join(documents)}. If none has it, say so."
        return ""

    def ending(self, answer: str) -> Ending:
        """Code, not the model, has the last word on what failed."""
        turn, failed = self.turn, self._failures()
        sentences = [each for each in SENTENCE_END.split(answer.strip()) if each.strip()]
        lines = [answer.strip()]
        if self._failed_changes():
            sentences = list(filter(self._survives_failure, sentences))
            lines = [*(step.result for step in self._successes()), "".join(sentences).strip()]
        asks = (
            sentences
            and is_question(sentences[-1])
            and (failed or is_question(sentences[0]) or _is_nod_and_ask(sentences))
        )
        if asks and all(map(was_refused, failed)):
            return Ending("question", "\n\n".join(lines))
        lines += not_done(turn, [step for step in failed if step.data != UNKNOWN_TOOL or self._is_change(step)])
        if partial := {step.tool for step in self._successes() if step.partial}:
            names = ", ".join(sorted(partial))
            lines.append(turn.say(f"The result of {names} is partial.", f"{names} 的结果不完整。"))
        documents = self._documents()
        sources = [*self._cited(answer), *(each for each in sources_of(turn) if each not in documents)]
        return Ending(outcome_of(turn, failed), "\n\n".join(filter(None, lines)), sources)

    def _survives_failure(self, sentence: str) -> bool:
        if any(map(self._is_change, failed_steps(self.turn))):
            # No rule knows every way to say "done", so only what plainly says otherwise is kept.
            return is_question(sentence) or only_admits_failure(sentence)
        return not is_claim(sentence) and not self.fault_in_sentence(sentence)

    def _is_false_claim(self, sentence: str) -> bool:
        wish, steps = wish_of(self.turn.run.text), self._successes()
        # "Did you set it?" may be answered from an earlier turn; "can you set another?" may not.
        if wish in ("status", "words"):
            steps += [step for run in self.turn.history for step in run.steps if step.status == "success"]
        tools = [tool for step in steps if (tool := self.registry.get(step.tool))]
        return is_false_claim(sentence, wish, tools, self.registry)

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
        if step.status != "error" or was_refused(step) or not self._is_change(step):
            return False
        return not any((each.tool, each.args) == (step.tool, step.args) for each in self._successes())

    def _failed_changes(self) -> list[Step]:
        return list(filter(self._is_change, self._failures()))

    def _is_change(self, step: Step) -> bool:
        tool = self.registry.get(step.tool)
        return tool.effect != "read" if tool else wish_of(self.turn.run.text) == "action"

    def _documents(self) -> list[str]:
        return list(
            dict.fromkeys(each for step in self._successes() if step.tool.startswith("docs_") for each in step.sources)
        )

    def _cited(self, answer: str) -> list[str]:
        """The passages whose file the answer names; only those whose heading or page it names too, if any."""
        text = answer.casefold()
        places = {source: source.casefold().partition(" # ") for source in self._documents()}
        named = [source for source, (path, _, _) in places.items() if _names(text, PurePath(path))]
        return [source for source in named if places[source][2].rpartition(" > ")[2] in text] or named


def _names(answer: str, file: PurePath) -> bool:
    """By its name, or as people cite: "according to the staff handbook"."""
    title, said = (f" {' '.join(words(text))} " for text in (file.stem, answer))
    return file.name in answer or (title in said and bool(_CITING.search(answer)))


def _is_nod_and_ask(sentences: list[str]) -> bool:
    return bool(_NOD.fullmatch(sentences[0])) and all(map(is_question, sentences[1:]))


def _pages(text: str) -> set[str]:
    return {english or chinese for english, chinese in _PAGE.findall(text)}
