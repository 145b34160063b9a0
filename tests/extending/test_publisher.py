import json

import pytest
import yaml

from support.chat_server import call
from support.extending import enable, pack_module, talking, webhook

BODY = "Tomatoes want sun, steady water and a stake to lean on. " * 3
POST = {"title": 'Tomatoes: a "how to"', "body": BODY, "tags": ["garden"]}
ASK = "write a post about growing tomatoes"


@pytest.fixture
def site(home, tmp_path):
    (tmp_path / "site").mkdir()
    enable(home, "publisher", folder=tmp_path / "site", banned_words=["guaranteed"])
    return tmp_path / "site"


def draft(**changes):
    return json.dumps(POST | changes)


async def test_a_draft_is_revised_and_what_was_approved_is_published_after_a_restart(chat, site):
    chat.will("Sure!", draft(body=BODY + "Guaranteed!"), f"Here it is:\n```json\n{draft()}\n```")
    async with talking() as talk:
        [approval] = (await talk.say(ASK)).all("approval")
    assert "banned word “guaranteed”" in chat.requests[2]["messages"][0]["content"]
    assert approval.args == POST | {"to": str(site)}
    assert not list(site.iterdir())

    async with talking() as talk:
        reply = await talk.say("yes")
    [path] = site.iterdir()
    _, front, body = path.read_text().split("---\n")
    assert (yaml.safe_load(front)["title"], body.strip()) == (POST["title"], BODY.strip())
    assert str(path) in reply.text and len(chat.requests) == 3


async def test_drafts_that_never_pass_and_a_denial_publish_nothing(chat, site):
    chat.will(*[draft(title="x" * 81)] * 3, draft())
    async with talking() as talk:
        failed = await talk.say(ASK)
        assert failed.outcome == "failed" and "title has 81 characters" in failed.text and not failed.all("approval")
        await talk.say(ASK)
        assert "denied" in (await talk.say("no")).text
    assert not list(site.iterdir())


async def test_a_chat_model_cannot_swap_the_text_after_its_review(chat, site):
    chat.will(call("post_review", **POST), call("post_publish", **POST | {"tags": ["guaranteed"]}), "It failed.")
    async with talking() as talk:
        reply = await talk.say("get my tomato piece onto the blog")
    assert [each.status for each in reply.all("tool_result")] == ["success", "error"]
    assert not reply.all("approval") and not list(site.iterdir())


@pytest.mark.parametrize(("change", "reason"), [({"banned_words": ["stake"]}, "“stake”"), ({"folder": "."}, "changed")])
async def test_settings_that_change_during_the_approval_stop_it(home, site, change, reason):
    async with talking() as talk:
        await talk.run("post_publish", **POST)
    enable(home, "publisher", **{"folder": site} | change)
    async with talking() as talk:
        assert reason in (await talk.say("yes")).text
    assert not list(site.parent.rglob("*.md"))


async def test_a_title_names_no_other_folder_and_overwrites_no_post(site):
    async with talking() as talk:
        for body in (BODY, BODY, BODY + "More."):
            await talk.run("post_publish", title="../../index", body=body, tags=[])
            await talk.say("yes")
    assert sorted(path.name[11:] for path in site.iterdir()) == ["index-2.md", "index.md"]


@pytest.mark.parametrize(
    ("status", "outcome", "told"),
    [(201, "done", "accepted"), (302, "failed", "HTTP 302"), (500, "failed", "HTTP 500"), (None, "failed", "unknown")],
)
async def test_a_webhooks_real_outcome_is_told(home, status, outcome, told):
    with webhook(status) as hook:
        enable(home, "publisher", webhook=hook.url)
        async with talking() as talk:
            asked = await talk.run("post_publish", **POST)
            reply = await talk.say("yes")
    assert told in reply.text and reply.outcome == outcome
    assert hook.received == [POST]
    assert "secret-path" not in str(asked.events + reply.events)


@pytest.mark.parametrize(
    ("table", "told"),
    [
        ({}, "one destination"),
        ({"folder": "absent"}, "no folder"),
        ({"foldr": "."}, "'folder'"),
        ({"folder": ".", "banned_words": "a, b"}, "banned_words"),
        ({"folder": "."}, "chat model"),
    ],
)
async def test_what_is_not_set_up_is_named(home, table, told):
    enable(home, "publisher", **table)
    async with talking() as talk:
        assert told in (await talk.say(ASK)).text


@pytest.mark.parametrize(
    ("word", "text", "is_found"),
    [
        ("cure", "A CURE!", True),
        ("cure", "secure, cured", False),
        ("cure", "ｃｕｒｅ", True),
        ("cure", "cu\u200bre", True),
        ("cure", "c**ur**e", True),
        ("cure", "cu<b>r</b>&#101;", True),
        ("cure", "_cure_", True),
        ("cure", "真的cure了", True),
        ("risk free", "Risk-\nfree", True),
        ("最好", "这是最好的", True),
        ("C++", "plan C", False),
        ("C++", "in c++.", True),
    ],
)
def test_banned_words_as_a_reader_sees_them(word, text, is_found):
    publisher = pack_module("publisher")
    faults = publisher._faults(publisher.Post("Title", text, []), publisher.Rules(banned_words=(word,), min_body=1))
    assert faults == [f"The body has the banned word “{word}”."] * is_found
