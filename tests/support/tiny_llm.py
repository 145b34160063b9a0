"""SmolLM2-135M as a GGUF file: enough to prove the protocol against llama.cpp, too small to choose tools."""

import json
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download

from assistant.config import models_folder

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def tiny_gguf():
    path = models_folder().parent / "test-models" / "smollm2-135m.gguf"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        _convert(path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return path


def _fetch(name):
    return Path(hf_hub_download(REPOSITORY, name)).read_bytes()


def _convert(path):
    config, tokenizer = json.loads(_fetch("config.json")), json.loads(_fetch("tokenizer.json"))
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {each["content"] for each in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
    writer.add_token_merges(
        [each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]]
    )
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_chat_template(json.loads(_fetch("tokenizer_config.json"))["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, stored in safetensors.deserialize(_fetch("model.safetensors")):
        # A bfloat16 is the upper half of a float32.
        weights = (
            (np.frombuffer(stored["data"], np.uint16).astype(np.uint32) << 16).view(np.float32).reshape(stored["shape"])
        )
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where the checkpoint rotates the two halves of a head.
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        writer.add_tensor(
            names.get_name(name, (".weight",)), weights.astype(np.float16) if weights.ndim > 1 else weights
        )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
