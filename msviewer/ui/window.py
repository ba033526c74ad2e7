"""The main window. It hands each widget the parts of the state that it uses, and passes drops and keys on."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QKeyCombination, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QMainWindow, QWidget

from msviewer.ui import menus
from msviewer.ui.commands import HIDE_OVERLAYS_KEY, Command, Menus, make_action
from msviewer.ui.dialogs.files import FileDialogs
from msviewer.ui.dialogs.models import ModelDialogs
from msviewer.ui.dialogs.questions import Question
from msviewer.ui.dialogs.reports import ReportActions
from msviewer.ui.dialogs.stored import StoredWork
from msviewer.ui.dialogs.timeline_action import TimelineAction
from msviewer.ui.handover import Handover
from msviewer.ui.menu_bar import RecentMenu, fill_menu_bar
from msviewer.ui.pacs.actions import PacsActions
from msviewer.ui.panels.adjustments import Adjustments
from msviewer.ui.panels.capture_bar import CaptureBar
from msviewer.ui.panels.close_ups import CloseUpStrip
from msviewer.ui.panels.compare_bar import CompareBar
from msviewer.ui.panels.gallery import Gallery
from msviewer.ui.panels.guide_bar import GuideBar
from msviewer.ui.panels.notices import NoticeBar
from msviewer.ui.panels.offer_bar import OfferBar
from msviewer.ui.panels.scan_list import ScanList
from msviewer.ui.panels.sequence_bar import SequenceBar
from msviewer.ui.panels.shortcuts import ShortcutSheet
from msviewer.ui.panels.status import Status
from msviewer.ui.panels.toolbar import Toolbar
from msviewer.ui.panels.welcome import Welcome
from msviewer.ui.settings import Settings
from msviewer.ui.state.assembly import Parts
from msviewer.ui.state.events import Watched
from msviewer.ui.state.modes import Tool
from msviewer.ui.views.hint import Hint
from msviewer.ui.widgets import button, fit_to_screen, refresh_on
from msviewer.ui.wiring import make_findings_panel, make_stage
from msviewer.ui.worklist.dialogs import WorklistDialogs
from msviewer.ui.worklist.home import Home, WayHome
from msviewer.ui.workspace import Workspace

_FIRST_SIZE = QSize(1500, 940)


class MainWindow(QMainWindow):
    """One window. `commands` holds the action of each key and menu item, by its name."""

    def __init__(self, parts: Parts, settings_file: Path) -> None:
        super().__init__()
        self.parts = parts
        self._settings_file = settings_file
        self._closing_unsaved = False
        self._out_of_sight = Watched(False)
        self.setWindowTitle("msviewer")  # no patient: window titles end up in task bars and activity logs
        self.setAcceptDrops(True)

        self.files = FileDialogs(self, parts.opener, parts.library, parts.reviewer, parts.mask_import)
        self.handover = Handover(self.files, parts.opener, parts.notices)
        self.models = ModelDialogs(self, parts.opinions)
        self.reports = ReportActions(parts.reporter, parts.private, parts.notices, self._make_report_dialog)
        self.worklist = WorklistDialogs(self, parts.studies, parts.worklist, parts.forgetter, parts.private)
        parts.sign_off.ready_to_sign.connect(self.reports.show_dialog)
        self.pacs = PacsActions(
            self,
            settings_file.parent,
            parts.workers,
            parts.studies,
            parts.study_opener,
            parts.reporter,
            parts.notices,
            parts.private,
        )
        self.timeline = TimelineAction(self, parts.timeline, parts.private)
        self._make_widgets()
        self.menus = self._make_menus()
        self._commands = [command for menu in self.menus.values() for command in menu]
        self.commands = {command.name: make_action(command, self, self._run) for command in self._commands}
        self.recent = RecentMenu(parts.recent, parts.opener, parts.private, self.menuBar())
        fill_menu_bar(self.menuBar(), self.menus, self.commands, self.recent)
        self.toolbar = Toolbar(self.commands, parts.display, parts.layout)
        self.addToolBar(self.toolbar)

        self._apply(Settings.read(settings_file))
        self.stage.fill_changed.connect(self._update_commands)
        refresh_on(
            self,
            self._update_commands,
            parts.entries.changed,
            parts.study_opener.changed,
            parts.ahead.changed,
            parts.layouts.changed,
            parts.tools.current.changed,
            parts.private.changed,
            parts.reviewer.changed,
            parts.close_ups.changed,
            parts.comparison_view.mode.changed,
            parts.sign_off.gallery.changed,
            parts.contact_sheet.shown.changed,
        )

    def png(self, private: bool) -> bytes:
        """The panes as they are on screen, or else without patient details and with nothing but the brain."""
        parts = self.parts
        before = parts.private.value
        parts.private.set(private)
        parts.display.update(brain_only=private)
        try:
            return self.stage.png()
        finally:
            parts.private.set(before)
            parts.display.update(brain_only=False)

    def _make_widgets(self) -> None:
        parts = self.parts
        entries, library, private = parts.entries, parts.library, parts.private
        self.stage = make_stage(parts)
        self.findings = make_findings_panel(parts)
        self.findings.decision.note.finished.connect(self.stage.view.setFocus)
        self.findings.votes.opinions.weights_wanted.connect(self.models.ask_for_weights)
        self.scan_list = ScanList(entries, library, parts.thumbnails, private)
        self.notices = NoticeBar(parts.notices, library, parts.reviewer, private, self._out_of_sight)
        self.welcome = Welcome(
            self.files.open_files,
            self.files.open_folder,
            parts.opener.open_sample,
            parts.study_opener.toggle_list,
            self.pacs.search,
        )
        self.home = Home(
            parts.studies, parts.worklist, parts.study_opener, parts.ahead, self.worklist, private
        )
        self.home.add_button(button("Search an archive…", self.pacs.search))
        self.home_hint = Hint(parts.notices, self.home)
        self.compare_bar = CompareBar(parts.follow_up, parts.comparison_view, entries, parts.layout, private)
        self.offer_bar = OfferBar(parts.prior_offer, private)
        self.gallery = Gallery(
            parts.sign_off, parts.finding_list, parts.reviewer, parts.viewport, parts.display, parts.seen
        )
        self.close_ups = CloseUpStrip(
            parts.close_ups, parts.finding_list, parts.reviewer, parts.viewport, parts.display
        )
        self.sequence_bar = SequenceBar(parts.sequences, parts.layout, private)
        self.adjustments = Adjustments(parts.display, parts.layout, parts.yardstick)
        self.capture_bar = CaptureBar(parts.capture_map, private)
        self.guide_bar = GuideBar(parts.guided_read, self._key_text, self._out_of_sight)
        self.workspace = Workspace(
            entries,
            library,
            parts.layout,
            parts.study_opener,
            scan_list=self.scan_list,
            strips=(self.notices, self.guide_bar),
            welcome=self.welcome,
            home=self.home,
            bars=(self.capture_bar, self.offer_bar, self.compare_bar, self.sequence_bar, self.adjustments),
            stage=self.stage,
            gallery=self.gallery,
            close_ups=self.close_ups,
            shows_gallery=parts.sign_off.gallery,
            make_sheet=self._make_contact_sheet,
            shows_sheet=parts.contact_sheet.shown,
            findings=self.findings,
        )
        self.setCentralWidget(self.workspace)
        self.status = Status(parts.activity, parts.analyst, parts.opener, parts.scenes)
        self.setStatusBar(self.status)
        self.way_home = WayHome(parts.studies, parts.study_opener, self.status)

    def _make_report_dialog(self) -> QDialog:
        from msviewer.ui.dialogs.report_dialog import ReportDialog  # `export` would delay the first image

        parts = self.parts
        return ReportDialog(
            self,
            parts.reporter,
            parts.corrector,
            parts.sign_off,
            parts.private,
            parts.notices,
            parts.workers.export,
            self.png,
            self.pacs.send,
        )

    def _make_contact_sheet(self) -> QWidget:
        from msviewer.ui.panels.contact_sheet import SheetPage  # as above

        parts = self.parts
        return SheetPage(parts.contact_sheet, parts.analyst, parts.private, parts.workers.export)

    def _make_menus(self) -> Menus:
        parts, stage, findings = self.parts, self.stage, self.findings
        list_stored = partial(StoredWork, self, parts.reviewer, parts.results, parts.workers.analysis)
        return {
            "&File": menus.file_menu(
                self.files,
                self.reports,
                self.pacs,
                parts.library,
                list_stored,
                self.handover.paste,
                self.close,
            ),
            "&Worklist": menus.worklist_menu(parts.studies, parts.study_opener, parts.ahead, self.worklist),
            "&Go": menus.go_menu(
                stage, parts.panes, parts.library, parts.analyst, parts.finding_list, parts.notices
            ),
            "&Image": menus.image_menu(stage, parts.panes),
            "&View": menus.view_menu(
                self.workspace,
                parts.layouts,
                parts.close_ups,
                parts.comparison_view,
                parts.display,
                parts.private,
                parts.contact_sheet,
                self._reset,
            ),
            "&Review": menus.review_menu(
                parts.corrector, parts.finding_list, parts.sign_off, parts.tools, findings
            ),
            "&Compare": [
                *menus.compare_menu(
                    parts.follow_up, parts.prior_offer, parts.comparison_view, parts.layouts, parts.corrector
                ),
                self.timeline.command,
            ],
            "&Tools": menus.tools_menu(
                parts.tools, findings, self.models, self._step_back, self.status.stop_or_resume
            ),
            "&Help": menus.help_menu(self._show_manual, self._show_shortcuts, parts.guided_read.start),
        }

    def _run(self, command: Command) -> None:
        command.run()
        self.parts.guided_read.note_command(command.name)
        self._update_commands()

    def _key_text(self, name: str) -> str:
        return next(command.key_text for command in self._commands if command.name == name)

    def _step_back(self) -> None:
        """Out of a sheet or gallery, a text field, the filled window and the tool; then clear the marks."""
        parts, was_typing = self.parts, isinstance(self.focusWidget(), QLineEdit)
        if parts.study_opener.shows_list:
            self.home.step_back()
            return
        if parts.contact_sheet.shown.value:
            parts.contact_sheet.close()
            return
        if parts.sign_off.gallery.value:
            parts.sign_off.close_gallery()
            return
        if self.stage.filling and not was_typing:
            self.stage.toggle_fill()
            return
        self.stage.view.setFocus()
        if was_typing:
            return
        if parts.tools.current.value is not Tool.WINDOW:
            parts.tools.use(Tool.WINDOW)
            return
        if not parts.panes.linked_by_crosshair:
            parts.viewport.adjust(crosshair=None)
        parts.tools.lengths.set(())
        parts.inspection.clear()
        parts.notices.clear()

    def _reset(self) -> None:
        self._apply(Settings(hide_patient=self.parts.private.value, guided=self.parts.guided_read.done.value))
        self.parts.layouts.show_single()

    def _show_manual(self) -> None:
        from msviewer.ui.dialogs.manual import ManualWindow

        manual = self.findChild(ManualWindow) or ManualWindow(self)
        manual.show()
        manual.raise_()
        manual.activateWindow()

    def _show_shortcuts(self) -> None:
        (self.findChild(ShortcutSheet) or ShortcutSheet(self.menus, self)).show()

    def _apply(self, settings: Settings) -> None:
        if not self.restoreGeometry(QByteArray.fromHex(settings.geometry.encode())):
            fit_to_screen(self, _FIRST_SIZE)
        self.workspace.restore(settings.widths, settings.show_list)
        self.parts.private.set(settings.hide_patient)
        self.parts.layouts.remembered = settings.layout
        self.parts.display.set(settings.display)
        self.parts.sign_off.reader.set(settings.reader)
        self.parts.guided_read.done.set(settings.guided)

    def _present_settings(self) -> Settings:
        return Settings(
            geometry=bytes(self.saveGeometry().data()).hex(),
            widths=self.workspace.side_widths,
            show_list=self.workspace.list_wanted,
            hide_patient=self.parts.private.value,
            display=self.parts.display.value,
            layout=self.parts.layouts.to_remember,
            reader=self.parts.sign_off.reader.value,
            guided=self.parts.guided_read.done.value,
        )

    @property
    def _hides_the_scan(self) -> bool:
        """No key may act on a scan that is out of sight."""
        return self.parts.study_opener.shows_list or self.parts.contact_sheet.shown.value

    def _update_commands(self) -> None:
        """Bring each menu item and button into line with the state."""
        self._out_of_sight.set(self._hides_the_scan)
        on_screen = self.parts.library.current is not None and not self._hides_the_scan
        has_scan = on_screen or (bool(self.parts.entries.all) and not self._hides_the_scan)
        self.toolbar.setVisible(on_screen and self.stage.filling is None)
        for command in self._commands:
            action = self.commands[command.name]
            possible = command.can_run is None or command.can_run()
            action.setEnabled(possible and (has_scan or not command.needs_scan))
            if command.is_on:
                action.setChecked(command.is_on())

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.handover.can_take(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the file manager would delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.handover.take(event.mimeData())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The keys that the widget with the focus had no use for."""
        key = _key_of(event)
        yielding = (command for command in self._commands if command.yields and key in command.keys.split())
        if key == HIDE_OVERLAYS_KEY:
            self.parts.display.update(bare=True)
        elif (command := next(yielding, None)) and not self._hides_the_scan:
            self._run(command)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if QKeySequence(event.key()).toString() == HIDE_OVERLAYS_KEY and not event.isAutoRepeat():
            self.parts.display.update(bare=False)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange:  # the held key's release will go to another window
            self.parts.display.update(bare=False)
            if self.isActiveWindow():
                self.parts.reviewer.refresh()
        super().changeEvent(event)

    def _close_unsaved(self) -> None:
        self._closing_unsaved = True
        self.close()

    def closeEvent(self, event: QCloseEvent) -> None:
        reviewer = self.parts.reviewer
        if reviewer.save_failure and not self._closing_unsaved:
            reviewer.save_again()
            if failure := reviewer.save_failure:
                event.ignore()
                Question(self, "Quit without saving?", failure, {"Quit and lose it": self._close_unsaved})
                return
        self.home.timer.stop()
        self.parts.workers.stop()
        self._present_settings().write(self._settings_file)


def _key_of(event: QKeyEvent) -> str:
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return QKeySequence(QKeyCombination(modifiers, event.keyCombination().key())).toString()
