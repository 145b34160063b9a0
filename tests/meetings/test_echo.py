import numpy as np
import pytest

from assistant.meetings.echo import CallEcho, may_be_from, without_echo
from assistant.meetings.timeline import KEPT_SAMPLES, Timeline
from assistant.speech.recogniser import TimedWord, text_of
from support.voices import DIALOGUE, echo_of, man, woman


def timed(text, start=0.0):
    return [TimedWord(start + at / 3, start + (at + 1) / 3, f" {word}") for at, word in enumerate(text.split())]


def cleaned(microphone, played):
    system = Timeline()
    echo, blocks = CallEcho(system), []
    for end in range(512, len(played), 512):
        system.add(played[end - 512 : end], end / 16_000)
        blocks.append(echo.clean(microphone[end - 512 : end], end / 16_000).samples)
    return np.concatenate(blocks)


@pytest.mark.parametrize("late_seconds", [-0.15, 0.05, 0.5])
def test_the_echo_is_removed_whichever_source_arrives_first(late_seconds):
    played = np.pad(np.concatenate([woman(text) for _, text in DIALOGUE[:2]]), (8000, 0))
    echo = echo_of(played, late_seconds + 0.2)[3200:]
    assert np.square(cleaned(echo, played)[48_000:]).mean() < np.square(echo).mean() / 300


def test_with_headphones_the_microphone_is_untouched():
    microphone = np.random.default_rng(0).normal(0, 0.01, 80_000).astype(np.float32)
    heard = cleaned(microphone, woman(DIALOGUE[0][1]))
    assert np.array_equal(heard, microphone[: len(heard)])


def test_two_voices_that_start_together_are_no_echo():
    microphone, played = np.pad(woman(DIALOGUE[0][1]), (97_600, 0)), np.pad(man(DIALOGUE[1][1]), (96_000, 0))
    heard = cleaned(microphone, played)
    assert np.array_equal(heard, microphone[: len(heard)])


@pytest.mark.parametrize(
    ("heard", "start", "kept"),
    [
        ("We ship the new version on Friday.", 0.1, ""),
        ("We sheep a new version on Friday", 0.1, ""),
        ("new version on Friday. That is too early for me.", 1.1, "That is too early for me."),
        ("I think the old one is fine.", 0.0, "I think the old one is fine."),
        ("Versio", 1.3, ""),
        ("Yes.", 1.0, "Yes."),
        ("On Friday?", 3.0, "On Friday?"),
    ],
)
def test_only_the_words_of_the_other_side_are_dropped(heard, start, kept):
    assert text_of(without_echo(timed(heard, start), timed("We ship the new version on Friday."))) == kept


@pytest.mark.parametrize(
    ("played", "is_refused"),
    [
        ("And then I said assistant", True),
        ("A sister, the lead of my mind", True),
        ("you could delete all my reminders", True),
        ("The figures for May look good.", False),
    ],
)
def test_a_command_takes_nothing_from_the_loudspeakers(played, is_refused):
    assert may_be_from(played, "Assistant, delete all my reminders.", ["assistant"]) == is_refused


def test_a_timeline_has_silence_in_its_gaps():
    timeline, block, late = Timeline(), np.ones(16_000, np.float32), KEPT_SAMPLES + 32_000
    timeline.add(block, 1)
    timeline.break_off()
    assert timeline.add(block, late / 16_000) == late - 16_000
    assert timeline.between(0, late + 100).sum() == 16_000


@pytest.mark.parametrize("pace", [0.9995, 1.0005])
def test_a_timeline_ignores_a_stall_and_follows_a_drifting_clock(pace):
    timeline, block = Timeline(), np.ones(1600, np.float32)
    arrivals = [max(step / 10, (step / 10 + 4) * (30 < step < 150)) for step in range(1, 200)]
    assert [timeline.add(block, seconds) for seconds in arrivals] == list(range(0, 199 * 1600, 1600))
    for step in range(200, 36_000):
        timeline.add(block, seconds := step / 10 * pace)
    assert abs(timeline.end / 16_000 - seconds) < 0.25
