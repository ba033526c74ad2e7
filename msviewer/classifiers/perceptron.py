"""One logistic neuron: the calibration of each classifier, and the hybrid's stacker."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import log_softmax


@dataclass(frozen=True, eq=False)
class Perceptron:
    """Weighs several opinions, each a score for every class. With one opinion this is Platt's scaling.

    Attributes:
        weights: (opinion,), never negative: a classifier that is no better than chance is not believed in
            reverse.
        biases: (class,).
    """

    weights: np.ndarray
    biases: np.ndarray

    @classmethod
    def fit(
        cls, opinions: np.ndarray, codes: np.ndarray, row_weights: np.ndarray, biased: bool = True
    ) -> "Perceptron":
        """Minimise the cross-entropy of (row, class, opinion) scores against (row,) class indices."""
        _, class_count, opinion_count = opinions.shape
        # Platt's softened targets keep the weights finite when the classes are separable.
        targets = np.eye(class_count)[codes]
        sizes = np.bincount(codes)[codes, None]
        targets = (targets * sizes + 1) / (sizes + class_count)
        shares = (row_weights / row_weights.sum())[:, None]

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            logs = cls(*np.split(parameters, [opinion_count])).log_probabilities(opinions)
            errors = shares * (np.exp(logs) - targets)
            gradient = np.concatenate([np.tensordot(errors, opinions), errors.sum(axis=0)])
            return -(shares * targets * logs).sum(), gradient

        start = np.concatenate([np.full(opinion_count, 1 / opinion_count), np.zeros(class_count)])
        bounds = [(0, None)] * opinion_count + [(None, None) if biased else (0, 0)] * class_count
        from scipy.optimize import minimize  # slow to import, and reading a scan fits nothing

        best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds)
        return cls(*np.split(best.x, [opinion_count]))

    def log_probabilities(self, opinions: np.ndarray) -> np.ndarray:
        """(row, class), from (row, class, opinion) scores."""
        return log_softmax(opinions @ self.weights + self.biases, axis=1)

    def to_dict(self) -> dict[str, Any]:
        return {"weights": self.weights.tolist(), "biases": self.biases.tolist()}

    @classmethod
    def from_dict(cls, state: dict[str, Any]) -> "Perceptron":
        return cls(np.array(state["weights"], float), np.array(state["biases"], float))
