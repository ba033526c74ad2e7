"""The voters of the lesion model, fitted on proposals of finders that never saw the patient."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from msviewer.methods.reading import VOTERS
from msviewer.methods.voters import Features, Voters
from msviewer.training.lesion.trials import Form, Trial
from msviewer.training.tables import DataError

INPUTS = {
    "confidence": ("peak_confidence", "mean_confidence"),
    "shape, contrast and texture": (
        "diameter",
        "elongation",
        "contrast_to_surround",
        "brightness",
        "texture_contrast",
    ),
    "anatomy": (
        "cortex_share",
        "ventricle_distance",
        "midline_distance",
        "tissue_share",
        "dark_nearby",
        "infratentorial_share",
    ),
    "the rest of the scan": ("lesion_load", "fluid_signal", "planes_read"),
}
"""Asymmetry is left to the finder. Plaques often lie on both sides, so voters learnt to read it backwards."""
_HMM_STEPS = (
    ("peak_confidence", "lesion_load"),
    ("mean_confidence", "diameter"),
    ("contrast_to_surround",),
    ("cortex_share", "ventricle_distance"),
)
_RULES = 3


@dataclass(frozen=True, eq=False)
class Examples:
    """Regions, whether each touches an expert's lesion, and whose they are."""

    rows: list[Features]
    labels: np.ndarray
    subjects: np.ndarray

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "Examples":
        # Healed scans would teach that little lesion means none, and a light load is the usual case.
        # Noisy ones would teach doubt of every faint lesion.
        real = (trial for trial in trials if trial.form in (Form.AS_ACQUIRED, Form.PICTURE))
        triples = [(row, label, trial.subject) for trial in real for row, label in trial.examples]
        return cls(
            [t[0] for t in triples], np.array([t[1] for t in triples]), np.array([t[2] for t in triples])
        )

    def fit(self, seed: int, without: Collection[str] = ()) -> Voters:
        """A step of the HMM that loses all its inputs to `without` reads the peak confidence again."""
        if min(self.labels.sum(), len(self.labels) - self.labels.sum()) < 2 or len(set(self.subjects)) < 2:
            raise DataError(
                "The finder hit too few of the outlined lesions to train the voters: add data or steps."
            )
        anfis = [name for names in INPUTS.values() for name in names if name not in without]
        steps = [[name for name in step if name not in without] or anfis[:1] for step in _HMM_STEPS]
        return Voters.fit(
            self.rows, self.labels, self.subjects, anfis, steps, seed=seed, max_rules=_RULES, logistic=True
        )


class FinderAlone:
    """Stands in for the voters, to show what they add: the peak confidence, with a fitted threshold."""

    def __init__(self, examples: Examples) -> None:
        self._curve = LogisticRegression().fit(self._peaks(examples.rows), examples.labels)

    def votes(self, rows: list[Features]) -> list[dict[str, float]]:
        chances = self._curve.predict_proba(self._peaks(rows))[:, 1].tolist() if rows else []
        return [dict.fromkeys(VOTERS, chance) for chance in chances]

    @staticmethod
    def _peaks(rows: list[Features]) -> list[list[float]]:
        return [[row["peak_confidence"]] for row in rows]


def what_adds_what(folds: Sequence[tuple[Examples, Examples]], seed: int) -> Mapping[str, Any]:
    """Held-out AUC for telling true proposals from false, over (training, test) `folds`."""
    labels = np.concatenate([test.labels for _, test in folds])

    def aucs(fitted: Sequence[Voters | FinderAlone]) -> dict[str, float]:
        votes = [
            vote for voters, (_, test) in zip(fitted, folds, strict=True) for vote in voters.votes(test.rows)
        ]
        return {name: round(roc_auc_score(labels, [vote[name] for vote in votes]), 3) for name in VOTERS}

    everything = {name for names in INPUTS.values() for name in names}
    left_out = {
        ("confidence" if group == "confidence" else f"confidence, {group}"): everything
        - {*names, *INPUTS["confidence"]}
        for group, names in INPUTS.items()
    }
    left_out |= {"all but confidence": set(INPUTS["confidence"]), "all": set()}
    return {
        "proposals": len(labels),
        "true": int(labels.sum()),
        "finder_alone": aucs([FinderAlone(training) for training, _ in folds])["hybrid"],
        "by_inputs": {
            key: aucs([training.fit(seed, names) for training, _ in folds]) for key, names in left_out.items()
        },
    }
