"""Which slice of a grid is looked at, and how. Panes that share a `Viewport` move together."""

from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from msviewer.imaging.planes import Grid
from msviewer.imaging.windowing import Preset, Presets, Window
from msviewer.ui.state.events import Event
from msviewer.ui.state.opening.entries import Entry
from msviewer.ui.state.opening.library import Library, OpenScan

Point = tuple[float, float]
"""(row, column) on a slice, with pixel centres at whole numbers."""

_LEAST_ZOOM, _MOST_ZOOM = 0.25, 40.0
_NUDGES_ACROSS_VIEW = 20
_VOXELS_LOOKED_AT = (16, 64, 128)  # along each axis, to find the head
_AIR_BELOW = 0.2  # of the usual window
_ROOM_FOR_LETTERS = 1.12
_LEAST_WIDTH_SHOWN = 0.6


@dataclass(frozen=True)
class View:
    """One slice of a grid, with the reader's window, zoom and position. It holds no pixels.

    Attributes:
        centre: the point in the middle of the pane.
        head_width: the share of the slice's width that is not air; a narrow pane cuts off the rest.
        inverted: black and white are swapped, against how the file asks to be shown.
        zoom: at 1 the slice fits its pane.
    """

    grid: Grid
    presets: Presets
    index: int
    window: Window
    centre: Point
    head_width: float
    inverted: bool = False
    zoom: float = 1.0
    crosshair: Point | None = None

    @classmethod
    def first(cls, scan: OpenScan, grid: Grid) -> "View":
        """The middle slice, whole, in the usual window."""
        return cls(
            grid=grid,
            presets=scan.presets,
            index=len(grid) // 2,
            window=scan.presets.usual,
            centre=_middle(grid),
            head_width=_head_width(scan, grid),
        )

    def pixel_at(self, point: Point) -> tuple[int, int, int] | None:
        """(slice, row, column) of the pixel under a point; None outside the slice."""
        pixel = (self.index, round(point[0]), round(point[1]))
        return pixel if self.grid.contains(np.array(pixel)) else None


@dataclass(frozen=True)
class Projection:
    """Between a slice and a pane: x = left + column * across, y = top + row * down, in screen pixels."""

    left: float
    top: float
    across: float
    down: float

    @classmethod
    def of(cls, view: View, width: float, height: float) -> "Projection":
        _, rows, columns = view.grid.shape
        _, row_size, column_size = view.grid.spacing_mm or (1.0, 1.0, 1.0)
        fitting_width = max(width, 1) / (columns * column_size * view.head_width)
        fitting_height = max(height, 1) / (rows * row_size)
        scale = view.zoom * min(fitting_width, fitting_height)
        across, down = scale * column_size, scale * row_size
        row, column = view.centre
        return cls(left=width / 2 - column * across, top=height / 2 - row * down, across=across, down=down)

    def to_screen(self, point: Point) -> tuple[float, float]:
        return self.left + point[1] * self.across, self.top + point[0] * self.down

    def to_slice(self, x: float, y: float) -> Point:
        return (y - self.top) / self.down, (x - self.left) / self.across


class Viewport:
    """A `View` that can be changed. Every method does nothing while there is none."""

    def __init__(self) -> None:
        self.view: View | None = None
        self.changed = Event()
        self.slice_changed = Event()  # also when the grid is replaced

    @property
    def index(self) -> int:
        view = self.view  # read once, as workers ask too
        return view.index if view else 0

    def show(self, view: View | None) -> None:
        before, self.view = self.view, view
        same_slice = before and view and before.grid is view.grid and before.index == view.index
        if not same_slice:
            self.slice_changed.emit()
        self.changed.emit()

    def adjust(self, **fields: Any) -> None:
        """Replace some fields of the view."""
        if self.view:
            self.show(replace(self.view, **fields))

    def go_to(self, index: int) -> None:
        if self.view:
            self.adjust(index=min(max(index, 0), len(self.view.grid) - 1))

    def step(self, slices: int) -> None:
        self.go_to(self.index + slices)

    def go_to_last(self) -> None:
        if self.view:
            self.go_to(len(self.view.grid) - 1)

    def reveal(self, index: int, point: Point) -> None:
        """Go to a slice and, if zoomed in, bring a point of it to the middle."""
        self.go_to(index)
        if self.view and self.view.zoom > 1:
            self.adjust(centre=point)

    def use_preset(self, preset: Preset) -> None:
        if self.view:
            self.adjust(window=self.view.presets[preset])

    def drag_window(self, right: float, down: float) -> None:
        if self.view:
            self.adjust(window=self.view.window.dragged(right, down, self.view.presets.usual))

    def invert(self) -> None:
        if self.view:
            self.adjust(inverted=not self.view.inverted)

    def pan(self, rows: float, columns: float) -> None:
        """Move the image by so many of its pixels."""
        if self.view:
            row, column = self.view.centre
            self.adjust(centre=(row - rows, column - columns))

    def nudge(self, down: int, right: int) -> None:
        """Pan by steps of a twentieth of what is in view."""
        if self.view:
            _, rows, columns = self.view.grid.shape
            share = 1 / (_NUDGES_ACROSS_VIEW * self.view.zoom)
            self.pan(down * rows * share, right * columns * share)

    def zoom(self, factor: float, about: Point | None = None) -> None:
        """Magnify, while the point `about` stays where it is on screen."""
        if view := self.view:
            zoom = min(max(view.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM)
            shrink = view.zoom / zoom
            row, column = about or view.centre
            centre = (row + (view.centre[0] - row) * shrink, column + (view.centre[1] - column) * shrink)
            self.adjust(zoom=zoom, centre=centre)

    def reset(self) -> None:
        """Back to the first window, zoom and position, on the same slice."""
        if view := self.view:
            self.adjust(window=view.presets.usual, inverted=False, zoom=1.0, centre=_middle(view.grid))


class MainViewport(Viewport):
    """On the slices of the scan on screen. A scan comes back as the reader left it."""

    def __init__(self, library: Library) -> None:
        super().__init__()
        self._library = library
        self._last_views: WeakKeyDictionary[Entry, View] = WeakKeyDictionary()
        # It is empty in between, so that no listener sees the new slice with the old scan's votes.
        library.current_leaving.connect(self._leave)
        library.current_ready.connect(self._arrive)

    def _leave(self) -> None:
        if self._library.current and self.view:
            self._last_views[self._library.current.entry] = self.view
        self.show(None)

    def _arrive(self) -> None:
        if (scan := self._library.current) is None:
            return
        last = self._last_views.get(scan.entry) or self._last_views.get(scan.entry.glimpse or scan.entry)
        if last and last.grid.shape == scan.grid.shape:
            self.show(replace(last, grid=scan.grid, presets=scan.presets))
        else:
            self.show(View.first(scan, scan.grid))


def _middle(grid: Grid) -> Point:
    _, rows, columns = grid.shape
    return (rows - 1) / 2, (columns - 1) / 2


def _head_width(scan: OpenScan, grid: Grid) -> float:
    steps = np.maximum(np.floor_divide(scan.grid.shape, _VOXELS_LOOKED_AT), 1)
    some_voxels = scan.stack.pixels[:: steps[0], :: steps[1], :: steps[2]]
    head = np.argwhere(some_voxels > scan.presets.usual.part(0, _AIR_BELOW).high) * steps
    if not len(head):
        return 1.0
    columns = scan.grid.indices_on(grid, head)[:, 2]
    width = 2 * np.abs(columns - _middle(grid)[1]).max() * _ROOM_FOR_LETTERS
    return float(np.clip(width / grid.shape[2], _LEAST_WIDTH_SHOWN, 1.0))
