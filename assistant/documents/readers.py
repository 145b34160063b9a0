"""Turns a file of any supported kind into passages."""

import itertools
import logging
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import datetime, time
from pathlib import Path
from typing import Any

from assistant.documents.files import Unreadable, check_archive, check_count, check_size, read_text
from assistant.documents.markup import read_docx, read_html, read_markdown
from assistant.documents.passages import Block, fits, passages_of, table_blocks
from assistant.documents.tables import limited, read_csv, table_of
from assistant.documents.transcripts import Cue, json_cues, subtitle_cues

MAX_PASSAGES = 200_000
MAX_PDF_PAGES = 5000

_EXCEL_ROWS = 2**20
_FILLED_ROW_END = re.compile(rb"</c>(?:<c [^<>]*/>)*+</row>")
_RESAVE = {".doc": ".docx", ".odt": ".docx", ".rtf": ".docx", ".xls": ".xlsx", ".ods": ".xlsx", ".pptx": ".pdf"}


def is_document(name: str) -> bool:
    """The kinds that can be read, and those that deserve a word on why they cannot."""
    suffix = name[name.rfind(".") :].lower()
    return suffix in _READERS or suffix in _RESAVE


def read_passages(path: Path) -> list[Block]:
    """Raises `Unreadable`, whatever is wrong with the file."""
    suffix = path.suffix.lower()
    if suffix in _RESAVE:
        raise Unreadable(path, f"{suffix} files are not supported; save it as {_RESAVE[suffix]}")
    passages = []
    try:
        check_size(path, path.stat().st_size)
        for passage in passages_of(_READERS[suffix](path)):
            passages.append(passage)
            check_count(path, len(passages), MAX_PASSAGES, "passages or rows")
    except Unreadable:
        raise
    except OSError as error:
        raise Unreadable(path, (error.strerror or str(error)).lower()) from error
    # The libraries fail on damaged files in every way there is.
    except Exception as error:
        raise Unreadable(path, f"it is damaged, locked or no real {suffix} file ({str(error)[:100]})") from error
    return passages


def _read_plain(path: Path) -> Iterator[Block]:
    return map(Block, re.split(r"\n\s*\n", read_text(path)))


def _read_table(path: Path) -> Iterator[Block]:
    return table_blocks(read_csv(path, MAX_PASSAGES), "row")


def _read_pdf(path: Path) -> Iterator[Block]:
    from pypdf import PdfReader

    # It logs each flaw that it works around.
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)
    pages = PdfReader(path).pages
    check_count(path, len(pages), MAX_PDF_PAGES, "pages")
    texts = [page.extract_text() for page in pages]
    if not any(text.strip() for text in texts):
        raise Unreadable(path, "it has no text, only pictures; run it through text recognition (OCR)")
    for number, text in enumerate(texts, 1):
        # A line ends where the page does, even inside a Chinese word.
        unwrapped = re.sub(r"(?<=[^\x00-\u2e7f])\n(?=[^\x00-\u2e7f])|(?<=[a-z]-)\n", "", text)
        yield Block(unwrapped.replace("\n", " "), place=f"page {number}")


def _read_workbook(path: Path) -> Iterator[Block]:
    import openpyxl

    check_archive(path)
    check_count(path, _filled_rows(path), MAX_PASSAGES, "rows")
    # It warns of each feature that it would drop when saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            table = table_of(limited(path, _sheet_rows(sheet), MAX_PASSAGES))
            if table.header:
                yield Block(sheet.title, heading_level=1)
                yield from table_blocks(table, f"{sheet.title}, row")


def _filled_rows(path: Path) -> int:
    """Counted in the raw XML, since parsing so many would take long."""
    with zipfile.ZipFile(path) as archive:
        sheets = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
        return sum(1 for sheet in sheets for _ in _FILLED_ROW_END.finditer(sheet))


def _sheet_rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    for number, row in enumerate(itertools.islice(sheet.iter_rows(), _EXCEL_ROWS), 1):
        yield number, [_cell_text(cell) for cell in row]


def _cell_text(cell: Any) -> str:
    """Near what the spreadsheet shows."""
    match cell.value:
        case None:
            return ""
        case datetime() as moment:
            return str(moment.date() if moment.time() == time() else moment)
        case bool() | str():
            return str(cell.value)
        case int() | float() if "%" in cell.number_format:
            return f"{cell.value * 100:.10g}%"
        case int() if set(cell.number_format) == {"0"}:
            return str(cell.value).zfill(len(cell.number_format))
        case float():
            return f"{cell.value:.15g}"
    return str(cell.value)


def _read_subtitles(path: Path) -> Iterator[Block]:
    text = read_text(path)
    if not next(subtitle_cues(text), None) and text.strip().removeprefix("WEBVTT"):
        raise Unreadable(path, "it has no timed cues; if it is plain text, rename it to .txt")
    return _timed_blocks(subtitle_cues(text))


def _read_json_transcript(path: Path) -> Iterator[Block]:
    """Other JSON is no document, and is passed over."""
    text = read_text(path)
    return _timed_blocks(json_cues(text) if '"segments"' in text and '"start"' in text else [])


def _timed_blocks(cues: Iterable[Cue]) -> Iterator[Block]:
    text, place = "", ""
    for seconds, said in cues:
        if text and not fits(f"{text} {said}"):
            yield Block(text, place=place)
            text = ""
        place = place if text else f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
        text = " ".join([*text.split(), *said.split()])
    yield Block(text, place=place)


_READERS: dict[str, Callable[[Path], Iterable[Block]]] = {
    **dict.fromkeys((".md", ".markdown"), read_markdown),
    **dict.fromkeys((".txt", ".text", ".rst"), _read_plain),
    **dict.fromkeys((".html", ".htm"), read_html),
    **dict.fromkeys((".csv", ".tsv"), _read_table),
    **dict.fromkeys((".xlsx", ".xlsm"), _read_workbook),
    **dict.fromkeys((".srt", ".vtt"), _read_subtitles),
    ".pdf": _read_pdf,
    ".docx": read_docx,
    ".json": _read_json_transcript,
}
