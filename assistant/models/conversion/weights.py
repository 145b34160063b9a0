"""Reads a checkpoint a tensor at a time, so that memory never holds the whole."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

Tensor = NDArray[np.float32]

_ROWS_AT_ONCE = 4096


class Weights:
    """A checkpoint's tensors. The `fill` methods copy them into the parts of a CTranslate2 specification."""

    def __init__(self, folder: Path) -> None:
        self.config = read_json(folder / "config.json")
        self._path = folder / "model.safetensors"
        with safe_open(self._path, "numpy") as file:
            self.shapes = {name: file.get_slice(name).get_shape() for name in file.keys()}  # noqa: SIM118

    def tensor(self, name: str, rows: slice = slice(None)) -> Tensor:
        # Opened anew each time: pages that were read stay resident for as long as the file is mapped.
        with safe_open(self._path, "numpy") as file:
            return np.asarray(file.get_slice(name)[rows], dtype=np.float32)

    def quantised(self, *names: str) -> tuple[NDArray[np.int8], Tensor]:
        """The tensors stacked, and the factor by which each row was stretched to fill int8."""
        parts, scales = [], []
        for name in names:
            count = self.shapes[name][0]
            for start in range(0, count, _ROWS_AT_ONCE):
                rows = self.tensor(name, slice(start, min(start + _ROWS_AT_ONCE, count)))
                peaks = np.abs(rows).max(axis=tuple(range(1, rows.ndim)), keepdims=True)
                scale = 127 / np.where(peaks > 1e-30, peaks, 127)
                parts.append(np.rint(rows * scale).astype(np.int8))
                scales.append(scale.ravel())
        return np.concatenate(parts), np.concatenate(scales)

    def fill_table(self, spec: Any, name: str) -> None:
        spec.weight, spec.weight_scale = self.quantised(f"{name}.weight")

    def fill_linear(self, spec: Any, *names: str) -> None:
        """Several names are fused into one layer. Whisper's key projections have no bias."""
        spec.weight, spec.weight_scale = self.quantised(*(f"{name}.weight" for name in names))
        spec.bias = np.concatenate([self._bias(name) for name in names])

    def fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")

    def _bias(self, name: str) -> Tensor:
        if f"{name}.bias" in self.shapes:
            return self.tensor(f"{name}.bias")
        return np.zeros(self.shapes[f"{name}.weight"][0], np.float32)


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())
