"""The Texture tab: the chosen lesion beside the same place on the other side."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QScrollArea, QWidget

from msviewer.features.overlays import TEXTURE_MAPS
from msviewer.ui import theme
from msviewer.ui.panels.charts import Chart, write
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.reviewing.sides import BothSides, Sides
from msviewer.ui.state.screen.captions import deviations
from msviewer.ui.state.viewing.layers import NORMAL_DEVIATIONS, Layer, relative_layer
from msviewer.ui.state.viewing.viewport import Viewport
from msviewer.ui.views.thumbnail import draw_thumbnail
from msviewer.ui.widgets import column, holding, label, refresh_on
from msviewer.words import UNKNOWN

if TYPE_CHECKING:
    from msviewer.features.other_side import Patch

_ALIGN = Qt.AlignmentFlag
_LESION, _MIRROR = theme.CHOSEN_FINDING, theme.REGION
_GAP = 4


class _Picture(NamedTuple):
    """One of the close views."""

    title: str
    patch: "Patch"
    colour: str
    layer: Layer | None = None


def _mirror_comes_first(sides: BothSides) -> bool:
    """A picture has no known sides, and keeps the order in which they lie on it."""
    if sides.side is None and sides.mirror:
        return bool(np.nonzero(sides.mirror.mask)[1].mean() < np.nonzero(sides.lesion.mask)[1].mean())
    return sides.side == "left"


class SidePictures(Chart):
    """Both places, and then both under the texture map. The patient's right is on the left, as ever."""

    def __init__(self, sides: BothSides, library: Library, viewport: Viewport) -> None:
        super().__init__("The lesion and the other side", 8.2)
        self._scan, self._viewport = library.current, viewport
        assert self._scan is not None
        own, other = {"right": ("R: ", "L: "), "left": ("L: ", "R: ")}.get(sides.side or "", ("", ""))
        plain = [_Picture(f"{own}lesion", sides.lesion, _LESION)]
        if sides.mirror:
            plain.insert(
                0 if _mirror_comes_first(sides) else 1, _Picture(f"{other}other side", sides.mirror, _MIRROR)
            )
        self.pictures = list(plain)
        for picture in plain:
            patch = picture.patch
            layer = relative_layer(self._scan.grid, patch.index, patch.texture, sides.overlay, sides.against)
            self.pictures.append(picture._replace(title=sides.overlay.kind.title, layer=layer))

    def draw(self, painter: QPainter) -> None:
        view, scan = self._viewport.view, self._scan
        if view is None or scan is None or view.grid is not scan.grid:
            return
        view = replace(view, inverted=view.inverted != scan.stack.scan.inverted)
        size = min((self.width() + _GAP) / len(self.pictures) - _GAP, self.height() - self.line)
        painter.setFont(theme.font(0.9))
        for place, (title, patch, colour, layer) in enumerate(self.pictures):
            frame = QRectF(place * (size + _GAP), 0, size, size)
            outline = None if layer else QPen(QColor(colour), 1.0)
            draw_thumbnail(painter, frame, scan.stack.pixels[patch.index], view, patch.mask, outline, layer)
            fitted = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideLeft, int(size))
            write(painter, frame.translated(0, size), _ALIGN.AlignHCenter, fitted, colour)


class SideFigures(Chart):
    """A line for the signal and each map: the lesion as a dot and the other side as a ring, on one axis."""

    _LINES_EACH, _REACH = 1.2, 8.0

    def __init__(self, lesion: Mapping[str, float], mirror: Mapping[str, float]) -> None:
        titles = {name: TEXTURE_MAPS[name].title if name in TEXTURE_MAPS else "Signal" for name in lesion}
        self.figures = {title: (lesion[name], mirror.get(name)) for name, title in titles.items()}
        spoken = (
            f"{title} {_figure(own)}, other side {_figure(other)}"
            for title, (own, other) in self.figures.items()
        )
        super().__init__("; ".join(spoken), self._LINES_EACH * (len(self.figures) + 1))

    def draw(self, painter: QPainter) -> None:
        height, cell = self._LINES_EACH * self.line, self.fontMetrics().horizontalAdvance("Lesion") + 12
        left = max(map(self.fontMetrics().horizontalAdvance, self.figures)) + 14
        right = self.width() - 2 * cell - 8

        def along(value: float) -> float:
            return float(np.interp(value, (-self._REACH, self._REACH), (left, right)))

        def write_pair(lane: QRectF, own: str, other: str) -> None:
            to_right = _ALIGN.AlignVCenter | _ALIGN.AlignRight
            write(painter, lane.adjusted(0, 0, -cell, 0), to_right, own, _LESION)
            write(painter, lane, to_right, other, _MIRROR)

        band = QRectF(
            QPointF(along(-NORMAL_DEVIATIONS), height), QPointF(along(NORMAL_DEVIATIONS), self.height())
        )
        painter.fillRect(band, QColor(theme.LINE))
        write(painter, QRectF(left, 0, right - left, height), _ALIGN.AlignCenter, "normal", theme.QUIET)
        write_pair(QRectF(0, 0, self.width(), height), "Lesion", "Other")
        for place, (title, (own, other)) in enumerate(self.figures.items(), 1):
            lane = QRectF(0, place * height, self.width(), height)
            middle = lane.center().y()
            write(painter, lane, _ALIGN.AlignVCenter, title)
            write_pair(lane, _figure(own), _figure(other))
            painter.fillRect(QRectF(left, middle - 0.5, right - left, 1), QColor(theme.LINE))
            for value, colour, fill in ((other, _MIRROR, "transparent"), (own, _LESION, _LESION)):
                if value is not None:
                    painter.setPen(QPen(QColor(colour), 1.5))
                    painter.setBrush(QColor(fill))
                    painter.drawEllipse(QPointF(along(value), middle), 3.5, 3.5)


def _figure(value: float | None) -> str:
    return UNKNOWN if value is None else deviations(value)


class TexturePanel(QScrollArea):
    """The Texture tab."""

    def __init__(self, sides: Sides, library: Library, viewport: Viewport) -> None:
        super().__init__(widgetResizable=True)
        self.sides, self._library, self._viewport = sides, library, viewport
        self._drawn: BothSides | str = ""
        self.setAccessibleName("Texture of the chosen lesion")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        refresh_on(self, self._refresh, sides.changed)
        refresh_on(self, self.update, viewport.changed, while_=self.isVisible)  # the window and level

    def _refresh(self) -> None:
        shown = self.sides.measured or self.sides.why_none
        if shown != self._drawn:
            self._drawn = shown
            parts = [label(shown, "quiet", wrap=True)] if isinstance(shown, str) else self._parts(shown)
            layout = column(*parts, None, spacing=3)
            layout.setContentsMargins(10, 6, 10, 0)
            self.setWidget(holding(layout))

    def _parts(self, sides: BothSides) -> list[QWidget]:
        lesion, mirror = sides.lesion, sides.mirror
        title = f"{sides.title} on slice {lesion.index + 1}"
        if mirror:
            elsewhere = "" if mirror.index == lesion.index else f" on slice {mirror.index + 1}"
            title += f", and its mirror image{elsewhere}"
        parts: list[QWidget] = [label(title, bold=True, wrap=True)]
        if sides.caveat:
            parts.append(label(sides.caveat, "warning", wrap=True))
        parts.append(SidePictures(sides, self._library, self._viewport))
        if not lesion.deviations:
            return [*parts, label("It lies mostly outside brain tissue, and is not measured.", wrap=True)]
        unit = label(f"In standard deviations from this scan's normal {sides.against}", "quiet", wrap=True)
        return [*parts, SideFigures(lesion.deviations, mirror.deviations if mirror else {}), unit]
