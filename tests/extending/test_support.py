from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from support.extending import enable, talking, webhook


def ago(hours):
    return (datetime.now(UTC) - timedelta(hours=hours)).isoformat(timespec="seconds")


@pytest.fixture
def shop(home, tmp_path):
    (tmp_path / "orders.csv").write_text(
        "Shop export\n\nOrder No.;Mobile;Product;Total (EUR);Status;Settled\n"
        f"SO-1;202-555-0101;Lamp;10,00;shipped;{ago(200)}\n"
        f"SO-2;+1 (202) 555-0102;Desk;1.249,90;paid;{ago(49)}\n"
        f"SO-3;+1 (202) 555-0102;Rug;5;paid;{ago(47)}\nSO-3;;Mat;;;\n"
        f"SO-4;202-555-0104;Vase;5;shipped;{ago(200)}\n"
        f"SO-5;202-555-0105;Cup;5;Cancelled;{ago(200)}\n"
        "SO-6;202-555-0106;Jug;5;new;N/A\n"
        f"SO-7;202-555-0107;Pan;5;paid;{ago(200)}\n"
    )
    (tmp_path / "shipments.csv").write_text(
        "order,tracking,status,updated_at\n"
        f"SO-1,EX-1,not delivered,{ago(73)}\nSO-1,EX-2,in transit,{ago(71)}\n"
        f"SO-4,EX-4,in transit,{ago(71)}\nSO-4,EX-4,collected,{ago(150)}\n"
        f"SO-7,EX-7,Delivered,{ago(150)}\n"
    )

    def set_up(**more):
        files = {name: tmp_path / f"{name}.csv" for name in ("orders", "shipments")}
        enable(home, "support", **files, columns={"paid_at": "Settled"}, **more)

    set_up()
    return set_up


async def test_only_late_orders_are_chased_and_each_once(shop):
    with webhook() as hook:
        shop(webhook=hook.url)
        async with talking() as talk:
            replies = [await talk.say(f"where is order {number}") for number in [*range(1, 8), 1, 2]]
    assert {reply.outcome for reply in replies} == {"done"}
    cases = [(each["kind"], each["order"], each["detail"]) for each in hook.received]
    assert cases == [("ticket", "SO-1", "EX-1"), ("reminder", "SO-2", "")]
    assert "Ticket #1 was already sent" in replies[-2].text
    assert "Rug, Mat" in replies[2].text
    sources = [source.rpartition("/")[2] for source in replies[3].all("answer")[0].sources]
    assert sources == ["orders.csv # line 8", "shipments.csv # line 4"]


def test_once_holds_across_processes(shop, cli):
    with webhook() as hook, ThreadPoolExecutor(4) as pool:
        shop(webhook=hook.url)
        answers = list(pool.map(lambda _: cli("ask", "track order SO-1").stdout, range(4)))
    assert len(hook.received) == 1
    assert all("Ticket #1" in answer for answer in answers)


@pytest.mark.parametrize(("status", "deliveries", "then"), [(503, 2, "went to"), (None, 1, "not confirmed")])
async def test_a_refused_case_is_tried_again_and_an_unanswered_one_is_not(shop, status, deliveries, then):
    with webhook(status) as hook:
        shop(webhook=hook.url)
        async with talking() as talk:
            first = await talk.say("where is order 2")
            hook.status = 200
            second = await talk.say("where is order 2")
    assert first.outcome == "partial" and "chasing it failed" in first.text
    assert then in second.text and len(hook.received) == deliveries


async def test_it_asks_when_several_orders_match(shop):
    async with talking() as talk:
        asked = await talk.say("look up the orders for phone 202 555 0102")
        assert asked.outcome == "question" and "SO-2" in asked.text and "SO-3" in asked.text
        assert "Order SO-3" in (await talk.say("It's order 3.")).text
        assert "No order" in (await talk.say("where is order RT-3")).text


async def test_refunds_and_addresses_wait_for_a_person(shop):
    async with talking() as talk:
        [approval] = (await talk.say("refund order 2")).all("approval")
        assert (approval.args["order"], approval.args["amount"]) == ("SO-2", "1249.90")
        await talk.say("no")
        assert (await talk.say("change the address of order 3 to 1 Example Street")).outcome == "approval"
        assert (await talk.say("list the support cases")).text == "There are no cases."
        await talk.say("yes")
        for told in ("is recorded", "was already recorded"):
            await talk.run("order_refund", order="2", amount=20)
            assert told in (await talk.say("yes")).text
        cases = (await talk.say("list the support cases")).text.splitlines()
    assert [case[11:] for case in cases] == [
        "Refund request #2, SO-2, recorded: 20",
        "Address change request #1, SO-3, recorded: 1 Example Street",
    ]


@pytest.mark.parametrize(
    ("tool", "args", "told"),
    [
        ("order_refund", {"order": "1", "amount": 10.01}, "at most the total"),
        ("order_refund", {"order": "5"}, "no payment"),
        ("order_refund", {"order": "6"}, "no payment"),
        ("order_change_address", {"order": "7", "address": "x"}, "shipped"),
        ("order_chase", {"order": "SO-1", "kind": "refund", "detail": ""}, "Only skills"),
    ],
)
async def test_what_the_rules_forbid_is_not_even_offered(shop, tool, args, told):
    async with talking() as talk:
        reply = await talk.run(tool, **args)
    assert told in reply.text and not reply.all("approval")


async def test_an_order_that_ships_during_the_approval_keeps_its_address(shop, tmp_path):
    async with talking() as talk:
        assert (await talk.run("order_change_address", order="3", address="1 Example Street")).outcome == "approval"
        (tmp_path / "shipments.csv").write_text(f"order,tracking,status,updated_at\nSO-3,EX-3,collected,{ago(1)}\n")
        assert "its address stays" in (await talk.say("yes")).text


async def test_the_samples_say_what_they_are_and_reach_no_webhook(home):
    with webhook() as hook:
        enable(home, "support", webhook=hook.url)
        async with talking() as talk:
            reply = await talk.say("订单1002到哪里了")
    assert "虚构" in reply.text and "工单 #1" in reply.text and not hook.received


@pytest.mark.parametrize(
    ("content", "told"), [(None, "Cannot read"), ("", "is empty"), ("a,b\n1,2\n", "no column 'order'")]
)
async def test_an_unusable_file_is_named(shop, tmp_path, content, told):
    path = tmp_path / "shipments.csv"
    path.unlink() if content is None else path.write_text(content)
    async with talking() as talk:
        reply = await talk.say("where is order 2")
        assert told in reply.text and str(path) in reply.text
        assert (await talk.say("list the support cases")).text == "There are no cases."


@pytest.mark.parametrize("newest_first", [False, True])
async def test_scans_without_a_time_of_day_end_in_the_delivery(shop, tmp_path, newest_first):
    scans = [
        "SO-1,EX-1,In transit,2025-03-04",
        "SO-1,EX-1,Out for delivery,2025-03-05",
        "SO-1,EX-1,Delivered,2025-03-05",
    ]
    rows = ["order,tracking,status,updated_at", *(reversed(scans) if newest_first else scans)]
    (tmp_path / "shipments.csv").write_text("\n".join(rows))
    async with talking() as talk:
        told = (await talk.say("where is order 1")).text
    assert "Delivered" in told and "Out for delivery" not in told
