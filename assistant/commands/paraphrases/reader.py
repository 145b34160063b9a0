"""Understands a clause with the classifier and the taggers, and judges how sure that is."""

import threading
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from assistant.commands.accounting import Doubt
from assistant.commands.calls import Call, Circumstances
from assistant.commands.examples import OUT_OF_SCOPE, Intent
from assistant.commands.meaning import calls_of
from assistant.commands.paraphrases.classifier import Classifier
from assistant.commands.paraphrases.features import Lexicon, Seen
from assistant.commands.paraphrases.leftovers import Leftovers
from assistant.commands.paraphrases.marked import ASIDE, UNMARKED, Section, marked_files, read_sections
from assistant.commands.paraphrases.marking import Marking, best_marking
from assistant.commands.paraphrases.opinion import Opinion
from assistant.commands.paraphrases.tagger import Tagger
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.references import SORTS
from assistant.commands.remarks import is_statement
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Bindings
from assistant.commands.tokens import Token
from assistant.tools.registry import Registry

_MAX_READINGS = 3
_WORTH_READING = 0.08
_TEXT_SLOTS = {"reminder_add": "text", "event_add": "title", "timer_start": "name"}

# Each intent with its probability.
Shares = list[tuple[Intent, float]]


class Reading(NamedTuple):
    calls: list[Call]
    # Of the intent, and of the least sure mark.
    probability: float
    certainty: float
    doubts: list[Doubt]
    only_reads: bool
    loose: set[int]
    is_firm: bool
    # The examples know better, if they have a reading.
    defers: bool
    # The positions of the words of a remark.
    aside: set[int]

    @property
    def tool(self) -> str:
        return self.calls[-1].tool if self.calls else ""

    @property
    def weight(self) -> float:
        return self.probability * min(1, 2 * self.certainty)


NO_READING = Reading([], 0, 0, [], True, set(), True, True, set())


class ParaphraseReader:
    def __init__(self, book: Phrasebook, registry: Registry) -> None:
        self._book = book
        self._registry = registry
        self._lexicon = Lexicon(book)
        self._files = {path: read_sections(path) for path in marked_files(book.language)}
        self._sections = [section for sections in self._files.values() for section in sections]
        self._classifier = Classifier(book, self._sections)
        self._taggers: dict[Path, Tagger] = {}
        self._training = threading.Lock()

    def warm(self) -> None:
        """Trains the taggers. They load quickly after that, so those that are never needed are not kept."""
        for sections in self._files.values():
            if any(self._registry.built_in(section.intent.tool) for section in sections):
                with self._training:
                    Tagger(self._book, sections)

    def understand(self, sentence: Sentence, circumstances: Circumstances) -> tuple[Opinion, Reading]:
        seen = self._lexicon.see(self._in_bundled_words(sentence), _stored_sorts(sentence))
        cues = self._book.cues.items()
        cued = {tool for tool, cue in cues if self._book.phrase(cue).match(sentence, sentence.starts[0])}
        last_tools = tuple(call.tool for call in circumstances.previous)
        shares = _with_cues(self._shares(seen, last_tools), cued)
        opinion, readings = self._readings(shares, cued, sentence, seen, circumstances)
        best = _best_of(readings, opinion)
        # A remark may mislead: in "start the stopwatch, the kids are back", nothing is to be resumed.
        if best.aside and len(best.aside) < len(sentence) and sum(each.tool == best.tool for each in readings) > 1:
            shares = _refined(shares, self._shares(seen.without(best.aside), last_tools), best.tool)
            opinion, readings = self._readings(shares, cued, sentence, seen, circumstances)
            best = _best_of(readings, opinion)
        return opinion, best

    def _shares(self, seen: Seen, last_tools: tuple[str, ...]) -> Shares:
        return list(zip(self._classifier.intents, self._classifier.probabilities(seen, last_tools), strict=True))

    def _readings(
        self, shares: Shares, cued: set[str], sentence: Sentence, seen: Seen, circumstances: Circumstances
    ) -> tuple[Opinion, list[Reading]]:
        likely = [
            (share, section)
            for (intent, share), section in zip(shares, self._sections, strict=False)
            if share > _WORTH_READING and self._registry.built_in(intent.tool)
        ]
        likeliest, count = sorted(likely, key=lambda each: -each[0])[:_MAX_READINGS], len(self._sections)
        readings = (self._read(section, share, sentence, seen, circumstances) for share, section in likeliest)
        return Opinion(seen, shares[:count], shares[count:], cued), [each for each in readings if each.calls]

    def _read(
        self, section: Section, probability: float, sentence: Sentence, seen: Seen, circumstances: Circumstances
    ) -> Reading:
        tagger, intent = self._tagger(section.path), section.intent
        phrases = {mark: self._book.phrase(text) for mark, text in section.definitions.items()}
        text_marks = {mark for mark, text in section.definitions.items() if self._book.takes_text(text)}
        marking = best_marking(sentence, tagger.probabilities(seen, section), phrases, text_marks)
        leftovers = Leftovers(sentence, seen, marking.marks, tagger.usage(section))
        bindings = (leftovers.take(phrases[UNMARKED]) if UNMARKED in phrases else ()) + marking.bindings
        if intent.tool == "reminder_add" and len(leftovers.asides) == 1 and is_statement(told := leftovers.asides[0]):
            bindings += (("remark", told.said(told.starts[0], told.text_end)),)
        make = partial(calls_of, intent, sentence=sentence, circumstances=circumstances, registry=self._registry)
        # With nothing said, it would only repeat the last call.
        calls = make(bindings) if bindings or intent.slots or not intent.varies else []
        # The one run of words that nothing explains is the text that the tagger has missed: "standup reminder at 9".
        slot = _TEXT_SLOTS.get(intent.tool)
        if calls and slot and slot not in calls[-1].args and (words := leftovers.take_only_run()):
            calls = make(bindings := (*bindings, (slot, words)))
        only_reads = intent.reads or self._registry[intent.tool].effect == "read"
        doubts = leftovers.doubts(calls, only_reads, text_marks) + [Doubt.UNSURE] * intent.asks
        if not only_reads and set(marking.marks) <= {ASIDE, *text_marks}:  # No word asks for anything.
            doubts.append(Doubt.UNSURE)
        # A follow-up is short, so a word that it cannot explain may well be the subject of another question.
        leans = intent.follows or any(call.slots.get("has_earlier_day") for call in calls if only_reads)
        if leans and intent.tool != "calculate" and Doubt.STRANGE_WORD in doubts:
            doubts.append(Doubt.UNSURE)
        if intent.follows and not only_reads and leftovers.may_name_subject():
            doubts.append(Doubt.UNSURE)
        # A stray word may have meant only some of them, or may be what a new one is called.
        if doubts and any(call.args.get("all") or (intent.varies and call.tool.endswith("_add")) for call in calls):
            doubts.append(Doubt.UNSURE)
        if any(section.definitions[mark].startswith("{_:") for mark in _marks_after_pauses(sentence, marking)):
            doubts.append(Doubt.UNSURE)  # "Not four" takes a value back, but ", about four" does not.
        if not only_reads and (sentence.match("report", 0) or self._ignores_a_value(calls, bindings, marking, make)):
            doubts.append(Doubt.LEFT_OVER)
        loose = {at for at, mark in enumerate(marking.marks) if mark in text_marks or mark == ASIDE}
        # After the weather in Leeds, "will it rain?" makes sense alone, yet means Leeds.
        may_go_on = (
            only_reads and not intent.follows and any(intent.tool == each.tool for each in circumstances.previous)
        )
        takes_all = any(call.args.get("all") for call in calls)
        # A value that is missing may be in what was taken for a remark or for politeness, or in the last turn.
        aside = {at for at, mark in enumerate(marking.marks) if mark == ASIDE}
        is_elsewhere = aside or sentence.ends[0] < sentence.text_end or circumstances.previous
        may_lack = bool(is_elsewhere) and any(self._registry[call.tool].missing(call.args) for call in calls)
        defers = may_lack or may_go_on or takes_all or bool(intent.needs and not sentence.stored.get(intent.needs))
        is_firm = not leftovers.may_be_two()
        return Reading(calls, probability, marking.certainty, doubts, only_reads, loose, is_firm, defers, aside)

    def _ignores_a_value(
        self, calls: list[Call], bindings: Bindings, marking: Marking, make: Callable[[Bindings], list[Call]]
    ) -> bool:
        """Whether the calls would be the same without one of the amounts that were said."""
        amounts = {slot for slot, value in marking.bindings if slot != "_" and isinstance(value, int | float)}
        is_whole = calls and not any(self._registry[call.tool].missing(call.args) for call in calls)
        # A step of ten is also the usual one.
        others = (tuple(each for each in bindings if each[0] != slot) for slot in amounts - {"step", "zero"})
        return bool(is_whole) and any(make(each) == calls for each in others)

    def _in_bundled_words(self, sentence: Sentence) -> list[Token]:
        """The words that the user has added to a kind are seen as its usual ones."""
        tokens = list(sentence.tokens)
        for kind, usual in self._book.own_words.items():
            for start, end in sentence.spans(kind):
                for at, word in zip(range(start, end), cycle(usual)):
                    tokens[at] = tokens[at]._replace(word=word)
        return tokens

    def _tagger(self, path: Path) -> Tagger:
        with self._training:
            if path not in self._taggers:
                self._taggers[path] = Tagger(self._book, self._files[path])
            return self._taggers[path]


def _refined(shares: Shares, others: Shares, tool: str) -> Shares:
    """The tool keeps its probability, and parts it among its intents by both opinions."""
    own = [(share, other) for (intent, share), (_, other) in zip(shares, others, strict=True) if intent.tool == tool]
    if not (both := sum(share * other for share, other in own)):
        return shares
    factor = sum(share for share, _ in own) / both
    pairs = zip(shares, others, strict=True)
    return [(intent, share * other * factor if intent.tool == tool else share) for (intent, share), (_, other) in pairs]


def _with_cues(shares: Shares, cued: set[str]) -> Shares:
    """The tools that the sentence names in so many words take the probability of all other tools."""
    own = sum(share for intent, share in shares if intent.tool in cued)
    if not own:
        return shares
    factors = dict.fromkeys(cued, sum(share for intent, share in shares if intent.tool != OUT_OF_SCOPE) / own)
    return [(intent, share * factors.get(intent.tool, intent.tool == OUT_OF_SCOPE)) for intent, share in shares]


def _best_of(readings: list[Reading], opinion: Opinion) -> Reading:
    """Its probability takes in that of the same tool's readings that mean the same or make no sense."""
    if not readings:
        return NO_READING
    best = max(readings, key=lambda each: each.weight)
    kin = [each for each in readings if each.tool == best.tool]
    share = sum(each.weight for each in kin if each.calls == best.calls) / sum(each.weight for each in kin)
    probability = max(best.probability, opinion.tools[best.tool] * share)
    # What is merely told, as in "the sitter comes at six", is on the agenda at that time either way.
    if best.tool == "event_add" and "at" in best.calls[-1].args and "reminder_add" not in opinion.cued:
        probability += opinion.tools.get("reminder_add", 0)
    return best._replace(probability=probability)


def _marks_after_pauses(sentence: Sentence, marking: Marking) -> set[str]:
    marks = {mark for mark, token in zip(marking.marks, sentence.tokens, strict=True) if token.after_pause}
    return marks - {UNMARKED, ASIDE}


def _stored_sorts(sentence: Sentence) -> list[str]:
    """For each word, the sort of the stored thing that it names, if any."""
    sorts = [""] * len(sentence)
    for sort in (sort for sort in SORTS if sentence.stored.get(sort)):
        for start, end in sentence.spans(f"stored_{sort}"):
            sorts[start:end] = [sort] * (end - start)
    return sorts
