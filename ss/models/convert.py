"""Turning a Hugging Face model of the SmolLM2 family into a GGUF file, with numpy and no torch."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from ss.diagnostics import Fatal

Kind = gguf.GGMLQuantizationType

# Models under this size lose too much at four bits a weight, and are quick anyway.
_FOUR_BITS_FROM = 1_000_000_000


def _read(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_text(encoding="utf-8"))


def check_convertible(name: str, folder: Path) -> None:
    """Looks at the small files only, so that a model is refused before its weights are fetched."""
    config, tokenizer = _read(folder, "config.json"), _read(folder, "tokenizer.json")
    steps = [step.get("type") for step in (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])]
    if (
        config.get("model_type") != "llama"
        or config.get("rope_scaling")
        or steps != ["Digits", "ByteLevel"]
        or not isinstance(_read(folder, "tokenizer_config.json").get("chat_template"), str)
    ):
        raise Fatal(
            f"Cannot convert {name}: only chat models of the SmolLM2 family can be converted.",
            'For any other, name a GGUF file: model = "./model.gguf", or model = "hf:OWNER/REPOSITORY/FILE.gguf".',
        )


def convert(folder: Path, target: Path, checkpoint: Callable[[], None]) -> None:
    """`checkpoint` is called between tensors, and may raise to stop the work."""
    config = _read(folder, "config.json")
    tensors = dict(item for file in sorted(folder.glob("*.safetensors")) for item in _tensors(file).items())
    kind = Kind.Q4_0 if sum(data.size for _, data in tensors.values()) >= _FOUR_BITS_FROM else Kind.Q8_0
    writer = gguf.GGUFWriter(target, "llama")
    try:
        _describe(writer, config)
        _add_tokenizer(writer, folder, config)
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
        for source, (dtype, data) in tensors.items():
            checkpoint()
            if (name := names.get_name(source, try_suffixes=(".weight", ".bias"))) is None:
                raise ValueError(f"it has a part that a Llama model lacks, {source}")
            if ".attn_q." in name or ".attn_k." in name:  # llama.cpp pairs the rotated halves of a head differently
                heads = config["num_attention_heads" if ".attn_q." in name else "num_key_value_heads"]
                data = data.reshape(heads, 2, -1, *data.shape[1:]).swapaxes(1, 2).reshape(data.shape)
            if data.ndim == 1:
                writer.add_tensor(name, _floats(dtype, data))
                continue
            packing = kind if name.startswith("blk.") else Kind.Q8_0
            rows = [gguf.quantize(_floats(dtype, data[at : at + 256]), packing) for at in range(0, len(data), 256)]
            writer.add_tensor(name, np.concatenate(rows), raw_dtype=packing)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _tensors(file: Path) -> dict[str, tuple[str, NDArray[Any]]]:
    """Views into a safetensors file. The library's numpy reader cannot give bfloat16, which these models use."""
    data = np.memmap(file, np.uint8, "r").view(np.ndarray)
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    index = json.loads(data[8:start].tobytes())
    index.pop("__metadata__", None)
    stored = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
    return {
        name: (it["dtype"], data[start:][slice(*it["data_offsets"])].view(stored[it["dtype"]]).reshape(it["shape"]))
        for name, it in index.items()
    }


def _floats(dtype: str, data: NDArray[Any]) -> NDArray[np.float32]:
    return (data.astype(np.uint32) << 16).view(np.float32) if dtype == "BF16" else data.astype(np.float32)


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _read(folder, "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    listed = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([int(kind) for _, kind in listed])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_read(folder, "tokenizer_config.json")["chat_template"])
