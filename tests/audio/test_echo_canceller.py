import numpy as np
import pytest

from assistant.audio.echo_canceller import STEP_SAMPLES, EchoCanceller
from support.rigs import spoken

REPLY = "Today in London it is cloudy with a high of twelve degrees, and tomorrow there will be rain."


def level_db(samples):
    return 10 * np.log10(np.square(samples).mean())


@pytest.mark.parametrize("block_samples", [100, 512])
def test_the_echo_goes_and_a_voice_after_it_stays(block_samples):
    reply, voice = spoken(REPLY), 0.3 * spoken("What time is it?")
    reference = np.pad(reply, (0, 16_000 + len(voice)))
    microphone = 0.3 * np.roll(reference, 900) + 0.1 * np.roll(reference, 1300)
    microphone[-len(voice) :] += voice
    canceller, cuts = EchoCanceller(), range(block_samples, len(reference), block_samples)
    cleaned = np.concatenate(list(map(canceller.cancel, np.split(microphone, cuts), np.split(reference, cuts))))
    assert 0 <= len(microphone) - len(cleaned) < STEP_SAMPLES
    settled = slice(32_000, len(reply))
    assert level_db(cleaned[settled]) < level_db(microphone[settled]) - 25
    assert level_db(cleaned[-len(voice) :]) == pytest.approx(level_db(voice), abs=2)
