"""Reads plain text and reStructuredText, whose structure is in their underlines, indents and line lengths."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from assistant.documents.files import read_text
from assistant.documents.passages import MAX_TERM_CHARACTERS, Block
from assistant.text import CJK, ends_sentence

_BLANK_LINES = re.compile(r"\n(?: *\n)+")
_RULE = re.compile(r"""\s*([-=~^*#+_"'`])\1{2,}\s*""")
_MARKED_HEADING = re.compile(r"(={1,5}|#{2,5}) +(\S.*?)[ =#]*")
_ITEM = re.compile(r"\s*(?:[-*+•·]\s|\(?(?:\d+|[a-z#])[.)]\s|\$ |>>> |\d+[-/:]\d+[-/:]\d)")
_MARKUP = re.compile(
    r"``|^\+$|^\s*\.\. (?:_.*|(?:code|code-block|highlight|image|contents)::.*)$|^\s*\.\. |(?<=:):$",
    re.M,
)
# Lines shorter than this were ended on purpose. A Chinese character is two columns wide.
_LEAST_WRAPPED_COLUMNS = 45
_WIDE = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uff60]")


def read_plain(path: Path) -> Iterator[Block]:
    paragraphs = [
        part for each in _BLANK_LINES.split(read_text(path).expandtabs().strip("\n")) for part in _entries(each)
    ]
    levels: dict[str, int] = {}
    term, term_indent = "", 0
    for lines, following in itertools.pairwise([*paragraphs, [""]]):
        heading, style, body = _section(lines)
        if heading:
            term = ""
            yield Block(_unmarked(heading), heading_level=levels.setdefault(style, len(levels) + 1))
        if not body:
            continue
        term = term if _indent(body[0]) > term_indent else ""
        if defined := _terms_of(body, following[0]):
            term = _unmarked(", ".join(" ".join(each.split()).removeprefix("* ").rstrip(":") for each in defined))
            term_indent = _indent(body[0])
        yield Block(unwrapped(_unmarked("\n".join(body[len(defined) :])).split("\n")), term=term)


def unwrapped(lines: list[str]) -> str:
    """Joins the lines that only end because the next word did not fit."""
    widths = [len(line.rstrip()) + len(_WIDE.findall(line)) for line in lines]
    full = max(max(widths, default=0) * 0.8, _LEAST_WRAPPED_COLUMNS)
    pieces = []
    for width, line, following in zip(widths, lines, [*lines[1:], ""], strict=False):
        line, rest = line.strip(), following.strip()
        continues = rest[:1].islower() and len(line.split()) > 4 and not ends_sentence(line)
        if not rest or _ITEM.match(rest) or not (width + len(rest.partition(" ")[0]) >= full or continues):
            pieces.append(f"{line}\n")
        else:
            pieces.append(line if _WIDE.match(line[-1:]) and _WIDE.match(rest) else f"{line} ")
    return "".join(pieces)


def _entries(paragraph: str) -> Iterator[list[str]]:
    """Its lines, cut before each term of a list of options that has no blank lines between its entries."""
    lines, start = paragraph.split("\n"), 0
    for place in range(2, len(lines) - 1):
        if _indent(lines[place - 1]) > _indent(lines[place]) == _indent(lines[0]) and _terms_of(
            lines[place : place + 4], ""
        ):
            yield lines[start:place]
            start = place
    yield lines[start:]


def _section(lines: list[str]) -> tuple[str, str, list[str]]:
    """The heading that opens a paragraph, if any, its style, and the lines under it."""
    if marked := _MARKED_HEADING.fullmatch(lines[0]):
        return marked[2], marked[1], lines[1:]
    overlined = len(lines) > 2 and bool(_RULE.fullmatch(lines[0])) and lines[0] == lines[2]
    title, underline = [*lines[overlined:], ""][:2]
    is_heading = _RULE.fullmatch(underline) and abs(len(underline.strip()) - len(title.strip())) <= len(title) + 2
    body = [line for line in lines[overlined + 2 if is_heading else 0 :] if not _RULE.fullmatch(line)]
    if is_heading:
        return title, underline.strip()[0] * (1 + overlined), body
    if len(body) == 1 and re.fullmatch(r"[A-Z][A-Z &/-]{3,40}", body[0]):
        return body[0], "capitals", []
    return "", "", body


def _terms_of(lines: list[str], next_line: str) -> list[str]:
    """The short lines, such as an option's names, that the indented text below them explains."""
    indent = _indent(lines[0])
    terms = list(itertools.takewhile(lambda line: _indent(line) == indent, lines))
    below = [*lines[len(terms) :], next_line][0]
    is_short = len(terms) <= 3 and sum(len(each.strip()) for each in terms) <= MAX_TERM_CHARACTERS
    leads_in = (
        terms[-1].rstrip().endswith((":", ",")) and len(" ".join(terms).split()) > 3 and terms[0].lstrip()[:1].isupper()
    )
    # An item of a list goes on just under its own text, where an explanation is set further in.
    is_wrapped_item = (item := _ITEM.match(terms[-1])) and _indent(below) <= item.end()
    is_prose = (
        leads_in or ends_sentence(terms[-1]) or is_wrapped_item or terms[0].lstrip().startswith(("..", "$", ">>>"))
    )
    return (
        terms
        if is_short and not is_prose and terms[0].strip() and _indent(below) > indent and not _RULE.fullmatch(below)
        else []
    )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip()) if line.strip() else 0


def _unmarked(text: str) -> str:
    return _MARKUP.sub("", text)
