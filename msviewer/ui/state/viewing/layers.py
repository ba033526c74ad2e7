"""Images made from the visible slice, and from its neighbours before the reader scrolls to them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from msviewer.features.overlays import Overlay
from msviewer.imaging.enhance import Enhancement, enhance
from msviewer.imaging.planes import Grid
from msviewer.imaging.windowing import Window
from msviewer.imports import LOADER
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.opening.library import Library, OpenScan
from msviewer.ui.state.viewing.display import Display, describe
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.state.worker import Worker

if TYPE_CHECKING:
    from msviewer.features.white_matter import NormalWhiteMatter

NORMAL_DEVIATIONS, MOST_DEVIATIONS = 2, 4
"""In standard deviations from normal white matter: the usual limit of normal, and the colour bar's end."""

_SLICES_AHEAD = 12
_BUDGET_BYTES = 96 << 20


@dataclass(frozen=True, eq=False)
class Layer:
    """(row, column) values on one slice.

    Attributes:
        scale: the values at the foot and at the top of an overlay's colour bar.
        against: if they are standard deviations from a normal tissue, its name; they are NaN off the brain.
    """

    grid: Grid
    index: int
    values: np.ndarray
    title: str
    scale: Window | None = None
    against: str = ""


def relative_layer(grid: Grid, index: int, deviations: np.ndarray, overlay: Overlay, against: str) -> Layer:
    """A map `against` a normal tissue. Its colour bar rises the way in which lesions differ."""
    scale = Window(0, overlay.kind.sign * MOST_DEVIATIONS)
    return Layer(grid, index, deviations, overlay.kind.title, scale, against)


Maker = Callable[[int], Layer]


class LayerSource:
    """The layers of one recipe. `plan` gives what makes them, or None where the recipe asks for none."""

    def __init__(
        self, worker: Worker, library: Library, viewport: Viewport, plan: Callable[[OpenScan], Maker | None]
    ) -> None:
        self.changed = Event()
        self._worker, self._library, self._viewport, self._plan = worker, library, viewport, plan
        self._scan: OpenScan | None = None
        self._make: Maker | None = None
        self._ready: dict[int, Layer] = {}
        self._outdated: Layer | None = None  # stands in while a slider is dragged, so that nothing flickers
        self._busy = False
        viewport.slice_changed.connect(self._follow)

    @property
    def wanted(self) -> bool:
        return self._make is not None

    @property
    def visible(self) -> Layer | None:
        """The layer of the slice on screen, and never of another."""
        return self.at(self._viewport.index)

    def at(self, index: int) -> Layer | None:
        """None until it is made."""
        layer = self._ready.get(index, self._outdated)
        return layer if layer and self._lies_on(layer, index) and self.wanted else None

    def replan(self) -> None:
        scan = self._scan_on_screen()
        self._outdated = self.visible if scan is self._scan else None
        self._scan, self._ready = scan, {}
        self._make = self._plan(scan) if scan else None
        self._request()

    def _scan_on_screen(self) -> OpenScan | None:
        return self._library.current if self._viewport.view else None

    def _lies_on(self, layer: Layer, index: int) -> bool:
        return self._scan is not None and layer.grid is self._scan.grid and layer.index == index

    def _follow(self) -> None:
        if self._scan_on_screen() is self._scan:
            self._request()
        else:
            self.replan()

    def _request(self) -> None:
        make, here = self._make, self._viewport.index
        if self._busy or make is None or self._scan is None:
            return
        kept = max(_BUDGET_BYTES // self._scan.stack.pixels[0].nbytes // 2, 1)
        self._ready = {index: layer for index, layer in self._ready.items() if abs(index - here) <= kept}
        reach = min(_SLICES_AHEAD, kept)
        near = range(max(here - reach, 0), min(here + reach + 1, len(self._scan.grid)))
        if missing := [index for index in near if index not in self._ready]:
            index = min(missing, key=lambda each: abs(each - here))
            self._busy = True
            self._worker.submit(
                lambda _: _made(make, index), partial(self._arrive, make), self._fail, rank=abs(index - here)
            )

    def _arrive(self, make: Maker, layer: Layer) -> None:
        self._busy = False
        if make is self._make:
            self._ready[layer.index] = layer
        if self._lies_on(layer, self._viewport.index):
            self._outdated = layer
            self.changed.emit()
        self._request()

    def _fail(self, error: Exception) -> None:
        self._busy, self._make = False, None
        self.changed.emit()
        raise error


class Layers:
    """The enhanced image and the texture overlay of the scan on screen."""

    def __init__(
        self,
        worker: Worker,
        library: Library,
        viewport: Viewport,
        display: Watched[Display],
        white_matter: "Watched[NormalWhiteMatter | None]",
    ) -> None:
        self._display, self._planned = display, display.value
        source = partial(LayerSource, worker, library, viewport)
        self.enhanced = source(lambda scan: _enhancer(scan, display.value.enhancement))
        self.overlay = source(lambda scan: _mapper(scan, display.value.overlay, white_matter.value))
        self.changed = Event.any_of(self.enhanced.changed, self.overlay.changed)
        display.changed.connect(self._replan)
        white_matter.changed.connect(self.overlay.replan)

    def _replan(self) -> None:
        before, self._planned = self._planned, self._display.value
        if before.enhancement != self._planned.enhancement:
            self.enhanced.replan()
        if before.overlay != self._planned.overlay:
            self.overlay.replan()


def _made(make: Maker, index: int) -> Layer:
    with LOADER:
        return make(index)


def _enhancer(scan: OpenScan, enhancement: Enhancement) -> Maker | None:
    if not enhancement.changes_image:
        return None

    def make(index: int) -> Layer:
        values = enhance(scan.stack.pixels[index], enhancement, scan.presets.usual.span)
        return Layer(scan.grid, index, values, describe(enhancement))

    return make


def _mapper(scan: OpenScan, overlay: Overlay, white_matter: "NormalWhiteMatter | None") -> Maker | None:
    if overlay.feature is None:
        return None
    if white_matter is None or white_matter.stack is not scan.stack:
        return _whole_image_mapper(scan, overlay)

    def make(index: int) -> Layer:
        return relative_layer(
            scan.grid, index, white_matter.texture(overlay, index), overlay, white_matter.name
        )

    return make


def _whole_image_mapper(scan: OpenScan, overlay: Overlay) -> Maker:
    """For a scan whose brain is not known: the map as it is, in its own units."""
    stack, span, title = scan.stack, scan.presets.wide.span, overlay.kind.title
    middle = len(stack) // 2

    @cache
    def reference() -> tuple[np.ndarray, Window | None]:
        """The middle slice sets the scale, so that a colour means the same on every slice."""
        values = overlay.map_of(stack.pixels[middle], span)
        return values, _scale_of(values)

    def make(index: int) -> Layer:
        values, scale = reference()
        if index != middle:
            values = overlay.map_of(stack.pixels[index], span)
        return Layer(scan.grid, index, values, title, scale or _scale_of(values) or Window(0, 1))

    return make


def _scale_of(values: np.ndarray) -> Window | None:
    """The span of all but the rarest values, or failing that of all; None if they are one."""
    for share in (1, 0):
        low, high = np.percentile(values, (share, 100 - share))
        if high - low > 1e-6 * max(abs(high), 1e-6):
            is_only_rounding = abs(low) < 1e-4 * (high - low)  # the legend would read "2.44e-24"
            return Window(0.0 if is_only_rounding else float(low), float(high))
    return None
