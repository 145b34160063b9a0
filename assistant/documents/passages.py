"""Cuts what a reader found into passages that fit the embedder."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from assistant.documents.tables import Table

# About the 128 tokens that the embedder reads, in English and in Chinese alike.
PASSAGE_BYTES = 600
_MAX_HEADING_CHARACTERS = 150
_SENTENCE = re.compile(r".{1,400}?(?:[.!?](?:\s+|$)|[。！？；\n]|$)|.{1,200}\s|.{1,200}", re.DOTALL)


@dataclass(frozen=True)
class Block:
    """A paragraph, a page or a row. `place` cites it where a heading cannot; one that is `apart` joins no other."""

    text: str
    heading_level: int = 0
    place: str = ""
    apart: bool = False
    headings: tuple[str, ...] = ()


def passages_of(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each passage has the headings above it, and crosses none."""
    current = None
    for block in _under_headings(blocks):
        for piece in _pieces(block.text):
            joins = current and (current.headings, current.place) == (block.headings, block.place)
            if current and joins and not (block.apart or current.apart) and fits(f"{current.text}\n{piece}"):
                current = replace(current, text=f"{current.text}\n{piece}")
                continue
            if current:
                yield current
            current = replace(block, text=piece)
    if current:
        yield current


def table_blocks(table: Table, place: str = "") -> Iterator[Block]:
    """Each cell beside its column's name, so that a row can be understood alone. `place` gets the row's number."""
    yield from (Block(title) for title in table.titles)
    header, rows = table.header, table.rows
    first_cells = list(zip(header, rows[0][1], strict=False)) if rows else []
    if not rows or any(_is_value(above) and _shape(above) == _shape(below) for above, below in first_cells):
        header, rows = [], [(table.header_number, header), *rows]
    elif len(header) < 3 and not any(_is_value(below) for _, below in first_cells):
        # In a list or a glossary the first row may be an entry like the others, and must be found either way.
        yield Block("; ".join(filter(None, header)))
    for number, cells in rows:
        named = zip(itertools.chain(header, itertools.repeat("")), cells, strict=False)
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)
        yield Block(text, place=place and f"{place} {number}", apart=True)


def _is_value(cell: str) -> bool:
    """A number, a date or the like. Years also head columns."""
    return bool(re.fullmatch(r"[\W\d]*\d[\W\d]*", cell)) and not re.fullmatch(r"(19|20)\d\d", cell)


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def fits(text: str) -> bool:
    return len(text.encode(errors="replace")) <= PASSAGE_BYTES


def _under_headings(blocks: Iterable[Block]) -> Iterator[Block]:
    outline: dict[int, str] = {}
    bare_level = 0
    for block in blocks:
        text = "\n".join(filter(None, (" ".join(line.split()) for line in block.text.splitlines())))
        if not text:
            continue
        if not block.heading_level or len(text) > _MAX_HEADING_CHARACTERS:
            bare_level = 0
            yield replace(block, text=text, headings=tuple(outline.values()))
            continue
        # A heading with nothing under it is all there is to find.
        if bare_level >= block.heading_level:
            yield Block(outline[bare_level], headings=tuple(outline.values()))
        bare_level = block.heading_level
        outline = {level: each for level, each in outline.items() if level < bare_level}
        outline[bare_level] = text.replace("\n", " ")
    if bare_level:
        yield Block(outline[bare_level], headings=tuple(outline.values()))


def sentences(text: str) -> list[str]:
    """Pieces that join to the text again. One without an end is cut at a space, or anywhere."""
    return _SENTENCE.findall(text)


def _pieces(text: str) -> Iterator[str]:
    piece = ""
    for sentence in sentences(text):
        if piece.strip() and not fits(piece + sentence):
            yield piece.strip()
            piece = ""
        piece += sentence
    if piece.strip():
        yield piece.strip()
