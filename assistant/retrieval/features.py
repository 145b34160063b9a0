"""The numbers that the fitted score weighs. One that needs a model is left out where the model cannot be had."""

import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from assistant.locales import language_of
from assistant.retrieval import encoders
from assistant.retrieval.available import AvailableModels
from assistant.retrieval.encoders import AnswerSpans
from assistant.retrieval.overlap import Overlap, asks, with_people_of

Features = dict[str, float]

# The rerankers' time grows with the text. A Chinese character takes about as long as four letters.
_RERANKED_BYTES = {True: 5000, False: 3000}
_READ_PASSAGES = 2
# A passage this far behind the best one, in the reranker's logits, is not worth the reader's time.
_READ_MARGIN = 4.0
# What the other passages are taken to score where there are none.
_USUAL_LOGIT = -6.0
_MOST_ABOVE_USUAL = 8.0
_STATEMENT_CHARACTERS = 800
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")


@dataclass
class Candidate:
    """A text that may answer. `coverage` is the share of the question's words that it has, rare ones counting most."""

    text: str
    # The file's name and the headings above a passage.
    context: str = ""
    cosine: float | None = None
    coverage: float = 0.0
    features: Features = field(default_factory=dict)
    spans: AnswerSpans | None = None

    @property
    def heading(self) -> str:
        return self.context.partition(" > ")[2]

    @property
    def whole(self) -> str:
        return f"{self.context}. {self.text}" if self.context else self.text


def describe_statements(asked: str, candidates: Sequence[Candidate], models: AvailableModels) -> None:
    """Sets the features of short facts, where one word may tell an answer from a lookalike."""
    for each in candidates:
        text = each.text[:_STATEMENT_CHARACTERS]
        question = with_people_of(text, asked)
        overlap = Overlap.of(question, text)
        each.features = overlap.features()
        unshared = [" ".join(overlap.missing), " ".join(overlap.others)] if overlap.missing else []
        if (vectors := models.run(encoders.embed, [text, *unshared])) is not None:
            each.features["cosine"] = float(vectors[0] @ encoders.embed_query(question, models.progress))
            each.features["cosine_unshared"] = float(vectors[1] @ vectors[2]) if unshared else 1.0
        reranker = _reranker_for(question, text)
        if overlap.is_across_scripts:
            # Across two languages the embedder judges a short text better than the reranker does.
            each.features["across_scripts"] = 1.0
        elif (logits := models.run(reranker, question, [text])) is not None:
            each.features["logit"] = float(logits[0])
            if reranker is encoders.rerank:
                # A text that answers the question only without its missing words is about something else.
                again = models.run(reranker, _without(question, overlap.missing), [text]) if overlap.missing else None
                each.features["logit_trimmed"] = float((logits if again is None else again)[0])
            else:
                each.features["multilingual"] = 1.0


def read_statements(asked: str, candidates: Sequence[Candidate], models: AvailableModels) -> None:
    """Adds the reader's verdict, which takes longer than all the rest."""
    english = [each for each in candidates if _are_english(asked, each.text)]
    _read(asked, english, [_as_sentence(each.text[:_STATEMENT_CHARACTERS], ".") for each in english], models)


def describe_passages(question: str, candidates: Sequence[Candidate], models: AvailableModels) -> list[Candidate]:
    """Sets the features of the few passages that the reranker likes best, and returns those."""
    if not candidates:
        return []
    reranker = _reranker_for(question, candidates[0].text)
    is_english = reranker is encoders.rerank
    kept: list[Candidate] = []
    spent = 0
    for each in candidates:
        is_copy = any(each.text == other.text and each.heading == other.heading for other in kept)
        if spent < _RERANKED_BYTES[is_english] and not is_copy and (not is_english or _are_english(each.text)):
            kept.append(each)
            spent += len((question + each.whole).encode())
    if (found := models.run(reranker, question, [each.whole for each in kept])) is not None:
        logits = found.tolist()
        usual = statistics.median([*sorted(logits)[:-1], _USUAL_LOGIT])
        for each, logit in zip(kept, logits, strict=True):
            each.features = {"logit": logit}
            each.features |= {"behind_best": max(logits) - logit, "above_usual": min(logit - usual, _MOST_ABOVE_USUAL)}
        # The first stage's order breaks near ties.
        ranked = sorted(enumerate(kept), key=lambda each: 0.2 * each[0] - each[1].features["logit"])
        kept = [each for _, each in ranked if each.features["behind_best"] < _READ_MARGIN]
    kept = kept[:_READ_PASSAGES]
    for each in kept:
        each.features |= Overlap.of(question, each.whole).features() | {"coverage": each.coverage}
        each.features["other_heading"] = Overlap.of(question, each.context).features()["other_kind"]
        each.features["first_found"] = float(each is candidates[0])
        if each.cosine is not None:
            each.features["cosine"] = each.cosine
    if is_english:
        _read(question, kept, [each.whole for each in kept], models)
    return kept


def describe_sentences(
    question: str, passage: Candidate, sentences: Sequence[str], models: AvailableModels
) -> list[Features]:
    """`sentences` join to the passage's text."""
    overlaps = [Overlap.of(question, each) for each in sentences]
    best_share = max(each.share for each in overlaps)
    described: list[Features] = []
    start = len(passage.whole) - len(passage.text)
    for sentence, overlap in zip(sentences, overlaps, strict=True):
        features = {"share": overlap.share - best_share, "lacks_kind": overlap.features()["lacks_kind"]}
        if passage.spans:
            behind = passage.spans.margin(start, start + len(sentence)) - passage.features["margin"]
            features["margin"] = max(behind, -15)
        described.append(features)
        start += len(sentence)
    reranker = _reranker_for(question, passage.text)
    if (logits := models.run(reranker, question, [each.strip() for each in sentences])) is not None:
        for features, logit in zip(described, logits - logits.max(), strict=True):
            features["logit"] = float(logit)
    return described


def _are_english(*texts: str) -> bool:
    """Near enough for the English models: a name in another script does no harm in a paragraph."""
    latin = [_OTHER_SCRIPT.sub("", text) for text in texts]
    return all(
        len(kept) >= 0.95 * len(text) and language_of(kept) == "en" for kept, text in zip(latin, texts, strict=True)
    )


def _reranker_for(*texts: str) -> encoders.Reranker:
    return encoders.rerank if _are_english(*texts) else encoders.rerank_multilingual


def _read(question: str, candidates: Sequence[Candidate], texts: list[str], models: AvailableModels) -> None:
    # The reader was trained on written text, and speech comes without capitals or question marks.
    written = _as_sentence(question, "?") if asks(question) else question
    found = models.run(encoders.read, written, texts) if texts else None
    for each, text, spans in zip(candidates, texts, found or [], strict=False):
        each.spans = spans
        each.features["margin"] = spans.margin(len(each.context), len(text))


def _as_sentence(text: str, end: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".?! ") + end


def _without(question: str, words: list[str]) -> str:
    for word in words:
        question = re.sub(rf"(?i)\b{re.escape(word[:5])}\w*", "", question)
    return " ".join(question.split())
