"""Whisper and the text models in CTranslate2's format, with 8-bit weights."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs import common_spec

from assistant.models.conversion.weights import Weights, read_json
from assistant.models.scripts import is_core


def convert_whisper(source: Path, target: Path) -> None:
    weights = Weights(source)
    sizes = ("encoder_layers", "encoder_attention_heads", "decoder_layers", "decoder_attention_heads")
    spec = specs.WhisperSpec(*(weights.config[size] for size in sizes))
    _fill_whisper_stack(weights, spec.encoder, "model.encoder")
    _fill_whisper_stack(weights, spec.decoder, "model.decoder")
    weights.fill_linear(spec.encoder.conv1, "model.encoder.conv1")
    weights.fill_linear(spec.encoder.conv2, "model.encoder.conv2")
    table, projection = spec.decoder.embeddings, spec.decoder.projection
    weights.fill_table(table, "model.decoder.embed_tokens")
    projection.weight, projection.weight_scale = table.weight, table.weight_scale

    generation = read_json(source / "generation_config.json")
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    tokenizer = read_json(source / "tokenizer.json")
    ids = tokenizer["model"]["vocab"] | {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    spec.register_vocabulary(sorted(ids, key=ids.get))
    _save(spec, target)
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)


def _fill_whisper_stack(weights: Weights, stack: Any, scope: str) -> None:
    stack.position_encodings.encodings = weights.tensor(f"{scope}.embed_positions.weight")
    weights.fill_norm(stack.layer_norm, f"{scope}.layer_norm")
    for index, layer in enumerate(stack.layer):
        name = f"{scope}.layers.{index}"
        _fill_whisper_attention(weights, layer.self_attention, f"{name}.self_attn", fused=("qkv",))
        if hasattr(layer, "attention"):
            _fill_whisper_attention(weights, layer.attention, f"{name}.encoder_attn", fused=("q", "kv"))
        weights.fill_linear(layer.ffn.linear_0, f"{name}.fc1")
        weights.fill_linear(layer.ffn.linear_1, f"{name}.fc2")
        weights.fill_norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")


def _fill_whisper_attention(weights: Weights, attention: Any, name: str, fused: tuple[str, ...]) -> None:
    for linear, letters in zip(attention.linear, fused, strict=False):
        weights.fill_linear(linear, *(f"{name}.{letter}_proj" for letter in letters))
    weights.fill_linear(attention.linear[-1], f"{name}.out_proj")
    weights.fill_norm(attention.layer_norm, f"{name}_layer_norm")


def convert_reranker(source: Path, target: Path) -> None:
    weights = Weights(source)
    if weights.config["model_type"] == "bert":
        _save_bert(weights, _pooled_bert(weights, "bert.", "bert.pooler.dense"), target)
        _save_head(weights, "classifier", target)
        shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    else:
        _save_multilingual(weights, lambda: _pooled_bert(weights, "roberta.", "classifier.dense"), source, target)
        _save_head(weights, "classifier.out_proj", target)


def convert_reader(source: Path, target: Path) -> None:
    from tokenizers import ByteLevelBPETokenizer, processors

    weights = Weights(source)
    _save_bert(weights, specs.TransformerEncoderModelSpec(_bert(weights, "roberta.")), target)
    _save_head(weights, "qa_outputs", target)
    if (source / "tokenizer.json").exists():
        shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
        return
    tokenizer = ByteLevelBPETokenizer.from_file(str(source / "vocab.json"), str(source / "merges.txt"))
    end, start = ((token, tokenizer.token_to_id(token)) for token in ("</s>", "<s>"))
    tokenizer.post_processor = processors.RobertaProcessing(end, start, add_prefix_space=False)
    tokenizer.save(str(target / "tokenizer.json"), pretty=False)


def convert_embedder(source: Path, target: Path) -> None:
    weights = Weights(source)

    def new_spec() -> Any:
        return specs.TransformerEncoderModelSpec(_bert(weights, ""))

    if (source / "tokenizer.json").exists():
        _save_bert(weights, new_spec(), target)
        shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    else:
        _save_multilingual(weights, new_spec, source, target)


def _save_head(weights: Weights, name: str, target: Path) -> None:
    np.savez(target / "classifier.npz", weight=weights.tensor(f"{name}.weight"), bias=weights.tensor(f"{name}.bias"))


def _save_multilingual(weights: Weights, new_spec: Callable[[], Any], source: Path, target: Path) -> None:
    """Most of such a model is its vocabulary, so it is saved twice: whole, and with the core scripts alone."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

    tokenizer = ModelProto.FromString((source / "sentencepiece.bpe.model").read_bytes())
    pieces = list(tokenizer.pieces)
    core = [index for index, each in enumerate(pieces) if is_core(each.piece)]
    for part, kept in {"all": list(range(len(pieces))), "core": core}.items():
        spec = new_spec()
        # Rows are put in the tokeniser's order. XLM-RoBERTa has <unk>, <s> and </s> elsewhere, and the rest one later.
        rows = [3, 0, 2, *(index + 1 for index in kept[3:])]
        table = spec.encoder.embeddings[0]
        table.weight, table.weight_scale = table.weight[rows], table.weight_scale[rows]
        (target / part).mkdir()
        _save_bert(weights, spec, target / part)
        specs_only = {"trainer_spec": tokenizer.trainer_spec, "normalizer_spec": tokenizer.normalizer_spec}
        pruned = ModelProto(pieces=[pieces[index] for index in kept], **specs_only)
        (target / part / "pieces.model").write_bytes(pruned.SerializeToString())


def _pooled_bert(weights: Weights, scope: str, pooler: str) -> Any:
    spec = specs.TransformerEncoderModelSpec(_bert(weights, scope), pooling_layer=True)
    weights.fill_linear(spec.pooler_dense, pooler)
    return spec


def _bert(weights: Weights, scope: str) -> Any:
    encoder = specs.TransformerEncoderSpec(
        weights.config["num_hidden_layers"],
        weights.config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    weights.fill_table(encoder.embeddings[0], f"{scope}embeddings.word_embeddings")
    weights.fill_table(encoder.embeddings[1], f"{scope}embeddings.token_type_embeddings")
    # RoBERTa counts positions from 2.
    positions = slice(2 if scope == "roberta." else 0, None)
    encoder.position_encodings.encodings = weights.tensor(f"{scope}embeddings.position_embeddings.weight")[positions]
    weights.fill_norm(encoder.layernorm_embedding, f"{scope}embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        _fill_bert_layer(weights, layer, f"{scope}encoder.layer.{index}")
    return encoder


def _save_bert(weights: Weights, spec: Any, target: Path) -> None:
    spec.config.layer_norm_epsilon = weights.config["layer_norm_eps"]
    spec.register_vocabulary([""] * spec.get_vocabulary_size())
    _save(spec, target)
    # The encoder is given ids, so a vocabulary would only cost time and memory.
    (target / "vocabulary.json").write_text("[]")


def _fill_bert_layer(weights: Weights, layer: Any, name: str) -> None:
    attention = layer.self_attention
    weights.fill_linear(attention.linear[0], *(f"{name}.attention.self.{x}" for x in ("query", "key", "value")))
    weights.fill_linear(attention.linear[1], f"{name}.attention.output.dense")
    weights.fill_norm(attention.layer_norm, f"{name}.attention.output.LayerNorm")
    weights.fill_linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
    weights.fill_linear(layer.ffn.linear_1, f"{name}.output.dense")
    weights.fill_norm(layer.ffn.layer_norm, f"{name}.output.LayerNorm")


def _save(spec: Any, target: Path) -> None:
    spec.validate()
    # With no quantisation asked for, this only stores equal tensors once.
    spec.optimize()
    spec.save(str(target))
