"""Readers of HTML and Markdown files, which have headings, paragraphs and tables."""

import re
from html.parser import HTMLParser
from pathlib import Path

from assistant.documents.files import check_count, read_text
from assistant.documents.passages import MAX_TERM_CHARACTERS, Block
from assistant.documents.tables import MAX_COLUMNS, Merged, grid_blocks

# The parsers hold a whole file, at many times its size.
MAX_TAGS = 2_000_000
MAX_MARKDOWN_LINES = 200_000

_HEADING_LEVELS = {f"h{level}": level for level in range(1, 7)}
_UNSEEN_TAGS = {"script", "style", "template", "noscript", "svg", "nav"}
_BLOCK_TAGS = {
    *_HEADING_LEVELS, "address", "article", "aside", "blockquote", "body", "br", "dd", "div", "dl", "dt", "figcaption",
    "footer", "header", "hr", "li", "main", "p", "pre", "section", "summary", "title",
}  # fmt: skip
_FRONT_MATTER = re.compile(r"\s*---\n((?:.*\n){1,50}?)---\n")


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


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[Block] = []
        self._text: list[str] = []
        self._rows: list[list[str]] = []
        # For each column, the text that reaches down into it and the last row that it reaches.
        self._from_above: dict[int, tuple[str, int]] = {}
        # The columns and rows that the open cell spans.
        self._span: tuple[int, int] | None = None
        self._level = 0
        self._term = ""
        self._in_term = False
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
            self._term = "" if self._level else self._term
        elif tag in ("tr", "td", "th"):
            self._end_cell()
            if tag == "tr" or not self._rows:
                self._rows.append([])
            self._fill_from_above()
            if tag != "tr":
                self._rows[-1].append("")
                self._span = (_span(attrs, "colspan"), _span(attrs, "rowspan"))
        elif tag == "br" and self._level:
            self._text.append(" ")
        elif tag in _BLOCK_TAGS:
            self._end_text()
            self._preformatted |= tag == "pre"
            if tag in ("dt", "dd"):
                # Several terms in a row share what follows.
                self._term = self._term if self._in_term or tag == "dd" else ""
                self._in_term = tag == "dt"

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            self._unseen = "" if tag == self._unseen else self._unseen
        elif tag == "table":
            self._end_table()
        elif tag in _BLOCK_TAGS - {"br"}:
            self._end_text()
            self._preformatted &= tag != "pre"
            if tag == "dl":
                self._blocks.append(Block(self._term if self._in_term else ""))
                self._term, self._in_term = "", False

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._text.append(data if self._preformatted else data.replace("\n", " "))

    def _end_text(self) -> None:
        text = "".join(self._text).strip()
        self._text = []
        if text and self._span:
            self._rows[-1][-1] += f" {text}"
        elif text and self._in_term and not self._level and len(self._term + text) < MAX_TERM_CHARACTERS:
            self._term = ", ".join(filter(None, [self._term, text]))
        elif text:
            self._blocks.append(Block(text, self._level, term=self._term))
            self._level = 0

    def _end_cell(self) -> None:
        """A merged cell's text stands in each place that it covers."""
        self._end_text()
        if self._span:
            (columns, rows), row, self._span = self._span, self._rows[-1], None
            row += [Merged(row[-1])] * min(columns - 1, MAX_COLUMNS - len(row))
            for column in range(max(0, len(row) - columns), min(len(row), MAX_COLUMNS)) if rows > 1 else ():
                self._from_above[column] = (row[column], len(self._rows) + rows - 1)
            self._fill_from_above()

    def _fill_from_above(self) -> None:
        row = self._rows[-1]
        while (above := self._from_above.get(len(row))) and above[1] >= len(self._rows):
            row.append(above[0])

    def _end_table(self) -> None:
        self._end_cell()
        self._blocks += grid_blocks(self._rows)
        self._rows, self._from_above = [], {}


def _span(attributes: list[tuple[str, str | None]], name: str) -> int:
    span = dict(attributes).get(name) or ""
    return int(span) if re.fullmatch("[1-9][0-9]{0,2}", span) else 1
