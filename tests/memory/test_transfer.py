import json
import stat
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from assistant.errors import AssistantError
from assistant.memory.facts import Memory
from assistant.memory.transfer import Imported, exported, import_text
from assistant.store.database import Database
from assistant.threads import no_progress

TALK = ["Al: Thanks!", "Bo: How are you?", "Al: Thanks!", "Bo: How are you?", "[8 May] Al: I sold my boat."]


def lines_of(texts):
    return "\n".join(json.dumps({"text": text}) for text in texts)


def imported(database, text):
    return import_text(database, "test", text, no_progress)


def test_an_import_keeps_order_and_every_turn_but_no_repeated_fact(memory, database):
    facts = ["I like tea", "my code is 1", "my code is 2"]
    assert imported(database, lines_of([*TALK, *facts, "I like tea."])) == Imported(8, 1)
    assert imported(database, lines_of([*TALK, *facts])) == Imported(0, 8)
    records = list(exported(memory))
    assert [each["text"] for each in records] == TALK + facts
    assert [each["speaker"] for each in records] == ["Al", "Bo", "Al", "Bo", "Al", "", "", ""]


def test_a_second_conversation_keeps_what_it_shares_with_the_first(memory, database):
    later = ["Bo: Hi again!", "Al: Thanks!", "Bo: Any news?", "Al: None."]
    assert [imported(database, lines_of(lines)).added for lines in (TALK, later, later, TALK)] == [5, 4, 0, 0]


def test_an_export_imports_whole(cli, memory, database, tmp_path, monkeypatch):
    imported(database, lines_of(TALK))
    for text in ("I live in Leeds", "I live in York", "I live in Leeds", "两行\n\u2028\x1b[2J"):
        memory.add(text)
    path = tmp_path / "all.jsonl"
    assert cli("memory", "export", path).returncode == 0
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "exists" in cli("memory", "export", path).stderr
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path / "other"))
    assert cli("memory", "import", path).stdout == "Imported 9; 0 already known.\n"
    copy = Memory(Database(tmp_path / "other" / "assistant.db"))
    assert list(exported(copy)) == list(exported(memory))
    found = cli("memory", "search", "-", "--json", "--limit", "1", input="who sold a ship\n\nwhere I live\n")
    answers = [[each["text"] for each in json.loads(line)] for line in found.stdout.splitlines()]
    assert answers == [[TALK[-1]], [], ["I live in Leeds"]]


@pytest.mark.parametrize(
    "text",
    [
        '\r\n{"text": "a"}\r\n\r\n{"Text": " b "}',
        '[{"text": "a"},\n {"text": "b"}]',
        '{\n"text": "a"\n},{"text":"b"}',
        '```\n// mine\n{"text": "a",}\n{"text": null}\n{"text": "b"}\n```',
    ],
)
def test_layout_does_not_matter(memory, database, text):
    imported(database, text)
    assert [fact.text for fact in memory.recent()] == ["b", "a"]


@pytest.mark.parametrize(
    "line", ["plain words", '{"text": 7}', '{"txt": "a"}', '{"text": "a", "created_at": "1/2/24"}', "[" * 9999]
)
def test_a_bad_line_is_named_and_nothing_is_imported(memory, database, line):
    with pytest.raises(AssistantError, match="line 3"):
        imported(database, '{"text": "good"}\n\n' + line)
    assert memory.is_empty()


@pytest.mark.parametrize(
    "date", ["2024-03-14T12:00", "14.03.2024 12:00", "3/14/2024 12:00", "12:00 pm on 14 March, 2024"]
)
def test_a_date_is_read_however_it_is_spelled(memory, database, date):
    imported(database, json.dumps({"text": "a", "created_at": date}))
    assert datetime.fromtimestamp(memory.recent()[0].created_at) == datetime(2024, 3, 14, 12)


_JSON_PIECES = ['{"text": "a"}', "{", "}", "[", "]", ",", '"', "\n", "//", "```", "1e999", '"text":', "\\"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(_JSON_PIECES)).map("".join))
def test_a_jumble_of_json_is_imported_or_its_line_is_named(database, text):
    try:
        assert imported(database, text).added <= text.count('"text"')
    except AssistantError as error:
        assert ", line " in str(error)


def test_too_many_records_are_refused(database):
    with pytest.raises(AssistantError, match="500,000 records"):
        imported(database, '{"text": "a"}' * 500_001)


_VALUES = st.none() | st.integers(0, 3) | st.integers() | st.floats() | st.text(max_size=9) | st.lists(st.none())
_FIELDS = dict.fromkeys(["id", "speaker", "created_at", "superseded_by"], _VALUES)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(records=st.lists(st.fixed_dictionaries({"text": st.text(max_size=9)}, optional=_FIELDS), max_size=4))
def test_any_records_are_imported_once_or_refused(memory, database, records):
    text = "\n".join(map(json.dumps, records))
    before = list(exported(memory))
    try:
        added = imported(database, text).added
    except AssistantError:
        added = 0
    else:
        assert imported(database, text).added == 0
    assert len(list(exported(memory))) == len(before) + added
