"""The end of a reading: the gallery of lesions, marking the scan as reviewed, and signing its report."""

from typing import TYPE_CHECKING

from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.reporter import Reporter
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.rows import Look, Row
from msviewer.ui.state.reviewing.seen import Seen
from msviewer.words import CTRL

if TYPE_CHECKING:
    from msviewer.review.editor import Editor
    from msviewer.review.marks import Signature


class SignOff:
    """Nothing is accepted here that the reader has not seen; the gallery shows them the rest.

    Attributes:
        gallery: whether it is shown in place of the image.
        reader: the name to sign with.
        ready_to_sign: the reader has now seen all that kept them from signing.
    """

    def __init__(
        self,
        reviewer: Reviewer,
        finding_list: FindingList,
        seen: Seen,
        reporter: Reporter,
        layout: Watched[Layout],
        notices: Notices,
    ) -> None:
        self.gallery = Watched(False)
        self.reader = Watched("")
        self.ready_to_sign = Event()
        self._reviewer, self._list, self._seen, self._reporter = reviewer, finding_list, seen, reporter
        self._layout, self._hint = layout, notices.hint
        self._unseen: set[int] = set()
        self._wants_to_sign = False
        reporter.scan_changed.connect(self.close_gallery)

    @property
    def shows_unseen(self) -> bool:
        """Whether the gallery holds only what had not been on screen."""
        return bool(self._unseen)

    @property
    def gallery_rows(self) -> tuple[Row, ...]:
        return tuple(row for row in self._list.rows if not self._unseen or row.number in self._unseen)

    def toggle_gallery(self) -> None:
        if self.gallery.value:
            self.close_gallery()
        else:
            self._open_gallery(self._list.chosen or self._list.next_undecided())

    def close_gallery(self) -> None:
        self._unseen, self._wants_to_sign = set(), False
        self.gallery.set(False)

    def toggle_reviewed(self) -> None:
        if self._list.reviewed and not self._wants_to_sign:
            self._reviewer.edit(lambda editor: editor.set_reviewed(False))
        else:
            self.finish()

    def finish(self) -> None:
        """Mark the scan as reviewed, and go back to signing if that is where the reader came from."""
        wanted_to_sign = self._wants_to_sign
        if self._mark_reviewed():
            self.close_gallery()
            self._hint("Marked as reviewed.")
            if wanted_to_sign:
                self.ready_to_sign.emit()

    def sign(self) -> bool:
        """Sign the report on screen. False if the reader has first to look at something, and is shown it."""
        if not self._mark_reviewed():
            self._wants_to_sign = self.gallery.value
            return False
        if (draft := self._reporter.report(private=False)) is not None:
            self._reviewer.edit(lambda editor: editor.sign(draft.signed_by(self.reader.value)))
        if (report := self._reporter.report(private=False)) and report.signature:
            self._reporter.signed.emit()
        return True

    def set_impression(self, text: str | None, continued: bool = False) -> None:
        """The reader's own sentences, for the findings as they stand. None goes back to those suggested."""
        from msviewer.review.marks import Impression

        def write(editor: "Editor") -> None:
            with editor.continuing(continued):
                editor.set_impression(Impression(text, report.digest) if report and text else None)

        report = self._reporter.report(private=False)
        self._reviewer.edit(write)

    def restore(self, signature: "Signature") -> None:
        self._reviewer.edit(lambda editor: editor.restore(signature))

    def _mark_reviewed(self) -> bool:
        if waiting_for := self._reporter.waiting_for:
            self._hint(f"Not yet: {waiting_for} is not finished.")
            return False
        compared, seen = self._list.compared, self._seen.outlines
        self._reviewer.edit(lambda editor: editor.set_reviewed(True, compared, seen))
        if not self._list.reviewed:
            self._show_undecided()
        return self._list.reviewed

    def _show_undecided(self) -> None:
        if self._list.compared:
            self._layout.set(Layout.COMPARE)
        undecided = [row for row in self._list.rows if row.status is Look.PROPOSED]
        if unseen := [row for row in undecided if not row.awaits_trend]:
            self._unseen = {row.number for row in unseen}
            self._open_gallery(unseen[0])
        elif undecided:
            self.close_gallery()
            self._list.choose(undecided[0].number)
            self._hint(
                f"{undecided[0].title} has no status yet. Set it under the table, or with {CTRL}+1 to 5."
            )

    def _open_gallery(self, first: Row | None) -> None:
        self.gallery.set(True)
        self._list.choose(first.number if first else None)
