"""The adaptive neuro-fuzzy classifier."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state

from msviewer.classifiers.base import Classifier, balancing_weights
from msviewer.classifiers.learnt import LearntAnfis
from msviewer.classifiers.perceptron import Perceptron
from msviewer.classifiers.scaling import NormalScores
from msviewer.classifiers.sugeno import Sugeno, design_matrix, fit_sugeno, plane_penalty, subtractive_centres

_MOST_CLUSTERED_ROWS = 800  # Subtractive clustering is quadratic in rows.
_HALF_WIDTH_PER_RADIUS = np.sqrt(np.log(2)) / 2  # Where a cluster's influence, exp(-4 d² / r²), is halved.


class AnfisClassifier(LearntAnfis, Classifier):
    """A first-order Sugeno system fitted to 0/1 class targets, calibrated on its leave-one-out outputs.

    Args:
        columns: indices of its inputs; None for all.
        max_rules: the most rules that subtractive clustering may find.
        radius: of a cluster, as a share of each input's range. Beyond four inputs it is widened as
            distances grow.
        epochs: of hybrid learning.
        ridge: how strongly the rules' consequents are pulled towards each other.
        balanced: weigh the classes equally, so that the probabilities are those at equal prevalence.
        random_state: picks the rows to cluster in a large set.
        tolerance: training ends early once the RMSE is below this.
        logistic: end by fitting the consequents to the classes' log-odds. Least squares, as in the paper,
            leaves the surest votes too near the middle.

    Attributes:
        system_: the `Sugeno` system, on the inputs as `scaling_` transforms them.
        training_errors_: RMSE by epoch.
    """

    def __init__(
        self,
        columns: Sequence[int] | None = None,
        max_rules: int = 8,
        radius: float = 0.4,
        epochs: int = 50,
        ridge: float = 3.0,
        balanced: bool = False,
        random_state: int | None = 0,
        tolerance: float = 0.0,
        logistic: bool = False,
    ) -> None:
        self.columns = columns
        self.max_rules = max_rules
        self.radius = radius
        self.epochs = epochs
        self.ridge = ridge
        self.balanced = balanced
        self.random_state = random_state
        self.tolerance = tolerance
        self.logistic = logistic

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        rows, codes = self._begin_fit(X, y)
        left_out = self._learn(rows, codes, len(self.classes_))
        self.perceptron_ = Perceptron.fit(left_out[..., None], codes, self._row_weights(codes))
        return self

    def _learn(self, X: np.ndarray, codes: np.ndarray, class_count: int) -> np.ndarray:
        """Fit all but the calibration, and return the (row, class) outputs to calibrate on.

        They are leave-one-out, except after a logistic fit, which is calibrated already.
        """
        if self.max_rules < 1 or self.radius <= 0 or self.ridge <= 0:
            raise ValueError("max_rules, radius and ridge must be positive.")
        self.columns_ = list(range(X.shape[1]) if self.columns is None else map(int, self.columns))
        self.scaling_ = NormalScores.fit(X[:, self.columns_])
        inputs, targets = self.scaled_inputs(X), np.eye(class_count)[codes]
        centres, widths = self._first_premises(inputs, targets, codes)
        weights = self._row_weights(codes)
        fit = fit_sugeno(inputs, targets, weights, centres, widths, self.epochs, self.ridge, self.tolerance)
        self.system_, self.training_errors_ = fit.system, fit.errors
        if not self.logistic:
            return fit.left_out
        self.system_ = self._on_log_odds(fit.system, inputs, codes, weights)
        return self.system_.outputs(inputs)

    def _on_log_odds(
        self, system: Sugeno, inputs: np.ndarray, codes: np.ndarray, weights: np.ndarray
    ) -> Sugeno:
        """The same premises, with consequents from a logistic regression under the same ridge."""
        rule_count, term_count, class_count = system.consequents.shape
        design = design_matrix(system.strengths(inputs), np.column_stack([inputs, np.ones(len(inputs))]))
        # On this basis the ridge is the plain one that scikit-learn offers.
        basis = np.linalg.inv(np.linalg.cholesky(plane_penalty(rule_count, term_count))).T
        regression = LogisticRegression(C=1 / (2 * self.ridge), fit_intercept=False, max_iter=500)
        planes = basis @ regression.fit(design @ basis, codes, weights).coef_.T
        if class_count == 2:  # it gives the second class's log-odds alone
            planes = planes * (-0.5, 0.5)
        return Sugeno(system.premises, planes.reshape(system.consequents.shape))

    def _first_premises(
        self, inputs: np.ndarray, targets: np.ndarray, codes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        ranges = np.maximum(np.ptp(inputs, axis=0), 1)
        radius = self.radius * np.sqrt(max(inputs.shape[1], 4) / 4)
        # Each class has as many rows and as much weight as any other, so that a rare one gets rules too.
        shuffled = check_random_state(self.random_state).permutation(len(inputs))
        quota = max(_MOST_CLUSTERED_ROWS // targets.shape[1], 1)
        chosen = np.concatenate([shuffled[codes[shuffled] == code][:quota] for code in np.unique(codes)])
        points = np.hstack([inputs[chosen] / ranges, targets[chosen]])
        found = subtractive_centres(points, balancing_weights(codes[chosen]), radius, self.max_rules)
        return inputs[chosen[found]], ranges * radius * _HALF_WIDTH_PER_RADIUS
