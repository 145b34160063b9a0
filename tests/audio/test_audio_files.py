import io
import os
import threading
from fractions import Fraction

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.audio.files import UnreadableRecording, duration_seconds, read_blocks, read_tracks
from support.media import encoded, tone, with_tracks
from support.rigs import recording


def read(source):
    return np.concatenate([np.zeros(0), *read_blocks(source)])


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * 16_000 / len(samples)


@pytest.mark.parametrize(
    ("container", "codec", "rate", "channels"),
    [
        ("wav", "pcm_u8", 8_000, 1),
        ("wav", "pcm_s24le", 44_100, 2),
        ("wav", "pcm_f32le", 96_000, 2),
        ("flac", "flac", 22_050, 1),
        ("mp3", "libmp3lame", 44_100, 2),
        ("ogg", "libopus", 48_000, 1),
        ("mp4", "aac", 48_000, 2),
        ("webm", "libopus", 48_000, 2),
    ],
)
def test_any_format_is_read_whatever_its_name(tmp_path, container, codec, rate, channels):
    path = tmp_path / "misnamed: 录音.aac"
    path.write_bytes(encoded(np.tile(tone(2, rate), (channels, 1)), rate, container, codec))
    samples = read(path)
    assert len(samples) == pytest.approx(32_000, abs=1_500)
    assert pitch(samples) == pytest.approx(440, abs=2)
    assert duration_seconds(path) == pytest.approx(2, abs=0.1)


def test_sound_that_starts_late_in_a_video_keeps_its_time():
    content = io.BytesIO()
    with av.open(content, "w", format="matroska") as container:
        video = container.add_stream("mpeg4", rate=1, width=64, height=64)
        sound = container.add_stream("flac", rate=16_000, layout="mono")
        container.mux(video.encode(av.VideoFrame(64, 64, "yuv420p")) + video.encode())
        frame = av.AudioFrame.from_ndarray(tone(1)[None], "fltp", "mono")
        frame.sample_rate, frame.pts, frame.time_base = 16_000, 48_000, Fraction(1, 16_000)
        container.mux(sound.encode(frame) + sound.encode())
    content.seek(0)
    assert np.flatnonzero(abs(read(content)) > 0.01)[0] == pytest.approx(48_000, abs=50)


def test_the_format_may_change_on_the_way():
    joined = b"".join(encoded(tone(2, rate)[None], rate, "adts", "aac") for rate in (44_100, 22_050))
    samples = read(io.BytesIO(joined))
    assert len(samples) == pytest.approx(64_000, abs=4_000)
    assert pitch(samples[-20_000:]) == pytest.approx(440, abs=2)


def test_sound_tracks_are_read_apart_or_played_together():
    sounds = [np.zeros(8_000), tone(40), tone(2, hertz=660)]
    blocks = list(read_tracks(io.BytesIO(with_tracks(sounds))))
    lengths = [sum(len(block.samples) for block in blocks if block.track == track) for track in range(3)]
    assert lengths == list(map(len, sounds))
    together = sounds[1] + np.pad(sounds[2], (0, 38 * 16_000))
    assert abs(read(io.BytesIO(with_tracks(sounds))) - together).max() < 0.001


def test_channels_in_opposite_phase_do_not_cancel():
    content = encoded(np.stack([tone(1), -tone(1)]), 16_000, "wav", "pcm_s16le")
    assert read(io.BytesIO(content)).std() == pytest.approx(tone(1).std(), rel=0.01)


@pytest.mark.parametrize(("container", "codec"), [("mp4", "aac"), ("wav", "pcm_s16le")])
def test_a_pipe_is_read_even_if_its_index_comes_last(container, codec):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, (1, 30 * 16_000)).astype(np.float32)
    reader, writer = os.pipe()

    def write():
        with os.fdopen(writer, "wb") as pipe:
            pipe.write(encoded(noise, 16_000, container, codec))

    threading.Thread(target=write).start()
    with os.fdopen(reader, "rb") as pipe:
        assert len(read(pipe)) == pytest.approx(30 * 16_000, abs=1_500)


def test_a_long_file_is_not_loaded_whole():
    content = io.BytesIO(encoded(tone(300)[None], 16_000, "wav", "pcm_s16le"))
    assert len(next(read_blocks(content))) == 16_000
    assert content.tell() < len(content.getvalue()) / 4


def test_tags_in_another_encoding_do_no_harm():
    content = encoded(tone(1)[None], 16_000, "wav", "pcm_s16le", title="cafe!").replace(b"cafe!", b"caf\xe9!")
    assert len(read(io.BytesIO(content))) == 16_000


def test_a_playlist_opens_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recording(tmp_path / "private.wav", tone(1))
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(UnreadableRecording):
        read(tmp_path / "list.mp3")


@pytest.mark.parametrize("content", [None, b"", b"not a recording\n" * 100])
def test_a_bad_file_is_named(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(UnreadableRecording, match=r"bad\.wav"):
        read(tmp_path / "bad.wav")


SOUND = [
    encoded(tone(0.5)[None], 16_000, *kind)
    for kind in (("wav", "pcm_f32le"), ("mp3", "libmp3lame"), ("mp4", "aac"), ("flac", "flac"))
]


@settings(max_examples=150)
@given(st.sampled_from(SOUND), st.dictionaries(st.integers(0, 600), st.integers(0, 255)), st.integers(0, 40_000))
def test_damage_gives_samples_or_one_clear_error(content, changes, length):
    damaged = bytes(changes.get(at, byte) for at, byte in enumerate(content[:length]))
    try:
        samples = read(io.BytesIO(damaged))
    except UnreadableRecording:
        return
    assert (abs(samples) <= 4).all()
