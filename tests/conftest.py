import os
import subprocess
import sys
import time

import pytest
from hypothesis import settings as hypothesis_settings

from assistant.config import load_settings, models_folder
from assistant.store.database import Database

pytest_plugins = [
    "support.chat_server",
    "support.driver",
    "support.rigs",
    "support.desktops",
    "support.portals",
    "support.room",
    "support.search",
    "support.desktops",
]

DESKTOP_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "SWAYSOCK", "XMODIFIERS", "GTK_IM_MODULE", "QT_IM_MODULE")

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test away from the user's settings, data, chat servers, screen and speakers."""
    models = models_folder()
    for name in list(os.environ):
        if name.startswith("ASSISTANT_") or name in DESKTOP_VARIABLES:
            monkeypatch.delenv(name)
    monkeypatch.setenv("ASSISTANT_MODELS", str(models))
    monkeypatch.setenv("ASSISTANT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ASSISTANT_LLM_URL", "off")
    # On a busy machine, a step that loads a library could be called slow, or time out.
    monkeypatch.setenv("ASSISTANT_TOOL_TIMEOUT_SECONDS", "300")
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/no-pulse")
    monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", f"unix:path={tmp_path}/no-bus")
    return tmp_path / "home"


@pytest.fixture
def midday():
    """For tests that say "tomorrow" to the real clock: a time zone in which it is early afternoon just now."""
    with pytest.MonkeyPatch.context() as patch:
        # The sign in these names is that of POSIX, so Etc/GMT-3 is three hours ahead.
        patch.setenv("TZ", f"Etc/GMT{time.gmtime().tm_hour - 13:+d}")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def settings(home):
    return load_settings()


@pytest.fixture
def database(settings):
    database = Database(settings.database_path)
    yield database
    database.close()


@pytest.fixture
def cli(home):
    """Runs the real command in a process of its own."""

    def run(*arguments, input="", **options):
        command = [sys.executable, "-m", "assistant", *map(str, arguments)]
        return subprocess.run(command, input=input, capture_output=True, encoding="utf-8", **options)

    return run
