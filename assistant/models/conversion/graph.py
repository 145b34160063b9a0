"""Builds an ONNX model whose weights go to disk as they are added."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from assistant.models.conversion.weights import Tensor

# Without VNNI, x86 adds pairs of 8-bit products in 16 bits. With weights up to 64 the sum cannot overflow, so every
# processor gives the exact result.
_GREATEST_WEIGHT = 64
# ONNX Runtime maps a tensor from the file if it starts on a page, and Windows counts pages of this size.
_PAGE_BYTES = 1 << 16
_RUNTIME_DOMAIN = "com.microsoft"


class OnnxGraph:
    """Values are passed around by name. An array, or a list of whole numbers, becomes a constant."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._data_path = path.with_suffix(".data")
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, shape: list[int | str], kind: int = onnx.TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def op(self, kind: str, *inputs: str | list[int] | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(kind, names, [output := f"v{len(self._nodes)}"], **attributes))
        return output

    def split(self, value: str, count: int) -> list[str]:
        """The columns in equal parts."""
        outputs = [f"v{len(self._nodes)}_{part}" for part in range(count)]
        self._nodes.append(helper.make_node("Split", [value], outputs, axis=1))
        return outputs

    def linear(self, value: str, weight: Tensor, bias: Tensor | None = None) -> str:
        """A matrix product in whole numbers. `weight` has a row for each output."""
        scales = np.maximum(np.abs(weight).max(axis=1), 1e-9) / _GREATEST_WEIGHT
        whole = np.rint(weight / scales[:, None]).astype(np.int8).T
        rest: list[str | Tensor] = [] if bias is None else ["", bias]
        return self.op("DynamicQuantizeMatMul", value, whole, scales, *rest, domain=_RUNTIME_DOMAIN)

    def save(self, *outputs: str) -> None:
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, self._path.stem, self._inputs, results, self._constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        self._path.write_bytes(helper.make_model(graph, opset_imports=versions, ir_version=9).SerializeToString())

    def _constant(self, values: list[int] | NDArray[Any]) -> str:
        array = np.array(values, np.int64) if isinstance(values, list) else values
        tensor = numpy_helper.from_array(array, f"c{len(self._constants)}")
        if array.nbytes > _PAGE_BYTES:
            with self._data_path.open("ab") as data:
                data.write(bytes(-data.tell() % _PAGE_BYTES))
                place = {"location": self._data_path.name, "offset": str(data.tell()), "length": str(array.nbytes)}
                data.write(tensor.raw_data)
            # A new one, because a message keeps the memory of a field that is cleared.
            tensor = onnx.TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type)
            tensor.data_location = onnx.TensorProto.EXTERNAL
            tensor.external_data.extend(onnx.StringStringEntryProto(key=key, value=place[key]) for key in place)
        self._constants.append(tensor)
        return tensor.name
