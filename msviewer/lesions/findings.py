"""What was found in one scan, as plain values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

import numpy as np

from msviewer.anatomy.midline import Midline
from msviewer.anatomy.regions import Region
from msviewer.anatomy.structures import COARSE_LEGEND, LEGEND, Legend
from msviewer.anatomy.unseen import Unseen

Side = Literal["left", "right", "midline"]


class Location(StrEnum):
    PERIVENTRICULAR = "periventricular"
    JUXTACORTICAL = "juxtacortical"
    INFRATENTORIAL = "infratentorial"
    DEEP = "deep"


@dataclass(frozen=True, eq=False)
class Lesion:
    """One connected region. Millimetres and side are None where the file does not give them.

    Attributes:
        id: its value in `Findings.labels`.
        focus: (slice, row, column) of a voxel well inside it, on its largest slice.
        centre_mm: RAS+ centre of mass.
        volume_mm3: None also on a lone slice, whose lesions go on beyond it.
        longest_mm: the long axis within one slice; `longest_3d_mm` is that in any direction.
        location: by the McDonald definitions; the first of `touches`, or deep.
        touches: every McDonald region that it counts for.
        votes: probability that it is a lesion, by voter (`anfis`, `hmm`, `hybrid`).
        features: what the voters saw, by name.
        region: None where the scan shows too little to tell.
        mass_like: whether it is too thick for an ordinary plaque; None without millimetres.
        enhancing, black_hole: by the T1 scans, which only a review knows; None where not assessed.
        reasons: what moved each voter's vote, in a sentence or two; empty where that is not known.
    """

    id: int
    focus: tuple[int, int, int]
    centre_mm: tuple[float, float, float] | None
    volume_mm3: float | None
    longest_mm: float | None
    location: Location
    touches: tuple[Location, ...]
    side: Side | None
    votes: Mapping[str, float]
    features: Mapping[str, float]
    region: Region | None = None
    mass_like: bool | None = None
    enhancing: bool | None = None
    black_hole: bool | None = None
    longest_3d_mm: float | None = None
    reasons: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Findings:
    """The lesions of one `SliceStack`.

    Attributes:
        labels: (slice, row, column) uint16, 0 or the id of one of `lesions` or `doubtful`.
        anatomy: (slice, row, column) uint8 of `Structure`.
        lesions: what is counted, numbered from 1.
        doubtful: proposals that the hybrid turned down or that are under 3 mm, numbered after `lesions`.
        volumes_ml: of what is seen of each structure in `legend`; None without a volume in millimetres.
        unseen: the parts of the brain that the scan does not show.
        coarse: the anatomy is from a model folder of format 1, which tells few structures apart.
        midline: on the stack's grid; None where it is not known.
    """

    labels: np.ndarray
    anatomy: np.ndarray
    lesions: tuple[Lesion, ...]
    doubtful: tuple[Lesion, ...]
    volumes_ml: Mapping[str, float] | None = None
    unseen: tuple[Unseen, ...] = ()
    coarse: bool = False
    midline: Midline | None = None

    @property
    def whole_brain(self) -> bool:
        return not self.unseen

    @property
    def legend(self) -> Legend:
        return COARSE_LEGEND if self.coarse else LEGEND

    @property
    def mask(self) -> np.ndarray:
        """`labels` without the doubtful proposals."""
        return np.where(self.labels <= len(self.lesions), self.labels, 0)


@dataclass(frozen=True)
class Total:
    count: int
    volume_mm3: float | None


def total(lesions: Iterable[Lesion], location: Location | None = None) -> Total:
    """Count and volume, of all `lesions` or of those at one location."""
    volumes = [lesion.volume_mm3 for lesion in lesions if location in (None, lesion.location)]
    known = [volume for volume in volumes if volume is not None]
    return Total(len(volumes), sum(known) if len(known) == len(volumes) else None)
