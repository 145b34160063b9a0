"""ask, trace and eval as whole processes."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from assistant.agent.evaluation import SHIPPED_CASES, read_cases
from assistant.tools.loading import load_registry
from support.chat_server import Raw, Status, call
from support.rigs import wait_for

TASK = "please sort out the usual business"
ASSISTANT = [sys.executable, "-m", "assistant"]


def events_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_an_offline_command_imports_no_model_library(chat, cli):
    result = cli("ask", "what time is it", "--json", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert [each["type"] for each in events_of(result)] == [
        "instruction",
        "tool_call",
        "tool_result",
        "answer",
        "finished",
    ]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "sqlite_utils" in imported
    assert not imported & {"openai", "httpx2", "ctranslate2", "textual", "onnxruntime", "numpy._core"}
    assert chat.paths == []


def test_a_conversation_on_standard_input(chat, cli):
    chat.will(call("shell", command="echo $((6 * 7))"), "It printed 42.")
    result = cli("ask", "-", input=f"\ufeffset a timer\r\n\r\nfive minutes\r\n{TASK}\nyes\n")
    question, timer, approval, answer = result.stdout.splitlines()
    assert (question, answer, result.returncode) == ("For how long?", "It printed 42.", 0)
    assert "5 minutes" in timer
    assert 'shell(command="echo $((6 * 7))")' in approval


def test_a_terminal_is_asked_for_an_approval_that_background_work_needs_later(home):
    (home / "tools").mkdir(parents=True)
    (home / "tools" / "late.py").write_text(
        "import asyncio\nfrom assistant import Context, tool\n\n@tool(background=True)\n"
        "async def late(context: Context):\n    await asyncio.sleep(0.5)\n"
        "    return await context.call('shell', command='echo $((6 * 7))')\n"
    )
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"yes\n")
    result = subprocess.run([*ASSISTANT, "tools", "run", "late"], stdin=terminal, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert "42" in result.stdout


def test_a_failure_is_one_line_and_escapes_stay_text(chat, cli):
    chat.will(Status(401), "Look \x1b]0;owned\x07 here.")
    failed = cli("ask", TASK)
    assert (failed.returncode, failed.stdout, len(failed.stderr.splitlines())) == (1, "", 1)
    assert cli("ask", TASK).stdout == "Look \ufffd]0;owned\ufffd here.\n"


def test_after_a_crash_a_run_resumes_and_repeats_nothing(chat, cli, home, tmp_path):
    (home / "tools").mkdir(parents=True)
    log = tmp_path / "log"
    (home / "tools" / "steps.py").write_text(
        "import os\nfrom assistant import tool\n\n@tool\ndef act(name: str):\n"
        f"    with open({str(log)!r}, 'a') as log:\n        log.write(name)\n"
        "    if name == 'b':\n        os.kill(os.getpid(), 9)\n"
    )
    chat.will(call("act", name="a"), call("act", name="b"), [call("act", name=name) for name in "abc"], "All done.")
    assert cli("ask", TASK).returncode == -9
    [run] = json.loads(cli("trace", "list", "--json").stdout)
    answer = cli("trace", "resume", run["trace_id"][:6]).stdout
    assert log.read_text() == "abc"
    assert "outcome is unknown" in answer
    assert "All done" not in answer


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, "closed pipe"])
def test_it_ends_cleanly(chat, cli, how):
    go_on = threading.Event()
    chat.will(Raw([go_on, {"content": "One. Two."}, never := threading.Event()]))
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*ASSISTANT, "ask", "-", "--json"], **pipes, text=True) as process:
        print(TASK, file=process.stdin, flush=True)
        wait_for(lambda: chat.requests, "the request")
        if how == "closed pipe":
            process.stdout.close()
            go_on.set()
        else:
            process.send_signal(how)
        assert (process.wait(), process.stderr.read()) == (141 if how == "closed pipe" else 130, "")
    never.set()
    assert "canceled" in cli("trace", "list").stdout


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_background_job_ends_while_it_waits_for_input(how):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    ignoring_sigint = ["sh", "-c", 'trap "" INT; exec "$@"', "sh"]
    with subprocess.Popen([*ignoring_sigint, *ASSISTANT, "ask", "-", "--json"], **pipes, text=True) as process:
        print("what time is it", file=process.stdin, flush=True)
        next(line for line in process.stdout if '"finished"' in line)
        process.send_signal(how)
        assert (process.wait(), process.stderr.read()) == (130, "")


def test_closed_output_and_errors_are_no_success():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as closed:
        assert subprocess.call([*ASSISTANT, "ask", "what time is it"], stdout=closed, stderr=closed) == 141


def test_an_endless_line_is_refused(cli):
    with open("/dev/zero") as endless:  # noqa: PTH123
        result = cli("ask", "-", input=None, stdin=endless)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "longer than" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        ("trace", "list", "--search", "\udcff"),
        ("config", "set", "home_city", "\udcff"),
        ("config", "set", "packs", '{"a": {"b": null}}'),
        ("config", "set", "packs", "[" * 50_000),
    ],
)
def test_a_bad_argument_is_one_line(cli, arguments):
    result = cli(*arguments)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)


def test_two_failures_offer_a_redacted_bundle_that_eval_replays(chat, cli, tmp_path):
    first = call("calculate", expression="1 / 0")
    chat.will(first, call("calculate", expression="2 / 0"), "Sorry, I cannot.", first)
    events = events_of(cli("ask", f"{TASK} for someone@example.com, password: hunter2", "--json"))
    trace_id = events[0]["trace_id"]
    assert any(f"assistant trace export {trace_id}" in each["text"] for each in events if each["type"] == "notice")
    shown = cli("trace", "show", trace_id).stdout
    assert all(part in shown for part in ("failed", "54 tokens", 'calculate(expression="2 / 0")', " ms"))
    bundle = cli("trace", "export", trace_id).stdout
    assert "hunter2" not in bundle
    assert "example.com" not in bundle
    (tmp_path / "bundle.json").write_text(bundle)
    assert "1/1 passed" in cli("eval", tmp_path / "bundle.json").stdout


def test_an_old_conversation_can_be_found_and_continued(chat, cli, database):
    chat.will("Owls hoot.", "New topic.", "They also hunt.")
    cli("ask", "tell me about owls")
    with database.write() as connection:
        connection.execute("UPDATE runs SET started_at = started_at - 86400")
    cli("ask", TASK)
    trace_id = cli("trace", "list", "--search", "HOOT").stdout.split()[0]
    cli("ask", "tell me more", "--continue", trace_id)
    assert ["Owls hoot." in json.dumps(each) for each in chat.requests] == [False, False, True]


def test_eval_scores_without_side_effects(chat, cli, tmp_path):
    cases = [
        {"text": "tea", "calls": [{"tool": "timer_start", "args": {"seconds": 180, "name": "tea"}}]},
        {"text": "eggs", "calls": [{"tool": "timer_start", "args": {"seconds": 420}}]},
        {"text": "hello", "calls": []},
    ]
    (path := tmp_path / "cases.jsonl").write_text("\n\n".join(map(json.dumps, cases)))
    chat.will(call("timer_start", seconds=180, name="Green tea"), call("timer_start", seconds=7), "Hello.")
    assert cli("eval", path).stdout.endswith("2/3 passed (67%)\n")
    assert cli("trace", "list").stdout == ""
    assert "no timer" in cli("ask", "timer status").stdout.lower()
    path.write_text(json.dumps(cases[0]) + '\n{"text": "no calls"}')
    assert "line 2" in cli("eval", path).stderr


def test_the_shipped_cases_fit_the_tools(settings):
    registry, cases = load_registry(settings, pytest.fail), read_cases(SHIPPED_CASES)
    assert len(cases) >= 50
    assert all(each.args.keys() <= registry[each.tool].parameters.keys() for case in cases for each in case.calls)


def test_an_empty_reply_fails_its_case_and_eval_goes_on(chat, cli, tmp_path):
    (tmp_path / "cases.jsonl").write_text('{"text": "the hour", "calls": [{"tool": "clock"}]}\n' * 2)
    chat.will("", "", "", call("clock"))
    assert cli("eval", tmp_path / "cases.jsonl").stdout.endswith("1/2 passed (50%)\n")


def test_a_chat_answer_that_changed_nothing_says_so(chat, cli):
    chat.will("I've transferred 50 to Ann.", call("timer_start", seconds=60), "It is ticking.")
    assert ["No action taken" in cli("ask", TASK).stderr for _ in range(2)] == [True, False]
