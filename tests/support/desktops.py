"""Real desktops without a screen, each with a session bus and a home of its own."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection

from assistant.desktop import bus as session_bus
from assistant.desktop.focus import focused_window
from support.bus import bus_service
from support.rigs import wait_for


@pytest.fixture(autouse=True)
def _forget_the_last_x_server():
    """python-xlib keeps one table of events for all servers, and each kind of server numbers them differently."""
    if module := sys.modules.get("Xlib.protocol.display"):
        module.Display.event_classes = module.event.event_class.copy()


@pytest.fixture
def spawn():
    """Starts programs that end with the test."""
    processes = []

    def start(*command, **options):
        processes.append(
            subprocess.Popen(list(map(str, command)), text=True, **{"stderr": subprocess.DEVNULL} | options)
        )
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


@pytest.fixture
def session(bus, monkeypatch):
    """A folder that is both the home and the runtime folder of a desktop. The bus stands in for the system's too."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in [name for name in os.environ if name.startswith("XDG_")]:
            monkeypatch.delenv(name)
        variables = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "LC_ALL": "C.UTF-8", "LP_NUM_THREADS": "1"}
        variables |= {"DBUS_SYSTEM_BUS_ADDRESS": os.environ["DBUS_SESSION_BUS_ADDRESS"], "NO_AT_BRIDGE": "1"}
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield Path(folder)


@pytest.fixture
def service(spawn):
    """Starts a program, and waits until it has that name on the bus."""

    def start(name, *command, **options):
        process = spawn(*command, **options)
        wait_for(lambda: session_bus.is_running(name) or process.poll() is not None, name)
        assert process.poll() is None, f"{command[0]} ended with status {process.returncode}"
        return process

    return start


@pytest.fixture
def openbox(session, display, spawn):
    """X11 with a small window manager, which has four workspaces."""
    spawn("openbox", "--startup", f"touch {session}/ready")
    wait_for((session / "ready").exists, "Openbox")
    return session


@pytest.fixture
def gnome(session, service, monkeypatch):
    """GNOME Shell on Wayland, with Xwayland and a keyboard."""
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "GNOME")
    service("ca.desrt.dconf", "/usr/libexec/dconf-service")
    for setting in ("interface enable-animations false", "background picture-uri none"):
        schema, key, value = setting.split()
        subprocess.run(["gsettings", "set", f"org.gnome.desktop.{schema}", key, value], check=True)
    # GNOME has a lock screen only under its own login manager, for which a script stands in.
    with bus_service("org.gnome.DisplayManager", Get=("v", ("s", "43.0"))), open_dbus_connection() as keyboard:
        log = session / "shell.log"
        with log.open("w") as errors:
            service("org.gnome.Shell", "gnome-shell", "--headless", "--virtual-monitor=800x600", stderr=errors)
        wait_for(lambda: "GNOME Shell started" in log.read_text(), "GNOME Shell")
        monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
        monkeypatch.setenv("DISPLAY", re.search(r"public X11 display (:\d+)", log.read_text())[1])
        monkeypatch.setenv("XAUTHORITY", str(next(session.glob(".mutter-Xwaylandauth.*"))))
        _plug_in_keyboard(keyboard)
        overview_off = ("org.freedesktop.DBus.Properties.Set", "ssv", "org.gnome.Shell", "OverviewActive", ("b", False))
        session_bus.call("org.gnome.Shell", "/org/gnome/Shell", *overview_off)
        yield session


def _plug_in_keyboard(connection):
    """Without a keyboard no window gets the focus. That of a remote session lasts as long as its connection."""
    name = "org.gnome.Mutter.RemoteDesktop"

    def call(path, interface, *method):
        return connection.send_and_get_reply(new_method_call(DBusAddress(path, name, interface), *method)).body

    (remote,) = call("/org/gnome/Mutter/RemoteDesktop", name, "CreateSession")
    call(remote, f"{name}.Session", "Start")
    left_shift = 42
    for is_down in (True, False):
        call(remote, f"{name}.Session", "NotifyKeyboardKeycode", "ub", (left_shift, is_down))


@pytest.fixture
def kde(session, service, monkeypatch):
    """KWin on Wayland, with Xwayland and four workspaces."""
    monkeypatch.setenv("XDG_CURRENT_DESKTOP", "KDE")
    (session / ".config").mkdir()
    (session / ".config" / "kwinrc").write_text("[Desktops]\nNumber=4\n")
    # The installed program has a capability that containers lack. A copy has none, and does without.
    kwin = shutil.copy(shutil.which("kwin_wayland"), session)
    # KWin runs this once it is ready, with the variables of its displays.
    report = f"sh -c 'echo $DISPLAY > {session}/display'"
    service(
        "org.kde.KWin", kwin, "--virtual", "--width=800", "--height=600", "--socket=wayland-0", "--xwayland", report
    )
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    named = session / "display"
    monkeypatch.setenv("DISPLAY", wait_for(lambda: named.exists() and named.read_text().strip(), "Xwayland"))
    return session
