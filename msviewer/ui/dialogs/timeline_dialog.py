"""The timeline's window: which visits, and then what became of each lesion. Import it late."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QFrame,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QProgressBar,
    QScrollArea,
    QWidget,
)

from msviewer.export.files import save
from msviewer.export.pdf import start_qt
from msviewer.export.sections import ExportError
from msviewer.export.timeline_pdf import timeline_pdf
from msviewer.export.timeline_report import KEY, TimelineReport
from msviewer.scans.files import printable
from msviewer.ui.panels.timeline_views import LesionStrip, Plots, table_view
from msviewer.ui.state.comparing.timeline import TimelineMaker
from msviewer.ui.widgets import button, column, fit_to_screen, holding, label, row

_SIZE_TO_CHOOSE = QSize(720, 340)
_SIZE = QSize(1280, 820)
_PROGRESS_MS = 200
_QUESTION = "Tick the visits that are this patient's. They are followed in this order."
_ALONE = "No other visit of this patient is open. Open the others, then ask again."


class TimelineResult(QWidget):
    """The plots, the two tables, and the strip of the lesion that is chosen."""

    def __init__(self, report: TimelineReport) -> None:
        super().__init__()
        self.strip = LesionStrip(report)
        self.visits = table_view(report.visit_table, "Visits")
        self.lesions = table_view(report.lesion_table, "Lesions")
        self.lesions.currentItemChanged.connect(
            lambda item: self.strip.show_track(report.by_interest[self.lesions.indexOfTopLevelItem(item)])
        )
        if first := self.lesions.topLevelItem(0):
            self.lesions.setCurrentItem(first)
        scroller = QScrollArea()
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(self.strip)
        scroller.setFixedHeight(self.strip.height() + scroller.horizontalScrollBar().sizeHint().height())
        notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        notes.setPlainText("\n".join([*report.warnings, KEY]))
        notes.setAccessibleName("Notes")
        self.setLayout(
            column(
                label(report.patient, scale=1.2, bold=True, wrap=True),
                label(report.headline, wrap=True),
                Plots(report),
                row(column(self.visits, notes), self.lesions),
                scroller,
                spacing=8,
            )
        )
        self.setFocusProxy(self.lesions)


class TimelineDialog(QDialog):
    """Made once. It is modal, so that neither the reader's work nor the patient changes beneath it."""

    def __init__(self, parent: QWidget, maker: TimelineMaker) -> None:
        super().__init__(parent)
        start_qt()  # for the drawings' font
        self.setWindowTitle("Timeline")
        self.report: TimelineReport | None = None
        self.shown: TimelineResult | None = None
        self._maker, self._private = maker, False
        self.choices = QListWidget()
        self.choices.setAccessibleName("Visits to follow")
        self._question = label(wrap=True)
        self._chooser = holding(column(self._question, self.choices))
        self.message = label(wrap=True)
        self._bar = QProgressBar(textVisible=False)
        self.follow = button("Follow these visits", self._start, primary=True)
        self.save = button("Save PDF…", self._ask_where)
        buttons = row(self.message, self._bar, self.follow, self.save, button("Close", self.reject))
        buttons.setStretchFactor(self.message, 1)
        self._layout = column(self._chooser, buttons, margin=12)
        self.setLayout(self._layout)
        self._ticker = QTimer(self, interval=_PROGRESS_MS)
        self._ticker.timeout.connect(lambda: self._bar.setValue(round(100 * (maker.share_done or 0))))
        self.finished.connect(maker.close)
        maker.changed.connect(self._refresh)

    def open_on_patient(self, private: bool) -> None:
        self._private = private
        self._maker.open()
        self.choices.clear()
        for number, (study, date) in enumerate(self._maker.offered, 1):
            name = printable("/".join(Path(study.choice.series.source).parts[-2:]))
            item = QListWidgetItem(f"Visit {number}" if private else f"{date}  {name}".strip(), self.choices)
            item.setCheckState(Qt.CheckState.Checked)
        self._question.setText(_QUESTION if self.choices.count() > 1 else _ALONE)
        self.open()

    def save_to(self, path: Path) -> None:
        """The reader has already been asked about a file that is there."""
        if self.report is None:
            return
        try:
            save({path.with_suffix(".pdf"): timeline_pdf(self.report)}, [], overwrite=path.suffix == ".pdf")
        except ExportError as error:
            self.message.setText(str(error))
        else:
            self.message.setText("Saved.")

    def _start(self) -> None:
        ticks = (self.choices.item(at).checkState() for at in range(self.choices.count()))
        offered = zip(self._maker.offered, ticks, strict=True)
        if studies := [study for (study, _), tick in offered if tick is Qt.CheckState.Checked]:
            self._maker.start(studies)

    def _ask_where(self) -> None:
        dialog = QFileDialog(self, "Save the timeline", "timeline.pdf", "PDF (*.pdf)")
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix("pdf")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda name: self.save_to(Path(name)))
        dialog.open()

    def _refresh(self) -> None:
        maker, is_working = self._maker, self._maker.share_done is not None
        if self.shown:
            self._layout.removeWidget(self.shown)
            self.shown.hide()
            self.shown.deleteLater()
        self.report = TimelineReport(maker.timeline, self._private) if maker.timeline else None
        self.shown = TimelineResult(self.report) if self.report else None
        if self.shown:
            self._layout.insertWidget(0, self.shown, 1)
            self.shown.setFocus()
        fit_to_screen(self, _SIZE if self.shown else _SIZE_TO_CHOOSE)
        self._chooser.setVisible(self.shown is None)
        self._chooser.setEnabled(not is_working)
        self.follow.setVisible(self.shown is None and not is_working)
        self.save.setVisible(self.shown is not None)
        self._bar.setVisible(is_working)
        self.message.setText("Reading and comparing the visits…" if is_working else maker.failure)
        if is_working:
            self._ticker.start()
        else:
            self._ticker.stop()
        if not maker.offered:  # another scan has come on screen
            self.hide()
