"""Cuts what a reader found into passages that fit the embedder."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from assistant.text import ends_sentence, sentences

# About the 128 tokens that the embedder reads, in English and in Chinese alike.
PASSAGE_BYTES = 600
_MAX_HEADING_CHARACTERS = 150
MAX_TERM_CHARACTERS = 90
MAX_PASSAGES = 200_000
_MAX_UNIT_CHARACTERS = 300
# A sentence without an end is cut at a space, or anywhere.
_PART_OF_SENTENCE = re.compile(r".{1,400}$|.{1,200}[\s,;，；]|.{1,200}", re.DOTALL)


@dataclass(frozen=True)
class Block:
    """A paragraph, a page or a row."""

    text: str
    heading_level: int = 0
    # Cites it where a heading cannot, as "page 3" does.
    place: str = ""
    # It joins no other block.
    apart: bool = False
    # What it explains, in a list of options or definitions.
    term: str = ""
    headings: tuple[str, ...] = ()
    # In a block without text: what of the file could not be read.
    left_out: str = ""


def passages_of(blocks: Iterable[Block]) -> Iterator[Block]:
    """Each passage has the headings above it, and crosses none."""
    current = None
    for block in _under_headings(blocks):
        if block.left_out:
            yield block
        for piece in _pieces(block.text):
            joins = current and (current.headings, current.place) == (block.headings, block.place)
            if current and joins and not (block.apart or current.apart) and fits(f"{current.text}\n{piece}"):
                current = replace(current, text=f"{current.text}\n{piece}")
                continue
            # A line that ends in a colon stays with the command or the list that it introduces.
            before, _, lead = current.text.rpartition("\n") if current else ("", "", "")
            if current and joins and before and leads_in(lead) and not block.apart and fits(f"{lead}\n{piece}"):
                current, piece = replace(current, text=before), f"{lead}\n{piece}"
            if current:
                yield current
            current = replace(block, text=piece)
    if current:
        yield current


def leads_in(text: str) -> bool:
    return text.rstrip().endswith((":", "："))


def short_sentences(text: str) -> list[str]:
    """Pieces that join to the text again."""
    return [part for sentence in sentences(text) for part in _PART_OF_SENTENCE.findall(sentence)]


def answer_units(text: str) -> list[str]:
    """The least that an answer quotes: a sentence, or one that ends in a colon with the lines that it introduces."""
    units: list[str] = []
    introduced = False
    for piece in short_sentences(text):
        is_line = (
            introduced and not ends_sentence(piece) and not leads_in(piece) and len(units[-1]) < _MAX_UNIT_CHARACTERS
        )
        if units and (not piece.strip() or is_line or leads_in(units[-1])):
            units[-1] += piece
        else:
            units.append(piece)
            introduced = leads_in(piece)
    return units


def fits(text: str) -> bool:
    return len(text.encode(errors="replace")) <= PASSAGE_BYTES


def _under_headings(blocks: Iterable[Block]) -> Iterator[Block]:
    outline: dict[int, str] = {}
    bare_level, term = 0, ""
    for block in blocks:
        text = "\n".join(filter(None, (" ".join(line.split()) for line in block.text.splitlines())))
        if block.left_out:
            yield block
        if not text:
            continue
        if not block.heading_level or len(text) > _MAX_HEADING_CHARACTERS:
            bare_level = 0
            text, term = text if block.term in ("", term) else f"{block.term}: {text}", block.term
            yield replace(block, text=text, headings=(*outline.values(), *filter(None, [term])))
            continue
        # A heading with nothing under it is all there is to find.
        if bare_level >= block.heading_level:
            yield Block(outline[bare_level], headings=tuple(outline.values()))
        bare_level = block.heading_level
        outline = {level: each for level, each in outline.items() if level < bare_level}
        outline[bare_level] = text.replace("\n", " ")
    if bare_level:
        yield Block(outline[bare_level], headings=tuple(outline.values()))


def _pieces(text: str) -> Iterator[str]:
    piece = ""
    for sentence in short_sentences(text):
        if piece.strip() and not fits(piece + sentence):
            yield piece.strip()
            piece = ""
        piece += sentence
    if piece.strip():
        yield piece.strip()
