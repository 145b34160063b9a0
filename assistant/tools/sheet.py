"""For packs: a CSV file's columns by meaning, and its dates and amounts as people write them, never guessed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from assistant.documents.tables import read_csv
from assistant.errors import AssistantError
from assistant.locales import in_any_language

_BLANKS = {"-", "—", "n/a", "na", "#n/a", "null", "none", "nan"}
_TWO_SMALL_NUMBERS = re.compile(r"(?<![\d:])(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)\b")
_EXPONENT = re.compile(r"\d([.,]\d+)?[Ee][+-]\d\d")
_LONGEST_UNROUNDED_DIGITS = 10
_CURRENCY = re.compile(r"^(?:[A-Za-z]{0,3}[$€£¥₹₩]|[A-Za-z]{2,3}\b|[A-Z]{3})\s*|\s*(?:[$€£¥₹₩\u5143]|[A-Za-z]{2,3})$")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
# The whole part, in groups or not, then one or two decimals after another mark than the groups'.
_AMOUNT = re.compile(r"(\d+|\d{1,3}([ ,.'’])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,](\d\d?)0{0,2})?")


class Sheet:
    def __init__(
        self, pack: str, path: Path, columns: dict[str, str], optional: set[str], renamed: dict[str, str]
    ) -> None:
        """`columns` has the usual headings of each, with "|" between them; `renamed` has the user's own.

        Errors refer the user to the settings `columns` and `dates` of the pack.
        """
        table = read_csv(path)
        if not table.header:
            raise AssistantError(f"{path} is empty. Export it again.")
        self.pack = pack
        self.path = path
        self.places: dict[str, int] = {}
        headings = [_bare(heading) for heading in table.header]
        for column, usual in columns.items():
            names = [_bare(name) for name in [renamed.get(column, column), *usual.split("|")]]
            if name := next((name for name in names if name in headings), ""):
                self.places[column] = headings.index(name)
            elif column not in optional:
                remedy = f'Rename one, or set columns.{column} = "ITS HEADING" under [packs.{pack}].'
                raise AssistantError(f"{path} has no column '{column}' among: {', '.join(table.header)}. {remedy}")
        self._rows = table.rows
        self._width = len(headings)

    def row(self, place: int) -> "Row":
        return Row(self, *self._rows[place])

    def column(self, column: str) -> list[str]:
        """What `row[column]` gives for each row, several times faster."""
        place = self.places[column]
        written = (cells[place] if place < len(cells) else "" for _, cells in self._rows)
        return [
            self.row(row)[column] if text.lower() in _BLANKS or _EXPONENT.fullmatch(text) else text
            for row, text in enumerate(written)
        ]

    def check_width(self, row: "Row") -> None:
        if any(row.cells[self._width :]):
            remedy = "Put quotation marks around the cell that holds a separator."
            raise AssistantError(f"Line {row.line} of {self.path} has more cells than the header. {remedy}")

    def date_orders(self, column: str) -> set[str]:
        """What the column's other dates show: 25/03 can only be day-first."""
        found = filter(None, map(_TWO_SMALL_NUMBERS.search, self.column(column)))
        return {
            "day-first" if int(each[1]) > 12 else "month-first"
            for each in found
            if max(int(each[1]), int(each[3])) > 12
        }


@dataclass(slots=True)
class Row:
    sheet: Sheet
    line: int
    cells: Sequence[str]

    def __getitem__(self, column: str) -> str:
        text = self._written(column)
        if _EXPONENT.fullmatch(text):
            number = Decimal(text.replace(",", "."))
            if len(f"{number:.0f}") > max(len(number.as_tuple().digits), _LONGEST_UNROUNDED_DIGITS):
                raise self._unclear(column, "was rounded by a spreadsheet. Export the column as text")
            return f"{number.normalize():f}"
        return "" if text.lower() in _BLANKS else text

    @property
    def source(self) -> str:
        return f"{self.sheet.path} # line {self.line}"

    def moment(self, column: str, date_order: str) -> datetime:
        """A date without a time means the end of that day, so that no order is chased early."""
        from dateutil import parser

        self.sheet.check_width(self)
        text = unicodedata.normalize("NFKC", self[column])
        if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):
            days = float(text.replace(",", "."))
            return _SPREADSHEET_EPOCH + timedelta(minutes=round(days * 1440) + (1439 if text.isdigit() else 0))
        if re.fullmatch(r"1\d{9}(\d{3})?", text):
            return datetime.fromtimestamp(int(text[:10])).astimezone()
        for written, plain in in_any_language("documents", "date_spellings"):
            text = re.sub(written, plain, text)
        day_first = self._is_day_first(column, text, date_order)
        try:
            # What differs between two readings with other defaults is not in the text.
            first, second = (
                parser.parse(text, default=default, dayfirst=day_first, tzinfos=_only_offsets)
                for default in (datetime(2000, 1, 1), datetime(2004, 3, 3, 1))
            )
        except (ValueError, OverflowError):
            raise self._unclear(column, "is no date. Write it as 2025-03-14 09:30") from None
        if first.date() != second.date():
            raise self._unclear(column, "is not a whole date. Write it as 2025-03-14 09:30")
        return first if first.hour == second.hour else first.replace(hour=23, minute=59)

    def amount(self, column: str) -> Decimal:
        self.sheet.check_width(self)
        text = _CURRENCY.sub("", unicodedata.normalize("NFKC", self[column]))
        if re.fullmatch(r"\d{1,3}[.,]\d{3}", text):
            raise self._unclear(column, "may have thousands or decimals. Write it with two decimals")
        if not (found := _AMOUNT.fullmatch(text)):
            raise self._unclear(column, "is no amount. Write it as 1234.50")
        return Decimal(f"{re.sub('[^0-9]', '', found[1])}.{found[3] or '':0<2}")

    def _written(self, column: str) -> str:
        place = self.sheet.places.get(column, len(self.cells))
        return self.cells[place] if place < len(self.cells) else ""

    def _is_day_first(self, column: str, text: str, date_order: str) -> bool:
        found = _TWO_SMALL_NUMBERS.search(text)
        if not found or int(found[1]) == int(found[3]) or max(int(found[1]), int(found[3])) > 12:
            return False
        if date_order or found[2] == ".":
            return date_order != "month-first"
        if len(orders := self.sheet.date_orders(column)) != 1:
            remedy = f'Set dates = "day-first" or "month-first" under [packs.{self.sheet.pack}]'
            raise self._unclear(column, f"is ambiguous. {remedy}")
        return orders == {"day-first"}

    def _unclear(self, column: str, problem: str) -> AssistantError:
        return AssistantError(f"Line {self.line} of {self.sheet.path}: {column} '{self._written(column)}' {problem}.")


def _bare(heading: str) -> str:
    """Without case, spacing, punctuation, and a note in brackets such as "(EUR)"."""
    return re.sub(r"\(.*\)|[\W_]", "", unicodedata.normalize("NFKC", heading).casefold())


def _only_offsets(name: str | None, offset_seconds: int | None) -> int | None:
    if name and offset_seconds is None:
        raise ValueError("a zone's abbreviation, such as CST, can stand for several")
    return offset_seconds
