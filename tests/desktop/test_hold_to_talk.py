"""The whole way: a real key, a real microphone and recogniser, and a real window."""

import asyncio
import subprocess
from dataclasses import replace

import pytest

from assistant.app import Assistant
from assistant.desktop.notifications import SERVICE
from assistant.desktop.programs import soon
from assistant.threads import in_thread
from support.bus import bus_service
from support.rigs import recording, wait_for


def xdotool(*arguments):
    subprocess.run(["xdotool", *arguments], check=True)


@pytest.mark.parametrize("mode", ["wake", "push"])
async def test_both_keys(mode, settings, pulse, bus, editor, cli, tmp_path):
    window, seen = editor(), []
    # The silence lets the last word arrive before the key is released, however late the microphone's audio is.
    message = recording(tmp_path / "message.wav", "We should send the invoice", 1.6, "before the end of the month.", 1)
    command = recording(tmp_path / "command.wav", "Make a note that the gate is open.", 1)

    def of_type(kind):
        return [event for event in seen if event.type == kind]

    def hold(press, path, release):
        count = len(of_type("talk_key"))
        wait_for(lambda: press() and soon(lambda: len(of_type("talk_key")) > count, 20), "the key")
        pulse.play(path)
        assert not window.text or path == command
        release()

    def use():
        wait_for(lambda: of_type("ready"), "the microphone")
        press = ("keyup", "d", "keydown", "super+alt+d")
        hold(lambda: not xdotool(*press), message, lambda: xdotool("keyup", "super+alt+d"))
        wait_for(lambda: of_type("dictation"), "the text")
        assert window.text.rstrip(".") == "We should send the invoice before the end of the month"
        assert not of_type("instruction")
        hold(lambda: cli("toggle", "--press").stdout, command, lambda: cli("toggle", "--release"))
        wait_for(lambda: of_type("finished"), "the answer")

    with bus_service(SERVICE, Notify=("u", 7), GetCapabilities=("as", [])) as notices:
        async with Assistant(replace(settings, mode=mode, engine="parakeet", model="base")) as assistant:
            assistant.events.subscribe(seen.append)
            running = asyncio.create_task(assistant.run(True, must_listen=True))
            try:
                await in_thread(use)
            finally:
                running.cancel()
                await asyncio.wait([running])
            # Now and then the recogniser hears one more word after this voice, so only the start is compared.
            (instruction,) = of_type("instruction")
            assert instruction.text.startswith("Make a note that the gate is open")
            typed = window.text
            assistant.run_tool("dictation_repeat", {})
            await assistant.idle()
    assert window.text == typed * 2
    assert [body[4] if method == "Notify" else method for method, body in notices] == [
        "Listening: dictation", "CloseNotification", "Listening for a command", "CloseNotification",
    ]  # fmt: skip
    assert not [path for path in settings.home.iterdir() if path.is_file() and b"invoice" in path.read_bytes()]
