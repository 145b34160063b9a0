"""Text as words that remember where they stood. Each Chinese character is a word."""

import functools
import re
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

from assistant.text import HAN

Words = tuple[str, ...]

# One character for one, so that positions still point into the user's own text.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("’‘−–×÷", "''--*/")
_TOKEN = re.compile(
    rf"""(?P<word>[aApP]\.[mM]\b\.?
        | [a-zA-ZÀ-ɏ]+(?:'[a-zA-Z]+)?
        | (?:(?:[0-9]{{1,2}},[0-9]{{2}}|[0-9]{{1,3}})(?:,[0-9]{{3}})+(?![0-9])|[0-9]+)(?:\.[0-9]+)? | (?<!\w)\.[0-9]+
        | (?<=[0-9]):(?=[0-9]) | (?<!\S)[~.](?=\.?/)
        | (?<![a-zA-Z])-(?=\ ?[-(.0-9]) )
      | (?P<pause>[,.;:!?。、…—\n] | (?<=[{HAN}])[\ \u3000]+(?=[{HAN}]))
      | [-"'“”「」『』《》·~_]
      | (?P<sign>\S)""",
    re.VERBOSE,
)
_SEAM = re.compile(rf"(?<=[{HAN}])\0+|\0+(?=[{HAN}])")


class Token(NamedTuple):
    word: str
    start: int
    end: int
    after_pause: bool


def tokenize(text: str) -> list[Token]:
    """Lower-case words, numerals and signs. Punctuation only marks the word after it, as a space in Chinese does."""
    tokens = []
    after_pause = False
    for found in _TOKEN.finditer(text.translate(_PLAIN)):
        if (kind := found.lastgroup) == "pause":
            after_pause = True
        elif kind:
            if not (word := found[0].lower()).isalpha():
                word = word.replace(".", "") if word[0].isalpha() else word.replace(",", "")
            elif not word.isascii():
                word = _simplified(word)
            tokens.append(Token(word, found.start(), found.end(), after_pause))
            after_pause = False
    return tokens


@functools.lru_cache(maxsize=8192)
def _simplified(word: str) -> str:
    """A traditional Chinese character as phrases write it. GB 2312 has the simplified ones, which need no table."""
    return word if len(word) > 1 or word.encode("gb2312", "ignore") else str(_converter().convert(word))


@functools.cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def joined(*pieces: str) -> str:
    """With spaces between them, but none that would be a pause."""
    return _SEAM.sub("", "\0".join(pieces)).replace("\0", " ")


def words_of(text: str) -> Words:
    """The words of a piece of a phrase. There, a lone "-" or ":" stands for the sign between numerals."""
    if text.strip() in ("-", ":"):
        return (text.strip(),)
    if text.isascii() and "".join(text.split()).isalpha():
        return tuple(text.lower().split())
    return tuple(token.word for token in tokenize(text))


class Spelling:
    """Replaces other spellings by the one that phrases use. A word spelled as nothing is a filler."""

    def __init__(self, *tables: Iterable[tuple[str, str]]) -> None:
        self._by_first_word: dict[str, list[tuple[Words, Words]]] = {}
        for usual, others in chain(*tables):
            for other in map(words_of, others.split("|")):
                if other:
                    self._by_first_word.setdefault(other[0], []).append((other, words_of(usual)))

    def tokens(self, text: str) -> list[Token]:
        written = tokenize(text)
        words = tuple([token.word for token in written])
        tokens: list[Token] = []
        done = 0
        for index in [index for index, word in enumerate(words) if word in self._by_first_word]:
            if index < done:
                continue
            first = written[index]
            other, usual = self._variant(words, index)
            if not usual and text[first.start : first.end].isupper():  # "ER" is no hesitation.
                usual = other
            tokens += written[done:index]
            done = index + len(other)
            end = written[done - 1].end
            tokens += [Token(word, first.start, end, first.after_pause and not n) for n, word in enumerate(usual)]
        return tokens + written[done:]

    def words(self, text: str) -> Words:
        words = words_of(text)
        if self._by_first_word.keys().isdisjoint(words):
            return words
        return tuple(token.word for token in self.tokens(text))

    def _variant(self, words: Words, index: int) -> tuple[Words, Words]:
        for other, usual in self._by_first_word.get(words[index], ()):
            if words[index : index + len(other)] == other:
                return other, usual
        return (words[index],), (words[index],)
