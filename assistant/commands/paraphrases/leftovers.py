"""Accounts for the words that carry no value. One that cannot be explained is never dropped in silence."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from assistant.commands.accounting import Doubt
from assistant.commands.calls import Call
from assistant.commands.paraphrases.features import Seen
from assistant.commands.paraphrases.marked import ASIDE, STORED_TEXTS, UNMARKED
from assistant.commands.paraphrases.usage import Usage, context_of, symbols_of
from assistant.commands.references import SORTS
from assistant.commands.remarks import (
    is_remark,
    limits_request,
    may_complete,
    opening_remark,
    telling_clause,
)
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Bindings, Matches, Template


class Leftovers:
    def __init__(self, sentence: Sentence, seen: Seen, marks: Sequence[str], usage: Usage) -> None:
        self._sentence = sentence
        self._seen = seen
        self._marks = marks
        self._usage = usage
        runs = [(mark, [at for at, _ in words]) for mark, words in groupby(enumerate(marks), lambda each: each[1])]
        asides = [(words[0], words[-1] + 1) for mark, words in runs if mark == ASIDE]
        set_off = [span for span in asides if self._is_set_off(*span)]
        self.asides = [sentence.part(*span) for span in set_off]
        # The tagger may be wrong about an aside that nothing sets off, so its words are judged one by one.
        self._run_on = {at for span in asides if span not in set_off for at in range(*span)}
        self._symbols = symbols_of(seen, [UNMARKED if at in self._run_on else mark for at, mark in enumerate(marks)])
        # Each word with the one before it, and last the end of the sentence.
        self._pairs = list(map(" ".join, pairwise(self._symbols)))
        self._is_unmarked = [mark == UNMARKED or at in self._run_on for at, mark in enumerate(marks)]
        # Those that nothing has explained yet.
        self._is_open = list(self._is_unmarked)

    def take(self, phrase: Template) -> Bindings:
        """What the phrase binds wherever it occurs among them. Those words are then explained."""
        bindings: Bindings = ()
        for at in range(len(self._marks)):
            matches = phrase.match(self._sentence, at) if self._is_open[at] else {}
            if end := max(self._ends(matches, at, self._is_open), default=0):
                bindings += matches[end]
                self._is_open[at:end] = [False] * (end - at)
        return bindings

    def take_only_run(self) -> str:
        """The words that the tool's sentences lack, if they stand together and hold no value."""
        sentence = self._sentence
        inner = range(sentence.starts[0], sentence.ends[0])
        strange = [
            at for at in inner if self._is_open[at] and not (self._is_known(at) or sentence.match("little_word", at))
        ]
        if not all(self._seen.words[at].isalpha() for at in strange):
            return ""
        is_run = len(strange) >= self._seen.word_length and strange[-1] - strange[0] < len(strange)
        if not is_run or any(self._about_weighty_word(at, only_reads=False) for at in strange):
            return ""
        self._is_open[strange[0] : strange[-1] + 1] = [False] * len(strange)
        return sentence.said(strange[0], strange[-1] + 1)

    def doubts(self, calls: Sequence[Call], only_reads: bool, text_marks: set[str]) -> list[Doubt]:
        """A call that changes something is held to more than one that reads."""
        inner = range(self._sentence.starts[0], self._sentence.ends[0])
        # A remark may hold a value of the call. Its other words are then judged together, as an aside's are.
        told = [at for at in telling_clause(self._sentence) if self._is_open[at]]
        fillers = self._sentence.spans("for_now") if only_reads else ()
        spared = {*told, *(at for span in fillers for at in range(*span))}
        found = [self._about_word(at, only_reads) for at in inner if self._is_open[at] and at not in spared]
        # A name that the tagger has passed over may be the place, or the holiday, that was asked about.
        if any(call.tool in ("clock", "weather") and call.args.keys().isdisjoint(("city", "cities")) for call in calls):
            names = (at for at in inner[1:] if self._sentence.match("capital", at) and not self._is_known(at))
            found += (Doubt.UNSURE for at in names if self._is_open[at])
        if told:
            rest = self._sentence.reworded(self._sentence.text, [self._sentence.tokens[at] for at in told])
            found.append(self._about_statement(rest, calls, only_reads))
        found += (self._about_aside(aside, calls, only_reads) for aside in self.asides)
        found += [Doubt.IDLE_WORD] * bool(self._run_on)
        found += [Doubt.UNSURE] * (not only_reads and any(map(self._may_be_object, self._run_on)))
        # "He told me to set a timer" only reports a request.
        found += [Doubt.LEFT_OVER] * (not only_reads and self._sentence.has("reported_order"))
        return [*(doubt for doubt in found if doubt is not None), *self._about_texts(text_marks)]

    def may_name_subject(self) -> bool:
        """Whether words that nothing explains open the request itself, with no pause after them."""
        first, pauses = self._sentence.starts[0], self._seen.pauses
        opening = range(first, min(first + 2, len(pauses)))
        is_unknown = len(opening) == 2 and all(self._is_open[at] and not self._is_known(at) for at in opening)
        return (is_unknown or first in self._run_on) and not any(pauses[first + 1 :])

    def may_be_two(self) -> bool:
        """Whether a clause with no value may be a request of its own: it has an "and", or both start as requests do."""
        sentence, marks = self._sentence, self._marks
        starts_request = bool(sentence.match("another_request", sentence.starts[0]))
        # In "the report is done, what is left?" the remark is a request too.
        remark = opening_remark(sentence)
        if remark and remark.has("stored_item") and sentence.match("question_word", len(remark)):
            return True
        return any(
            sentence.match("conjunction", cut) or (starts_request and sentence.match("another_request", cut))
            for cut in range(sentence.starts[0] + 1, sentence.ends[0])
            if sentence.match("second_clause", cut) and {UNMARKED} in (set(marks[:cut]), set(marks[cut:]))
        )

    @staticmethod
    def _ends(matches: Matches, start: int, allowed: list[bool]) -> list[int]:
        return [end for end in matches if end > start and all(allowed[start:end])]

    def _about_word(self, at: int, only_reads: bool) -> Doubt | None:
        sentence, word = self._sentence, self._seen.words[at]
        if not sentence.match("idle", at) and (doubt := self._about_weighty_word(at, only_reads)):
            return doubt
        if self._is_known(at) or sentence.match("little_word", at) or sentence.match("filler", at):
            return None
        starts_request = any(self._is_open[cut] and sentence.match("new_clause", cut) for cut in range(1, at + 1))
        if starts_request or not word[0].isalpha():
            return Doubt.LEFT_OVER
        if self._may_be_item(at):
            return Doubt.UNSURE
        if at in self._run_on:
            return None if len(self._run_on) > self._seen.word_length else Doubt.STRANGE_WORD
        if not only_reads and sentence.match("no_order", at):
            return Doubt.LEFT_OVER
        may_be_object = (at and sentence.match("before_object", at - 1)) or sentence.match("keyword", at + 1)
        means_something = sentence.match("no_idle_word", at) or sentence.match("keyword", at)
        has_object = sentence.has("keyword") or not set(self._marks) <= {UNMARKED, ASIDE}
        return Doubt.IDLE_WORD if has_object and not (may_be_object or means_something) else Doubt.STRANGE_WORD

    def _may_be_object(self, at: int) -> bool:
        """Whether a supposed remark starts here, after a word that needs it: "ten minutes before [sprint planning]"."""
        return bool(at and at - 1 not in self._run_on and self._sentence.match("needs_object", at - 1))

    def _may_be_item(self, at: int) -> bool:
        """Whether it starts what follows a comma after the items."""
        starts = range(max(1, at + 1 - self._seen.word_length), at + 1)
        return any(self._marks[start - 1] == "items" and self._seen.pauses[start] for start in starts)

    def _is_known(self, at: int) -> bool:
        """One Chinese character says little, so it must be known beside a neighbour."""
        forms = (self._seen.words[at], f"~{self._seen.classes[at]}")
        return not self._usage.of_tool.isdisjoint(self._pairs[at : at + 2] if self._seen.word_length > 1 else forms)

    def _about_weighty_word(self, at: int, only_reads: bool) -> Doubt | None:
        """Words that can turn a request's meaning may stand only beside the neighbours that they are known to have."""
        for kind in ("reversing", "value", "our_thing", "keyword", "other_action"):
            end = max(self._ends(self._sentence.match(kind, at), at, self._is_unmarked), default=at)
            # "All" is typical where all timers are cancelled.
            # So is "before" after the time by which a reminder comes early.
            may_be_typical = kind != "reversing" or self._symbols[at] == "[early]"
            is_typical = may_be_typical and self._usage.of_intent.issuperset(self._seen.words[at:end])
            if end > at and not is_typical:
                is_strict = not only_reads and kind in ("reversing", "value")
                before, *inner, after = (pair in self._usage.of_tool for pair in self._pairs[at : end + 1])
                if not (all(inner) and (all if is_strict else any)((before, after))):
                    return Doubt.LEFT_OVER
                # "Don't let me forget" asks for a reminder, and "don't remind me" does not.
                context = context_of(self._symbols, at, self._seen.word_length)
                if is_strict and kind == "reversing" and context not in self._usage.of_intent:
                    return Doubt.UNSURE
        return None

    def _about_aside(self, aside: Sentence, calls: Sequence[Call], only_reads: bool) -> Doubt | None:
        if limits_request(aside):
            return Doubt.LEFT_OVER
        if aside.has("telling_aside") or any(call.tool == "calculate" for call in calls):
            return self._about_statement(aside, calls, only_reads)
        is_bare = len(aside) <= 2 * aside.book.word_length and (aside.has("reversing") or aside.has("value"))
        return Doubt.UNSURE if not only_reads and (is_bare or aside.has("measure") or aside.has("our_thing")) else None

    def _about_statement(self, words: Sentence, calls: Sequence[Call], only_reads: bool) -> Doubt | None:
        points = not only_reads and any(self._is_unmarked[at] for at, _ in self._sentence.spans("pronoun"))
        return Doubt.UNSURE if may_complete(words, calls, points=points) else None

    def _about_texts(self, text_marks: set[str]) -> Iterator[Doubt]:
        """Free text beside a word that never borders on such text has probably lost or gained a word."""
        for at, marks in enumerate(pairwise(self._marks), 1):
            is_border = UNMARKED in marks and not text_marks.isdisjoint(marks)
            is_plain = self._seen.pauses[at] or at in (self._sentence.text_end, self._sentence.starts[0])
            # A stored name ends where it does, whatever stands beside it.
            is_stored = [each[1:-1] in SORTS for each in self._seen.classes[at - 1 : at + 1]]
            is_plain = is_plain or is_stored == [mark in text_marks for mark in marks]
            if not is_border or is_plain:
                continue
            is_known = self._pairs[at] in self._usage.of_tool
            if not is_known or (marks[0] in STORED_TEXTS and not self._goes_on_as_known(at)):
                yield Doubt.STRANGE_WORD

    def _goes_on_as_known(self, at: int) -> bool:
        """Each word of "[deliveries] are to be here" may be known, though no request has them in a row."""
        ends = range(at + 1, self._sentence.ends[0])
        run = takewhile(lambda end: self._is_open[end] and not self._seen.pauses[end], ends)
        return all(self._pairs[end] in self._usage.of_tool for end in run)

    def _is_set_off(self, start: int, end: int) -> bool:
        """Whether a pause, a "because" or the like parts an aside from the request."""
        sentence = self._sentence
        tells = is_remark(sentence.part(start, end))
        opens = start <= sentence.starts[0] or any(sentence.match("before_aside", at) for at in (start, start - 1))
        closes = end >= sentence.ends[0] or sentence.match("after_remark" if tells else "after_aside", end)
        return bool((opens or tells) and closes)
