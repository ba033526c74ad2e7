"""A real scan as a training head, with the anatomy that a network found in it."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from msviewer.anatomy.midline import find_midline
from msviewer.anatomy.structures import BRAIN_TISSUE, INFRATENTORIAL, Structure, mask_of
from msviewer.anatomy.unseen import assumed_spacing_mm
from msviewer.imaging.volume import Volume
from msviewer.lesions.finder_input import in_white_matter_units
from msviewer.lesions.survey import Survey
from msviewer.scans.stack import SliceStack
from msviewer.training.lesion.head import Head
from msviewer.training.lesion.tissues import STRUCTURE_OF, with_normal_variants

_HALO_MM = 2.0


def real_head(subject: str, site: str, stack: SliceStack, seen: Survey, lesions: np.ndarray | None) -> Head:
    """`lesions` is the experts' (slice, row, column) bool mask, where there is one."""
    spacing_mm = assumed_spacing_mm(stack, seen.pixel_mm)
    anatomy = seen.anatomy if lesions is None else _under_lesions(seen.anatomy, lesions)
    midline = find_midline(stack, seen.signal, seen.brain) if len(stack) > 1 else None
    tissues = anatomy
    if midline is not None and stack.plane == "axial":
        tissues = with_normal_variants(anatomy, spacing_mm, midline)
        if lesions is not None:  # a variant painted over a lesion would blur what the experts outlined
            tissues = np.where(_grown(lesions, spacing_mm), anatomy, tissues)
    image = in_white_matter_units(seen.signal, anatomy, seen.sequence)
    return Head(subject, site, seen.sequence, spacing_mm, tissues, image, lesions, midline)


def healed(head: Head, rng: np.random.Generator) -> Head:
    """A FLAIR with its lesions and their halos replaced by the white matter around them."""
    assert head.image is not None and head.lesions is not None
    image, anatomy = head.image, STRUCTURE_OF[head.tissues]
    hole = _grown(head.lesions, head.spacing_mm) & (anatomy != Structure.CORTEX) | head.lesions
    white = (anatomy == Structure.WHITE_MATTER) & ~hole & (image > 0.8) & (image < 1.15)
    smooth = ndimage.gaussian_filter(image, (0, 1, 1))
    grain = ndimage.gaussian_filter(rng.standard_normal(image.shape, np.float32), (0, 0.6, 0.6))
    grain *= 1.5 * np.median(np.abs(image - smooth)[white]) / grain.std()
    filling = Volume(image, np.diag([*head.spacing_mm, 1])).local_mean(white, 5) + grain
    blend = np.maximum(ndimage.gaussian_filter(hole.astype(np.float32), (0, 1, 1)), head.lesions)
    return replace(head, image=image + blend * np.minimum(filling - image, 0), lesions=None)


def _under_lesions(anatomy: np.ndarray, lesions: np.ndarray) -> np.ndarray:
    """A lesion that was taken for cortex or fluid lies in white matter, or in the brainstem around it."""
    mistaken = lesions & ((anatomy == Structure.CORTEX) | ~mask_of(anatomy, BRAIN_TISSUE))
    below = ndimage.uniform_filter(mask_of(anatomy, INFRATENTORIAL).astype(np.float32), (1, 11, 11)) > 0.4
    tissue = np.where(below, np.uint8(Structure.BRAINSTEM), np.uint8(Structure.WHITE_MATTER))
    return np.where(mistaken, tissue, anatomy)


def _grown(mask: np.ndarray, spacing_mm: tuple[float, ...]) -> np.ndarray:
    return ndimage.maximum_filter(mask, [2 * round(_HALO_MM / mm) + 1 for mm in spacing_mm])
