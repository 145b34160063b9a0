"""Measures of a voice: its pitch, how far it stands out from other talk, and whether two stretches sound alike."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assistant.audio.files import SAMPLE_RATE, Samples
from assistant.speech.vad import FRAME_SAMPLES

# The power in each of a few bands, in decibels.
Spectrum = NDArray[np.float64]

_WINDOW = np.hanning(FRAME_SAMPLES)
# 24 bands from 80 to 7,600 Hz, evenly spaced in mels.
_BAND_EDGES = ((np.geomspace(700 + 80, 700 + 7600, 25) - 700) * FRAME_SAMPLES / SAMPLE_RATE).round().astype(int)
_PITCH_LAGS = slice(SAMPLE_RATE // 320, SAMPLE_RATE // 65)
# One speaker's sentences seldom differ by more in level, in pitch, or in the shape of their spectra.
_SAME_LEVEL_DB, _SAME_PITCH_OCTAVES, _SAME_SHAPE_DB = 6, 0.4, 7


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


def sound_different(first: Sequence[Samples], second: Sequence[Samples]) -> bool:
    """Whether the level or the voice changes from one run of frames to the other. It is a hint, and no proof."""
    level_db, octaves, shape_db = (one - other for one, other in zip(_summary(first), _summary(second), strict=True))
    return bool(abs(level_db) > _SAME_LEVEL_DB or abs(octaves) > _SAME_PITCH_OCTAVES or shape_db.std() > _SAME_SHAPE_DB)


def _summary(frames: Sequence[Samples]) -> tuple[Any, Any, Any]:
    """The level, the pitch in octaves (NaN if there is none) and the usual spectrum."""
    spectra = np.array([spectrum_of(each) for each in frames])
    levels_db = _level_db(spectra)
    top_db = np.percentile(levels_db, 90)
    loud_at = np.flatnonzero(levels_db > top_db - 15).tolist()
    lags = [lag for at in loud_at if at and (lag := pitch_lag(np.concatenate([frames[at - 1], frames[at]])))]
    shape_db = np.percentile(spectra[levels_db > top_db - 30], 75, axis=0) - top_db
    return top_db, np.log2(np.median(lags)) if len(lags) >= 5 else np.nan, shape_db


def pitch_lag(samples: Samples) -> int:
    """The period in samples, or 0 if there is none in the range of a speaking voice."""
    correlation = np.fft.irfft(np.abs(np.fft.rfft(samples - samples.mean(), 2 * len(samples))) ** 2)
    lag = _PITCH_LAGS.start + int(correlation[_PITCH_LAGS].argmax())
    periodic = correlation[lag] * len(samples) / (len(samples) - lag) > 0.7 * correlation[0]
    # A higher tone repeats at this lag as well, but sooner too; a rumble never stops resembling itself.
    first_dip = int((correlation[:lag] < 0).argmax())
    fundamental = first_dip and correlation[first_dip : _PITCH_LAGS.start].max(initial=0) < correlation[lag]
    return lag if periodic and fundamental else 0


def _level_db(spectra: Spectrum) -> Spectrum:
    levels: Spectrum = 10 * np.log10(np.power(10, spectra / 10).sum(axis=-1))
    return levels
