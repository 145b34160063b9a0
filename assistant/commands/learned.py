"""Understands a clause with the model that is learned from the examples, and judges how sure that is."""

import math
from dataclasses import replace
from string import Template as Formula

from assistant.commands.accounting import Account, Doubt, account_for, nearest_example
from assistant.commands.arguments import make_call
from assistant.commands.calls import Call, Circumstances, Slots, Understanding
from assistant.commands.decoder import Path, decode
from assistant.commands.examples import OUT_OF_SCOPE, Intent
from assistant.commands.follow_ups import (
    antecedent,
    at_another_time,
    completed,
    inherited,
    with_retraction,
    with_that_day,
)
from assistant.commands.lattice import POLITE_WORD_COST, Lattice, Role
from assistant.commands.model import CommandModel, IntentModel
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.sentence import Sentence
from assistant.commands.templates import Assignment, Bindings, resolve
from assistant.commands.training import anchors
from assistant.tools.registry import Registry

MAX_WORDS = 64

_MAX_INTENTS = 16
_MISSING_COST = 6.0
_MAX_ACCOUNTS, _ACCOUNT_BEAM_COST = 14, 16.0
# These say little about which intents are worth decoding, and take long to look for.
_COMMON_KINDS = {"hour_first", "stretch", "term", "known_place", "in_base", "zoned", "last_day"}
_MAX_NEAREST = 2
_TYPICAL_RATIO = 5
# What an intent costs that follows the last turn, or one before it.
_FOLLOW_UP_COST, _LATE_FOLLOW_UP_COST = -1.0, 2.0
# The talk is likely to stay with the same family of tools, or to turn to what is stored.
_SAME_FAMILY_BONUS = 1.0
_STORED_BONUS = 1.5
# What it costs to take the whole sentence for free text.
_ANY_TEXT_COST = 5.0
# By how much a reading must be cheaper than "not for the tools": to act, to act on overheard speech, to act in spite
# of a strange word, and to be offered as a guess.
_SURE_LEAD, _OVERHEARD_LEAD, _LEAD_PER_STRANGE_WORD, _GUESS_LEAD = 0.0, 1.0, 1.0, -2.0
# A change is only offered if another call is about as likely.
_RIVAL_LEAD = 0.5
# Further than this from its nearest example, a reading may be two commands run together.
_FIRM_DISTANCE = 3.0


class Matcher:
    def __init__(self, book: Phrasebook, registry: Registry) -> None:
        self._book = book
        self._registry = registry
        self._model = CommandModel(book)
        self._given: dict[str, Bindings] = {}
        # For each slot, the kind whose presence in a sentence speaks for it.
        kinds = {symbol: symbol[1:-1].rpartition(":")[2] for each in self._model.intents for symbol in each.slots}
        signs = {symbol: book.typical.get(kind, kind) for symbol, kind in kinds.items()}
        self._signs = {symbol: kind for symbol, kind in signs.items() if kind not in book.free_kinds | _COMMON_KINDS}

    def understand(self, sentence: Sentence, circumstances: Circumstances) -> Understanding:
        if not 0 < len(sentence) <= MAX_WORDS:
            return Understanding()
        lattice = Lattice(sentence, self._book, self._model, asides=not circumstances.overheard)
        paths = decode(lattice, starts := self._candidates(lattice, circumstances))
        ours = [path for path in paths if path.model.intent.tool != OUT_OF_SCOPE]
        accounts = _best_accounts(ours, sentence)
        nearest = self._nearest(starts, lattice)
        if not accounts or not (calls := self._calls(accounts[0].path, sentence, circumstances)):
            return Understanding(nearest=nearest)
        best, distance, doubts = accounts[0]
        elsewhere = [path for path in paths if path.model is self._model.out_of_scope][:1]
        lead = (
            min([_as_any_text(lattice), *(path.cost + nearest_example(path, sentence)[0] for path in elsewhere)])
            - best.cost
            - distance
        )
        changes = not best.only_reads
        if best.model.intent.asks or (changes and self._has_rival(accounts, calls, sentence, circumstances)):
            doubts.append(Doubt.UNSURE)
        if _is_sure(lead, doubts, changes, circumstances.overheard, sentence.book.word_length):
            loose = {at for arc in best.arcs if arc.role in (Role.TEXT, Role.ASIDE) for at in range(arc.start, arc.end)}
            return Understanding(calls, loose=loose, is_firm=not any(doubts) and distance < _FIRM_DISTANCE)
        is_worth_asking = (
            lead >= _GUESS_LEAD and Doubt.LEFT_OVER not in doubts and len(doubts) <= sentence.book.word_length + 1
        )
        return Understanding(guess=calls if is_worth_asking and not circumstances.overheard else [], nearest=nearest)

    def _candidates(self, lattice: Lattice, circumstances: Circumstances) -> list[Path]:
        """The intents worth decoding, each with the cost at which it starts."""
        sentence, shares = lattice.sentence, self._model.shares
        said = {symbol for arcs in lattice.arcs for arc in arcs for symbol in arc.symbols if symbol in shares}
        found = {kind for kind in set(self._signs.values()) if sentence.has(kind)}
        said |= {symbol for symbol, kind in self._signs.items() if kind in found}
        rarity = {symbol: -math.log(shares[symbol]) for symbol in said}
        lacking = {symbol for symbol in self._signs if symbol not in said and not self._is_free(symbol)}
        costs: dict[IntentModel, float] = {self._model.out_of_scope: self._model.out_of_scope.prior_cost}
        promise: dict[IntentModel, float] = {self._model.out_of_scope: math.inf}
        for model, essential in (each for key in ["", *sorted(said)] for each in self._model.triggered_by(key)):
            if model not in costs:
                costs[model] = self._start_cost(model, circumstances)
            missing = len(anchors(essential - said) | (essential & lacking))
            if costs[model] < math.inf and missing <= sentence.book.word_length:
                value = math.fsum(rarity[symbol] for symbol in essential & said) - _MISSING_COST * missing
                promise[model] = max(promise.get(model, -math.inf), value - costs[model])
        chosen = sorted(promise, key=promise.__getitem__, reverse=True)[:_MAX_INTENTS]
        return [Path(costs[model], model, self._only_reads(model.intent)) for model in chosen]

    def _is_free(self, symbol: str) -> bool:
        return symbol[1:-1].rpartition(":")[2] in self._book.free_kinds

    def _only_reads(self, intent: Intent) -> bool:
        return intent.tool == OUT_OF_SCOPE or intent.reads or self._registry[intent.tool].effect == "read"

    def _start_cost(self, model: IntentModel, circumstances: Circumstances) -> float:
        intent = model.intent
        if not self._registry.get(intent.tool) or (intent.needs and not circumstances.stored.get(intent.needs)):
            return math.inf
        if intent.follows:
            if antecedent(intent, circumstances.previous):
                return _FOLLOW_UP_COST
            return _LATE_FOLLOW_UP_COST if antecedent(intent, circumstances.earlier) else math.inf
        family = intent.tool.partition("_")[0]
        stays = any(call.tool.partition("_")[0] == family for call in circumstances.previous)
        return model.prior_cost - _SAME_FAMILY_BONUS * stays - _STORED_BONUS * bool(intent.needs)

    def _calls(self, path: Path, sentence: Sentence, circumstances: Circumstances) -> list[Call]:
        intent = path.model.intent
        last = antecedent(intent, circumstances.previous) if intent.follows else None
        earlier = last or (antecedent(intent, circumstances.earlier) if intent.follows else None)
        given = (
            ("sentence", sentence.text.strip()),
            *(inherited(intent, earlier) if earlier else ()),
            *self._set_by(intent),
        )
        slots = with_that_day(_slots(path, given), [*circumstances.earlier, *circumstances.previous])
        if earlier:
            slots = completed(slots, intent, earlier, {slot for slot, _ in path.bindings})
        if not (call := make_call(self._registry[intent.tool], slots, sentence, self._registry)):
            return []
        calls = with_retraction(call, earlier, self._registry) if earlier else [call]
        if "also" in slots:  # "At 7 and at 7:30" makes two.
            second = make_call(
                self._registry[intent.tool],
                slots | {"when": at_another_time(call, slots["also"])},
                sentence,
                self._registry,
            )
            calls = [call, second] if second and "at" in call.args else []
        return [replace(each, follows_up=bool(last)) for each in calls]

    def _set_by(self, intent: Intent) -> Bindings:
        if intent.slots not in self._given:
            parts = self._book.parse(intent.slots).walk()
            self._given[intent.slots] = tuple(part.bound[0] for part in parts if isinstance(part, Assignment))
        return self._given[intent.slots]

    def _has_rival(
        self, accounts: list[Account], calls: list[Call], sentence: Sentence, circumstances: Circumstances
    ) -> bool:
        best, *others = accounts
        close = (
            each.path
            for each in others
            if each.cost < best.cost + _RIVAL_LEAD and not each.doubts and each.distance <= best.distance
        )
        rivals = (self._calls(path, sentence, circumstances) for path in close if path.model is not best.path.model)
        return any(rival and rival != calls for rival in rivals)

    def _nearest(self, starts: list[Path], lattice: Lattice) -> list[str]:
        """The most promising tools of which the sentence has a typical word."""
        shares = self._model.shares
        said = {word for arcs in lattice.arcs for arc in arcs for word in arc.symbols if word in shares}
        near = (
            path.model.intent.tool
            for path in starts
            for word in said - self._model.little_words
            if path.model.tool.alone.get(word, 0) > _TYPICAL_RATIO * shares[word]
        )
        return [tool for tool in dict.fromkeys(near) if tool != OUT_OF_SCOPE][:_MAX_NEAREST]


def _best_accounts(paths: list[Path], sentence: Sentence) -> list[Account]:
    """The best first. An account only adds to a path's cost, so the dearer paths need none."""
    accounts: list[Account] = []
    for path in paths[:_MAX_ACCOUNTS]:
        if path.cost > (accounts[0].cost + _RIVAL_LEAD if accounts else paths[0].cost + _ACCOUNT_BEAM_COST):
            break
        if account := account_for(path, sentence):
            accounts = sorted([*accounts, account], key=lambda each: each.cost)
    return accounts


def _as_any_text(lattice: Lattice) -> float:
    """What it costs to take all but the politeness for free text."""
    sentence = lattice.sentence
    first, last = sentence.starts[0], max(sentence.starts[0], sentence.ends[0])
    return _ANY_TEXT_COST + POLITE_WORD_COST * (len(sentence) - last + first) + lattice.foreign_text_cost(first, last)


def _is_sure(lead: float, doubts: list[Doubt], changes: bool, overheard: bool, word_length: int) -> bool:
    if not doubts:
        return lead >= (_OVERHEARD_LEAD if overheard else _SURE_LEAD)
    is_harmless = not overheard and max(doubts) <= (Doubt.IDLE_WORD if changes else Doubt.STRANGE_WORD)
    return is_harmless and lead >= _SURE_LEAD + _LEAD_PER_STRANGE_WORD * len(doubts) / word_length


def _slots(path: Path, given: Bindings) -> Slots:
    """Text that a time has cut in two is joined again: "phone Sam [at 5] about the lease"."""
    # A heading's formula is made of slots, so it comes after them.
    formulas = tuple(binding for binding in given if isinstance(binding[1], Formula))
    slots = resolve(tuple(binding for binding in given if binding not in formulas) + path.bindings + formulas)
    if more := slots.pop("more", ""):
        joined_slot = "title" if "title" in slots else "text"
        text = slots.get(joined_slot, "")
        slots[joined_slot] = f"{text}{' ' * (text[-1:].isascii() and more[0].isascii())}{more}".strip()
    return slots
