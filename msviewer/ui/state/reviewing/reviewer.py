"""The review of the scan on screen: the models' findings with the reader's edits."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from msviewer.remarks import Remark
from msviewer.scans.sequence import Sequence
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.t1_reader import T1Reader
from msviewer.ui.state.analysing.votes import corrected_summary
from msviewer.ui.state.comparing.follow_up import FollowUp
from msviewer.ui.state.events import Event
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.editors import Editors
from msviewer.ui.state.opening.library import Library, OpenScan

if TYPE_CHECKING:  # `review` imports much of scipy, which would delay the first image
    from msviewer.review.editor import Editor
    from msviewer.review.state import Review
    from msviewer.review.store import StoredReview

T = TypeVar("T")


class Reviewer:
    """Every edit goes through `edit`. It keeps the editor in step with the analysis and the comparison."""

    def __init__(
        self,
        library: Library,
        editors: Editors,
        analyst: Analyst,
        t1: T1Reader,
        follow_up: FollowUp,
        notices: Notices,
    ) -> None:
        self.changed = Event()
        self._library, self._editors, self._analyst = library, editors, analyst
        self._t1, self._follow_up, self._notices = t1, follow_up, notices
        library.current_changed.connect(self.refresh)
        for event in (editors.opened, analyst.analysis_changed, t1.changed):
            event.connect(self._announce)
        follow_up.changed.connect(self._announce)

    @property
    def editor(self) -> "Editor | None":
        return self._editors.current

    @property
    def review(self) -> "Review | None":
        return self.editor.review if self.editor else None

    @property
    def save_failure(self) -> str:
        """Why some work is not on disk; empty while all is."""
        return self._editors.save_failure

    @property
    def alerts(self) -> list[Remark]:
        """The report's first sentences: mass-like lesions, and parts of the brain that were not seen."""
        if (review := self.review) is None or not review.assessed:
            return []
        from msviewer.review.alerts import review_alerts

        return review_alerts(review)

    def check_ready(self) -> bool:
        """Whether there is a review yet. If not, the reader is told."""
        if self.editor is None:
            self._notices.hint("The scan is still being opened. Try again in a moment.")
        return self.editor is not None

    def edit(self, change: Callable[["Editor"], T]) -> T | None:
        """What `change` returns; None if it was refused, or made but not saved."""
        scan = self._library.current
        if not (self.check_ready() and scan and scan.editor):
            return None
        from msviewer.review.marks import EditError

        try:
            return self._editors.saving(scan.editor, change)
        except EditError as error:
            self._notices.hint(str(error))
            return None
        finally:
            scan.entry.revision += 1
            self._announce()

    def correct_sequence(self, sequence: Sequence | None) -> None:
        self.edit(lambda editor: editor.set_sequence(sequence))

    def save_again(self) -> None:
        self._editors.save_again()
        self.refresh()

    def refresh(self) -> None:
        """Take in what other windows have saved."""
        scan = self._library.current
        if scan and scan.editor and scan.editor.refresh():
            scan.entry.revision += 1
        self._announce()

    def stored(self) -> list["StoredReview"]:
        """Every stored review. Call it in a worker. Raises `StoreError`."""
        return self._editors.store.reviews()

    def delete_stored(self, key: str) -> None:
        """Raises `StoreError`."""
        for scan in self._editors.delete(key):
            scan.entry.revision += 1
            self._summarise(scan)
        self._analyst.forget_review(key)
        self._announce()

    def _announce(self) -> None:
        scan = self._library.current
        if scan and (editor := scan.editor):
            if editor.review.edits.sequence != scan.entry.sequence:
                scan.entry.sequence = editor.review.edits.sequence
                self._analyst.resume()
            self._use_findings(editor)
            self._summarise(scan)
        self.changed.emit()

    def _use_findings(self, editor: "Editor") -> None:
        from msviewer.review.basis import Basis

        analysis, basis, compared = self._analyst.analysis, editor.review.basis, self._follow_up.compared
        if analysis and analysis.stack is basis.stack:
            if (latest := self._t1.basis_of(analysis)) is not basis:
                editor.use(latest)
        elif basis.analysed or basis.reason:  # of an analysis that no longer holds
            editor.use(Basis(basis.stack))
        growth = compared.growth if compared else ()
        if growth != editor.review.growth:
            editor.use_growth(growth)

    def _summarise(self, scan: OpenScan) -> None:
        summary = corrected_summary(scan.editor.review) if scan.editor else None
        if summary != scan.entry.corrected:
            scan.entry.corrected = summary
            self._library.changed.emit()
