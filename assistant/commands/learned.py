"""Understands a clause with what is learned from the paraphrases and from the examples, and weighs the two."""

import math
import threading
from functools import partial

from assistant.commands.accounting import Doubt
from assistant.commands.calls import Call, Circumstances, Understanding
from assistant.commands.examples import OUT_OF_SCOPE
from assistant.commands.matcher import Matcher
from assistant.commands.paraphrases.opinion import Opinion
from assistant.commands.paraphrases.reader import ParaphraseReader, Reading
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.references import names_stored
from assistant.commands.sentence import Sentence
from assistant.commands.word_problems import last_sum, solved
from assistant.text import short_reply
from assistant.tools.registry import Registry

MAX_WORDS = 64

# The heading of "say that again" and its like, which call no tool.
_SAY_AGAIN = "say_again"

# The confidence that a paraphrase's reading needs: to stand without a second opinion; to be acted on where the examples
# give nothing firm, as a change or as a question; and to be offered as a guess.
_SURE, _FAIR_CHANGE, _FAIR_QUESTION, _GUESS = 0.75, 0.66, 0.55, 0.3
# Below this probability, a tool does not prevail over one that the classifier is sure of.
_DISPUTED = 0.2
# Speech without the wake word must leave no room for doubt.
_OVERHEARD = 0.97
# A marking that is less certain than this lowers the confidence.
_FULL_CERTAINTY = 0.7
# Below this certainty, the words do not fit the intent.
_MISFIT = 0.25
# The share of its probability that a reading keeps for each word that its tool's sentences lack.
_TRUST = {Doubt.IDLE_WORD: 0.93, Doubt.STRANGE_WORD: 0.7, Doubt.UNSURE: 0.9, Doubt.LEFT_OVER: 0.0}
# A tool is suggested if it has this probability, and this share of that of all tools.
_MIN_NEAR, _NEAR_SHARE = 1e-4, 0.2
_MAX_NEAREST = 2


class Learned:
    def __init__(self, book: Phrasebook, registry: Registry) -> None:
        self._book = book
        self._registry = registry
        self._paraphrases = ParaphraseReader(book, registry)
        self._matcher: Matcher | None = None
        self._training = threading.Lock()

    def warm(self) -> None:
        self._paraphrases.warm()
        self._examples()

    def understand(self, sentence: Sentence, circumstances: Circumstances) -> Understanding:
        if not 0 < len(sentence) <= MAX_WORDS:
            return Understanding()
        opinion, reading = self._paraphrases.understand(sentence, circumstances)
        found = self._weighed(opinion, reading, sentence, circumstances)
        # A step such as "take off the 40 she had" is like no request, but for the sum before it.
        share = opinion.tools["calculate"] + opinion.tools[OUT_OF_SCOPE] * bool(last_sum(circumstances))
        is_other = any(call.tool != "calculate" for call in found.calls)
        if share > _DISPUTED and not is_other and circumstances.addressed and not circumstances.overheard:
            return solved(sentence, circumstances, found, self._registry)
        return found

    def _weighed(
        self, opinion: Opinion, reading: Reading, sentence: Sentence, circumstances: Circumstances
    ) -> Understanding:
        read = Understanding(reading.calls, loose=reading.loose, is_firm=reading.is_firm)
        confidence = _confidence(reading, sentence)
        bearable = Doubt.bearable(reading.only_reads)
        may_act = all(doubt <= bearable for doubt in reading.doubts) and not opinion.cued - {reading.tool}
        may_be_talk = circumstances.overheard or not circumstances.addressed
        is_plain = confidence > _OVERHEARD and not (reading.aside or any(map(self._is_incomplete, reading.calls)))
        is_sure = is_plain if may_be_talk else confidence > _SURE and may_act
        # "Be quiet" and "five more minutes" are for what rings or runs. Only the examples know that.
        may_silence = bool(sentence.stored.get("ringing")) or short_reply(sentence.text) == "stop"
        if is_sure and not (may_silence or reading.defers or opinion.favours_examples(reading.tool)):
            return read
        # A request, says the classifier, but the words do not fit the one that it had in mind.
        is_mistaken = reading.certainty < _MISFIT and opinion.tools[OUT_OF_SCOPE] < 1 - _SURE and not may_be_talk
        likelihood = partial(opinion.likelihood, doubted=is_mistaken or may_silence)
        matched = self._examples().understand(sentence, circumstances, likelihood)
        fair = _FAIR_QUESTION if reading.only_reads else _FAIR_CHANGE
        if self._is_disputed(matched.calls, reading, opinion) and not may_silence:
            matched = Understanding()
        if matched.calls and _names_better(reading.calls, matched.calls, sentence):
            return read
        # Of two readings, the one that finds a place for more of the words has dropped fewer.
        is_fuller = _arguments(reading.calls) > _arguments(matched.calls) and may_act
        if is_fuller and any(map(self._is_incomplete, matched.calls)):
            fair = _FAIR_QUESTION
        is_fuller = is_fuller and confidence > fair
        if may_be_talk or short_reply(sentence.text) or (matched.calls and matched.is_firm and not is_fuller):
            return matched
        if reading.calls and reading.defers and matched.guess and not matched.is_firm:
            return matched
        # What both would guess is good enough, unless it is of a kind that is only ever offered.
        agree = matched.guess == reading.calls and matched.is_firm and opinion.tools[OUT_OF_SCOPE] < _FAIR_QUESTION
        if may_act and confidence > (_GUESS if agree else fair):
            return read
        if matched.calls:
            return matched
        if confidence > _GUESS:
            return Understanding(guess=reading.calls)
        if opinion.tools.get(_SAY_AGAIN, 0) > _SURE:
            return Understanding(asks_to_repeat=True)
        return matched if matched.guess else Understanding(nearest=self._nearest(opinion.tools))

    def _is_disputed(self, calls: list[Call], reading: Reading, opinion: Opinion) -> bool:
        """Whether the examples would make a change where the classifier has a firm view of another tool."""
        tool = calls[-1].args.get("tool", calls[-1].tool) if calls else reading.tool
        is_unlikely = opinion.tools.get(tool, 1) < _DISPUTED and tool not in opinion.cued
        is_firm = reading.probability > _SURE and (reading.only_reads or reading.certainty > _FULL_CERTAINTY)
        return tool != reading.tool and is_unlikely and is_firm and self._registry[tool].effect != "read"

    def _is_incomplete(self, call: Call) -> bool:
        return bool(self._registry[call.tool].missing(call.args))

    def _nearest(self, tools: dict[str, float]) -> list[str]:
        """The likeliest tools, however unlikely it is that any was meant."""
        own = {tool: share for tool, share in tools.items() if self._registry.built_in(tool)}
        least = max(_MIN_NEAR, _NEAR_SHARE * sum(own.values()))
        return sorted((tool for tool in own if own[tool] > least), key=lambda tool: -own[tool])[:_MAX_NEAREST]

    def _examples(self) -> Matcher:
        with self._training:
            self._matcher = self._matcher or Matcher(self._book, self._registry)
            return self._matcher


def _names_better(calls: list[Call], others: list[Call], sentence: Sentence) -> bool:
    """Whether they differ only in that the first name stored things, or end a text before a stray word."""
    if len(calls) != 1 or len(others) != 1 or _arguments(calls) != _arguments(others):
        return False
    pairs = [(own, other) for name, own in calls[0].args.items() if own != (other := others[0].args[name])]
    if calls[0].creates:
        return bool(pairs) and all(_has_stray_end(str(other), str(own), sentence) for own, other in pairs)
    return bool(pairs) and all(names_stored(own) and not names_stored(other) for own, other in pairs)


def _has_stray_end(text: str, shorter: str, sentence: Sentence) -> bool:
    rest = sentence.reworded(text.removeprefix(shorter))
    return text.startswith(shorter) and len(rest) in rest.match("stray_end", 0)


def _arguments(calls: list[Call]) -> set[tuple[str, str]]:
    return {(call.tool, name) for call in calls for name in call.args}


def _confidence(reading: Reading, sentence: Sentence) -> float:
    trust = math.prod(_TRUST[doubt] for doubt in reading.doubts) ** (1 / sentence.book.word_length)
    return float(reading.probability * min(1, reading.certainty / _FULL_CERTAINTY) * trust)
