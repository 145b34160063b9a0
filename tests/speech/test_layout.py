"""From frames to subtitles, without a recogniser."""

from itertools import pairwise

import numpy as np
import pytest
import srt
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.speech import windows
from assistant.speech.engines.timing import timed_words
from assistant.speech.recogniser import TimedPhrase
from assistant.speech.transcription.formats import Transcript
from assistant.speech.transcription.segments import Segment, segments_of, width
from assistant.speech.windows import FRAME_SECONDS, SpeechWindow, WindowFrame

SILENT = np.zeros(512, np.float32)
runs = st.lists(st.tuples(st.sampled_from([0.0, 0.3, 0.9]), st.integers(1, 1000)), max_size=10)
texts = st.lists(
    st.sampled_from([" a", " wonderful", " day.", " Mr.", " well,", "你好", "世界。", " 42"]), min_size=1, max_size=50
)


def window_of(*voiced_spans):
    return SpeechWindow(
        [WindowFrame(number, SILENT, True) for start, end in voiced_spans for number in range(start, end)]
    )


@settings(max_examples=40)
@given(runs)
def test_every_frame_of_speech_is_in_exactly_one_window(runs):
    chances = [chance for chance, count in runs for _ in range(count)]
    cutter = windows.WindowCutter()
    found = [window for chance in chances for window in cutter.add(SILENT, chance)] + list(cutter.finish())
    numbers = [frame.number for window in found for frame in window.frames]
    assert numbers == sorted(set(numbers))
    assert {number for number, chance in enumerate(chances) if chance > 0.5} <= set(numbers)
    assert all(window.seconds < 29 and window.voiced.any() for window in found)


def test_a_pause_goes_to_the_full_stop_although_the_recogniser_is_a_little_out():
    phrases = [TimedPhrase(0, 4.2, " It is here now. So"), TimedPhrase(4.2, 6.4, " we begin.")]
    words = {word.text: word for word in timed_words(window_of((0, 100), (1000, 1100)), phrases)}
    assert words[" now."].end == pytest.approx(100 * FRAME_SECONDS)
    assert words[" So"].start == pytest.approx(1000 * FRAME_SECONDS)


@given(st.lists(st.integers(1, 200), min_size=2, max_size=12), st.lists(st.tuples(st.floats(0, 30), texts), max_size=4))
def test_subtitles_are_ordered_readable_and_complete_whatever_the_recogniser_says(lengths, said):
    edges = np.cumsum(lengths)
    phrases = [TimedPhrase(0, end, "".join(words)) for end, words in said]
    segments = list(segments_of(timed_words(window_of(*zip(edges[::2], edges[1::2], strict=False)), phrases), "en"))
    cues = list(srt.parse(Transcript(segments, 0).render("srt")))
    assert "".join("".join(cue.content for cue in cues).split()) == "".join("".join(p.text for p in phrases).split())
    assert all(0 < (cue.end - cue.start).total_seconds() <= 7.001 for cue in cues)
    assert all(first.start <= second.start for first, second in pairwise(cues))
    assert all(len(lines := cue.content.split("\n")) <= 2 and max(map(width, lines)) <= 42 for cue in cues)


def test_text_comes_in_paragraphs():
    rows = [(0, 2, "One.", "en"), (2.3, 4, "Two.", "en"), (3725, 3726, "你好，", "zh"), (3726.5, 3727, "世界。", "zh")]
    transcript = Transcript([Segment(*row) for row in rows], 3730)
    assert transcript.text == "One. Two.\n\n你好，世界。"
    assert transcript.render("txt", timestamps=True) == "[00:00:00] One. Two.\n\n[01:02:05] 你好，世界。\n"
    assert transcript.language == "en"


def test_markup_in_a_subtitle_stays_text():
    transcript = Transcript([Segment(59.9996, 60.2, "R&D <b> --> x", "en")], 61)
    assert transcript.render("vtt") == "WEBVTT\n\n00:01:00.000 --> 00:01:01.000\nR&amp;D &lt;b&gt; --&gt; x\n\n"
    assert transcript.render("srt").count("-->") == 1
