"""Whether a hit answers the question, or is merely the nearest row."""

from dataclasses import dataclass

from assistant.search.terms import query_terms


@dataclass(frozen=True)
class Hit:
    """`terms` are the query's that the row holds. `cosine` and `logit` are None without their model's verdict."""

    id: int
    text: str
    score: float
    terms: frozenset[str]
    cosine: float | None
    logit: float | None = None


def passing(query, hits):
    return [
        hit
        for hit in hits
        if len(hit.terms) / len(query_terms(query)) > 0.6 or (hit.cosine or 0) > 0.6 or (hit.logit or -10) > 2
    ]
