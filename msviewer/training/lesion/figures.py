"""What is measured on held-out trials: masks against the experts', and slice verdicts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from msviewer.lesions.findings import Findings
from msviewer.methods.lesion import Voting
from msviewer.methods.reading import VOTERS
from msviewer.methods.voters import Features
from msviewer.training import metrics
from msviewer.training.lesion.scoring import Score, score
from msviewer.training.lesion.trials import Trial
from msviewer.training.pictures import positive_slices


@dataclass(frozen=True, eq=False)
class Outcome:
    """One trial under one set of voters.

    Attributes:
        findings: None if the gate refused it.
        score: None without a voxel size.
        positive, votes, areas: (slice,), (slice, voter) and the brain's area, for each slice with brain or
            lesion. A slice that got no verdict has votes of 0, so a refused lesion counts as missed.
    """

    trial: Trial
    findings: Findings | None
    score: Score | None
    positive: np.ndarray
    votes: np.ndarray
    areas: np.ndarray


@dataclass(frozen=True)
class OneVoter:
    """Voters of whom one decides in the hybrid's place."""

    voters: Voting
    name: str

    def votes(self, rows: list[Features]) -> list[dict[str, float]]:
        return [dict.fromkeys(VOTERS, votes[self.name]) for votes in self.voters.votes(rows)]


def outcome(trial: Trial, voters: Voting) -> Outcome:
    stack, truth = trial.stack, trial.truth
    mask, areas = np.zeros(truth.shape, np.uint16), np.zeros(len(stack))
    findings, votes = None, np.zeros((len(stack), len(VOTERS)))
    if (reading := trial.reading(voters)) is not None:
        findings, seen = reading.findings, reading.evidence.survey
        mask, areas = findings.mask, seen.brain.sum((1, 2)) * np.prod(seen.pixel_mm)
        for index in range(len(stack)):
            said = reading.judge_slice(index).votes
            votes[index] = [said.get(name, 0.0) for name in VOTERS]
    positive = positive_slices(stack, truth)
    kept = positive | (areas > 0) | (trial.evidence is None)
    scored = score(mask > 0, truth, float(np.prod(stack.spacing_mm))) if stack.spacing_mm else None
    return Outcome(trial, findings, scored, positive[kept], votes[kept], areas[kept])


def mask_figures(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Means over scans."""
    scores = [each.score for each in outcomes if each.score is not None]
    names = ("dice", "lesion_f1", "recall", "precision") if scores else ()
    return {"scans": len(scores)} | {
        name: round(float(np.mean([getattr(s, name) for s in scores])), 3) for name in names
    }


def slice_figures(outcomes: Sequence[Outcome]) -> dict[str, Mapping[str, float | None]]:
    """For each voter, `metrics.METRICS` within a scan, as means over scans."""
    codes, scans = joined(outcomes, lambda each: each.positive).astype(int), scan_numbers(outcomes)
    chances = both_classes(joined(outcomes, lambda each: each.votes))
    return {
        name: metrics.mean_over_scans(codes, chances[None, ..., n], scans) for n, name in enumerate(VOTERS)
    }


def joined(outcomes: Sequence[Outcome], part: Callable[[Outcome], np.ndarray]) -> np.ndarray:
    return np.concatenate([part(each) for each in outcomes])


def scan_numbers(outcomes: Sequence[Outcome]) -> np.ndarray:
    return np.repeat(np.arange(len(outcomes)), [len(each.positive) for each in outcomes])


def both_classes(votes: np.ndarray) -> np.ndarray:
    """(slice, ...) votes as (slice, class, ...) probabilities of none and lesion."""
    return np.stack([1 - votes, votes], axis=1)
