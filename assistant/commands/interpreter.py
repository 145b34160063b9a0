"""The ways to read one sentence, in the order in which they are tried."""

from collections.abc import Callable
from dataclasses import replace

from assistant.commands.calls import STORING_TOOLS, Call, Circumstances, Understanding
from assistant.commands.caution import checked
from assistant.commands.clauses import ClauseReader, read_clauses
from assistant.commands.custom import CustomPhrases
from assistant.commands.facts import as_correction, updated_fact
from assistant.commands.focus import last_place
from assistant.commands.references import with_day, with_place, with_referent, with_whole_repeat, with_words, with_zone
from assistant.commands.remarks import may_complete, opening_remark, without_remarks
from assistant.commands.repairs import as_meant, corrected, without_typos
from assistant.commands.rules import match_rules
from assistant.commands.sentence import Sentence
from assistant.commands.series import read_series
from assistant.commands.sums import rounded
from assistant.commands.word_problems import last_sum
from assistant.tools.registry import Registry

# Anything longer is a command only if one phrase takes it whole, as a long note is.
_MAX_CLAUSE_WORDS = 120
# What these made is still there to be spoken of after a turn about something else.
_LASTING_TOOLS = (*STORING_TOOLS, "stopwatch")
_MAX_EARLIER_SUBJECTS = 2
# For these, a remark is likely to be the subject: "my flight is cancelled, what can I do?"
_OPEN_TOOLS = ("help", "web_search", "recall")


class Interpreter:
    """For one language. `learned` gives the reader of what is no exact phrase, which is slow to load."""

    def __init__(self, phrases: CustomPhrases, registry: Registry, learned: Callable[[], ClauseReader]) -> None:
        self._phrases = phrases
        self._registry = registry
        self._learned = learned

    def understand(self, said: Sentence, circumstances: Circumstances) -> Understanding:
        whole = match_rules(said, self._phrases, self._registry, circumstances.overheard)
        if len(said) > _MAX_CLAUSE_WORDS or (whole and whole[0].is_verbatim):
            return Understanding(whole)
        sentence = said if whole and whole[0].has_typed_text else corrected(as_meant(said) or said)
        fact = None if whole or not circumstances.addressed else updated_fact(said, circumstances.previous)
        if fact and self._registry.built_in(fact.tool):
            return Understanding([fact])
        found = self._rounded(sentence, circumstances) or self._request(sentence, circumstances)
        # Recognisers write real words, so overheard speech has no typos.
        if not (found.calls or circumstances.overheard):
            found = self._without_typos(sentence, circumstances) or found
        if not (found.calls or circumstances.overheard) and circumstances.addressed:
            beside = self._beside_remarks(said, sentence, circumstances)
            beside = beside or self._after_earlier(sentence, circumstances, found)
            found = found if beside and beside.guess and found.guess else beside or found
            found = found if found.calls else self._across_gap(sentence, circumstances) or found
        found = replace(found, calls=self._without_headings(found.calls, points=sentence.has("pronoun")))
        if len(found.calls) == 1 and circumstances.previous:
            found = replace(found, calls=[as_correction(found.calls[0], circumstances.previous[-1], said)])
        return checked(found, sentence, circumstances, self._registry)

    def _request(self, sentence: Sentence, circumstances: Circumstances) -> Understanding:
        """With what "it", "there" or "that" points at spelled out, if it then makes sense; else as it stands."""
        before = [*circumstances.recent, *circumstances.previous]
        clocks = [call for call in before if call.tool == "clock"]
        for reworded, tools in (
            (None if circumstances.overheard else with_referent(sentence), STORING_TOOLS),
            (with_place(sentence, last_place(before, sentence)), ("clock", "weather")),
            (with_zone(sentence, last_place(clocks, sentence)), ("reminder_add", "event_add")),
            (with_whole_repeat(sentence), ("reminder_add", "event_add")),
            (with_day(sentence) if before else None, ("clock",)),
        ):
            found = self._clauses(reworded, circumstances) if reworded else Understanding()
            if found.calls and all(call.tool.startswith(tools) for call in found.calls):
                return found
        return self._clauses(sentence, circumstances)

    def _rounded(self, sentence: Sentence, circumstances: Circumstances) -> Understanding | None:
        """Any sum with "to two decimal places" in it. Those words alone round the last result."""
        for start, end in sentence.spans("decimal_places"):
            rest = with_words(sentence, start, end, "")
            last = last_sum(circumstances) if rest.starts[0] == len(rest) else None
            calls = [replace(last, follows_up=True)] if last else self._request(rest, circumstances).calls
            if len(calls) == 1 and (call := rounded(calls[0], sentence.read("decimal_places", start)[end])):
                return Understanding([call])
        return None

    def _without_typos(self, sentence: Sentence, circumstances: Circumstances) -> Understanding | None:
        mended = without_typos(sentence, self._phrases.book.keywords)
        found = self._clauses(mended, circumstances) if mended else Understanding()
        return found if found.calls else None

    def _beside_remarks(self, said: Sentence, meant: Sentence, circumstances: Circumstances) -> Understanding | None:
        """The request alone, if the rest of the sentence only tells something that the calls have no use for.

        What seemed a correction may be that request: "they close at six, make it five", "we're not going, cancel it".
        """
        is_withdrawn = not len(meant) and self._starts_with_request(said, circumstances)
        for sentence in () if is_withdrawn else dict.fromkeys((meant, said)):
            for request, remarks in without_remarks(sentence):
                calls = (found := self._request(request, circumstances)).calls
                # Free text that reaches the cut may go on beyond it.
                is_cut = request.tokens[-1] != sentence.tokens[-1] and len(request) - 1 in found.loose
                if not calls or (is_cut and not remarks[-1].match("before_aside", 0)):
                    continue
                if any(self._registry[call.tool].missing(call.args) or call.tool in _OPEN_TOOLS for call in calls):
                    break
                is_unsure = any(may_complete(remark, calls, points=request.has("pronoun")) for remark in remarks)
                return Understanding(guess=calls) if is_unsure else Understanding(calls)
        return None

    def _starts_with_request(self, sentence: Sentence, circumstances: Circumstances) -> bool:
        remark = opening_remark(sentence)
        found = self._clauses(remark, replace(circumstances, previous=())) if remark else None
        return not found or bool(found.calls or found.guess)

    def _after_earlier(
        self, sentence: Sentence, circumstances: Circumstances, missed: Understanding
    ) -> Understanding | None:
        """As a follow-up to a turn before the last. Any words could be one more item, so adding must name the list."""
        last = {_family(call.tool) for call in circumstances.previous if call.tool.startswith(_LASTING_TOOLS)}
        # What comes near to a follow-up to the last turn is not about an earlier one.
        if not last.isdisjoint(map(_family, [*missed.nearest[:1], *(call.tool for call in missed.guess)])):
            return None
        # A stopwatch stays in mind for as long as it runs.
        earlier = [Call("stopwatch", {"action": "start"})] * ("stopwatch" in sentence.stored) + [*circumstances.earlier]
        subjects = {_family(call.tool): call for call in earlier if _family(call.tool) not in last}
        lasting = [call for call in reversed(subjects.values()) if call.tool.startswith(_LASTING_TOOLS)]
        for call in lasting[:_MAX_EARLIER_SUBJECTS]:
            found = self._clauses(sentence, replace(circumstances, previous=[call], earlier=()))
            adds = any(each.creates for each in found.calls) and not sentence.has("that_list")
            if found.calls and not adds and all(each.tool.startswith(_LASTING_TOOLS) for each in found.calls):
                return found
        return None

    def _across_gap(self, sentence: Sentence, circumstances: Circumstances) -> Understanding | None:
        """As a follow-up to the turn before a miss, if it leaves all that is stored as it is."""
        if not any(call.tool.startswith(_LASTING_TOOLS) for call in circumstances.before_gap):
            return None
        found = self._clauses(sentence, replace(circumstances, previous=circumstances.before_gap))
        changes = {call.tool for call in found.calls if self._registry[call.tool].effect != "read"}
        return found if found.calls and changes <= {"timer_start"} else None

    def _clauses(self, sentence: Sentence, circumstances: Circumstances) -> Understanding:
        if series := read_series(sentence, circumstances, self._clause, self._registry):
            return Understanding(series)
        return read_clauses(sentence, circumstances, self._clause, self._registry)

    def _clause(self, clause: Sentence, circumstances: Circumstances) -> Understanding:
        if calls := match_rules(clause, self._phrases, self._registry, circumstances.overheard):
            has_text = any(isinstance(value, str | list) for value in calls[0].slots.values())
            return Understanding(calls, loose=set(range(1, len(clause) * has_text)))
        # Overheard speech must plainly ask for something and name one of our subjects, or follow up the last turn.
        is_plain = not circumstances.overheard or (clause.has("our_subject") and clause.has("request"))
        if not (is_plain or circumstances.previous):
            return Understanding()
        found = self._learned()(clause, circumstances)
        return found if is_plain or all(call.follows_up for call in found.calls) else Understanding()

    def _without_headings(self, calls: list[Call], *, points: bool) -> list[Call]:
        """In "new event: lunch at noon" and "lunch at noon, add that", one clause only points at the other."""
        if points and [call.tool for call in calls] == ["list_add"] * 2 and "items" not in calls[1].args:
            return [replace(calls[0], args=calls[0].args | calls[1].args)]  # It may say which list.
        told = {call.tool for call in calls if call.args}
        return [
            call for call in calls if call.args or not (call.tool in told and self._registry[call.tool].missing({}))
        ]


def _family(tool: str) -> str:
    return tool.partition("_")[0]
