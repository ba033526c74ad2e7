"""The slices of a source that training uses, with their labels and their pictures."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, partial

import numpy as np

from msviewer.lesions.intensity import signal
from msviewer.lesions.measure import LEAST_LESION_MM2
from msviewer.lesions.survey import Survey, survey
from msviewer.methods.familiarity import modality
from msviewer.methods.preparation import Picture, brain_picture, whole_picture
from msviewer.methods.reading import LESION, NONE
from msviewer.methods.slices import PICTURES
from msviewer.scans.stack import SliceStack
from msviewer.training.sources import Source

_SAMPLING_MM = 4.0  # Slices closer than this repeat each other.


class Framing(StrEnum):
    """What a picture shows of its slice."""

    BRAIN = "brain_cut_out"
    WHOLE = "whole_picture"


@dataclass(frozen=True)
class Slice:
    """One usable slice.

    Attributes:
        key: its sequence, or `PICTURES`.
        picture: as a model sees it.
        other_picture: prepares it in the other `Framing`; gives None where no brain is found to cut out.
    """

    key: str
    label: str
    picture: Picture
    other_picture: Callable[[], Picture | None]
    modality: str = "MR"


@dataclass(frozen=True)
class Slices:
    """The usable slices of a source, and the reason in case there is none."""

    found: list[Slice]
    reason: str


def positive_slices(stack: SliceStack, lesions: np.ndarray) -> np.ndarray:
    """(slice,) bool: where an expert's (slice, row, column) mask holds enough lesion to count."""
    # Without a pixel size there are no square millimetres, and any outline counts.
    pixel_mm2 = stack.spacing_mm[1] * stack.spacing_mm[2] if stack.spacing_mm else LEAST_LESION_MM2
    return lesions.sum(axis=(1, 2)) * pixel_mm2 >= LEAST_LESION_MM2 - 1e-3


def whole_slices(source: Source) -> Slices:
    """For a model of classes: every sampled slice that is not blank."""
    stack = SliceStack.of(source.load())
    pixels = signal(stack)
    surveyed = cache(partial(survey, stack))

    def cut_out(index: int) -> Picture | None:
        return _brain(surveyed(), index) if surveyed().brain[index].any() else None

    tagged = modality(stack.scan.details)
    found = []
    for index in _sampled(stack):
        picture = whole_picture(pixels[index])
        if picture.image.any():
            found.append(Slice(PICTURES, source.class_name, picture, partial(cut_out, index), tagged))
    return Slices(found, "It is blank.")


def brain_slices(source: Source) -> Slices:
    """For a model of lesion or none: every sampled slice that would get a verdict."""
    stack = SliceStack.of(source.load())
    labels = [source.class_name] * len(stack)
    if source.lesions:
        labels = [LESION if seen else NONE for seen in positive_slices(stack, source.lesions(stack))]
    surveyed = survey(stack, source.sequence)
    found = [
        Slice(
            key=str(surveyed.sequence),
            label=labels[index],
            picture=_brain(surveyed, index),
            other_picture=partial(whole_picture, surveyed.signal[index]),
        )
        for index in _sampled(stack)
        if not surveyed.slice_reason(index)
    ]
    return Slices(found, surveyed.slice_reason(len(stack) // 2) or "It shows no brain.")


def _brain(surveyed: Survey, index: int) -> Picture:
    return brain_picture(surveyed.signal[index], surveyed.brain[index], surveyed.pixel_mm)


def _sampled(stack: SliceStack) -> range:
    step = max(1, int(_SAMPLING_MM / stack.spacing_mm[0] + 0.01)) if stack.spacing_mm else 1
    return range(len(stack) // 2 % step, len(stack), step)
