"""Commands that no phrase foresaw. The learned matcher names the tool; the phrase files check it and find its slots."""

import threading
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from assistant.commands.calls import Call, Slots, make_call
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Bindings, resolve
from assistant.commands.times import has_rival_times
from assistant.errors import AssistantError
from assistant.models.cache import is_cached
from assistant.threads import Progress
from assistant.tools.definition import Tool
from assistant.tools.registry import Registry

if TYPE_CHECKING:
    from assistant.commands.learned import Matcher

_MAX_WORDS = 48
_RETRY_SECONDS = 300
_MIN_SCORE = 0.25
# A cue is evidence that the matcher does not weigh, so a tool may trail its rivals by this much.
_CUE_WEIGHT = 0.15
_SURE_SCORE = 0.5
# Words that fill no slot and that the tool's examples and phrases lack. With more, part of the meaning is lost.
_MAX_STRANGE_WORDS = {"en": 2.5, "zh": 6}
_MAX_STRANGE_SHARE = {"en": 0.35, "zh": 0.45}
# The lead over "none" at which all of those are allowed; a smaller one allows fewer.
_SURE_LEAD = 0.4
# With this lead over the next label, the embedding hardly ever overturns what the words say.
_CLEAR_LEAD = 0.3


class Paraphrases:
    def __init__(self, registry: Registry, progress: Progress) -> None:
        self._registry = registry
        self._progress = progress
        self._matchers: dict[str, Matcher] = {}
        self._retry_at = 0.0
        self._loading = threading.Lock()

    def matcher(self, book: Phrasebook) -> "Matcher | None":
        """None while the embedder cannot be had, which leaves the exact rules."""
        with self._loading:
            if book.language not in self._matchers and time.monotonic() >= self._retry_at:
                from assistant.commands.learned import Matcher

                try:
                    self._matchers[book.language] = Matcher(book, self._progress)
                except AssistantError:
                    self._retry_at = time.monotonic() + _RETRY_SECONDS
            return self._matchers.get(book.language)

    def match(self, sentence: Sentence, overheard: bool) -> list[Call]:
        candidates, book = self._candidates(sentence, overheard), sentence.book
        cued = [tool for tool in candidates if sentence.holds(book.rules(tool.name, "cues")[0])]
        # A sentence without any cue is not worth a download.
        is_worth_it = candidates and (cued or book.language in self._matchers or is_cached("embedder"))
        if not (is_worth_it and (matcher := self.matcher(book))):
            return []
        # Without its cue, only a question stands a chance, and only in words that its tool knows.
        questions = [tool for tool in candidates if tool.effect == "read" and tool not in cued]
        uncued = [tool for tool in questions if all(matcher.is_familiar(tool.name, word) for word in sentence.words)]
        tools = [tool for tool in cued + uncued if not any(map(sentence.holds, book.rules(tool.name, "unless")))]
        call = _Choosing(sentence, tools, matcher, overheard).call() if tools else None
        return [call] if call else []

    def _candidates(self, sentence: Sentence, overheard: bool) -> list[Tool]:
        if not 0 < len(sentence) <= _MAX_WORDS or sentence.has("no_command") or sentence.match("statement_of_deed", 0):
            return []
        if overheard and not (sentence.has("our_subject") and sentence.has("request")):
            return []
        names = [name for name, sections in sentence.book.tools.items() if "cues" in sections]
        tools = [tool for name in names if (tool := self._registry.get(name))]
        only_reads = sentence.has("no_change") or sentence.match("report", 0)
        return [tool for tool in tools if tool.effect == "read" or not only_reads]


@dataclass
class _Choosing:
    sentence: Sentence
    tools: list[Tool]
    matcher: "Matcher"
    overheard: bool

    def call(self) -> Call | None:
        """The embedder takes several times as long as all the rest, so it is asked only where it may matter."""
        scores = self.matcher.word_scores(self.sentence.words)
        second, best = sorted(scores.values())[-2:]
        if best - second >= _CLEAR_LEAD and ((call := self._by(scores)) or scores["none"] == best):
            return call
        if not any(self._filled(tool, _SURE_LEAD) for tool in self.tools):
            return None
        return self._by(self.matcher.scores(self.sentence.said(0, len(self.sentence)), self.sentence.words))

    def _by(self, scores: dict[str, float]) -> Call | None:
        ranked = sorted(self.tools, key=lambda tool: scores[tool.name], reverse=True)
        tool = next((tool for tool in ranked if self._is_borne_out(tool, scores)), None)
        if tool is None or (self.overheard and scores[tool.name] < _SURE_SCORE):
            return None
        return self._filled(tool, scores[tool.name] - scores["none"])

    def _is_borne_out(self, tool: Tool, scores: dict[str, float]) -> bool:
        """A change needs all of its cues. A question may lack some, if the matcher is sure."""
        score = scores[tool.name]
        rivals = scores.values() if tool.effect != "read" else [scores["none"]]
        if score < _MIN_SCORE or score + _CUE_WEIGHT < max(rivals):
            return False
        subject, *others = map(self.sentence.holds, self.sentence.book.rules(tool.name, "cues"))
        is_sure = score - (0 if subject else scores["none"]) >= _SURE_SCORE
        return (subject and all(others)) or (is_sure and tool.effect == "read")

    def _filled(self, tool: Tool, lead: float) -> Call | None:
        """None if too much of the sentence is lost on the tool."""
        sentence = self.sentence
        slots, spare = _find_slots(sentence, tool.name)
        strange = sum(not self.matcher.is_familiar(tool.name, sentence.words[at]) for at in spare)
        allowed = 0 if self.overheard else _strange_words_allowed(sentence, lead)
        left_over = tool.effect != "read" and any(sentence.match("left_over", at) for at in spare)
        return None if strange > allowed or left_over or slots.get("refused") else make_call(tool, slots, sentence)


def _strange_words_allowed(sentence: Sentence, lead: float) -> float:
    certainty = min(1, (lead + _CUE_WEIGHT) / _SURE_LEAD)
    language = sentence.book.language
    return min(certainty * _MAX_STRANGE_WORDS[language], len(sentence) * _MAX_STRANGE_SHARE[language])


def _find_slots(sentence: Sentence, tool: str) -> tuple[Slots, list[int]]:
    """The slots, and the positions that none accounts for. Earlier templates choose first, each as much as it can."""
    spare = set(range(len(sentence)))
    found: list[Bindings] = []
    for template in filter(sentence.may_hold, sentence.book.rules(tool, "slots")):
        for start in sorted(spare):
            matches = template.match(sentence, start)
            ends = [end for end in matches if spare.issuperset(range(start, end))]
            if ends and start in spare:
                found.append(matches[max(ends)])
                spare -= set(range(start, max(ends)))
    polite = {*range(sentence.starts[0]), *range(sentence.ends[0], len(sentence))}
    # Of two values for a slot, the one found first stands. Of two rival times, neither does: it is asked for.
    bindings = sum(reversed(found), ())
    return resolve(bindings) | ({"when": None} if has_rival_times(bindings) else {}), sorted(spare - polite)
