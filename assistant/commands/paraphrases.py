"""Commands that no phrase foresaw. The learned matcher names the tool; the phrase files check it and find its slots."""

import threading
import time
from typing import TYPE_CHECKING

from assistant.commands.calls import Call, Slots, make_call
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Bindings, Template, resolve
from assistant.errors import AssistantError
from assistant.threads import Progress
from assistant.tools.definition import Tool
from assistant.tools.registry import Registry

if TYPE_CHECKING:
    from assistant.commands.learned import Matcher

_MAX_WORDS = 48
_RETRY_SECONDS = 300
_MIN_SCORE = 0.25
# A cue is evidence that the matcher does not weigh, so a tool may trail "none" by this much.
_CUE_WEIGHT = 0.1
_MIN_OVERHEARD_SCORE = 0.6
# Words that fill no slot and that the tool's examples and phrases lack. With more, part of the meaning is lost.
_MAX_STRANGE_WORDS = {"en": 2.5, "zh": 6}
_MAX_STRANGE_SHARE = 0.35
# The lead over "none" at which all of those are allowed; a smaller one allows fewer.
_SURE_LEAD = 0.35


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
        candidates = self._candidates(sentence, overheard)
        if not candidates or not (matcher := self.matcher(sentence.book)):
            return []
        scores = matcher.scores(sentence.said(0, len(sentence)), sentence.words)
        tool = max(candidates, key=lambda each: scores[each.name])
        score = scores[tool.name]
        if score + _CUE_WEIGHT <= scores["none"] or score < (_MIN_OVERHEARD_SCORE if overheard else _MIN_SCORE):
            return []
        slots, spare = _find_slots(sentence, tool.name)
        strange = sum(not matcher.is_familiar(tool.name, sentence.words[at]) for at in spare)
        certainty = 0 if overheard else min(1, max(0, score - scores["none"]) / _SURE_LEAD)
        allowed = min(certainty * _MAX_STRANGE_WORDS[sentence.book.language], (len(sentence) - 1) * _MAX_STRANGE_SHARE)
        if strange > allowed or slots.get("refused"):
            return []
        if tool.effect != "read" and any(sentence.match("left_over", at) for at in spare):
            return []
        call = make_call(tool, slots, sentence)
        return [call] if call else []

    def _candidates(self, sentence: Sentence, overheard: bool) -> list[Tool]:
        """The tools of which the sentence has a cue. With none, no model is loaded."""
        if not 0 < len(sentence) <= _MAX_WORDS or sentence.has("no_command"):
            return []
        if overheard and not (sentence.has("request") and sentence.has("our_subject")):
            return []
        tools = [tool for name in sentence.book.tools if (tool := self._registry.get(name)) and _cued(sentence, name)]
        return [tool for tool in tools if tool.effect == "read"] if tools and sentence.has("no_change") else tools


def _cued(sentence: Sentence, tool: str) -> bool:
    """Whether every one of the tool's cues occurs somewhere, and nothing that speaks against it."""

    def occurs(template: Template) -> bool:
        return any(template.match(sentence, position) for position in range(len(sentence)))

    cues = sentence.book.rules(tool, "cues")
    return bool(cues) and all(map(occurs, cues)) and not any(map(occurs, sentence.book.rules(tool, "unless")))


def _find_slots(sentence: Sentence, tool: str) -> tuple[Slots, list[int]]:
    """The slots, and the positions that none accounts for. Earlier templates choose first, each as much as it can."""
    spare = set(range(len(sentence)))
    found: list[Bindings] = []
    for template in sentence.book.rules(tool, "slots"):
        for start in sorted(spare):
            matches = template.match(sentence, start)
            ends = [end for end in matches if spare.issuperset(range(start, end))]
            if ends and start in spare:
                found.append(matches[max(ends)])
                spare -= set(range(start, max(ends)))
    polite = {*range(sentence.starts[0]), *range(sentence.ends[0], len(sentence))}
    # Of two values for a slot, the one found first stands.
    return resolve(sum(reversed(found), ())), sorted(spare - polite)
