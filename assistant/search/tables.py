"""Tables as people save them: any separator, title lines above the header, empty rows and columns."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from assistant.search.files import Unreadable, read_text

_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 50
# Excel's way to name the separator, on a first line of its own.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.I)

# The row's number in the file or sheet, from 1, and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Table:
    """Cells are stripped. No row is empty, and each has at least as many cells as the header."""

    titles: list[str]
    header: list[str]
    rows: list[Row]


def read_csv(path: Path) -> Table:
    text = read_text(path)
    if named := _SEPARATOR_LINE.match(text):
        text, separator = text[named.end() - 1 :], named[1]
    else:
        sample = text[:100_000]
        separator = max(_SEPARATORS, key=lambda each: _regularity(sample, each))
    try:
        return table_of(_rows(text, separator))
    except csv.Error as error:
        raise Unreadable(path, f"{error}; look for a quotation mark that is never closed") from None


def table_of(rows: Iterable[Row]) -> Table:
    """The header is the first row that spans the columns in use."""
    stripped = ((number, [cell.strip() for cell in cells]) for number, cells in rows)
    filled = [(number, cells) for number, cells in stripped if any(cells)]
    if not filled:
        return Table([], [], [])
    sample = [cells for _, cells in filled[:_SAMPLE_ROWS]]
    uses = Counter(column for cells in sample for column, cell in enumerate(cells) if cell)
    columns = sorted(column for column, count in uses.items() if count > 1)
    start = next((place for place, cells in enumerate(sample) if _spans(cells, columns)), 0)
    titles = [" ".join(filter(None, cells)) for _, cells in filled[:start]]
    header = filled[start][1]
    body = [(number, cells + [""] * (len(header) - len(cells))) for number, cells in filled[start + 1 :]]
    return Table(titles, header, [row for row in body if row[1] != header])


def _spans(cells: list[str], columns: list[int]) -> bool:
    """A header may leave its first cell empty, where a title leaves the last ones."""
    if not columns or cells[0].startswith("# "):
        return False
    filled = [column < len(cells) and bool(cells[column]) for column in columns]
    return sum(filled) / len(filled) > (0.49 if filled[-1] else 0.7)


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
