"""Quantizes weights. The gguf package does the simple kinds, but can only dequantize Q4_K."""

from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

Kind = gguf.GGMLQuantizationType
Floats = NDArray[np.float32]

_TINY = np.float32(1e-12)
_REFITS = 3


def pack(rows: Floats, kind: Kind) -> NDArray[Any]:
    """Quantize rows of weights to this GGML type."""
    return _q4_k(rows) if kind == Kind.Q4_K else gguf.quantize(rows, kind)


def _q4_k(rows: Floats) -> NDArray[np.uint8]:
    """Quantize to Q4_K. A weight is step * level - drop. 32 share a step and a drop, and 8 of those share a unit."""
    runs = np.ascontiguousarray(rows.reshape(-1, 32).T)  # a run in each column, where numpy reduces quickly
    drop = np.maximum(-runs.min(0), 0)
    step = (runs.max(0) + drop) / 15
    mean = runs.mean(0)
    for _ in range(_REFITS):  # least squares, given the levels
        levels = _levels(runs, step, drop)
        middle = levels.mean(0)
        spread = np.einsum("ij,ij->j", levels, levels) / 32 - middle**2
        fitted = (np.einsum("ij,ij->j", levels, runs) / 32 - middle * mean) / np.maximum(spread, _TINY)
        step = np.where(spread > 0, fitted, step)
        drop = np.maximum(step * middle - mean, 0)
    (step_unit, steps), (drop_unit, drops) = _six_bits(step), _six_bits(drop)
    step, drop = ((unit * six).astype(np.float32).ravel() for unit, six in ((step_unit, steps), (drop_unit, drops)))
    pairs = _levels(runs, step, drop).astype(np.uint8).T.reshape(-1, 4, 2, 32)
    block = [
        step_unit.view(np.uint8),
        drop_unit.view(np.uint8),
        steps[:, :4] | (steps[:, 4:] >> 4 << 6),
        drops[:, :4] | (drops[:, 4:] >> 4 << 6),
        (steps[:, 4:] & 15) | (drops[:, 4:] << 4),
        (pairs[:, :, 0] | (pairs[:, :, 1] << 4)).reshape(-1, 128),
    ]
    return np.concatenate(block, axis=1, dtype=np.uint8).reshape(len(rows), -1)


def _levels(runs: Floats, step: Floats, drop: Floats) -> Floats:
    levels = runs + drop
    levels *= 1 / np.maximum(step, _TINY)
    return np.clip(np.rint(levels, out=levels), 0, 15, out=levels)


def _six_bits(numbers: Floats) -> tuple[NDArray[np.float16], NDArray[np.uint8]]:
    eights = numbers.reshape(-1, 8)
    unit = (eights.max(1, keepdims=True) / 63).astype(np.float16)
    return unit, np.clip(np.rint(eights / np.maximum(unit.astype(np.float32), _TINY)), 0, 63).astype(np.uint8)
