import os
import shutil
import socket
import sys
from pathlib import Path

import psutil
import pytest

from assistant.desktop.machine import processor_use
from assistant.desktop.media import players
from assistant.wording import size
from support.rigs import recording, wait_for


def test_what_holds_a_port(tools):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        held = f"Port {port} is held by {psutil.Process().name()} (process {os.getpid()})."
        assert tools.system_status(topic="port", port=port) == held
        assert held in tools.system_status(topic="port")
    assert tools.system_status(topic="port", port=port) == f"Nothing is listening on port {port}."


def test_a_busy_program_is_seen(spawn, tmp_path):
    spawn(shutil.copy(shutil.which("sh"), tmp_path / "spinner"), "-c", "while :; do :; done")
    wait_for(lambda: processor_use()[1]["spinner"] > 0, "its share")


@pytest.mark.skipif(sys.platform != "linux", reason="the kernel's files are Linux's")
def test_battery(tools, tmp_path, monkeypatch):
    monkeypatch.setattr("psutil._pslinux.POWER_SUPPLY_PATH", str(tmp_path))
    assert tools.system_status(topic="battery") == "This computer has no battery."
    (battery := tmp_path / "BAT0").mkdir()
    for name, value in {"energy_now": 30, "energy_full": 50, "power_now": 12, "status": "Discharging"}.items():
        (battery / name).write_text(str(value))
    assert tools.system_status(topic="battery") == "The battery is at 60%, which should last 2 hours 30 minutes."
    (battery / "status").write_text("Charging")
    assert tools.change(language="zh").system_status(topic="battery") == "电量是60%，已接通电源。"


def test_the_figures_are_the_machine_s(tools):
    overview = tools.result("system_status")
    assert overview.data["disk"]["total_bytes"] == shutil.disk_usage(Path.home()).total
    assert f"of {size(os.sysconf('SC_PHYS_PAGES') * os.sysconf('SC_PAGE_SIZE'))} of memory" in overview.text
    assert "127.0.0.1" not in tools.system_status(topic="address")
    for address in tools.result("system_status", topic="address").data or {}:
        assert address in dict(map(reversed, socket.if_nameindex()))
    assert tools.system_status(topic="uptime").startswith("This computer has been on for")


def test_sizes():
    assert [*map(size, (0, 999, 1500, 15_260_000, 2e12))] == ["0 B", "999 B", "1.5 kB", "15.3 MB", "2 TB"]


def test_what_is_playing(bus, spawn, tools, tmp_path):
    assert tools.system_status(topic="playing") == "Nothing is playing."
    spawn("mpv", "--no-terminal", "--ao=null", "--force-media-title=So What", recording(tmp_path / "a.wav", 300))
    wait_for(lambda: [(each.state, each.title) for each in players()] == [("playing", "So What")], "the track")
    assert tools.system_status(topic="playing") == "mpv is playing “So What”."
    tools.media(action="pause")
    wait_for(lambda: tools.system_status(topic="playing") == "mpv has paused “So What”.", "the pause")
