"""Chooses a label for a sentence vector by kernel ridge regression on examples, and knows how often it is right."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]

_WIDTH, _RIDGE = 2.0, 0.1  # chosen on rows of BANKING77's training set; the results hardly depend on them
_MOST_CENTRES = 2_000  # beyond that many examples, cost grows only with their number (Nyström's method)
_Z = 1.28  # a share is taken as proved if it holds with 90% confidence


class Classifier:
    """Each label's own name counts as one more example. Every figure is by leave-one-out cross-validation."""

    def __init__(self, examples: Floats, labels: list[int], names: Floats) -> None:
        vectors, wanted = np.vstack([examples, names]), np.eye(len(names))[[*labels, *range(len(names))]]
        self._centres = np.vstack([examples[:: math.ceil(len(examples) / _MOST_CENTRES)], names])
        sizes, axes = np.linalg.eigh(self._kernel(self._centres))
        basis = axes[:, sizes > 1e-8] / np.sqrt(sizes[sizes > 1e-8])
        features = self._kernel(vectors) @ basis
        solved = np.linalg.solve(features.T @ features + _RIDGE * np.eye(basis.shape[1]), features.T)
        self._weights = basis @ (weights := solved @ wanted)
        own_pull = np.einsum("ij,ji->i", features, solved)[:, None]
        left_out = ((features @ weights - own_pull * wanted) / (1 - own_pull))[: len(labels)]
        self.right: NDArray[np.bool_] = left_out.argmax(axis=1) == labels
        self._leads = _leads(left_out)
        self._odds = Calibration(self._leads, self.right, slope=5)

    def _kernel(self, vectors: Floats) -> Floats:
        kernel: Floats = np.exp(_WIDTH * (vectors @ self._centres.T - 1))
        return kernel

    def choose(self, vector: Floats) -> tuple[int, float]:
        """The label, and the probability that it is right."""
        scores = self._kernel(vector[None]) @ self._weights
        return int(scores.argmax()), self._odds(float(_leads(scores)[0]))

    def least_confidence(self, accuracy: float) -> float:
        """The lowest confidence from which on the examples prove this accuracy. Infinity if none does."""
        order = np.argsort(-self._leads)
        counts = np.arange(1, len(order) + 1)
        share, spread = np.cumsum(self.right[order]) / counts, _Z**2 / counts
        lowest = (share + spread / 2 - np.sqrt(spread * (share * (1 - share) + spread / 4))) / (1 + spread)  # Wilson's
        proved = np.flatnonzero(lowest >= accuracy)
        return self._odds(float(self._leads[order[proved[-1]]])) if proved.size else math.inf


def _leads(scores: Floats) -> Floats:
    """How far each row's best score is ahead of its second."""
    return np.diff(np.sort(scores, axis=1)[:, -2:])[:, 0]


class Calibration:
    """Platt scaling: turns a score into the probability of being right. With few examples it stays near `slope`."""

    def __init__(self, scores: Floats, right: NDArray[np.bool_], slope: float) -> None:
        inputs, start = np.column_stack([scores, np.ones(len(scores))]), np.array([slope, 0.0])
        pull, fitted = np.diag([1 / slope**2, 0.25]), start
        for _ in range(100):  # Newton's method, in short steps
            odds = 1 / (1 + np.exp(-inputs @ fitted))
            curve = inputs.T @ (inputs * (odds * (1 - odds))[:, None]) + pull
            fitted = fitted + 0.2 * np.linalg.solve(curve, inputs.T @ (right - odds) - pull @ (fitted - start))
        self._slope, self._offset = max(float(fitted[0]), slope / 100), float(fitted[1])

    def __call__(self, score: float) -> float:
        return 1 / (1 + math.exp(-self._slope * score - self._offset))
