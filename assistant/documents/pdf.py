"""Reads a PDF's pages, with what was typed into its forms and annotations."""

import functools
import logging
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assistant.documents.files import Unreadable, check_count
from assistant.documents.passages import Block
from assistant.documents.plain import unwrapped
from assistant.locales import in_any_language

MAX_PDF_PAGES = 5000

# A scanned page may still have its number, or a stamp, as text.
_LEAST_PAGE_CHARACTERS = 20
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)[-\u00ad\u2010] *\n *([^\W\d_A-Z]+)")
# Radicals and ligatures look like the characters that they stand for, and fonts mix them up.
_LOOKALIKE = re.compile("[\u2e80-\u2fdf\uf900-\ufb06]")
_HIDDEN_FLAG = 2
_RECOGNISE = "text recognition (OCR)"


def read_pdf(path: Path) -> Iterator[Block]:
    from pypdf import PdfReader

    # It logs each flaw that it works around.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pages = PdfReader(path).pages
    check_count(path, len(pages), MAX_PDF_PAGES, "pages")
    texts = [_text_of(page) for page in pages]
    if not any(text.strip() for text in texts):
        raise Unreadable(path, f"it has no text, only pictures; run it through {_RECOGNISE}")
    written = set(re.findall(r"\w+(?:-\w+)*", _BROKEN_WORD.sub(" ", "\n".join(texts)).lower()))
    scanned = []
    for number, (page, text) in enumerate(zip(pages, texts, strict=True), 1):
        lines = _BROKEN_WORD.sub(lambda found: _rejoined(found[1], found[2], written), text).splitlines()
        yield Block(unwrapped(lines), place=f"page {number}")
        if len(text.strip()) < _LEAST_PAGE_CHARACTERS and page.images:
            scanned.append(number)
    if scanned:
        which = f"pages {_ranges(scanned)} are pictures" if len(scanned) > 1 else f"page {scanned[0]} is a picture"
        yield Block("", left_out=f"{which}; run it through {_RECOGNISE}")


def _text_of(page: Any) -> str:
    """A form's value follows the label that is printed on its line."""
    printed: list[tuple[float, float, str]] = []

    def note_position(text: str, matrix: list[float], text_matrix: list[float], *_: object) -> None:
        x, y = text_matrix[4:]
        if text.strip():
            at = (x * matrix[0] + y * matrix[2] + matrix[4], x * matrix[1] + y * matrix[3] + matrix[5])
            printed.append((*at, text.strip()))

    text = page.extract_text(visitor_text=note_position)
    added = []
    for annotation in (each.get_object() for each in page.annotations or ()):
        if not isinstance(annotation, dict) or _entry(annotation, "/F", 0) & _HIDDEN_FLAG:
            continue
        if annotation.get("/Subtype") not in ("/Widget", "/Link", "/Popup"):
            added.append(str(_entry(annotation, "/Contents")))
        elif value := _value_of(annotation):
            left, bottom, _, top = map(float, _entry(annotation, "/Rect", [0] * 4))
            beside = [(x, label) for x, y, label in printed if x < left and bottom - 3 <= y <= top]
            name = _entry(annotation, "/TU") or _entry(annotation, "/T")
            # A tick box has its label on either side, so only its own name is safe.
            label = max(beside)[1] if beside and _entry(annotation, "/FT") != "/Btn" else str(name)
            added.append(f"{label.rstrip(':：_. ')}: {value}")
            text = re.sub(rf"(?m)^{re.escape(label)} *$\n?", "", text, count=1)
    return _LOOKALIKE.sub(lambda found: _ordinary(found[0]), "\n\n".join([text, *added]))


def _value_of(field: dict[str, Any]) -> str:
    value = _entry(field, "/V")
    # Each button of a group has the group's value, but only one is switched on.
    if field.get("/AS") == "/Off" or value == "/Off" or not isinstance(value, str | list):
        return ""
    shown = {each[0]: each[1] for each in _entry(field, "/Opt", []) if isinstance(each, list)}
    values = [str(shown.get(each, each)) for each in (value if isinstance(value, list) else [value])]
    return ", ".join(each.removeprefix("/") if _entry(field, "/FT") == "/Btn" else each for each in values)


def _entry(annotation: Any, key: str, default: Any = "") -> Any:
    """A form's widget takes what it lacks from its field."""
    for holder in (annotation, annotation["/Parent"] if "/Parent" in annotation else {}):  # noqa: SIM401
        if key in holder:
            return holder[key]
    return default


def _rejoined(start: str, end: str, written: set[str]) -> str:
    """The hyphen stays in a compound such as "part-time", as far as the rest of the file and a short list tell."""
    first, second = start.lower(), end.lower()
    is_compound = f"{first}-{second}" in written or first in in_any_language("documents", "compound_starts")
    return f"{start}-{end}" if is_compound and first + second not in written else start + end


@functools.cache
def _ordinary(character: str) -> str:
    # Unicode's own normalisation leaves the simplified radicals alone.
    radicals = dict(map(tuple, in_any_language("documents", "radicals")))
    return str(radicals.get(character) or unicodedata.normalize("NFKC", character))


def _ranges(numbers: list[int]) -> str:
    """Such as "2-4, 7"."""
    present = set(numbers)
    starts, ends = ([each for each in numbers if each + step not in present] for step in (-1, 1))
    return ", ".join(f"{start}-{end}" if end > start else str(start) for start, end in zip(starts, ends, strict=True))
