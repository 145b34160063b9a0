"""Sounds, and files in any format that FFmpeg writes."""

import io
import subprocess

import av
import numpy as np

from assistant.audio.files import read_blocks


def tone(seconds, rate=16_000, hertz=440):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * rate)) / rate)).astype(np.float32)


def melody(seconds):
    """Plucked chords."""
    roots = np.random.default_rng(0).choice([196, 220, 262, 294, 330], int(seconds / 0.4))
    decay = np.exp(-np.arange(6_400) / 2_500, dtype=np.float32)
    return np.concatenate([sum(tone(0.4, hertz=root * k) for k in (1, 1.25, 1.5, 2, 3)) * decay / 3 for root in roots])


def encoded(channels, rate, container_format, codec, **tags):
    content, layout = io.BytesIO(), "mono" if len(channels) == 1 else "stereo"
    with av.open(content, "w", format=container_format) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(channels, "fltp", layout)
        frame.sample_rate, frame.pts = rate, 0
        container.mux(stream.encode(frame) + stream.encode())
    return content.getvalue()


def with_tracks(sounds):
    """A Matroska file with a sound track for each."""
    content = io.BytesIO()
    with av.open(content, "w", format="matroska") as container:
        streams = [container.add_stream("flac", rate=16_000, layout="mono") for _ in sounds]
        for stream, sound in zip(streams, sounds, strict=True):
            frame = av.AudioFrame.from_ndarray(sound.astype(np.float32)[None], "fltp", "mono")
            frame.sample_rate, frame.pts = 16_000, 0
            container.mux(stream.encode(frame) + stream.encode())
    return content.getvalue()


def robot(folder, voice, text):
    """Speech in a language for which no natural voice is to be had."""
    subprocess.run(["espeak-ng", "-v", voice, "-s", "140", "-w", folder / "robot.wav", text], check=True)
    return np.pad(np.concatenate(list(read_blocks(folder / "robot.wav"))), 4_800)
