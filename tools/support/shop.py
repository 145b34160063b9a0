"""The shop's orders and parcels, read again whenever their files change."""

import itertools
import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

from assistant import AssistantError, Context, NothingFound
from assistant.tools.kit import pack_settings
from assistant.tools.sheet import Row, Sheet

SAMPLES = Path(__file__).parent / "samples"

_ORDER = "order|order number|order no|order id|订单号|订单编号"
_ORDER_COLUMNS = {
    "order": _ORDER,
    "phone": "phone|phone number|telephone|mobile|手机号|手机|电话",
    "paid_at": "paid at|paid on|payment date|付款时间|支付时间",
    "status": "status|order status|状态|订单状态",
    "item": "item|items|product|商品|商品名称",
    "total": "total|order total|amount|金额|实付金额",
}
_PARCEL_COLUMNS = {
    "order": _ORDER,
    "tracking": "tracking|tracking number|tracking no|运单号|快递单号",
    "status": "status|shipment status|状态|物流状态",
    "updated_at": "updated at|updated|last update|last updated|更新时间",
    "carrier": "carrier|courier|快递公司",
}
_COLUMNS = {"orders": _ORDER_COLUMNS, "shipments": _PARCEL_COLUMNS}
_NOT_OF_A_KEY = re.compile(r"[.,]0$|[\W_]")
_NOT_DIGITS = re.compile(r"\D")
_CLOSED = re.compile(r"(cancel+ed|refunded|closed|voided)\b|(已|交易)(取消|退款|关闭)", re.I)
_LEFT = re.compile(r"(shipped|dispatched|fulfilled|delivered|completed?)\b|已(发货|签收|完成)", re.I)
_ARRIVED = re.compile(r"(delivered|returned|signed for)\b|已?(签收|送达|退回)", re.I)
_SHORTEST_PHONE_DIGITS = 7


@dataclass(frozen=True)
class ShopSettings:
    """The table [packs.support]."""

    orders: Path = SAMPLES / "orders.csv"
    shipments: Path = SAMPLES / "shipments.csv"
    webhook: str = ""
    dates: Literal["", "day-first", "month-first"] = ""
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def is_sample(self) -> bool:
        return self.orders.parent == SAMPLES


@dataclass(frozen=True)
class Order:
    """Many exports give each item of an order a row of its own."""

    rows: list[Row]

    @property
    def number(self) -> str:
        return self.rows[0]["order"]

    @property
    def source(self) -> str:
        return self.rows[0].source

    @property
    def summary(self) -> str:
        return ", ".join(" ".join(text.split()) for text in [*self.values("item"), *self.values("status")])

    @property
    def is_closed(self) -> bool:
        return self._every_status(_CLOSED)

    @property
    def has_left(self) -> bool:
        return self._every_status(_LEFT)

    def values(self, column: str) -> dict[str, Row]:
        return {row[column]: row for row in self.rows if row[column]}

    def _every_status(self, pattern: re.Pattern[str]) -> bool:
        return bool(statuses := self.values("status")) and all(map(pattern.match, statuses))


@dataclass(frozen=True)
class Parcel:
    tracking: str
    carrier: str
    status: str
    updated_at: datetime
    source: str

    @property
    def has_arrived(self) -> bool:
        return bool(_ARRIVED.match(self.status))


class Index:
    """Finds a file's rows by their order's number, in any spelling."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._keys = list(map(_key, sheet.column("order")))

    def rows_of(self, keys: set[str]) -> list[list[Row]]:
        """A list for each of these orders that the file has."""
        found: dict[str, list[Row]] = {}
        for place in itertools.compress(itertools.count(), map((keys - {""}).__contains__, self._keys)):
            found.setdefault(self._keys[place], []).append(self._sheet.row(place))
        return list(found.values())

    def keys_resembling(self, query: str) -> set[str]:
        digits = _digits(_key(query))
        # "RT-1002" is not "SO-1002", but "order 1002" and "it's 1002" may be.
        if not digits or re.search(r"[A-Za-z]-?\d", query):
            return set()
        keys = {key for key in self._keys if _digits(key) == digits}
        if len(digits) >= _SHORTEST_PHONE_DIGITS:
            keys.update(
                key for key, phone in zip(self._keys, self._phones, strict=True) if _is_same_phone(phone, digits)
            )
        return keys

    @cached_property
    def _phones(self) -> list[str]:
        return [_digits(_key(phone)) for phone in self._sheet.column("phone")]


class Shop:
    def __init__(self, context: Context) -> None:
        self.settings = shop_settings(context)
        self._zone = context.now().tzinfo
        if self.settings.is_sample != (self.settings.shipments.parent == SAMPLES):
            raise AssistantError("Only one of orders and shipments is set under [packs.support]. Set both.")

    def find(self, query: str) -> list[Order]:
        """By the whole number; failing that by its digits alone ("1002" for "SO-1002"), or by a phone number."""
        orders = self._index("orders")
        found = orders.rows_of({_key(query)}) or orders.rows_of(orders.keys_resembling(query))
        if not found:
            raise NothingFound(f"No order in {self.settings.orders} has the number or phone '{query}'.")
        return [Order(rows) for rows in found]

    def parcels(self, order: Order) -> list[Parcel]:
        """The file may have a row for each parcel or for each scan; the latest counts."""
        scans = [
            Parcel(row["tracking"], row["carrier"], row["status"] or "?", self._moment(row, "updated_at"), row.source)
            for rows in self._index("shipments").rows_of({_key(order.number)})
            for row in rows
            if row["tracking"] or row["updated_at"]
        ]
        # Of scans with the same date, a parcel's arrival is the last; the file's own order decides among the others.
        if scans and scans[0].updated_at > scans[-1].updated_at:
            scans.reverse()
        scans.sort(key=lambda scan: (scan.updated_at, scan.has_arrived))
        return list({scan.tracking: scan for scan in scans}.values())

    def paid_at(self, order: Order) -> datetime | None:
        return max((self._moment(row, "paid_at") for row in order.values("paid_at").values()), default=None)

    def total(self, order: Order) -> Decimal:
        totals = {row.amount("total") for row in order.values("total").values()}
        if len(totals) != 1:
            raise AssistantError(f"Order {order.number} needs one total, and has {len(totals)}. See {order.source}.")
        return totals.pop()

    def _index(self, kind: Literal["orders", "shipments"]) -> Index:
        path: Path = getattr(self.settings, kind)
        try:
            state = path.stat()
            version = (state.st_mtime_ns, state.st_ctime_ns, state.st_size)
            return _read(path, kind, tuple(self.settings.columns.items()), version)
        except OSError as error:
            raise AssistantError(f"Cannot read {path}: {error.strerror}. Correct [packs.support].") from None

    def _moment(self, row: Row, column: str) -> datetime:
        moment = row.moment(column, self.settings.dates)
        return moment.astimezone(self._zone) if moment.tzinfo else moment.replace(tzinfo=self._zone)


def shop_settings(context: Context) -> ShopSettings:
    return pack_settings(context, "support", ShopSettings)


@lru_cache(maxsize=2)
def _read(path: Path, kind: str, renamed: tuple[tuple[str, str], ...], version: tuple[int, ...]) -> Index:
    """`version` is only there to make a changed file miss the cache."""
    return Index(Sheet("support", path, _COLUMNS[kind], {"item", "total", "carrier"}, dict(renamed)))


def _key(number: str) -> str:
    """Spreadsheets and speech add separators, drop leading zeros and append ".0"."""
    return _NOT_OF_A_KEY.sub("", unicodedata.normalize("NFKC", number).casefold()).lstrip("0")


def _digits(key: str) -> str:
    return _NOT_DIGITS.sub("", key).lstrip("0")


def _is_same_phone(one: str, other: str) -> bool:
    """Either may lack the country's or the area's code."""
    return (one.endswith(other) or other.endswith(one)) and min(len(one), len(other)) >= _SHORTEST_PHONE_DIGITS
