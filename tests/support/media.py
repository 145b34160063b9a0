"""Sounds, and files in any format that FFmpeg writes."""

import io

import av
import numpy as np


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
