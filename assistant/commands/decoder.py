"""Finds the likeliest ways through a lattice, for several intents at once: a beam search."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from assistant.commands.lattice import Arc, Lattice, Role
from assistant.commands.model import IntentModel
from assistant.commands.moments import has_rival_times
from assistant.commands.templates import Bindings
from assistant.commands.training import END, START, is_placed

_BEAM_COST = 17.0
_BEAM_WIDTH = 60


class Path(NamedTuple):
    """One intent's way through the first words of a sentence."""

    cost: float
    model: IntentModel
    only_reads: bool
    before_last: str = START
    last: str = START
    arcs: tuple[Arc, ...] = ()
    slots: frozenset[str] = frozenset()
    # The role of the last arc that had a symbol.
    role: Role = Role.WORD

    @property
    def bindings(self) -> Bindings:
        return tuple(binding for arc in self.arcs for binding in arc.bindings)

    @property
    def symbols(self) -> list[str]:
        return [symbol for arc in self.arcs for symbol in arc.symbols]


def decode(lattice: Lattice, starts: Iterable[Path]) -> list[Path]:
    """The whole paths, the cheapest first."""
    count = len(lattice.sentence)
    reached: list[dict[object, Path]] = [{} for _ in range(count + 1)]
    reached[0] = {path.model: path for path in starts}
    for position in range(count):
        paths = sorted(reached[position].values(), key=lambda path: path.cost)[: _BEAM_WIDTH if position else None]
        for path in paths:
            if path.cost > paths[0].cost + _BEAM_COST:
                break
            for arc in _next_arcs(path, lattice, position):
                _extend(path, arc, reached[arc.end])
    return sorted(filter(None, map(_finished, reached[count].values())), key=lambda path: path.cost)


def _next_arcs(path: Path, lattice: Lattice, position: int) -> Iterator[Arc]:
    model, count = path.model, len(lattice.sentence)
    following = model.own.after.get(path.last, {})
    # Free text ends only where an example goes on, so that none of its words is taken for a part of the command.
    is_in_text = path.role is Role.TEXT
    is_set_off = lattice.sentence.tokens[position].after_pause
    for arc in lattice.arcs[position]:
        if arc.role is Role.WORD:
            if not is_in_text or arc.symbols[0] in following:
                yield arc
        elif arc.role is Role.UNKNOWN:
            if not is_in_text:
                yield arc
        elif arc.role is Role.ASKING:
            if path.only_reads:
                yield arc
        elif arc.role is Role.FILLER:
            if (
                not is_in_text
                or is_set_off
                or path.last.endswith("name}")
                or lattice.sentence.match("closing_text", position)
            ):
                yield arc
        elif path.last == START or arc.end == count:
            yield arc
    after_filler = bool(path.arcs) and path.arcs[-1].role in (Role.FILLER, Role.UNKNOWN) and not is_set_off
    for symbol in model.slots:
        is_expected = symbol in following
        if is_expected or not (is_in_text or is_placed(symbol)):
            slot = _slot_of(symbol)
            if slot not in path.slots or slot in model.repeated:
                for arc in lattice.slot_arcs(symbol, position):
                    if arc.role is not Role.TEXT or (is_expected and not after_filler):
                        yield arc


def _extend(path: Path, arc: Arc, reached: dict[object, Path]) -> None:
    cost, model, before_last, last, slots = path.cost + arc.cost, path.model, path.before_last, path.last, path.slots
    for symbol in arc.symbols:
        cost += model.cost(before_last, last, symbol)
        before_last, last = last, symbol
    if arc.role in (Role.VALUE, Role.TEXT):
        if "when" in slots and has_rival_times(path.bindings + arc.bindings):
            return
        slots |= {_slot_of(last)}
    key = (model, before_last, last, slots)
    if key not in reached or cost < reached[key].cost:
        role = arc.role if arc.symbols else path.role
        reached[key] = Path(cost, model, path.only_reads, before_last, last, (*path.arcs, arc), slots, role)


def _finished(path: Path) -> Path | None:
    if path.last == START or (path.role is Role.TEXT and not path.model.own.has_seen(path.last, END)):
        return None
    return path._replace(cost=path.cost + path.model.cost(path.before_last, path.last, END))


def _slot_of(symbol: str) -> str:
    return symbol[1:-1].partition(":")[0]
