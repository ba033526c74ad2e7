"""The worklist as the window's home."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton, QStatusBar, QToolButton, QWidget

from msviewer.scans.files import printable
from msviewer.ui import theme
from msviewer.ui.state.events import Watched
from msviewer.ui.state.worklist.ahead import Ahead
from msviewer.ui.state.worklist.intake import Intake
from msviewer.ui.state.worklist.study_list import StudyList
from msviewer.ui.state.worklist.study_opener import StudyOpener
from msviewer.ui.widgets import Line, button, column, holding, label, plain_tooltip, refresh_on, row
from msviewer.ui.worklist.dialogs import WorklistDialogs
from msviewer.ui.worklist.table import WorklistTable, without_details
from msviewer.words import CTRL, counted
from msviewer.worklist.rows import Row, StudyStatus

_POLL_MS = 2000
_SEARCH_LETTERS = 38
_MOST_PROBLEMS_NAMED = 10
_TABLE_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter)


class Home(QWidget):
    """The search and the buttons, the table, and below it the chosen study and the work in hand."""

    def __init__(
        self,
        studies: StudyList,
        intake: Intake,
        opener: StudyOpener,
        ahead: Ahead,
        dialogs: WorklistDialogs,
        private: Watched[bool],
    ) -> None:
        super().__init__()
        self._studies, self._intake, self._opener, self._ahead = studies, intake, opener, ahead
        self._dialogs, self._private = dialogs, private
        self.table = WorklistTable(studies)
        self.search = QLineEdit(
            placeholderText=f"Search name, ID, date or status ({CTRL}+F)", clearButtonEnabled=True
        )
        self.buttons = {
            "next": button("Next unread (F8)", opener.open_next_unread, primary=True),
            "add": button("Add a folder…", dialogs.add_folder),
            "watch": button("Watch a folder…", dialogs.watch_folder),
            "open": button("Open", self._open_chosen),
            "retry": button("Try again", self._retry_chosen),
            "forget": button("Forget…", self._forget_chosen),
        }
        self._about_study, self._notes, self._totals = Line(), label(tone="warning", wrap=True), Line()
        self._about_folders = Line(right=True)
        self._lay_out()

        self.search.textChanged.connect(studies.search)
        self.search.installEventFilter(self)
        find = QShortcut(QKeySequence("Ctrl+F"), self)
        find.activated.connect(self._start_search)
        self.table.opened.connect(self._open_chosen)
        self.table.deleted.connect(self._forget_chosen)
        self.table.chosen_changed.connect(self._show_chosen)
        refresh_on(
            self,
            self._refresh,
            studies.changed,
            intake.changed,
            ahead.changed,
            private.changed,
            while_=self.isVisible,
        )
        self.timer = QTimer(self, interval=_POLL_MS)
        for poll in (studies.poll, intake.poll, ahead.poll):
            self.timer.timeout.connect(poll)
        self.timer.start()
        studies.poll()

    def add_button(self, extra: QPushButton) -> None:
        """Put another source of studies beside the buttons that add them."""
        self._top.addWidget(extra)

    def step_back(self) -> None:
        """Clear the search or, if there is none, go back to the open scan."""
        if self.search.text() or self.search.hasFocus():
            self.search.clear()
            self.table.setFocus()
        else:
            self._opener.leave_list()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()
        if not event.spontaneous():
            self.table.choose(self._opener.last)
            self.table.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The arrows and Enter work on the table while a search is typed."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in _TABLE_KEYS
        ):
            self._refresh()
            QApplication.sendEvent(self.table, event)
            return True
        return False

    def _lay_out(self) -> None:
        buttons = self.buttons
        self.search.setAccessibleName("Search the worklist")
        self.search.setFixedWidth(_SEARCH_LETTERS * self.fontMetrics().horizontalAdvance("0"))
        heading = label("Worklist", scale=1.4, bold=True)
        self._top = row(
            heading, self.search, buttons["next"], None, buttons["add"], buttons["watch"], spacing=10
        )
        chosen = row(margin=8)
        chosen.addLayout(column(self._about_study, self._notes, spacing=2), 1)
        for name in ("retry", "open", "forget"):
            chosen.addWidget(buttons[name])
        self._chosen = holding(chosen, "card")
        layout = column(self._top, margin=12, spacing=8)
        layout.addWidget(self.table, 1)
        layout.addWidget(self._chosen)
        layout.addLayout(row(self._totals, self._about_folders))
        self.setLayout(layout)

    def _refresh(self) -> None:
        self.table.show_rows(self._private.value)
        self._totals.show_text(self._totals_text(), theme.QUIET)
        self._show_folders()
        self._show_chosen()

    def _totals_text(self) -> str:
        studies = self._studies
        if studies.loading:
            return ""
        if not studies.rows:
            return (
                "No studies yet. Add a folder, or watch one in which studies arrive: they are analysed ahead."
            )
        total = counted(len(studies.rows), "study", "studies")
        found = f"{len(studies.shown):,} of {total}" if studies.query.strip() else total
        sentences = [f"{found}, {sum(each.unread for each in studies.shown):,} unread."]
        if self._ahead.paused:
            sentences.append("Analysing ahead is paused.")
        elif studies.due.waiting:
            sentences.append(f"Analysing ahead: {len(studies.due.waiting):,} to go.")
        return " ".join([*sentences, self._intake.outcome]).strip()

    def _show_folders(self) -> None:
        folders, problems, private = self._studies.watched, self._intake.problems, self._private.value
        named = folders[0] if len(folders) == 1 and not private else counted(len(folders), "folder")
        text = f"Watching {named}" if folders else ""
        if problems and private:
            text = f"{counted(len(problems), 'problem')} with watched files"
        elif problems:
            text = f"Watched folder, {counted(len(problems), 'problem')}: {problems[0]}"
        self._about_folders.show_text(printable(text), theme.WARNING if problems else theme.QUIET)
        details = "" if private else "\n".join([*folders, *problems[:_MOST_PROBLEMS_NAMED]])
        self._about_folders.setToolTip(plain_tooltip(printable(details)))

    def _show_chosen(self) -> None:
        chosen = self.table.chosen
        self._chosen.setVisible(chosen is not None)
        if chosen:
            shown = without_details(chosen) if self._private.value else chosen
            self._about_study.show_text(_about(shown))
            self._notes.setText(f"{shown.notes} {shown.series}".strip())
            self._notes.setVisible(bool(self._notes.text()))
            self._notes.setStyleSheet(f"color: {theme.WARNING if shown.notes else theme.QUIET}")
            self.buttons["retry"].setVisible(chosen.status is StudyStatus.FAILED)

    def _start_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _open_chosen(self) -> None:
        if chosen := self.table.chosen:
            self._opener.open(chosen.id)

    def _retry_chosen(self) -> None:
        if chosen := self.table.chosen:
            self._ahead.retry(chosen.id)

    def _forget_chosen(self) -> None:
        if chosen := self.table.chosen:
            self._dialogs.ask_to_forget(without_details(chosen) if self._private.value else chosen)


class WayHome(QWidget):
    """Two buttons for the foot of the window, while a scan is on screen and there is a worklist."""

    def __init__(self, studies: StudyList, opener: StudyOpener, foot: QStatusBar) -> None:
        super().__init__()
        self._studies, self._opener = studies, opener
        actions = {f"Worklist ({CTRL}+L)": opener.toggle_list, "Next unread (F8)": opener.open_next_unread}
        layout = row(spacing=2)
        for title, action in actions.items():
            link = QToolButton()
            link.setText(title)
            link.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            link.setStyleSheet(f"color: {theme.ACCENT}")
            link.clicked.connect(lambda _=False, action=action: action())
            layout.addWidget(link)
        self.setLayout(layout)
        foot.addPermanentWidget(self)
        refresh_on(self, self._refresh, opener.changed)

    def _refresh(self) -> None:
        self.setVisible(bool(self._studies.rows) and not self._opener.shows_list)


def _about(study: Row) -> str:
    accession = f"accession {study.accession}" if study.accession else ""
    return "  ·  ".join(filter(None, (study.title, study.date, accession, study.source)))
