"""The sheet of keys and gestures, made from the table that binds them."""

from collections.abc import Mapping

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QWidget

from msviewer.ui.commands import GESTURES, IN_PLACE_OF_THE_MOUSE, Menus
from msviewer.ui.widgets import column, label, row

_COLUMNS = (
    ("Mouse", "No mouse", "Image"),
    ("Go", "File", "Worklist"),
    ("Review", "Tools"),
    ("View", "Compare", "Help"),
)


class ShortcutSheet(QDialog):
    """Every command that has a key, by menu."""

    def __init__(self, menus: Menus, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keys and gestures")
        sections = {"Mouse": GESTURES, "No mouse": IN_PLACE_OF_THE_MOUSE} | {
            menu.replace("&", ""): {each.key_text: each.plain_title for each in commands if each.keys}
            for menu, commands in menus.items()
        }
        columns = (column(_grid({title: sections[title] for title in titles}), None) for titles in _COLUMNS)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.close)
        self.setLayout(column(row(*columns, spacing=22), close, margin=20))


def _grid(sections: Mapping[str, Mapping[str, str]]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(10)
    grid.setVerticalSpacing(3)
    for title, keys in sections.items():
        grid.addWidget(label(title, scale=1.1, bold=True), grid.rowCount(), 0)
        for key, meaning in keys.items():
            grid.addWidget(label(key), grid.rowCount(), 0)
            grid.addWidget(label(meaning, "quiet"), grid.rowCount() - 1, 1)
        grid.setRowMinimumHeight(grid.rowCount(), 10)
    return grid
