"""What every model answers. Importing this does not import torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from msviewer.anatomy.unseen import Unseen
from msviewer.lesions.findings import Findings
from msviewer.progress import Progress, no_progress
from msviewer.remarks import About, Remark
from msviewer.scans.scan import Scan
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack
from msviewer.words import listed

LESION, NONE, UNSUPPORTED = "lesion", "none", "unsupported"
VOTER_TITLES = {"anfis": "ANFIS", "hmm": "HMM", "hybrid": "Hybrid"}
VOTERS = tuple(VOTER_TITLES)
VOTE_THRESHOLD = 0.5


def shown_vote(vote: float) -> float:
    """For showing to two places: never rounded up to the threshold, where it would contradict the verdict."""
    return vote if vote >= VOTE_THRESHOLD else min(vote, VOTE_THRESHOLD - 0.01)


def disputed(votes: Mapping[str, float]) -> bool:
    """Whether one of ANFIS and the HMM sees a lesion and the other does not."""
    calls = {votes[voter] >= VOTE_THRESHOLD for voter in ("anfis", "hmm") if voter in votes}
    return len(calls) == 2


@dataclass(frozen=True)
class Judgement:
    """The votes on one slice or region.

    Attributes:
        verdict: `LESION`, `NONE`, `UNSUPPORTED`, or a class name from a multi-class model.
        votes: probability that a lesion is visible, by voter; or a probability for each class.
        reason: why it is unsupported, as a sentence.
        features: what the voters saw, by name; the model's `voters.explain` takes these.
        spot: (row, column) of the region that a slice's votes are about, where they are about one.
    """

    verdict: str
    votes: Mapping[str, float] = field(default_factory=dict)
    reason: str | None = None
    features: Mapping[str, float] = field(default_factory=dict)
    spot: tuple[int, int] | None = None


class Reading(Protocol):
    """One model's view of one stack. Slices may be asked for in any order, with the same answers."""

    @property
    def sequence(self) -> Sequence:
        """What the scan was taken for, or what the reader said it is."""

    @property
    def reason(self) -> str | None:
        """Why the whole scan is unsupported, or None."""

    @property
    def findings(self) -> Findings | None:
        """None for an unsupported scan, and from models that do not outline lesions."""

    def judge_slice(self, index: int) -> Judgement: ...

    def judge_region(self, index: int, region: np.ndarray) -> Judgement:
        """Votes on a (row, column) bool mask that the reader drew on one slice."""


class Model(Protocol):
    @property
    def card(self) -> Mapping[str, Any]:
        """Data, credit and measured figures."""

    def read(
        self, stack: SliceStack, sequence: Sequence | None = None, progress: Progress = no_progress
    ) -> Reading:
        """Do the work that needs the whole scan. `sequence` is the reader's correction, if any."""


def model_version(model: Model) -> str:
    """The version that reports and stored reviews name it by."""
    return str(model.card.get("version", "unknown"))


def unseen_remark(findings: Findings | None) -> Remark | None:
    """The sentence that every output gives where part of the brain was not seen. A lone slice needs none."""
    parts = [part for part in findings.unseen if part is not Unseen.OTHER_SLICES] if findings else []
    return Remark(About.NOT_SEEN, part=listed(parts)) if parts else None


def unseen_remarks(scan: Scan, findings: Findings | None) -> list[Remark]:
    """Every reason why "none seen" would not hold for the whole brain: a part not seen, or not read."""
    remarks = [remark for remark in scan.warnings if remark.kind is About.PART_OF_SERIES]
    unseen = unseen_remark(findings)
    return [unseen, *remarks] if unseen else remarks


def shows_whole_brain(scan: Scan, findings: Findings) -> bool:
    """Whether no part of the brain, and none of the scan's series, was left unread."""
    return findings.whole_brain and not unseen_remarks(scan, findings)
