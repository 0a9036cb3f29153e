"""Converts the sentence model, a BERT encoder, from safetensors to a GGUF file."""

import json
from collections.abc import Callable
from pathlib import Path

import gguf

from ss.models.embedded.convert import as_floats, read_tensors, writing

# Twice as fast as 16 or 32 bits a weight, and vectors stay close enough to compare with those stored at full precision.
_PACKING = gguf.GGMLQuantizationType.Q8_0
_UNUSED = ("pooler.", "embeddings.position_ids")  # a sentence's vector is the mean of its tokens' vectors


def convert_bert(config: Path, tokenizer: Path, weights: Path, target: Path, checkpoint: Callable[[], None]) -> None:
    """`checkpoint` is called between tensors, and may raise to stop the work."""
    settings = json.loads(config.read_bytes())
    vocabulary = json.loads(tokenizer.read_bytes())["model"]["vocab"]
    with writing(target, gguf.MODEL_ARCH.BERT, settings) as writer:
        writer.add_layer_norm_eps(settings["layer_norm_eps"])
        writer.add_token_type_count(settings["type_vocab_size"])
        writer.add_causal_attention(False)
        writer.add_pooling_type(gguf.PoolingType.MEAN)
        writer.add_tokenizer_model("bert")  # llama.cpp is sent only token ids, but loads no model without a vocabulary
        writer.add_token_list(sorted(vocabulary, key=vocabulary.__getitem__))
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, settings["num_hidden_layers"])
        for source, (dtype, data) in read_tensors(weights).items():
            checkpoint()
            if source.startswith(_UNUSED):
                continue
            if (name := names.get_name(source, try_suffixes=(".weight", ".bias"))) is None:
                raise ValueError(f"it has a part that a BERT model lacks, {source}")
            if name.startswith("blk.") and data.ndim == 2:
                writer.add_tensor(name, gguf.quantize(as_floats(dtype, data), _PACKING), raw_dtype=_PACKING)
            else:
                writer.add_tensor(name, as_floats(dtype, data))
