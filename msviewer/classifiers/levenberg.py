"""A tanh network trained by Levenberg-Marquardt with Bayesian regularisation.

Foresee and Hagan, "Gauss-Newton approximation to Bayesian learning", Proc. ICNN, 1997.
"""

from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import numpy as np
from scipy import linalg

_FIRST_DAMPING, _MOST_DAMPING = 1.0, 1e10
_FIRST_DECAY, _MOST_DECAY = 0.1, 1e6
_SETTLING_EPOCHS = 5  # The evidence of a network that fits nothing yet would prune every weight.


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


@dataclass(frozen=True)
class Limits:
    """How far training may go.

    Attributes:
        least_gain: it ends once a step lowers the objective by no more than this share.
        least_gradient: or once the objective's gradient, divided by the number of targets, is shorter.
        least_decay: the evidence may not take the decay below this.
    """

    least_gain: float = 1e-5
    least_gradient: float = 0.0
    least_decay: float = 1e-6


_USUAL_LIMITS = Limits()


class Stop(StrEnum):
    """Why training ended."""

    GRADIENT = "least gradient"
    NO_GAIN = "no gain"
    EPOCHS = "last epoch"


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
    stop: Stop

    def left_out(
        self, inputs: np.ndarray, targets: np.ndarray, row_weights: np.ndarray, groups: np.ndarray
    ) -> np.ndarray:
        """(row, output): what the network would say had it not seen the row's group, to first order."""
        roots = np.sqrt(row_weights)[:, None]
        jacobian = self.network.jacobian(inputs) * roots[..., None]
        flat = jacobian.reshape(-1, jacobian.shape[2])
        whitened = jacobian @ _inverse_root(flat.T @ flat, self.decay).T
        residuals = (targets - self.network.outputs(inputs)) * roots
        for group in np.unique(groups):
            rows = groups == group
            block = whitened[rows].reshape(-1, whitened.shape[2])
            grown = np.linalg.solve(np.eye(len(block)) - block @ block.T, residuals[rows].ravel())
            residuals[rows] = grown.reshape(-1, targets.shape[1])
        return np.clip(targets - residuals / roots, -1, 1)


def train_network(
    network: TanhNetwork,
    inputs: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    epochs: int,
    limits: Limits = _USUAL_LIMITS,
) -> NetworkFit:
    """Minimise squared errors plus decay times squared parameters, at the decay of highest evidence.

    `inputs` are (row, input), `targets` (row, output) and `row_weights` (row,).
    """
    roots = np.sqrt(row_weights)[:, None]
    # One output for each class says one thing too many, since the last target follows from the others.
    free_targets = len(targets) * max(np.linalg.matrix_rank(targets - targets.mean(axis=0)), 1)
    damping = _FIRST_DAMPING
    decay = _FIRST_DECAY
    errors: list[float] = []

    def residuals_of(candidate: TanhNetwork) -> np.ndarray:
        return ((targets - candidate.outputs(inputs)) * roots).ravel()

    residuals = residuals_of(network)
    gain = np.inf
    stop = Stop.EPOCHS
    for epoch in range(epochs + 1):
        weights = network.parameters
        jacobian = (network.jacobian(inputs) * roots[..., None]).reshape(-1, len(weights))
        curvature = Curvature(jacobian)
        used = curvature.effective_parameters(decay)
        squares = float(residuals @ residuals)
        errors.append((squares / targets.size) ** 0.5)
        if epoch == epochs:
            break
        if gain <= limits.least_gain and epoch > 2 * _SETTLING_EPOCHS:
            stop = Stop.NO_GAIN
            break
        if epoch >= _SETTLING_EPOCHS:
            noise = squares / max(free_targets - used, 1)
            decay = float(
                np.clip(noise * used / max(weights @ weights, 1e-300), limits.least_decay, _MOST_DECAY)
            )
        objective = squares + decay * weights @ weights
        descent = residuals @ jacobian - decay * weights
        if 2 * np.linalg.norm(descent) / targets.size < limits.least_gradient:
            stop = Stop.GRADIENT
            break
        gain = 0.0
        while gain <= 0 and damping < _MOST_DAMPING:
            trial = TanhNetwork(network.sizes, weights + curvature.solve(descent, decay + damping))
            left = residuals_of(trial)
            gain = 1 - (left @ left + decay * trial.parameters @ trial.parameters) / objective
            if gain > 0:
                network = trial
                residuals = left
                damping /= 3
            else:
                damping *= 5
    return NetworkFit(network, decay, errors, used, stop)


class Curvature:
    """JᵀJ, of a (target, parameter) Jacobian J.

    With fewer targets than parameters it works on the smaller JJᵀ, which has the same nonzero eigenvalues.
    """

    def __init__(self, jacobian: np.ndarray) -> None:
        self._jacobian = jacobian
        self._wide = jacobian.shape[0] < jacobian.shape[1]
        self._gram = jacobian @ jacobian.T if self._wide else jacobian.T @ jacobian

    def effective_parameters(self, decay: float) -> float:
        """MacKay's gamma: the sum of λ / (λ + decay) over the eigenvalues."""
        return len(self._gram) - decay * float(np.square(_inverse_root(self._gram, decay)).sum())

    def solve(self, vector: np.ndarray, ridge: float) -> np.ndarray:
        """(JᵀJ + ridge I)⁻¹ `vector`."""
        factor = linalg.cho_factor(self._gram + ridge * np.eye(len(self._gram)))
        if not self._wide:
            return linalg.cho_solve(factor, vector)
        # Woodbury's identity.
        return (vector - linalg.cho_solve(factor, self._jacobian @ vector) @ self._jacobian) / ridge


def _inverse_root(curvature: np.ndarray, decay: float) -> np.ndarray:
    """R with RᵀR = (curvature + decay I)⁻¹."""
    lower = linalg.cholesky(curvature + decay * np.eye(len(curvature)), lower=True)
    return linalg.lapack.dtrtri(lower, lower=True)[0]
