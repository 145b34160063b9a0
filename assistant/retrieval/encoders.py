"""The small text models. An embedder makes vectors, a reranker judges a text, and a reader finds its answer."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assistant.models.cache import ensure, is_cached
from assistant.models.heap import release_freed_memory
from assistant.models.scripts import is_core
from assistant.text import printable
from assistant.threads import Progress, no_progress

DIMENSIONS = 384
# The length that the embedder was trained on.
MAX_EMBEDDED_TOKENS = 128
MAX_PAIR_TOKENS = 512
# The margin of a text in which the reader finds nothing at all.
NO_ANSWER = -30.0

# More text than fits any token limit is cut before it is tokenised.
_MAX_CHARACTERS = 4000
# Small batches keep every worker busy, and cost no more for each token than large ones.
_BATCH_TOKENS = 100
_MAX_ANSWER_TOKENS = 40
# Each has one thread. Threads that share a batch spin while they wait, which is very slow beside a decode.
_WORKERS = min(4, os.cpu_count() or 1)

Reranker = Callable[[str, Sequence[str], Progress], NDArray[np.float32]]

_loading = threading.Lock()
_pool = ThreadPoolExecutor(_WORKERS, "encoder")


@dataclass(frozen=True)
class AnswerSpans:
    """For each token of a text: where it starts, and by how much the best answer from there beats "no answer"."""

    offsets: NDArray[np.int64]
    margins: NDArray[np.float32]

    def margin(self, start: int, end: int) -> float:
        """Of the best answer that starts between these characters."""
        return float(self.margins[(self.offsets >= start) & (self.offsets < end)].max(initial=NO_ANSWER))


@dataclass(frozen=True)
class TokenVectors:
    """For each token of a text: the character at which it starts, and its unit vector."""

    offsets: NDArray[np.int64]
    vectors: NDArray[np.float32]

    def between(self, start: int, end: int) -> NDArray[np.float32]:
        return self.vectors[(self.offsets >= start) & (self.offsets < end)]


def embed(texts: Sequence[str], progress: Progress = no_progress) -> NDArray[np.float32]:
    """A unit vector for each text. `progress` hears of the download, if one is needed."""
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    if not len(texts):
        return vectors
    texts = [_clipped(text) for text in texts]
    folder = _vocabulary_for(texts, ensure("embedder", progress))
    with _loading:
        tokenizer, encoder = _sentence_pieces(folder), _encoder(folder)
    start, end = tokenizer.bos_id(), tokenizer.eos_id()
    ids = [[start, *tokenizer.encode(text)[: MAX_EMBEDDED_TOKENS - 2], end] for text in texts]

    def encode(batch: list[int]) -> None:
        states = np.asarray(encoder.forward_batch([ids[row] for row in batch]).last_hidden_state)
        for row, state in zip(batch, states, strict=True):
            vectors[row] = state[: len(ids[row])].sum(axis=0)

    _in_batches(encode, ids)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


@functools.lru_cache(maxsize=8)
def embed_query(text: str, progress: Progress = no_progress) -> NDArray[np.float32]:
    """One question goes to several indexes in turn, and is embedded once."""
    vector: NDArray[np.float32] = embed([text], progress)[0]
    return vector


def embed_tokens(texts: Sequence[str], progress: Progress = no_progress) -> list[TokenVectors]:
    """Each token's meaning in its context. English only."""
    folder = ensure("embedder-english", progress)
    with _loading:
        tokenizer, encoder = _pair_tokenizer(folder), _encoder(folder)
    encoded = [tokenizer.encode(_clipped(text)) for text in texts]
    found: dict[int, TokenVectors] = {}

    def encode(batch: list[int]) -> None:
        states = np.asarray(encoder.forward_batch([encoded[row].ids for row in batch]).last_hidden_state)
        for row, state in zip(batch, states, strict=True):
            # The first and last tokens only mark the ends.
            vectors = state[1 : len(encoded[row]) - 1]
            offsets = np.array(encoded[row].offsets)[1:-1, 0]
            found[row] = TokenVectors(offsets, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    _in_batches(encode, [each.ids for each in encoded])
    return [found[row] for row in range(len(texts))]


def rerank(query: str, texts: Sequence[str], progress: Progress = no_progress) -> NDArray[np.float32]:
    """A logit for each text: about -11 for an unrelated one, above 0 for one that answers. English only."""
    folder = ensure("reranker", progress)
    pairs = _pairs(folder, query, texts)
    return _logits(folder, folder, [pair.ids for pair in pairs], [pair.type_ids for pair in pairs])


def rerank_multilingual(query: str, texts: Sequence[str], progress: Progress = no_progress) -> NDArray[np.float32]:
    """As `rerank`, in any language and across two, for twice the time."""
    query, *texts = map(_clipped, [query, *texts])
    model = ensure("reranker-multilingual", progress)
    folder = _vocabulary_for([query, *texts], model)
    with _loading:
        tokenizer = _sentence_pieces(folder)
    end = tokenizer.eos_id()
    asked = [tokenizer.bos_id(), *tokenizer.encode(query)[: MAX_PAIR_TOKENS // 2], end, end]
    ids = [[*asked, *tokenizer.encode(text)[: MAX_PAIR_TOKENS // 2 - 4], end] for text in texts]
    return _logits(model, folder, ids, [[0] * len(each) for each in ids])


def read(query: str, texts: Sequence[str], progress: Progress = no_progress) -> list[AnswerSpans]:
    """Where each text answers the query, if it does. English only."""
    return _spans(ensure("reader", progress), query, texts)


def read_closely(query: str, texts: Sequence[str], progress: Progress = no_progress) -> list[AnswerSpans]:
    """As `read`, for twice the time. It sees through more lookalikes among short facts, and no more in passages."""
    return _spans(ensure("reader-large", progress), query, texts)


def _spans(folder: Path, query: str, texts: Sequence[str]) -> list[AnswerSpans]:
    pairs = _pairs(folder, query, texts)
    with _loading:
        encoder, (weight, bias) = _encoder(folder), _classifier(folder)
    found: dict[int, AnswerSpans] = {}

    def find(batch: list[int]) -> None:
        states = np.asarray(encoder.forward_batch([pairs[row].ids for row in batch]).last_hidden_state)
        for row, state in zip(batch, states, strict=True):
            logits = (state[:, None] * weight).sum(axis=2) + bias
            tokens = [place for place, side in enumerate(pairs[row].sequence_ids) if side == 1]
            starts, ends = (logits[tokens] - logits[0]).T
            # Row i, column j: the span from token i to token j.
            lengths = np.subtract.outer(np.arange(len(tokens)), np.arange(len(tokens)))
            allowed = (lengths <= 0) & (lengths > -_MAX_ANSWER_TOKENS)
            margins = np.where(allowed, np.add.outer(starts, ends), NO_ANSWER).max(axis=1, initial=NO_ANSWER)
            found[row] = AnswerSpans(np.array([pairs[row].offsets[place][0] for place in tokens]), margins)

    _in_batches(find, [pair.ids for pair in pairs])
    return [found[row] for row in range(len(texts))]


def _vocabulary_for(texts: Sequence[str], model: Path) -> Path:
    """Both vocabularies give the same result for a text that the small one covers."""
    return model / ("core" if all(map(is_core, texts)) else "all")


def _pairs(folder: Path, query: str, texts: Sequence[str]) -> list[Any]:
    with _loading:
        tokenizer = _pair_tokenizer(folder)
    return [tokenizer.encode(_clipped(query), _clipped(text)) for text in texts]


def _logits(model: Path, folder: Path, ids: list[list[int]], sides: list[list[int]]) -> NDArray[np.float32]:
    with _loading:
        encoder, (weight, bias) = _encoder(folder), _classifier(model)
    logits = np.empty(len(ids), np.float32)

    def judge(batch: list[int]) -> None:
        output = encoder.forward_batch([ids[row] for row in batch], token_type_ids=[sides[row] for row in batch])
        logits[batch] = (np.asarray(output.pooler_output) * weight).sum(axis=1) + bias

    _in_batches(judge, ids)
    return logits


def commonness(word: str) -> float | None:
    """The log probability of the word, spelled with this case, in written text. None if the embedder is not on disk."""
    if not is_cached("embedder"):
        return None
    with _loading:
        tokenizer = _sentence_pieces(ensure("embedder") / "core")
    return float(sum(map(tokenizer.get_score, tokenizer.encode(word))))


def _clipped(text: str) -> str:
    # The tokenisers refuse lone surrogates.
    return printable(text[:_MAX_CHARACTERS])


def _in_batches(work: Callable[[list[int]], None], ids: list[list[int]]) -> None:
    list(_pool.map(work, _batches(ids)))


def _batches(ids: list[list[int]]) -> Iterator[list[int]]:
    """Rows of like length together, so that little work goes into padding; the longest first."""
    batch: list[int] = []
    for row in sorted(range(len(ids)), key=lambda row: -len(ids[row])):
        if batch and (len(batch) + 1) * len(ids[batch[0]]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch


@functools.cache
def _encoder(folder: Path) -> Any:
    import ctranslate2

    release_freed_memory()
    return ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=_WORKERS, intra_threads=1)


@functools.cache
def _sentence_pieces(folder: Path) -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=(folder / "pieces.model").read_bytes())


@functools.cache
def _pair_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_PAIR_TOKENS)
    return tokenizer


@functools.cache
def _classifier(folder: Path) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    with np.load(folder / "classifier.npz") as saved:
        return saved["weight"], saved["bias"]
