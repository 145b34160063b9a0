"""Search by words and by meaning together, over memories, notes or passages.

A searched table T has the view T_entries (id, text, speaker, prior), an FTS5 table and the table T_vectors.
"""

import itertools
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from assistant.errors import AssistantError
from assistant.locales import language_of
from assistant.retrieval import encoders, ranking
from assistant.retrieval.available import AvailableModels
from assistant.retrieval.conversations import as_spoken, in_first_person, named_in
from assistant.retrieval.overlap import has_wanted
from assistant.retrieval.snapshot import Positions, Snapshot, packed
from assistant.retrieval.terms import content_words, query_terms, word_terms
from assistant.store.database import Connection, Database

MAX_QUERY_CHARACTERS = 2000
# Reranking takes most of a search's time, but it finds more, answers need it, and it fits inside the pause.
RERANKED = 8
_MOST_LEAD = 3.0
_RIVALS = 3
# The cross-encoder's time grows with the text, so fewer long rows are reranked than short ones.
_RERANKED_CHARACTERS = {"memories": 2800, "passages": 4800}
_ROW_CHARACTERS = 800
RERANK_WEIGHT = 0.4
# So many rows are read, to see which have the time or the number that a question wants.
_CANDIDATES = 24
_WANTED_BONUS = 2.0
# Among fewer rows than this, no word would count as rare.
_LEAST_ROWS = 50
_SHORTLIST_MARGIN = 2.5
_UNRELATED_COSINE = 0.25
_EMBEDDING_BATCH = 256
# A search embeds this many new rows itself. A longer backlog is left to `embed_pending`.
_CATCH_UP_ROWS = 500
_WORD_INDEXES = {"memories": "memories_words", "passages": "passages_words", "notes": "notes_fts"}


@dataclass(frozen=True)
class Hit:
    """`coverage` is the share of the query's terms that the row has, rare ones counting most."""

    id: int
    text: str
    score: float
    coverage: float
    # None until the row is embedded.
    cosine: float | None
    # By how much its score is above those of its nearest rivals. None where there are too few rows to tell.
    lead: float | None = None


class HybridIndex:
    def __init__(
        self, database: Database, table: Literal["memories", "passages", "notes"], models: AvailableModels
    ) -> None:
        self._database = database
        self._table = table
        self._snapshot = Snapshot()
        self._refreshing = threading.Lock()
        self.models = models

    def nearest(self, query: str, limit: int) -> list[int]:
        """Best first, however far they are."""
        query = query[:MAX_QUERY_CHARACTERS]
        return [hit.id for hit in self._reranked(query, self.candidates(query, max(limit, _CANDIDATES)))[:limit]]

    def shortlist(self, query: str, limit: int, *, without: int = 0) -> list[Hit]:
        """The first stage's best few, less those that are too far behind to be worth the slower models."""
        hits = [hit for hit in self.candidates(query, _CANDIDATES) if hit.id != without]
        near = [hit for hit in hits[:limit] if hit.score > hits[0].score - _SHORTLIST_MARGIN]
        if len(hits) > _RIVALS:
            # Several rows may answer, so the lead is over more than the next one.
            rivals = ([other.score for other in hits if other is not hit][:_RIVALS] for hit in near)
            leads = (
                min(hit.score - sum(scores) / _RIVALS, _MOST_LEAD) for hit, scores in zip(near, rivals, strict=True)
            )
            near = [replace(hit, lead=lead) for hit, lead in zip(near, list(leads), strict=True)]
        return [hit for hit in near if hit.coverage or hit.cosine is None or hit.cosine > _UNRELATED_COSINE]

    def rarities(self, query: str) -> dict[str, float]:
        """Of each of the query's terms."""
        count = max(len(self._refreshed().ids), _LEAST_ROWS)
        with self._database.read() as connection:
            holding = {term: len(self._holding(connection, term)) for term in query_terms(query)}
        return {term: ranking.rarity(min(rows, count), count) for term, rows in holding.items()}

    def holding_all(self, query: str) -> list[int]:
        """The rows, hidden ones too, that hold every term of the query."""
        terms = [term for word in content_words(query[:MAX_QUERY_CHARACTERS]) for term in word_terms(word)]
        with self._database.read() as connection:
            postings = [set(self._holding(connection, term).tolist()) for term in terms]
        return sorted(set.intersection(*postings)) if terms else []

    def candidates(self, query: str, limit: int) -> list[Hit]:
        """The first stage: best first by words and by vectors, or without the embedder by words alone."""
        query = query[:MAX_QUERY_CHARACTERS]
        if not query_terms(query):
            return []
        if 0 < len(pending := self._refreshed().unembedded_ids()) <= _CATCH_UP_ROWS:
            # A full disk is no reason not to answer.
            with suppress(AssistantError):
                self._embed(pending)
        return self._fused(query, max(limit, _CANDIDATES))[:limit]

    def embed_pending(self) -> str:
        """Embeds the rows that have no vector, and returns why it cannot, if the embedder is not to be had.

        Each batch is committed, so an interruption loses little.
        """
        pending = self._refreshed().unembedded_ids()
        for start in range(0, len(pending), _EMBEDDING_BATCH):
            if not self._embed(pending[start : start + _EMBEDDING_BATCH]):
                return self.models.why_not(encoders.embed)
            self.models.progress(f"Embedding {self._table}", min(start + _EMBEDDING_BATCH, len(pending)), len(pending))
        return ""

    def warm(self) -> None:
        self.nearest("warm up", 1)
        self.embed_pending()

    def _embed(self, ids: list[int]) -> bool:
        texts = self._texts(ids)
        vectors = self.models.run(encoders.embed, list(texts.values()))
        if vectors is None:
            return False
        # A row may have been removed, or embedded by another process, meanwhile.
        insert = (
            f"INSERT OR IGNORE INTO {self._table}_vectors (id, vector) SELECT id, ? FROM {self._table} WHERE id = ?"
        )
        with self._database.write(durable=False) as connection:
            connection.conn.executemany(insert, zip(map(packed, vectors), texts, strict=True))
        return True

    def _fused(self, query: str, count: int) -> list[Hit]:
        snapshot = self._refreshed()
        if not len(snapshot.ids):
            return []
        with self._database.read() as connection:
            postings = {term: snapshot.positions_of(self._holding(connection, term)) for term in query_terms(query)}
        speakers = named_in(query, snapshot.speaker_numbers)
        # Facts are compared with the first wording, and turns with the last.
        wordings = [query] if not speakers or not snapshot.speakers.all() else []
        wordings += [in_first_person(query, speakers)] if speakers else []
        vectors = [self.models.run(encoders.embed_query, each) if len(snapshot.vectors) else None for each in wordings]
        for_facts, for_turns = vectors[0], vectors[-1]
        by_words = ranking.word_scores(snapshot, list(postings.values()))
        rarities = [
            (rows, ranking.rarity(len(rows), max(len(snapshot.ids), _LEAST_ROWS))) for rows in postings.values()
        ]
        if for_facts is None or for_turns is None:
            cosines = np.full_like(by_words, np.nan)
        else:
            cosines = snapshot.similarities(for_facts, for_turns)
        scores = ranking.fused(snapshot, by_words, cosines, speakers)
        top = ranking.best(scores, count)
        texts = self._texts(snapshot.ids[top].tolist())
        hits = [
            Hit(
                row_id,
                texts[row_id],
                float(scores[position]) + _WANTED_BONUS * has_wanted(query, texts[row_id]),
                sum(rarity for rows, rarity in rarities if position in rows) / sum(rarity for _, rarity in rarities),
                None if np.isnan(cosines[position]) else float(cosines[position]),
            )
            for position in top
            if (row_id := int(snapshot.ids[position])) in texts
        ]
        return sorted(hits, key=lambda hit: -hit.score)

    def _reranked(self, query: str, hits: list[Hit]) -> list[Hit]:
        """The cross-encoder reads English only: other rows keep their places."""
        texts = [hit.text[:_ROW_CHARACTERS] for hit in hits[:RERANKED]]
        spent = itertools.accumulate(len(query) + len(text) for text in texts)
        affordable = texts[: max(1, sum(characters <= _RERANKED_CHARACTERS[self._table] for characters in spent))]
        places = [place for place, text in enumerate(affordable) if language_of(query + text) == "en"]
        logits = self.models.run(encoders.rerank, query, [texts[place] for place in places]) if places else None
        if logits is None:
            return hits
        judged = [
            replace(hits[place], score=hits[place].score + RERANK_WEIGHT * logit)
            for place, logit in zip(places, logits.tolist(), strict=True)
        ]
        moved = dict(zip(places, sorted(judged, key=lambda hit: -hit.score), strict=True))
        return [moved.get(place, hit) for place, hit in enumerate(hits)]

    def _refreshed(self) -> Snapshot:
        with self._refreshing, self._database.read() as connection:
            self._snapshot = self._snapshot.refreshed(connection, self._table)
            return self._snapshot

    def _holding(self, connection: Connection, term: str) -> Positions:
        # One string crosses into Python several times faster than a tuple for each row.
        query = f"SELECT group_concat(rowid) FROM {_WORD_INDEXES[self._table]}(?)"
        return np.fromstring(connection.execute(query, [f'"{term}"']).fetchone()[0] or "", np.int64, sep=",")

    def _texts(self, ids: list[int]) -> dict[int, str]:
        query = f"SELECT id, text, speaker FROM {self._table}_entries WHERE id IN (SELECT value FROM json_each(?))"
        with self._database.read() as connection:
            rows = connection.execute(query, [json.dumps(ids)]).fetchall()
        return {row_id: as_spoken(text, speaker) for row_id, text, speaker in rows}
