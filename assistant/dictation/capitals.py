"""Changes the case of a word that has come to start a sentence, or no longer starts one."""

import re

# A rule leaves one of these private characters before the word.
UPPER, LOWER = "\ue000", "\ue001"

# Headings make many nouns about as common with a capital as without.
_NAME_MARGIN = 1.0
_MARKED = re.compile(f"([{UPPER}{LOWER}])([^\\W\\d_]*)(?=([\\w.]*@|\\.\\w)?)")


def resolved(text: str) -> str:
    return _MARKED.sub(_recased, text)


def _recased(match: re.Match[str]) -> str:
    mark, word, address = match.groups()
    if address or not (word.islower() or word.istitle()):
        return word  # Such as iPhone and NASA.
    if mark == UPPER:
        return word.capitalize()
    return word if word.islower() or is_name(word) else word.lower()


def is_name(word: str) -> bool:
    """Whether the word is mostly written with a capital. Without the text model to ask, every long word may be."""
    from assistant.retrieval.encoders import commonness

    capital, small = commonness(word.capitalize()), commonness(word.lower())
    return word == "I" or (len(word) > 3 if capital is None or small is None else capital > small + _NAME_MARGIN)
