"""Standard classifiers for rows of thousands of features, kept as plain arrays so that none is pickled.

Each `fit` takes (row, feature) float32 rows, class indices in which every class occurs, row weights and a
seed. Each `scores` takes what `fit` gave and rows, and gives (row, class) values that rise with the class's
probability.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC

Arrays = Mapping[str, np.ndarray]

_MOST_ROTATED_ROWS = 3000
_BATCH_ROWS = 32
_RATE = 3e-3
_ANN_HIDDEN = (32,)
_ANN_EPOCHS = 20
_CNN_EPOCHS = 10
_NEIGHBOURS = 5
_TREES = 200


class Learner(NamedTuple):
    fit: Callable[[np.ndarray, np.ndarray, np.ndarray, int], Arrays]
    scores: Callable[[Arrays, np.ndarray], np.ndarray]


@torch.inference_mode(False)
@torch.enable_grad()
def _dense_by_epoch(
    rows: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    seed: int,
    hidden: tuple[int, ...],
    epochs: int,
) -> list[Arrays]:
    """ReLU layers after each epoch of Adam on the cross-entropy."""
    generator = torch.Generator().manual_seed(seed)
    sizes = (rows.shape[1], *hidden, int(codes.max()) + 1)
    layers = {}
    for depth, (below, above) in enumerate(pairwise(sizes)):
        layers[f"weights{depth}"] = torch.randn(below, above, generator=generator) * 0.3 / below**0.5
        layers[f"biases{depth}"] = torch.zeros(above)
    optimiser = torch.optim.Adam(
        [each.requires_grad_() for each in layers.values()], _RATE, weight_decay=1e-3
    )
    x, y, shares = torch.tensor(rows).float(), torch.tensor(codes).long(), torch.tensor(weights).float()
    history: list[Arrays] = []
    for _ in range(epochs):
        for batch in torch.randperm(len(x), generator=generator).split(_BATCH_ROWS):
            losses = torch.nn.functional.cross_entropy(_through(layers, x[batch]), y[batch], reduction="none")
            optimiser.zero_grad()
            (losses * shares[batch]).mean().backward()
            optimiser.step()
        history.append({name: each.detach().numpy().copy() for name, each in layers.items()})
    return history


def _through(layers: Mapping[str, torch.Tensor], rows: torch.Tensor) -> torch.Tensor:
    for depth in range(len(layers) // 2):
        rows = (rows.relu() if depth else rows) @ layers[f"weights{depth}"] + layers[f"biases{depth}"]
    return rows


def _dense_scores(arrays: Arrays, rows: np.ndarray) -> np.ndarray:
    layers = {name: torch.tensor(each).float() for name, each in arrays.items()}
    return _through(layers, torch.tensor(rows).float()).numpy()


class _RowSpan:
    """Rows on their own principal axes, which lose nothing and are far fewer than the features."""

    def __init__(self, rows: np.ndarray, seed: int) -> None:
        sample = rows[np.random.default_rng(seed).permutation(len(rows))[:_MOST_ROTATED_ROWS]]
        energies, vectors = np.linalg.eigh((sample @ sample.T).astype(np.float64))
        real = energies > 1e-5 * energies[-1]
        self._axes = sample.T @ (vectors[:, real] / np.sqrt(energies[real])).astype(np.float32)
        coordinates = rows @ self._axes
        self._scale = 10 / np.linalg.norm(coordinates, axis=1).mean()
        self.rows = coordinates * self._scale

    def on_features(self, layers: Arrays) -> dict[str, np.ndarray]:
        """Layers that were trained on `rows`, made to take the features themselves."""
        first = self._axes @ (layers["weights0"] * self._scale).astype(np.float32)
        return {**layers, "weights0": first.astype(np.float16)}


def _ann_by_epoch(rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> list[Arrays]:
    span = _RowSpan(rows, seed)
    history = _dense_by_epoch(span.rows, codes, weights, seed, _ANN_HIDDEN, _ANN_EPOCHS)
    return [span.on_features(layers) for layers in history]


def _fit_ann(rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> Arrays:
    span = _RowSpan(rows, seed)
    return span.on_features(_dense_by_epoch(span.rows, codes, weights, seed, _ANN_HIDDEN, _ANN_EPOCHS)[-1])


def _cnn_by_epoch(rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> list[Arrays]:
    return _dense_by_epoch(rows, codes, weights, seed, hidden=(), epochs=_CNN_EPOCHS)


def _fit_cnn(rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> Arrays:
    return _cnn_by_epoch(rows, codes, weights, seed)[-1]


def _fit_logistic(rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> Arrays:
    span = _RowSpan(rows, seed)
    model = LogisticRegression(C=0.3, max_iter=2000).fit(span.rows.astype(np.float64), codes, weights)
    planes, biases = model.coef_.T, model.intercept_
    if len(biases) == 1:
        planes, biases = planes * [-0.5, 0.5], biases * [-0.5, 0.5]
    return span.on_features({"weights0": planes, "biases0": biases})


def _fit_svm(rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """An RBF machine for each class against the rest."""
    distances = _squared_distances(rows, rows)
    width = np.array([distances.mean() or 1.0])
    kernel = np.exp(-distances / width)
    duals, biases = np.zeros((len(rows), codes.max() + 1)), np.zeros(codes.max() + 1)
    for code in range(len(biases)):
        svm = SVC(C=10, kernel="precomputed").fit(kernel, codes == code, weights)
        duals[svm.support_, code], biases[code] = svm.dual_coef_[0], svm.intercept_[0]
    supports = duals.any(axis=1)
    return {
        "rows": rows[supports].astype(np.float16),
        "duals": duals[supports],
        "biases": biases,
        "width": width,
    }


def _svm_scores(arrays: Arrays, rows: np.ndarray) -> np.ndarray:
    return (
        np.exp(-_squared_distances(rows, arrays["rows"]) / arrays["width"]) @ arrays["duals"]
        + arrays["biases"]
    )


def _fit_knn(rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    return {"rows": rows.astype(np.float16), "ballots": np.eye(codes.max() + 1)[codes] * weights[:, None]}


def _knn_scores(arrays: Arrays, rows: np.ndarray) -> np.ndarray:
    ballots = arrays["ballots"][_squared_distances(rows, arrays["rows"]).argsort(axis=1)[:, :_NEIGHBOURS]]
    return ballots.sum(axis=1) / ballots.sum(axis=(1, 2))[:, None]


def _squared_distances(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    return euclidean_distances(rows.astype(np.float32), others.astype(np.float32), squared=True)


def _fit_forest(rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """The nodes of all trees in one table, in which a leaf is its own child."""
    forest = RandomForestClassifier(_TREES, random_state=seed).fit(rows, codes, weights)
    trees = [each.tree_ for each in forest.estimators_]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = []
    for tree, root in zip(trees, roots, strict=True):
        below = np.column_stack([tree.children_left, tree.children_right])
        children.append(root + np.where(below < 0, np.arange(tree.node_count)[:, None], below))
    return {
        "roots": roots,
        "depth": np.array([max(tree.max_depth for tree in trees)]),
        "children": np.concatenate(children),
        "features": np.concatenate([tree.feature for tree in trees]).clip(0),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "shares": np.concatenate([tree.value[:, 0] for tree in trees]),
    }


def _forest_scores(arrays: Arrays, rows: np.ndarray) -> np.ndarray:
    nodes = np.tile(arrays["roots"], (len(rows), 1))
    for _ in range(arrays["depth"].item()):
        values = np.take_along_axis(rows, arrays["features"][nodes], axis=1)
        nodes = arrays["children"][nodes, (values > arrays["thresholds"][nodes]).astype(int)]
    return arrays["shares"][nodes].mean(axis=1)


LEARNERS = {
    "ann": Learner(_fit_ann, _dense_scores),
    "svm": Learner(_fit_svm, _svm_scores),
    "forest": Learner(_fit_forest, _forest_scores),
    "knn": Learner(_fit_knn, _knn_scores),
    "logistic": Learner(_fit_logistic, _dense_scores),
    "cnn": Learner(_fit_cnn, _dense_scores),
}
BY_EPOCH = {"cnn": _cnn_by_epoch, "ann": _ann_by_epoch}
"""For the networks among `LEARNERS`: as `fit`, but with what has been learnt after each epoch."""
