"""Turns a file of any supported kind into passages."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from assistant.documents.files import Unreadable, check_count, check_size, read_text
from assistant.documents.markup import read_html, read_markdown
from assistant.documents.passages import MAX_PASSAGES, Block, fits, passages_of
from assistant.documents.pdf import read_pdf
from assistant.documents.plain import read_plain
from assistant.documents.tables import csv_rows, table_blocks, tables_of
from assistant.documents.transcripts import Cue, json_cues, subtitle_cues
from assistant.documents.word import read_docx
from assistant.documents.workbooks import read_workbook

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


def _read_table(path: Path) -> Iterator[Block]:
    for table in tables_of(csv_rows(path, MAX_PASSAGES)):
        yield from table_blocks(table, "row")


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
    **dict.fromkeys((".txt", ".text", ".rst"), read_plain),
    **dict.fromkeys((".html", ".htm"), read_html),
    **dict.fromkeys((".csv", ".tsv"), _read_table),
    **dict.fromkeys((".xlsx", ".xlsm"), read_workbook),
    **dict.fromkeys((".srt", ".vtt"), _read_subtitles),
    ".pdf": read_pdf,
    ".docx": read_docx,
    ".json": _read_json_transcript,
}
