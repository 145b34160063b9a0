import json
import re
from pathlib import Path

import pytest

from assistant.config import load_settings
from assistant.tools.loading import load_registry
from support.rigs import recording

MANUAL = Path(__file__).parents[2] / "docs" / "writing-tools.md"
GOOD = "from assistant import tool\n@tool\ndef good(times: int = 1) -> str:\n    return 'good' * times\n"
HEAD = "from assistant import tool\n@tool\ndef sibling(): ...\n"


@pytest.fixture
def folder(home):
    (home / "tools").mkdir(parents=True)
    return home / "tools"


def load():
    reports = []
    return load_registry(load_settings(), reports.append), reports


def from_manual(number):
    return re.findall(r"```python\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.S)[number]


def events_of(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def install(site, source):
    (site / "extra-1.0.dist-info").mkdir(parents=True)
    (site / "extra-1.0.dist-info" / "METADATA").write_text("Name: extra\nVersion: 1.0\n")
    (site / "extra-1.0.dist-info" / "entry_points.txt").write_text("[assistant.tools]\nextra = extra_tools\n")
    (site / "extra_tools.py").write_text(source)


def test_the_manuals_tool_runs_by_voice_without_a_chat_model_or_the_wake_word(folder, cli, tmp_path):
    assert len(from_manual(0).splitlines()) == 10
    (folder / "coffee.py").write_text(from_manual(0))
    speech = recording(tmp_path / "speech.wav", 0.5, "How much coffee for four cups?", 0.5)
    events = events_of(cli("listen", "--audio", speech, "--fast", "--json", "--model", "base", "--language", "en"))
    assert [each["source"] for each in events if each["type"] == "instruction"] == ["voice"]
    assert [each["text"] for each in events if each["type"] == "answer"] == ["Use 60 grams of coffee."]


def test_the_manuals_skill_shows_its_steps(folder, cli):
    (folder / "focus.py").write_text(from_manual(1))
    events = events_of(cli("ask", "start a focus session on the budget", "--json"))
    results = [(each["tool"], each["status"]) for each in events if each["type"] == "tool_result"]
    assert results == [("note_add", "success"), ("timer_start", "success"), ("focus", "success")]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def broken(:\n", "SyntaxError"),
        ("import sys\nsys.exit(3)\n", "SystemExit: 3 (line 5)"),
        ("import absent_library\n", "absent_library"),
        ("input()\n", "EOFError"),
        ("@tool\ndef bad(*things): ...\n", "'things' by position"),
        ("import socket\n@tool\ndef bad(link: socket.socket): ...\n", "type that JSON cannot carry"),
        ("@tool\ndef bad(thing: 'Undefined'): ...\n", "Undefined"),
        ("@tool\ndef bad():\n    yield 1\n", "yields"),
        ("@tool(effect='write')\ndef bad(): ...\n", "'write'"),
        ("@tool(requires='clock')\ndef bad(): ...\n", "in a list"),
        ("@tool(aproval=True)\ndef bad(): ...\n", "aproval"),
        ("@tool(timeout_seconds='5')\ndef bad(): ...\n", "Give a number"),
        ("@tool\ndef bad(context): ...\n", "'context: Context'"),
        ("import good\n", "'from . import good'"),
        ("@tool\ndef 咖啡(): ...\n", "ASCII"),
        ("@tool\ndef clock(): ...\n", "taken (built-in)"),
        ("@tool\ndef chat_model(): ...\n", "taken (built-in)"),
        ("@tool(name='sibling')\ndef bad(): ...\n", "taken (bad)"),
    ],
)
def test_a_broken_pack_is_named_and_left_out_whole(folder, source, reason):
    (folder / "bad.py").write_text(HEAD + source, encoding="utf-8")
    (folder / "good.py").write_text(GOOD)
    registry, [report] = load()
    assert "'bad'" in report and reason in report and "\n" not in report
    assert registry.get("good") and not registry.get("sibling")
    assert registry.origins["clock"] == "built-in"


def test_printing_spoils_no_json(folder, cli):
    (folder / "noisy.py").write_text(
        "print('loading')\n" + GOOD.replace("    return", "    print('running')\n    return")
    )
    events = events_of(cli("tools", "run", "good", "--json"))
    assert any(each["type"] == "error" and "'noisy'" in each["text"] for each in events)
    assert [each["result"] for each in events if each["type"] == "tool_result"] == ["good"]


def test_a_pack_may_be_a_package_borrow_a_tool_and_share_a_librarys_name(folder):
    (folder / "json").mkdir()
    (folder / "json" / "__init__.py").write_text(
        "from .inner import good\nfrom assistant.tools.builtin.clock import clock\n"
    )
    (folder / "json" / "inner.py").write_text("import json\njson.dumps(1)\n" + GOOD)
    (folder / "_helper.py").write_text("raise SystemExit")
    registry, reports = load()
    assert (registry.origins["good"], reports) == ("json", [])


def test_an_entry_point_is_loaded(tmp_path, monkeypatch, cli):
    install(tmp_path / "site", GOOD)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    assert "goodgood" in cli("tools", "run", "good", "--args", '{"times": 2}').stdout


def test_nothing_is_loaded_from_the_current_directory(tmp_path, monkeypatch):
    here = tmp_path / "download"
    install(here, GOOD)
    (here / "tools").mkdir()
    (here / "tools" / "good.py").write_text(GOOD)
    monkeypatch.chdir(here)
    for entry in ("", ".", here):
        monkeypatch.syspath_prepend(entry)
    registry, reports = load()
    assert (registry.get("good"), reports) == (None, [])


def test_bundled_packs_are_off_until_enabled_and_a_copy_replaces_one(folder, monkeypatch):
    assert set(load()[0].origins.values()) == {"built-in"}
    monkeypatch.setenv("ASSISTANT_ENABLED_PACKS", "publisher,support,writer,suport")
    registry, [report] = load()
    assert set(registry.origins.values()) == {"built-in", "publisher", "support", "writer"}
    assert "Did you mean 'support'" in report
    (folder / "support.py").write_text(GOOD)
    assert [name for name, origin in load()[0].origins.items() if origin == "support"] == ["good"]


def test_a_disabled_pack_is_not_imported(folder, cli):
    (folder / "bad.py").write_text("raise SystemExit")
    assert cli("tools", "disable", "bad").returncode == 0
    assert load()[1] == []


def test_a_new_tool_works_at_once_and_is_never_overwritten(cli):
    path = Path(cli("tools", "new", "echo_back").stdout.strip())
    assert "You said: hello there" in cli("ask", "echo back hello there").stdout
    path.write_text("mine(")
    assert cli("tools", "new", "echo_back").returncode == 1
    assert path.read_text() == "mine("
    assert "cannot name a tool" in cli("tools", "new", "../outside").stderr


def test_switching_and_showing(cli):
    assert "Did you mean 'support'" in cli("tools", "enable", "suport").stderr
    cli("tools", "enable", "support")
    cli("tools", "disable", "order_refund")
    listed = {each["name"] for each in json.loads(cli("tools", "list", "--json").stdout)}
    assert "order_status" in listed and not listed & {"order_refund", "order_chase"}
    assert "assistant tools enable order_refund" in cli("tools", "run", "order_refund").stderr
    cli("tools", "enable", "order_refund")
    shown = json.loads(cli("tools", "show", "order_refund", "--json").stdout)
    assert (shown["approval"], shown["schema"]["required"]) == (True, ["order"])


def test_running_is_checked_approved_and_traced(folder, cli):
    (folder / "good.py").write_text(GOOD.replace("@tool", "@tool(approval=True)"))
    assert "JSON object" in cli("tools", "run", "good", "--args", "[1]").stderr
    wrong = cli("tools", "run", "good", "--args", '{"time": 2}')
    assert wrong.returncode and "Did you mean 'times'" in wrong.stdout + wrong.stderr
    for reply, status in (("no", "denied"), ("yes", "success")):
        assert events_of(cli("tools", "run", "good", "--json"))[-1]["outcome"] == "approval"
        events = events_of(cli("ask", reply, "--json"))
        [result] = [each for each in events if each["type"] == "tool_result"]
        assert result["status"] == status
    assert "good" in cli("trace", "show", result["trace_id"]).stdout
