"""The last step: see what will be reported, sign it off, and save it. Import it late, as `handing_on`."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QDialog,
    QFileDialog,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
)

from msviewer.export.files import AlreadyThere, Format, why_not
from msviewer.export.sections import ExportError
from msviewer.ui import handing_on
from msviewer.ui.dialogs.questions import Question
from msviewer.ui.handing_on import report_of
from msviewer.ui.panels.decision import NoteField
from msviewer.ui.state.worker import Latest
from msviewer.ui.widgets import button, column, label, plain_tooltip, refresh_on, row
from msviewer.words import counted

if TYPE_CHECKING:
    from msviewer.ui.window import MainWindow

_FILES: dict[str, tuple[Format, ...]] = {
    "PDF report": (Format.PDF,),
    "Table (CSV)": (Format.CSV,),
    "Findings (JSON)": (Format.JSON,),
    "Masks (NIfTI)": (Format.MASK, Format.CHANGES),
    "DICOM SEG and SR": (Format.SEG, Format.SR),
    "This view (PNG)": (),
}


class ReportDialog(QDialog):
    """One for the window's life, so that it keeps its folder and formats; neither is written to settings."""

    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, session = window, window.session
        self._session, self._saving = session, Latest(session.workers.export)
        self._written: list[Path] = []
        self.setWindowTitle("Report")
        self.patient, self.message = label(scale=1.2, bold=True, wrap=True), label(wrap=True)
        self.caution = label(
            "The prior scan has not been compared, so no changes are reported.", "warning", wrap=True
        )
        self.findings = QPlainTextEdit(readOnly=True)
        self.findings.setAccessibleName("Findings")
        self.findings.setObjectName("card")
        self.note = NoteField("Note on the whole scan", session.corrector.set_scan_note)
        self.note.setPlaceholderText("Your note on the whole scan")
        self.reviewed = QCheckBox("I have reviewed these findings")
        self.reviewed.setToolTip(
            "Accepts whatever is still undecided. The report then says that a person reviewed it."
        )
        self.reviewed.clicked.connect(session.corrector.set_reviewed)
        self.private = QCheckBox("Leave out patient details")
        self.private.setToolTip("Also dates, paths and your notes. Pictures show only the brain.")
        self.private.toggled.connect(self._follow_patient)
        self.formats = {title: QCheckBox(title) for title in _FILES}
        self.formats["PDF report"].setChecked(True)
        documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
        self.folder, self.name = QLineEdit(str(Path(documents) / "msviewer reports")), QLineEdit()
        self.folder.setAccessibleName("Folder")
        self.name.setAccessibleName("Start of the file names")
        self.save = button("Save", self._save, primary=True)
        self.copy, self.show_saved = button("Copy as text", self._copy), button("Open", self._open)
        self._lay_out()
        self.finished.connect(window.activateWindow)
        self.save.setDefault(True)
        events = (session.reviewer.changed, session.worklist.changed, session.follow_up.changed)
        refresh_on(self, self._refresh, *events, session.analyst.changed)
        refresh_on(self, self._follow_patient, session.library.current_changed)

    def _lay_out(self) -> None:
        formats, place = QGridLayout(), QGridLayout()
        for number, box in enumerate(self.formats.values()):
            formats.addWidget(box, number // 3, number % 3)
            box.toggled.connect(self._refresh)
        for line, (title, field) in enumerate((("Folder", self.folder), ("Name", self.name))):
            place.addWidget(label(title, "quiet"), line, 0)
            place.addWidget(field, line, 1)
        place.addWidget(button("Choose…", self._choose_folder), 0, 2)
        outcome = row(self.message, self.show_saved)
        outcome.setStretchFactor(self.message, 1)
        self.message.setMinimumHeight(2 * self.fontMetrics().height() + 2)
        buttons = row(self.copy, None, button("Close", self.reject), self.save)
        choices = row(self.reviewed, None, self.private)
        parts = (
            self.patient,
            self.caution,
            self.findings,
            self.note,
            choices,
            formats,
            place,
            outcome,
            buttons,
        )
        self.setLayout(column(*parts, margin=16, spacing=10))
        self.resize(620, 600)

    def present(self) -> None:
        self.private.setChecked(self._session.private.value)
        self.open()
        self._follow_patient()
        self.save.setFocus()

    def _follow_patient(self) -> None:
        if scan := self._session.library.current:
            self.name.setText(handing_on.suggested_name(scan.entry, self.private.isChecked()))
        self._say("")
        self._refresh()

    def _waiting_for(self) -> str:
        session = self._session
        if session.analyst.progress and not (session.analyst.analysis and session.analyst.analysis.reading):
            return "Waiting for the analysis…"
        comparing = session.follow_up.pending and not session.analyst.paused
        return "Waiting for the comparison with the prior…" if comparing else ""

    def _refresh(self) -> None:
        report = report_of(self._session, self.private.isChecked()) if self.isVisible() else None
        waiting = self._waiting_for()
        ready = report is not None and not waiting and not self._saving.job
        self.patient.setText(report.patient if report else "")
        text = waiting or (report.text() if report else "")
        if text != self.findings.toPlainText():
            scrolled = self.findings.verticalScrollBar().value()
            self.findings.setPlainText(text)
            self.findings.verticalScrollBar().setValue(scrolled)
        self.note.show_note(None, report.review.edits.note if report else "", self._session.private.value)
        follow_up, scan = self._session.follow_up, self._session.library.current
        paired = bool(scan and follow_up.prior and scan.entry is follow_up.current)
        self.caution.setVisible(paired and follow_up.compared is None and not waiting)
        self.reviewed.setChecked(self._session.worklist.reviewed)
        for title, box in self.formats.items():
            reason = why_not(report, _FILES[title][0]) if report and _FILES[title] else None
            if report and report.private and not (_FILES[title] or report.review.basis.analysed):
                reason = "Without the models' outline of the brain, text in the pixels cannot be left out."
            box.setEnabled(reason is None)
            box.setToolTip(plain_tooltip(reason or ""))
        self.save.setEnabled(ready and bool(self._ticked()))
        for control in (self.copy, self.reviewed):
            control.setEnabled(ready)

    def _ticked(self) -> list[str]:
        return [title for title, box in self.formats.items() if box.isChecked() and box.isEnabled()]

    def _save(self, overwrite: bool = False) -> None:
        private, folder, name = (
            self.private.isChecked(),
            Path(self.folder.text()).expanduser(),
            self.name.text(),
        )
        if (report := report_of(self._session, private)) is None:
            return
        if not folder.is_absolute():
            self._say("Choose a folder to save in.", "warning")
            return
        kinds = [kind for title in self._ticked() for kind in _FILES[title] if not why_not(report, kind)]
        view = self._window.stage.png(private) if any(not _FILES[title] for title in self._ticked()) else None
        self._saving.submit(
            lambda _: handing_on.write(report, kinds, view, folder, name, overwrite), self._take, self._fail
        )
        self._say("Saving…")
        self._refresh()

    def _take(self, written: list[Path]) -> None:
        what = written[0].name if len(written) == 1 else counted(len(written), "file")
        self._say(f"Saved {what}.", "good", written)
        self._refresh()
        self.show_saved.setFocus()

    def _fail(self, error: Exception) -> None:
        self._say("")
        self._refresh()
        if not isinstance(error, ExportError):
            raise error
        if not self.isVisible():
            self._session.notices.add(f"The report was not saved. {error}", "The report was not saved.")
        elif isinstance(error, AlreadyThere):
            Question(self, "Replace?", str(error), {"Replace": lambda: self._save(overwrite=True)})
        else:
            self._say(str(error), "warning")

    def _say(self, text: str, tone: str = "", written: list[Path] | None = None) -> None:
        self._written = written or []
        self.message.setText(text)
        self.message.setProperty("tone", tone)
        self.message.style().polish(self.message)
        has_pdf = any(path.suffix == ".pdf" for path in self._written)
        self.show_saved.setText("Open the PDF" if has_pdf else "Open the folder")
        self.show_saved.setVisible(bool(written))

    def _open(self) -> None:
        path = next((each for each in self._written if each.name.endswith(".pdf")), self._written[0].parent)
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(path))):
            self._say("No program on this computer opens it.", "warning")

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.findings.toPlainText())
        self._say("The findings are copied.", "good")

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Save in", self.folder.text()):
            self.folder.setText(folder)
