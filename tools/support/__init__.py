"""Answers for a shop's customers from its CSV files, with its rules for late orders, refunds and addresses."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from assistant import AssistantError, Context, NeedsAnswer, Result, tool
from assistant.wording import joined, sentences

from .cases import open_case, recent_cases
from .shop import Order, Parcel, Shop

STALLED_AFTER = timedelta(hours=72)
UNSHIPPED_AFTER = timedelta(hours=48)
_MAX_CHOICES = 8


@tool(
    phrases=[
        "(where is|track|look up|check|what is the status of) [the|my] order [number] {order}",
        "(where is|track|look up|check|find) [the] (order|orders) (for|of) [the] phone [number] {order}",
        "(查询|查一下|查)(订单号|订单|手机号){order}[的订单]",
        "订单{order}到哪[里|儿]了",
    ],
    outside_text=True,
)
async def order_status(context: Context, order: str) -> Result:
    """Tell where an order is, by its number or the customer's phone number, and chase it if it is late."""
    found = await context.call("order_find", order=order)
    number = _the_one(context, found.data)["order"]
    shipment = await context.call("shipment_find", order=number)
    lines, partial = [found.text, shipment.text], False
    for late in shipment.data["late"]:
        try:
            lines.append((await context.call("order_chase", order=number, **late)).text)
        except AssistantError as error:
            lines.append(context.say(f"It is late, but chasing it failed: {error}", f"订单已超时，但催办失败：{error}"))
            partial = True
    return Result(sentences(lines, context.language), None, [*found.sources, *shipment.sources], partial)


@tool(effect="read", outside_text=True, timeout_seconds=60)
def order_find(context: Context, order: str) -> Result:
    """List the orders with this number, or with this phone number."""
    shop = Shop(context)
    orders = shop.find(order)
    shown = orders[-_MAX_CHOICES:]
    lines = list(map(context.say("Order {0.number} ({0.summary}).", "订单 {0.number}（{0.summary}）。").format, shown))
    if shop.settings.is_sample:
        lines.insert(0, context.say("From the invented sample data:", "以下来自虚构的示例数据："))
    return Result(sentences(lines, context.language), _choices(orders), [each.source for each in shown])


@tool(effect="read", outside_text=True, timeout_seconds=60)
def shipment_find(context: Context, order: str) -> Result:
    """Give the latest news of each parcel of an order."""
    shop, now = Shop(context), context.now()
    found = _order(context, shop, order)
    parcels = shop.parcels(found)
    late = [
        {"kind": "ticket", "detail": parcel.tracking}
        for parcel in parcels
        if not parcel.has_arrived and _since(parcel.updated_at, now) >= STALLED_AFTER
    ]
    waiting_since = None if parcels or found.has_left else shop.paid_at(found)
    if waiting_since and _since(waiting_since, now) >= UNSHIPPED_AFTER:
        late.append({"kind": "reminder", "detail": ""})
    text = sentences((_news(context, parcel) for parcel in parcels), context.language)
    return Result(
        text or context.say("No shipment is on record.", "还没有物流记录。"),
        {"late": [] if found.is_closed else late},
        [parcel.source for parcel in parcels] or [str(shop.settings.shipments)],
    )


@tool(internal=True, timeout_seconds=60)
def order_chase(context: Context, order: str, kind: str, detail: str) -> str:
    """Open a ticket for a stalled parcel, or remind the warehouse of an unshipped order."""
    if kind == "ticket":
        why = context.say(f"{detail} has had no update for 72 hours. ", f"{detail} 已超过 72 小时没有更新。")
    else:
        why = context.say("It is paid and unshipped after 48 hours. ", "付款已超过 48 小时仍未发货。")
    return why + open_case(context, kind, order, detail, once_for=detail)


def _refundable(context: Context, order: str, reason: str = "", amount: Decimal | None = None) -> dict[str, Any]:
    shop = Shop(context)
    found = _order(context, shop, order)
    if found.is_closed or not shop.paid_at(found):
        raise AssistantError(f"Order {found.number} ({found.summary}) has no payment to refund. See {found.source}.")
    total = shop.total(found)
    if amount is not None and not 0 < amount <= total:
        raise AssistantError(f"A refund must be above 0 and at most the total, {total}. See {found.source}.")
    return {"order": found.number, "amount": f"{amount or total:f}", "reason": reason}


@tool(
    approval=True,
    prepare=_refundable,
    phrases=["refund [the] order [number] {order}", "[给]订单{order}退款"],
    timeout_seconds=60,
)
def order_refund(context: Context, order: str, reason: str = "", amount: Decimal | None = None) -> str:
    """Request a refund for an order: all of it, unless an amount is given."""
    # The files may have changed while the approval was waiting.
    checked = _refundable(context, order, reason, amount)
    return open_case(context, "refund", order, f"{checked['amount']} {reason}".strip())


def _redirectable(context: Context, order: str, address: str) -> dict[str, Any]:
    shop = Shop(context)
    found = _order(context, shop, order)
    if found.is_closed or found.has_left or shop.parcels(found):
        raise AssistantError(f"Order {found.number} has shipped or closed, so its address stays. See {found.source}.")
    return {"order": found.number, "address": address}


@tool(
    approval=True,
    prepare=_redirectable,
    phrases=[
        "change the address (of|for|on) order {order} to {address:verbatim}",
        "[把]订单{order}的地址改(成|为|到){address:verbatim}",
    ],
    timeout_seconds=60,
)
def order_change_address(context: Context, order: str, address: str) -> str:
    """Request a new delivery address for an order that has not shipped."""
    _redirectable(context, order, address)
    return open_case(context, "address", order, address, once_for=context.trace_id)


@tool(effect="read", phrases=["(list|show) [the] support (cases|tickets)", "(列出|查看)工单"])
def support_cases(context: Context) -> str:
    """List the latest tickets, reminders, refund requests and address changes."""
    return "\n".join(recent_cases(context)) or context.say("There are no cases.", "没有工单。")


def _order(context: Context, shop: Shop, query: str) -> Order:
    orders = shop.find(query)
    _the_one(context, _choices(orders))
    return orders[0]


def _choices(orders: list[Order]) -> list[dict[str, str]]:
    return [{"order": each.number, "summary": each.summary} for each in orders]


def _the_one(context: Context, choices: list[dict[str, str]]) -> dict[str, str]:
    if len(choices) == 1:
        return choices[0]
    listed = joined(
        (f"{each['order']} ({each['summary']})" for each in choices[-_MAX_CHOICES:]), context.language, "or"
    )
    question = context.say(
        f"{len(choices)} orders match. Which number is it: {listed}?",
        f"找到 {len(choices)} 个订单，是哪个单号：{listed}？",
    )
    raise NeedsAnswer(question, "order")


def _since(then: datetime, now: datetime) -> timedelta:
    # Subtracting two times of one zone would ignore a change of the clocks between them.
    return timedelta(seconds=now.timestamp() - then.timestamp())


def _news(context: Context, parcel: Parcel) -> str:
    name, when = f"{parcel.carrier} {parcel.tracking}".strip(), f"{parcel.updated_at:%Y-%m-%d %H:%M}"
    return context.say(
        f"Parcel {name}: {parcel.status}, as of {when}.", f"包裹 {name}：{parcel.status}，更新于 {when}。"
    )
