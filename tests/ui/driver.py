"""Uses the window as a reader does, with real events."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from msviewer.ui.dialogs.questions import Question
from msviewer.ui.widgets import Line

LEFT, MIDDLE, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton, Qt.MouseButton.RightButton
NO_BUTTON, NO_KEY = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier


_PATIENCE_MS = 120_000


def _cells(table):
    model = table.model()
    columns = range(model.columnCount())
    return [[model.index(row, at).data() for at in columns] for row in range(model.rowCount())]


class Driver:
    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.parts = qtbot, window, window.parts
        self.view = window.stage.view
        window.resize(1366, 768)
        window.show()
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)

    @property
    def shown(self):
        return self.parts.viewport.view

    @property
    def votes(self):
        return {voter: card.vote for voter, card in self.window.findings.votes.votes.cards.items()}

    @property
    def corners(self):
        return [line for corner in self.view.scene_shown.corners for line in corner]

    @property
    def list_lines(self):
        model = self.window.scan_list.model()
        return [model.index(row).data() for row in range(model.rowCount())]

    def table(self):
        """The lesions, without the column of the reader's decisions."""
        return [row[:-1] for row in _cells(self.window.findings.lesions.table)]

    def decisions(self):
        return {row[0]: row[-1] for row in _cells(self.window.findings.lesions.table)}

    def statuses(self):
        """The comparison's table, by the lesion's number."""
        return {row[0]: row[3] for row in _cells(self.window.findings.changes.table)}

    def changes(self):
        """The comparison's rows but for the stable lesions."""
        return [row for row in _cells(self.window.findings.changes.table) if row[3] != "Stable"]

    def sign(self, name="A. Reader"):
        """In the report's dialog, which is open."""
        text = self.window.reports.dialog.text
        text.reader.clear()
        QTest.keyClicks(text.reader, name)
        self.push(text.sign)

    def question(self):
        (asked,) = (each for each in self.window.findChildren(Question) if each.isVisible())
        return asked

    def push(self, button):
        assert button.isVisible()
        assert button.isEnabled()
        self.click(button, QPoint(7, button.height() // 2))
        self.settle()

    def come_to_front(self):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)

    def type(self, text):
        for letter in text:
            QTest.keyClick(self.window.windowHandle(), letter)
        self.flush()

    def open_report(self, folder, *ticked):
        self.press("Ctrl+P")
        dialog = self.window.reports.dialog
        dialog.folder.setText(str(folder))
        for title in ticked:
            self.push(dialog.formats[title])
        return dialog

    def words(self, within=None):
        labels = (
            each for each in (within or self.window).findChildren(QWidget) if isinstance(each, QLabel | Line)
        )
        return "\n".join(label.text() for label in labels if label.isVisible())

    def flush(self):
        """A change refreshes a widget, which repaints, which may start work: each takes one turn."""
        for _ in range(6):
            QApplication.processEvents()

    def wait(self, until):
        self.qtbot.waitUntil(lambda: (self.flush(), bool(until()))[1], timeout=_PATIENCE_MS)
        self.flush()

    def settle(self):
        parts = self.parts
        self.wait(lambda: parts.workers.idle and (parts.painted.value or not parts.library.current))

    def drop(self, *paths, settle=True):
        """On the window's own surface, at the image, so that Qt chooses the widget that takes it."""
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        self.drop_data(mime, settle)

    def drop_data(self, mime, settle=True):
        place, actions = (
            QPointF(self.window.rect().center()),
            Qt.DropAction.CopyAction | Qt.DropAction.MoveAction,
        )
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(place, actions, mime, LEFT, NO_KEY)
            QApplication.sendEvent(self.window.windowHandle(), event)
        assert event.dropAction() == Qt.DropAction.CopyAction
        if settle:
            self.settle()

    def press(self, *keys):
        for key in keys:
            pressed = QKeySequence(key)[0]
            QTest.keyClick(self.window.windowHandle(), pressed.key(), pressed.keyboardModifiers())
            self.flush()

    def choose(self, choice, text):
        choice.showPopup()
        choice.view().setCurrentIndex(choice.model().index(choice.findText(text), 0))
        QTest.keyClick(choice.view(), Qt.Key.Key_Return)
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.settle()

    def at(self, row, column, view=None):
        return QPointF(*(view or self.view).projection.to_screen((row, column)))

    def wheel(self, notches, place=None, modifiers=NO_KEY, view=None):
        place, turn = place or QPointF(100, 100), QPoint(0, round(120 * notches))
        event = QWheelEvent(place, place, QPoint(), turn, NO_BUTTON, modifiers, Qt.NoScrollPhase, False)
        QApplication.sendEvent((view or self.view).viewport(), event)
        self.flush()

    def move(self, place, buttons=NO_BUTTON, modifiers=NO_KEY, view=None):
        event = QMouseEvent(QMouseEvent.Type.MouseMove, place, place, NO_BUTTON, buttons, modifiers)
        QApplication.sendEvent((view or self.view).viewport(), event)
        self.flush()

    def drag(self, button, start, end, view=None):
        view = view or self.view
        QTest.mousePress(view.viewport(), button, pos=start.toPoint())
        self.move((start + end) / 2, button, view=view)
        self.move(end, button, view=view)
        QTest.mouseRelease(view.viewport(), button, pos=end.toPoint())
        self.flush()

    def click(self, widget, place, modifiers=NO_KEY):
        QTest.mouseClick(widget, LEFT, modifiers, pos=QPointF(place).toPoint())
        self.flush()

    def screen(self, view=None):
        """(y, x, RGB) of what a view shows."""
        image = (view or self.view).grab().toImage().convertToFormat(QImage.Format.Format_RGBA8888)
        pixels = np.array(image.constBits()).reshape(image.height(), image.width(), 4)
        return pixels[..., :3].astype(int)
