"""What ranking needs of every row of a searched table, as arrays that follow the database."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from assistant.retrieval.encoders import DIMENSIONS
from assistant.store.database import Connection

# No component of a unit vector from the embedder comes near 127 / 400, so a byte holds each.
_BYTE_SCALE = 400
# Rows widened to floats at a time: few enough to stay in the processor's cache.
_SCAN_ROWS = 256

Scores = NDArray[np.float32]
Positions = NDArray[np.int64]


def packed(vector: Scores) -> bytes:
    return np.clip(np.rint(vector * _BYTE_SCALE), -127, 127).astype(np.int8).tobytes()


@dataclass(frozen=True)
class Snapshot:
    """Rows are in the order of their ids. A row's speaker is a number from `speaker_numbers`, or 0."""

    revision: int = -1
    last_serial: int = 0
    speaker_numbers: dict[str, int] = field(default_factory=lambda: {"": 0})
    ids: Positions = field(default_factory=lambda: np.empty(0, np.int64))
    priors: Scores = field(default_factory=lambda: np.empty(0, np.float32))
    speakers: Positions = field(default_factory=lambda: np.empty(0, np.int64))
    vector_positions: Positions = field(default_factory=lambda: np.empty(0, np.int64))
    vectors: NDArray[np.int8] = field(default_factory=lambda: np.empty((0, DIMENSIONS), np.int8))

    def refreshed(self, connection: Connection, table: str) -> "Snapshot":
        """Reads only what was added, unless a row was changed or removed."""
        # One read transaction, so that no vector is seen without its row.
        connection.execute("SAVEPOINT snapshot")
        try:
            revision = connection.execute("SELECT revision FROM index_revisions WHERE name = ?", [table]).fetchone()[0]
            kept = self if revision == self.revision else Snapshot(revision)
            return kept._with_new_rows(connection, table)._with_new_vectors(connection, table)
        finally:
            connection.execute("RELEASE snapshot")

    def positions_of(self, ids: Positions) -> Positions:
        """Where those of the ids that are here stand."""
        return np.searchsorted(self.ids, ids[np.isin(ids, self.ids)])

    def unembedded_ids(self) -> list[int]:
        return list(np.delete(self.ids, self.vector_positions).tolist())

    def similarities(self, for_facts: Scores, for_turns: Scores) -> Scores:
        """Each row's cosine with the query vector for its kind; NaN where a row is not embedded yet."""
        queries = np.stack([for_facts, for_turns], axis=1) / np.float32(_BYTE_SCALE)
        cosines = np.full((len(self.ids), 2), np.nan, np.float32)
        for start in range(0, len(self.vectors), _SCAN_ROWS):
            rows = slice(start, start + _SCAN_ROWS)
            cosines[self.vector_positions[rows]] = self.vectors[rows].astype(np.float32) @ queries
        return np.where(self.speakers > 0, cosines[:, 1], cosines[:, 0])

    def _with_new_rows(self, connection: Connection, table: str) -> "Snapshot":
        query = f"SELECT id, prior, speaker FROM {table}_entries WHERE id > ? ORDER BY id"
        rows = connection.execute(query, [int(self.ids[-1]) if len(self.ids) else 0]).fetchall()
        if not rows:
            return self
        ids, priors, names = zip(*rows, strict=True)
        numbers = dict(self.speaker_numbers)
        speakers = [numbers.setdefault(name, len(numbers)) for name in names]
        return replace(
            self,
            speaker_numbers=numbers,
            ids=np.append(self.ids, ids),
            priors=np.append(self.priors, np.array(priors, np.float32)),
            speakers=np.append(self.speakers, speakers),
        )

    def _with_new_vectors(self, connection: Connection, table: str) -> "Snapshot":
        query = f"SELECT serial, id, vector FROM {table}_vectors WHERE serial > ? ORDER BY serial"
        rows = connection.execute(query, [self.last_serial]).fetchall()
        if not rows:
            return self
        serials, ids, blobs = zip(*rows, strict=True)
        vectors = np.frombuffer(b"".join(blobs), np.int8).reshape(-1, DIMENSIONS)[np.isin(ids, self.ids)]
        return replace(
            self,
            last_serial=serials[-1],
            vector_positions=np.append(self.vector_positions, self.positions_of(np.array(ids))),
            vectors=np.concatenate([self.vectors, vectors]),
        )
