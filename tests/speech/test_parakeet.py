"""The real Parakeet, with Whisper `base` behind it."""

import json
import threading
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import assistant
from assistant.config import Settings
from assistant.errors import AssistantError, TemporaryError
from assistant.models.cache import ensure
from assistant.speech import live, loading
from assistant.speech.choices import ModelChoice, choose_models
from assistant.speech.engines.parakeet import Parakeet, load_transducer
from assistant.speech.engines.transducer import Transducer
from assistant.speech.engines.whisper import Whisper
from assistant.speech.loading import fetch_the_rest, load_recogniser
from assistant.speech.transcription import job
from assistant.text import words
from assistant.threads import no_progress
from support.media import melody, robot, with_tracks
from support.rigs import recording, spoken, wait_for

FIRST, SECOND = "The train to the coast goes early in the morning.", "My brother has never seen snow before."
MANDARIN = "wo3 men5 xian4 zai4 kai1 shi3 xue2 xi2 zhong1 wen2"
PAIR = {"engine": "parakeet", "model": "base", "transcribe_model": "base", "threads": 1, "languages": ("en", "zh")}


@pytest.fixture(scope="module", autouse=True)
def transducer():
    """While this is held, every test shares it."""
    ensure("base")
    return load_transducer(1, no_progress)


@pytest.fixture
def pair(settings):
    return replace(settings, **PAIR)


@pytest.fixture
def no_whisper(monkeypatch):
    monkeypatch.setattr(Whisper, "__init__", lambda *_, **__: pytest.fail("Whisper was loaded"))


def padded(text):
    return np.pad(spoken(text), 8_000)


def test_english_needs_no_whisper_and_its_words_are_timed(pair, no_whisper):
    first = padded("Put bananas")
    heard = load_recogniser(pair).decode(np.concatenate([first, padded("on the shopping list.")]))
    assert (words(heard.text), heard.language) == (words("put bananas on the shopping list"), "en")
    assert heard.words[0].start == pytest.approx(0.5, abs=0.2)
    assert heard.words[1].end == pytest.approx(len(first) / 16_000 - 0.5, abs=0.3)
    assert heard.words[2].start == pytest.approx(len(first) / 16_000 + 0.5, abs=0.2)
    assert all(one.start < one.end <= other.start + 0.04 for one, other in pairwise(heard.words))


def test_whisper_comes_for_mandarin_and_goes_when_idle(pair, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "_IDLE_SECONDS", 0.1)
    recogniser, samples = load_recogniser(replace(pair, model="small")), robot(tmp_path, "cmn-latn-pinyin", MANDARIN)
    assert recogniser.decode(samples, preview=True).text == ""
    heard = recogniser.decode(samples)
    assert heard.language == "zh" and "我们" in heard.text
    wait_for(lambda: recogniser._whisper is None, "Whisper to be released")


@pytest.mark.parametrize("sound", [np.zeros(0), np.random.default_rng(0).normal(0, 0.1, 32_000), melody(4)])
def test_noise_gives_no_text(pair, sound):
    assert load_recogniser(pair).decode(sound.astype(np.float32)).rejected == "no speech"


def test_a_canceled_decode_gives_no_text(pair):
    (canceled := threading.Event()).set()
    assert load_recogniser(pair).decode(np.tile(spoken(FIRST), 6), canceled=canceled).rejected == "canceled"


def test_whisper_listens_until_parakeet_has_come(pair, monkeypatch):
    def offline(*_):
        raise TemporaryError("no network")

    monkeypatch.setattr(loading, "is_cached", lambda name: name != "parakeet")
    recogniser = load_recogniser(pair)
    with monkeypatch.context() as patch, pytest.raises(TemporaryError):
        patch.setattr(loading, "ensure", offline)
        fetch_the_rest(recogniser, pair)
    assert (recogniser.name, words(recogniser.decode(padded(SECOND)).text)) == ("base", words(SECOND))
    fetch_the_rest(recogniser, pair)
    assert (recogniser.name, words(recogniser.decode(padded(SECOND)).text)) == ("parakeet", words(SECOND))


def test_offline_a_recording_is_read_by_the_whisper_that_is_here(settings, tmp_path, monkeypatch):
    def offline(*_):
        raise TemporaryError("no network")

    monkeypatch.setattr(job, "load_transducer", offline)
    monkeypatch.setattr(job, "WHISPER_FOR_RECORDINGS", "base")
    memo = recording(tmp_path / "memo.wav", padded(SECOND))
    assert words(assistant.transcribe(memo, settings=settings).text) == words(SECOND)
    with pytest.raises(AssistantError, match="no network"):
        assistant.transcribe(memo, settings=settings, model="parakeet")


@pytest.mark.parametrize(
    ("changes", "gibibytes", "choice"),
    [
        ({}, 8, (True, "auto")),
        ({}, 2, (False, "auto")),
        ({"model": "parakeet"}, 2, (True, "auto")),
        ({"languages": ("zh", "ja")}, 8, (False, "auto")),
        ({"language": "de"}, 8, (True, "auto")),
        ({"engine": "whisper"}, 8, (False, "auto")),
        ({"engine": "whisper", "model": "parakeet"}, 8, (False, "auto")),
        ({"model": "small"}, 8, (False, "small")),
        ({"device": "cuda"}, 8, (False, "auto")),
        ({"engine": "parakeet", "model": "base"}, 8, (True, "base")),
        ({"engine": "vosk", "model": "parakeet", "language": "en"}, 8, (False, "vosk-en")),
    ],
)
def test_the_settings_and_the_machine_choose(monkeypatch, changes, gibibytes, choice):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=gibibytes * 2**30))
    settings = Settings(Path(), **changes)
    assert choose_models(settings, settings.model) == ModelChoice(*choice)


@pytest.mark.parametrize("engine", ["parakeet", "whisper"])
def test_vocabulary_changes_a_word_only_where_the_audio_supports_it(pair, engine):
    plain = load_recogniser(replace(pair, engine=engine))
    taught = load_recogniser(
        replace(pair, engine=engine, vocabulary=("Martina", "WeWork", "Katryna Szelinski", "张伟"))
    )
    for said in ("I had lunch with Martin near the marina.", "On Fridays we work from home."):
        text = taught.decode(padded(said)).text
        assert text == plain.decode(padded(said)).text and text.endswith(said[-16:])
    # One of these is a near tie, which the processor's rounding decides.
    named = ("I had lunch with Martina.", "Please call Martina today.", "Give the keys to Martina.")
    assert sum("Martina" in taught.decode(padded(said)).text for said in named) >= 2
    assert "Katryna Szelinski" in taught.decode(padded("Send the report to Katrina Zelinsky.")).text


def test_the_text_tells_the_language(transducer):
    german, english = "Morgen fahren wir mit dem Zug an die Küste.", FIRST
    anything, only_german = Parakeet(transducer, ["en"], [], any_language=True), Parakeet(transducer, ["de"], [])
    assert [anything.language_of(text) for text in (german, english, "Okay.")] == ["de", "en", "en"]
    assert [only_german.language_of(text) for text in (german, english, "Okay.")] == ["de", "", "de"]


def test_a_recording_may_change_language_inside_a_window(pair, tmp_path):
    mixed = recording(tmp_path / "mixed.wav", FIRST, 0.3, robot(tmp_path, "cmn-latn-pinyin", MANDARIN), 0.3, SECOND)
    first, *middle, last = assistant.transcribe(mixed, settings=pair, model="small").segments
    assert (words(first.text), words(last.text)) == (words(FIRST), words(SECOND))
    assert {each.language for each in middle} == {"zh"}


def test_what_parakeet_passes_over_is_read_by_whisper(pair, tmp_path, monkeypatch):
    search = Transducer.search
    monkeypatch.setattr(Transducer, "search", lambda *args: [each for each in search(*args) if each.frame < 20])
    assert words(load_recogniser(pair).decode(padded(FIRST)).text) == words(FIRST)
    path = recording(tmp_path / "two.wav", FIRST, 0.5, SECOND)
    assert words(assistant.transcribe(path, settings=pair).text) == words(f"{FIRST} {SECOND}")


def test_json_has_each_word_at_its_time_across_a_long_silence(pair, tmp_path, no_whisper):
    transcript = assistant.transcribe(recording(tmp_path / "two.wav", 2, FIRST, 30, SECOND), settings=pair)
    timed = [word for segment in json.loads(transcript.render("json"))["segments"] for word in segment["words"]]
    assert " ".join(word["text"] for word in timed) == " ".join(transcript.text.split())
    assert timed[len(FIRST.split())]["start"] == pytest.approx(32 + len(spoken(FIRST)) / 16_000, abs=0.2)
    assert all(0 < word["end"] - word["start"] < 1 for word in timed)


def test_a_speaker_30_db_quieter_is_heard(pair, tmp_path):
    path = recording(tmp_path / "far.wav", FIRST, 0.3, spoken(SECOND) / 31.6, 0.3, FIRST)
    assert words(assistant.transcribe(path, settings=pair).text) == words(f"{FIRST} {SECOND} {FIRST}")


@pytest.mark.parametrize(
    "tracks",
    [[(0, FIRST), (0.5, SECOND)], [(4, SECOND), (0, ""), (0, FIRST)], [(0, FIRST), (0, FIRST), (4, SECOND)]],
    ids=["at once", "one silent", "one repeated"],
)
def test_every_sound_track_is_heard_once(pair, tmp_path, tracks):
    sounds = [np.pad(spoken(text), (int(start * 16_000), 800)) if text else np.zeros(16_000) for start, text in tracks]
    (tmp_path / "call.mkv").write_bytes(with_tracks(sounds))
    assert words(assistant.transcribe(tmp_path / "call.mkv", settings=pair).text) == words(f"{FIRST} {SECOND}")
