"""SmolLM3 in PyTorch, read from the GGUF file that users run, with low-rank adapters on its frozen weights."""

import math
from pathlib import Path

import gguf
import torch
from torch.nn import functional

HEADS, SHARED_HEADS, HEAD_SIZE, ROPE_BASE = 16, 4, 128, 5_000_000
MATRICES = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")

Memory = list[tuple[torch.Tensor, torch.Tensor]]  # each layer's keys and values

_MIX = torch.ones(1, 1)
while len(_MIX) < 64:
    _MIX = torch.kron(_MIX, torch.tensor([[1.0, 1.0], [1.0, -1.0]])) / math.sqrt(2)


def _mixed(rows: torch.Tensor) -> torch.Tensor:
    """A Hadamard rotation. It keeps dot products and spreads outliers, so that 8 bits are enough."""
    return (rows.reshape(-1, len(_MIX)) @ _MIX).view(rows.shape)


def _packed(weight: torch.Tensor) -> torch.ScriptObject:
    weight = _mixed(weight.contiguous())
    scales = weight.abs().amax(1).clamp_min(1e-9) / 127
    small = torch.quantize_per_channel(weight, scales, torch.zeros(len(weight), dtype=torch.long), 0, torch.qint8)
    return torch.ops.quantized.linear_prepack(small, None)


def _times(rows: torch.Tensor, packed: torch.ScriptObject) -> torch.Tensor:
    rows = _mixed(rows)
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min(1e-30)
    return torch.ops.quantized.linear_dynamic(rows.div_(scales), packed, True).mul_(scales)


class _Frozen(torch.autograd.Function):
    """A product with fixed weights in 8 bits, which a processor does twice as fast as in 32."""

    @staticmethod
    def forward(context, rows, forth, back):
        context.back = back
        return _times(rows, forth)

    @staticmethod
    def backward(context, gradient):
        return _times(gradient, context.back), None, None


def _rotated(heads: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    angles = places[:, None, None] * ROPE_BASE ** (-torch.arange(0, HEAD_SIZE, 2) / HEAD_SIZE)
    pairs = torch.view_as_complex(heads.unflatten(-1, (-1, 2)))
    return torch.view_as_real(pairs * torch.polar(torch.ones_like(angles), angles)).flatten(-2)


def _attended(queries: torch.Tensor, parts: Memory, hidden: torch.Tensor) -> torch.Tensor:
    """`hidden` masks the first part. The parts stay apart, so that no gradient is worked out for the fixed one."""
    grouped = queries.transpose(0, 1).reshape(SHARED_HEADS, -1, HEAD_SIZE) / math.sqrt(HEAD_SIZE)
    scores = [grouped @ keys.mT for keys, _ in parts]
    shares = torch.cat([scores[0] + hidden, *scores[1:]], 2).softmax(2).split([each.shape[2] for each in scores], 2)
    mixed = sum(share @ values for share, (_, values) in zip(shares, parts, strict=True))
    return mixed.view(HEADS, -1, HEAD_SIZE).transpose(0, 1).flatten(1)


class Network:
    def __init__(self, path: Path, first_adapted: int, adapted: tuple[str, ...], rank: int) -> None:
        torch.backends.quantized.engine = "fbgemm"
        self.norms, self.frozen, self.adapters = {}, {}, {}
        for tensor in gguf.GGUFReader(path).tensors:
            name = tensor.name.removesuffix(".weight")
            weight = torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type))
            if name == "token_embd":
                self.embedding = weight
            elif name.endswith("norm"):
                self.norms[name] = weight
            else:
                _, layer, kind = name.split(".")
                learns = int(layer) >= first_adapted
                self.frozen[name] = _packed(weight), _packed(weight.T) if learns else None
                if learns and kind in adapted:
                    down = torch.randn(rank, weight.shape[1]) / math.sqrt(3 * weight.shape[1])
                    self.adapters[name] = down.requires_grad_(), torch.zeros(len(weight), rank, requires_grad=True)
        self.layers = len(self.frozen) // len(MATRICES)

    def _norm(self, rows: torch.Tensor, name: str) -> torch.Tensor:
        return functional.rms_norm(rows, rows.shape[-1:], self.norms[name], 1e-6)

    def _linear(self, rows: torch.Tensor, name: str, strength: float) -> torch.Tensor:
        result = _Frozen.apply(rows, *self.frozen[name])
        if strength and name in self.adapters:
            down, up = self.adapters[name]
            return torch.addmm(result, rows @ down.T, up.T, alpha=strength)
        return result

    def run(self, texts: list[list[int]], before: Memory | None, strength: float) -> tuple[torch.Tensor, Memory]:
        """The last states of several texts, one after another. Each sees only itself and the fixed prompt `before`."""
        start = before[0][0].shape[1] if before else 0
        places = torch.cat([torch.arange(start, start + len(text)) for text in texts])
        owners = torch.cat([torch.full((len(text),), at) for at, text in enumerate(texts)])
        sees = (owners[:, None] == owners) & (places[:, None] >= places)
        hidden = torch.where(sees, 0.0, -math.inf).repeat(HEADS // SHARED_HEADS, 1)
        rows, memory = self.embedding[[token for text in texts for token in text]], []
        for layer in range(self.layers):
            at = f"blk.{layer}."
            normed = self._norm(rows, at + "attn_norm")
            queries, keys, values = (
                self._linear(normed, at + name, strength).unflatten(1, (-1, HEAD_SIZE)) for name in MATRICES[:3]
            )
            if (layer + 1) % 4:  # every fourth layer has no positions
                queries, keys = _rotated(queries, places), _rotated(keys, places)
            own = keys.transpose(0, 1), values.transpose(0, 1)
            memory.append(own)
            mixed = _attended(queries, [own, before[layer]] if before else [own], hidden)
            rows = rows + self._linear(mixed, at + "attn_output", strength)
            normed = self._norm(rows, at + "ffn_norm")
            gate, up = (self._linear(normed, at + name, strength) for name in ("ffn_gate", "ffn_up"))
            rows = rows + self._linear(functional.silu(gate) * up, at + "ffn_down", strength)
        return self._norm(rows, "output_norm"), memory
