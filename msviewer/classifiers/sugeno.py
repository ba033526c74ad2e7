"""A first-order Sugeno fuzzy system with bell memberships, and Jang's hybrid learning of it.

Jang, "ANFIS: adaptive-network-based fuzzy inference system", IEEE Trans. SMC 23(3), 1993.
Chiu, "Fuzzy model identification based on cluster estimation", J. Intell. Fuzzy Syst. 2(3), 1994.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

_SQUASH, _ACCEPT, _REJECT = 1.25, 0.5, 0.15  # The defaults of MATLAB's genfis2, which the paper used.
_FIRST_STEP, _LEAST_STEP = 0.1, 1e-4
_FIRST_SLOPE = 1.5
_TINY = 1e-12


def subtractive_centres(points: np.ndarray, weights: np.ndarray, radius: float, most: int) -> list[int]:
    """Indices of up to `most` cluster centres among (row, axis) `points`, the densest first."""
    from scipy.spatial.distance import cdist  # slow to import, and reading a scan fits nothing

    distances = cdist(points, points, "sqeuclidean") / radius**2
    potential = np.exp(-4 * distances) @ weights
    first_peak = potential.max()
    centres: list[int] = []
    while len(centres) < most:
        best = int(potential.argmax())
        share = potential[best] / first_peak
        if share < _REJECT:
            break
        if share > _ACCEPT or share + np.sqrt(distances[best, centres].min()) >= 1:
            centres.append(best)
            potential -= potential[best] * np.exp(-4 * distances[best] / _SQUASH**2)
        potential[best] = 0
    return centres


@dataclass(frozen=True, eq=False)
class Sugeno:
    """Rules whose premises are generalised bells, 1 / (1 + |(x - centre) / width|^(2 slope)).

    Attributes:
        premises: (3, rule, input): centres, log widths and log slopes.
        consequents: (rule, input + 1, output): each rule's plane, with its constant last.
    """

    premises: np.ndarray
    consequents: np.ndarray

    def memberships(self, inputs: np.ndarray) -> np.ndarray:
        """(row, rule, input) degrees, of (row, input) `inputs`."""
        return expit(-_log_odds_against(inputs, self.premises))

    def strengths(self, inputs: np.ndarray) -> np.ndarray:
        """(row, rule) firing strengths that sum to 1."""
        return _strengths(_log_odds_against(inputs, self.premises))

    def rule_outputs(self, inputs: np.ndarray) -> np.ndarray:
        """(row, rule, output)."""
        return np.einsum("ni,rio->nro", inputs, self.consequents[:, :-1]) + self.consequents[:, -1]

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        """(row, output)."""
        return np.einsum("nr,nro->no", self.strengths(inputs), self.rule_outputs(inputs))


@dataclass(frozen=True, eq=False)
class SugenoFit:
    """A trained system, its RMSE by epoch, and (row, output) leave-one-out outputs for its premises."""

    system: Sugeno
    errors: list[float]
    left_out: np.ndarray


def fit_sugeno(
    inputs: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    centres: np.ndarray,
    widths: np.ndarray,
    epochs: int,
    ridge: float,
    tolerance: float = 0.0,
) -> SugenoFit:
    """Each epoch solves the consequents by least squares, then takes a gradient step on the premises.

    Args:
        inputs, targets, row_weights: (row, input), (row, output) and (row,).
        centres, widths: where the bells start, (rule, input) and (input,).
        ridge: pulls each plane towards the mean plane, and that a little towards zero, so that neither a
            rule with few rows nor a pair of near-equal inputs runs wild.
        tolerance: training ends once the RMSE is below this.
    """
    root_weights = np.sqrt(row_weights[:, None])
    rule_count = len(centres)
    terms = np.column_stack([inputs, np.ones(len(inputs))]) * root_weights
    wanted = targets * root_weights
    penalty = ridge * plane_penalty(rule_count, terms.shape[1])

    def solve(premises: np.ndarray) -> tuple[float, float, np.ndarray, np.ndarray]:
        """The penalised loss, the RMSE, the consequents, and the loss's gradient on the premises."""
        against = _log_odds_against(inputs, premises)
        strengths = _strengths(against)
        matrix = design_matrix(strengths, terms)
        solution = np.linalg.solve(matrix.T @ matrix + penalty, matrix.T @ wanted)
        planes = solution.reshape(rule_count, terms.shape[1], -1)
        fitted = matrix @ solution
        squares = float(np.square(fitted - wanted).sum())
        # A rule that fires more pulls the output towards its own plane.
        pulls = (terms @ planes).swapaxes(0, 1) - fitted[:, None]
        by_firing = 2 * strengths * np.einsum("nro,no->nr", pulls, fitted - wanted)
        gradient = _premise_gradient(inputs, premises, against, by_firing)
        loss = squares + float((solution * (penalty @ solution)).sum())
        return loss, (squares / wanted.size) ** 0.5, planes, gradient

    premises = np.stack(np.broadcast_arrays(centres, np.log(widths), np.log(_FIRST_SLOPE)))
    loss, error, planes, gradient = solve(premises)
    errors, step = [error], _FIRST_STEP
    while len(errors) < epochs and error >= tolerance and step > _LEAST_STEP and gradient.any():
        trial = premises - step * gradient / np.linalg.norm(gradient)
        outcome = solve(trial)
        if outcome[0] < loss:
            premises, (loss, error, planes, gradient) = trial, outcome
            step *= 1.1
        else:
            step /= 2
        errors.append(error)

    matrix = design_matrix(_strengths(_log_odds_against(inputs, premises)), terms)
    leverage = (matrix * np.linalg.solve(matrix.T @ matrix + penalty, matrix.T).T).sum(1, keepdims=True)
    residuals = (wanted - matrix @ planes.reshape(-1, planes.shape[2])) / root_weights
    left_out = targets - residuals / np.maximum(1 - leverage, 1e-6)
    return SugenoFit(Sugeno(premises, planes), errors, left_out)


def design_matrix(strengths: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """(row, rule x term), in which the output is linear. `terms` are the inputs, then a constant."""
    return (strengths[:, :, None] * terms[:, None, :]).reshape(len(terms), -1)


def plane_penalty(rule_count: int, term_count: int) -> np.ndarray:
    """The quadratic form of a ridge on the consequents, over the columns of `design_matrix`."""
    apart = np.eye(rule_count) - 0.9 / rule_count
    return np.kron(apart, np.eye(term_count))


def _log_odds_against(inputs: np.ndarray, premises: np.ndarray) -> np.ndarray:
    """(row, rule, input): the logarithm of |(x - centre) / width|^(2 slope)."""
    centres, log_widths, log_slopes = premises
    return (np.log(np.square(inputs[:, None, :] - centres) + _TINY) - 2 * log_widths) * np.exp(log_slopes)


def _strengths(against: np.ndarray) -> np.ndarray:
    # In logarithms, because the product of many small memberships underflows far from every rule.
    log_memberships = -np.maximum(against, 0) - np.log1p(np.exp(-np.abs(against)))
    return softmax(log_memberships.sum(axis=2), axis=1)


def _premise_gradient(
    inputs: np.ndarray, premises: np.ndarray, against: np.ndarray, by_firing: np.ndarray
) -> np.ndarray:
    """(3, rule, input), from the (row, rule) gradient on the logarithm of each rule's firing."""
    centres, _, log_slopes = premises
    offsets, slopes = inputs[:, None, :] - centres, np.exp(log_slopes)
    by_against = -by_firing[..., None] * expit(against)
    by_centres = -2 * slopes * (by_against * offsets / (np.square(offsets) + _TINY)).sum(0)
    return np.stack([by_centres, -2 * slopes * by_against.sum(0), (by_against * against).sum(0)])
