"""Whether a hit answers the question, or is merely the nearest row."""

from assistant.search.index import Hit
from assistant.search.terms import query_terms


def answers(query: str, hit: Hit) -> bool:
    coverage = len(hit.terms) / len(query_terms(query))
    return coverage > 0.6 or (hit.cosine or 0) > 0.6 or (hit.logit or -10) > 2
