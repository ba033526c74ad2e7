"""A tanh network trained by Levenberg-Marquardt with Bayesian regularisation.

Foresee and Hagan, "Gauss-Newton approximation to Bayesian learning", Proc. ICNN, 1997.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import linalg

_FIRST_DAMPING, _MOST_DAMPING = 1.0, 1e10
_FIRST_DECAY, _DECAY_LIMITS = 0.1, (1e-6, 1e6)
_SETTLING_EPOCHS = 5  # The evidence of a network that fits nothing yet would prune every weight.
_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class TanhNetwork:
    """`sizes` run from inputs to outputs. `parameters` is each layer's (input + 1, output) matrix, flat."""

    sizes: tuple[int, ...]
    parameters: np.ndarray

    @classmethod
    def random(cls, sizes: tuple[int, ...], rng: np.random.RandomState) -> "TanhNetwork":
        layers = [rng.normal(0, 0.7 / np.sqrt(a + 1), (a + 1) * b) for a, b in pairwise(sizes)]
        return cls(sizes, np.concatenate(layers))

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        """(row, output)."""
        return self._activations(inputs)[-1]

    def jacobian(self, inputs: np.ndarray) -> np.ndarray:
        """(row, output, parameter): the derivative of each output."""
        activations = self._activations(inputs)
        rows, outputs = activations[-1].shape
        slopes, blocks = np.eye(outputs)[None], []
        for depth, layer in reversed(list(enumerate(self._layers()))):
            slopes = slopes * (1 - activations[depth + 1] ** 2)[:, None, :]
            below = np.column_stack([activations[depth], np.ones(rows)])
            blocks.append((below[:, None, :, None] * slopes[:, :, None, :]).reshape(rows, outputs, -1))
            slopes = slopes @ layer[:-1].T
        return np.concatenate(blocks[::-1], axis=2)

    def _layers(self) -> list[np.ndarray]:
        ends = np.cumsum([(a + 1) * b for a, b in pairwise(self.sizes)])
        flat = np.split(self.parameters, ends[:-1])
        return [each.reshape(a + 1, b) for each, (a, b) in zip(flat, pairwise(self.sizes), strict=True)]

    def _activations(self, inputs: np.ndarray) -> list[np.ndarray]:
        activations = [inputs]
        for layer in self._layers():
            activations.append(np.tanh(activations[-1] @ layer[:-1] + layer[-1]))
        return activations


@dataclass(frozen=True, eq=False)
class NetworkFit:
    """A trained network.

    Attributes:
        decay: alpha / beta, the weight of the squared parameters against the squared errors.
        errors: RMSE by epoch.
        effective_parameters: MacKay's gamma.
    """

    network: TanhNetwork
    decay: float
    errors: list[float]
    effective_parameters: float

    def left_out(
        self, inputs: np.ndarray, targets: np.ndarray, row_weights: np.ndarray, groups: np.ndarray
    ) -> np.ndarray:
        """(row, output): what the network would say had it not seen the row's group, to first order."""
        roots = np.sqrt(row_weights)[:, None]
        jacobian = self.network.jacobian(inputs) * roots[..., None]
        whitened = jacobian @ _inverse_root(_curvature(jacobian), self.decay).T
        residuals = (targets - self.network.outputs(inputs)) * roots
        for group in np.unique(groups):
            rows = groups == group
            block = whitened[rows].reshape(-1, whitened.shape[2])
            grown = np.linalg.solve(np.eye(len(block)) - block @ block.T, residuals[rows].ravel())
            residuals[rows] = grown.reshape(-1, targets.shape[1])
        return np.clip(targets - residuals / roots, -1, 1)


def train_network(
    network: TanhNetwork, inputs: np.ndarray, targets: np.ndarray, row_weights: np.ndarray, epochs: int
) -> NetworkFit:
    """Minimise squared errors plus decay times squared parameters, at the decay of highest evidence."""
    roots = np.sqrt(row_weights)[:, None]
    count = len(network.parameters)
    # One output for each class says one thing too many, since the last target follows from the others.
    free_targets = len(targets) * max(np.linalg.matrix_rank(targets - targets.mean(axis=0)), 1)
    damping, decay = _FIRST_DAMPING, _FIRST_DECAY
    errors: list[float] = []

    def residuals_of(candidate: TanhNetwork) -> np.ndarray:
        return ((targets - candidate.outputs(inputs)) * roots).ravel()

    residuals, gain = residuals_of(network), np.inf
    for epoch in range(epochs + 1):
        jacobian, weights = network.jacobian(inputs) * roots[..., None], network.parameters
        curvature, squares = _curvature(jacobian), float(residuals @ residuals)
        used = count - decay * float((_inverse_root(curvature, decay) ** 2).sum())
        errors.append((squares / targets.size) ** 0.5)
        if epoch == epochs or (gain < _TOLERANCE and epoch > 2 * _SETTLING_EPOCHS):
            break
        if epoch >= _SETTLING_EPOCHS:
            noise = squares / max(free_targets - used, 1)
            decay = float(np.clip(noise * used / max(weights @ weights, 1e-300), *_DECAY_LIMITS))
        objective = squares + decay * weights @ weights
        descent = residuals @ jacobian.reshape(-1, count) - decay * weights
        gain = 0.0
        while gain <= 0 and damping < _MOST_DAMPING:
            factor = linalg.cho_factor(curvature + (decay + damping) * np.eye(count))
            trial = TanhNetwork(network.sizes, weights + linalg.cho_solve(factor, descent))
            left = residuals_of(trial)
            gain = 1 - (left @ left + decay * trial.parameters @ trial.parameters) / objective
            if gain > 0:
                network, residuals, damping = trial, left, damping / 3
            else:
                damping *= 5
    return NetworkFit(network, decay, errors, used)


def _curvature(jacobian: np.ndarray) -> np.ndarray:
    flat = jacobian.reshape(-1, jacobian.shape[2])
    return flat.T @ flat


def _inverse_root(curvature: np.ndarray, decay: float) -> np.ndarray:
    """R with RᵀR = (curvature + decay I)⁻¹."""
    lower = linalg.cholesky(curvature + decay * np.eye(len(curvature)), lower=True)
    return linalg.lapack.dtrtri(lower, lower=True)[0]
