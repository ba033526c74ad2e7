"""Strips above the image that say what is shown beside the scan: its prior, or its other sequences."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from msviewer.methods.comparison import WrongOrder
from msviewer.scans import ScanError
from msviewer.ui.state import captions, visits
from msviewer.ui.state.library import Entry
from msviewer.ui.state.sequences import PLACES
from msviewer.ui.state.session import Session
from msviewer.ui.widgets import Choice, button, column, holding, label, refresh_on, row

_MODES = {
    "beside": ("Side by side", ""),
    "flicker": ("Flicker", "Prior and current in turn (J)"),
    "subtraction": ("Subtraction", "Current minus prior (Shift+J)"),
}


class CompareBar(QWidget):
    """First it asks which scan is the prior, or says why the pair was stopped; then it offers the views."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, follow_up = session, session.follow_up
        self.prior = Choice("Prior scan", {}, lambda entry: self._choose(entry, follow_up.current), 12)
        self.current = Choice("Current scan", {}, lambda entry: self._choose(follow_up.prior, entry), 12)
        self.swap = button("\N{LEFT RIGHT ARROW} Swap", follow_up.swap)
        self.start = button("Compare", lambda: follow_up.start(follow_up.can_vouch), primary=True)
        self.dismiss = button("Not now", follow_up.dismiss)
        self.question, self.stop = label(wrap=True), label(tone="warning", wrap=True)
        self.modes = {mode: self._mode_button(mode) for mode in _MODES}
        asking = row(self.question, self.stop, self.start, self.dismiss)
        for words in (self.question, self.stop):
            asking.setStretchFactor(words, 1)
        self._asking = holding(asking)
        self._viewing = holding(row(*self.modes.values(), spacing=2))
        pair = row(label("Prior", "quiet"), self.prior, self.swap, label("Current", "quiet"), self.current)
        for choice in (self.prior, self.current):
            pair.setStretchFactor(choice, 1)
        pair.addWidget(self._viewing)
        self.setLayout(column(holding(column(pair, self._asking, margin=5, spacing=5), "bar")))
        refresh_on(
            self,
            self._refresh,
            follow_up.changed,
            follow_up.mode.changed,
            session.layout.changed,
            session.library.entries_changed,
            session.private.changed,
        )

    def _mode_button(self, mode: str) -> QToolButton:
        made = QToolButton()
        made.setText(_MODES[mode][0])
        made.setToolTip(_MODES[mode][1])
        made.setCheckable(True)
        made.setAutoExclusive(True)
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        made.clicked.connect(lambda: self._session.follow_up.mode.set(mode))
        return made

    def _choose(self, prior: Entry | None, current: Entry | None) -> None:
        follow_up = self._session.follow_up
        if prior is current:
            follow_up.swap()
        elif (prior, current) != (follow_up.prior, follow_up.current):
            follow_up.set_pair(prior, current)

    def _refresh(self) -> None:
        session, follow_up = self._session, self._session.follow_up
        private, stop = session.private.value, follow_up.stop
        self.setVisible(follow_up.asking or session.layout.value == "compare")
        if self.isHidden():
            return
        volumes = visits.volumes(session.library.entries)
        options = [(captions.visit_title(entry, private), entry) for entry in volumes]
        for choice, chosen in ((self.prior, follow_up.prior), (self.current, follow_up.current)):
            choice.offer([("Choose…", None)] * (chosen not in volumes) + options, chosen)
        self._asking.setVisible(follow_up.asking)
        self._viewing.setVisible(not follow_up.asking)
        self.modes[follow_up.mode.value].setChecked(True)
        paired = bool(follow_up.prior and follow_up.current)
        self.question.setText(
            "Are these one patient's scans, with the earlier one as the prior?"
            if paired
            else "Choose the prior scan above, or drop it on the window."
        )
        self.question.setVisible(stop is None)
        hidden = private and isinstance(stop, ScanError)
        self.stop.setText("The prior scan could not be opened." if hidden else f"Not compared. {stop}")
        self.stop.setVisible(stop is not None)
        self.start.setText(
            "It is one patient: compare" if follow_up.can_vouch else "Try again" if stop else "Compare"
        )
        self.start.setVisible(paired and not isinstance(stop, WrongOrder))
        self.swap.setEnabled(paired)


class SequenceBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, sequences = session, session.sequences
        self.choices = [
            Choice(f"Sequence {place + 2}", {}, partial(sequences.choose, place), 12)
            for place in range(PLACES)
        ]
        line = row(label("Beside it", "quiet"), margin=5)
        for choice in self.choices:
            line.addWidget(choice, 1)
        self.setLayout(column(holding(line, "bar")))
        refresh_on(self, self._refresh, sequences.changed, session.layout.changed, session.private.changed)

    def _refresh(self) -> None:
        session = self._session
        self.setVisible(session.layout.value == "sequences")
        offered = [] if self.isHidden() else session.sequences.offered
        options = [(captions.scan_title(entry, session.private.value), entry) for entry in offered]
        for place, (choice, chosen) in enumerate(zip(self.choices, session.sequences.chosen, strict=True)):
            choice.offer([("Nothing", None), *options], chosen)
            choice.setVisible(place < len(options) or chosen is not None)
