"""Under the table: accept, reject, location or status, traits and note for the chosen rows."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QToolButton, QWidget

from msviewer.lesions.findings import Location
from msviewer.review.terms import TRAIT_LETTERS, Trait, Trend
from msviewer.ui import theme
from msviewer.ui.state.events import Watched
from msviewer.ui.state.reviewing.corrector import Corrector
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.rows import Look
from msviewer.ui.widgets import Choice, Line, button, column, refresh_on, row
from msviewer.words import CTRL

_TRAIT_TITLES = dict(zip(Trait, ("Enhancing", "Black hole", "Vein", "Rim", "Cortical"), strict=True))
_TRAIT_STATES = {
    True: ("\N{CHECK MARK}", "seen"),
    False: ("\N{BALLOT X}", "not seen"),
    None: ("?", "not assessed"),
}


class NoteField(QLineEdit):
    """A note that is saved with each letter, so that none is lost to a crash or put on the next lesion."""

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
    """The line that says what the chosen row is, and the controls that decide on it."""

    def __init__(
        self, finding_list: FindingList, corrector: Corrector, reviewer: Reviewer, private: Watched[bool]
    ) -> None:
        super().__init__()
        self._finding_list = finding_list
        self._reviewer = reviewer
        self._private = private
        self.story = Line()
        self.next = button("Next (N)", lambda: finding_list.step(1))
        self.accept = button("Accept (K)", lambda: corrector.decide(accept=True))
        self.reject = button("Reject (X)", lambda: corrector.decide(accept=False))
        locations = {"Location as found": None} | {each.capitalize(): each for each in Location}
        self.location = Choice("Location", locations, corrector.set_location)
        self.location.setToolTip("Correct its location (Shift+L)")
        self.trend = Choice("Status", {each.capitalize(): each for each in Trend}, corrector.set_trend)
        self.trend.setPlaceholderText("Status")
        self.trend.setToolTip(f"What became of it since the prior ({CTRL}+1 to {CTRL}+5)")
        self.traits = {trait: _trait_button(partial(corrector.cycle_trait, trait)) for trait in Trait}
        self.note = NoteField("Note", corrector.set_note)
        self.note.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        buttons = row(self.next, self.accept, self.reject, None, self.location, self.trend, spacing=4)
        traits = row(*self.traits.values(), spacing=3)
        self.setLayout(column(self.story, buttons, traits, self.note, margin=8, spacing=4))
        refresh_on(self, self._refresh, finding_list.changed, reviewer.changed, private.changed)

    def _refresh(self) -> None:
        finding_list, review = self._finding_list, self._reviewer.review
        chosen = finding_list.chosen
        left = sum(each.status is Look.PROPOSED for each in finding_list.rows)
        if len(finding_list.all_chosen) > 1:
            story = f"{len(finding_list.all_chosen)} are chosen. A decision is on all; {CTRL}+M merges them."
        elif chosen:
            story = f"{chosen.title}: {chosen.story}"
        elif finding_list.reviewed:
            story = "Marked as reviewed."
        elif not (
            finding_list.changes is not None if finding_list.of_changes else review and review.assessed
        ):
            story = ""
        else:
            story = f"{left} to check. Next goes through them." if left else "Nothing is left to check."
        self.story.show_text(story, theme.QUIET)
        self.next.setEnabled(bool(finding_list.rows))
        for control in (self.accept, self.reject, self.location, self.trend):
            control.setEnabled(chosen is not None)
        self.location.setVisible(not finding_list.of_changes)
        self.location.show_value(chosen.location if chosen else None)
        self.trend.setVisible(finding_list.of_changes)
        self.trend.show_value(chosen.trend if chosen else None)
        self._show_traits()
        self.note.setEnabled(review is not None)
        self.note.setPlaceholderText(f"Note on {chosen.title.lower() if chosen else 'the whole scan'} (F2)")
        note = chosen.note if chosen else review.edits.note if review else ""
        self.note.show_note(chosen.title if chosen else None, note, self._private.value)

    def _show_traits(self) -> None:
        item = self._finding_list.chosen_item
        for trait, control in self.traits.items():
            shown = item.shows(trait) if item else None
            sign, words = _TRAIT_STATES[shown]
            by = ", as you said" if item and trait in item.mark.traits else ""
            control.setEnabled(item is not None)
            control.setChecked(bool(shown))
            control.setText(f"{_TRAIT_TITLES[trait]} {sign}" if item else _TRAIT_TITLES[trait])
            control.setAccessibleName(f"{trait.words.capitalize()}: {words}{by}")
            control.setToolTip(f"{control.accessibleName()} (Shift+{TRAIT_LETTERS[trait]})")


def _trait_button(clicked: Callable[[], None]) -> QToolButton:
    made = QToolButton()
    made.setCheckable(True)
    made.setObjectName("trait")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    made.clicked.connect(lambda: clicked())
    return made
