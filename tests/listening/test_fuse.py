from hypothesis import given
from hypothesis import strategies as st

from assistant.listening.fuse import DecodedSpeech, Fuse, FuseDecision, FuseTransition

DECODE_AFTER, PAUSE, UNFINISHED_PAUSE, FRAME = 20, 100, 250, 10
COMPLETE = DecodedSpeech("what time is it", 12)
UNFINISHED = DecodedSpeech("remind me to", 10, unfinished=True)

# Runs of speech and of silence, in frames, with enough silence at the end for any fuse.
patterns = st.lists(st.tuples(st.integers(1, 20), st.integers(1, 40)), max_size=8).map(
    lambda runs: [flag for speech, pause in runs for flag in [True] * speech + [False] * pause] + [False] * 30
)


def new_fuse():
    return Fuse(DECODE_AFTER, PAUSE, UNFINISHED_PAUSE)


def firings(pattern, reading, lags=(0,)):
    """The frames at which the fuse fires, when each decode comes back some frames late, stale ones too."""
    fuse, pending, fired = new_fuse(), [], []
    for index, speech in enumerate(pattern):
        if fuse.advance(FRAME, speech) is FuseTransition.PAUSED:
            pending.append((index + lags[index % len(lags)], fuse.revision))
        for back_at, revision in pending:
            if back_at == index or (fuse.due and back_at > index):
                fuse.offer(revision, reading if revision == fuse.revision else DecodedSpeech("stale", 5))
        if fuse.due:
            assert fuse.fire(4) == FuseDecision(reading.text)
            fired.append(index)
    return fired


@given(patterns, st.sampled_from([(COMPLETE, PAUSE), (UNFINISHED, UNFINISHED_PAUSE)]))
def test_it_fires_exactly_when_a_pause_first_exceeds_the_wait(pattern, case):
    reading, wait = case
    frames = wait // FRAME + 1
    expected = [
        index + frames
        for index, speech in enumerate(pattern)
        if speech and not any(pattern[index + 1 : index + frames + 1])
    ]
    assert firings(pattern, reading) == expected


@given(patterns, st.sampled_from([COMPLETE, UNFINISHED]), st.lists(st.integers(0, 100), min_size=1))
def test_late_and_stale_decodes_change_nothing(pattern, reading, lags):
    assert firings(pattern, reading, lags) == firings(pattern, reading)


@given(st.integers(0, 12), st.integers(0, 12), st.sampled_from(["", "no speech"]))
def test_only_trusted_text_of_the_minimum_length_is_sent(length, min_length, rejected):
    fuse = new_fuse()
    fuse.advance(FRAME, True)
    fuse.offer(fuse.revision, DecodedSpeech("x" * length, length, rejected=rejected))
    sent = not fuse.fire(min_length).held
    assert sent == (length >= max(min_length, 1) and not rejected)
    assert not fuse.active


def test_speech_makes_the_reading_stale():
    fuse = new_fuse()
    assert fuse.advance(FRAME, True) is FuseTransition.BEGAN
    assert fuse.advance(DECODE_AFTER, False) is FuseTransition.PAUSED
    revision = fuse.revision
    assert fuse.offer(revision, COMPLETE)
    assert fuse.advance(FRAME, True) is FuseTransition.RESUMED
    assert fuse.reading is None
    assert not fuse.offer(revision, COMPLETE)


def test_a_short_unfinished_pause_never_shortens_the_pause():
    fuse = Fuse(DECODE_AFTER, PAUSE, PAUSE // 2)
    fuse.advance(FRAME, True)
    fuse.offer(fuse.revision, UNFINISHED)
    fuse.advance(PAUSE, False)
    assert not fuse.due
