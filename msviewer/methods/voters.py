"""ANFIS, the HMM and their hybrid on named features, with the reasons for their votes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from msviewer.classifiers.learnt import LearntHybrid
from msviewer.methods.explanation import (
    AnfisExplanation,
    Explanation,
    FuzzyInput,
    HmmExplanation,
    HybridExplanation,
    Membership,
    Rule,
)
from msviewer.methods.reading import VOTE_THRESHOLD, VOTERS
from msviewer.methods.reasons import Reasoner, Reasons

Features = Mapping[str, float]

_LABELS = ("very low", "low", "medium", "high", "very high")
_LABEL_EDGES = (-1.2, -0.4, 0.4, 1.2)  # In normal scores.
_PREMISES_IN_WORDS = 3
_CURVE_POINTS = 97


@dataclass(frozen=True, eq=False)
class Voters:
    """The three fitted voters. `names` are the features that they read, in the order of their columns."""

    names: tuple[str, ...]
    hybrid: LearntHybrid

    @classmethod
    def fit(
        cls,
        rows: Sequence[Features],
        labels: ArrayLike,
        groups: ArrayLike | None,
        anfis_inputs: Sequence[str],
        hmm_steps: Sequence[Sequence[str]],
        balanced: bool = False,
        seed: int = 0,
        max_rules: int = 8,
        tolerance: float = 0.0,
        logistic: bool = False,
    ) -> "Voters":
        """Train all three, calibrating and stacking on folds that keep each of `groups` whole.

        Args:
            labels: true or 1 for a lesion. Indices of more classes serve `probabilities` alone.
            hmm_steps: the features of each of the HMM's four steps.
            balanced: vote as if both classes were equally common, so that 0.5 suits balanced accuracy.
        """
        # These import scikit-learn, which reading a scan does without.
        from msviewer.classifiers import AnfisClassifier, HmmClassifier, HybridClassifier

        names = tuple(dict.fromkeys([*anfis_inputs, *(name for step in hmm_steps for name in step)]))
        anfis_columns = [names.index(name) for name in anfis_inputs]
        hybrid = HybridClassifier(
            AnfisClassifier(anfis_columns, max_rules, tolerance=tolerance, logistic=logistic),
            HmmClassifier([[names.index(name) for name in step] for step in hmm_steps]),
            balanced=balanced,
            random_state=seed,
        )
        return cls(names, hybrid.fit(_matrix(rows, names), np.asarray(labels).astype(int), groups))

    def probabilities(self, rows: Sequence[Features]) -> np.ndarray:
        """(row, class, voter), the voters in the order of `VOTERS`."""
        if len(rows) == 0:
            return np.empty((0, len(self.hybrid.classes_), len(VOTERS)))
        return np.exp(self.hybrid.all_log_probabilities(_matrix(rows, self.names)))

    def votes(self, rows: Sequence[Features]) -> list[dict[str, float]]:
        """For each row, each voter's probability of a lesion."""
        return [dict(zip(VOTERS, votes, strict=True)) for votes in self.probabilities(rows)[:, 1].tolist()]

    def reasons(self, rows: Sequence[Features]) -> list[Reasons]:
        """For each row, what moves each voter's vote."""
        return self._reasoner.reasons(_matrix(rows, self.names)) if rows else []

    def explain(self, features: Features) -> Explanation:
        row = _matrix([features], self.names)
        logs = self.hybrid.all_log_probabilities(row)[0]
        neuron, members = self.hybrid.perceptron_, VOTERS[:2]
        usual = dict(zip(self.names, self._reasoner.made_usual(row)[0], strict=True))
        return Explanation(
            votes=dict(zip(VOTERS, np.exp(logs[1]).tolist(), strict=True)),
            reasons=self.reasons([features])[0],
            usual_votes=self.votes([usual])[0],
            anfis=self._explain_anfis(row),
            hmm=self._explain_hmm(row),
            hybrid=HybridExplanation(
                weights=dict(zip(members, neuron.weights.tolist(), strict=True)),
                bias=float(neuron.biases[1] - neuron.biases[0]),
                inputs=dict(zip(members, (logs[1] - logs[0])[:2].tolist(), strict=True)),
            ),
        )

    def to_dict(self) -> dict[str, Any]:
        return {"names": list(self.names), "hybrid": self.hybrid.to_dict()}

    @classmethod
    def from_dict(cls, state: Mapping[str, Any]) -> "Voters":
        """Raises KeyError, IndexError, TypeError or ValueError where `state` does not hold together."""
        voters = cls(tuple(state["names"]), LearntHybrid.from_dict(state["hybrid"]))
        with np.errstate(all="ignore"):
            if not np.isfinite(voters.probabilities([dict.fromkeys(voters.names, 0.0)])).all():
                raise ValueError("The voters give no finite vote.")
        return voters

    @property
    def _reasoner(self) -> Reasoner:
        return Reasoner(self.names, self.hybrid.hmm_.scaling_, self._log_odds)  # which scales every input

    def _log_odds(self, matrix: np.ndarray) -> np.ndarray:
        """(row, voter), of a lesion."""
        logs = self.hybrid.all_log_probabilities(matrix)
        return logs[:, 1] - logs[:, 0]

    def _explain_anfis(self, row: np.ndarray) -> AnfisExplanation:
        anfis = self.hybrid.anfis_
        system, scaled = anfis.system_, anfis.scaled_inputs(row)
        names = [self.names[column] for column in anfis.columns_]
        centres, log_widths, _ = system.premises
        labels = np.array(_LABELS)[np.digitize(centres, _LABEL_EDGES)].tolist()

        values = row[0, anfis.columns_]
        positions = np.column_stack(list(map(_curve_positions, anfis.scaling_.values, values)))
        curves = system.memberships(anfis.scaling_.transform(positions)).T.tolist()
        degrees = system.memberships(scaled)[0].T.tolist()
        inputs = tuple(
            FuzzyInput(
                name,
                float(values[index]),
                tuple(positions[:, index].tolist()),
                tuple(
                    Membership(rule + 1, labels[rule][index], tuple(curve), degrees[index][rule])
                    for rule, curve in enumerate(curves[index])
                ),
            )
            for index, name in enumerate(names)
        )

        strengths = system.strengths(scaled)[0]
        votes = np.exp(anfis.perceptron_.log_probabilities(system.rule_outputs(scaled)[0][..., None]))[:, 1]
        # Words are spent on the premises that set a rule apart: far from the median, and narrow. Those that
        # this case meets come first, or a strong rule could be worded by the few that it does not.
        met = np.transpose(degrees) >= 0.5
        telling = np.lexsort((-np.abs(centres) / np.exp(log_widths), ~met), axis=1)[:, :_PREMISES_IN_WORDS]
        rules = []
        for rule in np.argsort(-strengths).tolist():
            premises = " and ".join(
                f"{names[i].replace('_', ' ')} is {labels[rule][i]}" for i in telling[rule]
            )
            conclusion = "lesion seen" if votes[rule] >= VOTE_THRESHOLD else "none seen"
            text = f"If {premises}, then {conclusion}"
            rules.append(Rule(rule + 1, text, float(strengths[rule]), float(votes[rule])))
        return AnfisExplanation(inputs, tuple(rules))

    def _explain_hmm(self, row: np.ndarray) -> HmmExplanation:
        hmm = self.hybrid.hmm_
        observations = hmm.observations(row)
        none, lesion = (float(model.log_likelihoods(observations)[0]) for model in hmm.models_[:2])
        return HmmExplanation(
            steps=tuple(tuple(self.names[column] for column in columns) for columns in hmm.steps_),
            symbols=tuple(observations[..., 0].argmax(axis=1).tolist()),
            symbol_count=observations.shape[1],
            state_path=tuple(hmm.models_[lesion > none].state_paths(observations)[0].tolist()),
            log_likelihood_lesion=lesion,
            log_likelihood_none=none,
        )


def _matrix(rows: Sequence[Features], names: Sequence[str]) -> np.ndarray:
    return np.array([[row[name] for name in names] for row in rows], dtype=float)


def _curve_positions(knots: np.ndarray, value: float) -> np.ndarray:
    """Ascending points over the training values and `value`, closest where the training values are."""
    low, high = min(knots[0], value), max(knots[-1], value)
    margin = 0.02 * (high - low) or 0.5
    stops = np.concatenate([[low - margin], knots, [high + margin]])
    return np.interp(np.linspace(0, len(stops) - 1, _CURVE_POINTS), np.arange(len(stops)), stops)
