"""The commands that begin with a dialog."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QFileDialog

from msviewer.ui.dialogs.questions import Question, ask_for_labels, ask_for_weights
from msviewer.ui.dialogs.stored import StoredWork
from msviewer.ui.state.visits import named_as_mask

if TYPE_CHECKING:
    from msviewer.ui.dialogs.report import ReportDialog
    from msviewer.ui.window import MainWindow


class Errands:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._session = window, window.session
        self._last_folder = ""
        self.report_dialog: ReportDialog | None = None
        self._session.reviewer.asks_for_labels.connect(lambda: ask_for_labels(window, window.session))

    def open_files(self) -> None:
        paths, _ = QFileDialog.getOpenFileNames(self._window, "Open scans", self._last_folder)
        self._open(paths)

    def open_folder(self) -> None:
        folder = QFileDialog.getExistingDirectory(self._window, "Open a folder of scans", self._last_folder)
        self._open([folder] if folder else [])

    def take_drop(self, paths: list[str]) -> None:
        """A lone file that is named as a mask is more likely meant for the open scan than to be looked at."""
        session = self._session
        scan, lone = session.library.current, len(paths) == 1 and os.path.isfile(paths[0])  # noqa: PTH113
        if not (lone and session.reviewer.editor and named_as_mask(Path(paths[0]).name)):
            session.opener.open(paths)
            return

        def load() -> None:
            if scan is session.library.current:
                session.reviewer.import_mask(paths[0])

        answers = {"Load as a mask": load, "Open as an image": lambda: session.opener.open(paths)}
        text = "Its lesions would take the place of the models' untouched proposals on the scan in view."
        Question(self._window, "Is this a lesion mask?", text, answers)

    def load_mask(self) -> None:
        if self._is_ready() and (scan := self._session.library.current):
            near = str(Path(scan.entry.series.source).parent)
            path, _ = QFileDialog.getOpenFileName(
                self._window, "Load a NIfTI mask or DICOM Segmentation", near
            )
            if path and scan is self._session.library.current:
                self._session.reviewer.import_mask(path)

    def open_model(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "Open a model's folder"):
            self._session.opinions.open_folder(folder)

    def get_weights(self) -> None:
        ask_for_weights(self._window, self._session)

    def list_stored(self) -> None:
        StoredWork(self._window, self._session)

    def report(self) -> None:
        if self._is_ready():
            from msviewer.ui.dialogs.report import ReportDialog

            self.report_dialog = self.report_dialog or ReportDialog(self._window)
            self.report_dialog.present()

    def copy_findings(self) -> None:
        session = self._session
        if not self._is_ready():
            return
        from msviewer.ui.handing_on import report_of

        if session.follow_up.pending:
            session.notices.hint("Nothing is copied: the comparison with the prior is not finished.")
        elif report := report_of(session, session.private.value):
            QApplication.clipboard().setText(report.text())
            session.notices.hint("The findings are copied as text.")

    def _is_ready(self) -> bool:
        """With an editor, `review` has been imported, so that importing `export` does not stall."""
        if self._session.reviewer.editor is None:
            self._session.notices.hint("The scan is still being opened. Try again in a moment.")
        return self._session.reviewer.editor is not None

    def _open(self, paths: list[str]) -> None:
        if paths:
            self._last_folder = str(Path(paths[0]).parent)
            self._session.opener.open(paths)
