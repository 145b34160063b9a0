"""The two small text models: one turns text into vectors, the other judges how well a text answers a query."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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
MAX_RERANKED_TOKENS = 512

# More text than fits any token limit is cut before it is tokenised.
_MAX_CHARACTERS = 4000
# Small batches keep every worker busy, and cost no more for each token than large ones.
_BATCH_TOKENS = 100
# Each has one thread. Threads that share a batch spin while they wait, which is very slow beside a decode.
_WORKERS = min(4, os.cpu_count() or 1)

_loading = threading.Lock()
_pool = ThreadPoolExecutor(_WORKERS, "encoder")


def embed(texts: Sequence[str], progress: Progress = no_progress) -> NDArray[np.float32]:
    """A unit vector for each text. `progress` hears of the download, if one is needed."""
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    if not len(texts):
        return vectors
    texts = [_clipped(text) for text in texts]
    # Both vocabularies give the same vector for a text that the small one covers.
    folder = ensure("embedder", progress) / ("core" if all(map(is_core, texts)) else "all")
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


def rerank(query: str, texts: Sequence[str], progress: Progress = no_progress) -> NDArray[np.float32]:
    """A logit for each text: about -11 for an unrelated one, above 0 for one that answers. English only."""
    scores = np.empty(len(texts), np.float32)
    if not len(texts):
        return scores
    folder = ensure("reranker", progress)
    with _loading:
        tokenizer, encoder, (weight, bias) = _word_pieces(folder), _encoder(folder), _classifier(folder)
    pairs = [tokenizer.encode(_clipped(query), _clipped(text)) for text in texts]
    ids = [pair.ids for pair in pairs]

    def judge(batch: list[int]) -> None:
        sides = [pairs[row].type_ids for row in batch]
        pooled = encoder.forward_batch([ids[row] for row in batch], token_type_ids=sides).pooler_output
        scores[batch] = (np.asarray(pooled) * weight).sum(axis=1) + bias

    _in_batches(judge, ids)
    return scores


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
def _word_pieces(folder: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_RERANKED_TOKENS)
    return tokenizer


@functools.cache
def _classifier(folder: Path) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    with np.load(folder / "classifier.npz") as saved:
        return saved["weight"], saved["bias"]
