import asyncio
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant import events
from assistant.app import Assistant
from assistant.config import load_settings
from assistant.desktop import macos, typing
from assistant.dictation.dictator import Dictator
from assistant.dictation.spoken_edits import split_edits
from assistant.errors import AssistantError
from support.rigs import recording, wait_for


class Speaker:
    def __init__(self, output=None):
        self.events = []
        self.dictation = Dictator(load_settings(), self.events.append, output)

    async def say(self, *texts):
        if not self.events:
            await self.dictation.start()
        return [await self.dictation.take(text) for text in texts][-1]


def run(*command):
    subprocess.run(command, check=True)


def clipboard():
    return subprocess.run(["xclip", "-selection", "clipboard", "-o"], capture_output=True, encoding="utf-8").stdout


@pytest.mark.parametrize(
    ("said", "stretches"),
    [("Dear Sam, new line, thanks.", [("Dear Sam,\nthanks.", None)]),
     ("New paragraph.", [("\n\n", None)]),
     ("第一行换行第二行", [("第一行\n第二行", None)]),
     ("Scratch that. At six.", [("", "scratch"), ("At six.", None)]),
     ("删掉上一句。", [("", "scratch")]),
     ("Goodbye. Stop dictation.", [("Goodbye.", "stop")]),
     ("停止听写", [("", "stop")])],
)  # fmt: skip
def test_spoken_commands(said, stretches):
    assert split_edits(said) == stretches


@pytest.mark.parametrize(
    "said",
    ["We launch a new line of shoes.", "Don’t scratch that.", "Scratch that itch.", "I want to stop dictation.",
     "请更换行李箱。", "Stop.", "Set a timer for five minutes."],
)  # fmt: skip
def test_text_that_only_resembles_a_command(said):
    assert split_edits(said) == [(said, None)]


@given(st.text())
def test_an_unknown_window_gets_no_control_key(text):
    assert all(character >= " " and character != "\x7f" for character in typing.harmless(text, None))


async def test_english_chinese_and_accents_arrive_whole(editor):
    window = editor()
    chinese = "".join(map(chr, range(0x4E00, 0x4E00 + 90))) + "。"
    await Speaker().say("Élan, naïve <Café> -- $(x) \\n!", "Zoë: 5 €, new line", chinese, "Straße łódź")
    assert window.text == f"Élan, naïve <Café> -- $(x) \\n! Zoë: 5 €,\n{chinese}Straße łódź"


@pytest.mark.parametrize("setup", [["xdotool", "key", "Caps_Lock"], ["setxkbmap", "fr"], ["setxkbmap", "ru"]])
async def test_the_keyboards_state_changes_nothing(editor, setup):
    run(*setup)
    window = editor()
    await Speaker().say("Quiz 42, été?")
    assert window.text == "Quiz 42, été?"


async def test_a_gtk_window_gets_every_character(display, spawn, window_named, monkeypatch):
    monkeypatch.setenv("NO_AT_BRIDGE", "1")
    dialog = spawn("gxmessage", "-entry", "Name?", stdout=subprocess.PIPE, encoding="utf-8")
    window_named("Gxmessage")
    text = "Zoë" + "".join(map(chr, range(0x4E00, 0x4E00 + 90)))
    await Speaker().say(text)
    run("xdotool", "key", "Tab", "Return")
    assert dialog.stdout.readline().strip() == text


async def test_wayland(sway, monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    speaker = Speaker()
    await speaker.say("Café 你好, new line -k Return", "Wrong.", "Scratch that.", "End.")
    expected = "Café 你好, -k Return Wrong." + "\x7f" * 7 + " End."
    assert wait_for(lambda: sway.read_text().endswith("End.") and sway.read_text(), "the keys") == expected
    assert not [event for event in speaker.events if not isinstance(event, events.Dictation)]


def test_chromium_on_wayland_takes_no_character_for_backspace(sway, spawn, tmp_path):
    def title_is(text):
        tree = ["swaymsg", "--raw", "--type", "get_tree"]
        return wait_for(lambda: f'"name": "{text}"' in subprocess.check_output(tree, encoding="utf-8"), text)

    page = tmp_path / "page.html"
    page.write_text("""<textarea autofocus onfocus="document.title='ready'" oninput="document.title=value">""")
    offline = ("--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND")
    window = ("--ozone-platform=wayland", "--disable-gpu", "--no-first-run", f"--app={page.as_uri()}")
    spawn("chromium", *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={tmp_path}", *offline, *window)
    title_is("ready")
    text = "今天下午三点半我们在会议室讨论新的项目计划，请大家准时参加并且带上电脑。"
    typing.type_into(None, text)
    assert title_is(text)


@pytest.mark.parametrize(("usage", "keys"), [("Syntax: <keycode>:<pressed>", "14:1 14:0"), ("", "Backspace")])
def test_each_generation_of_ydotool_gets_backspace_in_its_own_words(tmp_path, monkeypatch, usage, keys):
    program, log = tmp_path / "ydotool", tmp_path / "log"
    program.write_text(f'#!/bin/sh\necho "$*" > {log}\necho "{usage}"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    typing.erase(2)
    assert log.read_text() == f"key {keys} {keys}\n"


async def test_scratch_that_takes_back_a_sentence_at_a_time(editor):
    window, speaker = editor(), Speaker()
    assert await speaker.say("One.", "Two.", "你好。", "Scratch that.", "删除上一句", "Two. Five, scratch that. Three.")
    assert not await speaker.say("Assistant, stop dictation.")
    assert window.text == "One. Two. Three."
    assert speaker.events[-1] == events.Dictation("off")


@pytest.mark.parametrize("name", ["XTerm", "Unheardof"])
async def test_a_terminal_gets_no_enter(terminal, name):
    window = terminal(name)
    await Speaker().say("echo one new line", "two\r\nthree\x0f.")
    assert window.keys_up_to(".") == "echo one two three ."


async def test_it_never_types_into_its_own_terminal(terminal, editor, monkeypatch, tools):
    own, speaker = terminal(), Speaker()
    monkeypatch.setenv("WINDOWID", own.id)
    await speaker.say("Secret.")
    assert speaker.events[-1].state == "paused"
    with pytest.raises(AssistantError, match="own window"):
        tools.context.registry["type_text"](tools.context, "Secret.")
    run("xdotool", "type", "!")
    assert own.keys_up_to("!") == "!"
    window = editor()
    await speaker.say("Hello.")
    assert window.text == "Hello."


def test_a_terminal_reports_its_own_focus(editor, spawn, window_named, tmp_path):
    log = tmp_path / "focus"
    program = f"""
import asyncio
from assistant.desktop.terminal import watching_focus
async def watch():
    with watching_focus(lambda focused: open({str(log)!r}, "w").write(str(focused))):
        await asyncio.Future()
asyncio.run(watch())"""
    spawn("xterm", "-e", sys.executable, "-c", program)
    own = window_named("XTerm")
    wait_for(log.exists, "the program")
    editor()
    wait_for(lambda: log.read_text() == "False", "the focus to leave")
    own.focus()
    wait_for(lambda: log.read_text() == "True", "the focus to return")


async def test_it_pauses_while_the_focus_is_elsewhere(editor):
    other, letter, speaker = editor("Chat"), editor("Letter"), Speaker()
    await speaker.say("One.")
    other.focus()
    await speaker.say("Two.", "Scratch that.")
    assert speaker.events[-2].state == "paused"
    assert "Two." in speaker.events[-2].text
    letter.focus()
    await speaker.say("Three.")
    other.focus()
    await speaker.say("Resume dictation.", "Four.")
    assert (letter.text, other.text) == ("One. Three.", "Four.")


async def test_text_that_a_failing_helper_cannot_type_piles_up_on_the_clipboard(display, monkeypatch, tmp_path):
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "no-compositor"))
    speaker = Speaker()
    await speaker.say("One.", "你好。")
    assert "'wtype' failed" in speaker.events[0].text
    assert isinstance(speaker.events[-1], events.Error)
    assert "已复制到剪贴板" in speaker.events[-1].text
    assert wait_for(lambda: "你好" in clipboard() and clipboard(), "the clipboard") == "One.你好。"


async def test_with_no_window_the_text_goes_to_the_clipboard(display):
    await Speaker().say("Hello.")
    assert wait_for(clipboard, "the clipboard") == "Hello."


async def test_a_switch_to_a_terminal_just_before_typing_is_noticed(terminal, editor, monkeypatch):
    shell, speaker = terminal(), Speaker()
    editor()
    monkeypatch.setattr("assistant.desktop.x11._released", lambda display: shell.focus() or 0)
    await speaker.say("reboot new line")
    run("xdotool", "type", "!")
    assert shell.keys_up_to("!") == "!"
    assert "focus moved" in speaker.events[-1].text


async def test_nothing_is_typed_while_ctrl_is_held(editor, monkeypatch):
    monkeypatch.setattr("assistant.desktop.x11._HELD_KEY_SECONDS", 0.1)
    window, speaker = editor(), Speaker()
    run("xdotool", "keydown", "ctrl")
    await speaker.say("jam")
    assert "held down" in speaker.events[-1].text
    assert window.text == ""


def test_macos_without_the_permission_says_where_to_give_it(monkeypatch, tmp_path):
    library = tmp_path / "framework.so"
    source = "_Bool AXIsProcessTrusted(void) { return 0; }"
    subprocess.run(["cc", "-shared", "-x", "c", "-o", library, "-"], input=source, text=True, check=True)
    monkeypatch.setattr(macos, "_FRAMEWORK", str(library))
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    with pytest.raises(AssistantError, match="Privacy & Security > Accessibility"):
        typing.check()


def test_type_text(editor, tools):
    window = editor()
    tools.type_text(text="--help 你好\nnew line")
    assert window.text == "--help 你好\nnew line"


async def test_a_file_is_appended_to_as_it_goes(tmp_path):
    path = tmp_path / "meeting.txt"
    path.write_text("Monday", encoding="utf-8")
    speaker = Speaker(path)
    await speaker.say("早上好。", "Wrong.", "Scratch that.", "Agreed.")
    assert path.read_text(encoding="utf-8") == "Monday\n早上好。\nAgreed.\n"


@pytest.mark.parametrize(
    ("arguments", "remedy"), [([], "--output FILE"), (["--output", "/no/such/folder/notes.txt"], "another file")]
)
def test_nowhere_to_write_is_said_at_once(cli, arguments, remedy):
    done = cli("dictate", *arguments)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert remedy in done.stderr


def test_from_a_recording_into_a_window(editor, cli, tmp_path):
    window = editor()
    speech = ["Set a timer for five minutes.", 2, "Scratch that.", 2, "What time is it? Stop dictation."]
    audio = recording(tmp_path / "speech.wav", 0.5, *speech, 2, "This comes too late.")
    done = cli("dictate", "--audio", audio, "--fast", "--model", "base", "--language", "en")
    assert done.returncode == 0, done.stderr
    assert window.text.lower().rstrip(".?, ") == "what time is it"


async def test_ending_keeps_the_sentence_whose_pause_still_runs(settings, tmp_path, monkeypatch):
    monkeypatch.setattr("assistant.app._LAST_WORDS_SECONDS", 300)
    settings = replace(settings, model="base", language="en", pause_seconds=10)
    path, audio = tmp_path / "meeting.txt", recording(tmp_path / "speech.wav", 0.5, "The meeting is closed.", 20)
    paused = asyncio.Event()

    def show(event):
        if isinstance(event, events.Countdown) and event.total_seconds - event.remaining_seconds > 0.5:
            paused.set()

    async with Assistant(settings) as assistant:
        assistant.events.subscribe(show)
        dictating = asyncio.create_task(assistant.dictate(path, audio))
        await paused.wait()
        dictating.cancel()
        await asyncio.wait([dictating])
    assert "meeting" in path.read_text()


@pytest.mark.parametrize("ending", ["second run", "interrupt"])
def test_from_the_microphone_into_a_file(pulse, cli, tmp_path, ending):
    path = tmp_path / "meeting.txt"
    command = [sys.executable, "-m", "assistant", "dictate", "--output", path, "--model", "base", "--language", "en"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as dictating:
        try:
            assert any("Listening" in line for line in dictating.stderr)
            pulse.play(recording(tmp_path / "speech.wav", 0.5, "The meeting is open.", 0.5))
            wait_for(lambda: "meeting" in path.read_text(), "the sentence")
            assert "muted for 1 second" in cli("ask", "mute for 1 second").stdout
            wait_for(lambda: "no" in pulse.pactl("get-sink-mute", "speaker").stdout, "the sound")
            if ending == "interrupt":
                dictating.send_signal(signal.SIGINT)
            else:
                assert cli("dictate").stderr == "Dictation is off.\n"
            assert dictating.wait() == (130 if ending == "interrupt" else 0)
            assert "Traceback" not in dictating.stderr.read()
        finally:
            dictating.kill()


async def test_a_sentence_that_a_pause_split_is_mended_in_the_window(editor):
    window, speaker = editor(), Speaker()
    await speaker.say("Hello.")
    for text in ("We should send the invoice.", "Before the end of the month.", "Are you free?", "Question mark."):
        await speaker.dictation.take(text, pause_seconds=1.6)
    assert window.text == "Hello. We should send the invoice before the end of the month. Are you free?"
    await speaker.say("Scratch that.", "Scratch that.", "Scratch that.")
    await speaker.dictation.take("By Monday.", pause_seconds=30)
    assert window.text == "Hello. We should send the invoice. By Monday."


async def test_paste_that_again_goes_to_the_window_that_has_the_focus_now(editor):
    other, letter, speaker = editor("Chat"), editor("Letter"), Speaker()
    await speaker.say("It costs twenty dollars.")
    other.focus()
    await speaker.say("Paste that again.")
    assert (letter.text, other.text) == ("It costs $20.", "It costs $20.")
