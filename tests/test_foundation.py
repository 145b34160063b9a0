import sqlite3
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from assistant import AssistantError, Context, tool
from assistant.config import load_settings, save_setting
from assistant.memory.erasing import Eraser
from assistant.memory.facts import Fact, Memory
from assistant.store.database import Database
from assistant.store.journal import erase_history, undo_last, undoable
from assistant.store.runs import Run, Runs, State, Step
from assistant.text import printable, short_reply


def test_a_flag_beats_a_variable_which_beats_the_file(home, monkeypatch):
    for key in ("pause_seconds", "min_length", "max_steps"):
        save_setting(home, key, "2")
    monkeypatch.setenv("ASSISTANT_MIN_LENGTH", "3")
    monkeypatch.setenv("ASSISTANT_MAX_STEPS", "3")
    settings = load_settings({"max_steps": 4, "mode": None})
    assert (settings.pause_seconds, settings.min_length, settings.max_steps, settings.mode) == (2, 3, 4, "open")


def test_saving_a_setting_keeps_comments_and_is_private(home):
    home.mkdir()
    (home / "config.toml").write_text('# mine\nmode = "wake"\n[packs.a]\nb = 1\n')
    save_setting(home, "vocabulary", "Kubernetes, 张伟")
    assert "# mine" in (home / "config.toml").read_text()
    assert load_settings().vocabulary == ("Kubernetes", "张伟")
    assert stat.S_IMODE((home / "config.toml").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("key", "value", "hint"),
    [("pause_secs", "1", "'pause_seconds'"), ("mode", "wak", "'wake'"), ("pause_seconds", "0", "0.3")],
)
def test_a_wrong_setting_names_the_nearest_right_one(home, key, value, hint):
    with pytest.raises(AssistantError, match=hint):
        save_setting(home, key, value)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [("Stop!", "stop"), ("停下来吧", "stop"), ("Yes, please.", "yes"), ("好的", "yes"), ("No thanks", "no"),
     ("stop the timer", None), ("yes no", None), ("", None)],
)  # fmt: skip
def test_short_replies(text, meaning):
    assert short_reply(text) == meaning


def test_escapes_are_not_printable():
    assert printable("a\x1b[2J\x9b\u202e\r\n中") == "a\ufffd[2J\ufffd\ufffd\n中"


def test_first_starts_can_race(settings):
    def start(number):
        Runs(Database(settings.database_path)).add(Run(str(number), "keyboard", "en"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(start, range(8)))
    assert len(Runs(Database(settings.database_path)).recent()) == 8
    assert stat.S_IMODE(settings.database_path.stat().st_mode) == 0o600


def test_a_newer_database_is_left_untouched(database):
    with database.write() as connection:
        connection["_sqlite_migrations"].insert({"migration_set": "assistant", "name": "999_future"})
    database.close()
    before = database.path.read_bytes()
    with pytest.raises(AssistantError, match="newer"):
        Runs(Database(database.path)).recent()
    assert database.path.read_bytes() == before


def test_a_failed_transaction_leaves_nothing(database):
    with pytest.raises(sqlite3.OperationalError), database.write() as connection:
        Runs(database).add(Run("a", "keyboard", "en"))
        connection.execute("SELECT * FROM nowhere")
    assert Runs(database).recent() == []


def test_undo_reverses_changes_newest_first(database):
    with database.write() as connection:
        connection.execute("CREATE TABLE things (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL)")

    def names():
        with database.read() as connection:
            return [row["name"] for row in connection["things"].rows]

    with undoable(database, "add") as change:
        first, second = change.insert("things", {"name": "a"}), change.insert("things", {"name": "b"})
    with undoable(database, "edit") as change:
        change.update("things", first, {"name": "c"})
        change.delete("things", second)
    assert names() == ["c"]
    assert (undo_last(database), names()) == ("edit", ["a", "b"])
    with database.write() as connection:
        erase_history(connection, "things", [first])
    assert (undo_last(database), names()) == (None, ["a", "b"])


def test_an_erased_run_stays_erased(database):
    runs, run, other = Runs(database), Run("hello", "keyboard", "en"), Run("keyboard", "keyboard", "en")
    step = Step("recall", {}, trace_id=run.trace_id, result="The Key, is here.")
    runs.add(run)
    runs.add(other)
    runs.save_steps(step)
    eraser = Eraser(database, Memory(database))
    eraser.erase(eraser.memories([Fact(0, "the key is here", 0), Fact(0, "key", 0)]))
    runs.save_steps(step)
    runs.update(run)
    assert runs.recent() == [other]


def test_a_one_shot_command_expires_old_traces_and_approvals_in_silence(cli, database):
    runs, old = Runs(database), Run("old", "keyboard", "en", started_at=time.time() - 91 * 86_400, outcome="done")
    waiting = Run("recent", "keyboard", "en", outcome="approval")
    runs.add(old)
    runs.add(waiting)
    runs.save_steps(Step("shell", {"command": "true"}, trace_id=waiting.trace_id, state=State.WAITING))
    assert len(cli("ask", "what time is it").stdout.splitlines()) == 1
    assert [(run.text, run.steps[0].status) for run in runs.recent()] == [
        ("what time is it", "success"),
        ("recent", "denied"),
    ]


async def test_a_call_that_was_never_awaited_is_no_success(start):
    @tool
    def forgetful(context: Context):
        return context.call("clock")

    driver = await start(forgetful)
    driver.assistant.run_tool("forgetful", {})
    assert "never ran" in await driver.reply()
    assert driver.results == [("forgetful", "error")]


async def test_typed_text_may_start_with_the_wake_word(start):
    driver = await start()
    await driver.say("Assistant, set a timer for 5 minutes")
    assert driver.results == [("timer_start", "success")]


def test_a_signature_is_the_schema():
    @tool
    def paint(context: Context, title: str, json: int = 1):
        """Paints."""

    assert paint.schema["properties"] == {"title": {"type": "string"}, "json": {"type": "integer", "default": 1}}
    assert paint.validate({"title": 7, "json": "2"}) == {"title": "7", "json": 2}
    assert paint.missing({"title": ""}) == ["title"]
    with pytest.raises(AssistantError, match="Did you mean 'title'"):
        paint.validate({"titel": "a"})
