"""Search by words and by meaning together, over memories or passages.

A searched table T has the view T_entries (id, text, speaker), the FTS5 table T_words and the table T_vectors.
"""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from assistant.errors import AssistantError
from assistant.search import encoders, ranking
from assistant.search.snapshot import Positions, Scores, Snapshot, packed
from assistant.search.terms import query_terms
from assistant.store.database import Connection, Database
from assistant.text import language_of
from assistant.threads import Progress

MAX_QUERY_CHARACTERS = 2000
RERANKED = 12
RERANK_WEIGHT = 0.6
_EMBEDDING_BATCH = 256
# A search embeds this many new rows itself. A longer backlog is left to `embed_pending`.
_CATCH_UP_ROWS = 64
_MODEL_RETRY_SECONDS = 300


@dataclass(frozen=True)
class Hit:
    """`terms` are the query's that the row holds. `cosine` and `logit` are None without their model's verdict."""

    id: int
    text: str
    score: float
    terms: frozenset[str]
    cosine: float | None
    logit: float | None = None


class HybridIndex:
    def __init__(self, database: Database, table: Literal["memories", "passages"], progress: Progress) -> None:
        self._database = database
        self._table = table
        self._progress = progress
        self._snapshot = Snapshot()
        self._refreshing = threading.Lock()
        self._retry_at: dict[object, float] = {}

    def search(self, query: str, limit: int) -> list[Hit]:
        """Best first. Without the models it goes by words alone."""
        query = query[:MAX_QUERY_CHARACTERS]
        terms = query_terms(query)
        if not terms or not len(self._refreshed().ids):
            return []
        vectors = self._if_available(encoders.embed, [query])
        if vectors is not None and 0 < len(self._snapshot.ids) - len(self._snapshot.vectors) <= _CATCH_UP_ROWS:
            self.embed_pending(quietly=True)
        hits = self._candidates(query, terms, None if vectors is None else vectors[0], max(limit, RERANKED))
        return (self._reranked(query, hits[:RERANKED]) + hits[RERANKED:])[:limit]

    def embed_pending(self, *, quietly: bool = False) -> None:
        """Embeds the rows that have no vector. Each batch is committed, so an interruption loses little."""
        snapshot = self._refreshed()
        pending = np.delete(snapshot.ids, snapshot.vector_positions).tolist()
        for start in range(0, len(pending), _EMBEDDING_BATCH):
            if not quietly:
                self._progress(f"Embedding {self._table}", start, len(pending))
            texts = self._texts(pending[start : start + _EMBEDDING_BATCH])
            vectors = encoders.embed(list(texts.values()), self._progress)
            with self._database.write(durable=False) as connection:
                connection.conn.executemany(
                    f"INSERT OR IGNORE INTO {self._table}_vectors (id, vector) SELECT id, ? FROM {self._table} WHERE id = ?",
                    zip(map(packed, vectors), texts, strict=True),
                )
        if pending and not quietly:
            self._progress(f"Embedding {self._table}", len(pending), len(pending))

    def warm(self) -> None:
        self.search("warm up", 1)

    def _candidates(self, query: str, terms: list[str], vector: Scores | None, count: int) -> list[Hit]:
        snapshot = self._refreshed()
        if not len(snapshot.ids):
            return []
        with self._database.read() as connection:
            postings = {term: snapshot.positions_of(self._holding(connection, term)) for term in terms}
        speakers = ranking.named_speakers(snapshot, query)
        by_words = ranking.word_scores(snapshot, list(postings.values()))
        cosines = np.full_like(by_words, np.nan) if vector is None else snapshot.similarities(vector)
        scores = ranking.fused(snapshot, by_words, cosines, list(speakers.values()))
        scores[(by_words == 0) & np.isnan(cosines)] = -np.inf
        top = ranking.best(scores, count)
        texts = self._texts(snapshot.ids[top].tolist())
        return [
            Hit(
                row_id,
                texts[row_id],
                float(scores[position]),
                frozenset(term for term, rows in postings.items() if position in rows),
                None if np.isnan(cosines[position]) else float(cosines[position]),
            )
            for position in top
            if (row_id := int(snapshot.ids[position])) in texts
        ]

    def _reranked(self, query: str, hits: list[Hit]) -> list[Hit]:
        """The cross-encoder reads English only: other rows keep their places."""
        places = [place for place, hit in enumerate(hits) if language_of(query + hit.text) == "en"]
        logits = self._if_available(encoders.rerank, query, [hits[place].text for place in places]) if places else None
        if logits is None:
            return hits
        judged = [
            replace(hits[place], score=hits[place].score + RERANK_WEIGHT * logit, logit=logit)
            for place, logit in zip(places, logits.tolist(), strict=True)
        ]
        moved = dict(zip(places, sorted(judged, key=lambda hit: -hit.score), strict=True))
        return [moved.get(place, hit) for place, hit in enumerate(hits)]

    def _if_available(self, model: Callable[..., Scores], *inputs: object) -> Scores | None:
        """None if the model cannot be had, as when offline; it is then left alone for a while."""
        if time.monotonic() < self._retry_at.get(model, 0):
            return None
        try:
            return model(*inputs, self._progress)
        except AssistantError:
            self._retry_at[model] = time.monotonic() + _MODEL_RETRY_SECONDS
            return None

    def _refreshed(self) -> Snapshot:
        with self._refreshing, self._database.read() as connection:
            self._snapshot = self._snapshot.refreshed(connection, self._table)
            return self._snapshot

    def _holding(self, connection: Connection, term: str) -> Positions:
        # One string crosses into Python several times faster than a tuple for each row.
        query = f"SELECT group_concat(rowid) FROM {self._table}_words(?)"
        return np.fromstring(connection.execute(query, [f'"{term}"']).fetchone()[0] or "", np.int64, sep=",")

    def _texts(self, ids: list[int]) -> dict[int, str]:
        query = f"SELECT id, text FROM {self._table}_entries WHERE id IN (SELECT value FROM json_each(?))"
        with self._database.read() as connection:
            return dict(connection.execute(query, [json.dumps(ids)]).fetchall())
