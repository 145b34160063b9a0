"""Search by words and by meaning together, over memories or passages.

A searched table T has the view T_entries (id, text, speaker, prior), the FTS5 table T_words and the table T_vectors.
"""

import itertools
import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from assistant.errors import AssistantError
from assistant.locales import language_of
from assistant.retrieval import encoders, ranking
from assistant.retrieval.conversations import as_spoken, in_first_person, named_in
from assistant.retrieval.relevance import Hit, answering_memories, answering_passages
from assistant.retrieval.snapshot import Positions, Scores, Snapshot, packed
from assistant.retrieval.terms import content_words, query_terms, word_terms
from assistant.retrieval.wanted import has_wanted
from assistant.store.database import Connection, Database
from assistant.threads import Progress

MAX_QUERY_CHARACTERS = 2000
RERANKED = 8
# The cross-encoder's time grows with the text, so fewer long rows are reranked than short ones.
_RERANKED_CHARACTERS = {"memories": 2800, "passages": 4800}
_ROW_CHARACTERS = 800
RERANK_WEIGHT = 0.4
# So many rows are read, to see which have the time or the number that a question wants.
_CANDIDATES = 24
_WANTED_BONUS = 2.0
_EMBEDDING_BATCH = 256
# A search embeds this many new rows itself. A longer backlog is left to `embed_pending`.
_CATCH_UP_ROWS = 500
_MODEL_RETRY_SECONDS = 300


class HybridIndex:
    def __init__(self, database: Database, table: Literal["memories", "passages"], progress: Progress) -> None:
        self._database = database
        self._table = table
        self._progress = progress
        self._snapshot = Snapshot()
        self._refreshing = threading.Lock()
        # For a model that could not be had: when to try again, and why.
        self._failures: dict[object, tuple[float, str]] = {}

    def nearest(self, query: str, limit: int) -> list[int]:
        return [hit.id for hit in self.search(query, limit)]

    def relevant(self, query: str, limit: int) -> list[int]:
        query = query[:MAX_QUERY_CHARACTERS]
        hits = self.search(query, max(limit, RERANKED))
        if self._table == "memories":
            hits = answering_memories(query, hits, lambda words: self._if_available(encoders.embed, words))
        else:
            hits = answering_passages(query, hits)
        return [hit.id for hit in hits[:limit]]

    def holding_all(self, query: str) -> list[int]:
        """The rows, hidden ones too, that hold every term of the query."""
        terms = [term for word in content_words(query[:MAX_QUERY_CHARACTERS]) for term in word_terms(word)]
        with self._database.read() as connection:
            postings = [set(self._holding(connection, term).tolist()) for term in terms]
        return sorted(set.intersection(*postings)) if terms else []

    def search(self, query: str, limit: int) -> list[Hit]:
        """Best first. Without the models it goes by words alone."""
        query = query[:MAX_QUERY_CHARACTERS]
        if not query_terms(query):
            return []
        if 0 < len(pending := self._refreshed().unembedded_ids()) <= _CATCH_UP_ROWS:
            # A full disk is no reason not to answer.
            with suppress(AssistantError):
                self._embed(pending)
        return self._reranked(query, self._candidates(query, max(limit, _CANDIDATES)))[:limit]

    def embed_pending(self) -> str:
        """Embeds the rows that have no vector, and returns why it cannot, if the embedder is not to be had.

        Each batch is committed, so an interruption loses little.
        """
        pending = self._refreshed().unembedded_ids()
        for start in range(0, len(pending), _EMBEDDING_BATCH):
            if not self._embed(pending[start : start + _EMBEDDING_BATCH]):
                return self._failures[encoders.embed][1]
            self._progress(f"Embedding {self._table}", min(start + _EMBEDDING_BATCH, len(pending)), len(pending))
        return ""

    def warm(self) -> None:
        self.search("warm up", 1)
        self.embed_pending()

    def _embed(self, ids: list[int]) -> bool:
        texts = self._texts(ids)
        vectors = self._if_available(encoders.embed, list(texts.values()))
        if vectors is None:
            return False
        # A row may have been removed, or embedded by another process, meanwhile.
        insert = (
            f"INSERT OR IGNORE INTO {self._table}_vectors (id, vector) SELECT id, ? FROM {self._table} WHERE id = ?"
        )
        with self._database.write(durable=False) as connection:
            connection.conn.executemany(insert, zip(map(packed, vectors), texts, strict=True))
        return True

    def _candidates(self, query: str, count: int) -> list[Hit]:
        snapshot = self._refreshed()
        if not len(snapshot.ids):
            return []
        with self._database.read() as connection:
            postings = {term: snapshot.positions_of(self._holding(connection, term)) for term in query_terms(query)}
        speakers = named_in(query, snapshot.speaker_numbers)
        # Facts are compared with the first wording, and turns with the last.
        wordings = [query] if not speakers or not snapshot.speakers.all() else []
        wordings += [in_first_person(query, speakers)] if speakers else []
        vectors = self._if_available(encoders.embed, wordings) if len(snapshot.vectors) else None
        by_words = ranking.word_scores(snapshot, list(postings.values()))
        cosines = np.full_like(by_words, np.nan) if vectors is None else snapshot.similarities(vectors[0], vectors[-1])
        scores = ranking.fused(snapshot, by_words, cosines, speakers)
        top = ranking.best(scores, count)
        texts = self._texts(snapshot.ids[top].tolist())
        hits = [
            Hit(
                row_id,
                texts[row_id],
                float(scores[position]) + _WANTED_BONUS * has_wanted(query, texts[row_id]),
                frozenset(term for term, rows in postings.items() if position in rows),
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
        logits = self._if_available(encoders.rerank, query, [texts[place] for place in places]) if places else None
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
        if model in self._failures and time.monotonic() < self._failures[model][0]:
            return None
        try:
            return model(*inputs, self._progress)
        except AssistantError as error:
            self._failures[model] = time.monotonic() + _MODEL_RETRY_SECONDS, str(error)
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
        query = f"SELECT id, text, speaker FROM {self._table}_entries WHERE id IN (SELECT value FROM json_each(?))"
        with self._database.read() as connection:
            rows = connection.execute(query, [json.dumps(ids)]).fetchall()
        return {row_id: as_spoken(text, speaker) for row_id, text, speaker in rows}
