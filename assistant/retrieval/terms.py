"""The words that text is indexed and searched by. SQLite stems them."""

import functools
import re
import sqlite3
import threading
import unicodedata

from assistant.locales import in_any_language, pattern
from assistant.text import CJK, words

MAX_QUERY_TERMS = 48

_TOKEN = re.compile(rf"([{CJK}]+)|([^\W_{CJK}]+)")
_ASCII_SEPARATORS = {code: " " for code in range(128) if not chr(code).isalnum()}
_FILLER = re.compile(pattern("retrieval", "dropped"))
_STOP_WORDS = frozenset(in_any_language("retrieval", "stop_words"))
_UNSPACED_STOP_WORDS = re.compile(pattern("retrieval", "unspaced_stop_words"))
_PLAIN_FORMS = {form: forms[0] for forms in map(str.split, in_any_language("retrieval", "same_word")) for form in forms}
_stemming = threading.Lock()


def index_terms(text: str) -> str:
    """Chinese has no spaces, so each character and each pair of characters is a term."""
    folded = _folded(text)
    if folded.isascii():
        terms = folded.translate(_ASCII_SEPARATORS).split()
        return " ".join(map(_PLAIN_FORMS.get, terms, terms))
    terms = []
    for run, word in _TOKEN.findall(folded):
        terms += [*run, *_pairs(run)] if run else [_PLAIN_FORMS.get(word, word)]
    return " ".join(terms)


def content_words(text: str) -> list[str]:
    """The words that carry meaning, once each. A Chinese one is whatever stands between two function words."""
    tokens = _TOKEN.findall(_UNSPACED_STOP_WORDS.sub(" ", _folded(text)))
    return list(dict.fromkeys(run or _PLAIN_FORMS.get(word, word) for run, word in tokens if word not in _STOP_WORDS))


def query_terms(query: str) -> list[str]:
    """Letters and digits only, so nothing in a query is FTS5 syntax. Stop words count if there is nothing else."""
    terms = [term for word in content_words(query) for term in word_terms(word)]
    # A Chinese word may hold a character that is a stop word by itself.
    lone = set(terms)
    terms += [pair for run, _ in _TOKEN.findall(_folded(query)) for pair in _pairs(run) if lone & set(pair)]
    return list(dict.fromkeys(terms or index_terms(query).split()))[:MAX_QUERY_TERMS]


def holds_all(text: str, query: str) -> bool:
    """For text that is in no index: whether it has each word of the query that carries meaning."""
    held = set(map(stem, index_terms(text).split()))
    terms = [term for word in content_words(query) for term in word_terms(word)]
    return bool(terms) and held.issuperset(map(stem, terms))


def is_phrase(text: str, name: str) -> bool:
    """Whether the whole text is one of that list in `words/retrieval.toml`."""
    return bool(re.fullmatch(pattern("retrieval", name), "".join(words(text))))


def word_terms(word: str) -> list[str]:
    return (_pairs(word) if is_cjk(word) else []) or [word]


@functools.lru_cache(maxsize=50_000)
def stem(term: str) -> str:
    """As the full-text indexes stem it."""
    if not term.isascii() or not term.isalpha():
        return term
    with _stemming, _stemmer() as connection:
        connection.execute("INSERT INTO word VALUES (?)", [term])
        stemmed = connection.execute("SELECT term FROM stems").fetchone()[0]
        connection.rollback()
    return str(stemmed)


@functools.cache
def _stemmer() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    connection.execute("CREATE VIRTUAL TABLE word USING fts5 (text, tokenize = porter)")
    connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (word, row)")
    return connection


def is_cjk(word: str) -> bool:
    return bool(re.match(f"[{CJK}]", word))


def _pairs(run: str) -> list[str]:
    return [run[start : start + 2] for start in range(len(run) - 1)]


def _folded(text: str) -> str:
    return _FILLER.sub("", unicodedata.normalize("NFKC", text).casefold())
