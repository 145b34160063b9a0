"""What version 0.1.0 stored opens whole, whatever migrations have been added since."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from assistant.config import load_settings
from assistant.documents.library import Documents
from assistant.memory.facts import Memory
from assistant.store.database import Database
from assistant.store.runs import Runs, Standing
from support.everyday import Tools
from support.old_home import write_old_home

# What the user gave. Other columns are worked out from these, and a migration may change them.
KEPT = {
    "runs": "trace_id, conversation, text, started_at, outcome, answer",
    "steps": "id, trace_id, tool, args, result",
    "journal": "change, table_name, row_id",
    "timers": "id, name, seconds, due_at, paused_seconds",
    "reminders": "id, text, due_at, repeat, anchor",
    "lists": "id, name",
    "list_items": "id, list_id, text",
    "notes": "id, text, created_at",
    "forecasts": "city, forecast",
    "memories": "id, text, speaker, created_at, superseded_by",
    "memories_vectors": "id, vector",
    "folders": "path",
    "documents": "path",
    "passages": "heading, text",
    "rung": "text, seconds, rang_at",
    "timed_mute": "ends_at",
}


def rows_of(connection):
    return {table: set(connection.execute(f"SELECT {columns} FROM {table}")) for table, columns in KEPT.items()}


@pytest.fixture
def old(home, folder):
    write_old_home(home, folder)
    with closing(Database(home / "assistant.db")) as database:
        yield database


def test_every_row_survives(old):
    with closing(sqlite3.connect(old.path)) as connection:
        before = rows_of(connection)
    assert all(before.values())
    with old.read() as connection:
        assert rows_of(connection) == before
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not connection.execute("PRAGMA foreign_key_check").fetchall()


@pytest.mark.parametrize(
    ("status", "data", "state"),
    [
        ("success", '{"started": false}', "success"),
        ("success", '{"nothing_found": true}', "found_nothing"),
        ("error", '{"nothing_found": true}', "nothing_to_change"),
        ("error", '{"started": false}', "refused"),
        ("error", '{"started": false, "unknown_tool": true}', "unknown_tool"),
        ("canceled", '{"outcome": "unknown"}', "canceled_midway"),
        ("skipped", '{"asks_for": "which"}', "asked"),
        ("waiting", "null", "waiting"),
    ],
)
def test_a_step_keeps_its_status_and_a_run_is_not_known_to_be_addressed(old, status, data, state):
    with closing(sqlite3.connect(old.path)) as connection, connection:
        connection.execute("UPDATE steps SET status = ?, data = ?", [status, data])
    runs = Runs(old).recent()
    assert {(step.status, step.state) for run in runs for step in run.steps} == {(status, state)}
    assert {run.standing for run in runs} == {Standing.UNKNOWN}


def test_everything_can_be_used(no_models, old):
    settings = load_settings()
    assert (settings.mode, settings.wake_words) == ("wake", ("jarvis",))
    runs = Runs(old).recent()
    assert len(runs) == 21 and all(run.steps for run in runs)
    tools = Tools(settings, old)
    tools.context = replace(tools.context, documents=Documents(old))
    tools.now = datetime.fromtimestamp(runs[0].started_at, ZoneInfo("Europe/London"))
    assert "bread" in tools.undo()
    assert "eggs" in (shopping := tools.list_show(list="shopping")) and "bread" not in shopping
    assert "4821" in tools.note_search(query="meter")
    assert "pasta" in (timers := tools.timer_status().lower()) and "tea" in timers
    assert "passport" in (reminders := tools.reminder_list()) and "07:00" in reminders
    assert "B17" in tools.recall(query="车位")
    assert "October" in tools.docs_search(query="when is the boiler serviced?")
    assert Memory(old).profile().home_city == "York"
    assert [fact.text for fact in Memory(old).undone()] == ["the vault word is heron"]
    tools.wait(24 * 3600)
    assert len(tools.alerts()) == 2
