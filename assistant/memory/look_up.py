"""One question over everything that is stored: memories, notes, lists, the agenda and documents."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal, get_args

from assistant import wording
from assistant.calendars.agenda import AgendaItem, agenda_between
from assistant.documents.library import Documents, JudgedPassage
from assistant.locales import Language, say
from assistant.memory.facts import Memory
from assistant.retrieval.features import Candidate
from assistant.retrieval.index import MAX_QUERY_CHARACTERS
from assistant.retrieval.overlap import Overlap, best_part
from assistant.retrieval.relevance import judge_statements, near_best
from assistant.store.calendars import Calendars
from assistant.store.database import Database
from assistant.store.lists import Lists
from assistant.store.notes import Notes

Store = Literal["memory", "note", "list", "agenda", "document"]
STORES: tuple[Store, ...] = get_args(Store)

# With a fact of the user's own that scores this much, the documents need not be read.
_SURE_SCORE = 2.0
_MAX_ANSWERS = 3
_CANDIDATES = 2
_AGENDA_DAYS = 366
_LISTED_ITEMS = 30
# List items and the agenda have no vectors, so they are looked at only if they have this share of the question's words.
_LEAST_SHARE = 0.3


@dataclass(frozen=True)
class Finding:
    """`answer` is the part of `text` to tell. It answers the question if its `score` is above 0."""

    store: Store
    text: str
    answer: str
    score: float = field(default=0.0, compare=False)
    # When a memory or a note was stored.
    saved_at: float = 0.0
    # A document's path and heading.
    source: str = ""
    lead: float | None = field(default=None, compare=False)


@dataclass(frozen=True)
class LookUp:
    database: Database
    memory: Memory
    documents: Documents
    now: datetime
    language: Language

    def answers(self, question: str, stores: Collection[Store] = STORES) -> list[Finding]:
        """A passage or two, or the few statements that answer about equally well, the newest first."""
        question = question[:MAX_QUERY_CHARACTERS]
        own = self._statements(question, stores)
        best = max((each.score for each in own), default=-1.0)
        if "document" in stores and best < _SURE_SCORE:
            passages = self.documents.answering(question)
            if passages and (best <= 0 or passages[0].score > best):
                return [_of_passage(each, self.documents.excerpt(question, each)) for each in passages]
        chosen = near_best(dict.fromkeys(own), lambda each: each.score)[:_MAX_ANSWERS]
        return sorted(chosen, key=lambda each: -each.saved_at)

    def nearest(self, question: str) -> list[Finding]:
        """All that was considered, whole and best first, whether it answers or not."""
        question = question[:MAX_QUERY_CHARACTERS]
        passages = [_of_passage(each, each.passage.text) for each in self.documents.judged(question)]
        return sorted([*self._statements(question, STORES), *passages], key=lambda each: -each.score)

    def _statements(self, question: str, stores: Collection[Store]) -> list[Finding]:
        memories = [
            Finding("memory", fact.text, best_part(question, fact.as_of(self.now)), score, fact.created_at)
            for fact, score in (self.memory.judged(question) if "memory" in stores else ())
        ]
        others = [
            *(self._notes(question) if "note" in stores else ()),
            *(_sharing_words(question, self._list_items()) if "list" in stores else ()),
            *(_sharing_words(question, self._agenda(question)) if "agenda" in stores else ()),
        ]
        scores = judge_statements(
            question, [Candidate(each.answer, lead=each.lead) for each in others], self.memory.models
        )
        return memories + [replace(each, score=score) for each, score in zip(others, scores, strict=True)]

    def _notes(self, question: str) -> Iterator[Finding]:
        notes = Notes(self.database)
        if notes.recent(1):
            leads = {hit.id: hit.lead for hit in self.memory.note_index.shortlist(question, _CANDIDATES)}
            for note in notes.with_ids(list(leads)):
                answer = best_part(question, note.text)
                yield Finding("note", note.text, answer, saved_at=note.created_at, lead=leads[note.id])

    def _list_items(self) -> Iterator[Finding]:
        for each in Lists(self.database).all():
            items = wording.joined([item.text for item in each.items[:_LISTED_ITEMS]] or [""], self.language)
            whole = say(self.language, "memory.on_list", name=each.name, items=items)
            for item in each.items:
                yield Finding("list", whole, say(self.language, "memory.on_list", name=each.name, items=item.text))

    def _agenda(self, question: str) -> Iterator[Finding]:
        """The next turn of each thing on it."""
        end = self.now + timedelta(days=_AGENDA_DAYS)
        titles = Calendars(self.database).titles_between(self.now, end)
        fitting = [title for title in titles if Overlap.of(question, title).shared]
        items = agenda_between(self.database, self.now, end, self.now, fitting)
        for item in {item.title: item for item in reversed(items) if item.title}.values():
            yield Finding("agenda", text := self._described(item), text)

    def _described(self, item: AgendaItem) -> str:
        day = wording.on_day(item.start.date(), self.now.date(), self.language)
        when = day if item.all_day else say(self.language, "memory.at", time=f"{item.start:%H:%M}", day=day)
        key = "memory.event_in" if item.location else "memory.event" if item.kind == "event" else "memory.reminder"
        return say(self.language, key, title=item.title, when=when, place=item.location)


def _of_passage(judged: JudgedPassage, answer: str) -> Finding:
    return Finding("document", judged.passage.text, answer, judged.score, source=judged.passage.source)


def _sharing_words(question: str, findings: Iterator[Finding]) -> list[Finding]:
    shares = {each: Overlap.of(question, each.answer).share for each in findings}
    return sorted((each for each in shares if shares[each] >= _LEAST_SHARE), key=lambda each: -shares[each])[
        :_CANDIDATES
    ]
