"""The toolbar."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from msviewer.imaging.enhance import Mode
from msviewer.ui.panels.overlay_choice import OverlayChoice
from msviewer.ui.state.events import Watched
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.viewing.display import DisplayOptions
from msviewer.ui.widgets import Choice, holding, refresh_on, row

_BUTTON_WORDS = {
    "sequences": "Sequences",
    "planes": "3 planes",
    "add": "Add",
    "brush": "Brush",
    "erase": "Erase",
    "gallery": "Gallery",
    "compare": "Compare",
    "report": "Report",
}


class Toolbar(QToolBar):
    """The commonest commands as buttons, with the choice of enhancement and overlay."""

    def __init__(
        self, actions: Mapping[str, QAction], display: DisplayOptions, layout: Watched[Layout]
    ) -> None:
        super().__init__("Toolbar", movable=False, iconSize=QSize(20, 20))
        self._actions, self._display, self._layout = actions, display, layout
        self.setObjectName("toolbar")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        modes = {"Original": Mode.ORIGINAL, "CLAHE": Mode.CLAHE, "Gamma": Mode.GAMMA}
        self.mode = Choice("View", modes, lambda mode: display.enhance(mode=mode))
        self.overlay = OverlayChoice(display)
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
            "split",
            "undo",
        )
        spacer = QWidget()
        spacer.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(spacer)
        self._add("private", "", "gallery", "compare", "report")
        self.widgetForAction(actions["report"]).setObjectName("primary")
        refresh_on(self, self._refresh, display.changed, layout.changed)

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
        display = self._display.value
        self.mode.show_value(display.enhancement.mode)
        self.overlay.show_value(display.overlay.feature)
        for choice in (self.mode, self.overlay):
            choice.setEnabled(self._layout.value is not Layout.COMPARE)
