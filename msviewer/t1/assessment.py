"""From a FLAIR's findings and the series that may be T1, to maps of enhancement and of darkness."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from msviewer.imaging.volume import Volume
from msviewer.lesions.findings import Findings
from msviewer.progress import Progress, no_progress, part_of, step_of
from msviewer.scans.stack import SliceStack
from msviewer.studies import Role
from msviewer.studies.t1_series import T1Claim
from msviewer.t1.aligned import AlignedT1
from msviewer.t1.maps import darkness_map, enhancement_map
from msviewer.t1.tissues import Tissues

WHOLE_BRAIN = 0.9
"""The share of the brain from which a series counts as covering it."""
_LEAST_SLICES, _LEAST_EXTENT_MM = 4, 20.0  # thinner slabs cannot be aligned
_ALIGNING = 0.8  # of the whole work


class Use(Enum):
    """What became of a series."""

    BEFORE = auto()
    AFTER = auto()
    SPARE = auto()
    NO_GEOMETRY = auto()
    NOT_ALIGNED = auto()
    NOT_T1 = auto()


@dataclass(frozen=True, eq=False)
class Outcome:
    """What was found of one series.

    Attributes:
        transform: (4, 4), from the FLAIR's millimetres to its own; None unless it was aligned.
        coverage: the share of the brain that it shows.
        shows_contrast: whether its vessels are bright.
    """

    use: Use
    transform: np.ndarray | None = None
    coverage: float = 0.0
    shows_contrast: bool = False


@dataclass(frozen=True, eq=False)
class Assessment:
    """An outcome for each series, and the maps of a `T1Signs`. It holds no image and no name."""

    outcomes: tuple[Outcome, ...]
    enhancement: np.ndarray | None = None
    darkness: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class _Usable:
    """A series that lies on the FLAIR and looks like T1."""

    stack: SliceStack
    claim: T1Claim
    transform: np.ndarray
    image: AlignedT1

    @property
    def is_whole(self) -> bool:
        return self.image.coverage >= WHOLE_BRAIN

    def outcome(self, use: Use) -> Outcome:
        return Outcome(use, self.transform, self.image.coverage, self.image.shows_contrast)


def assess(
    flair: SliceStack,
    findings: Findings,
    candidates: Sequence[tuple[SliceStack, T1Claim]],
    progress: Progress = no_progress,
) -> Assessment:
    """Align the `candidates` in turn, until one is good before and one after contrast. It takes seconds."""
    if not _is_placed_volume(flair):
        return Assessment(tuple(Outcome(Use.NO_GEOMETRY) for _ in candidates))
    tissues = Tissues.of(flair, findings)
    outcomes = {stack: Outcome(Use.SPARE) for stack, _ in candidates}
    usable: list[_Usable] = []
    before = after = None
    for done, (stack, claim) in enumerate(candidates):
        step = step_of(part_of(progress, 0, _ALIGNING), done, len(candidates))
        anchor = next((each for each in usable if each.is_whole), None)
        tried = _tried(stack, claim, flair, tissues, anchor, step)
        if isinstance(tried, Use):
            outcomes[stack] = Outcome(tried)
            continue
        outcomes[stack] = tried.outcome(Use.SPARE)
        usable.append(tried)
        after = _after_contrast(usable)
        before = _before_contrast(usable, after)
        if before and after and before.is_whole and after.is_whole and after.image.shows_contrast:
            break
    progress(_ALIGNING)

    enhancement = darkness = None
    if before:
        outcomes[before.stack] = before.outcome(Use.BEFORE)
    if after:
        outcomes[after.stack] = after.outcome(Use.AFTER)
        enhancement = enhancement_map(after.image, before.image if before else None)
    if used := [each for each in (before, after) if each]:
        darkness = darkness_map(max(used, key=lambda each: each.is_whole).image)
    return Assessment(tuple(outcomes.values()), enhancement, darkness)


def _is_placed_volume(stack: SliceStack) -> bool:
    if stack.affine is None or stack.spacing_mm is None:
        return False
    extents_mm = np.multiply(stack.pixels.shape, stack.spacing_mm)
    return min(stack.pixels.shape) >= _LEAST_SLICES and bool(extents_mm.min() >= _LEAST_EXTENT_MM)


def _tried(
    stack: SliceStack,
    claim: T1Claim,
    flair: SliceStack,
    tissues: Tissues,
    anchor: _Usable | None,
    progress: Progress,
) -> _Usable | Use:
    """A second T1 is aligned with the first, the `anchor`, as it is their subtraction that must be exact."""
    if not _is_placed_volume(stack):
        return Use.NO_GEOMETRY
    from msviewer.imaging.coregistration import coregister  # imports SimpleITK

    fit = coregister(Volume.of(anchor.stack if anchor else flair), Volume.of(stack), progress)
    transform = fit.transform @ anchor.transform if anchor else fit.transform
    image = AlignedT1.of(stack, transform, tissues) if fit.fits else None
    if image is None:
        return Use.NOT_ALIGNED
    looks_right = image.is_plainly_t1 if claim.role is Role.UNKNOWN else image.may_be_t1
    return _Usable(stack, claim, transform, image) if looks_right else Use.NOT_T1


def _after_contrast(usable: list[_Usable]) -> _Usable | None:
    """One that is said to be; failing that, the one with the brightest vessels, if they are bright."""
    said = [each for each in usable if each.claim.role is Role.T1_AFTER_CONTRAST]
    if said:
        return max(said, key=lambda each: (each.image.shows_contrast, each.is_whole))
    seen = [each for each in usable if each.image.shows_contrast and not each.claim.firm]
    return max(seen, key=lambda each: (each.is_whole, each.image.vessel_share), default=None)


def _before_contrast(usable: list[_Usable], after: _Usable | None) -> _Usable | None:
    """One that is said to be, or whose vessels are far darker than they are `after` it."""

    def may_be(each: _Usable) -> bool:
        said_after = each.claim.role is Role.T1_AFTER_CONTRAST
        if after is None or each.claim.firm:
            return not said_after
        if not said_after and after.claim.role is Role.T1_AFTER_CONTRAST:
            return True
        return after.image.shows_contrast and 2 * each.image.vessel_share < after.image.vessel_share

    possible = [each for each in usable if each is not after and may_be(each)]
    return max(possible, key=lambda each: (not each.image.shows_contrast, each.is_whole), default=None)
