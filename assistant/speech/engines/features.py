"""The log-mel spectrogram that Whisper listens to."""

import functools

import numpy as np
from numpy.typing import NDArray

from assistant.audio.files import SAMPLE_RATE, Samples

HOP_SAMPLES = 160
_FFT_SAMPLES = 400
_TAPER = np.hanning(_FFT_SAMPLES + 1)[:-1].astype(np.float32)


def log_mel(samples: Samples, band_count: int, frame_count: int) -> Samples:
    """An array of bands by 10 ms frames: the samples, then silence."""
    padded = np.pad(samples, (_FFT_SAMPLES // 2, _FFT_SAMPLES))
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FFT_SAMPLES)[::HOP_SAMPLES][:frame_count]
    spectrum = np.fft.rfft(frames * _TAPER)
    power = (spectrum.real**2 + spectrum.imag**2).T
    # Not a matrix product: the filters are sparse, and BLAS's threads would go on spinning beside Whisper's.
    bins, weights, band_starts = _filters(band_count)
    mel = np.full((band_count, frame_count), 1e-10, np.float32)
    mel[:, : len(frames)] += np.add.reduceat(power[bins] * weights, band_starts)
    level = np.log10(mel)
    scaled: Samples = (np.maximum(level, level.max() - 8) + 4) / 4
    return scaled


@functools.cache
def _filters(band_count: int) -> tuple[NDArray[np.intp], Samples, NDArray[np.intp]]:
    """Triangles of equal area on Slaney's mel scale: linear up to 15 mel, which is 1 kHz, then logarithmic."""
    mel_per_log = 27 / np.log(6.4)
    mels = np.linspace(0, 15 + mel_per_log * np.log(SAMPLE_RATE / 2 / 1000), band_count + 2)
    edges = 1000 * np.where(mels < 15, mels / 15, np.exp((mels - 15) / mel_per_log))
    hertz = np.fft.rfftfreq(_FFT_SAMPLES, 1 / SAMPLE_RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    triangles = np.array([np.interp(hertz, each, [0, 2 / (each[2] - each[0]), 0]) for each in corners], np.float32)
    bands, bins = np.nonzero(triangles)
    return bins, triangles[bands, bins, None], np.searchsorted(bands, np.arange(band_count))
