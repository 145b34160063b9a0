"""Cuts what a reader found into passages that fit the embedder."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from assistant.search.tables import Table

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
    # The first row may be no header at all, and must be found either way.
    yield Block("; ".join(filter(None, table.header)))
    for number, cells in table.rows:
        names = table.header + [""] * (len(cells) - len(table.header))
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=True) if cell)
        yield Block(text, place=place and f"{place} {number}", apart=True)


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
