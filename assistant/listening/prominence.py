"""Measures how far a frame stands out from the talk before it, by level and by voice."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.vad import FRAME_SAMPLES

# The power in each of a few bands, in decibels.
Spectrum = NDArray[np.float64]

_WINDOW = np.hanning(FRAME_SAMPLES)
# 24 bands from 80 to 7,600 Hz, evenly spaced in mels.
_BAND_EDGES = ((np.geomspace(700 + 80, 700 + 7600, 25) - 700) * FRAME_SAMPLES / SAMPLE_RATE).round().astype(int)


def spectrum_of(samples: Samples) -> Spectrum:
    power = np.abs(np.fft.rfft(samples * _WINDOW)) ** 2
    return 10 * np.log10(np.add.reduceat(power, _BAND_EDGES)[:-1] + 1e-10)


class TalkProfile:
    """What some seconds of talk sound like. Its levels are those that a tenth of its frames exceed."""

    def __init__(self, spectra: Sequence[Spectrum]) -> None:
        self._spectra = np.array(spectra)
        self._band_levels_db = np.percentile(self._spectra, 90, axis=0)
        self._level_db = np.percentile(_level_db(self._spectra), 90)

    def louder_db(self, spectrum: Spectrum) -> float:
        return float(_level_db(spectrum) - self._level_db)

    def prominence_db(self, spectrum: Spectrum) -> float:
        """The sum of how much louder the frame is than the talk: in all, band by band, and than its nearest frame.

        Only the first is level alone. The others also rise for a voice that is no louder but sounds different.
        """
        by_band = np.maximum(spectrum - self._band_levels_db, 0).mean()
        by_frame = np.sqrt(np.square(np.maximum(spectrum - self._spectra, 0)).mean(axis=1).min())
        return float(self.louder_db(spectrum) + by_band + by_frame)


def _level_db(spectra: Spectrum) -> Spectrum:
    levels: Spectrum = 10 * np.log10(np.power(10, spectra / 10).sum(axis=-1))
    return levels
