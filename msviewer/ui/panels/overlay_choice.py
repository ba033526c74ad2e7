"""The drop-down of overlays, the best first, each with a line on what it shows."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from msviewer.features.overlays import TEXTURE_MAPS
from msviewer.ui import theme
from msviewer.ui.state.viewing.display import DisplayOptions
from msviewer.ui.widgets import Choice

Index = QModelIndex | QPersistentModelIndex
_SHOWS = Qt.ItemDataRole.AccessibleDescriptionRole
_ACROSS, _DOWN = 8, 4  # the margins of an entry


class OverlayChoice(Choice):
    """It sets the display's overlay."""

    def __init__(self, display: DisplayOptions) -> None:
        options = {"No overlay": None} | {kind.title: name for name, kind in TEXTURE_MAPS.items()}
        super().__init__("Overlay", options, lambda feature: display.set_overlay(feature=feature), 9)
        self.setToolTip("Texture maps, the best at telling lesion from normal white matter first")
        for place, kind in enumerate(TEXTURE_MAPS.values(), 1):
            self.setItemData(place, kind.shows, _SHOWS)
        self.setItemDelegate(_TwoLines(self))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0))
        super().showPopup()


class _TwoLines(QStyledItemDelegate):
    """An entry's title, over what it shows."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = filter(None, (index.data(), index.data(_SHOWS)))
        return option.fontMetrics.size(0, "\n".join(lines)) + QSize(2 * _ACROSS, 2 * _DOWN)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        is_chosen = option.state & QStyle.StateFlag.State_Selected
        painter.fillRect(option.rect, QColor(theme.SELECTED if is_chosen else theme.RAISED))
        area = option.rect.adjusted(_ACROSS, _DOWN, 0, -_DOWN)
        painter.setPen(QColor(theme.TEXT))
        painter.drawText(area, Qt.AlignmentFlag.AlignTop, index.data())
        painter.setPen(QColor(theme.QUIET))
        painter.drawText(area, Qt.AlignmentFlag.AlignBottom, index.data(_SHOWS) or "")
