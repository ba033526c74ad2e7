"""Which part of a stack is looked at, and how. Views that share a `Viewport` are linked."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from msviewer.scans.stack import SliceStack
from msviewer.ui.state.events import Event
from msviewer.ui.state.windowing import Presets, Window

Point = tuple[float, float]
"""(row, column) on a slice, with pixel centres at whole numbers."""

_ZOOM_RANGE = (0.25, 40.0)
_SLICES_LOOKED_AT, _AIR_BELOW, _ROOM_FOR_LETTERS = 16, 0.2, 1.12
_SECOND_LETTER_FROM = 0.38  # sine of 22.5 degrees


@dataclass(frozen=True)
class Pose:
    """What the reader has set for one scan. At `zoom` 1 the slice fits its view; `centre` is mid-view.

    `filled` is the share of the slice's width that is not air: a narrow view cuts off the rest.
    """

    index: int
    window: Window
    inverted: bool
    centre: Point
    zoom: float = 1.0
    crosshair: Point | None = None
    filled: float = 1.0

    @classmethod
    def first(cls, stack: SliceStack, presets: Presets) -> "Pose":
        count, rows, columns = stack.pixels.shape
        centre = ((rows - 1) / 2, (columns - 1) / 2)
        brightest = stack.pixels[:: max(count // _SLICES_LOOKED_AT, 1)].max(axis=(0, 1))
        head = np.flatnonzero(brightest > presets.usual.part(0, _AIR_BELOW).high)
        reach = float(np.abs(head - centre[1]).max()) if head.size else columns
        filled = min(max(2 * reach * _ROOM_FOR_LETTERS / columns, 0.6), 1.0)
        return cls(count // 2, presets.usual, stack.scan.inverted, centre, filled=filled)


@dataclass(frozen=True)
class Projection:
    """Between a slice and a view: x = left + column * across, y = top + row * down, in screen pixels."""

    left: float
    top: float
    across: float
    down: float

    @classmethod
    def of(cls, stack: SliceStack, pose: Pose, width: float, height: float) -> "Projection":
        _, rows, columns = stack.pixels.shape
        _, row_size, column_size = stack.spacing_mm or (1.0, 1.0, 1.0)
        scale = pose.zoom * min(
            max(width, 1) / (columns * column_size * pose.filled), max(height, 1) / (rows * row_size)
        )
        across, down = scale * column_size, scale * row_size
        return cls(width / 2 - pose.centre[1] * across, height / 2 - pose.centre[0] * down, across, down)

    def to_screen(self, point: Point) -> tuple[float, float]:
        return self.left + point[1] * self.across, self.top + point[0] * self.down

    def to_slice(self, x: float, y: float) -> Point:
        return (y - self.top) / self.down, (x - self.left) / self.across


@dataclass(frozen=True)
class Shown:
    stack: SliceStack
    presets: Presets
    pose: Pose

    def pixel_at(self, point: Point) -> tuple[int, int, int] | None:
        """(slice, row, column) of the pixel under a point; None outside the slice."""
        row, column = round(point[0]), round(point[1])
        _, rows, columns = self.stack.pixels.shape
        return (self.pose.index, row, column) if 0 <= row < rows and 0 <= column < columns else None


class Viewport:
    """Every method does nothing while no stack is shown."""

    def __init__(self) -> None:
        self.shown: Shown | None = None
        self.changed = Event()
        self.slice_changed = Event()  # also when the stack is replaced

    @property
    def index(self) -> int:
        shown = self.shown
        return shown.pose.index if shown else 0

    def show(self, shown: Shown | None) -> None:
        before, self.shown = self.shown, shown
        if not (before and shown and before.stack is shown.stack and before.pose.index == shown.pose.index):
            self.slice_changed.emit()
        self.changed.emit()

    def adjust(self, **fields: Any) -> None:
        """Replace some fields of the pose."""
        if self.shown:
            self.show(replace(self.shown, pose=replace(self.shown.pose, **fields)))

    def go_to(self, index: int) -> None:
        if self.shown:
            self.adjust(index=min(max(index, 0), len(self.shown.stack) - 1))

    def step(self, slices: int) -> None:
        self.go_to(self.index + slices)

    def go_to_last(self) -> None:
        if self.shown:
            self.go_to(len(self.shown.stack) - 1)

    def reveal(self, index: int, point: Point) -> None:
        """Go to a slice and, if zoomed in, bring a point of it to the middle."""
        self.go_to(index)
        if self.shown and self.shown.pose.zoom > 1:
            self.adjust(centre=point)

    def use_preset(self, name: str) -> None:
        if self.shown:
            self.adjust(window=getattr(self.shown.presets, name))

    def drag_window(self, right: float, down: float) -> None:
        if self.shown:
            self.adjust(window=self.shown.pose.window.dragged(right, down, self.shown.presets.usual))

    def invert(self) -> None:
        if self.shown:
            self.adjust(inverted=not self.shown.pose.inverted)

    def pan(self, rows: float, columns: float) -> None:
        """Move the image by so many of its pixels."""
        if self.shown:
            row, column = self.shown.pose.centre
            self.adjust(centre=(row - rows, column - columns))

    def nudge(self, down: int, right: int) -> None:
        """Pan by steps of a twentieth of what is in view."""
        if self.shown:
            _, rows, columns = np.array(self.shown.stack.pixels.shape) / (20 * self.shown.pose.zoom)
            self.pan(down * float(rows), right * float(columns))

    def zoom(self, factor: float, about: Point | None = None) -> None:
        """Magnify, while the point `about` stays where it is on screen."""
        if self.shown:
            pose = self.shown.pose
            zoom = min(max(pose.zoom * factor, _ZOOM_RANGE[0]), _ZOOM_RANGE[1])
            (row, column), shrink = about or pose.centre, pose.zoom / zoom
            centre = (row + (pose.centre[0] - row) * shrink, column + (pose.centre[1] - column) * shrink)
            self.adjust(zoom=zoom, centre=centre)

    def reset(self) -> None:
        """Back to the first window, zoom and position, on the same slice."""
        if self.shown:
            first = Pose.first(self.shown.stack, self.shown.presets)
            self.show(
                replace(
                    self.shown, pose=replace(first, index=self.index, crosshair=self.shown.pose.crosshair)
                )
            )


def edge_letters(stack: SliceStack) -> tuple[str, str, str, str] | None:
    """Where the left, top, right and bottom of the screen point in the patient; None without geometry."""
    if stack.affine is None:
        return None
    down, across = stack.affine[:3, 1], stack.affine[:3, 2]
    return _letters(-across), _letters(-down), _letters(across), _letters(down)


def _letters(direction: np.ndarray) -> str:
    unit = direction / np.linalg.norm(direction)
    axes = [axis for axis in np.argsort(-np.abs(unit)) if abs(unit[axis]) >= _SECOND_LETTER_FROM]
    return "".join(("RAS" if unit[axis] > 0 else "LPI")[axis] for axis in axes)
