"""Commands in running talk, through the real detector and recogniser."""

import json
from dataclasses import replace

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st

from assistant.listening.cutting import calls_assistant, nearer_words
from assistant.listening.wake import after_wake_word
from assistant.speech.loading import load_recogniser
from assistant.speech.recogniser import Heard, TimedWord
from assistant.text import words
from support.loudspeaker import RATE, listen_over
from support.rigs import recording, spoken

WAKE_WORDS = ("assistant", "助手")
BEFORE = "We drove along the coast for most of the afternoon and stopped for lunch in a village by the sea"
AFTER = "and after that we walked up the hill to look at the old church and the harbour below it"


def deeper(text):
    return soxr.resample(spoken(text), 0.75 * RATE, RATE)


def over_talk(speech, below_db, at_seconds=4):
    samples = np.concatenate([spoken(BEFORE), spoken(AFTER), np.zeros(3 * RATE, np.float32)]) * 10 ** (-below_db / 20)
    samples[at_seconds * RATE :][: len(speech)] += speech
    return samples / 2


def timed(text):
    """A word each half second."""
    return Heard.of([TimedWord(at / 2, at / 2 + 0.4, f" {word}") for at, word in enumerate(text.split())], "en")


@pytest.fixture
def listen(settings):
    chosen = replace(settings, engine="parakeet", model="base")
    return lambda room: listen_over([], room, load_recogniser(chosen), chosen)


@pytest.mark.parametrize(
    ("text", "start_seconds", "end_seconds", "kept"),
    [
        ("so then Assistant, add milk. It was late.", 1, 2.4, "Assistant, add milk."),
        ("don't add milk to the list", 0.5, 1, "don't add milk to the list"),
        ("Assistant. Add milk.", 0, 0.4, "Assistant. Add milk."),
        ("Add milk and. Eggs.", 0, 1.4, "Add milk and. Eggs."),
        ("my assistant will call", 0.5, 2, "my assistant will call"),
        ("ask Google assistant first", 0, 2, "ask Google assistant first"),
    ],
)
def test_only_words_before_the_wake_word_and_whole_sentences_are_cut(text, start_seconds, end_seconds, kept):
    assert nearer_words(timed(text), start_seconds, end_seconds, WAKE_WORDS).text == kept


@given(st.lists(st.sampled_from(["add", "milk", "to", "my", "list"]), min_size=1), st.floats(0, 3), st.floats(0, 3))
def test_one_sentence_without_the_wake_word_is_never_cut(said, start_seconds, end_seconds):
    heard = timed(" ".join(said))
    assert nearer_words(heard, start_seconds, end_seconds, WAKE_WORDS) == heard
    assert not calls_assistant(heard, start_seconds, WAKE_WORDS)


async def test_a_command_is_cut_out_of_talk_that_goes_on(listen):
    command = deeper("Assistant, set a timer for five minutes.")
    log = await listen(over_talk(command, 12))
    assert words(after_wake_word(log.texts[0], WAKE_WORDS)) == words("set a timer for five minutes")
    assert log.heard[0].ended_seconds < 4 + len(command) / RATE + 0.5


async def test_over_louder_talk_a_command_is_heard_rightly_or_not_at_all(listen):
    """At this level the wake word is often lost, and which tries lose it depends on the processor."""
    command = deeper("Assistant, set a timer for five minutes.")
    texts = [text for seconds in (3, 4, 5, 6) for text in (await listen(over_talk(command, 9, seconds))).texts]
    addressed = filter(None, (after_wake_word(text, WAKE_WORDS) for text in texts))
    assert {" ".join(words(text)) for text in addressed} == {"set a timer for five minutes"}


@pytest.mark.parametrize(("voice", "gain", "is_heard"), [(deeper, 1, True), (spoken, 0.3, True), (spoken, 1, False)])
async def test_the_wake_word_starts_an_instruction_if_the_voice_or_the_level_changes(listen, voice, gain, is_heard):
    gap = np.zeros(RATE // 5, np.float32)
    log = await listen(np.concatenate([spoken(BEFORE), gap, gain * voice("Assistant, what time is it?"), *[gap] * 15]))
    [text] = log.texts
    assert (words(text) == words("assistant what time is it")) == is_heard


@pytest.mark.parametrize("voice", [spoken, deeper])
async def test_an_assistant_that_is_spoken_of_stays_talk(listen, voice):
    log = await listen(
        np.concatenate([spoken(BEFORE), voice("My assistant will send you an invite."), np.zeros(3 * RATE, "f")])
    )
    assert "will send" in log.texts[-1]
    assert not any(words(text)[0] == "assistant" for text in log.texts)


def test_after_long_talk_a_command_needs_the_wake_word(cli, tmp_path):
    talk = np.concatenate([spoken(BEFORE), spoken(AFTER), spoken(BEFORE)]) / 6
    parts = (talk, deeper("Set a timer for five minutes."), 2, "Assistant, what time is it?")
    done = cli(
        "listen",
        "--audio",
        recording(tmp_path / "talk.wav", *parts),
        "--fast",
        "--json",
        "--engine",
        "parakeet",
        "--model",
        "base",
    )
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert [words(event["text"])[-1] for event in events if event["type"] == "ignored"] == ["minutes"]
    assert [event["tool"] for event in events if event["type"] == "tool_call"] == ["clock"]
