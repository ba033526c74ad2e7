"""Where the images of a screen capture lie."""

from typing import Any, NamedTuple

import numpy as np


class Box(NamedTuple):
    """A rectangle of pixels, counted from 0 at the top left. `bottom` and `right` lie just outside it."""

    top: int
    left: int
    bottom: int
    right: int

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def length(self) -> int:
        return max(self.height, self.width)

    @property
    def elongation(self) -> float:
        return self.length / min(self.height, self.width)

    @property
    def slices(self) -> tuple[slice, slice]:
        """For indexing a (row, column) array."""
        return slice(self.top, self.bottom), slice(self.left, self.right)


class Capture(NamedTuple):
    """What a screen capture shows, each kind in reading order.

    Attributes:
        shape: the whole picture's rows and columns.
        panes: the images to judge, each with some of the air around it.
        thumbnails: images that are too small to judge.
    """

    shape: tuple[int, int]
    panes: tuple[Box, ...]
    thumbnails: tuple[Box, ...]


class Pane(NamedTuple):
    """One of a capture's panes. `number` counts from 1."""

    capture: Capture
    number: int

    @property
    def box(self) -> Box:
        return self.capture.panes[self.number - 1]

    @property
    def has_others(self) -> bool:
        return len(self.capture.panes) > 1

    def in_whole_picture(self, labels: np.ndarray) -> np.ndarray:
        """The pane's (column, row, 1) labels on the grid of the whole picture, with 0 around them."""
        rows, columns = self.capture.shape
        box = self.box
        return np.pad(labels, ((box.left, columns - box.right), (box.top, rows - box.bottom), (0, 0)))

    def data(self) -> dict[str, Any]:
        """As JSON output has it."""
        return {
            "number": self.number,
            "count": len(self.capture.panes),
            "box": self.box._asdict(),
            "passed_over": [box._asdict() for box in self.capture.thumbnails],
        }
