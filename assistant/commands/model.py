"""How likely a symbol is after the two before it, for each intent: a trigram model, learned from the examples.

It is counts and plain arithmetic, so it needs no download and decides alike on every processor. It is trained when
first needed, and kept beside the models.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from assistant.commands import training
from assistant.commands.examples import OUT_OF_SCOPE, Intent, example_files, read_examples
from assistant.commands.phrasebook import Phrasebook, folder_of
from assistant.commands.tokens import Words, words_of
from assistant.commands.trained import trained
from assistant.commands.training import START, anchors, is_slot

# Costs are negative natural logarithms of probabilities.
# A word that a tool's examples lack costs more than free text does, however common it is elsewhere.
_STRANGE_WORD_COST = 9.0
_UNKNOWN_SHARE, _COMMON_SHARE = 2e-5, 4e-4
_PRIOR_WEIGHT = 0.6
_NO_ROW: dict[str, float] = {}

Shares = dict[str, float]


class Outline(NamedTuple):
    """One example: each pair of neighbours that it can have, and the sets of symbols that it cannot do without."""

    pairs: frozenset[str]
    # Each with its keyword: the word of it that is most typical of the tool.
    essentials: list[tuple[str, frozenset[str]]]


class Bigrams:
    """The share of each symbol, alone and after each other symbol."""

    def __init__(self, alone: Shares, after: dict[str, Shares]) -> None:
        self.alone = alone
        self.after = after

    def has_seen(self, last: str, symbol: str) -> bool:
        return symbol in self.after.get(last, _NO_ROW)


class IntentModel:
    """One intent's examples. Where they are silent, those of its tool speak, and then those of the language."""

    def __init__(self, heading: str, saved: dict[str, Any], tool: "SavedBigrams", language: "SavedBigrams") -> None:
        self.intent = Intent.of(heading)
        self.prior_cost: float = saved["prior_cost"]
        self.alone: Shares = saved["alone"]
        self.slots = [symbol for symbol in self.alone if is_slot(symbol)]
        self.repeated = set(saved["repeated"])
        self._saved, self._tool, self._language = saved, tool, language
        self._costs: dict[tuple[str, str, str], float] = {}

    @cached_property
    def own(self) -> Bigrams:
        return Bigrams(self.alone, self._tables["after"])

    @property
    def tool(self) -> Bigrams:
        return self._tool.bigrams

    @cached_property
    def outlines(self) -> list[Outline]:
        saved = self._tables["outlines"]
        return [Outline(frozenset(pairs), [(key, frozenset(each)) for key, each in sets]) for pairs, sets in saved]

    def is_common(self, word: str) -> bool:
        """Whether the examples of the language often have the word, so that it means something to some tool."""
        return self._language.bigrams.alone.get(word, 0) > _COMMON_SHARE

    def has_seen(self, before_last: str, last: str, symbol: str) -> bool:
        return symbol in self._tables["trigrams"].get(f"{before_last} {last}", _NO_ROW)

    def cost(self, before_last: str, last: str, symbol: str) -> float:
        key = (before_last, last, symbol if symbol in self._language.bigrams.alone else "")
        if (cost := self._costs.get(key)) is None:
            cost = -math.log(self._probability(*key))
            if symbol not in self.tool.alone and self.intent.tool != OUT_OF_SCOPE:
                cost = max(cost, _STRANGE_WORD_COST)
            if last in self.alone:  # Only these recur often enough, and their number is bounded.
                self._costs[key] = cost
        return cost

    def _probability(self, before_last: str, last: str, symbol: str) -> float:
        language, tool = self._language.bigrams, self.tool
        probability = 0.6 * self.alone.get(symbol, 0) + 0.25 * tool.alone.get(symbol, 0)
        probability += 0.15 * language.alone.get(symbol, _UNKNOWN_SHARE)
        rows = language.after.get(last), tool.after.get(last), self.own.after.get(last)
        trigrams = self._tables["trigrams"].get(f"{before_last} {last}")
        for row, trust in zip((*rows, trigrams), (0.25, 0.4, 0.6, 0.45), strict=True):
            if row:
                probability += trust * (row.get(symbol, 0) - probability)
        return probability

    @cached_property
    def _tables(self) -> dict[str, Any]:
        return dict(json.loads(self._saved["tables"]))


class SavedBigrams:
    """Bigrams that are decoded when first needed, as a sentence needs those of only a few tools."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def bigrams(self) -> Bigrams:
        return Bigrams(*json.loads(self._text))


class CommandModel:
    """Every intent of a language."""

    def __init__(self, book: Phrasebook) -> None:
        saved = _trained(book)
        language, tools = (
            SavedBigrams(saved["language"]),
            {tool: SavedBigrams(text) for tool, text in saved["tools"].items()},
        )
        self.shares = language.bigrams.alone
        self.intents = [
            IntentModel(heading, each, tools[heading.split()[1]], language)
            for heading, each in saved["intents"].items()
        ]
        self.out_of_scope = next(each for each in self.intents if each.intent.tool == OUT_OF_SCOPE)
        self._triggers: dict[str, str] = saved["triggers"]
        self._triggered: dict[str, list[tuple[IntentModel, frozenset[str]]]] = {}
        self.little_words = book.first_words("little_word")
        self.synonyms: dict[str, list[tuple[Words, Words]]] = defaultdict(list)
        for usual, others in book.synonyms.items():
            for other in map(book.spelling.words, others.split("|")):
                self.synonyms[other[0]].append((other, words_of(usual)))

    def triggered_by(self, keyword: str) -> list[tuple[IntentModel, frozenset[str]]]:
        """The essentials that have this keyword, each with its intent. Those that are only slots have none: ""."""
        if keyword in self._triggers and keyword not in self._triggered:
            saved = json.loads(self._triggers[keyword])
            self._triggered[keyword] = [(self.intents[index], frozenset(symbols)) for index, symbols in saved]
        return self._triggered.get(keyword, [])


def _trained(book: Phrasebook) -> dict[str, Any]:
    sources = [*example_files(book.language), folder_of(book.language) / "phrases.toml"]
    sources += [Path(__file__), Path(training.__file__)]
    # The bundled phrasing alone is trained on, so that homes with words of their own can share the result.
    saved = trained(f"{book.language}-trigrams", sources, lambda: _encoded(_train(Phrasebook(book.language))).encode())
    return dict(json.loads(saved))


def _train(book: Phrasebook) -> dict[str, Any]:
    learned = training.train(read_examples(book), book.first_words("optional_word"))
    counts = defaultdict(list)
    for heading, each in learned.items():
        counts[Intent.of(heading).tool].append(each["counts"])
    tools = {tool: _bigrams(tables) for tool, tables in counts.items()}
    language = _bigrams(each["counts"] for each in learned.values())
    weights = {heading: sum(each["counts"][f"{START} {START}"].values()) for heading, each in learned.items()}
    intents, triggers = {}, defaultdict(set)
    for index, (heading, each) in enumerate(learned.items()):
        typical = {symbol: share / language[0][symbol] for symbol, share in tools[Intent.of(heading).tool][0].items()}
        outlines = [
            (pairs, [(max(sorted(anchors(symbols)), key=typical.__getitem__, default=""), symbols) for symbols in sets])
            for pairs, sets in each["outlines"]
        ]
        for keyword, symbols in (essential for _, essentials in outlines for essential in essentials):
            triggers[keyword].add((index, tuple(symbols)))
        alone, after = _bigrams([each["counts"]])
        trigrams = {pair: _shares(row) for pair, row in each["counts"].items()}
        intents[heading] = {
            "prior_cost": -_PRIOR_WEIGHT * math.log(weights[heading] / sum(weights.values())),
            "alone": alone,
            "repeated": sorted(set(each["repeated"])),
            "tables": _encoded({"after": after, "trigrams": trigrams, "outlines": outlines}),
        }
    return {
        "intents": intents,
        "tools": {tool: _encoded(bigrams) for tool, bigrams in tools.items()},
        "language": _encoded(language),
        "triggers": {keyword: _encoded(sorted(essentials)) for keyword, essentials in triggers.items()},
    }


def _bigrams(tables: Iterable[dict[str, Shares]]) -> tuple[Shares, dict[str, Shares]]:
    alone: Shares = defaultdict(float)
    after: dict[str, Shares] = defaultdict(lambda: defaultdict(float))
    for pair, row in (entry for table in tables for entry in table.items()):
        following = after[pair.partition(" ")[2]]
        for symbol, count in row.items():
            alone[symbol] += count
            following[symbol] += count
    return _shares(alone), {last: _shares(row) for last, row in after.items()}


def _shares(counts: Shares) -> Shares:
    total = sum(counts.values())
    return {symbol: float(f"{count / total:.3g}") for symbol, count in counts.items()}


def _encoded(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
