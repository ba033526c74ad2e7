"""The Bayesian-regularised network, as a classifier."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from msviewer.classifiers.base import Classifier
from msviewer.classifiers.levenberg import TanhNetwork, train_network
from msviewer.classifiers.perceptron import Perceptron

# Near 1 the outputs saturate and every error vanishes, which the evidence takes for data without noise.
_TARGET = 0.4
_MOST_DEVIATIONS = 5
_MOST_PARAMETERS = 5000


class BayesianMlpClassifier(Classifier):
    """One or two tanh layers and tanh outputs, trained by Levenberg-Marquardt with Bayesian regularisation.

    The posterior has many modes, and each start finds one, so the outputs of a few networks are averaged.

    Args:
        hidden_layer_sizes: one or two sizes. Too many neurons cost time, and little accuracy.
        epochs: the most Levenberg-Marquardt steps.
        n_networks: how many are averaged; 1 is the paper's form.
        balanced: weigh the classes equally, so that the probabilities are those at equal prevalence.
        random_state: seeds the first weights.

    Attributes:
        n_parameters_: weights and biases, of one network.
        effective_parameters_: how many of them the data determine, as a mean over the networks.
        training_errors_: the first network's RMSE by epoch.
    """

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] = (10,),
        epochs: int = 25,
        n_networks: int = 8,
        balanced: bool = False,
        random_state: int | None = 0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.epochs = epochs
        self.n_networks = n_networks
        self.balanced = balanced
        self.random_state = random_state

    @property
    def n_parameters_(self) -> int:
        return len(self.networks_[0].parameters)

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """The probabilities are calibrated for a row, or one of `groups`, that was never seen."""
        rows, codes = self._begin_fit(X, y)
        if len(self.hidden_layer_sizes) not in (1, 2) or min(self.hidden_layer_sizes) < 1:
            raise ValueError("There must be one or two hidden layers, each with at least one neuron.")
        targets = _TARGET * signed_targets(codes, len(self.classes_))
        sizes = (rows.shape[1], *map(int, self.hidden_layer_sizes), targets.shape[1])
        rng = check_random_state(self.random_state)
        starts = [TanhNetwork.random(sizes, rng) for _ in range(max(self.n_networks, 1))]
        if len(starts[0].parameters) > _MOST_PARAMETERS:
            raise ValueError(
                f"The network is too large: Levenberg-Marquardt's limit is {_MOST_PARAMETERS} weights."
            )
        self.mean_, self.scale_ = rows.mean(axis=0), np.where(np.ptp(rows, axis=0) > 0, rows.std(axis=0), 1)
        self.mixing_ = _half_whitening(self._standardised(rows))
        inputs, weights = self._standardised(rows) @ self.mixing_, self._row_weights(codes)
        fits = [train_network(start, inputs, targets, weights, self.epochs) for start in starts]
        self.networks_, self.training_errors_ = [fit.network for fit in fits], fits[0].errors
        self.effective_parameters_ = float(np.mean([fit.effective_parameters for fit in fits]))
        members = np.arange(len(rows)) if groups is None else np.asarray(groups)
        left_out = np.mean([fit.left_out(inputs, targets, weights, members) for fit in fits], axis=0)
        # With balanced classes there is no prevalence for biases to carry, only the noise of `left_out`.
        self.perceptron_ = Perceptron.fit(by_class(left_out), codes, weights, biased=not self.balanced)
        return self

    def _standardised(self, X: np.ndarray) -> np.ndarray:
        return np.clip((X - self.mean_) / self.scale_, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)

    def _opinions(self, X: np.ndarray) -> np.ndarray:
        inputs = self._standardised(X) @ self.mixing_
        return by_class(np.mean([network.outputs(inputs) for network in self.networks_], axis=0))

    def _learnt_state(self) -> dict[str, Any]:
        return {
            "mean": self.mean_.tolist(),
            "scale": self.scale_.tolist(),
            "mixing": self.mixing_.tolist(),
            "sizes": list(self.networks_[0].sizes),
            "parameters": [network.parameters.tolist() for network in self.networks_],
            "effective_parameters": self.effective_parameters_,
            "training_errors": self.training_errors_,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.mean_, self.scale_ = np.array(state["mean"], float), np.array(state["scale"], float)
        self.networks_ = [TanhNetwork(tuple(state["sizes"]), np.array(p, float)) for p in state["parameters"]]
        self.mixing_ = np.array(state["mixing"], float)
        self.effective_parameters_ = state["effective_parameters"]
        self.training_errors_ = state["training_errors"]


def _half_whitening(inputs: np.ndarray) -> np.ndarray:
    """A (feature, feature) matrix that takes standardised inputs half way to uncorrelated ones.

    One decay for all weights would smother the small differences between correlated features, and full
    whitening would blow up their noise.
    """
    variances, axes = np.linalg.eigh(inputs.T @ inputs / len(inputs))
    gains = (variances + 0.02) ** -0.25
    return axes * gains / np.sqrt(max(np.mean(variances * gains**2), 0.01)) @ axes.T


def signed_targets(codes: np.ndarray, class_count: int) -> np.ndarray:
    """(row, output): 1 for the row's class and -1 for the others. Two classes share one output."""
    targets = 2 * np.eye(class_count)[codes] - 1
    return targets[:, 1:] if class_count == 2 else targets


def by_class(outputs: np.ndarray) -> np.ndarray:
    """(row, class, 1) scores, from the outputs of a network that learnt `signed_targets`."""
    return (np.hstack([-outputs, outputs]) if outputs.shape[1] == 1 else outputs)[..., None]
