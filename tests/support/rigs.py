"""Real sound and display servers, and a real synthetic voice."""

import functools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest


def wait_for(condition, what, seconds=120):
    """Polls until the condition holds. The limit only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return value


class PulseServer:
    """A private PulseAudio. What is played into the sink "mic" is heard by the default source."""

    def __init__(self):
        # A socket's path is limited to about 100 characters, which pytest's folders can exceed.
        self.folder = Path(tempfile.mkdtemp(prefix="pulse"))
        self.address = f"unix:{self.folder}/socket"
        self.environment = os.environ | {"PULSE_SERVER": self.address}
        self.process = None

    def start(self):
        modules = [
            f"module-native-protocol-unix socket={self.folder}/socket auth-anonymous=1",
            "module-null-sink sink_name=speaker rate=48000 norewinds=1",
            "module-null-sink sink_name=mic rate=48000 norewinds=1",
        ]
        self.process = subprocess.Popen(
            ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={each}" for each in modules)],
            env=os.environ | dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), str(self.folder)),
            stderr=subprocess.DEVNULL,
        )
        wait_for(lambda: self.pactl("set-default-source", "mic.monitor").returncode == 0, "PulseAudio")
        self.pactl("set-default-sink", "speaker")

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def pactl(self, *arguments):
        return subprocess.run(["pactl", *arguments], env=self.environment, capture_output=True, text=True)

    def play(self, path):
        subprocess.run(["paplay", "-d", "mic", str(path)], env=self.environment, check=True)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


@pytest.fixture
def pulse(home, monkeypatch):
    with PulseServer() as server:
        monkeypatch.setenv("PULSE_SERVER", server.address)
        yield server


@pytest.fixture
def display(home, monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", name := f":{server.stdout.readline().strip()}")
        yield name
        server.terminate()


@functools.cache
def _piper():
    from piper import PiperVoice

    from assistant.models.cache import ensure

    return PiperVoice.load(next(ensure("piper-en").glob("*.onnx")))


@functools.cache
def spoken(text):
    """English speech as 16 kHz float samples, the same on every run."""
    import numpy as np
    import soxr
    from piper import SynthesisConfig

    chunks = list(_piper().synthesize(text, SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)))
    return soxr.resample(np.concatenate([chunk.audio_float_array for chunk in chunks]), chunks[0].sample_rate, 16_000)


def recording(path, *parts):
    """Writes a WAV file of the parts in order: text is spoken, a number is seconds of silence, samples are kept."""
    import wave

    import numpy as np

    pieces = [
        spoken(part) if isinstance(part, str) else np.zeros(int(part * 16_000)) if np.isscalar(part) else part
        for part in parts
    ]
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes((np.concatenate(pieces).clip(-1, 1) * 32_767).astype("<i2").tobytes())
    return path
