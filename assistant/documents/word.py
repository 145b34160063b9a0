"""Reads Word files: the body with its headings and tables, then the notes, headers and footers."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring

from assistant.documents.files import check_archive, check_count
from assistant.documents.markup import MAX_TAGS
from assistant.documents.passages import Block
from assistant.documents.tables import MAX_COLUMNS, Merged, grid_blocks

# The parts beside the body, with the heading that each is cited by.
_OTHER_PARTS = {
    "footnotes": "Footnotes", "endnotes": "Endnotes", "header": "Header", "footer": "Footer", "comments": "Comments",
}  # fmt: skip
_PART = re.compile(rf"word/(document|styles|{'|'.join(_OTHER_PARTS)})\d*\.xml")


def read_docx(path: Path) -> Iterator[Block]:
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        sources = [(found[1], archive.read(found[0])) for found in map(_PART.fullmatch, archive.namelist()) if found]
    check_count(path, sum(source.count(b"<") for _, source in sources), MAX_TAGS, "tags")
    parts = [(name, fromstring(source)) for name, source in sources]
    levels = {_attribute(style, "styleId"): _level(style) for style in dict(parts).get("styles", ())}
    yield from _word_blocks(dict(parts)["document"], levels)
    for kind, heading in _OTHER_PARTS.items():
        # Odd and even pages often have the same header.
        blocks = dict.fromkeys(block for name, part in parts if name == kind for block in _word_blocks(part, {}))
        if any(block.text.strip() for block in blocks):
            yield from (Block(heading, heading_level=1), *blocks)


def _grid(table: Element) -> list[list[str]]:
    """A merged cell's text stands in each place that it covers."""
    rows: list[list[str]] = []
    for row in table.iterfind("{*}tr"):
        cells = [""] * _number(row.find("{*}trPr/{*}gridBefore"), 0)
        for cell in row.iterfind("{*}tc"):
            text = _word_text(cell)
            if _continues(cell, "vMerge") and rows and len(rows[-1]) > len(cells):
                text = rows[-1][len(cells)]
            elif _continues(cell, "hMerge") and cells:
                text = Merged(cells[-1])
            cells += [text, *[Merged(text)] * (_number(cell.find("{*}tcPr/{*}gridSpan"), 1) - 1)]
            del cells[MAX_COLUMNS:]
        rows.append(cells)
    return rows


def _continues(cell: Element, merge: str) -> bool:
    mark = cell.find(f"{{*}}tcPr/{{*}}{merge}")
    return mark is not None and _attribute(mark, "val") != "restart"


def _number(element: Element | None, default: int) -> int:
    value = _attribute(element, "val")
    return int(value) if re.fullmatch("[0-9]{1,2}", value) else default


def _word_blocks(parent: Element, levels: dict[str, int]) -> Iterator[Block]:
    for element in parent:
        if _name(element) == "p":
            style = _attribute(element.find("{*}pPr/{*}pStyle"), "val")
            yield Block(_word_text(element), _level(element) or levels.get(style, 0))
        elif _name(element) == "tbl":
            yield from grid_blocks(_grid(element))
        else:
            yield from _word_blocks(element, levels)


def _word_text(element: Element) -> str:
    match _name(element):
        case "t":
            return element.text or ""
        case "tab" | "br" | "cr":
            return " "
        case "noBreakHyphen":
            return "-"
        # A drawing's text is stored twice, and so is text that was moved with changes tracked.
        case "Fallback" | "moveFrom":
            return ""
    return "".join(map(_word_text, element)) + (" " if _name(element) == "p" else "")


def _level(style_or_paragraph: Element) -> int:
    """Style ids are translated with Word's language, but names and outline levels are not."""
    name = _attribute(style_or_paragraph.find("{*}name"), "val").lower()
    if named := re.fullmatch(r"heading ([1-9])|title", name):
        return int(named[1] or 0) + 1
    outline = _attribute(style_or_paragraph.find("{*}pPr/{*}outlineLvl"), "val")
    return int(outline) + 2 if re.fullmatch("[0-8]", outline) else 0


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: Element | None, name: str) -> str:
    """In any namespace: strict and transitional Word files differ in theirs."""
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), "")
