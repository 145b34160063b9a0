"""Nothing that was heard as speech vanishes from a long utterance."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.config import Settings
from assistant.speech.engines.whisper import Whisper
from assistant.speech.loading import load_recogniser
from assistant.speech.recogniser import NO_SPEECH, NOT_UNDERSTOOD, Heard, TimedPhrase, joined
from assistant.text import words
from support.rigs import spoken

SENTENCES = [
    "The train to the coast goes early in the morning.",
    "Please bring a warm coat and something to read.",
    "My brother has never seen snow before.",
    "On the last day we will walk around the lake.",
]


@pytest.fixture(scope="module")
def whisper():
    return load_recogniser(Settings(Path(), model="base", threads=1, language="en"))


def speech(count):
    return np.concatenate([np.pad(spoken(sentence), 2_400) for sentence in SENTENCES[:count]])


def spoil(monkeypatch, is_spoiled, phrases):
    decode, calls = Whisper.decode, []

    def spoiled(self, *args, **options):
        calls.append(readings := decode(self, *args, **options))
        return [replace(each, phrases=phrases) if is_spoiled(len(calls), each.text) else each for each in readings]

    monkeypatch.setattr(Whisper, "decode", spoiled)


@pytest.mark.parametrize("count", [2, 4])
def test_a_reading_that_stops_early_is_made_again(whisper, monkeypatch, count):
    spoil(monkeypatch, lambda call, _: call == 1, [TimedPhrase(0, 1, " The train")])
    assert words(whisper.decode(speech(count)).text) == words(" ".join(SENTENCES[:count]))


def test_a_passage_that_cannot_be_read_is_marked(whisper, monkeypatch):
    spoil(monkeypatch, lambda _, text: "coat" in text, [])
    assert words(whisper.decode(speech(4)).text) == words(" ".join([SENTENCES[0], "unclear", *SENTENCES[2:]]))


def test_speech_that_cannot_be_read_at_all_is_not_called_noise(whisper, monkeypatch):
    spoil(monkeypatch, lambda *_: True, [])
    assert whisper.decode(speech(1)).rejected == NOT_UNDERSTOOD


@given(st.lists(st.sampled_from(["", NO_SPEECH, NOT_UNDERSTOOD]), min_size=1, max_size=6))
def test_joining_keeps_every_text_and_shows_every_gap(reasons):
    heard = joined([Heard("" if reason else "word", "en", reason) for reason in reasons])
    assert heard.text.count("word") == reasons.count("")
    assert ("[unclear]" in heard.text or heard.rejected == NOT_UNDERSTOOD) == (NOT_UNDERSTOOD in reasons)
