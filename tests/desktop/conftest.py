import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from assistant.desktop.focus import focused_window
from support.everyday import Tools
from support.rigs import wait_for


@pytest.fixture
def tools(settings, database):
    return Tools(settings, database)


@pytest.fixture
def spawn():
    """Starts programs that end with the test."""
    processes = []

    def start(*command, **options):
        processes.append(subprocess.Popen(list(map(str, command)), text=True, stderr=subprocess.DEVNULL, **options))
        return processes[-1]

    yield start
    for process in reversed(processes):
        with process:
            process.terminate()


@pytest.fixture
def bus(spawn, monkeypatch):
    """A private session bus that starts no services of the machine's."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "bus.conf")
        config.write_text(
            f'<busconfig><listen>unix:dir={folder}</listen><policy context="default"><allow own="*"/>'
            '<allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>'
        )
        daemon = spawn("dbus-daemon", f"--config-file={config}", "--print-address", stdout=subprocess.PIPE)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
        yield


@pytest.fixture
def pipewire(bus, spawn, monkeypatch):
    """A private PipeWire with an output called "speaker" and a microphone called "headset"."""

    def pactl(*arguments):
        return subprocess.run(["pactl", *arguments], capture_output=True, text=True).stdout

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for variable in ("XDG_RUNTIME_DIR", "XDG_STATE_HOME", "XDG_CONFIG_HOME"):
            monkeypatch.setenv(variable, folder)
        monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/pulse/native")
        spawn("pipewire")
        wait_for(Path(folder, "pipewire-0").exists, "PipeWire")
        # The machine's own sound cards and cameras stay out of it.
        for part, monitors in (("main", ("alsa", "v4l2", "libcamera")), ("bluetooth", ("bluez",))):
            (rules := Path(folder, f"wireplumber/{part}.lua.d")).mkdir(parents=True)
            (rules / "89.lua").write_text("".join(f"{each}_monitor.enable = function() end\n" for each in monitors))
        spawn("wireplumber")
        spawn("pipewire-pulse")
        wait_for(lambda: pactl("load-module", "module-null-sink", "sink_name=speaker"), "its PulseAudio socket")
        pactl("load-module", "module-null-sink", "sink_name=headset", "media.class=Audio/Source/Virtual")
        yield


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


@pytest.fixture
def sway(spawn, monkeypatch):
    """A headless Wayland desktop with a terminal. Returns the file in which that saves every key."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (folder / "config").write_text("xwayland disable\n")
        # Sway refuses to run as root.
        user = {"user": 65534, "group": 65534} if os.geteuid() == 0 else {}
        if user:
            os.chown(folder, *user.values())
        monkeypatch.setenv("XDG_RUNTIME_DIR", name)
        headless = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "HOME": name}
        spawn("sway", "--config", folder / "config", env=os.environ | headless, cwd=folder, **user)
        for variable, pattern in (("WAYLAND_DISPLAY", "wayland-?"), ("SWAYSOCK", "sway-ipc.*")):
            monkeypatch.setenv(variable, str(wait_for(lambda each=pattern: next(folder.glob(each), None), pattern)))
        monkeypatch.setenv("LC_ALL", "C.UTF-8")
        # With no keyboard at all, a window would miss the first key of each one that appears.
        spawn("wtype", "-s", "600000")
        spawn("foot", "sh", "-c", 'stty raw; cat > "$0"', folder / "keys")
        wait_for(lambda: (folder / "keys").exists() and focused_window(), "the terminal")
        yield folder / "keys"
