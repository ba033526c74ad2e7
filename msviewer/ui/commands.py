"""What a key or a menu item is. `menus` lists them all."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from msviewer.ui import theme
from msviewer.words import CTRL

HIDE_OVERLAYS_KEY = "Space"
GESTURES = {
    "Wheel": "Slice",
    "Left drag": "Window and level",
    "Click": "Choose a lesion",
    f"{CTRL}+click": "Choose several",
    "Middle drag": "Pan",
    "Right drag": "Zoom",
    f"{CTRL}+wheel": "Zoom",
    "Shift+move": "Crosshair",
    "Double click": "Fill the window",
    f"Hold {HIDE_OVERLAYS_KEY}": "Hide every overlay",
}
IN_PLACE_OF_THE_MOUSE = {
    f"{CTRL}+arrow": "Move the crosshair; sort a table",
    f"{CTRL}+Shift+arrow": "Move it ten pixels",
    "Enter": "Press the tool there; let go",
}


@dataclass(frozen=True)
class Command:
    """One thing that the reader can ask for.

    Attributes:
        title: with `&` before the letter that picks it in its menu.
        keys: parted by spaces; the first is the one shown.
        is_on: for a command that is ticked or not.
        yields: its key is left to a list, slider or text field that has the focus.
        starts_group: a line is drawn above it in the menu.
        repeats: it runs again and again while its key is held.
    """

    name: str
    title: str
    keys: str
    run: Callable[[], object]
    is_on: Callable[[], bool] | None = None
    icon: str = ""
    yields: bool = False
    starts_group: bool = False
    needs_scan: bool = True
    can_run: Callable[[], bool] | None = None
    repeats: bool = True

    @property
    def plain_title(self) -> str:
        return self.title.replace("&", "").rstrip("…")

    @property
    def key_text(self) -> str:
        """Its first key, as this system writes it."""
        first = self.keys.partition(" ")[0]
        return QKeySequence(first).toString(QKeySequence.SequenceFormat.NativeText)


Menus = Mapping[str, list[Command]]
"""The commands of each menu, by its title."""


def make_action(command: Command, parent: QObject, run: Callable[[Command], None]) -> QAction:
    action = QAction(command.title, parent)
    if command.yields:
        action.setText(f"{command.title}\t{command.key_text}")
    else:
        action.setShortcuts([QKeySequence(key) for key in _system_keys(command)])
    if command.icon:
        action.setIcon(theme.icon(command.icon))
        action.setIconVisibleInMenu(False)
    action.setToolTip(f"{command.plain_title} ({command.key_text})" if command.keys else command.plain_title)
    action.setAutoRepeat(command.repeats)
    action.setCheckable(command.is_on is not None)
    action.triggered.connect(lambda: run(command))
    return action


def _system_keys(command: Command) -> list[str]:
    """Qt itself reads Ctrl as Cmd on a Mac, but there the key that is called "delete" is Backspace."""
    keys = command.keys.split()
    return [*keys, "Backspace"] if sys.platform == "darwin" and "Del" in keys else keys
