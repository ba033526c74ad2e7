"""The main window. It only puts the parts together, and passes drops and keys on."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QKeyCombination, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMainWindow, QSplitter, QStackedWidget

from msviewer.ui.commands import COMMANDS, HIDE_OVERLAYS_KEY, Command, make_action
from msviewer.ui.dialogs.questions import Question
from msviewer.ui.errands import Errands
from msviewer.ui.menus import RecentMenu, fill_menu_bar
from msviewer.ui.panels.findings import FindingsPanel
from msviewer.ui.panels.notices import NoticeBar
from msviewer.ui.panels.pairing import CompareBar, SequenceBar
from msviewer.ui.panels.scan_list import ScanList
from msviewer.ui.panels.shortcuts import ShortcutSheet
from msviewer.ui.panels.status import Status
from msviewer.ui.panels.toolbar import Adjustments, Toolbar
from msviewer.ui.panels.welcome import Welcome
from msviewer.ui.settings import Settings
from msviewer.ui.state.display import remembered, view_settings
from msviewer.ui.state.session import Session
from msviewer.ui.views.stage import Stage
from msviewer.ui.widgets import column, holding, refresh_on

_FIRST_SIZE = QSize(1500, 940)
_SIDE_WIDTHS_IN_LINES = (13.5, 30.5)


class MainWindow(QMainWindow):
    session: Session
    stage: Stage
    findings: FindingsPanel
    errands: Errands
    list_wanted: bool

    def __init__(self, session: Session, settings_file: Path) -> None:
        super().__init__()
        self.session, self._settings_file = session, settings_file
        self.list_wanted = True
        self._list_while_comparing = self._closing_unsaved = False
        self.errands = Errands(self)
        self.setWindowTitle("msviewer")  # no patient: window titles end up in task bars and activity logs
        self.setAcceptDrops(True)
        self.commands = {name: make_action(command, self) for name, command in COMMANDS.items()}
        self.recent = RecentMenu(session, self.menuBar())
        fill_menu_bar(self.menuBar(), self.commands, self.recent)
        self.toolbar, self.status = Toolbar(session, self.commands), Status(session)
        self.addToolBar(self.toolbar)
        self.setStatusBar(self.status)
        self._build_middle()
        self._apply(Settings.read(settings_file))
        self.stage.fill_changed.connect(self._arrange)
        library = session.library
        refresh_on(
            self, self._arrange, library.entries_changed, library.current_changed, session.layout.changed
        )
        refresh_on(
            self,
            self._tick,
            session.display.changed,
            session.tool.changed,
            session.private.changed,
            session.reviewer.changed,
            session.follow_up.changed,
            session.follow_up.mode.changed,
        )

    def _build_middle(self) -> None:
        session = self.session
        self.scan_list, self.stage = ScanList(session), Stage(session)
        self.findings = FindingsPanel(session, self.commands)
        self.findings.decision.note.finished.connect(self.stage.view.setFocus)
        self.compare_bar, self.sequence_bar = CompareBar(session), SequenceBar(session)
        self.notices, self.adjustments = NoticeBar(session), Adjustments(session)
        self.welcome = Welcome(self.commands)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        reading = column(self.compare_bar, self.sequence_bar, self.adjustments, spacing=0)
        reading.addWidget(self.stage, 1)
        self._pages.addWidget(holding(reading))
        middle = column(self.notices, spacing=0)
        middle.addWidget(self._pages, 1)
        self._splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for part in (self.scan_list, holding(middle), self.findings):
            self._splitter.addWidget(part)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.splitterMoved.connect(self._note_widths)
        self.setCentralWidget(self._splitter)

    def run(self, command: Command) -> None:
        command.run(self)
        self._tick()

    @property
    def shows_list(self) -> bool:
        """Two visits side by side need the room, and the bar above them says which they are."""
        return self._list_while_comparing if self.session.layout.value == "compare" else self.list_wanted

    def toggle_list(self) -> None:
        if self.session.layout.value == "compare":
            self._list_while_comparing = not self._list_while_comparing
        else:
            self.list_wanted = not self.list_wanted
        self._arrange()

    def leave(self) -> None:
        """One step back: out of a panel, then out of the filled window, then out of the tool."""
        if isinstance(self.focusWidget(), QLineEdit):
            self.stage.view.setFocus()
        elif self.stage.filling:
            self.stage.toggle_fill()
        else:
            self.stage.view.setFocus()
            self.session.leave_tool()

    def reset_layout(self) -> None:
        self._apply(Settings(hide_patient=self.session.private.value))
        self.session.layout.set("single")
        self._arrange()

    def show_shortcuts(self) -> None:
        (self.findChild(ShortcutSheet) or ShortcutSheet(self)).show()

    def _apply(self, settings: Settings) -> None:
        if not self.restoreGeometry(QByteArray.fromHex(settings.geometry.encode())):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize()))
        usual = [round(lines * self.fontMetrics().height()) for lines in _SIDE_WIDTHS_IN_LINES]
        whole = len(settings.widths) == len(usual) and all(type(each) is int for each in settings.widths)
        self._widths, self.list_wanted = settings.widths if whole else usual, settings.show_list
        self.session.private.set(settings.hide_patient)
        self.session.first_layout = settings.layout
        self.session.display.set(remembered(settings.view))

    def _note_widths(self) -> None:
        left, _, right = self._splitter.sizes()
        self._widths = [left or self._widths[0], right or self._widths[1]]

    def _arrange(self) -> None:
        library, roomy = self.session.library, self.stage.filling is None
        has_scan, had_scan = library.current is not None, self._pages.currentIndex() == 1
        self._pages.setCurrentIndex(int(has_scan))
        self.scan_list.setVisible(roomy and self.shows_list and bool(library.entries))
        self.findings.setVisible(roomy and has_scan)
        self.toolbar.setVisible(roomy and has_scan)
        left, right = self._widths
        self._splitter.setSizes([left, 1, right])
        if has_scan and not had_scan:
            self.stage.view.setFocus()
        self._tick()

    def _tick(self) -> None:
        """Bring each menu item and button into line with the state."""
        has_scan = bool(self.session.library.current or self.session.library.entries)
        for name, command in COMMANDS.items():
            possible = command.can_run is None or command.can_run(self)
            self.commands[name].setEnabled(possible and (has_scan or not command.needs_scan))
            if command.is_on:
                self.commands[name].setChecked(command.is_on(self))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.errands.take_drop([url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The keys that the widget with the focus had no use for."""
        key = _key_of(event)
        if key == HIDE_OVERLAYS_KEY:
            self.session.display.update(bare=True)
        elif command := next((each for each in COMMANDS.values() if each.yields and key in each.keys), None):
            self.run(command)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if QKeySequence(event.key()).toString() == HIDE_OVERLAYS_KEY and not event.isAutoRepeat():
            self.session.display.update(bare=False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:  # the held key's release will go to another window
            self.session.display.update(bare=False)
            if self.isActiveWindow():
                self.session.reviewer.refresh()
        super().changeEvent(event)

    def _close_unsaved(self) -> None:
        self._closing_unsaved = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.session.reviewer.save_failure and not self._closing_unsaved:
            self.session.reviewer.save_again()
            if failure := self.session.reviewer.save_failure:
                event.ignore()
                Question(self, "Quit without saving?", failure, {"Quit and lose it": self._close_unsaved})
                return
        self.session.workers.stop()
        geometry = bytes(self.saveGeometry().data()).hex()
        private, view = self.session.private.value, view_settings(self.session.display.value)
        layout = self.session.layout.value if self.session.library.current else self.session.first_layout
        Settings(geometry, self._widths, self.list_wanted, private, view, layout).write(self._settings_file)


def _key_of(event: QKeyEvent) -> str:
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return QKeySequence(QKeyCombination(modifiers, event.keyCombination().key())).toString()
