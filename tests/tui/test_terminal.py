"""The real command in a real terminal."""

import re
import signal
import subprocess
import sys

import psutil
import pytest

from support.screen import terminal


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
def test_the_keys_arrive_through_tmux(size):
    with terminal("--no-mic", size=size) as tmux:
        tmux.sees("Welcome to Assistant")
        tmux.tmux("send-keys", "设置五分钟的计时器", "Enter")
        tmux.sees("◷ ")
        tmux.tmux("send-keys", "post the letter", "Enter")
        tmux.sees("^Y Approve")
        tmux.tmux("send-keys", "C-y")
        tmux.sees("Posted 1 to Ada.")
        tmux.tmux("send-keys", "F4")
        tmux.sees("by built-in commands")
        tmux.tmux("send-keys", "C-q")
        tmux.sees("status 0")


@pytest.mark.parametrize(("how", "status"), [("C-c", 0), (signal.SIGTERM, 130), (signal.SIGINT, 130)])
def test_leaving_during_work_restores_the_terminal(how, status):
    with terminal("--no-mic") as tmux:
        tmux.sees("Welcome")
        tmux.tmux("send-keys", "brew the tea", "Enter")
        tmux.sees("^X Cancel")
        if isinstance(how, str):
            tmux.tmux("send-keys", how)
        else:
            psutil.Process(int(tmux.fact("pane_pid"))).children()[0].send_signal(how)
        tmux.sees("restored")
        assert tmux.text.split() == ["status", str(status), "restored"]
        assert [tmux.fact(name) for name in ("alternate_on", "mouse_any_flag", "cursor_flag")] == ["0", "0", "1"]


def test_no_color_means_no_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    with terminal("--no-mic") as tmux:
        tmux.sees("Welcome")
        tmux.tmux("send-keys", "post the letter", "Enter")
        tmux.sees("^Y Approve")
        styled = tmux.tmux("capture-pane", "-p", "-e")
    codes = {int(code) for sequence in re.findall(r"\x1b\[([\d;]+)m", styled) for code in sequence.split(";")}
    assert 7 in codes, "the cursor and the buttons are in reverse video"
    assert all(code < 30 or code in (39, 49) for code in codes)


def test_what_a_native_library_prints_does_not_reach_the_screen(home):
    (home / "tools" / "noisy.py").write_text(
        "import os\nfrom assistant import tool\n\n"
        '@tool(phrases=["rattle the pans"])\ndef rattle() -> str:\n    """Rattles."""\n'
        '    os.write(2, b"\\x1b[1;30HALSA underrun")\n    return "Rattled."\n'
    )
    with terminal("--no-mic") as tmux:
        tmux.sees("Welcome")
        tmux.tmux("send-keys", "rattle the pans", "Enter")
        tmux.sees("Rattled.")
        assert "ALSA" not in tmux.text


def test_without_a_terminal_it_says_so_in_one_line(cli):
    result = cli("--no-mic")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.count("\n") == 1
    assert "assistant listen" in result.stderr


def test_the_first_frame_waits_for_neither_the_database_nor_the_models():
    code = "import sys, assistant.tui.application; print(*{'numpy', 'sqlite3', 'assistant.app'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
