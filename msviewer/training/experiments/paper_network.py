"""The Bayesian-regularised network as its paper trains it, with none of the guards that ours has."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.preprocessing import MinMaxScaler

from msviewer.classifiers.bayesian_mlp import by_class, signed_targets
from msviewer.classifiers.levenberg import Limits, TanhNetwork, train_network
from msviewer.training import metrics

NETWORKS = {"26": (26,), "25+10": (25, 10)}
"""The paper's hidden layers, for its 90 and its 310 images."""

_MOST_EPOCHS = 1000  # MATLAB's default; the paper names none.
# The paper's errors are on targets of 0 and 1. On -1 and 1, squares are four times as large.
_SQUARES_SCALE = 4
_LIMITS = Limits(least_gain=0.0, least_gradient=_SQUARES_SCALE * 1e-10, least_decay=1e-15)


@dataclass(frozen=True, eq=False)
class Trial:
    """One training. `figures` is a row of the paper's Tables 4 to 6; `probabilities` is (test row, class)."""

    figures: dict[str, Any]
    probabilities: np.ndarray


def trial(
    vectors: np.ndarray,
    codes: np.ndarray,
    test: np.ndarray,
    hidden: tuple[int, ...],
    rng: np.random.RandomState,
) -> Trial:
    """Train on the rows outside the bool mask `test`, from first weights that `rng` draws."""
    inputs = MinMaxScaler((-1, 1)).fit(vectors[~test]).transform(vectors)
    targets = signed_targets(codes, codes.max() + 1)
    start = TanhNetwork.random((inputs.shape[1], *hidden, targets.shape[1]), rng)
    row_weights = np.ones(np.count_nonzero(~test))
    fit = train_network(start, inputs[~test], targets[~test], row_weights, _MOST_EPOCHS, _LIMITS)

    outputs = fit.network.outputs(inputs)
    squares = np.square(outputs - targets).mean(axis=1) / _SQUARES_SCALE
    probabilities = softmax(by_class(outputs)[..., 0], axis=1)
    right = metrics.predictions(probabilities) == codes
    figures = {
        "training_error": float(squares[~test].mean()),
        "test_error": float(squares[test].mean()),
        "network_error": float(squares.mean()),
        "epochs": len(fit.errors) - 1,
        "stop": fit.stop.value,
        "effective_parameters": fit.effective_parameters,
        "neurons_used": neurons_used(fit.effective_parameters, start.sizes),
        "training_accuracy": float(right[~test].mean()),
        "test_accuracy": float(right[test].mean()),
    }
    return Trial(figures, probabilities[test])


def neurons_used(effective_parameters: float, sizes: tuple[int, ...]) -> float | None:
    """The paper's "actual neurons": the size of one hidden layer with so many parameters. None for two."""
    if len(sizes) != 3:
        return None
    inputs, _, outputs = sizes
    return max(effective_parameters - outputs, 0) / (inputs + 1 + outputs)
