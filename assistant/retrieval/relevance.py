"""Whether a hit answers the question, or is merely the nearest row."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass

from assistant.locales import language_of
from assistant.retrieval.lookalikes import has_other_subject, is_lookalike, lacks_what_singles_out
from assistant.retrieval.snapshot import Scores
from assistant.retrieval.terms import content_words, is_cjk, word_terms
from assistant.retrieval.wanted import is_implied, lacks_wanted

# Cosines between single words.
SYNONYM = 0.78
RELATED = 0.6
# A hit this far below the best one in meaning is another fact on the same subject.
_COSINE_MARGIN = 0.12
_MAX_COMPARED_WORDS = 12

# A question may have these although its answer does not.
_LIGHT_WORDS = frozenset(
    """call called currently date day get keep last leave like located name need now put take time use usually
    号码 时间 日期 名字 地方 位置 星期 现在 那里 学 过 上 放 去 做 要 给 用 能 会 该 对 都 还 着 到 里 个""".split()  # noqa: SIM905
)

_TO_BE = re.compile(r"\b(?:is|are|was|were|whe(?:re|n)['’]?s)\b", re.I)

# None if the embedder is not to be had.
Embed = Callable[[list[str]], Scores | None]


@dataclass(frozen=True)
class Hit:
    """`terms` are the query's that the row holds. `cosine` and `logit` are None without their model's verdict."""

    id: int
    text: str
    score: float
    terms: frozenset[str]
    cosine: float | None
    logit: float | None = None


def answering_memories(query: str, hits: list[Hit], embed: Embed) -> list[Hit]:
    """Those that hold every word that matters. Failing that, the few that plainly mean the same."""
    split = [(hit, *_split(query, hit)) for hit in hits]
    whole = [hit for hit, matched, missing in split if not missing and _is_literal(query, hit, matched)]
    if whole:
        return whole
    near = [hit for hit, matched, missing in split if missing and _is_paraphrase(query, hit, matched, missing, embed)]
    best = max((hit.cosine or 0 for hit in near), default=0)
    return [hit for hit in near if hit.cosine is None or hit.cosine > best - _COSINE_MARGIN]


def answering_passages(query: str, hits: list[Hit]) -> list[Hit]:
    """A passage says many things, so its vector is further from any one question than a memory's is."""
    return [hit for hit in hits if _passage_answers(query, hit)]


def _passage_answers(query: str, hit: Hit) -> bool:
    matched, missing = _split(query, hit)
    if not missing:
        return bool(matched)
    # One Chinese character is in any long passage.
    telling = [word for word in matched if len(word) > 1]
    share = len(telling) / (len(matched) + len(missing))
    if hit.cosine is None:
        return share > 0.6
    if hit.logit is None:
        # Within a language, an answer nearly always shares a word with its question.
        suspect = not telling and language_of(query) == language_of(hit.text)
        return hit.cosine + 0.25 * share > (0.55 if suspect else 0.44)
    return hit.logit + 20 * (hit.cosine - 0.4) > (0 if lacks_what_singles_out(query, matched, missing) else -6.5)


def _is_literal(query: str, hit: Hit, matched: list[str]) -> bool:
    # "Where is my car?" has no word that the car insurance's date lacks. Bare keywords get low logits anyway.
    judged = len(query.split()) > len(matched) + 1 and set(matched) <= hit.terms
    beside_the_point = judged and (hit.logit or 0) < -5
    # Without a verb of its own, only the kind of answer tells what a question is after.
    if beside_the_point or (_TO_BE.search(query) and lacks_wanted(query, hit.text)):
        return False
    return bool(matched) and not is_lookalike(query, hit.text, matched, [])


def _is_paraphrase(query: str, hit: Hit, matched: list[str], missing: list[str], embed: Embed) -> bool:
    if lacks_wanted(query, hit.text):
        return False
    if hit.cosine is None:
        return len(matched) >= 2 * len(missing) and not is_lookalike(query, hit.text, matched, missing)
    if hit.cosine < 0.45 or (hit.cosine < 0.75 and has_other_subject(query, hit.text)):
        return False
    nearness, rest_cosine = _compared(missing, [word for word in content_words(hit.text) if word not in matched], embed)
    if is_lookalike(query, hit.text, matched, [word for word in missing if nearness[word] < SYNONYM]):
        return False
    # The embedder gives any two Chinese nouns a high cosine. "Take tea" is related to "take coffee", but no answer.
    english = language_of(query) == "en"
    only_light = bool(matched) and set(matched) <= _LIGHT_WORDS
    if min(nearness.values()) >= (RELATED if english and not only_light else SYNONYM):
        return True
    if (hit.logit or 0) < -8:
        return False
    if not matched:
        return hit.cosine >= (0.55 if hit.logit is None else 0.5)
    # Shared words lift both models' scores, so that "where does Anna work?" is near any fact about Anna.
    sure, related_rest = (0.68, 0.3) if english else (0.8, 0.4)
    return hit.cosine >= sure or (hit.cosine >= 0.6 and rest_cosine >= related_rest)


def _compared(missing: list[str], rest: list[str], embed: Embed) -> tuple[dict[str, float], float]:
    """Each missing word's cosine with the nearest of the text's other words, and that of the two lists as phrases."""
    rest = rest[:_MAX_COMPARED_WORDS]
    comparable = rest and len(missing) <= _MAX_COMPARED_WORDS
    vectors = embed([" ".join(missing), *missing, " ".join(rest), *rest]) if comparable else None
    if vectors is None:
        return dict.fromkeys(missing, 0.0), 0.0
    cosines = vectors[: len(missing) + 1] @ vectors[len(missing) + 1 :].T
    return dict(zip(missing, cosines[1:, 1:].max(axis=1).tolist(), strict=True)), float(cosines[0, 0])


def _split(query: str, hit: Hit) -> tuple[list[str], list[str]]:
    """The query's words that the row holds, and those that matter and that it lacks."""
    held = dict(piece for word in content_words(query) for piece in _pieces(word, hit))
    implied = [word for word in held if any(held.values()) and is_implied(word, hit.text)]
    matched = [word for word in held if held[word] or word in implied]
    missing = [word for word in held if word not in matched]
    weighty = [word for word in missing if word not in _LIGHT_WORDS and not (is_cjk(word) and word in hit.text)]
    return matched, weighty if set(matched) - _LIGHT_WORDS or weighty else missing


def _pieces(word: str, hit: Hit) -> list[tuple[str, bool]]:
    """A run of Chinese is cut where the pairs of characters that the row holds begin and end."""
    if not is_cjk(word) or len(word) == 1:
        return [(word, word in hit.terms)]
    pairs = [term in hit.terms for term in word_terms(word)]
    held = [before or after for before, after in zip([False, *pairs], [*pairs, False], strict=True)]
    runs = itertools.groupby(zip(word, held, strict=True), key=lambda each: each[1])
    return [("".join(character for character, _ in run), is_held) for is_held, run in runs]
