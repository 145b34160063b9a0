"""Long-term memory: facts that the user asked to keep, and imported conversations."""

import itertools
import json
import math
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from assistant.errors import AssistantError
from assistant.locales import Message, language_of, say
from assistant.memory.history import stored_by
from assistant.memory.quotes import Quotes
from assistant.retrieval.available import AvailableModels
from assistant.retrieval.terms import holds_all, index_terms
from assistant.store.database import Database
from assistant.store.journal import Change, undoable
from assistant.store.notes import Notes
from assistant.threads import Progress, no_progress

if TYPE_CHECKING:
    from assistant.retrieval.index import HybridIndex

MAX_MEMORY_CHARACTERS = 20_000
_UNDO_LABEL = "memory.remembering"
_JUDGED = 3
_LINK_CANDIDATES = 8
# "Write a poem on my favourite dish" asks nothing, so the fitted score gives the dish less than an answer's due.
_LEAST_BEARING_SCORE = -3.0
# A newer fact that nearly answers is told with the one that does: "Tom paid me back" with "Tom owes me ten pounds".
_LEAST_RIVAL_SCORE = -1.0


@dataclass(frozen=True)
class Fact:
    """`id` is 0 for one that was undone, and is left only in traces."""

    id: int
    text: str
    created_at: float
    speaker: str = ""
    superseded_by: int | None = None

    @property
    def dated(self) -> str:
        """The text with dates in place of words such as "tomorrow"."""
        from assistant.memory.dates import with_dates

        return with_dates(self.text, date.fromtimestamp(self.created_at))

    def as_of(self, now: datetime) -> str:
        """As it was said on the day that it was said, and `dated` after that."""
        return self.text if date.fromtimestamp(self.created_at) == date.fromtimestamp(now.timestamp()) else self.dated


@dataclass(frozen=True)
class Added:
    """`known` means that `fact` was there already; `replaced` is what it superseded."""

    fact: Fact
    known: bool = False
    replaced: Fact | None = None


@dataclass(frozen=True)
class Profile:
    """Empty where nothing is remembered."""

    home_city: str = ""
    units: Literal["", "metric", "imperial"] = ""


class Memory:
    def __init__(self, database: Database, progress: Progress = no_progress) -> None:
        self._database = database
        self.models = AvailableModels(progress)

    @cached_property
    def index(self) -> "HybridIndex":
        from assistant.retrieval.index import HybridIndex

        return HybridIndex(self._database, "memories", self.models)

    @cached_property
    def note_index(self) -> "HybridIndex":
        from assistant.retrieval.index import HybridIndex

        return HybridIndex(self._database, "notes", self.models)

    def is_empty(self) -> bool:
        return not self.recent(1)

    def warm(self) -> None:
        """Loads the models and finishes an interrupted import, ahead of the first question. It may take long."""
        if not self.is_empty():
            self.index.warm()
            self.judged(self.recent(1)[0].text)
        if Notes(self._database).recent(1):
            self.note_index.embed_pending()

    def search(self, query: str, limit: int = 5) -> list[Fact]:
        """The nearest memories, however far they are."""
        return [] if self.is_empty() else self._with_ids(self.index.nearest(query, limit))

    def relevant(self, query: str, limit: int = 5) -> list[Fact]:
        """Only the memories that answer, the newest first."""
        return _answering(self.judged(query), limit)

    def bearing_on(self, instruction: str, now: datetime) -> list[str]:
        """For a chat model: the memories that answer a question, or the one that a request plainly draws on."""
        if self.is_empty():
            return []
        from assistant.retrieval.overlap import Overlap, asks

        judged = self.judged(instruction)
        facts = _answering(judged)
        if not facts and not asks(instruction):
            near = [fact for fact, score in judged[:1] if score > _LEAST_BEARING_SCORE]
            facts = [fact for fact in near if Overlap.of(instruction, fact.text).shared]
        return [fact.as_of(now) for fact in facts]

    def judged(self, query: str) -> list[tuple[Fact, float]]:
        """The likeliest memories, each with a score that is above 0 if it answers."""
        if self.is_empty():
            return []
        from assistant.memory.questions import linked, only_links
        from assistant.retrieval.index import MAX_QUERY_CHARACTERS

        query = query[:MAX_QUERY_CHARACTERS]
        scores = self._scores(query)
        near = self._with_ids([hit.id for hit in self.index.candidates(query, _LINK_CANDIDATES)])
        links = ((fact, question) for fact in near if not fact.speaker for question in linked(query, [fact.text]))
        for link, question in itertools.islice(links, 1):
            if only_links(query, link.text):
                scores.pop(link, None)
            # The fact that gives the link answers "who is Elena?" only as it was asked.
            for fact, score in self._scores(question, without=link.id).items():
                if not any(linked(query, [fact.text])):
                    scores[fact] = max(score, scores.get(fact, score))
        best = max(scores, key=scores.__getitem__, default=None)
        if best and scores[best] > 0 and not best.speaker:
            scores |= dict.fromkeys(self._conflicting(query, best, scores), scores[best])
        return sorted(scores.items(), key=lambda each: (-each[1], -each[0].id))

    def date_of(self, name: str, today: date) -> date | None:
        """The next day of something remembered, such as "our anniversary"."""
        from assistant.memory.dates import day_in

        for fact in self.relevant(say(language_of(name), "memory.when_is", name=name))[:1]:
            return day_in(fact.text, date.fromtimestamp(fact.created_at), today)
        return None

    def recent(self, limit: int = 50, *, superseded: bool = False) -> list[Fact]:
        """Newest first; a negative limit gives all. With `superseded`, replaced versions are among them."""
        return self._select("(? OR superseded_by IS NULL) ORDER BY id DESC LIMIT ?", superseded, limit)

    def get(self, memory_id: int) -> Fact:
        if found := self._with_ids([memory_id]):
            return found[0]
        raise AssistantError(f"There is no memory {memory_id}. 'assistant memory list --all' shows their numbers.")

    def about(self, topics: Iterable[str]) -> list[Fact]:
        """Oldest first, superseded ones too. Turns of conversations have the empty topic."""
        return self._select("topic IN (SELECT value FROM json_each(?)) ORDER BY id", json.dumps(list(topics)))

    def with_texts(self, texts: Iterable[str]) -> list[Fact]:
        return self._select("text IN (SELECT value FROM json_each(?))", json.dumps(list(texts)))

    def add(self, text: str, now: float | None = None, replaces: str = "") -> Added:
        """Stores a fact unless it is known. It supersedes what it `replaces` or plainly contradicts. Undoable."""
        from assistant.memory.claims import claim_of

        text = checked_text(text)
        claim, now = claim_of(text), now or time.time()
        with undoable(self._database, Message(_UNDO_LABEL, text=text)) as change:
            rivals = {fact: claim_of(fact.text) for fact in self._current(claim.topic)}
            # "Tomorrow" is news again on another day.
            same = (fact for fact, rival in rivals.items() if rival == claim)
            if known := next((fact for fact in same if fact.dated == replace(fact, created_at=now).dated), None):
                return Added(known, known=True)
            contradicted = self._select("text = ? AND superseded_by IS NULL", replaces) if replaces else []
            contradicted = contradicted or [fact for fact, rival in rivals.items() if claim.contradicts(rival)]
            # Several that stood side by side show that the topic takes more than one value.
            return self._insert(change, text, contradicted[0] if len(contradicted) == 1 else None, now)

    def edit(self, memory_id: int, text: str) -> Added:
        """The new wording gets a new id and supersedes the old one, which can be restored."""
        text = checked_text(text)
        with undoable(self._database, Message(_UNDO_LABEL, text=text)) as change:
            old = self.get(memory_id)
            return Added(old, known=True) if old.text == text else self._insert(change, text, old, time.time())

    def restore(self, memory_id: int) -> Fact:
        """Makes a superseded memory current again, beside the one that replaced it."""
        fact = self.get(memory_id)
        if fact.superseded_by is None:
            raise AssistantError(f"Memory {memory_id} is current, so there is nothing to restore.")
        with undoable(self._database, Message(_UNDO_LABEL, text=fact.text)) as change:
            change.update("memories", memory_id, {"superseded_by": None})
        return fact

    def with_versions(self, ids: Iterable[int]) -> list[Fact]:
        """These memories and all that they superseded, newest first: what forgetting them erases."""
        return self._select(
            """id IN (WITH RECURSIVE versions (id) AS (
                   SELECT value FROM json_each(?)
                   UNION SELECT memories.id FROM memories JOIN versions ON superseded_by = versions.id
               ) SELECT id FROM versions) ORDER BY id DESC""",
            json.dumps(list(ids)),
        )

    def undone(self) -> list[Fact]:
        """The memories that "undo" took back, which past conversations still quote."""
        quoted = stored_by(self._database, "remember")
        query = """SELECT json_extract(data, '$.values.text'), updated_at FROM steps
                   WHERE tool = 'undo' AND json_extract(data, '$.label') = ?"""
        with self._database.read() as connection:
            quoted.update(connection.execute(query, [_UNDO_LABEL]).fetchall())
        stored = {fact.text for fact in self.with_texts(quoted)}
        # What a trace has of a memory that holds a key is no second memory.
        if redacted := [text for text in quoted if "[redacted]" in text]:
            quotes = Quotes("memories", (fact.text for fact in self.recent(-1, superseded=True)))
            stored.update(filter(quotes.are_repeated_in, redacted))
        return [Fact(0, text, when) for text, when in quoted.items() if text not in stored]

    def everything(self) -> list[Fact]:
        return self.recent(-1, superseded=True) + self.undone()

    def holding_all(self, query: str) -> list[Fact]:
        """The memory with this very text, or else those with its every word; superseded and undone ones too."""
        stored = self.with_texts([query.strip()])
        if not stored and not self.is_empty():
            stored = self._with_ids(self.index.holding_all(query))
        return stored + [fact for fact in self.undone() if holds_all(fact.text, query)]

    def profile(self) -> Profile:
        if self.is_empty():
            return Profile()
        from assistant.memory.claims import HOME, UNITS, claim_of
        from assistant.memory.values import CITY, ONLY, expression

        def newest(topic: str, kinds: frozenset[str]) -> Any:
            claims = (claim_of(fact.text) for fact in self._current(topic))
            return next((claim.wording for claim in claims if claim.kinds == kinds and not claim.negated), "")

        return Profile(expression("after_city").split(newest(HOME, CITY))[0], newest(UNITS, ONLY))

    def _insert(self, change: Change, text: str, replaced: Fact | None, now: float) -> Added:
        row = memory_row(text, None, replaced.speaker if replaced else "") | {"created_at": now}
        memory_id = change.insert("memories", row)
        if replaced:
            change.update("memories", replaced.id, {"superseded_by": memory_id})
        return Added(self.get(memory_id), replaced=replaced)

    def _scores(self, question: str, without: int = 0) -> dict[Fact, float]:
        from assistant.retrieval.conversations import as_spoken
        from assistant.retrieval.features import Candidate
        from assistant.retrieval.overlap import best_part
        from assistant.retrieval.relevance import judge_statements

        leads = {hit.id: hit.lead for hit in self.index.shortlist(question, _JUDGED, without=without)}
        facts = self._with_ids(list(leads))
        texts = {fact.id: best_part(question, as_spoken(fact.text, fact.speaker)) for fact in facts}
        candidates = [Candidate(text, lead=leads[row]) for row, text in texts.items()]
        return dict(zip(facts, judge_statements(question, candidates, self.models), strict=True))

    def _conflicting(self, query: str, fact: Fact, scores: dict[Fact, float]) -> Iterator[Fact]:
        """The facts that may overrule the one that answers, or that it overrules."""
        from assistant.memory.claims import claim_of, may_conflict
        from assistant.retrieval.overlap import Overlap

        for other in self._with_ids([hit.id for hit in self.index.candidates(fact.text, _LINK_CANDIDATES)]):
            is_news = other.id > fact.id and Overlap.of(query, other.text).shares_name
            has_subject = is_news or claim_of(other.text).topic == claim_of(fact.text).topic
            nearly_answers = has_subject and scores.get(other, -math.inf) > _LEAST_RIVAL_SCORE
            if not other.speaker and (nearly_answers or may_conflict(fact.text, other.text)):
                yield other

    def _current(self, topic: str) -> list[Fact]:
        return [fact for fact in reversed(self.about([topic])) if fact.superseded_by is None]

    def _with_ids(self, ids: Sequence[int]) -> list[Fact]:
        found = {fact.id: fact for fact in self._select("id IN (SELECT value FROM json_each(?))", json.dumps(ids))}
        return [found[each] for each in ids if each in found]

    def _select(self, condition: str, *parameters: object) -> list[Fact]:
        query = f"SELECT id, text, created_at, speaker, superseded_by FROM memories WHERE {condition}"
        with self._database.read() as connection:
            return [Fact(*row) for row in connection.execute(query, parameters)]


def _answering(judged: list[tuple[Fact, float]], limit: int = 5) -> list[Fact]:
    if not judged:
        return []
    from assistant.retrieval.relevance import near_best

    chosen = [fact for fact, _ in near_best(judged, lambda each: each[1])[:limit]]
    return sorted(chosen, key=lambda fact: -fact.created_at)


def checked_text(text: str) -> str:
    if len(text) > MAX_MEMORY_CHARACTERS:
        raise AssistantError(
            f"A memory holds up to {MAX_MEMORY_CHARACTERS:,} characters. Add longer text with 'assistant docs add'."
        )
    if not text.strip():
        raise AssistantError("There is nothing to remember: the text is empty.")
    # SQLite takes neither half a surrogate pair nor, inside text, a NUL.
    return re.sub("[\0\ud800-\udfff]", "\ufffd", text.strip())


def memory_row(text: str, created_at: float | None, speaker: str) -> dict[str, Any]:
    """Without `created_at` it is dated now, and is not found by its date."""
    from assistant.memory.claims import claim_of
    from assistant.retrieval.conversations import as_spoken, labels_of, prior_of

    row = {"text": text, "speaker": speaker, "created_at": time.time() if created_at is None else created_at}
    if not speaker:
        return row | {"terms": index_terms(text), "topic": claim_of(text).topic, "prior": 0.0}
    terms = index_terms(f"{text} {labels_of(text, speaker, created_at)}")
    return row | {"terms": terms, "topic": "", "prior": prior_of(as_spoken(text, speaker))}
