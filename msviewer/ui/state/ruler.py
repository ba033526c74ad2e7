"""Lengths that the reader measures. They last while the scan is in view."""

from dataclasses import dataclass

import numpy as np

from msviewer.scans.stack import SliceStack
from msviewer.ui.state.viewport import Point


@dataclass(frozen=True)
class Length:
    stack: SliceStack
    index: int
    start: Point
    end: Point

    @property
    def text(self) -> str:
        """Through the affine where there is one, so that it is right for tilted slices too."""
        step, stack = np.array([0, *np.subtract(self.end, self.start)]), self.stack
        if stack.affine is not None:
            return f"{np.linalg.norm(stack.affine[:3, :3] @ step):.1f} mm"
        if stack.spacing_mm:
            return f"{np.linalg.norm(step * stack.spacing_mm):.1f} mm"
        return f"{np.linalg.norm(step):.0f} pixels"
