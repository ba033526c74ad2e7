"""Whether a vote of 0.8 is right about 80% of the time, on patients that the model never saw."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from msviewer.methods.reading import VOTER_TITLES, VOTERS
from msviewer.training.lesion.figures import Outcome, joined

_BINS = 10
_LEAST_PLOTTED = 10
_LINE_STYLES = {"anfis": "--", "hmm": ":", "hybrid": "-"}


def of_regions(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Of the votes on every counted and doubtful region. It is true if it touches an expert's lesion."""
    votes, truths = [], []
    for outcome in outcomes:
        if (findings := outcome.findings) is None:
            continue
        touching = set(np.unique(findings.labels[outcome.trial.truth]).tolist())
        for region in (*findings.lesions, *findings.doubtful):
            votes.append([region.votes[name] for name in VOTERS])
            truths.append(region.id in touching)
    return _by_voter(np.array(votes), np.array(truths))


def of_slices(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Of the votes on every slice that got a verdict."""
    votes, truths = joined(outcomes, lambda each: each.votes), joined(outcomes, lambda each: each.positive)
    judged = votes.any(axis=1)
    return _by_voter(votes[judged], truths[judged])


def reliability(votes: np.ndarray, truths: np.ndarray) -> dict[str, Any]:
    """Over ten equal bins: the expected calibration error, and each filled bin's size and two means."""
    bins = np.minimum(votes * _BINS, _BINS - 1).astype(int)
    counts = np.bincount(bins)
    filled = counts > 0
    said, seen = (np.bincount(bins, each)[filled] / counts[filled] for each in (votes, truths))
    return {
        "error": round(float(np.average(np.abs(said - seen), weights=counts[filled])), 3),
        "counts": counts[filled].tolist(),
        "mean_vote": said.round(3).tolist(),
        "share_true": seen.round(3).tolist(),
    }


def plot(groups: Mapping[str, Mapping[str, Any]]) -> Figure:
    """A panel for each of the card's groups, with a curve for each voter. Nearly empty bins are left out."""
    figure = Figure((3.1 * len(groups), 3.2), layout="constrained")
    for axes, (title, voters) in zip(figure.subplots(1, len(groups)), groups.items(), strict=True):
        axes.set(title=title, xlabel="Vote", ylabel="Share with a lesion")
        axes.spines[["top", "right"]].set_visible(False)
        axes.plot((0, 1), (0, 1), color="0.8")
        for name, curve in voters.items():
            shown = np.array(curve["counts"]) >= _LEAST_PLOTTED
            said, seen = np.array(curve["mean_vote"])[shown], np.array(curve["share_true"])[shown]
            axes.plot(said, seen, marker=".", linestyle=_LINE_STYLES[name], label=VOTER_TITLES[name])
        axes.legend(frameon=False)
    return figure


def _by_voter(votes: np.ndarray, truths: np.ndarray) -> dict[str, Any]:
    """`votes` is (case, voter)."""
    return {name: reliability(votes[:, column], truths) for column, name in enumerate(VOTERS)}
