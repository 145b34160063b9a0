"""`assistant listen` as the service unit runs it, in a room where the microphone hears the speaker."""

import configparser
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.rigs import recording, wait_for

UNIT = configparser.ConfigParser(interpolation=None)
UNIT.read(Path(__file__).parents[2] / "scripts/assistant.service")


class Service:
    def __init__(self, process):
        self.process = process

    def until(self, kind, **fields):
        for line in self.process.stdout:
            event = json.loads(line)
            assert event["type"] != "instruction" or kind == "instruction", event
            if event["type"] == kind and fields.items() <= event.items():
                return event
        pytest.fail(f"It ended before {kind}: {self.process.stderr.read()}")


@pytest.fixture
def service(pulse):
    pulse.pactl("set-default-sink", "mic")
    chosen = {"SPEAK": "true", "MODE": "always", "MODEL": "base", "LANGUAGE": "en", "NOTIFICATIONS": "false"}
    # The end of a short sound would pass for the end of the reply.
    chosen["SOUNDS"] = "false"
    with subprocess.Popen(
        [sys.executable, "-m", "assistant", *UNIT["Service"]["ExecStart"].split()[1:]],
        env=os.environ | {f"ASSISTANT_{key}": value for key, value in chosen.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        yield Service(process)
        process.kill()


def test_its_own_voice_is_no_instruction_and_nothing_heard_is_logged(service, pulse, cli, tmp_path):
    service.until("ready")
    pulse.play(recording(tmp_path / "speech.wav", "Set a timer for five minutes."))
    service.until("instruction")
    assert "5 minutes" in service.until("answer")["text"]
    wait_for(lambda: pulse.pactl("list", "short", "sink-inputs").stdout, "the reply")
    wait_for(lambda: not pulse.pactl("list", "short", "sink-inputs").stdout, "the reply to end")
    pulse.play(recording(tmp_path / "speech.wav", 2, "What time is it?"))
    assert "what time" in service.until("instruction")["text"].lower()
    assert cli("toggle").stdout == "The microphone is closed.\n"
    service.until("microphone", state="muted")
    service.process.terminate()
    assert service.process.wait() == UNIT.getint("Service", "SuccessExitStatus")
    assert "timer" not in service.process.stderr.read()
