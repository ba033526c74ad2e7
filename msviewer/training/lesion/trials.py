"""Patients' scans as networks that never saw them read them: as they are, altered, and as lone pictures."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import torch

from msviewer.anatomy.segmentation import Segmenter
from msviewer.inference.network import Network
from msviewer.lesions.description import Describer
from msviewer.lesions.finder import find
from msviewer.lesions.proposals import Evidence, Proposal
from msviewer.lesions.survey import Survey, survey
from msviewer.methods.lesion import LesionReading, Voting, region_features
from msviewer.scans import Scan
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack
from msviewer.training.lesion.augment import as_jpeg
from msviewer.training.lesion.real_heads import healed, real_head
from msviewer.training.tables import READ_COLUMNS, Row

_PICTURES_PER_VOLUME = 24
_SPOTS_PER_VOLUME = 8
_NOISE_SHARE = 0.15


class Form(StrEnum):
    AS_ACQUIRED = "as acquired"
    PICTURE = "one slice as a JPEG"
    HEALED = "lesions painted out"
    NOISY = "with Rician noise of 15% of the head's median signal"


@dataclass(frozen=True, eq=False)
class Trial:
    """One reading, with the (slice, row, column) expert mask. `evidence` is None if the gate refused it."""

    row: Row
    sequence: Sequence
    form: Form
    stack: SliceStack
    truth: np.ndarray
    evidence: Evidence | None
    _features: dict[tuple, dict[str, float]] = field(default_factory=dict, init=False)

    @property
    def subject(self) -> str:
        return self.row.subject

    @cached_property
    def examples(self) -> list[tuple[dict[str, float], bool]]:
        """The features of each proposal and of some slices' most suspicious spots, and whether it is true."""
        if (evidence := self.evidence) is None:
            return []
        slices = np.flatnonzero(evidence.survey.brain.any((1, 2)))
        some = slices[:: max(1, len(slices) // _SPOTS_PER_VOLUME)]
        spots = [evidence.spot(index) for index in some]
        regions = [*evidence.proposals, *filter(None, spots)]
        return [(self._describe(one), bool(self.truth[one.box][one.mask].any())) for one in regions]

    def reading(self, voters: Voting) -> LesionReading | None:
        if self.evidence is None:
            return None
        return LesionReading(self.stack, self.evidence, voters, describe=self._describe)

    def _describe(self, proposal: Proposal) -> dict[str, float]:
        """Remembered, since several sets of voters read each trial."""
        key = (*((part.start, part.stop) for part in proposal.box), proposal.mask.tobytes())
        if key not in self._features:
            self._features[key] = region_features(self._describer, proposal)
        return self._features[key]

    @cached_property
    def _describer(self) -> Describer:
        assert self.evidence is not None
        return Describer(self.evidence)


@dataclass(frozen=True, eq=False)
class FoldNetworks:
    """Networks that were trained without one fold of the patients."""

    segmenter: Segmenter
    finder: Network

    def trials(self, row: Row, rng: np.random.Generator, altered: Collection[Form] = ()) -> Iterator[Trial]:
        """Each scan as acquired, some of its slices as pictures, and a FLAIR in the `altered` forms."""
        for column, sequence in READ_COLUMNS.items():
            if column not in row.files:
                continue
            stack = SliceStack.of(row.scan(column))
            trial = self._trial(row, sequence, Form.AS_ACQUIRED, stack, row.mask("lesions", stack))
            yield trial
            if len(stack) == 1 or trial.evidence is None:
                continue
            seen = trial.evidence.survey
            areas = seen.brain.sum((1, 2))
            for index in rng.choice(np.flatnonzero(areas > areas.max() / 3), _PICTURES_PER_VOLUME):
                picture = as_jpeg(torch.from_numpy(seen.signal[index][None]), rng).numpy()
                lone = SliceStack.of(Scan(picture.T, None))
                yield self._trial(row, sequence, Form.PICTURE, lone, trial.truth[index][None])
            for form in altered if sequence is Sequence.FLAIR else ():
                pixels, truth = _altered(trial, seen, form, rng)
                scan = replace(stack.scan, voxels=stack.to_scan_grid(pixels), inverted=False)
                yield self._trial(row, sequence, form, SliceStack.of(scan), truth)

    def _trial(
        self, row: Row, sequence: Sequence | None, form: Form, stack: SliceStack, truth: np.ndarray
    ) -> Trial:
        seen = survey(stack, segmenter=self.segmenter)
        evidence = Evidence(seen, find(stack, seen, [self.finder])) if seen.reason is None else None
        return Trial(row, sequence or seen.sequence, form, stack, truth, evidence)


def _altered(
    trial: Trial, seen: Survey, form: Form, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The pixels and the true lesions of a scan in another form."""
    if form is Form.HEALED:
        image = healed(real_head("", "", trial.stack, seen, trial.truth), rng).image
        assert image is not None
        return image, np.zeros_like(trial.truth)
    sigma = _NOISE_SHARE * np.median(seen.signal[seen.signal > seen.signal.mean()])
    real, imaginary = sigma * rng.standard_normal((2, *seen.signal.shape), np.float32)
    return np.hypot(seen.signal + real, imaginary), trial.truth
