"""Strips above the image: what went wrong, and what the reader must know about this scan."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from msviewer.remarks import ABOUT_A_CAPTURE, sentences
from msviewer.ui.state.events import Watched
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.widgets import button, column, holding, label, plain_tooltip, refresh_on, row

_LINES_SHOWN = 3
_LINES_IN_TOOLTIP = 30


class NoticeBar(QWidget):
    """From the top: a failed save, mass-like lesions and unseen parts, problems, and the file's warnings.

    Only the problems can be dismissed; the rest stay for as long as they hold. What is said of one scan goes
    while it is `out_of_sight`, or it would seem to be said of the worklist or the contact sheet.
    """

    def __init__(
        self,
        notices: Notices,
        library: Library,
        reviewer: Reviewer,
        private: Watched[bool],
        out_of_sight: Watched[bool],
    ) -> None:
        super().__init__()
        self._notices = notices
        self._library = library
        self._reviewer = reviewer
        self._private = private
        self._out_of_sight = out_of_sight
        self.problems, self.warnings = label(tone="warning", wrap=True), label(tone="warning", wrap=True)
        self.dismiss = QToolButton()
        self.dismiss.setText("Dismiss")
        self.dismiss.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.dismiss.clicked.connect(notices.clear)
        self._strips = {
            self.problems: holding(row(self.problems, self.dismiss, margin=6), "notice"),
            self.warnings: holding(row(self.warnings, margin=6), "notice"),
        }
        self.unsaved = label(bold=True, wrap=True)
        self.retry = button("Try again", reviewer.save_again)
        failure = row(self.unsaved, self.retry, margin=6)
        failure.setStretchFactor(self.unsaved, 1)
        self._failure = holding(failure, "failure")
        self.alerts = label(tone="warning", bold=True, wrap=True)
        self._alerts_strip = holding(row(self.alerts, margin=6), "notice")
        self.setLayout(column(self._failure, self._alerts_strip, *self._strips.values(), spacing=1))
        refresh_on(
            self,
            self._refresh,
            notices.changed,
            library.current_changed,
            private.changed,
            reviewer.changed,
            out_of_sight.changed,
        )

    def _refresh(self) -> None:
        private, scan, editor = self._private.value, self._library.current, self._reviewer.editor
        of_file = scan.stack.scan.warnings if scan else ()
        notices = (notice for notice in self._notices.items if notice.text not in of_file)
        problems = [notice.anonymous if private else notice.text for notice in notices]
        alerts = self._reviewer.alerts
        # The capture bar shows on a map what these say in figures.
        untold = (each for each in of_file if each not in alerts and each.kind not in ABOUT_A_CAPTURE)
        warnings = sentences(untold, private)
        if editor and editor.problem:
            warnings.insert(0, editor.problem)
        if self._out_of_sight.value:
            alerts, warnings = [], []
        self.alerts.setText("\n".join(alerts))
        self._alerts_strip.setVisible(bool(self.alerts.text()))
        self.unsaved.setText(self._reviewer.save_failure)
        self._failure.setVisible(bool(self._reviewer.save_failure))
        for (text, strip), lines in zip(self._strips.items(), (problems, warnings), strict=True):
            text.setText(_first(lines, _LINES_SHOWN))
            text.setToolTip(
                plain_tooltip(_first(lines, _LINES_IN_TOOLTIP)) if len(lines) > _LINES_SHOWN else ""
            )
            strip.setVisible(bool(lines))


def _first(lines: Sequence[str], count: int) -> str:
    more = f"  (And {len(lines) - count:,} more.)" if len(lines) > count else ""
    return "\n".join(lines[:count]) + more
