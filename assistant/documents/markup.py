"""Readers of HTML, Markdown and Word files, which have headings, paragraphs and tables."""

import re
import zipfile
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

from assistant.documents.files import check_archive, check_count, read_text
from assistant.documents.passages import Block, table_blocks
from assistant.documents.tables import table_of

# The parsers hold a whole file, at many times its size.
MAX_TAGS = 2_000_000
MAX_MARKDOWN_LINES = 200_000

_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN_TAGS = {"script", "style", "template", "noscript", "svg", "nav"}
_BLOCK_TAGS = {
    *_HEADING_LEVELS, "address", "article", "aside", "blockquote", "body", "br", "dd", "div", "dt", "figcaption",
    "footer", "header", "hr", "li", "main", "p", "pre", "section", "summary", "title",
}  # fmt: skip
_FRONT_MATTER = re.compile(r"\s*---\n((?:.*\n){1,50}?)---\n")
# A cell with a paragraph's worth of text shows a table that only lays out a page.
_MAX_HEADER_CELL_CHARACTERS = 80


def read_html(path: Path) -> list[Block]:
    text = read_text(path)
    check_count(path, text.count("<"), MAX_TAGS, "tags")
    return _Page.blocks_of(text)


def read_markdown(path: Path) -> list[Block]:
    from markdown_it import MarkdownIt

    text = read_text(path)
    check_count(path, text.count("\n"), MAX_MARKDOWN_LINES, "lines")
    # Markdown would take the last line of front matter for a heading.
    if front := _FRONT_MATTER.match(text):
        text = f"{front[1]}\n{text[front.end() :]}"
    return _Page.blocks_of(MarkdownIt().enable("table").render(text))


def read_docx(path: Path) -> Iterator[Block]:
    check_archive(path)
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if re.fullmatch(r"word/(document\d?|styles|footnotes)\.xml", name)]
        sources = {Path(name).stem.rstrip("0123456789"): archive.read(name) for name in names}
    check_count(path, sum(source.count(b"<") for source in sources.values()), MAX_TAGS, "tags")
    parts = {name: ElementTree.fromstring(source) for name, source in sources.items()}
    levels = {_attribute(style, "styleId"): _level(style) for style in parts.get("styles", ())}
    yield from _word_blocks(parts["document"], levels)
    if notes := [block for block in _word_blocks(parts.get("footnotes", ElementTree.Element("")), {}) if block.text]:
        yield from (Block("Footnotes", heading_level=1), *notes)


def _grid_blocks(rows: list[list[str]]) -> Iterator[Block]:
    table = table_of(enumerate(rows, 1))
    if table.rows and max(map(len, table.header)) <= _MAX_HEADER_CELL_CHARACTERS:
        return table_blocks(table)
    return (Block(" ".join(row)) for row in rows)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[Block] = []
        self._text: list[str] = []
        self._rows: list[list[str]] = []
        self._level = 0
        self._unseen = ""
        self._preformatted = False

    @classmethod
    def blocks_of(cls, html: str) -> list[Block]:
        page = cls()
        # Browsers take "<![" for the start of a comment, where this parser may give up. A last tag flushes the text
        # in place of close(), whose time is quadratic in what was left open.
        page.feed(html.replace("<![", "<!") + "<p>")
        page._end_table()
        return page._blocks

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unseen or tag in _UNSEEN_TAGS:
            self._unseen = self._unseen or tag
        elif tag == "table" or tag in _HEADING_LEVELS:
            self._end_table()
            self._level = _HEADING_LEVELS.get(tag, 0)
        elif tag in ("tr", "td", "th"):
            self._end_text()
            if tag == "tr" or not self._rows:
                self._rows.append([])
            if tag != "tr":
                span = dict(attrs).get("colspan") or ""
                self._rows[-1] += [""] * (int(span) if re.fullmatch("[1-9][0-9]?", span) else 1)
        elif tag == "br" and self._level:
            self._text.append(" ")
        elif tag in _BLOCK_TAGS:
            self._end_text()
            self._preformatted |= tag == "pre"

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            self._unseen = "" if tag == self._unseen else self._unseen
        elif tag == "table":
            self._end_table()
        elif tag in _BLOCK_TAGS - {"br"}:
            self._end_text()
            self._preformatted &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._text.append(data if self._preformatted else data.replace("\n", " "))

    def _end_text(self) -> None:
        text = "".join(self._text).strip()
        self._text = []
        if text and self._rows and self._rows[-1]:
            self._rows[-1][-1] += f" {text}"
        elif text:
            self._blocks.append(Block(text, self._level))
            self._level = 0

    def _end_table(self) -> None:
        self._end_text()
        self._blocks += _grid_blocks(self._rows)
        self._rows = []


def _word_blocks(parent: ElementTree.Element, levels: dict[str, int]) -> Iterator[Block]:
    for element in parent:
        if _name(element) == "p":
            style = _attribute(element.find("{*}pPr/{*}pStyle"), "val")
            yield Block(_word_text(element), _level(element) or levels.get(style, 0))
        elif _name(element) == "tbl":
            rows = element.iterfind("{*}tr")
            yield from _grid_blocks([[_word_text(cell) for cell in row.iterfind("{*}tc")] for row in rows])
        else:
            yield from _word_blocks(element, levels)


def _word_text(element: ElementTree.Element) -> str:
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


def _level(style_or_paragraph: ElementTree.Element) -> int:
    """Style ids are translated with Word's language, but names and outline levels are not."""
    name = _attribute(style_or_paragraph.find("{*}name"), "val").lower()
    if named := re.fullmatch(r"heading ([1-9])|title", name):
        return int(named[1] or 0) + 1
    outline = _attribute(style_or_paragraph.find("{*}pPr/{*}outlineLvl"), "val")
    return int(outline) + 2 if re.fullmatch("[0-8]", outline) else 0


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: ElementTree.Element | None, name: str) -> str:
    """In any namespace: strict and transitional Word files differ in theirs."""
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), "")
