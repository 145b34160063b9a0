import json
import subprocess
import sys
from pathlib import Path

import pytest

from support.everyday import Tools
from support.rigs import wait_for


@pytest.fixture(autouse=True)
def _patience(monkeypatch):
    """What is long for a desktop is not for one that draws in software on a busy machine."""
    for name in ("bus._TIMEOUT_SECONDS", "locking._LOCKED_WITHIN_SECONDS", "pasting._WINDOW_SECONDS"):
        monkeypatch.setattr(f"assistant.desktop.{name}", 60)
    monkeypatch.setattr("assistant.desktop.sound_server._CONNECT_SECONDS", 10)
    # This one passes whole whenever nothing is selected.
    monkeypatch.setattr("assistant.desktop.pasting._COPY_SECONDS", 3)


@pytest.fixture
def tools(settings, database):
    return Tools(settings, database)


class Window:
    def __init__(self, name):
        search = ["xdotool", "search", "--onlyvisible", "--class", f"^{name}$"]
        self.id = wait_for(lambda: subprocess.run(search, capture_output=True, text=True).stdout, name).split()[0]
        self.focus()

    def focus(self):
        subprocess.run(["xdotool", "windowfocus", "--sync", self.id], check=True)


class Editor(Window):
    def __init__(self, spawn, name):
        program = Path(__file__).parents[1] / "support" / "text_window.py"
        self._process = spawn(sys.executable, program, name, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._process.stdout.readline()
        super().__init__(name)

    @property
    def text(self):
        print(file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())


class Terminal(Window):
    """An xterm that saves every key it gets."""

    def __init__(self, spawn, name, folder):
        self._keys = folder / "keys"
        spawn("xterm", "-class", name, "-e", "sh", "-c", 'stty raw; cat > "$0"', self._keys)
        wait_for(self._keys.exists, "the terminal")
        super().__init__(name)

    def keys_up_to(self, ending):
        wait_for(lambda: self._keys.read_text().endswith(ending), ending)
        return self._keys.read_bytes().decode()


@pytest.fixture
def editor(display, spawn, monkeypatch):
    """Opens an editor and gives it the focus."""
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    return lambda name="Editor": Editor(spawn, name)


@pytest.fixture
def terminal(display, spawn, tmp_path):
    return lambda name="XTerm": Terminal(spawn, name, tmp_path)


@pytest.fixture
def window_named():
    return Window
