"""Understands everyday commands offline: by exact phrases, or else by what is learned from the bundled phrasing."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from assistant.commands.answers import answered, restated, takes_any_words
from assistant.commands.calls import Call, Circumstances, Understanding
from assistant.commands.clauses import read_clauses
from assistant.commands.custom import CustomPhrases, Report
from assistant.commands.focus import last_place
from assistant.commands.follow_ups import names_another, tells_of_another
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.references import with_day, with_place, with_referent
from assistant.commands.remarks import ends_in_remark, may_complete, opening_remark, without_remarks
from assistant.commands.repairs import as_meant, corrected, without_typos
from assistant.commands.rules import match_rules
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Reference
from assistant.config import Settings
from assistant.locales import DEFAULT, LANGUAGES, Language, language_of
from assistant.text import is_question
from assistant.tools.registry import Registry

if TYPE_CHECKING:
    from assistant.commands.learned import Learned

__all__ = ["MAX_CHARACTERS", "Call", "Circumstances", "Parser", "Understanding"]

_LOG = logging.getLogger(__name__)

MAX_CHARACTERS = 10_000
# Anything longer is a command only if one phrase takes it whole, as a long note is.
_MAX_CLAUSE_WORDS = 120
# The tools that act on one of several stored things.
_STORING_TOOLS = ("timer_", "reminder_", "event_", "list_", "note_")
# What these made is still there to be spoken of after a turn about something else.
_LASTING_TOOLS = (*_STORING_TOOLS, "stopwatch")
# For these, a remark is likely to be the subject: "my flight is cancelled, what can I do?"
_OPEN_TOOLS = ("help", "web_search", "recall")


class Parser:
    """Cheap to build. `report` is told of mistakes in the user's own phrases."""

    def __init__(self, settings: Settings, registry: Registry, report: Report = _LOG.warning) -> None:
        self._settings = settings
        self._registry = registry
        self._report = report
        self._loaded: dict[Language, CustomPhrases] = {}
        self._models: dict[Language, Learned] = {}
        self._loading = threading.Lock()
        self._training = {language: threading.Lock() for language in LANGUAGES}

    def parse(
        self, text: str, now: datetime, *, previous: Sequence[Call] = (), overheard: bool = False, typed: bool = False
    ) -> list[Call]:
        """The calls that the text surely asks for. `Circumstances` explains the options."""
        return self.understand(text, now, Circumstances(previous, overheard=overheard, typed=typed)).calls

    def understand(self, text: str, now: datetime, circumstances: Circumstances) -> Understanding:
        found = []
        # After a throw of the dice, "again" asks for another.
        may_redo = [call.tool for call in circumstances.previous] == ["random_pick"]
        for sentence in self._sentences(text, now, circumstances):
            if may_redo and sentence.whole(Reference("once_more")) is not None:
                return Understanding([replace(circumstances.previous[-1], follows_up=True, data=None)])
            if sentence.whole(Reference("say_again")) is not None:
                return Understanding(asks_to_repeat=True)
            understanding = self._understand(sentence, circumstances)
            if circumstances.after_miss:
                understanding = self._after_miss(understanding, sentence)
            if understanding.calls:
                return understanding
            found.append(understanding)
        return max(found, key=lambda each: len(each.guess), default=Understanding())

    def question(self, call: Call, missing: list[str], language: Language) -> str:
        """One question for all that is missing."""
        questions = self._phrases(language).book.questions
        names = questions["and"].join(name.replace("_", " ") for name in missing)
        usual = questions["other"].format(names=names, tool=call.tool.replace("_", " "))
        return questions.get(" ".join([call.tool, *sorted(missing)]), usual)

    def fill(
        self,
        call: Call,
        missing: list[str],
        reply: str,
        now: datetime,
        *,
        typed: bool = False,
        after_miss: bool = False,
    ) -> Call | None:
        """The call with what the reply adds, which may still leave something missing. None: the reply is no answer."""
        tool = self._registry.get(call.tool)
        if tool is None or not missing:
            return None
        strictly = Circumstances(overheard=True, typed=typed)
        for said in self._sentences(reply, now, strictly):
            may_be_new = not said.match("answer_opening", 0)
            phrases = self._phrases(said.book.language)
            filled = answered(call, missing, said, tool, phrases, self._registry)
            if not (filled and (filled.has_typed_text or filled.is_verbatim)):
                filled = answered(call, missing, corrected(said), tool, phrases, self._registry)
            for reply_alone, _ in () if filled else without_remarks(said):
                filled = filled or answered(call, missing, reply_alone, tool, phrases, self._registry)
            # "Half one" is the time that was asked for, although alone it is a sum.
            is_value = filled and not (filled.is_verbatim or takes_any_words(filled, missing))
            if may_be_new and not is_value and (command := self._understand(said, strictly).calls):
                return restated(call, command[0], missing)
            if filled and may_be_new and takes_any_words(filled, missing):
                if after_miss:  # The talk has moved on.
                    return None
                if command := self._plain_request(said, Circumstances(typed=typed), "query" in missing):
                    is_one_in_pieces = len(command) > 1 and all(each.tool == call.tool for each in command)
                    return filled if is_one_in_pieces else restated(call, command[0], missing)
                if "query" not in missing and (is_question(reply) or said.match("question_form", 0)):
                    return None
            if filled:
                return filled
        return None

    def pleasantry(self, text: str, now: datetime) -> str:
        """The reply to a greeting or to thanks; empty if the text is more than that."""
        replies = (sentence.whole(Reference("pleasantry")) for sentence in self._sentences(text, now, Circumstances()))
        return next((reply["value"] for reply in replies if reply), "")

    def sample(self, tool: str, language: Language) -> str:
        """A sentence that calls the tool; empty if there is none."""
        return self._phrases(language).book.samples.get(tool, "")

    def warm(self) -> None:
        """Loads now what the first sentence in each language would wait for."""
        for language in LANGUAGES:
            for tool in ("reminder_add", "calculate"):
                self.parse(self.sample(tool, language), datetime.now())

    def train(self) -> None:
        """Trains now all that some later sentence would wait for. That takes long only the first time."""
        for language in LANGUAGES:
            self._learned(self._phrases(language).book).warm()

    def _phrases(self, language: Language) -> CustomPhrases:
        with self._loading:
            if language not in self._loaded:
                self._loaded[language] = CustomPhrases(language, self._settings.home, self._report)
                self._loaded[language].check_names(list(self._registry.origins))
            return self._loaded[language]

    def _learned(self, book: Phrasebook) -> "Learned":
        from assistant.commands.learned import Learned

        with self._training[book.language]:
            if book.language not in self._models:
                self._models[book.language] = Learned(book, self._registry)
            return self._models[book.language]

    def _sentences(self, text: str, now: datetime, circumstances: Circumstances) -> Iterator[Sentence]:
        """Text with another script in it may still be an English command: "remind me to call 王伟"."""
        if len(text) <= MAX_CHARACTERS:
            languages = [language_of(text), *[DEFAULT] * text.lstrip()[:1].isascii()]
            for language in dict.fromkeys(languages):
                book = self._phrases(language).book
                yield Sentence(text, book, now, typed=circumstances.typed, stored=circumstances.stored)

    def _plain_request(self, said: Sentence, circumstances: Circumstances, is_query: bool) -> list[Call]:
        """The calls of a reply that is more likely a command than a text, which "buy milk" and "battery" are not."""
        found = self._understand(said, circumstances)
        only_reads = all(self._registry[call.tool].effect == "read" for call in found.calls)
        # A task is worded as an order is, but what is searched for seldom is.
        may_be_task = found.loose and (not is_query or all(call.tool == "list_add" for call in found.calls))
        may_be_text = may_be_task or (only_reads and len(said) <= 2 * said.book.word_length)
        return [] if may_be_text and not said.has("request") else found.calls

    def _understand(self, said: Sentence, circumstances: Circumstances) -> Understanding:
        phrases = self._phrases(said.book.language)
        whole = match_rules(said, phrases, self._registry, circumstances.overheard)
        if len(said) > _MAX_CLAUSE_WORDS or (whole and whole[0].is_verbatim):
            return Understanding(whole)
        sentence = said if whole and whole[0].has_typed_text else corrected(as_meant(said) or said)
        found = self._with_references(sentence, circumstances) or self._clauses(sentence, circumstances)
        # Recognisers write real words, so overheard speech has no typos.
        if not (found.calls or circumstances.overheard) and (mended := without_typos(sentence, phrases.book.keywords)):
            found = again if (again := self._clauses(mended, circumstances)).calls else found
        if not (found.calls or circumstances.overheard) and circumstances.addressed:
            # In "they close at six, make it five", the correction is the request.
            # In "we're not going, cancel it", there is no request for the last words to take back.
            is_withdrawn = not len(sentence) and self._starts_with_request(said, circumstances)
            wordings = () if is_withdrawn else dict.fromkeys((sentence, said))
            beside = (self._beside_remarks(each, circumstances) for each in wordings)
            found = next(filter(None, beside), None) or self._after_earlier(sentence, circumstances) or found
        found = replace(found, calls=self._without_headings(found.calls))
        if not circumstances.overheard and self._may_not_be_meant(found.calls, sentence, circumstances):
            found = Understanding(guess=found.calls)
        return found if self._is_whole(found, sentence) else replace(found, calls=[], guess=[])

    def _with_references(self, sentence: Sentence, circumstances: Circumstances) -> Understanding | None:
        """The sentence with what "it", "there" or "that" points at spelled out, if it then makes sense."""
        before = [*circumstances.recent, *circumstances.previous]
        for reworded, tools in (
            (None if circumstances.overheard else with_referent(sentence), _STORING_TOOLS),
            (with_place(sentence, last_place(before, sentence)), ("clock", "weather")),
            (with_day(sentence) if before else None, ("clock",)),
        ):
            found = self._clauses(reworded, circumstances) if reworded else Understanding()
            if found.calls and all(call.tool.startswith(tools) for call in found.calls):
                return found
        return None

    def _beside_remarks(self, sentence: Sentence, circumstances: Circumstances) -> Understanding | None:
        """The request alone, if the rest of the sentence only tells something that the calls have no use for."""
        for request, remarks in without_remarks(sentence):
            found = self._with_references(request, circumstances) or self._clauses(request, circumstances)
            # Free text that reaches the cut may go on beyond it.
            is_cut = request.tokens[-1] != sentence.tokens[-1] and len(request) - 1 in found.loose
            if not found.calls or (is_cut and not remarks[-1].match("before_aside", 0)):
                continue
            if any(self._registry[call.tool].missing(call.args) or call.tool in _OPEN_TOOLS for call in found.calls):
                return None
            is_unsure = any(may_complete(remark, found.calls, points=request.has("pronoun")) for remark in remarks)
            return Understanding(guess=found.calls) if is_unsure else Understanding(found.calls)
        return None

    def _starts_with_request(self, sentence: Sentence, circumstances: Circumstances) -> bool:
        remark = opening_remark(sentence)
        found = self._clauses(remark, replace(circumstances, previous=())) if remark else None
        return not found or bool(found.calls or found.guess)

    def _after_earlier(self, sentence: Sentence, circumstances: Circumstances) -> Understanding | None:
        """As a follow-up to a turn before the last. Any words could be one more item, so adding must name the list."""
        subjects = {call.tool.partition("_")[0]: call for call in circumstances.earlier}
        for call in circumstances.previous:
            subjects.pop(call.tool.partition("_")[0], None)
        for call in [each for each in subjects.values() if each.tool.startswith(_LASTING_TOOLS)][::-1][:2]:
            found = self._clauses(sentence, replace(circumstances, previous=[call], earlier=()))
            adds = any(each.tool.endswith(("_add", "_start")) for each in found.calls) and not sentence.has("that_list")
            if found.calls and not adds and all(each.tool.startswith(_LASTING_TOOLS) for each in found.calls):
                return found
        return None

    def _clauses(self, sentence: Sentence, circumstances: Circumstances) -> Understanding:
        return read_clauses(sentence, circumstances, self._clause, self._registry)

    def _clause(self, clause: Sentence, circumstances: Circumstances) -> Understanding:
        phrases = self._phrases(clause.book.language)
        if calls := match_rules(clause, phrases, self._registry, circumstances.overheard):
            has_text = any(isinstance(value, str | list) for value in calls[0].slots.values())
            return Understanding(calls, loose=set(range(1, len(clause) * has_text)))
        # Overheard speech must plainly ask for something and name one of our subjects, or follow up the last turn.
        is_plain = not circumstances.overheard or (clause.has("our_subject") and clause.has("request"))
        if not (is_plain or circumstances.previous):
            return Understanding()
        found = self._learned(phrases.book).understand(clause, circumstances)
        return found if is_plain or all(call.follows_up for call in found.calls) else Understanding()

    def _without_headings(self, calls: list[Call]) -> list[Call]:
        """In "new event: lunch at noon" and "lunch at noon, add that", one clause only points at the other."""
        told = {call.tool for call in calls if call.args}
        return [
            call for call in calls if call.args or not (call.tool in told and self._registry[call.tool].missing({}))
        ]

    def _may_not_be_meant(self, calls: list[Call], sentence: Sentence, circumstances: Circumstances) -> bool:
        """Whether a change to what is stored comes from a mere question, or acts on another thing than was named."""
        call = calls[0] if len(calls) == 1 else None
        if not call or not call.tool.startswith(_STORING_TOOLS) or self._registry[call.tool].effect == "read":
            return False
        if call.follows_up:
            may_be_another = names_another(call, sentence) or tells_of_another(call, sentence, circumstances)
            return may_be_another and not call.tool.endswith(("_add", "_start", "_rename"))
        asks = sentence.text.rstrip().endswith(("?", "？")) and not call.tool.endswith(("_add", "_start"))
        return asks and not (sentence.has("request") or sentence.has("polite_question"))

    def _is_whole(self, found: Understanding, sentence: Sentence) -> bool:
        """Half a sentence may lead to a question, but never to a change."""
        calls = found.calls or found.guess
        if not calls or calls[-1].is_verbatim or not len(sentence) or not sentence.breaks_off(len(sentence)):
            return True
        # "Pause that, someone has just walked in" does not break off.
        if sentence.match("particle", len(sentence) - 1) and ends_in_remark(sentence):
            return True
        tool = self._registry[calls[-1].tool]
        return tool.effect == "read" or bool(tool.missing(calls[-1].args))

    def _after_miss(self, found: Understanding, sentence: Sentence) -> Understanding:
        """What points back would reach past the turn that the user means, to something older."""
        if any(call.tool == "undo" for call in found.calls or found.guess):
            return found if sentence.has("plain_undo") else Understanding(nearest=["undo"])
        points_back = any(start not in found.loose for start, _ in sentence.spans("pointing_back"))
        changes = (call for call in found.calls if self._registry[call.tool].effect != "read")
        # In "we're out of milk, put it on the list", the sentence itself says what "it" is.
        leaning = (call for call in changes if not (call.tool.endswith("_add") and opening_remark(sentence)))
        is_open = any(call.tool.startswith(_STORING_TOOLS) and not call.follows_up for call in leaning)
        return Understanding(guess=found.calls) if points_back and is_open else found
