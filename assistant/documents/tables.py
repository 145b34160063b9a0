"""Tables as people save them: any separator, title lines above the header, merged cells, empty rows and columns."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from assistant.documents.files import MAX_LINES, Unreadable, check_count, read_text
from assistant.documents.passages import Block
from assistant.locales import in_any_language

MAX_COLUMNS = 500

_LONG_LINE = re.compile(r"^.{1000000}", re.MULTILINE)
_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 50
# A cell with a paragraph's worth of text shows a table that only lays out a page.
_MAX_HEADER_CELL_CHARACTERS = 80
# Excel's way to name the separator, on a first line of its own.
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\n', re.I)

# The row's number in the file or sheet, from 1, and its cells.
Row = tuple[int, Sequence[str]]


class Merged(str):
    """A cell that is merged with the one to its left, and has its text."""


@dataclass(frozen=True)
class Table:
    """Cells are stripped. No row is empty, but one may be shorter or longer than the header."""

    titles: list[str]
    header: Sequence[str]
    rows: Sequence[Row]
    header_number: int = 0


def read_csv(path: Path) -> Table:
    return table_of(csv_rows(path, MAX_LINES))


def csv_rows(path: Path, max_rows: int) -> Iterator[Row]:
    text = read_text(path)
    # Before it is split into cells, which take many times the memory.
    if _LONG_LINE.search(text):
        raise Unreadable(path, "it has a line of over 1 MB, so it is no table")
    if named := _SEPARATOR_LINE.match(text):
        text, separator = text[named.end() - 1 :], named[1]
    else:
        sample = text[:100_000]
        separator = max(_SEPARATORS, key=lambda each: _regularity(sample, each))
    lines = io.StringIO(text).readlines()
    number = 1
    try:
        for number, cells in limited(path, _rows(lines, separator), max_rows):
            # One stray quotation mark swallows the lines after it, and only the strict parser minds.
            if breaks := "".join(cells).count("\n"):
                record = [re.sub(r'" +(?=[,;\t|]|$)', '"', line) for line in lines[number - 1 : number + breaks]]
                next(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
            yield number, cells
    except csv.Error:
        raise Unreadable(path, f"at line {number} or soon after, a quotation mark is opened but not closed") from None


def limited(path: Path, rows: Iterable[Row], max_rows: int) -> Iterator[Row]:
    """The rows that hold anything, until there are too many or one is too wide."""
    for count, (number, cells) in enumerate(row for row in rows if any(row[1])):
        if count > max_rows or len(cells) > MAX_COLUMNS:
            check_count(path, count, max_rows, "rows")
            check_count(path, max(place for place, cell in enumerate(cells, 1) if cell), MAX_COLUMNS, "columns")
        yield number, cells[:MAX_COLUMNS]


def tables_of(rows: Iterable[Row]) -> Iterator[Table]:
    """A sheet may hold several, with empty rows between them."""
    groups: list[list[Row]] = []
    for number, cells in _unmerged(rows):
        if not groups or number > groups[-1][-1][0] + 1:
            groups.append([])
        groups[-1].append((number, cells))
    gathered: list[Row] = []
    for group in groups:
        if _starts_another(gathered, group):
            yield table_of(gathered)
            gathered = []
        gathered += group
    if gathered:
        yield table_of(gathered)


def grid_blocks(rows: list[list[str]]) -> Iterator[Block]:
    """Of a table in a text."""
    table = table_of(_unmerged(enumerate(rows, 1)))
    if table.rows and max(map(len, table.header)) <= _MAX_HEADER_CELL_CHARACTERS:
        return table_blocks(table, is_marked_up=True)
    return (Block(" ".join(cell for cell in row if not isinstance(cell, Merged))) for row in rows)


def table_blocks(table: Table, place: str = "", *, is_marked_up: bool = False) -> Iterator[Block]:
    """Each cell beside its column's name, so that a row can be understood alone. `place` gets the row's number."""
    yield from (Block(title) for title in table.titles)
    header, rows = table.header, table.rows
    if not _is_header(header, rows, if_unsure=is_marked_up and len(header) > 2):
        header, rows = [], [(table.header_number, header), *rows]
    elif _has_units(rows):
        units = itertools.zip_longest(header, (cell.strip("()[]-") for cell in rows[0][1]), fillvalue="")
        header, rows = [f"{name} ({unit})" if unit else name for name, unit in units], rows[1:]
    for number, cells in rows:
        named = zip(itertools.chain(header, itertools.repeat("")), cells, strict=False)
        text = "; ".join(dict.fromkeys(f"{name}: {cell}" for name, cell in named if cell and name))
        unnamed = [cell for column, cell in enumerate(cells) if cell and not "".join(header[column : column + 1])]
        text = "; ".join(filter(None, [*unnamed, text]))
        yield Block(text, place=place and f"{place} {number}", apart=True)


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


def _unmerged(rows: Iterable[Row]) -> Iterator[Row]:
    """A title across the table is one cell, and a heading across several columns goes before each one's own."""
    above: Row | None = None
    has_header = False
    for number, cells in rows:
        if len(own := [cell for cell in cells if cell.strip() and not isinstance(cell, Merged)]) <= 1:
            cells = ["" if isinstance(cell, Merged) else cell for cell in cells]
        if not own:
            continue
        if above and not any(map(_is_value, cells)):
            pairs = itertools.zip_longest(above[1], cells, fillvalue="")
            cells = [" ".join(dict.fromkeys(map(str.strip, pair))) for pair in pairs]
        elif above:
            yield above
        is_group = not has_header and any(isinstance(cell, Merged) and cell for cell in cells)
        above, has_header = (number, cells) if is_group else None, has_header or len(own) > 1
        if not above:
            yield number, cells
    if above:
        yield above


def _starts_another(before: list[Row], group: list[Row]) -> bool:
    """Whether the rows after a gap have a header of their own. Empty rows also stand inside one table."""
    if not before or len(group) < 2:
        return False
    earlier, later = table_of(before[:_SAMPLE_ROWS]), table_of(group[:_SAMPLE_ROWS])
    if not earlier.rows or not later.rows or later.header == earlier.header or any(map(_is_value, later.header)):
        return False
    filled = [{column for column, cell in enumerate(table.header) if cell} for table in (earlier, later)]
    return _is_header(later.header, later.rows, if_unsure=not filled[1] <= filled[0])


def _is_header(first: Sequence[str], rows: Sequence[Row], *, if_unsure: bool) -> bool:
    """Whether the first row names the columns, or is an entry like the others."""
    columns = list(itertools.zip_longest(*(cells for _, cells in rows[:_SAMPLE_ROWS]), fillvalue=""))
    pairs = [(top, list(filter(None, below))) for top, below in zip(first, columns, strict=False) if top and any(below)]
    if not pairs or any(_is_value(top) and _shape(top) == _shape(below[0]) for top, below in pairs):
        return False
    usual = set(in_any_language("documents", "column_names"))
    if any({top.casefold(), top.casefold()[:-1]} & usual or _stands_out(top, below) for top, below in pairs):
        return True
    return if_unsure and not any(top in below for top, below in pairs)


def _has_units(rows: Sequence[Row]) -> bool:
    """Whether the first row has only words, and only above numbers, as "kg" has under "Weight"."""
    pairs = itertools.zip_longest(rows[0][1], rows[1][1], fillvalue="") if len(rows) > 1 else [("", "")]
    above_numbers = [not top[0].isdigit() and not _is_value(top) and _is_value(below) for top, below in pairs if top]
    return bool(above_numbers) and all(above_numbers)


def _stands_out(top: str, below: list[str]) -> bool:
    """Most cells below have digits and it has none, or they are all written in another case."""
    has_digits = [bool(re.search(r"\d", cell)) for cell in below]
    if sum(has_digits) * 2 > len(below):
        return not re.search(r"\d", top) or bool(re.fullmatch(r"(?:19|20)\d\d|Q\d", top))
    return top[0].islower() not in {cell[0].islower() for cell in below}


def _is_value(cell: str) -> bool:
    """A number, a date or the like. Years also head columns."""
    return bool(re.fullmatch(r"\W*\d[\W\d]*", cell)) and not re.fullmatch(r"(19|20)\d\d", cell.strip())


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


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


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = 1
    for cells in reader:
        yield number, cells
        number = reader.line_num + 1


def _regularity(sample: str, separator: str) -> tuple[int, int]:
    """How many rows share one width above 1, and that width. `csv.Sniffer` is thrown by title lines."""
    widths = Counter(len(cells) for _, cells in itertools.islice(_rows(io.StringIO(sample), separator), _SAMPLE_ROWS))
    return max(((rows, width) for width, rows in widths.items() if width > 1), default=(0, 0))
