"""A discrete hidden Markov model of short sequences of one length, computed for all sequences at once.

Rabiner, "A tutorial on hidden Markov models", Proc. IEEE 77(2), 1989.
"""

from dataclasses import dataclass

import numpy as np

_TOLERANCE = 1e-4  # Gain in log-likelihood for each sequence under which Baum-Welch stops.


@dataclass(frozen=True, eq=False)
class HiddenMarkov:
    """Each step has an alphabet of its own, and so its own table of emissions.

    Observations are (step, symbol, sequence) weights that sum to 1 over the symbols: one-hot for a known
    symbol, shared for an uncertain one.

    Attributes:
        start: (state,).
        transitions: (state, next state).
        emissions: (step, state, symbol).
    """

    start: np.ndarray
    transitions: np.ndarray
    emissions: np.ndarray

    @classmethod
    def first_guess(cls, step_count: int, state_count: int, symbol_count: int) -> "HiddenMarkov":
        """Fully connected, with low states leaning to low symbols: equal states would stay equal."""
        lean = np.exp(0.7 * np.outer(np.linspace(-1, 1, state_count), np.linspace(-1, 1, symbol_count)))
        emissions = np.tile(_normalised(lean), (step_count, 1, 1))
        return cls(_normalised(np.ones(state_count)), _normalised(np.eye(state_count) + 0.5), emissions)

    def log_likelihoods(self, observations: np.ndarray) -> np.ndarray:
        """(sequence,) natural logarithms."""
        return np.log(self._forward(self.emissions @ observations)[-1].sum(axis=0))

    def state_paths(self, observations: np.ndarray) -> np.ndarray:
        """(sequence, step): the likeliest states, by Viterbi's algorithm."""
        emitted = self.emissions @ observations
        best, came_from = self.start[:, None] * emitted[0], []
        for step_emitted in emitted[1:]:
            routes = best[:, None] * self.transitions[:, :, None]
            came_from.append(routes.argmax(axis=0))
            best = routes.max(axis=0) * step_emitted
        path = [best.argmax(axis=0)]
        for previous in reversed(came_from):
            path.append(previous[path[-1], np.arange(best.shape[1])])
        return np.column_stack(path[::-1])

    def trained(self, symbols: np.ndarray, iterations: int, pseudocount: float) -> "HiddenMarkov":
        """Baum-Welch from here on (sequence, step) symbols. `pseudocount` keeps unseen events possible."""
        shape = (self.emissions.shape[2],) * len(self.emissions)
        distinct, counts = np.unique(np.ravel_multi_index(tuple(symbols.T), shape), return_counts=True)
        observations = one_hot(np.column_stack(np.unravel_index(distinct, shape)), shape[0])
        model, previous = self, -np.inf
        for _ in range(iterations):
            model, log_likelihood = model._reestimated(observations, counts, pseudocount)
            if abs(log_likelihood - previous) <= _TOLERANCE * len(symbols):
                break
            previous = log_likelihood
        return model

    def _forward(self, emitted: np.ndarray) -> np.ndarray:
        # A handful of steps cannot underflow, so Rabiner's scaling is not needed.
        forward = np.empty_like(emitted)
        forward[0] = self.start[:, None] * emitted[0]
        for step in range(1, len(emitted)):
            forward[step] = (self.transitions.T @ forward[step - 1]) * emitted[step]
        return forward

    def _reestimated(
        self, observations: np.ndarray, counts: np.ndarray, pseudocount: float
    ) -> tuple["HiddenMarkov", float]:
        emitted = self.emissions @ observations
        forward = self._forward(emitted)
        likelihoods = forward[-1].sum(axis=0)
        backward = np.empty_like(forward)
        backward[-1] = counts / likelihoods
        moves = np.zeros_like(self.transitions)
        for step in range(len(emitted) - 1, 0, -1):
            ahead = emitted[step] * backward[step]
            moves += forward[step - 1] @ ahead.T
            backward[step - 1] = self.transitions @ ahead
        occupancy = forward * backward
        expected = (
            occupancy[0].sum(axis=1),
            moves * self.transitions,
            occupancy @ observations.transpose(0, 2, 1),
        )
        model = HiddenMarkov(*(_normalised(table + pseudocount) for table in expected))
        return model, float(counts @ np.log(likelihoods))


def one_hot(symbols: np.ndarray, symbol_count: int) -> np.ndarray:
    """(sequence, step) symbols as observations."""
    return (symbols.T[:, None, :] == np.arange(symbol_count)[:, None]).astype(float)


def _normalised(table: np.ndarray) -> np.ndarray:
    return table / table.sum(axis=-1, keepdims=True)
