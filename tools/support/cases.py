"""Tickets, reminders and requests. Each is claimed in one transaction, so it happens once, across processes too."""

from assistant import AssistantError, Context
from assistant.tools.kit import Unconfirmed, host_of, post_json

from .shop import shop_settings

_TABLE = """CREATE TABLE IF NOT EXISTS support_cases (
    id INTEGER PRIMARY KEY AUTOINCREMENT, is_sample INTEGER, kind TEXT, order_number TEXT, once_for TEXT,
    detail TEXT, opened_at TEXT, state TEXT, UNIQUE (is_sample, kind, order_number, once_for))"""
_NAMES = {
    "ticket": ("Ticket", "工单"),
    "reminder": ("Shipping reminder", "催发货提醒"),
    "refund": ("Refund request", "退款申请"),
    "address": ("Address change request", "改地址申请"),
}
_STATES = {"recorded": "已登记", "sent": "已发送", "sent but not confirmed": "已发出但未获确认"}
_LISTED = 50


def open_case(context: Context, kind: str, order: str, detail: str, once_for: str = "") -> str:
    """Records the case, and sends it to the webhook if there is one, unless that was done before."""
    settings = shop_settings(context)
    # A trial with the samples must neither reach the real webhook nor stand in for a real order's case.
    key = {"is_sample": settings.is_sample, "kind": kind, "order_number": order, "once_for": once_for}
    webhook = "" if settings.is_sample else settings.webhook
    with context.database.write() as database:
        database.execute(_TABLE)
        cases = database.table("support_cases")
        for earlier in cases.rows_where(" AND ".join(f"{name} = :{name}" for name in key), key):
            name, state, day = _name(context, kind, earlier["id"]), earlier["state"], earlier["opened_at"][:10]
            return context.say(f"{name} was already {state} on {day}.", f"{name} {_STATES[state]}（{day}），不再重复。")
        # Claimed before it is sent: after a crash a case may be unconfirmed, but never doubled.
        state = "sent but not confirmed" if webhook else "recorded"
        opened_at = context.now().isoformat(timespec="seconds")
        number = cases.insert(key | {"detail": detail, "opened_at": opened_at, "state": state}).last_pk
    name = _name(context, kind, number)
    if not webhook:
        return context.say(f"{name} is recorded for order {order}.", f"订单 {order} 的{name} 已登记。")
    try:
        post_json(webhook, {"id": number, "kind": kind, "order": order, "detail": detail, "opened_at": opened_at})
    except Unconfirmed:
        raise
    except AssistantError:
        with context.database.write() as database:
            database.execute("DELETE FROM support_cases WHERE id = ?", [number])
        raise
    with context.database.write() as database:
        database.execute("UPDATE support_cases SET state = 'sent' WHERE id = ?", [number])
    return context.say(
        f"{name} for order {order} went to {host_of(webhook)}.", f"订单 {order} 的{name} 已发送到 {host_of(webhook)}。"
    )


def recent_cases(context: Context) -> list[str]:
    is_sample = shop_settings(context).is_sample
    with context.database.read() as database:
        rows = database.table("support_cases").rows_where("is_sample = ?", [is_sample], "id DESC", limit=_LISTED)
        return [
            f"{row['opened_at'][:10]} {_name(context, row['kind'], row['id'])}, {row['order_number']}, "
            f"{context.say(row['state'], _STATES[row['state']])}: {row['detail']}".removesuffix(": ")
            for row in rows
        ]


def _name(context: Context, kind: str, number: object) -> str:
    return f"{context.say(*_NAMES[kind])} #{number}"
