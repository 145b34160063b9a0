"""The shop's orders and parcels, read afresh for each question."""

import re
import unicodedata
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Literal

from assistant import AssistantError, Context, NothingFound
from assistant.tools.kit import pack_settings

from .sheet import Row, Sheet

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


class Shop:
    def __init__(self, context: Context) -> None:
        self.settings = shop_settings(context)
        self._zone = context.now().tzinfo
        if self.settings.is_sample != (self.settings.shipments.parent == SAMPLES):
            raise AssistantError("Only one of orders and shipments is set under [packs.support]. Set both.")

    def find(self, query: str) -> list[Order]:
        """By the whole number; failing that by its digits alone ("1002" for "SO-1002"), or by a phone number."""
        rows = [row for row in self._orders.rows if row["order"]]
        key = _key(query)
        numbers = {key} if any(_key(row["order"]) == key for row in rows) else _resembling(query, rows)
        orders: dict[str, list[Row]] = {}
        for row in rows:
            if (number := _key(row["order"])) in numbers:
                orders.setdefault(number, []).append(row)
        if not orders:
            raise NothingFound(f"No order in {self.settings.orders} has the number or phone '{query}'.")
        return [Order(each) for each in orders.values()]

    def parcels(self, order: Order) -> list[Parcel]:
        """The file may have a row for each parcel or for each scan; the latest counts."""
        sheet = Sheet(self.settings.shipments, _PARCEL_COLUMNS, {"carrier"}, self.settings.columns)
        key = _key(order.number)
        scans = [
            Parcel(row["tracking"], row["carrier"], row["status"] or "?", self._moment(row, "updated_at"), row.source)
            for row in sheet.rows
            if _key(row["order"]) == key and (row["tracking"] or row["updated_at"])
        ]
        return list({scan.tracking: scan for scan in sorted(scans, key=lambda scan: scan.updated_at)}.values())

    def paid_at(self, order: Order) -> datetime | None:
        return max((self._moment(row, "paid_at") for row in order.values("paid_at").values()), default=None)

    def total(self, order: Order) -> Decimal:
        totals = {row.amount("total") for row in order.values("total").values()}
        if len(totals) != 1:
            raise AssistantError(f"Order {order.number} needs one total, and has {len(totals)}. See {order.source}.")
        return totals.pop()

    @cached_property
    def _orders(self) -> Sheet:
        return Sheet(self.settings.orders, _ORDER_COLUMNS, {"item", "total"}, self.settings.columns)

    def _moment(self, row: Row, column: str) -> datetime:
        moment = row.moment(column, self.settings.dates)
        return moment.astimezone(self._zone) if moment.tzinfo else moment.replace(tzinfo=self._zone)


def shop_settings(context: Context) -> ShopSettings:
    return pack_settings(context, "support", ShopSettings)


def _key(number: str) -> str:
    """Spreadsheets and speech add separators, drop leading zeros and append ".0"."""
    if not (number.isascii() and number.isdigit()):
        number = re.sub(r"[.,]0{1,2}$|[\W_]", "", unicodedata.normalize("NFKC", number).casefold())
    return number.lstrip("0")


def _digits(text: str) -> str:
    return re.sub(r"\D", "", _key(text)).lstrip("0")


def _resembling(query: str, rows: list[Row]) -> set[str]:
    digits = _digits(query)
    # "RT-1002" is not "SO-1002", but "order 1002" and "it's 1002" may be.
    has_prefix = re.search(r"[A-Za-z]-?\d", query)

    def matches(row: Row) -> bool:
        shorter, longer = sorted([digits, _digits(row["phone"])], key=len)
        same_phone = len(shorter) >= _SHORTEST_PHONE_DIGITS and longer.endswith(shorter)
        return same_phone or _digits(row["order"]) == digits

    return {_key(row["order"]) for row in rows if matches(row)} if digits and not has_prefix else set()
