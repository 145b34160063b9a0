import os
import sys

import pytest

from assistant.desktop.window_managers.choice import window_manager
from assistant.errors import AssistantError
from assistant.tools.builtin.arguments import Ambiguous
from assistant.tools.definition import NeedsAnswer, NothingFound
from support.rigs import wait_for

# An X11 window that lacks the close request, or that takes it and stays, as one with unsaved work does.
STUBBORN = """
import sys, time, Xlib.display
display = Xlib.display.Display()
window = display.screen().root.create_window(0, 0, 200, 100, 0, 0)
window.set_wm_class(sys.argv[1], sys.argv[1])
window.set_wm_name(sys.argv[1])
window.set_wm_protocols([display.get_atom(name) for name in sys.argv[2:]])
window.map()
display.sync()
time.sleep(600)
"""


def state(title):
    return next((each for each in window_manager().windows() if each.title == title), None)


@pytest.fixture
def opened(spawn):
    """Opens a window that passes for any application: a Wayland one where the desktop shows those."""

    def start(application, title):
        if os.environ.get("WAYLAND_DISPLAY") and window_manager().sees_all:
            process = spawn(application, "-title", title, "Hello", executable="gxmessage")
        else:
            process = spawn("xterm", "-class", application, "-name", "main", "-title", title, "-e", "sleep", "600")
        wait_for(lambda: (window := state(title)) and window.focused, title)
        return process

    return start


@pytest.fixture
def stubborn(spawn):
    def start(name, *protocols):
        process = spawn(sys.executable, "-c", STUBBORN, name, *protocols)
        wait_for(lambda: state(name), name)
        return process

    return start


@pytest.mark.parametrize("desktop", ["openbox", "sway", "kde", "gnome"])
def test_a_working_day_of_windows(desktop, request, opened, stubborn, spawn, tools):
    request.getfixturevalue(desktop)
    chat, player = opened("Slack", "general"), opened("com.spotify.Client", "Spotify Premium")
    assert "Slack: general" in tools.window(action="list")
    assert tools.window(action="switch", name="slack") == "Switched to Slack."
    assert state("general").focused

    assert tools.window(action="maximize", name="this window") == "Maximised Slack."
    assert state("general").maximized
    tools.window(action="restore")
    wait_for(lambda: not state("general").maximized, "its old size")
    tools.window(action="minimize", name="the Slack window")
    assert state("general").minimized
    tools.window(action="switch", name="Slack")
    assert not state("general").minimized

    assert tools.window(action="move", name="Slack", workspace="next") == "Moved Slack to workspace 2."
    assert tools.window(action="workspace", workspace="2") == "You are on workspace 2."
    tools.window(action="switch", name="spotify")
    assert tools.window(action="workspace") == "You are on workspace 1."
    with pytest.raises(AssistantError, match="no workspace 0"):
        tools.window(action="workspace", workspace="previous")

    if desktop == "gnome":
        # The focus is in a window that GNOME hides, so "this" must not fall to another.
        spawn("foot", "sleep", "600")
        wait_for(lambda: not state("Spotify Premium").focused, "the Wayland window")
        with pytest.raises(NothingFound, match="only the windows of X11 programs"):
            tools.window(action="close")
    if desktop == "sway":
        with pytest.raises(AssistantError, match="not available"):
            tools.window(action="minimize_all")
    else:
        deaf = stubborn("Deaf")
        with pytest.raises(AssistantError, match="never kill"):
            tools.window(action="close", name="deaf")
        assert state("Deaf") and deaf.poll() is None
        tools.window(action="minimize_all")
        wait_for(lambda: not any(each.focused for each in window_manager().windows()), "the bare desktop")
    tools.window(action="quit", name="Slack")
    chat.wait()
    assert player.poll() is None


def test_closing_never_guesses_and_never_kills(openbox, opened, stubborn, tools, monkeypatch):
    opened("firefox", "Slack - Firefox"), opened("Code", "notes.md"), opened("Code", "main.py")
    with pytest.raises(NeedsAnswer, match="whole window “Slack - Firefox”"):
        tools.window(action="quit", name="Slack")
    with pytest.raises(Ambiguous, match=r"Code: main\.py or Code: notes\.md") as asked:
        tools.window(action="close", name="code")
    with pytest.raises(NothingFound, match="No open window is called Zoom"):
        tools.window(action="close", name="Zoom")
    monkeypatch.setenv("WINDOWID", str(state("main.py").id))
    with pytest.raises(AssistantError, match="assistant itself"):
        tools.window(action="close")
    assert len(window_manager().windows()) == 3

    tools.window(action="close", **asked.value.choices[1].args)
    tools.window(action="close", name="Slack", sure="Yes.")
    wait_for(lambda: [each.title for each in window_manager().windows()] == ["main.py"], "two to close")
    unsaved = stubborn("Unsaved", "WM_DELETE_WINDOW", "_NET_WM_PING")
    assert "still open" in tools.window(action="close", name="unsaved")
    assert unsaved.poll() is None


def test_a_window_goes_by_the_names_and_kind_in_the_menu(openbox, opened, tools, monkeypatch):
    (menu := openbox / "applications").mkdir()
    monkeypatch.setenv("XDG_DATA_DIRS", str(openbox))
    entries = {"tencent": "Name=WeChat\nName[zh_CN]=微信\nStartupWMClass=wx", "web": "Name=Web\nCategories=WebBrowser;"}
    for name, details in entries.items():
        (menu / f"{name}.desktop").write_text(f"[Desktop Entry]\nType=Application\n{details}\n", encoding="utf-8")
    opened("Wx", "chat"), opened("Web", "one"), opened("Web", "two")
    assert tools.change(language="zh").window(action="switch", name="微信窗口") == "已切换到WeChat。"
    for title in ("two", "one"):
        tools.window(action="switch", name="the browser")
        assert state(title).focused


def test_x11_without_a_window_manager_says_so(display, tools):
    with pytest.raises(AssistantError, match="Control of windows is not available"):
        tools.window(action="list")


async def test_the_questions_about_closing_are_answered_in_words(openbox, opened, start):
    opened("firefox", "Slack - Firefox"), opened("Code", "notes"), opened("Code", "budget")
    driver = await start()
    for sentence in ("quit Slack", "no", "close Code", "the budget one"):
        await driver.say(sentence)
    wait_for(lambda: not state("budget"), "the chosen window to close")
    assert state("Slack - Firefox")
    for sentence in ("quit Slack", "yes"):
        await driver.say(sentence)
    wait_for(lambda: [each.title for each in window_manager().windows()] == ["notes"], "the browser to close")
