"""Understands everyday commands offline: exact rules, then the learned matcher. What is in doubt yields nothing."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from assistant.commands.answers import answered, restated
from assistant.commands.calls import Call
from assistant.commands.clauses import cuts_of, read_clauses
from assistant.commands.custom import CustomPhrases, Report
from assistant.commands.follow_ups import follow_up
from assistant.commands.paraphrases import Paraphrases
from assistant.commands.repairs import as_meant, corrected, without_typos
from assistant.commands.rules import match_rules
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Reference
from assistant.config import Settings
from assistant.locales import Language, language_of
from assistant.threads import Progress, no_progress
from assistant.tools.registry import Registry

__all__ = ["MAX_CHARACTERS", "Call", "Parser"]

_LOG = logging.getLogger(__name__)

MAX_CHARACTERS = 10_000
# Anything longer is a command only if one phrase takes it whole, as a long note is.
_MAX_CLAUSE_WORDS = 120
# Text that has numerals and fits no phrase, so that every phrase is tried.
_WARM_UP: dict[Language, str] = {"en": "twenty five past nothing", "zh": "二十五个无"}


class Parser:
    """Cheap to build. `report` is told of mistakes in the user's own phrases."""

    def __init__(
        self,
        settings: Settings,
        registry: Registry,
        progress: Progress = no_progress,
        report: Report = _LOG.warning,
    ) -> None:
        self._settings = settings
        self._registry = registry
        self._report = report
        self._paraphrases = Paraphrases(registry, progress)
        self._loaded: dict[Language, CustomPhrases] = {}
        self._loading = threading.Lock()

    def parse(
        self, text: str, now: datetime, *, previous: Sequence[Call] = (), overheard: bool = False, typed: bool = False
    ) -> list[Call]:
        """The calls that the text asks for. `previous` are the last turn's; `overheard` text is judged strictly.

        What is `typed` into a memory, a note or an item is kept letter for letter.
        """
        sentences = list(self._sentences(text, now, typed))
        for sentence in sentences:
            if calls := self._exactly(sentence, previous, overheard):
                return self._unless_cut_off(calls, sentence)
        if not sentences or len(sentences[0]) > _MAX_CLAUSE_WORDS:
            return []
        sentence = corrected(sentences[0])
        if (meant := as_meant(sentence)) and (calls := self._exactly(meant, previous, overheard)):
            return self._unless_cut_off(calls, meant)
        return self._unless_cut_off(self._loosely(sentence, previous, overheard), sentence)

    def question(self, call: Call, missing: list[str], language: Language) -> str:
        """One question for all that is missing."""
        questions = self._phrases(language).book.questions
        names = questions["and"].join(name.replace("_", " ") for name in missing)
        usual = questions["other"].format(names=names, tool=call.tool.replace("_", " "))
        return questions.get(" ".join([call.tool, *sorted(missing)]), usual)

    def fill(self, call: Call, missing: list[str], reply: str, now: datetime, *, typed: bool = False) -> Call | None:
        """The call with what the reply adds, which may still leave something missing. None: the reply is no answer."""
        tool = self._registry.get(call.tool)
        if tool is None or not missing:
            return None
        for sentence in map(corrected, self._sentences(reply, now, typed)):
            if not sentence.match("answer_opening", 0) and (command := self._rule(sentence, overheard=True)):
                return restated(call, command[0], missing)
            if filled := answered(call, missing, sentence, tool, self._phrases(sentence.book.language)):
                return filled
        return None

    def pleasantry(self, text: str, now: datetime) -> str:
        """The reply to a greeting or to thanks; empty if the text is more than that."""
        replies = (sentence.whole(Reference("pleasantry")) for sentence in self._sentences(text, now))
        return next((reply["value"] for reply in replies if reply), "")

    def warm(self) -> None:
        """Loads now what the first sentence in each language would wait for."""
        for language in _WARM_UP:
            book = self._phrases(language).book
            self._exactly(Sentence(_WARM_UP[language], book, datetime.now()), (), overheard=False)
            if matcher := self._paraphrases.matcher(book):
                matcher.scores(_WARM_UP[language], ())

    def _phrases(self, language: Language) -> CustomPhrases:
        with self._loading:
            if language not in self._loaded:
                self._loaded[language] = CustomPhrases(language, self._settings.home, self._report)
                self._loaded[language].check_names(list(self._registry.origins))
            return self._loaded[language]

    def _sentences(self, text: str, now: datetime, typed: bool = False) -> Iterator[Sentence]:
        """Text with Chinese in it may still be an English command: "remind me to call 王伟"."""
        if len(text) <= MAX_CHARACTERS:
            language = language_of(text)
            yield Sentence(text, self._phrases(language).book, now, typed=typed)
            if language == "zh" and text.lstrip()[0].isascii():
                yield Sentence(text, self._phrases("en").book, now, typed=typed)

    def _rule(self, sentence: Sentence, overheard: bool) -> list[Call]:
        return match_rules(sentence, self._phrases(sentence.book.language), self._registry, overheard)

    def _exactly(self, said: Sentence, previous: Sequence[Call], overheard: bool) -> list[Call]:
        if calls := follow_up(said, previous, self._registry):
            return [replace(call, follows_up=True) for call in calls]
        whole = self._rule(said, overheard)
        if len(said) > _MAX_CLAUSE_WORDS or (whole and whole[0].is_verbatim):
            return whole
        sentence = said if whole and whole[0].has_typed_text else corrected(said)
        if sentence is not said:
            whole = self._rule(sentence, overheard)
        if whole:
            # Only free text can have swallowed a second command.
            has_text = any(isinstance(value, str | list) for value in whole[0].slots.values())
            cuts = cuts_of(sentence, after_text=True) if has_text else []
            return read_clauses(sentence, cuts, lambda clause, _: self._rule(clause, overheard)) if cuts else whole

        def read(clause: Sentence, before: Sequence[Call]) -> list[Call]:
            return follow_up(clause, before, self._registry) or self._rule(clause, overheard)

        cuts = cuts_of(sentence, after_text=False)
        return read_clauses(sentence, cuts, read, previous) or self._leaning_forward(sentence, cuts, overheard)

    def _leaning_forward(self, sentence: Sentence, cuts: list[int], overheard: bool) -> list[Call]:
        """Two clauses of which only the second names the list: "remove bread and add milk to my list"."""
        for cut in cuts:
            if sentence.match("new_clause", cut) and (last := self._rule(sentence.part(cut, len(sentence)), overheard)):
                first = follow_up(sentence.part(0, cut), last, self._registry)
                return first + last if first else []
        return []

    def _loosely(self, sentence: Sentence, previous: Sequence[Call], overheard: bool) -> list[Call]:
        # Recognisers write real words, so overheard speech has no typos.
        if not overheard and sentence.book.keywords:
            if (retyped := without_typos(sentence, 3)) and (calls := self._exactly(retyped, previous, overheard)):
                return calls
            sentence = without_typos(sentence, 6) or sentence

        def read(clause: Sentence, before: Sequence[Call]) -> list[Call]:
            exact = self._rule(clause, overheard) or follow_up(clause, before, self._registry)
            return exact or self._paraphrases.match(clause, overheard)

        cuts = [cut for cut in cuts_of(sentence, after_text=False) if sentence.match("new_clause", cut)]
        return read_clauses(sentence, cuts, read, previous) if cuts else self._paraphrases.match(sentence, overheard)

    def _unless_cut_off(self, calls: list[Call], sentence: Sentence) -> list[Call]:
        """Half a sentence may lead to a question, but never to a change."""
        if not calls or calls[-1].is_verbatim or not sentence.breaks_off(len(sentence)):
            return calls
        tool = self._registry[calls[-1].tool]
        return calls if tool.effect == "read" or tool.missing(calls[-1].args) else []
