"""Understands everyday commands offline: by exact phrases, or else by what is learned from the bundled phrasing."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING

from assistant.commands import caution
from assistant.commands.answers import answered, restated, takes_any_words
from assistant.commands.calls import Call, Circumstances, Understanding
from assistant.commands.custom import CustomPhrases, Report
from assistant.commands.interpreter import Interpreter
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.remarks import without_remarks
from assistant.commands.repairs import corrected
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
                understanding = caution.after_miss(understanding, sentence, circumstances, self._registry)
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
        stored = {"list": [str(call.args["list"])]} if "list" in call.args else {}
        strictly = Circumstances(stored=stored, overheard=True, typed=typed)
        for said in self._sentences(reply, now, strictly):
            if said.whole(Reference("say_again")) is not None:
                return None
            may_be_new = not (said.match("answer_opening", 0) or ("items" in missing and said.has("adds_to_it")))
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
        # No text for a new thing asks to move or cancel a stored one.
        on_stored = [call for call in found.calls or found.guess if call.tool.endswith(("_move", "_cancel"))]
        if on_stored and said.has("stored_reminder"):
            return on_stored
        only_reads = all(self._registry[call.tool].effect == "read" for call in found.calls)
        # A task is worded as an order is, but what is searched for seldom is.
        may_be_task = found.loose and (not is_query or all(call.tool == "list_add" for call in found.calls))
        may_be_text = may_be_task or (only_reads and len(said) <= 2 * said.book.word_length)
        return [] if may_be_text and not said.has("request") else found.calls

    def _understand(self, said: Sentence, circumstances: Circumstances) -> Understanding:
        phrases = self._phrases(said.book.language)
        interpreter = Interpreter(phrases, self._registry, lambda: self._learned(phrases.book).understand)
        return interpreter.understand(said, circumstances)
