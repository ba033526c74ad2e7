"""The toolbar, and the row of sliders that appears for the chosen view and overlay."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QToolBar, QWidget

from msviewer.features.glcm import ANGLES
from msviewer.ui.state.display import OVERLAY_TITLES, WAVELET
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import Choice, column, holding, label, refresh_on, row

_BUTTON_WORDS = {
    "sequences": "Sequences",
    "planes": "3 planes",
    "add": "Add",
    "brush": "Brush",
    "erase": "Erase",
    "compare": "Compare",
    "report": "Report",
}


class Toolbar(QToolBar):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(20, 20))
        self._session, self._actions = session, actions
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        modes = {"Original": "original", "CLAHE": "clahe", "Gamma": "gamma"}
        self.mode = Choice("View", modes, lambda mode: session.enhance(mode=mode))
        overlays = {"No overlay": None} | {title: name for name, title in OVERLAY_TITLES.items()}
        self.overlay = Choice("Overlay", overlays, lambda feature: session.overlay(feature=feature), 8)
        self.overlay.view().setMinimumWidth(self.overlay.view().sizeHintForColumn(0) + 24)
        self._add("open_files", "open_folder", "", "window", "ruler", "rectangle", "ellipse", "reset", "")
        self.addWidget(holding(row(self.mode, self.overlay, spacing=4)))
        self._add(
            "side_by_side",
            "outlines",
            "anatomy",
            "",
            "planes",
            "sequences",
            "",
            "add",
            "brush",
            "erase",
            "undo",
        )
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self._add("private", "", "compare", "report")
        self.widgetForAction(actions["report"]).setObjectName("primary")
        refresh_on(self, self._refresh, session.display.changed, session.layout.changed)

    def _add(self, *names: str) -> None:
        """An empty name is a separator."""
        for name in names:
            if not name:
                self.addSeparator()
                continue
            action = self._actions[name]
            self.addAction(action)
            button = self.widgetForAction(action)
            button.setAccessibleName(action.iconText())
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            if name in _BUTTON_WORDS:
                action.setIconText(_BUTTON_WORDS[name])

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Buttons lose their words, from the left, before Report would be pushed out of sight."""
        style = Qt.ToolButtonStyle
        buttons = [self.widgetForAction(self._actions[name]) for name in _BUTTON_WORDS]
        for button in buttons:
            button.setProperty("toolButtonStyle", style.ToolButtonTextBesideIcon)
        for button in buttons[:-1]:
            if self.sizeHint().width() > self.width():
                button.setProperty("toolButtonStyle", style.ToolButtonIconOnly)
        super().resizeEvent(event)

    def _refresh(self) -> None:
        display = self._session.display.value
        self.mode.show_value(display.enhancement.mode)
        self.overlay.show_value(display.overlay.feature)
        for choice in (self.mode, self.overlay):
            choice.setEnabled(self._session.layout.value != "compare")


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
    """Takes no room while there is nothing to adjust."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, enhance, overlay = session, session.enhance, session.overlay
        self.clip = Slider("Clip limit", 1, 10, 0.5, "{:.1f}", lambda value: enhance(clip_limit=value))
        self.tile = Slider("Tile size", 8, 128, 8, "{:.0f} px", lambda value: enhance(tile_size=int(value)))
        self.gamma = Slider("Gamma", 0.2, 3, 0.05, "{:.2f}", lambda value: enhance(gamma=value))
        self.median = Slider("Median", 3, 9, 2, "{:.0f} px", lambda value: enhance(median_size=int(value)))
        self.opacity = Slider(
            "Opacity", 0.05, 1, 0.05, "{:.0%}", lambda value: session.display.update(opacity=value)
        )
        self.window_size = Slider("Window", 3, 21, 2, "{:.0f} px", lambda value: overlay(window=int(value)))
        self.level = Slider("Level", 1, 4, 1, "{:.0f}", lambda value: overlay(level=int(value)))
        angles = {"Mean of four angles": None} | {f"{angle}°": angle for angle in ANGLES}
        self.angle = Choice("Angle", angles, lambda angle: overlay(angle=angle))
        directions = {"All directions": None} | {
            each.title(): each for each in ("horizontal", "vertical", "diagonal")
        }
        self.direction = Choice("Direction", directions, lambda direction: overlay(direction=direction))
        self._view_row = holding(row(self.clip, self.tile, self.gamma, self.median, None))
        self._overlay_row = holding(
            row(self.opacity, self.window_size, self.level, self.angle, self.direction, None)
        )
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # never widens the window
        self.setLayout(column(self._view_row, self._overlay_row, margin=6, spacing=4))
        refresh_on(self, self._refresh, session.display.changed, session.layout.changed)

    def _refresh(self) -> None:
        display = self._session.display.value
        view, overlay = display.enhancement, display.overlay
        wavelet, enhanced = overlay.feature == WAVELET, view.mode != "original" or view.median_size > 1
        self.clip.show_value(view.clip_limit, view.mode == "clahe")
        self.tile.show_value(view.tile_size, view.mode == "clahe")
        self.gamma.show_value(view.gamma, view.mode == "gamma")
        self.median.show_value(view.median_size, view.median_size > 1)
        self.opacity.show_value(display.opacity, True)
        self.window_size.show_value(overlay.window, not wavelet)
        self.level.show_value(overlay.level, wavelet)
        self.angle.show_value(overlay.angle)
        self.angle.setVisible(not wavelet)
        self.direction.show_value(overlay.direction)
        self.direction.setVisible(wavelet)
        self._view_row.setVisible(enhanced)
        self._overlay_row.setVisible(overlay.feature is not None)
        comparing = self._session.layout.value == "compare"  # two visits are only ever shown as they are
        self.setVisible((enhanced or overlay.feature is not None) and not comparing)
