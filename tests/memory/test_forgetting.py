import json

import pytest

from assistant.memory.erasing import Eraser
from assistant.memory.transfer import import_text
from assistant.store.journal import undo_last
from assistant.threads import no_progress
from support.extending import talking
from support.search import forget


def bytes_in(home):
    """What is looked for in them must be too long for a time or an id to hold it by chance."""
    return b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).lower()


async def test_forgetting_leaves_no_byte_while_the_assistant_runs(home):
    async with talking() as talk:
        await talk.run("remember", text="the vault code is zqxoldsecret")
        replaced = await talk.run("remember", text="the vault code is jvknewsecret")
        assert "zqxoldsecret" in replaced.text
        await talk.run("remember", text="the bins go out on Tuesday")
        assert "jvknewsecret" in (await talk.run("recall", query="what is the vault code?")).text
        assert "zqxoldsecret" in (await talk.run("history_search", query="vault")).text
        with talk.assistant.database.read() as connection:
            vector = connection.execute("SELECT vector FROM memories_vectors WHERE id = 2").fetchone()[0]

        approval = (await talk.run("forget", query="the vault code")).all("approval")[0]
        assert approval.args["memories"] == ["the vault code is jvknewsecret", "the vault code is zqxoldsecret"]
        assert b"jvknewsecret" in bytes_in(home) and vector.lower() in bytes_in(home)
        await talk.assistant.approve(approval.id, True)
        await talk.assistant.idle()

        for trace in (b"oldsecret", b"newsecret", b"vault", vector.lower()):
            assert trace not in bytes_in(home)
        assert [fact.text for fact in talk.assistant.memory.recent(superseded=True)] == ["the bins go out on Tuesday"]
    assert b"vault" not in bytes_in(home)


async def test_traces_with_the_secret_redacted_go_too(no_models, home):
    async with talking() as talk:
        await talk.run("remember", text="Zelda's wifi password is tulip42")
        await talk.run("recall", query="Zelda's wifi password")
        await talk.assistant.approve((await talk.run("forget", query="Zelda")).all("approval")[0].id, True)
        await talk.assistant.idle()
        assert b"zelda" not in bytes_in(home)


@pytest.mark.parametrize(("text", "query"), [("the vault word is zqxold", "the vault"), ("车位是 zqxold", "车位")])
async def test_a_memory_that_was_undone_can_be_forgotten(no_models, home, text, query):
    async with talking() as talk:
        await talk.run("remember", text=text)
        await talk.run("undo")
        assert not (await talk.run("forget", query="the garage")).all("approval")
        assert (await talk.run("forget", query=query)).all("approval")[0].args["memories"] == [text]
        await talk.say("yes")
        assert b"zqxold" not in bytes_in(home)


async def test_only_what_was_shown_is_erased(no_models):
    async with talking() as talk:
        talk.assistant.memory.add("Anna's birthday is on 3 May")
        talk.assistant.memory.add("Ben's birthday is on 9 June")
        approval = (await talk.run("forget", query="Anna", memories=["Ben's birthday is on 9 June"])).all("approval")[0]
        talk.assistant.memory.add("Anna likes tulips")
        await talk.assistant.approve(approval.id, True)
        await talk.assistant.idle()
        assert [fact.text for fact in talk.assistant.memory.recent()] == [
            "Anna likes tulips",
            "Ben's birthday is on 9 June",
        ]
        assert not (await talk.run("forget", query="Carl's birthday")).all("approval")


def test_no_copy_survives_in_a_large_index(memory, database, home):
    def secret(number):
        return f"qz{number * 7919 % 100_000:05}xj"

    lines = (json.dumps({"text": f"note {number} hides {secret(number)} 秘密"}) for number in range(3000))
    import_text(database, "test", "\n".join(lines), no_progress)
    forget(database, range(1, 3001, 7))
    stored = bytes_in(home)
    assert [number for number in range(3000) if secret(number).encode() not in stored] == list(range(0, 3000, 7))
    with database.write() as connection:
        connection.execute("INSERT INTO memories_words (memories_words, rank) VALUES ('integrity-check', 1)")


def test_undo_brings_back_nothing_forgotten(memory, database):
    memory.add("I live in Leeds")
    forget(database, [memory.add("I live in York").fact.id])
    assert (undo_last(database), memory.recent(superseded=True)) == (None, [])


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("that", [3]),
        ("everything", [3, 2, 1]),
        ("birthday", [2, 1]),
        ("Ben's birthday", [2]),
        ("车位", [3]),
        ("the", []),
        ("?", []),
    ],
)
def test_what_a_request_to_forget_means(no_models, memory, database, query, meant):
    for text in ("Anna's birthday is on the 3rd", "Ben's birthday is on 9 June", "我的车位是 B17"):
        memory.add(text)
    assert [fact.id for fact in Eraser(database, memory).meant_by(query).rows] == meant


def test_the_old_one_is_all_but_the_newest(no_models, memory, database):
    memory.add("my locker code is 1234")
    memory.add("the locker code is now 9876")
    assert [fact.id for fact in Eraser(database, memory).meant_by("the old locker code").rows] == [1]


def test_a_number_that_could_mean_two_memories_erases_neither(cli, memory):
    for text in ("the bins go out on Tuesday", "I park on level 1"):
        memory.add(text)
    assert "--id 1" in cli("memory", "forget", "1", "--yes").stderr
    assert cli("memory", "forget", "--id", "1", "--yes").stdout == "Erased: the bins go out on Tuesday\n"


def test_the_command_asks_first(cli, memory, home):
    memory.add("the vault code is zqxsecret")
    for reply in ("", "n\n"):
        refused = cli("memory", "forget", "vault", input=reply)
        assert refused.returncode == 1 and "zqxsecret" in refused.stderr and memory.recent()
    assert cli("memory", "forget", "vault", "--yes").returncode == 0
    assert b"zqxsecret" not in bytes_in(home)


async def approved(talk, tool, **args):
    """Returns what the approval showed."""
    approval = (await talk.run(tool, **args)).all("approval")[0]
    await talk.assistant.approve(approval.id, True)
    await talk.assistant.idle()
    return approval.args


def stored_ids(talk):
    return {run.trace_id for run in talk.assistant.runs.recent(-1)}


@pytest.mark.parametrize("word", ["that", "那个"])
async def test_that_is_the_memory_just_recalled_or_stored(no_models, word):
    async with talking() as talk:
        for text in ("the gate code is 5520", "the bins go out on Tuesday", "Anna likes tulips"):
            await talk.run("remember", text=text)
        await talk.run("recall", query="gate code")
        await talk.run("clock")
        assert (await approved(talk, "forget", query=word))["memories"] == ["the gate code is 5520"]
        await talk.run("remember", text="The bins go out on Tuesday.")
        assert (await approved(talk, "forget", query=word))["memories"] == ["the bins go out on Tuesday"]
        await talk.run("note_add", text="ask about the boiler")
        assert (await approved(talk, "forget", query=word))["notes"] == ["ask about the boiler"]
        assert [fact.text for fact in talk.assistant.memory.recent()] == ["Anna likes tulips"]


def test_that_is_nothing_long_after(memory, database):
    memory.add("Anna likes tulips")
    with database.write() as connection:
        connection.execute("UPDATE memories SET created_at = created_at - 3600")
    assert not Eraser(database, memory).meant_by("that").rows


@pytest.mark.parametrize("text", ["milk", "oat milk", "牛奶"])
async def test_exactly_the_listed_runs_go_and_none_that_only_shares_a_word(no_models, text):
    async with talking() as talk:
        await talk.run("list_add", items=[text])
        await talk.run("note_add", text=text)
        await talk.run("list_show")
        unrelated = stored_ids(talk)
        await talk.run("remember", text=text)
        await talk.run("recall", query=text)
        await talk.run("history_search", query=text)
        related = stored_ids(talk) - unrelated
        shown = await approved(talk, "forget", query=text)
        assert {turn.split()[0] for turn in shown["turns"]} == related
        assert stored_ids(talk) == unrelated


@pytest.mark.parametrize("deleted", [False, True])
@pytest.mark.parametrize("filler", ["", " and so on" * 40], ids=["short", "long"])
async def test_an_erased_note_leaves_no_byte(no_models, home, deleted, filler):
    async with talking() as talk:
        await talk.run("note_add", text="the meter reads 4821")
        await talk.run("note_add", text=f"zqxraise is for Dana{filler}")
        await talk.run("note_search", query="Dana")
        await talk.run("history_search", query="Dana")
        if deleted:
            await talk.run("note_remove", query="Dana")
            assert "zqxraise" not in (await talk.run("history_search", query="Dana")).text
        assert (await approved(talk, "note_erase", query="Dana"))["notes"] == [f"zqxraise is for Dana{filler}"]
        assert b"zqxrais" not in bytes_in(home)
        assert "4821" in (await talk.run("note_search")).text


async def test_a_conversation_and_then_all_history_is_erased(no_models, home):
    async with talking() as talk:
        await talk.run("remember", text="the bins go out on Tuesday")
        await talk.run("calculate", expression="314159265358 + 1")
        with talk.assistant.database.write() as connection:
            connection.execute("UPDATE runs SET started_at = started_at - 86400")
        await talk.run("calculate", expression="271828182845 + 1")
        await talk.run("calculate", expression="161803398874 + 1")
        assert len((await approved(talk, "history_erase", scope="last"))["turns"]) == 1
        assert b"161803398874" not in bytes_in(home) and b"271828182845" in bytes_in(home)
        await approved(talk, "history_erase")
        assert b"271828182845" not in bytes_in(home) and b"314159265358" in bytes_in(home)
        assert "all 2 requests" in (await approved(talk, "history_erase", scope="all"))["turns"][0]
        assert not stored_ids(talk) and b"314159265358" not in bytes_in(home) and talk.assistant.memory.recent()


def test_the_erase_command_asks_first(cli, home):
    cli("ask", "take a note: zqxraise is for Dana")
    cli("ask", "what is 271828182845 plus 1")
    refused = cli("erase", "note", "Dana")
    assert refused.returncode == 1 and "zqxraise" in refused.stderr and b"zqxraise" in bytes_in(home)
    assert cli("erase", "note", "Dana", input="y\n").returncode == 0
    assert b"zqxrais" not in bytes_in(home) and b"271828182845" in bytes_in(home)
    assert cli("erase", "history", "--yes").stdout == "Runs erased: 1\n"
    assert b"271828182845" not in bytes_in(home)
