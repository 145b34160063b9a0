"""Tables as people save them: any separator, title lines above the header, empty rows and columns."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from assistant.documents.files import MAX_LINES, Unreadable, check_count, read_text

MAX_COLUMNS = 500

_LONG_LINE = re.compile(r"^.{1000000}", re.MULTILINE)
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 50
# Excel's way to name the separator, on a first line of its own.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.I)

# The row's number in the file or sheet, from 1, and its cells.
Row = tuple[int, Sequence[str]]


@dataclass(frozen=True)
class Table:
    """Cells are stripped. No row is empty, but one may be shorter or longer than the header."""

    titles: list[str]
    header: Sequence[str]
    rows: Sequence[Row]
    header_number: int = 0


def read_csv(path: Path, max_rows: int = MAX_LINES) -> Table:
    text = read_text(path)
    # Before it is split into cells, which take many times the memory.
    if _LONG_LINE.search(text):
        raise Unreadable(path, "it has a line of over 1 MB, so it is no table")
    if named := _SEPARATOR_LINE.match(text):
        text, separator = text[named.end() - 1 :], named[1]
    else:
        sample = text[:100_000]
        separator = max(_SEPARATORS, key=lambda each: _regularity(sample, each))
    try:
        return table_of(limited(path, _rows(text, separator), max_rows))
    except csv.Error as error:
        raise Unreadable(path, f"{error}; look for a quotation mark that is never closed") from None


def limited(path: Path, rows: Iterable[Row], max_rows: int) -> Iterator[Row]:
    """The rows that hold anything, until there are too many or one is too wide."""
    for count, (number, cells) in enumerate(row for row in rows if any(row[1])):
        if count > max_rows or len(cells) > MAX_COLUMNS:
            check_count(path, count, max_rows, "rows")
            check_count(path, max(place for place, cell in enumerate(cells, 1) if cell), MAX_COLUMNS, "columns")
        yield number, cells[:MAX_COLUMNS]


def table_of(rows: Iterable[Row]) -> Table:
    """The header is the first row that spans the columns in use."""
    # Tuples, which the garbage collector soon leaves alone.
    filled = [(number, stripped) for number, cells in rows if any(stripped := tuple(map(str.strip, cells)))]
    if not filled:
        return Table([], [], [])
    sample = [cells for _, cells in filled[:_SAMPLE_ROWS]]
    uses = Counter(column for cells in sample for column, cell in enumerate(cells) if cell)
    columns = sorted(column for column, count in uses.items() if count > 1)
    start = next((place for place, cells in enumerate(sample) if _spans(cells, columns)), 0)
    start += len(sample) > start + 2 and _groups_columns(*sample[start : start + 3])
    titles = [" ".join(filter(None, cells)) for _, cells in filled[:start]]
    header_number, header = filled[start]
    return Table(titles, header, [row for row in filled[start + 1 :] if row[1] != header], header_number)


def _spans(cells: Sequence[str], columns: list[int]) -> bool:
    """A header may leave its first cell empty, where a title leaves the last ones."""
    if not columns or cells[0].startswith("# "):
        return False
    filled = [column < len(cells) and bool(cells[column]) for column in columns]
    return sum(filled) / len(filled) > (0.49 if filled[-1] else 0.7)


def _groups_columns(upper: Sequence[str], lower: Sequence[str], below: Sequence[str]) -> bool:
    """Merged cells leave gaps in a row above the real header, which has words where the next row has numbers."""
    has_gaps = any(not group and name for group, name in zip(upper[1:], lower[1:], strict=False))
    numeric = [any(cell[:1].isdigit() for cell in row) for row in (lower, below)]
    return has_gaps and all(lower[1:]) and numeric == [False, True]


def _rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    number = 1
    for cells in reader:
        yield number, cells
        number = reader.line_num + 1


def _regularity(sample: str, separator: str) -> tuple[int, int]:
    """How many rows share one width above 1, and that width. `csv.Sniffer` is thrown by title lines."""
    widths = Counter(len(cells) for _, cells in itertools.islice(_rows(sample, separator), _SAMPLE_ROWS))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
