"""Commands that no phrase foresaw. The learned matcher names the tool; the phrase files check it and find its slots."""

import threading
import time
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
        cued = [tool for tool in candidates if _found(sentence, tool.name, "cues")[0]]
        # A sentence without any cue is not worth a download.
        if not (candidates and (cued or is_cached("embedder")) and (matcher := self.matcher(sentence.book))):
            return []
        # Without its cue, only a question stands a chance, and only in words that its tool knows.
        questions = [tool for tool in candidates if tool.effect == "read" and tool not in cued]
        uncued = [tool for tool in questions if all(matcher.is_familiar(tool.name, word) for word in sentence.words)]
        if not (cued or uncued):
            return []
        scores = matcher.scores(sentence.said(0, len(sentence)), sentence.words)
        tool = _choose(sentence, cued + uncued, scores)
        if tool is None or (overheard and scores[tool.name] < _SURE_SCORE):
            return []
        slots, spare = _find_slots(sentence, tool.name)
        strange = sum(not matcher.is_familiar(tool.name, sentence.words[at]) for at in spare)
        allowed = 0 if overheard else _strange_words_allowed(sentence, scores[tool.name] - scores["none"])
        left_over = tool.effect != "read" and any(sentence.match("left_over", at) for at in spare)
        call = None if strange > allowed or left_over or slots.get("refused") else make_call(tool, slots, sentence)
        return [call] if call else []

    def _candidates(self, sentence: Sentence, overheard: bool) -> list[Tool]:
        if not 0 < len(sentence) <= _MAX_WORDS or sentence.has("no_command"):
            return []
        if overheard and not (sentence.has("our_subject") and sentence.has("request")):
            return []
        names = [name for name, sections in sentence.book.tools.items() if "cues" in sections]
        tools = [tool for name in names if (tool := self._registry.get(name))]
        return [tool for tool in tools if tool.effect == "read"] if sentence.has("no_change") else tools


def _found(sentence: Sentence, tool: str, section: str) -> list[bool]:
    """For each of the section's templates, whether it occurs anywhere."""
    positions = range(len(sentence))
    return [any(each.match(sentence, at) for at in positions) for each in sentence.book.rules(tool, section)]


def _choose(sentence: Sentence, candidates: list[Tool], scores: dict[str, float]) -> Tool | None:
    """The best tool that the words bear out: the fewer of its cues occur, the surer the matcher must be."""
    for tool in sorted(candidates, key=lambda each: scores[each.name], reverse=True):
        score = scores[tool.name]
        rivals = scores.values() if tool.effect != "read" else [scores["none"]]
        if score < _MIN_SCORE or score + _CUE_WEIGHT < max(rivals):
            continue
        subject, *others = _found(sentence, tool.name, "cues")
        is_sure = score - (0 if subject else scores["none"]) >= _SURE_SCORE
        borne_out = is_sure or (subject and all(others))
        if borne_out and not any(_found(sentence, tool.name, "unless")):
            return tool
    return None


def _strange_words_allowed(sentence: Sentence, lead: float) -> float:
    certainty = min(1, (lead + _CUE_WEIGHT) / _SURE_LEAD)
    language = sentence.book.language
    return min(certainty * _MAX_STRANGE_WORDS[language], len(sentence) * _MAX_STRANGE_SHARE[language])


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
    # Of two values for a slot, the one found first stands. Of two rival times, neither does: it is asked for.
    bindings = sum(reversed(found), ())
    return resolve(bindings) | ({"when": None} if has_rival_times(bindings) else {}), sorted(spare - polite)
