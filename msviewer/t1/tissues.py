"""The brain's tissues as the FLAIR and its findings show them, against which a T1 is judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msviewer.anatomy.structures import BRAIN_TISSUE, LATERAL_VENTRICLES, Structure, mask_of
from msviewer.imaging.volume import Box, Volume, box_around, dilated
from msviewer.lesions.findings import Findings
from msviewer.scans.stack import SliceStack

_MARGIN_MM = 4.0
_SHADING_MM = 20.0
_LIKE_TISSUE = 0.65  # of the brain's FLAIR signal; fluid and flowing blood are darker
_LIKE_LESION = 1.2
_SURFACE_MM = 10.0
_DEEP_VEINS_MM = 8.0


@dataclass(frozen=True, eq=False)
class Tissues:
    """The part of a stack that holds the brain. Every mask is bool (slice, row, column) inside `box`.

    Attributes:
        shape: of the whole stack.
        flair: the stack's values, and the grid of all the masks.
        anatomy: uint8 of `Structure`.
        lesions: all that a model proposed.
    """

    shape: tuple[int, ...]
    box: Box
    flair: Volume
    anatomy: np.ndarray
    lesions: np.ndarray

    @classmethod
    def of(cls, stack: SliceStack, findings: Findings) -> "Tissues":
        """For a stack that has geometry, and in which a brain was found."""
        whole = Volume.of(stack)
        margins = (_MARGIN_MM / whole.spacing_mm).astype(int)
        box = box_around(findings.anatomy != Structure.OUTSIDE, margins)
        return cls(
            stack.pixels.shape, box, whole.cropped(box), findings.anatomy[box], findings.labels[box] > 0
        )

    @cached_property
    def brain(self) -> np.ndarray:
        """Without fluid, vessels and plexus. A coarse anatomy calls these tissue; the FLAIR does not."""
        return self._named_brain & ((self._relative_flair > _LIKE_TISSUE) | self.lesions)

    @cached_property
    def normal(self) -> np.ndarray:
        """The brain, away from lesions."""
        return self.brain & ~self.grown(self.lesions, 2.0)

    @cached_property
    def white_matter(self) -> np.ndarray:
        """Normal. With a coarse anatomy it holds the deep grey matter too."""
        return self.normal & mask_of(self.anatomy, (Structure.WHITE_MATTER, Structure.CORPUS_CALLOSUM))

    @cached_property
    def cortex(self) -> np.ndarray:
        return self.normal & (self.anatomy == Structure.CORTEX)

    @cached_property
    def ventricles(self) -> np.ndarray:
        return mask_of(self.anatomy, LATERAL_VENTRICLES)

    @cached_property
    def like_lesion(self) -> np.ndarray:
        """Brain that is proposed as lesion or is as bright, with a millimetre around it."""
        bright = (self._relative_flair > _LIKE_LESION) & (self.anatomy != Structure.CORTEX)
        return self.brain & self.grown(self.lesions | bright, 1.0)

    @cached_property
    def around_ventricles(self) -> np.ndarray:
        """Where the plexus and the deep veins are. Fat and the large arteries, bright anyway, are not."""
        filled = ~self.grown(~self.grown(self.anatomy != Structure.OUTSIDE, _MARGIN_MM), _MARGIN_MM)
        return self.grown(self.ventricles, _DEEP_VEINS_MM) & ~self.grown(~filled, _SURFACE_MM)

    def grown(self, mask: np.ndarray, mm: float) -> np.ndarray:
        """`mask` with about `mm` more along each axis, which reaches no other thick slice."""
        return grown(mask, mm, self.flair.spacing_mm)

    def on_stack(self, values: np.ndarray) -> np.ndarray:
        """Values inside `box` as an array like the whole stack, with 0 around them."""
        whole = np.zeros(self.shape, values.dtype)
        whole[self.box] = values
        return whole

    @cached_property
    def _named_brain(self) -> np.ndarray:
        return mask_of(self.anatomy, BRAIN_TISSUE)

    @cached_property
    def _relative_flair(self) -> np.ndarray:
        flair = self.flair.holding(self.flair.values - self.flair.values.min())
        usual = np.median(flair.values[self._named_brain])
        solid = self._named_brain & ~self.lesions & (flair.values > _LIKE_TISSUE * usual)
        return flair.values / flair.local_mean(solid, _SHADING_MM)


def grown(mask: np.ndarray, mm: float, spacing_mm: np.ndarray) -> np.ndarray:
    """A bool mask dilated by a box that reaches `mm` each way, to the nearest voxel."""
    return dilated(mask, np.rint(mm / spacing_mm).astype(int))
