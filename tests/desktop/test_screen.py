import os
import shutil
import stat
import subprocess
from pathlib import Path

import av
import pytest

from assistant.desktop import bus as session_bus
from assistant.desktop import do_not_disturb
from assistant.desktop.focus import focused_window
from assistant.errors import AssistantError
from support.rigs import wait_for

NOTIFICATIONS = "org.freedesktop.Notifications"
DUNST = (NOTIFICATIONS, "/org/freedesktop/Notifications", "org.dunstproject.cmd0", "paused")
MAKO_MODES = (NOTIFICATIONS, "/fr/emersion/Mako", "fr.emersion.Mako.ListModes")


def screenshot(tools):
    path = Path(tools.result("screen", action="screenshot").data["path"])
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert not list(path.parent.glob(".*"))
    with av.open(str(path)) as picture:
        assert picture.format.name == "png_pipe"
        return next(picture.decode()).to_ndarray(format="rgb24")


def check_do_not_disturb(tools, is_really_on):
    assert tools.screen(action="do_not_disturb") == "Do not disturb is off."
    for on in (True, True, False):
        tools.screen(action="do_not_disturb", on=on)
        assert is_really_on() == on


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def test_x11(openbox, spawn, service, tools):
    spawn("xterm", "-bg", "#ff8000", "-fullscreen")
    wait_for(lambda: screenshot(tools)[300, 300].tolist() == [255, 128, 0], "an orange screen")
    # The clock stands still, and yet no picture replaces another.
    before = len(list(openbox.glob("Pictures/Screenshots/*")))
    assert tools.screen(action="screenshot").endswith(f"Screenshot 2030-03-04 10-00-00 ({before + 1}).png.")
    service(NOTIFICATIONS, "dunst")
    check_do_not_disturb(tools, lambda: bool(session_bus.read_property(*DUNST)))
    assert tools.screen(action="lock") == "Locked the screen."
    wait_for(lambda: not screenshot(tools).any(), "the lock's black")


def test_sway(bus, sway, service, tools, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert screenshot(tools).mean() < 100
    service(NOTIFICATIONS, "mako")
    with pytest.raises(AssistantError, match="mako has no mode"):
        tools.screen(action="do_not_disturb", on=True)
    (tmp_path / "mako").mkdir()
    (tmp_path / "mako" / "config").write_text("[mode=do-not-disturb]\ninvisible=1\n")
    check_do_not_disturb(tools, lambda: "do-not-disturb" in str(session_bus.call(*MAKO_MODES)))
    tools.screen(action="lock")
    wait_for(lambda: screenshot(tools).mean() > 150, "the lock's white")
    assert focused_window() is None


def test_gnome(gnome, service, tools):
    for name in ("Shell.Notifications", "ScreenSaver"):
        service(f"org.gnome.{name}", "gjs", f"/usr/share/gnome-shell/org.gnome.{name}")
    wait_for(lambda: session_bus.is_running(NOTIFICATIONS), "notifications")
    banners = ("gsettings", "get", "org.gnome.desktop.notifications", "show-banners")
    check_do_not_disturb(tools, lambda: output(*banners) == "false")

    store = "org.freedesktop.impl.portal.PermissionStore"
    service(store, "/usr/libexec/xdg-permission-store")
    service("org.freedesktop.impl.portal.desktop.gnome", "/usr/libexec/xdg-desktop-portal-gnome")
    service("org.freedesktop.portal.Desktop", "/usr/libexec/xdg-desktop-portal")
    (gnome / "Pictures").mkdir(exist_ok=True)

    def answer_the_dialog(verdict):
        entry = ("screenshot", True, "screenshot", "", [verdict])
        session_bus.call(store, "/" + store.replace(".", "/"), f"{store}.SetPermission", "sbssas", *entry)

    answer_the_dialog("no")
    with pytest.raises(AssistantError, match="gave no screenshot"):
        screenshot(tools)
    answer_the_dialog("yes")
    assert screenshot(tools).shape == (600, 800, 3)
    assert len(list(gnome.rglob("*.png"))) == 1

    output("gsettings", "set", "org.gnome.desktop.screensaver", "picture-uri", "none")
    assert tools.screen(action="lock") == "Locked the screen."


def test_kde(kde, tools):
    assert screenshot(tools).shape == (600, 800, 3)
    assert tools.screen(action="lock") == "Locked the screen."


async def test_a_timed_do_not_disturb_is_ended_by_whichever_assistant_runs_then(display, bus, service, start):
    service(NOTIFICATIONS, "dunst")
    first = await start()
    first.assistant._rings_alerts = True
    first.assistant.run_tool("screen", {"action": "do_not_disturb", "on": True, "seconds": 3600})
    assert await first.reply() == "Do not disturb is on for 1 hour."
    upkeep = (await start()).assistant._upkeep
    await upkeep.tidy()
    assert do_not_disturb.is_on()
    with first.assistant.database.write() as connection:
        connection.execute("UPDATE timed_quiet SET ends_at = ends_at - 3601")
    await upkeep.tidy()
    assert not do_not_disturb.is_on()
    do_not_disturb.turn(True)
    await upkeep.tidy()
    assert do_not_disturb.is_on()


def test_brightness(tools, tmp_path, monkeypatch):
    """The real brightnessctl, shown a folder in place of the kernel's devices."""
    if subprocess.run(["unshare", "--map-root-user", "--mount", "true"]).returncode:
        pytest.skip("this system allows no private mounts")
    devices, wrapper = tmp_path / "class", tmp_path / "brightnessctl"
    wrapper.write_text(
        "#!/bin/sh\nexec unshare --map-root-user --mount sh -c "
        f"""'mount --bind {devices} /sys/class && exec {shutil.which("brightnessctl")} "$@"' sh "$@"\n"""
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    monkeypatch.setenv("DISPLAY", ":unused")

    def plug_in(name, steps):
        (devices / name).mkdir(parents=True)
        (devices / name / "max_brightness").write_text(f"{steps}\n")
        (devices / name / "brightness").write_text(f"{steps // 2}\n")
        return devices / name / "brightness"

    plug_in("leds/capslock", 2)
    with pytest.raises(AssistantError, match="only for a built-in screen"):
        tools.screen(action="brightness", change=10)
    backlight = plug_in("backlight/panel", 20)
    assert tools.screen(action="brightness", change=-10) == "The brightness is 40%."
    assert int(backlight.read_text()) == 8
    tools.screen(action="brightness", level=0)
    assert int(backlight.read_text()) == 1
    assert tools.screen(action="brightness", change=500) == "The brightness is 100%."


@pytest.mark.parametrize("system", ["Darwin", "Windows"])
def test_other_systems_say_what_is_not_available(tools, monkeypatch, system):
    monkeypatch.setattr("platform.system", lambda: system)
    calls = [("screen", {"action": action}) for action in ("lock", "screenshot", "brightness", "do_not_disturb")]
    calls += [("window", {"action": "list"}), ("microphone", {"mute": True}), ("clipboard", {})]
    for name, args in [*calls, ("system_status", {"topic": "playing"})]:
        with pytest.raises(AssistantError, match="is not available on this desktop") as raised:
            tools.result(name, **args)
        assert raised.value.in_language("zh").startswith("这个桌面不支持")
