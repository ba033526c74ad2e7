"""Two visits brought onto the current one's grid, with their images matched."""

import numpy as np

from msviewer.anatomy.structures import BRAIN_TISSUE, Structure, mask_of
from msviewer.imaging.deformation import Deformation
from msviewer.imaging.matching import IntensityMatch, equally_blurred, equally_sharp
from msviewer.imaging.volume import Volume
from msviewer.lesions.measure import Ruler
from msviewer.longitudinal.changes import Change
from msviewer.longitudinal.finder import find_changes
from msviewer.longitudinal.patches import Outlines
from msviewer.longitudinal.subtraction import Subtraction
from msviewer.longitudinal.visit import Visit

# Of white matter's signal. On FLAIR, lesions are brighter than this, and so cannot pull on the warp.
_BRIGHTEST_TISSUE = 1.1


class Pair:
    """Two aligned visits. `transform` is (4, 4), from the current scan's millimetres to the prior's.

    Arrays are on the current visit's `box`.

    Attributes:
        coverage: the smaller of the two brains' shares that both scans acquired.
        blurred: the prior and the current image, equally blurred by their voxels, and not matched.
        anatomies: the prior's and the current one's.
        healthy: bool, brain in both scans and lesion in neither.
    """

    def __init__(self, prior: Visit, current: Visit, transform: np.ndarray, is_t2: bool = False) -> None:
        self.prior, self.current, self.transform, self.is_t2 = prior, current, transform, is_t2
        grid = current.image
        self.anatomies = (
            prior.part(prior.findings.anatomy).on(grid, transform, order=0),
            current.findings.anatomy[current.box],
        )
        acquired = current.acquired_in_both(prior, transform)
        self._compared = acquired & current.brain
        acquired_on_prior = prior.acquired_in_both(current, np.linalg.inv(transform))
        self.coverage = float(min(acquired[current.brain].mean(), acquired_on_prior[prior.brain].mean()))

        was_tissue, is_tissue = (mask_of(anatomy, BRAIN_TISSUE) for anatomy in self.anatomies)
        self.outlines = Outlines(
            current.box,
            before=prior.part(prior.findings.labels > 0).on(grid, transform) > 0.35,
            counted_before=prior.part(prior.findings.mask > 0).on(grid, transform, order=0),
            after=current.findings.labels[current.box],
            compared=acquired,
            tissue=was_tissue & is_tissue,
            cortex=self.anatomies[1] == Structure.CORTEX,
        )
        lesion = self.outlines.before | (self.outlines.after > 0)
        self.healthy = self._compared & (self.anatomies[0] != Structure.OUTSIDE) & ~lesion
        cortex = (self.anatomies[0] == Structure.CORTEX) | self.outlines.cortex
        self._white_matter = self.healthy & self.outlines.tissue & ~cortex

        after, before = equally_blurred(grid, prior.image, transform)
        self.blurred = before, after
        self._match = IntensityMatch.fit(before, after, self.healthy)
        before = self._warped(before.holding(self._match(before)), after)
        before, self._after = equally_sharp(before, after, self.healthy)
        # Unequal blur passed for unequal contrast in the first fit.
        self._rematch = IntensityMatch.fit(before, self._after, self.healthy)
        self._before = before.holding(np.where(acquired, self._rematch(before), self._after.values))

    def _warped(self, before: Volume, after: Volume) -> Volume:
        """The prior, gently warped onto the current scan by the edges of its healthy brain."""
        level = np.median(after.values[self._white_matter][::11])
        brightest = None if self.is_t2 else _BRIGHTEST_TISSUE
        moving, fixed = (np.clip(image.values / level, 0, brightest) for image in (before, after))
        in_either = self.current.brain | (self.anatomies[0] != Structure.OUTSIDE)
        pulls = self.healthy if self.is_t2 else in_either & self.outlines.compared
        return Deformation.fit(after.holding(fixed), before.holding(np.where(pulls, moving, fixed)))(before)

    def changes(self) -> tuple[np.ndarray, tuple[Change, ...]]:
        """The ids of the changes on the current stack, and the changes, as `find_changes` gives them."""
        subtraction = Subtraction.of(
            self._before, self._after, self._white_matter, self._compared, self.is_t2
        )
        ruler = Ruler.of(self.current.stack, self.current.findings)
        return find_changes(subtraction, self.outlines, ruler, self._after.voxel_mm3)

    def aligned_prior(self) -> np.ndarray:
        """The prior on the whole current stack, in the units of its pixels."""
        prior, grid, stack = self.prior.whole, self.current.whole, self.current.stack
        moved = prior.on(grid, self.transform)
        matched = self._match(grid.holding(moved))
        matched = self._rematch(grid.holding(matched))
        matched *= prior.covers(grid, self.transform) * np.float32(-1 if stack.scan.inverted else 1)
        brightest = np.unravel_index(grid.values.argmax(), grid.values.shape)
        air = stack.pixels[brightest] + grid.values[brightest] * (1 if stack.scan.inverted else -1)
        # A file's filler need not be its air, and the two backgrounds must not flicker.
        return np.where((moved <= 0) & (grid.values == 0), stack.pixels, matched + air)

    def subtraction(self) -> np.ndarray:
        """Current minus prior on the whole current stack, as a share of the brain's median."""
        difference = np.zeros(self.current.stack.pixels.shape, np.float32)
        level = np.median(self._after.values[self._compared])
        difference[self.current.box] = (self._after.values - self._before.values) * self._compared / level
        return difference
