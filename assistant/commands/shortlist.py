"""Chooses the few intents that are worth decoding a sentence for."""

import math
from collections.abc import Callable

from assistant.commands.calls import Circumstances
from assistant.commands.decoder import Path
from assistant.commands.examples import OUT_OF_SCOPE, Intent
from assistant.commands.follow_ups import antecedent
from assistant.commands.lattice import Lattice
from assistant.commands.model import CommandModel, IntentModel
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.training import anchors
from assistant.tools.registry import Registry

_MAX_INTENTS = 18
_MISSING_COST = 6.0
# These say little about a sentence, and take long to look for.
_COMMON_KINDS = {"hour_first", "stretch", "term", "known_place", "in_base", "zoned", "last_day"}
# What an intent costs that follows the last turn, or one before it.
_FOLLOW_UP_COST, _LATE_FOLLOW_UP_COST = -1.0, 2.0
# The talk is likely to stay with the same family of tools, or to turn to what is stored.
_SAME_FAMILY_BONUS, _STORED_BONUS = 1.0, 1.5
# An intent that the classifier finds less likely than this is not meant.
_MIN_LIKELIHOOD = 0.04

Likelihood = Callable[[Intent], float]


class Shortlist:
    def __init__(self, book: Phrasebook, model: CommandModel, registry: Registry) -> None:
        self._model = model
        self._registry = registry
        kinds = {symbol: symbol[1:-1].rpartition(":")[2] for each in model.intents for symbol in each.slots}
        signs = {symbol: book.typical.get(kind, kind) for symbol, kind in kinds.items()}
        # For each slot, the kind whose presence in a sentence speaks for it.
        self._signs = {symbol: kind for symbol, kind in signs.items() if kind not in book.free_kinds | _COMMON_KINDS}
        self._values = {symbol for symbol in self._signs if kinds[symbol] not in book.free_kinds}

    def possible(self, circumstances: Circumstances, likelihood: Likelihood) -> dict[IntentModel, float]:
        """The intents that may be meant, each with what it costs before any word."""
        costs = {model: self._start_cost(model, circumstances) for model in self._model.intents}
        return {
            model: cost
            for model, cost in costs.items()
            if cost < math.inf
            and (_is_beyond_classifier(model.intent, cost) or likelihood(model.intent) > _MIN_LIKELIHOOD)
        }

    def starts(self, lattice: Lattice, possible: dict[IntentModel, float]) -> list[Path]:
        """An empty path for each, the most promising first: the one whose example has the most of what was said."""
        found = {kind for kind in set(self._signs.values()) if lattice.sentence.has(kind)}
        said = self._words(lattice) | {symbol for symbol, kind in self._signs.items() if kind in found}
        rarity = {symbol: -math.log(self._model.shares[symbol]) for symbol in said}
        costs = possible | {self._model.out_of_scope: self._model.out_of_scope.prior_cost}
        promise = {self._model.out_of_scope: math.inf}
        for model, essential in (each for key in ["", *sorted(said)] for each in self._model.triggered_by(key)):
            if model in possible:
                lacking = essential - said
                missing = len(anchors(lacking) | (lacking & self._values))
                if missing <= lattice.sentence.book.word_length:
                    value = math.fsum(rarity[symbol] for symbol in essential & said) - _MISSING_COST * missing
                    promise[model] = max(promise.get(model, -math.inf), value - costs[model])
        chosen = sorted(promise, key=promise.__getitem__, reverse=True)[:_MAX_INTENTS]
        return [Path(costs[model], model, self._only_reads(model)) for model in chosen]

    def _words(self, lattice: Lattice) -> set[str]:
        return {word for arcs in lattice.arcs for arc in arcs for word in arc.symbols if word in self._model.shares}

    def _only_reads(self, model: IntentModel) -> bool:
        intent = model.intent
        return intent.tool == OUT_OF_SCOPE or intent.reads or self._registry[intent.tool].effect == "read"

    def _start_cost(self, model: IntentModel, circumstances: Circumstances) -> float:
        """Infinite if the intent cannot be meant now."""
        intent = model.intent
        if not self._registry.built_in(intent.tool) or (intent.needs and not circumstances.stored.get(intent.needs)):
            return math.inf
        if intent.follows:
            if antecedent(intent, circumstances.previous):
                return _FOLLOW_UP_COST
            return _LATE_FOLLOW_UP_COST if antecedent(intent, circumstances.earlier) else math.inf
        family = intent.tool.partition("_")[0]
        stays = any(call.tool.partition("_")[0] == family for call in circumstances.previous)
        return model.prior_cost - _SAME_FAMILY_BONUS * stays - _STORED_BONUS * bool(intent.needs)


def _is_beyond_classifier(intent: Intent, cost: float) -> bool:
    """It knows neither what runs or rings, nor the turns before the last. Yet any words could be one more item."""
    return bool(intent.needs) or (cost == _LATE_FOLLOW_UP_COST and not intent.tool.endswith("_add"))
