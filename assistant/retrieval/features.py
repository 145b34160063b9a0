"""The numbers that the fitted score weighs. One that needs a model is left out where the model cannot be had."""

import itertools
import math
import re
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from assistant.locales import language_of
from assistant.retrieval import encoders
from assistant.retrieval.alignment import AlignedQuestion
from assistant.retrieval.available import AvailableModels
from assistant.retrieval.overlap import Overlap, asks, is_personal, plainly, with_people_of, wordings_of

Features = dict[str, float]

# The models' time grows with the text. A Chinese character takes about as long as four letters.
_COMPARED_BYTES = {True: 6000, False: 3000}
_KEPT_PASSAGES = 2
# A passage this far behind the best one is not worth the reader's time.
_KEPT_MARGINS = {"closeness": 2.0, "logit": 4.0}
# What the other passages are taken to score where there are few.
_USUAL = {"closeness": 6.0, "logit": -6.0}
_MOST_ABOVE_USUAL = 8.0
# These add up to a passage's closeness, which only has to choose the passages for the fitted score.
_CLOSENESS = {"similarity": 12.0, "sentence_cosine": 5.0, "cosine": 2.0, "lacks_name": -1.5}
# The first stage's order breaks near ties.
_COST_PER_PLACE = {"closeness": 0.04, "logit": 0.2}
_LEAST_SENTENCE_MARGIN = -15.0
# About what a word scores against itself in another sentence.
_SAME_WORD = 0.9
_STATEMENT_CHARACTERS = 800
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")


@dataclass
class Candidate:
    """A text that may answer, with what the first stage knows of it; see `index.Hit`."""

    text: str
    # The file's name and the headings above a passage.
    context: str = ""
    cosine: float | None = None
    coverage: float = 0.0
    lead: float | None = None
    # The parts of a passage that can be quoted. They join to its text.
    sentences: Sequence[str] = ()
    features: Features = field(default_factory=dict)
    # What the models found for each sentence while they judged the whole.
    sentence_features: list[Features] = field(default_factory=list)

    @property
    def heading(self) -> str:
        return self.context.partition(" > ")[2]

    @property
    def whole(self) -> str:
        return f"{self.context}. {self.text}" if self.context else self.text

    @property
    def sentence_bounds(self) -> list[tuple[int, int]]:
        """In `whole`."""
        start = len(self.whole) - len(self.text)
        return list(itertools.pairwise(itertools.accumulate(map(len, self.sentences), initial=start)))


def describe_statements(asked: str, candidates: Sequence[Candidate], models: AvailableModels) -> None:
    """Sets the features of short facts, where one word may tell an answer from a lookalike."""
    for each in candidates:
        text = each.text[:_STATEMENT_CHARACTERS]
        question = with_people_of(text, plainly(asked))
        overlap = Overlap.of(question, text)
        each.features = overlap.features() | {"lead": each.lead or 0.0, "no_rivals": float(each.lead is None)}
        if (vectors := models.run(encoders.embed, [text])) is not None:
            each.features["cosine"] = float(vectors[0] @ encoders.embed_query(question, models.progress))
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
    """Adds what the English models find, which takes longer than all the rest."""
    english = [each for each in candidates if _are_english(asked, each.text)]
    texts = [each.text[:_STATEMENT_CHARACTERS] for each in english]
    if not english or not (tokens := models.run(encoders.embed_tokens, [asked, *texts])):
        return
    question = AlignedQuestion.of(asked, tokens[0])
    for each, text, told in zip(english, texts, tokens[1:], strict=True):
        things = Overlap.of(with_people_of(text, asked), text).missing_things
        likeness = (question.similarity(told.vectors, {word: 1}) for word in things if word in question.words)
        each.features["thing_similarity"] = min(likeness, default=_SAME_WORD)
        each.features["english_cosine"] = question.cosine(told.vectors)
    for wording in wordings_of(asked):
        read = models.run(encoders.read_closely, _as_written(wording), [_as_sentence(text, ".") for text in texts])
        for each, text, spans in zip(english, texts, read or [], strict=False):
            each.features["margin"] = max(spans.margin(0, len(text)), each.features.get("margin", -math.inf))


def describe_passages(
    question: str, rarities: Mapping[str, float], candidates: Sequence[Candidate], models: AvailableModels
) -> list[Candidate]:
    """Sets the features of the few passages that the models like best, and returns those."""
    if not candidates:
        return []
    is_english = _are_english(question, candidates[0].text)
    kept = _affordable(question, candidates, is_english)
    for each in kept:
        each.features = Overlap.of(question, each.whole).features()
        each.features |= {"coverage": each.coverage, "first_found": float(each is candidates[0])}
        each.features |= {"personal": float(is_personal(question)), "length": math.log(len(rarities) + 1)}
        each.features |= {} if each.cosine is None else {"cosine": each.cosine}
        each.sentence_features = [{} for _ in each.sentences]
    # The reranker adds nothing to the alignment, so it only stands in for it.
    if is_english and _align(question, rarities, kept, models):
        kept = _best_by("closeness", kept)
        _read_passages(question, kept, models)
    elif (logits := models.run(_reranker_for(question, kept[0].text), question, [e.whole for e in kept])) is not None:
        for each, logit in zip(kept, logits.tolist(), strict=True):
            each.features["logit"] = logit
        kept = _best_by("logit", kept)
    for each in kept[:_KEPT_PASSAGES]:
        each.features["other_heading"] = Overlap.of(question, each.context).features()["other_kind"]
    return kept[:_KEPT_PASSAGES]


def describe_sentences(question: str, passage: Candidate, models: AvailableModels) -> list[Features]:
    """Each number is given as how far the sentence is behind the best one in that respect."""
    described = [dict(each) for each in passage.sentence_features]
    for features, sentence in zip(described, passage.sentences, strict=True):
        overlap = Overlap.of(question, sentence)
        features |= {"share": overlap.share, "has_kind": 1 - overlap.features()["lacks_kind"]}
    if "logit" in passage.features:
        texts = [each.strip() for each in passage.sentences]
        if (logits := models.run(_reranker_for(question, passage.text), question, texts)) is not None:
            for features, logit in zip(described, logits.tolist(), strict=True):
                features["logit"] = logit
    best = {name: max(each[name] for each in described) for name in described[0]}
    return [{name: max(each[name] - best[name], _LEAST_SENTENCE_MARGIN) for name in best} for each in described]


def _affordable(question: str, candidates: Sequence[Candidate], is_english: bool) -> list[Candidate]:
    kept: list[Candidate] = []
    spent = 0
    for each in candidates:
        is_copy = any(each.text == other.text and each.heading == other.heading for other in kept)
        if spent < _COMPARED_BYTES[is_english] and not is_copy and (not is_english or _are_english(each.text)):
            kept.append(each)
            spent += len((each.whole if is_english else question + each.whole).encode())
    return kept


def _align(asked: str, rarities: Mapping[str, float], passages: Sequence[Candidate], models: AvailableModels) -> bool:
    if not (tokens := models.run(encoders.embed_tokens, [asked, *(each.whole for each in passages)])):
        return False
    question = AlignedQuestion.of(asked, tokens[0])
    for each, told in zip(passages, tokens[1:], strict=True):
        for features, bounds in zip(each.sentence_features, each.sentence_bounds, strict=True):
            vectors = told.between(*bounds)
            features |= {"similarity": question.similarity(vectors, rarities), "cosine": question.cosine(vectors)}
        each.features["similarity"] = question.similarity(told.vectors, rarities)
        each.features["sentence_cosine"] = max(features["cosine"] for features in each.sentence_features)
        # A passage that waits for its vector has only the English embedder's.
        each.features.setdefault("cosine", question.cosine(told.vectors))
        each.features["closeness"] = sum(weight * each.features[name] for name, weight in _CLOSENESS.items())
    return True


def _best_by(name: str, passages: list[Candidate]) -> list[Candidate]:
    """The leaders in that feature, which learn how they stand among the rest."""
    values = [each.features[name] for each in passages]
    usual = statistics.median([*sorted(values)[:-1], _USUAL[name]])
    for each, value in zip(passages, values, strict=True):
        each.features |= {"behind_best": max(values) - value, "above_usual": min(value - usual, _MOST_ABOVE_USUAL)}
    ranked = sorted(enumerate(passages), key=lambda each: _COST_PER_PLACE[name] * each[0] - each[1].features[name])
    return [each for _, each in ranked if each.features["behind_best"] < _KEPT_MARGINS[name]][:_KEPT_PASSAGES]


def _read_passages(question: str, passages: Sequence[Candidate], models: AvailableModels) -> None:
    read = models.run(encoders.read, _as_written(question), [each.whole for each in passages])
    for each, spans in zip(passages, read or [], strict=False):
        for features, bounds in zip(each.sentence_features, each.sentence_bounds, strict=True):
            features["margin"] = spans.margin(*bounds)
        each.features["margin"] = max(features["margin"] for features in each.sentence_features)


def _are_english(*texts: str) -> bool:
    """Near enough for the English models: a name in another script does no harm in a paragraph."""
    latin = [_OTHER_SCRIPT.sub("", text) for text in texts]
    return all(
        len(kept) >= 0.95 * len(text) and language_of(kept) == "en" for kept, text in zip(latin, texts, strict=True)
    )


def _reranker_for(*texts: str) -> encoders.Reranker:
    return encoders.rerank if _are_english(*texts) else encoders.rerank_multilingual


def _as_written(question: str) -> str:
    """The readers were trained on written text, and speech comes without capitals or question marks."""
    return _as_sentence(question, "?") if asks(question) else question


def _as_sentence(text: str, end: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".?! ") + end


def _without(question: str, words: list[str]) -> str:
    for word in words:
        question = re.sub(rf"(?i)\b{re.escape(word[:5])}\w*", "", question)
    return " ".join(question.split())
