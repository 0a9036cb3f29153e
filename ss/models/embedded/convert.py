"""Converts a Hugging Face model of the SmolLM2 or SmolLM3 family into a GGUF file, with numpy and no torch."""

import json
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from ss.lang.diagnostics import Fatal
from ss.models.embedded.packing import Kind, pack

# Models under this size lose too much at four bits a weight, and are quick anyway.
_FOUR_BITS_FROM = 1_000_000_000


@dataclass(frozen=True, slots=True)
class _Family:
    architecture: gguf.MODEL_ARCH
    splitting: tuple[str, ...]  # the steps of its pre-tokenizer
    pre_tokenizer: str  # llama.cpp's name for them
    four_bits: Kind


_FAMILIES = {
    "llama": _Family(gguf.MODEL_ARCH.LLAMA, ("Digits", "ByteLevel"), "smollm", Kind.Q4_0),
    "smollm3": _Family(gguf.MODEL_ARCH.SMOLLM3, ("Split", "ByteLevel"), "smaug-bpe", Kind.Q4_K),
}


def _read(folder: Path, name: str) -> Any:
    return json.loads((folder / name).read_text(encoding="utf-8"))


def _chat_template(folder: Path) -> object:
    if (own_file := folder / "chat_template.jinja").is_file():
        return own_file.read_text(encoding="utf-8")
    return _read(folder, "tokenizer_config.json").get("chat_template")


def check_convertible(name: str, folder: Path) -> None:
    """Refuse a model of another family. This reads only the small files, so it can run before the weights come."""
    config, tokenizer = _read(folder, "config.json"), _read(folder, "tokenizer.json")
    steps = tuple(step.get("type") for step in (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", []))
    family = _FAMILIES.get(config.get("model_type"))
    if not family or steps != family.splitting or config.get("rope_scaling") or not _chat_template(folder):
        raise Fatal(
            f"Cannot convert {name}: only chat models of the SmolLM2 and SmolLM3 families can be converted.",
            'For any other, name a GGUF file: model = "./model.gguf", or model = "hf:OWNER/REPOSITORY/FILE.gguf".',
        )


def convert(folder: Path, weights: list[Path], target: Path, checkpoint: Callable[[], None]) -> None:
    """`folder` holds the small files. `checkpoint` is called between tensors, and may raise to stop the work."""
    config = _read(folder, "config.json")
    tensors = dict(item for file in weights for item in read_tensors(file).items())
    family = _FAMILIES[config["model_type"]]
    kind = family.four_bits if sum(data.size for _, data in tensors.values()) >= _FOUR_BITS_FROM else Kind.Q8_0
    with writing(target, family.architecture, config) as writer:
        _describe(writer, config)
        _add_tokenizer(writer, folder, config, family)
        names = gguf.get_tensor_name_map(family.architecture, config["num_hidden_layers"])
        for source, (dtype, data) in tensors.items():
            checkpoint()
            if (name := names.get_name(source, try_suffixes=(".weight", ".bias"))) is None:
                raise ValueError(f"it has a part that a Llama model lacks, {source}")
            if ".attn_q." in name or ".attn_k." in name:  # llama.cpp pairs the rotated halves of a head differently
                heads = config["num_attention_heads" if ".attn_q." in name else "num_key_value_heads"]
                data = data.reshape(heads, 2, -1, *data.shape[1:]).swapaxes(1, 2).reshape(data.shape)
            if data.ndim == 1:
                writer.add_tensor(name, as_floats(dtype, data))
                continue
            packing = kind if name.startswith("blk.") else Kind.Q8_0
            writer.add_tensor(name, _packed(dtype, data, packing), raw_dtype=packing)


def _packed(dtype: str, data: NDArray[Any], kind: Kind) -> NDArray[Any]:
    slices = np.array_split(data, max(1, data.size // 2**19))  # small enough for the processor's cache
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as threads:
        return np.concatenate([*threads.map(lambda rows: pack(as_floats(dtype, rows), kind), slices)])


def read_tensors(file: Path) -> dict[str, tuple[str, NDArray[Any]]]:
    """Each tensor's type and data, memory-mapped. The safetensors library cannot give bfloat16 to numpy."""
    data = np.memmap(file, np.uint8, "r").view(np.ndarray)
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    index = json.loads(data[8:start].tobytes())
    index.pop("__metadata__", None)
    stored = {"BF16": "<u2", "F16": "<f2", "F32": "<f4", "I64": "<i8"}
    return {
        name: (it["dtype"], data[start:][slice(*it["data_offsets"])].view(stored[it["dtype"]]).reshape(it["shape"]))
        for name, it in index.items()
    }


def as_floats(dtype: str, data: NDArray[Any]) -> NDArray[np.float32]:
    return (data.astype(np.uint32) << 16).view(np.float32) if dtype == "BF16" else data.astype(np.float32)


@contextmanager
def writing(target: Path, architecture: gguf.MODEL_ARCH, config: dict[str, Any]) -> Iterator[gguf.GGUFWriter]:
    """A writer with the settings that every transformer has. The file is written when the block ends."""
    with closing(gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])) as writer:
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(config["num_attention_heads"])
        yield writer
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()


def _describe(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any], family: _Family) -> None:
    tokenizer = _read(folder, "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = (added["content"], kind)
    listed = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(family.pre_tokenizer)
    writer.add_token_list([text for text, _ in listed])
    writer.add_token_types([int(kind) for _, kind in listed])
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(str(_chat_template(folder)))
