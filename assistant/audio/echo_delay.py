"""Finds a played sound again in what the microphone heard."""

import numpy as np

from assistant.audio.files import SAMPLE_RATE, Samples

# How many standard deviations a peak must stand above the correlation at other delays.
_LEAST_PEAK = 9
_LONGEST_DELAY_SAMPLES = SAMPLE_RATE


def echo_delay(microphone: Samples, reference: Samples, known: int | None = None) -> int | None:
    """By how many samples the echo follows the reference, up to a second. None if there is no clear echo.

    Both start at the same moment. A delay that is `known` is kept for as long as it still fits.
    """
    size = 1 << (len(microphone) + len(reference)).bit_length()
    cross = np.fft.rfft(microphone, size) * np.fft.rfft(reference, size).conj()
    # Every frequency counts alike (GCC-PHAT), so a voice's pitch makes no false peaks.
    correlation = np.abs(np.fft.irfft(cross / (np.abs(cross) + 1e-12)))[: min(len(microphone), _LONGEST_DELAY_SAMPLES)]
    if correlation.max() <= _LEAST_PEAK * np.sqrt(np.square(correlation).mean()):
        return None
    if known is not None and correlation[max(known - 2, 0) : known + 3].max(initial=0) > correlation.max() / 2:
        return known
    return int(correlation.argmax())
