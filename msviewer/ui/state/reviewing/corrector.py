"""The reader's decisions on the chosen rows, and the tools that add, brush, erase and split."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from msviewer.imaging.planes import Grid
from msviewer.lesions.findings import Location
from msviewer.review.terms import Site, Trait, Trend
from msviewer.scans.sequence import Sequence
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.events import Watched
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.rows import Look, Row
from msviewer.ui.state.viewing.viewport import Point, View

if TYPE_CHECKING:
    from msviewer.review.editor import Editor

_BRUSH_WIDTHS_MM = (1, 2, 3, 4, 6, 8, 12, 20)


@dataclass(frozen=True)
class Stroke:
    """The path of the brush or eraser on one slice, while the button is down."""

    grid: Grid
    index: int
    points: tuple[Point, ...]
    erases: bool


class Corrector:
    """Turns keys, clicks and strokes into edits. `brush_mm` is the brush's width."""

    def __init__(
        self,
        library: Library,
        reviewer: Reviewer,
        finding_list: FindingList,
        analyst: Analyst,
        notices: Notices,
    ) -> None:
        self.brush_mm = Watched(4)
        self.stroke: Watched[Stroke | None] = Watched(None)
        self._library, self._reviewer, self._list = library, reviewer, finding_list
        self._analyst, self._hint = analyst, notices.hint
        library.current_changed.connect(lambda: self.stroke.set(None))

    @property
    def ready(self) -> bool:
        return self._reviewer.editor is not None

    @property
    def can_undo(self) -> bool:
        return bool(self._reviewer.editor and self._reviewer.editor.undo_title)

    @property
    def can_redo(self) -> bool:
        return bool(self._reviewer.editor and self._reviewer.editor.redo_title)

    def decide(self, accept: bool) -> None:
        """Accept or reject the chosen rows. Going through the list, move on to the next undecided one."""
        compared = self._list.compared if self._list.of_changes else None

        def decide(editor: "Editor", row: Row) -> None:
            if compared:
                editor.decide_change(compared, self._list.change_of(row.number, editor.review), accept)
            else:
                (editor.accept if accept else editor.reject)(row.number)

        chosen = self._list.chosen
        done = str(Look.ACCEPTED if accept else Look.REJECTED)
        if not accept and chosen and chosen.trend in (Trend.ENLARGED, Trend.SMALLER) and chosen.is_lesion:
            done = "not changed"
        self._decide_on_each("accept" if accept else "reject", decide, done)

    def set_trend(self, trend: Trend) -> None:
        """Say what became of the chosen lesions since the prior."""
        if (compared := self._list.compared) is None:
            self._hint("A status needs a comparison with the prior (V).")
            return

        def decide(editor: "Editor", row: Row) -> None:
            editor.set_trend(compared, self._list.change_of(row.number, editor.review), trend)

        self._decide_on_each("status", decide, f"set to {trend}")

    def cycle_trait(self, trait: Trait) -> None:
        """Present, absent, not assessed. Where the program has an answer: its opposite, and back."""
        if not (self._chosen() and (item := self._list.chosen_item) and (review := self._reviewer.review)):
            return
        told = item.mark.traits.get(trait)
        shown: bool | None
        if told is None:
            shown = not item.shows(trait)
        else:
            is_found_too = getattr(review.basis.measure(item.mark.outline), trait, None) is not None
            shown = False if told and not is_found_too else None
        self._edit_each(
            trait.words, lambda editor, row: editor.set_trait(row.number, trait, shown), lesions_only=True
        )

    def set_elsewhere(self, site: Site, has_lesion: bool | None) -> None:
        self._reviewer.edit(lambda editor: editor.set_elsewhere(site, has_lesion))

    def merge(self) -> None:
        """Make one lesion of the chosen ones."""
        numbers = [row.number for row in self._list.all_chosen if row.is_lesion]
        if number := self._reviewer.edit(lambda editor: editor.merge(numbers)):
            self._list.choose(number, reveal=False)
            self._hint(f"{len(numbers)} lesions are now lesion {number}.")

    def set_location(self, location: Location | None) -> None:
        if self._chosen():
            self._edit_each(
                "location", lambda editor, row: editor.set_location(row.number, location), lesions_only=True
            )

    def cycle_location(self) -> None:
        options = [None, *Location]
        now = self._list.chosen.location if self._list.chosen else None
        self.set_location(options[(options.index(now) + 1) % len(options)])

    def set_note(self, note: str, continued: bool) -> None:
        """Set the note on the chosen row, or else on the scan. `continued` typing is one step to undo."""
        if (row := self._list.chosen) is None:
            self.set_scan_note(note, continued)
        elif not row.is_lesion and (review := self._reviewer.review):
            mark = self._list.change_of(row.number, review).parts[0].mark
            self._typing(lambda editor: editor.set_change_note(mark, note), continued)
        else:
            self._typing(lambda editor: editor.set_note(row.number, note), continued)

    def set_scan_note(self, note: str, continued: bool) -> None:
        self._typing(lambda editor: editor.set_scan_note(note), continued)

    def add(self, view: View, point: Point) -> None:
        """Grow a lesion from a point of any plane."""
        if (scan := self._library.current) is None:
            return
        voxel = np.rint(view.grid.indices_on(scan.grid, (view.index, *point))).astype(int)
        if not scan.grid.contains(voxel):
            return
        analysis = self._analyst.analysis
        dark = analysis is not None and analysis.sequence == Sequence.T1
        before = self._list.rows
        number = self._reviewer.edit(lambda editor: editor.add(scan.stack, tuple(voxel.tolist()), dark))
        if number is None and (unsaved := self._first_changed(before)):
            number = unsaved.number
        if number:
            self._list.choose(number, reveal=False)
            self._tell_of_drawn()

    def add_gone(self, view: View, point: Point) -> None:
        """Grow a lesion that has gone from a point of the prior."""
        compared, voxel, before = self._list.compared, view.pixel_at(point), self._list.rows
        if compared and voxel:
            self._reviewer.edit(lambda editor: editor.add_gone(compared, voxel))
        if row := self._first_changed(before):
            self._list.choose(row.number, reveal=False)
            self._hint(f"{row.title} is listed as gone, as you marked it on the prior.")

    def split(self, view: View, start: Point, end: Point) -> None:
        """Cut the lesion under a line on any plane in two."""
        if (scan := self._library.current) is None:
            return
        before = {row.number for row in self._list.rows}
        self._reviewer.edit(lambda editor: editor.split(scan.stack, view.index, start, end, view.grid))
        if row := next((row for row in self._list.rows if row.number not in before), None):
            self._list.choose(row.number, reveal=False)
            self._tell_of_drawn()

    def finish_stroke(self) -> None:
        stroke, scan = self.stroke.value, self._library.current
        if stroke is None or scan is None:
            return
        self.stroke.set(None)

        def apply(editor: "Editor") -> None:
            tool = editor.erase if stroke.erases else editor.brush
            tool(scan.stack, stroke.index, stroke.points, self.brush_mm.value / 2, stroke.grid)

        before = self._list.rows
        self._reviewer.edit(apply)
        if row := self._first_changed(before):
            self._list.choose(row.number, reveal=False)
            self._tell_of_drawn()

    def resize_brush(self, steps: int) -> None:
        place = _BRUSH_WIDTHS_MM.index(self.brush_mm.value) + steps
        self.brush_mm.set(_BRUSH_WIDTHS_MM[min(max(place, 0), len(_BRUSH_WIDTHS_MM) - 1)])
        self._hint(f"Brush and eraser: {self.brush_mm.value} mm wide.")

    def undo(self) -> None:
        if (editor := self._reviewer.editor) and editor.undo_title:
            self._undo_or_redo(f"Undone: {editor.undo_title}.", lambda each: each.undo())

    def redo(self) -> None:
        if (editor := self._reviewer.editor) and editor.redo_title:
            self._undo_or_redo(f"Redone: {editor.redo_title}.", lambda each: each.redo())

    def _undo_or_redo(self, words: str, move: Callable[["Editor"], None]) -> None:
        """Move in the history, and show the row that changed unless it is chosen already."""
        before = self._list.rows
        self._reviewer.edit(move)
        self._hint(words)
        if (row := self._first_changed(before)) and row is not self._list.chosen:
            self._list.choose(row.number)

    def _typing(self, change: Callable[["Editor"], None], continued: bool) -> None:
        def typed(editor: "Editor") -> None:
            with editor.continuing(continued):
                change(editor)

        self._reviewer.edit(typed)

    def _first_changed(self, before: tuple[Row, ...]) -> Row | None:
        known = set(before)
        return next((row for row in self._list.rows if row not in known), None)

    def _tell_of_drawn(self) -> None:
        if (row := self._list.chosen) and row.status is Look.DOUBTFUL:
            self._hint("It is under 3 mm, so it is not counted. Accept it to count it.")

    def _chosen(self) -> Row | None:
        if self._list.chosen is None:
            self._hint("First choose one: click its row or its outline, or press N.")
        return self._list.chosen

    def _decide_on_each(self, title: str, decide: Callable[["Editor", Row], None], done: str) -> None:
        if (first := self._chosen()) is None:
            return
        count, following = len(self._list.all_chosen), self._list.next_undecided()
        if not self._edit_each(title, decide):
            return
        done = f"{first.title if count == 1 else f'{count} lesions'} {done}."
        self._hint(done if following else f"{done} {self._what_is_left()}")
        if following and self._list.stepping:
            self._list.choose(following.number)

    def _what_is_left(self) -> str:
        """At the end of the disputed or the doubtful ones, the ordinary lesions may all still wait."""
        left = sum(row.status is Look.PROPOSED for row in self._list.rows)
        return f"That was the last of these; {left} still to check." if left else "None is left undecided."

    def _edit_each(
        self, title: str, edit: Callable[["Editor", Row], None], lesions_only: bool = False
    ) -> bool:
        """Edit all the chosen rows as one step. False if that was refused."""
        rows = [row for row in self._list.all_chosen if row.is_lesion or not lesions_only]

        def edit_all(editor: "Editor") -> bool:
            with editor.together(title):
                for row in rows:
                    edit(editor, row)
            return True

        return bool(self._reviewer.edit(edit_all) or self._reviewer.save_failure)
