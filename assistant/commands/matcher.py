"""Understands a clause with the trigram models of the examples, and judges how sure that is."""

from assistant.commands.accounting import Account, Doubt, account_for, nearest_example
from assistant.commands.calls import Call, Circumstances, Understanding
from assistant.commands.decoder import Path, decode
from assistant.commands.lattice import POLITE_WORD_COST, Lattice, Role
from assistant.commands.meaning import calls_of
from assistant.commands.model import CommandModel
from assistant.commands.phrasebook import Phrasebook
from assistant.commands.sentence import Sentence
from assistant.commands.shortlist import Likelihood, Shortlist
from assistant.tools.registry import Registry

_MAX_ACCOUNTS, _ACCOUNT_BEAM_COST = 14, 16.0
# What it costs, besides its words, to take the whole sentence for free text.
_ANY_TEXT_COST = 5.0
# A reading's lead is how much cheaper it is than "not for the tools". It needs these leads to be acted on, to be acted
# on when overheard, for each strange word that is let pass, and to be offered as a guess.
_SURE_LEAD, _OVERHEARD_LEAD, _LEAD_PER_STRANGE_WORD, _GUESS_LEAD = 0.0, 1.0, 1.0, -2.0
# A change is only offered if another call comes this close to it.
_RIVAL_LEAD = 0.5
# Further than this from its nearest example, a reading may be two commands run together, and its free text anything.
_FIRM_DISTANCE = 3.0
_GUESS_DISTANCE = 6.0


class Matcher:
    def __init__(self, book: Phrasebook, registry: Registry) -> None:
        self._book = book
        self._registry = registry
        self._model = CommandModel(book)
        self._shortlist = Shortlist(book, self._model, registry)

    def understand(self, sentence: Sentence, circumstances: Circumstances, likelihood: Likelihood) -> Understanding:
        if not (costs := self._shortlist.possible(circumstances, likelihood)):
            return Understanding()
        lattice = Lattice(sentence, self._book, self._model, asides=not circumstances.overheard)
        paths = decode(lattice, self._shortlist.starts(lattice, costs))
        accounts = _best_accounts([path for path in paths if path.model is not self._model.out_of_scope], sentence)
        if accounts and (calls := self._calls(accounts[0].path, sentence, circumstances)):
            best = accounts[0]
            if best.path.model.intent.asks or self._has_rival(accounts, calls, sentence, circumstances):
                best.doubts.append(Doubt.UNSURE)
            lead = self._cost_out_of_scope(lattice, paths) - best.path.cost - best.distance
            if _is_sure(best, lead, sentence, circumstances.overheard):
                free = (arc for arc in best.path.arcs if arc.role in (Role.TEXT, Role.ASIDE))
                loose = {at for arc in free for at in range(arc.start, arc.end)}
                is_firm = not any(best.doubts) and best.distance < _FIRM_DISTANCE
                return Understanding(calls, loose=loose, is_firm=is_firm)
            if _is_worth_asking(best, lead, sentence) and not circumstances.overheard:
                return Understanding(guess=calls, is_firm=not best.path.model.intent.asks)
        return Understanding()

    def _calls(self, path: Path, sentence: Sentence, circumstances: Circumstances) -> list[Call]:
        return calls_of(path.model.intent, path.bindings, sentence, circumstances, self._registry)

    def _cost_out_of_scope(self, lattice: Lattice, paths: list[Path]) -> float:
        """As something that the examples of other requests have, or as any text between its polite words."""
        sentence = lattice.sentence
        first, last = sentence.starts[0], max(sentence.starts[0], sentence.ends[0])
        polite = POLITE_WORD_COST * (len(sentence) - last + first)
        cost = _ANY_TEXT_COST + polite + lattice.foreign_text_cost(first, last)
        other = next((path for path in paths if path.model is self._model.out_of_scope), None)
        return min(cost, other.cost + nearest_example(other, sentence).distance) if other else cost

    def _has_rival(
        self, accounts: list[Account], calls: list[Call], sentence: Sentence, circumstances: Circumstances
    ) -> bool:
        """Whether a change is about as likely to be another one."""
        best, *others = accounts
        for other in () if best.path.only_reads else others:
            is_close = other.cost < best.cost + _RIVAL_LEAD and other.distance <= best.distance and not other.doubts
            if is_close and other.path.model is not best.path.model:
                rival = self._calls(other.path, sentence, circumstances)
                if rival and rival != calls:
                    return True
        return False


def _best_accounts(paths: list[Path], sentence: Sentence) -> list[Account]:
    """The best first. An account only adds to a path's cost, so the dearer paths need none."""
    accounts: list[Account] = []
    for path in paths[:_MAX_ACCOUNTS]:
        if path.cost > (accounts[0].cost + _RIVAL_LEAD if accounts else paths[0].cost + _ACCOUNT_BEAM_COST):
            break
        if account := account_for(path, sentence):
            accounts = sorted([*accounts, account], key=lambda each: each.cost)
    return accounts


def _is_sure(best: Account, lead: float, sentence: Sentence, overheard: bool) -> bool:
    if not best.doubts:
        return lead >= (_OVERHEARD_LEAD if overheard else _SURE_LEAD)
    needed = _SURE_LEAD + _LEAD_PER_STRANGE_WORD * len(best.doubts) / sentence.book.word_length
    return not overheard and max(best.doubts) <= Doubt.bearable(best.path.only_reads) and lead >= needed


def _is_worth_asking(best: Account, lead: float, sentence: Sentence) -> bool:
    has_text = any(arc.role is Role.TEXT for arc in best.path.arcs)
    is_near = best.distance < (_FIRM_DISTANCE if has_text else _GUESS_DISTANCE)
    has_few_doubts = Doubt.LEFT_OVER not in best.doubts and len(best.doubts) <= sentence.book.word_length + 1
    return lead >= _GUESS_LEAD and is_near and has_few_doubts
