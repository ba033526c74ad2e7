"""The default method: a network proposes lesions, and ANFIS, the HMM and their hybrid judge each one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol

import numpy as np
from scipy import ndimage

from msviewer.anatomy.midline import prepare_midline_search
from msviewer.anatomy.segmentation import Segmenter
from msviewer.anatomy.structures import COARSE_LEGEND, LEGEND, volumes_ml
from msviewer.anatomy.unseen import unseen_parts
from msviewer.features.glcm import cooccurrence, glcm_features, quantise
from msviewer.imaging.volume import box_around
from msviewer.inference.network import Network
from msviewer.lesions.description import Describer
from msviewer.lesions.finder import find
from msviewer.lesions.findings import Findings
from msviewer.lesions.measure import Ruler, focus
from msviewer.lesions.proposals import Evidence, Proposal
from msviewer.lesions.survey import survey
from msviewer.methods.folder import StoredModel
from msviewer.methods.reading import LESION, NONE, UNSUPPORTED, VOTE_THRESHOLD, Judgement
from msviewer.methods.reasons import Reasons, in_words
from msviewer.methods.voters import Features, Voters
from msviewer.progress import Progress, no_progress, part_of
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack

METHOD = "lesion"
_TEXTURE_RANGE, _TEXTURE_LEVELS = (0.4, 2.4), 24


class Voting(Protocol):
    """The voters, or what stands in for them when their worth is measured."""

    def votes(self, rows: list[Features]) -> list[dict[str, float]]: ...


def region_features(describer: Describer, proposal: Proposal) -> dict[str, float]:
    """All that the voters may read: `Describer.features`, and the texture of the region with its edge."""
    image, region = describer.patch(proposal)
    pixel_mm = np.array(describer.pixel_mm)
    region = ndimage.distance_transform_edt(~region, pixel_mm) <= 2.5
    # Neighbours in the co-occurrence matrix are 1 mm apart on every scanner.
    image, region = (ndimage.zoom(part, pixel_mm, order=order) for part, order in ((image, 1), (region, 0)))
    matrices = cooccurrence(quantise(image, _TEXTURE_RANGE, _TEXTURE_LEVELS), _TEXTURE_LEVELS, region)
    texture = {f"texture_{name}": float(angles.mean()) for name, angles in glcm_features(matrices).items()}
    return describer.features(proposal) | texture


@dataclass(frozen=True, eq=False)
class LesionModel:
    segmenter: Segmenter
    finders: tuple[Network, ...]
    voters: Voters
    card: Mapping[str, Any]

    @classmethod
    def from_stored(cls, stored: StoredModel) -> "LesionModel":
        finders = tuple(Network(stored.networks[name]) for name in stored.state["finders"])
        if not finders:
            raise ValueError("A lesion model has at least one finder.")
        for finder in finders:
            finder.check()
        voters = Voters.from_dict(stored.state["voters"])
        return cls(Segmenter(stored.networks["anatomy"]), finders, voters, stored.card)

    def to_stored(self) -> StoredModel:
        finders = {f"finder-{number}": finder.content for number, finder in enumerate(self.finders, 1)}
        state = {"finders": list(finders), "voters": self.voters.to_dict()}
        networks = {"anatomy": self.segmenter.network.content, **finders}
        return StoredModel(METHOD, self.card, state, networks=networks)

    def read(
        self, stack: SliceStack, sequence: Sequence | None = None, progress: Progress = no_progress
    ) -> "LesionReading | Refusal":
        if len(stack) > 1:
            prepare_midline_search()
        seen = survey(stack, sequence, part_of(progress, 0, 0.2), self.segmenter)
        if seen.reason is not None:
            return Refusal(seen.sequence, seen.reason)
        evidence = Evidence(seen, find(stack, seen, self.finders, part_of(progress, 0.2, 0.9)))
        return LesionReading(stack, evidence, self.voters, part_of(progress, 0.9, 1), self.voters.reasons)


@dataclass(frozen=True)
class Refusal:
    """The reading of a scan that the gate turned away."""

    sequence: Sequence
    reason: str
    findings: None = None

    def judge_slice(self, index: int) -> Judgement:
        return Judgement(UNSUPPORTED, reason=self.reason)

    def judge_region(self, index: int, region: np.ndarray) -> Judgement:
        return self.judge_slice(index)


class LesionReading:
    """A slice says "lesion seen" exactly where a counted lesion lies on it, with that lesion's votes.

    Without `explain`, as where only the votes are measured, the lesions carry no reasons.
    """

    reason = None

    def __init__(
        self,
        stack: SliceStack,
        evidence: Evidence,
        voters: Voting,
        progress: Progress = no_progress,
        explain: Callable[[list[Features]], list[Reasons]] | None = None,
        describe: Callable[[Proposal], Features] | None = None,
    ) -> None:
        self.evidence, self._voters, self._explain = evidence, voters, explain
        self._describe = describe or partial(region_features, Describer(evidence))
        self.sequence = evidence.survey.sequence
        self.findings = self._findings(stack, progress)

    def judge_slice(self, index: int) -> Judgement:
        return self.judge_region(index, np.ones(self.findings.labels.shape[1:], bool))

    def judge_region(self, index: int, region: np.ndarray) -> Judgement:
        if reason := self.evidence.survey.slice_reason(index):
            return Judgement(UNSUPPORTED, reason=reason)
        findings = self.findings
        labels = findings.labels[index] * region
        present = set(np.unique(labels[labels > 0]).tolist())
        counted = [lesion for lesion in findings.lesions if lesion.id in present]
        # What is doubtful only for its size has a vote above the threshold, and must not speak for the slice.
        turned_down = [d for d in findings.doubtful if d.id in present and d.votes["hybrid"] < VOTE_THRESHOLD]
        if counted or turned_down:
            best = max(counted or turned_down, key=lambda lesion: lesion.votes["hybrid"])
            mask = labels[None] == best.id
            box = box_around(mask, (0, 0, 0))
            spot = focus(box, mask[box])[1:]
            return Judgement(LESION if counted else NONE, best.votes, None, best.features, spot)

        proposal = self.evidence.spot(index, region)
        if proposal is None:
            return Judgement(UNSUPPORTED, reason="There is too little brain here to judge.")
        features = self._describe(proposal)
        votes = self._voters.votes([features])[0]
        if votes["hybrid"] >= VOTE_THRESHOLD:
            return Judgement(UNSUPPORTED, reason="The voters suspect a spot that the finder cannot outline.")
        return Judgement(NONE, votes, None, features, focus(proposal.box, proposal.mask)[1:])

    def _findings(self, stack: SliceStack, progress: Progress) -> Findings:
        seen, proposals = self.evidence.survey, self.evidence.proposals
        rows: list[Features] = []
        for proposal in proposals:
            progress(len(rows) / len(proposals))
            rows.append(self._describe(proposal))
        votes = self._voters.votes(rows)
        reasons = self._explain(rows) if self._explain else [{} for _ in rows]

        midline = self.evidence.maps.midline_on_stack
        ruler = Ruler(stack, self.evidence.anatomy, seen.coarse, midline, seen.pixel_mm)
        # A model of format 1 keeps its rule.
        large_enough = ruler.fills_a_ball if seen.coarse else ruler.counts
        counted: list[int] = []
        doubtful: list[int] = []
        for number, proposal in enumerate(proposals):
            believed = votes[number]["hybrid"] >= VOTE_THRESHOLD
            (counted if believed and large_enough(proposal.mask) else doubtful).append(number)
        counted.sort(key=lambda number: -proposals[number].mask.sum())
        doubtful.sort(key=lambda number: -votes[number]["hybrid"])

        labels, lesions = np.zeros(stack.pixels.shape, np.uint16), []
        for label, number in enumerate([*counted, *doubtful], 1):
            box, mask = proposals[number].box, proposals[number].mask
            labels[box][mask] = label
            lesion = ruler.lesion(label, box, mask, votes[number], rows[number])
            in_sentences = {voter: in_words(each) for voter, each in reasons[number].items()}
            lesions.append(replace(lesion, reasons=in_sentences))
        legend = COARSE_LEGEND if seen.coarse else LEGEND
        return Findings(
            labels,
            ruler.anatomy,
            lesions=tuple(lesions[: len(counted)]),
            doubtful=tuple(lesions[len(counted) :]),
            volumes_ml=None
            if ruler.voxel_mm3 is None
            else volumes_ml(ruler.anatomy, legend, ruler.voxel_mm3),
            unseen=unseen_parts(stack, seen.brain, seen.pixel_mm),
            coarse=seen.coarse,
            midline=midline,
        )
