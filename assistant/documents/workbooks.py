"""Reads Excel workbooks, with each cell as the sheet shows it."""

import itertools
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from pathlib import Path
from typing import Any

from assistant.documents.files import check_archive, check_count
from assistant.documents.passages import MAX_PASSAGES, Block
from assistant.documents.tables import MAX_COLUMNS, Merged, Row, limited, table_blocks, tables_of

_EXCEL_ROWS = 2**20
_FILLED_ROW_END = re.compile(rb"</c>(?:<c [^<>]*/>)*+</row>")
_MERGED_RANGE = re.compile(rb"""<(?:\w+:)?mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
# Quoted text, an escaped character, a currency, or what only colours or pads a cell; else one character of the format.
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|(.)')
_DIGITS = ("0", "#", "?")


def read_workbook(path: Path) -> Iterator[Block]:
    import openpyxl

    check_archive(path)
    # It warns of each feature that it would drop when saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    with zipfile.ZipFile(path) as archive:
        # Both are taken from the raw XML: parsing so many rows would take long, and streaming leaves out merged cells.
        sheets = {name: archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/")}
    check_count(path, sum(1 for xml in sheets.values() for _ in _FILLED_ROW_END.finditer(xml)), MAX_PASSAGES, "rows")
    merged = {name: _MERGED_RANGE.findall(xml) for name, xml in sheets.items()}
    del sheets
    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as workbook:
        for sheet in workbook.worksheets:
            rows = _rows(sheet, merged.get(getattr(sheet, "_worksheet_path", ""), []))
            if tables := list(tables_of(limited(path, rows, MAX_PASSAGES))):
                yield Block(sheet.title, heading_level=1)
            for table in tables:
                yield from table_blocks(table, f"{sheet.title}, row")


def _rows(sheet: Any, merged_ranges: list[bytes]) -> Iterator[Row]:
    from openpyxl.utils import range_boundaries

    starting = defaultdict(list)
    for each in merged_ranges:
        left, top, right, bottom = (bound or 0 for bound in range_boundaries(each.decode()))
        starting[top].append((left - 1, min(right, MAX_COLUMNS), bottom))
    # For each column, the text that covers it and the last row that it covers.
    covering: dict[int, tuple[str, int]] = {}
    # The size that a sheet declares is often wrong.
    sheet.reset_dimensions()
    for number, row in enumerate(itertools.islice(sheet.iter_rows(), _EXCEL_ROWS), 1):
        cells = [_shown(cell.value, cell.number_format) for cell in row]
        if not any(cells):
            continue
        for left, right, bottom in starting.get(number, ()):
            text = cells[left] if left < len(cells) else ""
            covering |= {column: (text if column == left else Merged(text), bottom) for column in range(left, right)}
        covering = {column: cover for column, cover in covering.items() if cover[1] >= number}
        cells += [""] * (max(covering, default=0) + 1 - len(cells))
        yield number, [covering[column][0] if column in covering else cell for column, cell in enumerate(cells)]


def _shown(value: object, number_format: str) -> str:
    """Dates are written year first, which cannot be misread."""
    match value:
        case None:
            return ""
        case datetime():
            return str(value.date() if value.time() == time() else value)
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" * (value < timedelta())
            return f"{sign}{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in number_format)
        case int() | float() if not isinstance(value, bool):
            return _formatted(Decimal(f"{value:.15g}" if isinstance(value, float) else value), number_format)
    return str(value)


def _formatted(number: Decimal, number_format: str) -> str:
    """A format has sections for positive numbers, negative ones and zero. Fractions and exponents are left plain."""
    sections: list[list[tuple[str, str]]] = [[]]
    for *literal, code in _FORMAT_PART.findall(number_format.replace("General", "G")):
        if code == ";":
            sections.append([])
        else:
            sections[-1].append(("".join(literal), code))
    conditional = bool(re.search(r"\[[<>=]", number_format))
    is_own_negative = number < 0 and len(sections) > 1 and not conditional
    parts = sections[-1] if conditional else sections[is_own_negative]
    codes = "".join(code for _, code in parts)
    places = [place for place, (_, code) in enumerate(parts) if code in (*_DIGITS, "G")]
    if not places or re.search(r"[Ee][+-]|[?#0]/[?#\d]", codes) or (conditional and re.search(",(?![0#])", codes)):
        return f"{number:f}"
    shown = ["".join(part) for part in parts]
    before, after = "".join(shown[: places[0]]), "".join(shown[places[-1] + 1 :])
    template = before[len(before.rstrip(".")) :] + "".join(shown[places[0] : places[-1] + 1])
    # Each comma after the digits stands for a thousand, as in 0.0,,"M".
    thousands = len(after) - len(after.lstrip(","))
    digits = _digits(abs(number) * 100 ** codes.count("%") / 1000**thousands, template)
    # Red alone marks a negative number on the screen, but not in text.
    sign = "-" if number < 0 and not (is_own_negative and re.search("[-(]", before + after)) else ""
    return f"{sign}{before.rstrip('.')}{digits}{after[thousands:]}".strip()


def _digits(number: Decimal, template: str) -> str:
    if "G" in template:
        return f"{number:f}"
    whole, _, decimals = template.partition(".")
    with localcontext(rounding=ROUND_HALF_UP):
        digits, _, fraction = f"{number:.{sum(map(decimals.count, _DIGITS))}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    digits = f"{int(digits):,}" if "," in whole else digits.zfill(whole.count("0"))
    if whole.strip("0#?,"):
        # Text between the digits, as in a phone number. They are filled in from the right.
        left, filled = list(digits), ""
        for character in reversed(whole):
            filled = (character if character not in _DIGITS else left.pop() if left else "") + filled
        digits = "".join(left) + filled
    return f"{digits}.{fraction}" if fraction else digits
