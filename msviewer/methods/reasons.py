"""What speaks for and against a lesion, found by asking each voter again with one feature made usual."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from msviewer.methods.explanation import Reason
from msviewer.methods.phrases import Phrases, phrases_of
from msviewer.methods.reading import VOTERS

if TYPE_CHECKING:
    from msviewer.classifiers.scaling import NormalScores

Reasons = Mapping[str, tuple[Reason, ...]]
"""By voter, the weightiest first."""

_LEAST_DEPARTURE = 0.3  # In normal scores. Closer to the usual, "low" or "high" would overstate it.
_LEAST_WEIGHT = 0.1  # In log-odds: 2.5 points in a hundred, for a vote at the threshold.
_MOST_EACH_WAY = 4


@dataclass(frozen=True, eq=False)
class Reasoner:
    """Finds the reasons for three voters' votes.

    Attributes:
        names: their inputs, in the order of the columns.
        scaling: of every input's values in training.
        log_odds: the voters themselves, from (row, input) to (row, voter).
    """

    names: Sequence[str]
    scaling: "NormalScores"
    log_odds: Callable[[np.ndarray], np.ndarray]

    def reasons(self, cases: np.ndarray) -> list[Reasons]:
        """For each row of the (case, input) `cases`."""
        found: list[dict[str, list[Reason]]] = [{voter: [] for voter in VOTERS} for _ in cases]
        medians = self.scaling.medians()
        departures = self.scaling.transform(cases) - self.scaling.transform(medians[None])
        features = self._features()
        by_feature = self._weights(cases, medians, list(features.values()))
        for (phrases, columns), weights in zip(features.items(), by_feature, strict=True):
            values, departure = cases[:, columns[0]], departures[:, columns].mean(axis=1)
            worth_naming = (np.abs(departure) >= _LEAST_DEPARTURE) & (values != phrases.stand_in)
            usual = {self.names[column]: float(medians[column]) for column in columns}
            telling = worth_naming[:, None] & (np.abs(weights) >= _LEAST_WEIGHT)
            for case, place in np.argwhere(telling).tolist():
                words = phrases.of(values[case], is_high=departure[case] > 0)
                found[case][VOTERS[place]].append(Reason(words, usual, float(weights[case, place])))
        return [{voter: _weightiest(each) for voter, each in by_voter.items()} for by_voter in found]

    def made_usual(self, cases: np.ndarray) -> np.ndarray:
        """(case, input) with every feature at its usual value: what the reasons are measured from."""
        columns = [column for columns in self._features().values() for column in columns]
        usual = cases.copy()
        usual[:, columns] = self.scaling.medians()[columns]
        return usual

    def _weights(self, cases: np.ndarray, medians: np.ndarray, features: list[list[int]]) -> np.ndarray:
        """(feature, case, voter): how much higher the log-odds are than with that feature made usual."""
        made_usual = np.tile(cases, (len(features), 1, 1))
        for changed, columns in zip(made_usual, features, strict=True):
            changed[:, columns] = medians[columns]
        trials = np.stack([made_usual, (made_usual + cases) / 2])
        answers = self.log_odds(trials.reshape(-1, len(self.names))).reshape(*trials.shape[:3], len(VOTERS))
        whole, halfway = self.log_odds(cases) - answers
        # A feature that pulls one way near its value and the other way farther off is no honest reason.
        return np.where(whole * halfway >= 0, whole, 0.0)

    def _features(self) -> dict[Phrases, list[int]]:
        """The columns of each thing that has words. Near twins move together: neither occurs alone."""
        features: dict[Phrases, list[int]] = {}
        for column, name in enumerate(self.names):
            if phrases := phrases_of(name):
                features.setdefault(phrases, []).append(column)
        return features


def _weightiest(reasons: Sequence[Reason]) -> tuple[Reason, ...]:
    """The few weightiest for a lesion and the few against, the weightiest of all first."""
    kept: list[Reason] = []
    for reason in sorted(reasons, key=lambda each: -abs(each.weight)):
        if sum(each.for_lesion == reason.for_lesion for each in kept) < _MOST_EACH_WAY:
            kept.append(reason)
    return tuple(kept)


def in_words(reasons: Sequence[Reason]) -> str:
    """Such as "For: bright, ovoid. Against: lies in cortex." The side with the weightiest comes first."""
    sides: dict[str, list[str]] = {}
    for reason in reasons:
        sides.setdefault("For" if reason.for_lesion else "Against", []).append(reason.words)
    said = " ".join(f"{side}: {', '.join(words)}." for side, words in sides.items())
    return said or "No one feature moves this vote."
