"""A first-order Sugeno fuzzy system with bell memberships, and Jang's hybrid learning of it.

Jang, "ANFIS: adaptive-network-based fuzzy inference system", IEEE Trans. SMC 23(3), 1993.
Chiu, "Fuzzy model identification based on cluster estimation", J. Intell. Fuzzy Syst. 2(3), 1994.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial.distance import cdist

_SQUASH, _ACCEPT, _REJECT = 1.25, 0.5, 0.15  # The defaults of MATLAB's genfis2, which the paper used.
_FIRST_STEP, _LEAST_STEP = 0.1, 1e-4
_FIRST_SLOPE = 1.5


def subtractive_centres(points: np.ndarray, weights: np.ndarray, radius: float, most: int) -> list[int]:
    """Indices of up to `most` cluster centres among (row, axis) `points`, the densest first."""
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
        return _log_memberships(torch.tensor(inputs), torch.tensor(self.premises)).exp().numpy()

    def strengths(self, inputs: np.ndarray) -> np.ndarray:
        """(row, rule) firing strengths that sum to 1."""
        return _strengths(torch.tensor(inputs), torch.tensor(self.premises)).numpy()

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


@torch.inference_mode(False)
@torch.enable_grad()
def fit_sugeno(
    inputs: np.ndarray,
    targets: np.ndarray,
    row_weights: np.ndarray,
    centres: np.ndarray,
    widths: np.ndarray,
    epochs: int,
    ridge: float,
) -> SugenoFit:
    """Each epoch solves the consequents by least squares, then takes a gradient step on the premises.

    Args:
        inputs, targets, row_weights: (row, input), (row, output) and (row,).
        centres, widths: where the bells start, (rule, input) and (input,).
        ridge: pulls each plane towards the mean plane, and that a little towards zero, so that neither a
            rule with few rows nor a pair of near-equal inputs runs wild.
    """
    x, y, root_weights = (
        torch.tensor(inputs),
        torch.tensor(targets),
        torch.tensor(row_weights[:, None]).sqrt(),
    )
    rule_count = len(centres)
    terms = torch.cat([x, torch.ones_like(x[:, :1])], dim=1) * root_weights
    wanted = y * root_weights
    apart = np.eye(rule_count) - 0.9 / rule_count
    penalty = torch.tensor(ridge * np.kron(apart, np.eye(terms.shape[1])))

    def design(strengths: torch.Tensor) -> torch.Tensor:
        return (strengths.detach()[:, :, None] * terms[:, None, :]).flatten(1)

    def solve(premises: torch.Tensor) -> tuple[float, float, torch.Tensor, torch.Tensor]:
        """The penalised loss, the RMSE, the consequents, and the loss's gradient on the premises."""
        premises = premises.detach().requires_grad_()
        strengths = _strengths(x.float(), premises.float()).double()
        matrix = design(strengths)
        solution = torch.linalg.solve(matrix.T @ matrix + penalty, matrix.T @ wanted)
        planes = solution.reshape(rule_count, terms.shape[1], -1)
        fitted = torch.einsum("nr,nro->no", strengths, torch.einsum("ni,rio->nro", terms, planes))
        squares = (fitted - wanted).square().sum()
        (gradient,) = torch.autograd.grad(squares, premises)
        loss = squares.item() + (solution * (penalty @ solution)).sum().item()
        return loss, (squares.item() / wanted.numel()) ** 0.5, planes, gradient

    premises = torch.tensor(np.stack(np.broadcast_arrays(centres, np.log(widths), np.log(_FIRST_SLOPE))))
    loss, error, planes, gradient = solve(premises)
    errors, step = [error], _FIRST_STEP
    while len(errors) < epochs and step > _LEAST_STEP and gradient.norm() > 0:
        trial = premises - step * gradient / gradient.norm()
        outcome = solve(trial)
        if outcome[0] < loss:
            premises, (loss, error, planes, gradient) = trial, outcome
            step *= 1.1
        else:
            step /= 2
        errors.append(error)

    matrix = design(_strengths(x, premises))
    leverage = (matrix * torch.linalg.solve(matrix.T @ matrix + penalty, matrix.T).T).sum(1, keepdim=True)
    residuals = (wanted - matrix @ planes.flatten(0, 1)) / root_weights
    left_out = y - residuals / (1 - leverage).clamp_min(1e-6)
    return SugenoFit(Sugeno(premises.numpy(), planes.numpy()), errors, left_out.numpy())


def _log_memberships(inputs: torch.Tensor, premises: torch.Tensor) -> torch.Tensor:
    centres, log_widths, log_slopes = premises
    # In logarithms, because the product of many small memberships underflows far from every rule.
    log_distances = ((inputs[:, None, :] - centres).square() + 1e-12).log() - 2 * log_widths
    return torch.nn.functional.logsigmoid(log_distances * -log_slopes.exp())


def _strengths(inputs: torch.Tensor, premises: torch.Tensor) -> torch.Tensor:
    return _log_memberships(inputs, premises).sum(dim=2).softmax(dim=1)
