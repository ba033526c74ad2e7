"""The rows of sliders that appear above the image for the chosen enhancement and overlay."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from msviewer.features.glcm import ANGLES
from msviewer.features.overlays import WAVELET
from msviewer.imaging.enhance import Mode
from msviewer.ui import theme
from msviewer.ui.state.analysing.yardstick import Yardstick
from msviewer.ui.state.events import Watched
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.viewing.display import DisplayOptions
from msviewer.ui.widgets import Choice, Line, column, holding, label, refresh_on, row


class Slider(QWidget):
    """A named slider from `lowest` to `highest` in whole `step`s, with its value beside it."""

    def __init__(
        self,
        name: str,
        lowest: float,
        highest: float,
        step: float,
        form: str,
        moved: Callable[[float], object],
    ) -> None:
        super().__init__()
        self._lowest, self._step, self._form = lowest, step, form
        self.slider, self._figure = QSlider(Qt.Orientation.Horizontal), label()
        self.slider.setRange(0, round((highest - lowest) / step))
        self.slider.setPageStep(2)
        self.slider.setAccessibleName(name)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setMinimumWidth(36)
        self.slider.setMaximumWidth(110)
        self.slider.valueChanged.connect(lambda steps: moved(round(lowest + steps * step, 4)))
        self._figure.setFixedWidth(self.fontMetrics().horizontalAdvance("000 px") + 8)
        title = label(name, "quiet")
        title.setFixedWidth(self.fontMetrics().horizontalAdvance("Clip limit") + 2)
        self.setLayout(row(title, self.slider, self._figure))

    def show_value(self, value: float, visible: bool) -> None:
        self.slider.blockSignals(True)
        self.slider.setValue(round((value - self._lowest) / self._step))
        self.slider.blockSignals(False)
        self._figure.setText(self._form.format(value))
        self.setVisible(visible)


class Adjustments(QWidget):
    """The sliders. They take no room while there is nothing to adjust."""

    def __init__(self, display: DisplayOptions, layout: Watched[Layout], yardstick: Yardstick) -> None:
        super().__init__()
        self._display, self._layout, self._yardstick = display, layout, yardstick
        enhance, overlay = display.enhance, display.set_overlay
        self.clip = Slider("Clip limit", 1, 10, 0.5, "{:.1f}", lambda value: enhance(clip_limit=value))
        self.tile = Slider("Tile size", 8, 128, 8, "{:.0f} px", lambda value: enhance(tile_size=int(value)))
        self.gamma = Slider("Gamma", 0.2, 3, 0.05, "{:.2f}", lambda value: enhance(gamma=value))
        self.median = Slider("Median", 3, 9, 2, "{:.0f} px", lambda value: enhance(median_size=int(value)))
        self.opacity = Slider("Opacity", 0.05, 1, 0.05, "{:.0%}", lambda value: display.update(opacity=value))
        self.window_size = Slider("Window", 3, 21, 2, "{:.0f} px", lambda value: overlay(window=int(value)))
        self.level = Slider("Level", 1, 4, 1, "{:.0f}", lambda value: overlay(level=int(value)))
        angles = {"Mean of four angles": None} | {f"{angle}°": angle for angle in ANGLES}
        self.angle = Choice("Angle", angles, lambda angle: overlay(angle=angle))
        directions = {"All directions": None} | {
            each.title(): each for each in ("horizontal", "vertical", "diagonal")
        }
        self.direction = Choice("Direction", directions, lambda direction: overlay(direction=direction))
        self._view_row = holding(row(self.clip, self.tile, self.gamma, self.median, None))
        self.meaning = Line()
        settings = row(self.opacity, self.window_size, self.level, self.angle, self.direction, None)
        self._overlay_row = holding(column(settings, self.meaning, spacing=4))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # never widens the window
        self.setLayout(column(self._view_row, self._overlay_row, margin=6, spacing=4))
        refresh_on(self, self._refresh, display.changed, layout.changed, yardstick.changed)

    def _refresh(self) -> None:
        display = self._display.value
        view, overlay = display.enhancement, display.overlay
        wavelet, enhanced = overlay.feature == WAVELET, view.changes_image
        self.clip.show_value(view.clip_limit, view.mode is Mode.CLAHE)
        self.tile.show_value(view.tile_size, view.mode is Mode.CLAHE)
        self.gamma.show_value(view.gamma, view.mode is Mode.GAMMA)
        self.median.show_value(view.median_size, view.filters)
        self.opacity.show_value(display.opacity, True)
        self.window_size.show_value(overlay.window, not wavelet)
        self.level.show_value(overlay.level, wavelet)
        self.angle.show_value(overlay.angle)
        self.angle.setVisible(not wavelet)
        self.direction.show_value(overlay.direction)
        self.direction.setVisible(wavelet)
        self._view_row.setVisible(enhanced)
        self._overlay_row.setVisible(overlay.feature is not None)
        if overlay.feature:
            self._show_meaning(overlay.kind.shows)
        comparing = self._layout.value is Layout.COMPARE  # two visits are only ever shown as they are
        self.setVisible((enhanced or overlay.feature is not None) and not comparing)

    def _show_meaning(self, shows: str) -> None:
        if (normal := self._yardstick.white_matter.value) is None:
            meaning = f"Whole image, not scaled to white matter: {self._yardstick.why_none}."
            colour = theme.WARNING
        elif self._layout.value is Layout.PLANES:
            meaning, colour = f"{shows}. On the scan's own slices only.", theme.QUIET
        else:
            meaning, colour = f"{shows}, in SD from this scan's normal {normal.name}.", theme.QUIET
        self.meaning.show_text(meaning, colour)
