"""A scan against the same patient's prior scan. Importing this imports neither torch nor SimpleITK."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from msviewer.lesions.changes import THICK_MM, Change
from msviewer.methods.reading import Reading
from msviewer.progress import Progress, no_progress, part_of
from msviewer.scans.scan import ScanDetails
from msviewer.scans.stack import SliceStack

if TYPE_CHECKING:
    from msviewer.imaging.registration import Registration

LEAST_AGREEMENT, _BEYOND_DOUBT = 0.65, 0.85
_LEAST_OVERLAP, _MOST_STRETCH = 0.3, 0.15
_LEAST_SLICES, _LEAST_SLAB_MM = 8, 40.0
_THICKEST_MM = 10.0
_WHOLE_ENOUGH = 0.95


class ComparisonError(Exception):
    """Two scans were not compared. The message is for the user, and holds nothing about the patient."""


class DifferentPatients(ComparisonError):
    """The identifiers differ. The reader may vouch for the pair, with `same_patient`."""


class WrongOrder(ComparisonError):
    """The prior is the later scan: swap them."""


class UnsupportedScans(ComparisonError):
    """One of the scans, or these two together, cannot be compared."""


class PoorRegistration(ComparisonError):
    """The two brains could not be laid over each other."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """Every array is (slice, row, column) on `current`, whose `to_scan_grid` gives it the file's order.

    Attributes:
        transform: (4, 4), RAS+ millimetres of the current scan to those of the prior.
        agreement: correlation of the two brains' fine detail once aligned, at least `LEAST_AGREEMENT`.
        coverage: the share of the current scan's brain that both scans acquired.
        aligned_prior: float32 in the units of `current.pixels`, so that one window suits both; air where
            the prior does not reach.
        subtraction: float32, current minus prior at equal blur, as a share of the brain's median signal.
            More signal now is positive. It is 0 outside the brain that was compared.
        labels: uint16, 0 or the id of one of `changes`.
        changes: new, enlarged, shrunk, then gone; of each kind the largest first.
        warnings: sentences that the reader must see. They hold nothing about the patient.
    """

    prior: SliceStack
    current: SliceStack
    transform: np.ndarray
    agreement: float
    coverage: float
    aligned_prior: np.ndarray
    subtraction: np.ndarray
    labels: np.ndarray
    changes: tuple[Change, ...]
    warnings: tuple[str, ...]

    @cached_property
    def change_map(self) -> np.ndarray:
        """uint8, 0 or a `Kind`. It follows `changes`, so `replace(self, changes=...)` leaves some out."""
        kinds = np.zeros(int(self.labels.max()) + 1, np.uint8)
        for change in self.changes:
            kinds[change.id] = change.kind
        return kinds[self.labels]


def check_details(prior: ScanDetails, current: ScanDetails, same_patient: bool = False) -> None:
    """What the headers alone rule out, before any pixel is read: `DifferentPatients`, then `WrongOrder`."""
    if not same_patient and (differing := _differing_identifiers(prior, current)):
        raise DifferentPatients(f"The two scans have different patient {' and '.join(differing)}.")
    if prior.study_date and current.study_date and prior.study_date > current.study_date:
        raise WrongOrder("The prior scan is dated after the current one. Swap them.")


def compare(
    prior: SliceStack,
    prior_reading: Reading,
    current: SliceStack,
    current_reading: Reading,
    *,
    same_patient: bool = False,
    progress: Progress = no_progress,
) -> Comparison:
    """Each stack with a model's reading of it. It takes seconds, and raises a `ComparisonError`.

    `same_patient` is the reader's word that differing identifiers are one person's. It lifts no other stop.
    """
    from msviewer.lesions.change_pair import Pair, Visit

    check_details(prior.scan.details, current.scan.details, same_patient)
    visits = []
    for role, stack, reading in (("prior", prior, prior_reading), ("current", current, current_reading)):
        reason = reading.reason or _unfit(stack)
        if reason or reading.findings is None:
            reason = reason or "This model does not outline lesions."
            raise UnsupportedScans(f"The {role} scan cannot be compared. {reason}")
        visits.append(Visit.of(stack, reading.findings))
    if prior_reading.sequence != current_reading.sequence:
        raise UnsupportedScans(
            f"The prior scan is {prior_reading.sequence} and the current one {current_reading.sequence}. "
            "Only scans of one sequence can be subtracted."
        )
    before, after = visits
    fit = after.register(before, part_of(progress, 0.0, 0.3))
    # A brain is so like its mirror image that the wrong way round can fit passably.
    if fit.agreement < _BEYOND_DOUBT:
        mirrored = after.register(before, part_of(progress, 0.3, 0.4), mirrored=True)
        if mirrored.agreement > max(fit.agreement, LEAST_AGREEMENT):
            raise PoorRegistration(
                "The two scans fit better with one mirrored: left and right seem swapped in one of the files."
            )
    _check_fit(fit)
    pair = Pair(before, after, fit.transform)
    progress(0.65)
    labels, changes = pair.changes()
    progress(0.85)
    return Comparison(
        prior=prior,
        current=current,
        transform=fit.transform,
        agreement=fit.agreement,
        coverage=pair.coverage,
        aligned_prior=pair.aligned_prior(),
        subtraction=pair.subtraction(),
        labels=labels,
        changes=changes,
        warnings=tuple(_warnings(prior, current, pair.coverage)),
    )


def _identifiers(details: ScanDetails) -> dict[str, str]:
    name = details.patient_name.replace("^", " ").replace(",", " ")
    return {"IDs": details.patient_id.strip(), "names": " ".join(name.casefold().split())}


def _differing_identifiers(prior: ScanDetails, current: ScanDetails) -> list[str]:
    first, second = _identifiers(prior), _identifiers(current)
    return [title for title in first if first[title] and second[title] and first[title] != second[title]]


def _unfit(stack: SliceStack) -> str | None:
    if stack.affine is None or stack.spacing_mm is None:
        return "Its file does not say where its pixels lie in the patient."
    if len(stack) < _LEAST_SLICES or len(stack) * stack.spacing_mm[0] < _LEAST_SLAB_MM:
        return f"It takes at least {_LEAST_SLICES} slices over {_LEAST_SLAB_MM:.0f} mm to align two scans."
    if stack.spacing_mm[0] > _THICKEST_MM:
        return f"Its slices are more than {_THICKEST_MM:.0f} mm apart."
    return None


def _check_fit(fit: "Registration") -> None:
    if fit.overlap < _LEAST_OVERLAP:
        cause = "they have too little of the brain in common"
    elif not fit.agreement >= LEAST_AGREEMENT:
        cause = f"their anatomy agrees to {fit.agreement:.2f}, and {LEAST_AGREEMENT} is needed"
    elif fit.stretch > _MOST_STRETCH:
        cause = f"their sizes differ by {fit.stretch:.0%}"
    else:
        return
    raise PoorRegistration(
        f"The two scans could not be aligned: {cause}. They may be of different people, or one may be "
        "blurred by movement or have the wrong orientation or voxel size in its file."
    )


def _warnings(prior: SliceStack, current: SliceStack, coverage: float) -> Iterator[str]:
    details = prior.scan.details, current.scan.details
    first, second = map(_identifiers, details)
    if differing := _differing_identifiers(*details):
        yield f"The patient {' and '.join(differing)} differ. The reader stated that this is one patient."
    elif not any(first[title] and second[title] for title in first):
        yield "The files have no patient identifiers to check against each other."
    if not all(each.study_date for each in details):
        yield "A scan has no date, so the order of the two is as given."
    elif details[0].study_date == details[1].study_date:
        yield "The two scans have the same date, so their order is as given."
    if coverage < _WHOLE_ENOUGH:
        yield f"Only {coverage:.0%} of the current scan's brain is in both scans. The rest was not compared."
    apart = max(stack.spacing_mm[0] for stack in (prior, current) if stack.spacing_mm)
    if apart > THICK_MM:
        yield f"With slices {apart:.1f} mm apart, a small lesion can show in one scan and not in the other."
