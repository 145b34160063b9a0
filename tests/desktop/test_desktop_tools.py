import asyncio
import shutil
import subprocess
from contextlib import suppress

import psutil
import pytest

from assistant.desktop import typing
from assistant.desktop.media import players
from assistant.desktop.notifications import notify
from assistant.errors import AssistantError
from assistant.tools.builtin.shell import shell
from assistant.tools.definition import NothingFound
from support.bus import bus_service
from support.rigs import recording, wait_for


def test_volume(pulse, tools):
    assert tools.volume(level=40) == "The volume is 40%."
    assert tools.volume(change=-15) == "The volume is 25%."
    assert " 25%" in pulse.pactl("get-sink-volume", "speaker").stdout
    tools.volume(mute=True)
    assert "yes" in pulse.pactl("get-sink-mute", "speaker").stdout
    assert tools.volume(change=-5) == 'The sound is muted (volume 20%) until you say "unmute".'
    assert tools.volume(change=500) == "The volume is 100%."
    with pytest.raises(AssistantError, match="0 to 100"):
        tools.volume(level=400)


def test_without_a_desktop_each_tool_says_why(tools, tmp_path):
    for name, args, reason, chinese in [
        ("volume", {"level": 5}, "Connection", "pactl失败"),
        ("media", {"action": "play"}, "session bus", "会话总线"),
        ("open", {"target": str(tmp_path)}, "no screen", "没有屏幕"),
        ("type_text", {"text": "hello"}, "no screen.*hello", "文字是：hello"),
    ]:
        with pytest.raises(AssistantError, match=reason) as raised:
            tools.result(name, **args)
        assert chinese in raised.value.in_language("zh")


def test_media_controls_a_real_player(bus, spawn, tools, tmp_path):
    def wait_until(state):
        wait_for(lambda: [player.state for player in players()] == [state], state)

    with pytest.raises(NothingFound, match="No media player"):
        tools.media(action="pause")
    tracks = [recording(tmp_path / f"{name}.wav", 300) for name in ("first", "second")]
    log = tmp_path / "log"
    spawn("mpv", "--no-terminal", "--ao=null", f"--log-file={log}", *tracks)
    wait_until("playing")
    assert tools.media(action="pause") == "Paused mpv."
    wait_until("paused")
    with pytest.raises(NothingFound, match="Nothing is playing"):
        tools.media(action="pause")
    tools.media(action="play")
    wait_until("playing")
    tools.media(action="next")
    wait_for(lambda: f"Opening done: {tracks[1]}" in log.read_text(), "the second track")


def test_a_notification_is_text_and_not_markup(bus):
    with bus_service(
        "org.freedesktop.Notifications", GetCapabilities=("as", ["body-markup"]), Notify=("u", 1)
    ) as calls:
        notify("Assistant", "<b>茶</b> & cake")
    assert calls[-1][1][3:5] == ("Assistant", "&lt;b&gt;茶&lt;/b&gt; &amp; cake")


@pytest.fixture
def opened(display, tmp_path, monkeypatch):
    """A menu of applications that only note what they were given, for the real xdg-open and gio."""
    menu, log, recorder = tmp_path / "share" / "applications", tmp_path / "opened", tmp_path / "record"
    menu.mkdir(parents=True)
    (tmp_path / "Downloads").mkdir()
    recorder.write_text(f'#!/bin/sh\necho "$*" >> {log}\n')
    recorder.chmod(0o755)
    for name, details in {
        "browser": "Name=Google Chrome\nCategories=WebBrowser;",
        "org.example.Calc": "Name=Reckoner\nName[zh_CN]=算盘\nCategories=Utility;Calculator;",
        "writer": "Name=Office Writer",
        "sheets": "Name=Office Sheets",
        "helper": "Name=Helper\nNoDisplay=true",
    }.items():
        entry = f"[Desktop Entry]\nType=Application\nExec={recorder} {name} %u\n{details}\n"
        (menu / f"{name}.desktop").write_text(entry, encoding="utf-8")
    kinds = ("x-scheme-handler/https", "inode/directory", "text/plain")
    (menu / "mimeapps.list").write_text(
        "[Default Applications]\n" + "".join(f"{each}=browser.desktop\n" for each in kinds)
    )
    for variable in ("XDG_DATA_HOME", "XDG_DATA_DIRS"):
        monkeypatch.setenv(variable, str(menu.parent))
    for variable in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setenv("BROWSER", "false")
    (menu.parent / "mime").symlink_to("/usr/share/mime")
    monkeypatch.chdir(tmp_path)
    return lambda: wait_for(lambda: log.exists() and log.read_text().strip(), "something to open")


@pytest.mark.parametrize(
    ("target", "started"),
    [("chrome", "browser"), ("the browser", "browser"), ("the calculator app", "org.example.Calc"),
     ("算盘", "org.example.Calc"), ("Google", "browser https://google.com"),
     ("example dot test dot org", "browser https://example.test.org"),
     ("https://a.test/?q=$(id)&b=;", "browser https://a.test/?q=$(id)&b=;"),
     ("my downloads folder", "browser {}/Downloads"), ("下载文件夹", "browser {}/Downloads"),
     ("--version.txt", "browser {}/--version.txt")],
)  # fmt: skip
def test_open_by_spoken_name(opened, tools, tmp_path, target, started):
    (tmp_path / "--version.txt").write_text("Some text.\n")
    tools.open(target=target)
    assert opened() == started.format(tmp_path)


@pytest.mark.parametrize(
    ("target", "problem"),
    [("office", "Office Sheets or Office Writer"), ("helper", "found no"), ("true", "found no"), ("--help", "found no"),
     ("./record", "is a program"), ("record", "is a program"), ("~/share/applications/writer.desktop", "is a program"),
     ("~/nothing", "does not exist"), ("javascript:alert(1)", "found no"), ("/a\0b", "does not exist")],
)  # fmt: skip
def test_open_neither_guesses_nor_runs_programs(opened, tools, target, problem):
    with pytest.raises(AssistantError, match=problem):
        tools.open(target=target)


def test_the_start_menu_is_searched_by_name_and_kind(tools, monkeypatch):
    rows = ['"Name","AppID"', '"Calculator","Calc_1!App"', '"Uninstall Sketch","{1}\\unins000.exe"', '"微信","We,Chat"']
    started = []
    monkeypatch.setattr("platform.system", lambda: "Windows")
    monkeypatch.setattr("assistant.desktop.applications.powershell", lambda _: "\n".join(rows))
    monkeypatch.setattr("os.startfile", started.append, raising=False)
    tools.open(target="计算器")
    tools.open(target="微信")
    with pytest.raises(NothingFound):
        tools.open(target="sketch")
    assert started == ["shell:AppsFolder\\Calc_1!App", "shell:AppsFolder\\We,Chat"]


def test_shell_reports_output_and_failure(tools):
    assert tools.shell(command="echo 你好 | cat; printf '\\033[2J' >&2") == "你好\n\ufffd[2J"
    with pytest.raises(AssistantError, match=r"status 3\. oops"):
        tools.shell(command="echo oops; exit 3")


def test_shell_keeps_the_start_and_end_of_long_output(tools):
    output = tools.shell(command="seq 1000000")
    assert len(output) < 8100
    assert output.startswith("1\n2\n")
    assert output.endswith("\n1000000")
    assert "bytes left out" in output


def test_shell_does_not_see_the_chat_keys(tools, monkeypatch):
    for name in ("ASSISTANT_LLM_KEY", "ASSISTANT_LLM_FALLBACK_KEY", "OPENAI_API_KEY", "ORDINARY"):
        monkeypatch.setenv(name, "canary")
    assert tools.shell(command="env | grep canary") == "ORDINARY=canary"


@pytest.mark.parametrize("ending", ["timeout", "canceled"])
async def test_shell_leaves_nothing_running(tools, tmp_path, ending):
    noted = tmp_path / "pid"
    running = asyncio.create_task(shell(tools.context, f"trap '' TERM; sleep 600 & echo $! > {noted}; wait"))
    child = psutil.Process(int(await asyncio.to_thread(wait_for, lambda: noted.exists() and noted.read_text(), "it")))
    running.cancel() if ending == "timeout" else tools.context.canceled.set()
    with pytest.raises((asyncio.CancelledError, AssistantError)):
        await running
    with suppress(psutil.NoSuchProcess):
        wait_for(lambda: child.status() == psutil.STATUS_ZOMBIE, "the child to end")


def test_kde_s_second_player_for_a_browser_is_one_player(bus, spawn, tools, tmp_path):
    """A scripted service stands in for the browser integration, and mpv for the browser."""
    browser = spawn("mpv", "--no-terminal", "--ao=null", recording(tmp_path / "film.wav", 300))
    wait_for(lambda: [player.state for player in players()] == ["playing"], "the film")
    track = {"kde:pid": ("i", browser.pid), "xesam:title": ("s", "Up"), "xesam:artist": ("as", ["Ann"])}
    state = {"PlaybackStatus": ("s", "Playing"), "Metadata": ("a{sv}", track)}
    with bus_service("org.mpris.MediaPlayer2.plasma-browser-integration", GetAll=("a{sv}", state), Next=()) as calls:
        assert tools.system_status(topic="playing") == "plasma-browser-integration is playing “Up” by Ann."
        assert tools.media(action="next") == "Next track in plasma-browser-integration."
    assert calls[-1][0] == "Next"


def test_ydotool_s_complaint_on_standard_output_is_passed_on(tmp_path, monkeypatch):
    program = tmp_path / "ydotool"
    program.write_text("#!/bin/sh\necho 'failed to connect socket: No such file or directory'\nexit 2\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    with pytest.raises(AssistantError, match="'ydotool' failed: failed to connect socket"):
        typing.check()


@pytest.mark.parametrize(
    ("args", "chosen", "address"),
    [({"query": "c++ & 茶 #1"}, {}, "https://duckduckgo.com/?q=c%2B%2B+%26+%E8%8C%B6+%231"),
     ({"query": "lofi", "site": "YouTube"}, {}, "https://www.youtube.com/results?search_query=lofi"),
     ({"query": "map", "site": "docs.rs"}, {"search_url": "https://a.test/%s"}, "https://a.test/map+site%3Adocs.rs")],
)  # fmt: skip
def test_a_web_search_opens_in_the_browser(opened, tools, args, chosen, address):
    tools.configure(**chosen).web_search(**args)
    assert opened() == f"browser {address}"


def test_the_volume_through_wpctl(pipewire, tools, tmp_path, monkeypatch):
    (tmp_path / "wpctl").symlink_to(shutil.which("wpctl"))
    wait_for(lambda: "speaker" in subprocess.getoutput("pactl get-default-sink"), "the default output")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert tools.volume(level=40) == "The volume is 40%."
    assert "muted (volume 40%)" in tools.volume(mute=True)
