import pickle
from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.speech.recogniser import TimedWord
from assistant.speech.speakers.clustering import MOST_SPEAKERS, Piece, Voices
from assistant.speech.speakers.diarizer import Diarizer

FEATURES = 256
PRINTS = np.random.default_rng(0).normal(0, 0.4, (6, FEATURES))


def piece(voice, start, end, random):
    noise = random.normal(0, np.sqrt(0.04 + 0.135 / (end - start)), FEATURES)
    return Piece(start, end, PRINTS[voice] + noise, np.ones(FEATURES), np.array([1.0, 0, 0]))


def voices_of(order):
    voices, random = Voices(), np.random.default_rng(1)
    for voice in order:
        voices.add([piece(voice, 0, 4, random)])
    return voices


@settings(max_examples=25)
@given(st.lists(st.integers(0, 5), min_size=1, max_size=8))
def test_each_voice_gets_one_number_of_its_own(order):
    order *= 3
    found = voices_of(order).speakers()
    assert len(set(found)) == len(set(order)) == len(set(zip(found, order, strict=True)))


def test_a_voice_is_the_same_in_short_sentences_as_in_long_ones():
    voices, random = Voices(), np.random.default_rng(3)
    drift = random.normal(0, 0.22, FEATURES)
    for voice, seconds in [(1, 0.8), (0, 5), (1, 5), (0, 1), (0, 1), (0, 1.2), (0, 1), (1, 5), (0, 5)]:
        heard = piece(voice, 0, seconds, random)
        voices.add([replace(heard, voice_print=heard.voice_print + drift * np.log(seconds))])
    found = voices.speakers()
    assert [each == found[0] for each in found] == [1, 0, 1, 0, 0, 0, 0, 1, 0] and len(set(found)) == 2


def test_past_the_limit_voices_share_labels():
    voices, random = Voices(), np.random.default_rng(4)
    for voice_print in random.normal(0, 1, (MOST_SPEAKERS + 8, FEATURES)):
        voices.add([Piece(0, 6, voice_print, np.ones(FEATURES), np.ones(1))])
    assert len(set(voices.speakers())) == MOST_SPEAKERS


def test_sentences_that_recur_for_hours_become_no_speakers():
    voices, random = Voices(), np.random.default_rng(5)
    # Some sentences stray more than most.
    sentences = [(voice, PRINTS[voice] + random.normal(0, n, FEATURES)) for voice in (0, 1) for n in [0.26] * 6 + [0.4]]
    order = random.integers(len(sentences), size=600)
    for index in order:
        again = sentences[index][1] + random.normal(0, 0.1, FEATURES)
        voices.add([Piece(0, 4, again, np.ones(FEATURES), np.ones(1))])
    pairs = set(zip(voices.speakers(), (sentences[index][0] for index in order), strict=True))
    assert len(pairs) == len({found for found, _ in pairs}) == 2


def test_a_given_number_is_kept():
    voices = voices_of([0, 1, 2] * 4)
    assert [len(set(voices.speakers(count))) for count in (1, 2, 3, 4)] == [1, 2, 3, 4]


def test_labels_hold_over_hours_in_flat_memory():
    short, long = voices_of([0, 1, 2, 3] * 40), voices_of([0, 1, 2, 3] * 450)
    found = long.speakers()
    assert len(set(found)) == 4 and found == found[:4] * 450
    assert len(pickle.dumps(long)) < 1.2 * len(pickle.dumps(short))


def test_a_word_that_is_timed_a_little_late_stays_in_its_sentence():
    diarizer, random = Diarizer(), np.random.default_rng(2)
    for voice, start in [(0, 0), (1, 4), (0, 8), (1, 12)]:
        diarizer.add([piece(voice, start, start + 4, random)])
    diarizer.settle()
    words = [TimedWord(2, 3.9, " Come"), TimedWord(3.9, 4.3, " in."), TimedWord(4.3, 6, " Thanks")]

    assert [len(run) for _, run in diarizer.by_voice(words)] == [2, 1]
