"""Under the table: accept, reject, location and note for the chosen row."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from msviewer.lesions.findings import Location
from msviewer.ui import theme
from msviewer.ui.state.rows import PROPOSED
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import Choice, Line, button, column, refresh_on, row


class NoteField(QLineEdit):
    """Saved with each letter, so that no note is lost to a crash or put on the next lesion."""

    finished = Signal()

    def __init__(self, name: str, typed: Callable[[str, bool], None]) -> None:
        super().__init__()
        self._typed, self._continued = typed, False
        self._subject: object = None
        self._hidden = False
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # or a dropped scan would be typed in as its path
        self.textEdited.connect(self._save)

    def show_note(self, subject: object, note: str, hidden: bool) -> None:
        """A note may name the patient, so it is `hidden` with their details until it is edited."""
        self._continued &= subject == self._subject
        self._subject = subject
        if note != self.text():
            self.setText(note)
            self.setCursorPosition(0)
        modes = QLineEdit.EchoMode
        self._hidden = hidden
        self.setEchoMode(modes.Password if hidden and not self.hasFocus() else modes.Normal)

    def _save(self, text: str) -> None:
        continued, self._continued = self._continued, True
        self._typed(text, continued)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._continued = False
        self.setEchoMode(QLineEdit.EchoMode.Normal)
        super().focusInEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        QTimer.singleShot(0, self, lambda: self.show_note(self._subject, self.text(), self._hidden))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finished.emit()
        else:
            super().keyPressEvent(event)


class DecisionBar(QWidget):
    def __init__(self, session: Session, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._session = session
        self.story = Line()
        self.next = button("Next (N)", actions["next_lesion"].trigger)
        self.accept = button("Accept (K)", actions["accept"].trigger)
        self.reject = button("Reject (X)", actions["reject"].trigger)
        locations = {"As measured": None} | {each.capitalize(): each for each in Location}
        self.location = Choice("Location", locations, session.corrector.set_location)
        self.location.setToolTip("Correct its location (Shift+L)")
        self.note = NoteField("Note", session.corrector.set_note)
        self.note.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        buttons = row(self.next, self.accept, self.reject, None, self.location, spacing=4)
        self.setLayout(column(self.story, buttons, self.note, margin=8, spacing=5))
        refresh_on(
            self, self._refresh, session.worklist.changed, session.reviewer.changed, session.private.changed
        )

    def _refresh(self) -> None:
        worklist, review = self._session.worklist, self._session.reviewer.review
        chosen, left = worklist.chosen, sum(each.status == PROPOSED for each in worklist.rows)
        if chosen:
            story = f"{chosen.title}: {chosen.story}"
        elif worklist.reviewed:
            story = "Marked as reviewed."
        elif not (worklist.changes is not None if worklist.of_changes else review and review.assessed):
            story = ""
        else:
            story = f"{left} to check. Next goes through them." if left else "Nothing is left to check."
        self.story.show_text(story, theme.QUIET)
        self.next.setEnabled(bool(worklist.rows))
        for control in (self.accept, self.reject, self.location):
            control.setEnabled(chosen is not None)
        self.location.setVisible(not worklist.of_changes)
        self.location.show_value(chosen.location if chosen else None)
        self.note.setEnabled(review is not None)
        self.note.setPlaceholderText(f"Note on {chosen.title.lower() if chosen else 'the whole scan'} (F2)")
        note = chosen.note if chosen else review.edits.note if review else ""
        self.note.show_note(chosen.title if chosen else None, note, self._session.private.value)
