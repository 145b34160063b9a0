"""Parakeet as three ONNX models: the encoder of sound, the predictor of text, and the joint that combines the two."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto

from assistant.models.conversion.graph import OnnxGraph
from assistant.models.conversion.weights import Tensor, Weights, read_json

# A little over 30 s, at 80 ms a frame.
_MOST_FRAMES = 384
_NORMS_IN_A_LAYER = 5


def convert_parakeet(source: Path, target: Path) -> None:
    weights = Weights(source)
    _Conformer(weights, OnnxGraph(target / "encoder.onnx")).build()
    _build_predictor(weights, OnnxGraph(target / "predictor.onnx"))
    joint = OnnxGraph(target / "joint.onnx")
    summed = joint.input("summed", ["rows", weights.config["decoder_hidden_size"]])
    joint.save(joint.linear(joint.op("Relu", summed), *_layer(weights, "joint.head")))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    ids = read_json(source / "tokenizer.json")["model"]["vocab"]
    pieces = [piece.replace("▁", " ") for piece in sorted(ids, key=ids.get)]
    (target / "pieces.json").write_text(json.dumps(pieces[: weights.config["blank_token_id"]]))


def first_layers(encoder: Path, count: int) -> bytes:
    """A converted encoder, cut off after so many layers. Its weights stay in the file beside it."""
    model = onnx.load(encoder, load_external_data=False)
    graph = model.graph
    norms = [index for index, node in enumerate(graph.node) if node.op_type == "LayerNormalization"]
    del graph.node[norms[count * _NORMS_IN_A_LAYER - 1] + 1 :]
    graph.output[0].name = graph.node[-1].output[0]
    used = {name for node in graph.node for name in node.input}
    # Constants are listed in the order of their use.
    del graph.initializer[sum(each.name in used for each in graph.initializer) :]
    return model.SerializeToString()


def _layer(weights: Weights, name: str) -> tuple[Tensor, Tensor]:
    return weights.tensor(f"{name}.weight"), weights.tensor(f"{name}.bias")


def _build_predictor(weights: Weights, graph: OnnxGraph) -> None:
    """One step of an LSTM. The state is each layer's output and cell, side by side."""
    op, layers, width = graph.op, weights.config["num_decoder_layers"], weights.config["decoder_hidden_size"]
    table = weights.tensor("decoder.embedding.weight").astype(np.float16)
    value = op("Cast", op("Gather", table, graph.input("token", [1], TensorProto.INT64)), to=TensorProto.FLOAT)
    before, after = graph.split(graph.input("state", [1, 2 * layers * width]), 2 * layers), []
    for layer in range(layers):
        products = [
            graph.linear(
                source, *(weights.tensor(f"decoder.lstm.{part}_{kind}_l{layer}") for part in ("weight", "bias"))
            )
            for source, kind in ((value, "ih"), (before[2 * layer], "hh"))
        ]
        admit, keep, new, show = graph.split(op("Add", *products), 4)
        kept = op("Mul", op("Sigmoid", keep), before[2 * layer + 1])
        cell = op("Add", kept, op("Mul", op("Sigmoid", admit), op("Tanh", new)))
        value = op("Mul", op("Sigmoid", show), op("Tanh", cell))
        after += [value, cell]
    graph.save(graph.linear(value, *_layer(weights, "decoder.decoder_projector")), op("Concat", *after, axis=1))


class _Conformer:
    """The encoder. Its values are frames by features."""

    def __init__(self, weights: Weights, graph: OnnxGraph) -> None:
        self._weights = weights
        self._graph = graph
        self._op = graph.op
        self._sizes = weights.config["encoder_config"]
        self._width, self._heads = self._sizes["hidden_size"], self._sizes["num_attention_heads"]

    def build(self) -> None:
        op = self._op
        value = self._subsampled(self._graph.input("mel", [1, 1, "frames", self._sizes["num_mel_bins"]]))
        self._frame_count = op("Shape", value, end=1)
        for layer in range(self._sizes["num_hidden_layers"]):
            scope = f"encoder.layers.{layer}"
            value = op("Add", value, self._feed_forward(value, scope, 1))
            value = op("Add", value, self._attention(self._norm(value, f"{scope}.norm_self_att"), f"{scope}.self_attn"))
            value = op("Add", value, self._convolution(self._norm(value, f"{scope}.norm_conv"), f"{scope}.conv"))
            value = self._norm(op("Add", value, self._feed_forward(value, scope, 2)), f"{scope}.norm_out")
        self._graph.save(op("Gemm", value, *_layer(self._weights, "encoder_projector"), transB=1))

    def _subsampled(self, mel: str) -> str:
        """Eight frames become one."""
        op, channels = self._op, self._sizes["subsampling_conv_channels"]
        halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}

        def layer(name: int | str) -> tuple[Tensor, Tensor]:
            return _layer(self._weights, f"encoder.subsampling.{name}")

        value = op("Relu", op("Conv", mel, *layer("layers.0"), **halving))
        for index in (2, 5):
            value = op("Conv", value, *layer(f"layers.{index}"), group=channels, **halving)
            value = op("Relu", op("Conv", value, *layer(f"layers.{index + 1}")))
        weight, bias = layer("linear")
        frames = op("Reshape", op("Transpose", value, perm=[0, 2, 1, 3]), [-1, weight.shape[1]])
        return op("Gemm", frames, weight, bias, transB=1)

    def _feed_forward(self, value: str, scope: str, number: int) -> str:
        name, linear = f"{scope}.feed_forward{number}", self._graph.linear
        wide = linear(self._norm(value, f"{scope}.norm_feed_forward{number}"), self._matrix(f"{name}.linear1"))
        return linear(self._swish(wide), self._matrix(f"{name}.linear2") / np.float32(2))

    def _attention(self, value: str, scope: str) -> str:
        op, scale = self._op, np.float32((self._width / self._heads) ** -0.5)
        query, key, content = (self._matrix(f"{scope}.{letter}_proj") for letter in "qkv")
        projected = self._graph.split(self._graph.linear(value, np.concatenate([query * scale, key, content])), 3)
        queries, keys, contents = (
            op("Transpose", op("Reshape", each, [0, self._heads, -1]), perm=order)
            for each, order in zip(projected, ([1, 0, 2], [1, 2, 0], [1, 0, 2]), strict=True)
        )
        for_keys, for_distances = (
            op("Add", queries, self._weights.tensor(f"{scope}.bias_{letter}")[:, None] * scale) for letter in "uv"
        )
        scores = op("Add", op("MatMul", for_keys, keys), self._distance_scores(for_distances, scope))
        mixed = op("Transpose", op("MatMul", op("Softmax", scores, axis=-1), contents), perm=[1, 0, 2])
        return self._graph.linear(op("Reshape", mixed, [0, -1]), self._matrix(f"{scope}.o_proj"))

    def _distance_scores(self, queries: str, scope: str) -> str:
        """What each frame makes of its distance to each other. The keys depend on no sound, so they are a table."""
        op, count, heads = self._op, self._frame_count, self._heads
        rates = 10_000 ** -(np.arange(0, self._width, 2) / self._width)
        angles = np.arange(_MOST_FRAMES - 1, -_MOST_FRAMES - 1, -1)[:, None] * rates
        waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(-1, self._width).astype(np.float32)
        table = (waves @ self._matrix(f"{scope}.relative_k_proj").T).reshape(len(waves), heads, -1).astype(np.float16)
        needed = op("Slice", table, op("Sub", [_MOST_FRAMES], count), op("Add", [_MOST_FRAMES], count))
        keys = op("Transpose", op("Cast", needed, to=TensorProto.FLOAT), perm=[1, 2, 0])
        # Each row needs the columns one further left than the row above. Cutting the rows one shorter does that.
        flat = op("Reshape", op("MatMul", queries, keys), [heads, -1])
        shorter = op("Slice", flat, op("Sub", count, [1]), [-1], [1])
        return op("Slice", op("Reshape", shorter, op("Concat", [heads], count, [-1], axis=0)), [0], count, [2])

    def _convolution(self, value: str, scope: str) -> str:
        op, tensor = self._op, self._weights.tensor
        signal, gate = self._graph.split(self._graph.linear(value, self._matrix(f"{scope}.pointwise_conv1")), 2)
        gated = op("Reshape", op("Mul", signal, op("Sigmoid", gate)), [1, -1, 1, self._width])
        # The batch normalisation that follows is folded into the kernel.
        gain = tensor(f"{scope}.norm.weight") / np.sqrt(tensor(f"{scope}.norm.running_var") + np.float32(1e-5))
        bias = tensor(f"{scope}.norm.bias") - tensor(f"{scope}.norm.running_mean") * gain
        kernel = (tensor(f"{scope}.depthwise_conv.weight") * gain[:, None, None])[..., None]
        reach = kernel.shape[2] // 2
        channels = op("Transpose", gated, perm=[0, 3, 1, 2])
        smoothed = op("Conv", channels, kernel, bias, group=self._width, pads=[reach, 0, reach, 0])
        frames = op("Reshape", op("Transpose", smoothed, perm=[0, 2, 3, 1]), [-1, self._width])
        return self._graph.linear(self._swish(frames), self._matrix(f"{scope}.pointwise_conv2"))

    def _matrix(self, name: str) -> Tensor:
        weight = self._weights.tensor(f"{name}.weight")
        return weight.reshape(len(weight), -1)

    def _norm(self, value: str, name: str) -> str:
        return self._op("LayerNormalization", value, *_layer(self._weights, name), axis=-1, epsilon=1e-5)

    def _swish(self, value: str) -> str:
        return self._op("Mul", value, self._op("Sigmoid", value))
