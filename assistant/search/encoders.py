"""The two small text models: one turns text into vectors, the other judges how well a text answers a query."""

import functools
import os
import threading
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assistant.models.cache import ensure, folder_of
from assistant.text import printable
from assistant.threads import Progress, no_progress

DIMENSIONS = 384
# The length that the embedder was trained on.
MAX_EMBEDDED_TOKENS = 128
MAX_RERANKED_TOKENS = 512

# More text than fits any token limit is cut before it is tokenised.
_MAX_CHARACTERS = 4000
_BATCH_TOKENS = 512
# XLM-RoBERTa's ids are SentencePiece's plus one, but for these.
_START, _END, _UNKNOWN = 0, 2, 3

_loading = threading.Lock()


def embed(texts: Sequence[str], progress: Progress = no_progress) -> NDArray[np.float32]:
    """A unit vector for each text. `progress` hears of the download, if one is needed."""
    vectors = np.empty((len(texts), DIMENSIONS), np.float32)
    if not len(texts):
        return vectors
    ensure("embedder", progress)
    with _loading:
        encoder, tokenizer = _encoder("embedder"), _sentence_pieces()
    pieces = (tokenizer.encode(_clipped(text))[: MAX_EMBEDDED_TOKENS - 2] for text in texts)
    ids = [[_START, *(piece + 1 if piece else _UNKNOWN for piece in each), _END] for each in pieces]
    for batch in _batches(ids):
        states = np.asarray(encoder.forward_batch([ids[row] for row in batch]).last_hidden_state)
        for row, state in zip(batch, states, strict=True):
            vectors[row] = state[: len(ids[row])].sum(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors


def rerank(query: str, texts: Sequence[str], progress: Progress = no_progress) -> NDArray[np.float32]:
    """A logit for each text: about -11 for an unrelated one, above 0 for one that answers. English only."""
    scores = np.empty(len(texts), np.float32)
    if not len(texts):
        return scores
    ensure("reranker", progress)
    with _loading:
        encoder, tokenizer, (weight, bias) = _encoder("reranker"), _word_pieces(), _classifier()
    pairs = [tokenizer.encode(_clipped(query), _clipped(text)) for text in texts]
    ids = [pair.ids for pair in pairs]
    for batch in _batches(ids):
        sides = [pairs[row].type_ids for row in batch]
        pooled = encoder.forward_batch([ids[row] for row in batch], token_type_ids=sides).pooler_output
        scores[batch] = (np.asarray(pooled) * weight).sum(axis=1) + bias
    return scores


def _clipped(text: str) -> str:
    # The tokenisers refuse lone surrogates.
    return printable(text[:_MAX_CHARACTERS])


def _batches(ids: list[list[int]]) -> Iterator[list[int]]:
    """Rows of like length together, so that little work goes into padding."""
    batch: list[int] = []
    for row in sorted(range(len(ids)), key=lambda row: len(ids[row])):
        if batch and (len(batch) + 1) * len(ids[row]) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(row)
    yield batch


@functools.cache
def _encoder(name: str) -> Any:
    import ctranslate2

    return ctranslate2.Encoder(str(folder_of(name)), compute_type="int8", intra_threads=min(4, os.cpu_count() or 1))


@functools.cache
def _sentence_pieces() -> Any:
    from sentencepiece import SentencePieceProcessor

    return SentencePieceProcessor(model_proto=(folder_of("embedder") / "sentencepiece.bpe.model").read_bytes())


@functools.cache
def _word_pieces() -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder_of("reranker") / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_RERANKED_TOKENS)
    return tokenizer


@functools.cache
def _classifier() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    with np.load(folder_of("reranker") / "classifier.npz") as saved:
        return saved["weight"], saved["bias"]
