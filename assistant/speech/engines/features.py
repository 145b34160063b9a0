"""The log-mel spectrograms that Whisper and Parakeet listen to."""

import functools

import numpy as np
from numpy.typing import NDArray

from assistant.audio.files import SAMPLE_RATE, Samples

HOP_SAMPLES = 160
_WHISPER_TAPER = np.hanning(401)[:-1].astype(np.float32)
_PARAKEET_TAPER = np.pad(np.hanning(400), 56).astype(np.float32)
_PARAKEET_BANDS = 128
_PRE_EMPHASIS = 0.97


def log_mel(samples: Samples, band_count: int, frame_count: int) -> Samples:
    """For Whisper: an array of bands by 10 ms frames, of the samples and then silence."""
    power = _mel_power(samples, _WHISPER_TAPER, band_count)[:, :frame_count]
    level = np.log10(np.pad(power, ((0, 0), (0, frame_count - power.shape[1]))) + np.float32(1e-10))
    scaled: Samples = (np.maximum(level, level.max() - 8) + 4) / 4
    return scaled


def standardised_log_mel(samples: Samples) -> Samples:
    """For Parakeet: an array of 10 ms frames by bands, each band with a mean of 0 and a deviation of 1."""
    emphasised = np.append(samples[:1], samples[1:] - _PRE_EMPHASIS * samples[:-1])
    power = _mel_power(emphasised, _PARAKEET_TAPER, _PARAKEET_BANDS)[:, : max(len(samples) // HOP_SAMPLES, 1)]
    level = np.log(power.T + 2.0**-24)
    return np.ascontiguousarray((level - level.mean(axis=0)) / (level.std(axis=0) + 1e-5), np.float32)


def _mel_power(samples: Samples, taper: Samples, band_count: int) -> Samples:
    padded = np.pad(samples, (len(taper) // 2, len(taper)))
    spectrum = np.fft.rfft(np.lib.stride_tricks.sliding_window_view(padded, len(taper))[::HOP_SAMPLES] * taper)
    power = (spectrum.real**2 + spectrum.imag**2).T
    # Not a matrix product: the filters are sparse, and BLAS's threads would go on spinning beside the recogniser's.
    bins, weights, band_starts = _filters(band_count, len(taper))
    return np.add.reduceat(power[bins] * weights, band_starts).astype(np.float32, copy=False)


@functools.cache
def _filters(band_count: int, taper_samples: int) -> tuple[NDArray[np.intp], Samples, NDArray[np.intp]]:
    """Triangles of equal area on Slaney's mel scale: linear up to 15 mel, which is 1 kHz, then logarithmic."""
    mel_per_log = 27 / np.log(6.4)
    mels = np.linspace(0, 15 + mel_per_log * np.log(SAMPLE_RATE / 2 / 1000), band_count + 2)
    edges = 1000 * np.where(mels < 15, mels / 15, np.exp((mels - 15) / mel_per_log))
    hertz = np.fft.rfftfreq(taper_samples, 1 / SAMPLE_RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    triangles = np.array([np.interp(hertz, each, [0, 2 / (each[2] - each[0]), 0]) for each in corners], np.float32)
    bands, bins = np.nonzero(triangles)
    return bins, triangles[bands, bins, None], np.searchsorted(bands, np.arange(band_count))
