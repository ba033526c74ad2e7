"""One window's review of one scan: every edit, with undo, saved as it is made."""

from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from msviewer.imaging.planes import Grid
from msviewer.lesions.findings import Location
from msviewer.review import operations, tools
from msviewer.review.basis import Basis
from msviewer.review.changes import ChangeItem, Compared
from msviewer.review.keys import ScanKey
from msviewer.review.marks import ChangeMark, EditError, Edits, Impression, Signature, Status, now
from msviewer.review.merging import merged
from msviewer.review.outline import Outline, StackAxes
from msviewer.review.state import Review
from msviewer.review.store import Store, StoreError
from msviewer.review.terms import Site, Trait, Trend
from msviewer.scans.sequence import Sequence as ScanSequence
from msviewer.scans.stack import SliceStack


class _Step(NamedTuple):
    """One edit, to undo."""

    title: str
    before: Edits
    after: Edits


class Editor:
    """One window's edits of one scan. Read `review` after each call, from one thread at a time.

    Lesions are named by number. Where a method takes a `stack`, it is this scan in any plane.
    An edit raises `EditError` if it was not made, and `StoreError` if it was made but not saved: then
    `unsaved` is true, and the next edit or `save` tries again. Both carry a sentence to show.

    Attributes:
        key: the scan's name in the store.
        problem: why stored work could not be opened, as a sentence to show; else None.
    """

    def __init__(self, stack: SliceStack, store: Store) -> None:
        """Open the stored work, with no model yet. It hashes the voxels: make it in a worker."""
        self._scan_key = ScanKey(stack)
        self.key = self._scan_key.name
        self.review = Review(Basis(stack))
        self.problem: str | None = None
        self._store, self._saved = store, Edits()
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._continuing = self._gathering = False
        store.adopt(self._scan_key)
        self.refresh()

    def take_over(self, other: "Editor") -> None:
        """Go on with the unsaved work of an editor that had this scan open before, and is now given up."""
        self._saved, self._done, self._undone = other._saved, other._done, other._undone
        self._show(other.review.edits)

    def use(self, basis: Basis) -> None:
        """Take a model's answer in place of any before it. Edits and undo are kept; numbers may change."""
        if basis.stack.scan is not self.review.basis.stack.scan:
            raise ValueError("These findings are of another scan.")
        self.review = replace(self.review, basis=basis)

    def use_growth(self, growth: tuple[ChangeMark, ...]) -> None:
        """Take a `Compared.growth` in place of any before it; empty for no comparison."""
        self.review = replace(self.review, growth=growth)
        edits = self.review.edits.with_prior_renamed(growth[0]) if growth else self.review.edits
        if edits != self.review.edits:
            with suppress(StoreError):  # it shows as `unsaved`
                self._keep(edits)

    def accept(self, number: int) -> None:
        """Count a lesion as the reader's decision. It also restores a doubtful or rejected one."""
        self._do("accept", operations.accepted(self.review, self.review.item(number).mark))

    def reject(self, number: int) -> None:
        """Take a lesion out of the count. Its outline is kept."""
        self._do("reject", operations.rejected(self.review, [self.review.item(number).mark]))

    def merge(self, numbers: Iterable[int]) -> int:
        """Make one lesion of several. Returns its number, which is the largest one's."""
        items = [self.review.item(number) for number in numbers]
        self._do("merge", operations.merged_lesions(self.review, items))
        return self.review.overlapping(items[0].mark.outline)[0].number

    def split(
        self, stack: SliceStack, index: int, start: tools.Point, end: tools.Point, grid: Grid | None = None
    ) -> None:
        """Cut the lesion under a line between two (row, column) points in two, through all its slices."""
        self._axes_of(stack)
        line = tools.stroke(stack, index, [start, end], 0.0, grid)
        crossed = [mark for mark in self.review.overlapping(line) if mark.counted]
        if not crossed:
            raise EditError("Draw the cut across a lesion.")
        mark = max(crossed, key=lambda mark: len(mark.outline & line))
        offcut = tools.offcut(stack, mark.outline, grid or Grid.of(stack), index, start, end)
        self._do("split", operations.split(self.review, mark, offcut))

    def set_trait(self, number: int, trait: Trait, shown: bool | None) -> None:
        """Say that a lesion shows a trait or lacks it. None takes the reader's word back."""
        traits = {**self.review.item(number).mark.traits, trait: shown}
        self._change(
            trait.words, number, traits={key: each for key, each in traits.items() if each is not None}
        )

    def set_elsewhere(self, site: Site, has_lesion: bool | None) -> None:
        """Say what another examination showed at a site. None is not assessed."""
        said = {**self.review.edits.elsewhere, site: has_lesion}
        elsewhere = {key: each for key, each in said.items() if each is not None}
        self._do(site.words, replace(self.review.edits, elsewhere=elsewhere))

    def set_impression(self, impression: Impression | None) -> None:
        """Put the reader's sentences in place of the suggested ones. None goes back to those."""
        self._do("impression", replace(self.review.edits, impression=impression))

    def set_location(self, number: int, location: Location | None) -> None:
        """Correct a lesion's location. None goes back to the measured one."""
        self._change("location", number, location=location)

    def set_note(self, number: int, note: str) -> None:
        """Replace the note on a lesion."""
        self._change("note", number, note=note)

    def set_scan_note(self, note: str) -> None:
        """Replace the note on the whole scan."""
        self._do("note", replace(self.review.edits, note=note))

    def set_sequence(self, sequence: ScanSequence | None) -> None:
        """Say what the scan is; None leaves it to the models. The caller has them read it again."""
        self._do("sequence", replace(self.review.edits, sequence=sequence))

    def decide_change(self, compared: Compared, said: ChangeItem, accept: bool) -> None:
        """Accept or reject one of `compared.items`."""
        edits = operations.decided_change(self.review, said, compared.prior, accept)
        self._do("accept" if accept else "reject", edits)

    def set_trend(self, compared: Compared, said: ChangeItem, trend: Trend) -> None:
        """Say what became of the lesion of one of `compared.items`."""
        self._do("status", operations.with_trend(self.review, said, compared.prior, trend))

    def add_gone(self, compared: Compared, voxel: tuple[int, int, int]) -> None:
        """Grow a lesion that has gone from a (slice, row, column) of the aligned prior."""
        prior = replace(compared.comparison.current, pixels=compared.comparison.aligned_prior)
        self._do("add", operations.gone_from(self.review, tools.grown(prior, voxel), compared.prior))

    def set_change_note(self, change: ChangeMark, note: str) -> None:
        """Replace the note on a change."""
        self._do("note", self.review.edits.with_changes([replace(change, note=note)]))

    @contextmanager
    def continuing(self, continued: bool = True) -> Iterator[None]:
        """Join an edit made inside to the last of its kind, as one step to undo: a note as it is typed."""
        self._continuing = continued
        try:
            yield
        finally:
            self._continuing = False

    @contextmanager
    def together(self, title: str) -> Iterator[None]:
        """Make the edits inside one step to undo, and one save. If one is refused, none is made."""
        before, self._gathering = self.review, True
        try:
            yield
            edits = self.review.edits
        finally:
            self.review, self._gathering = before, False
        self._do(title, edits)

    def set_reviewed(
        self, reviewed: bool = True, compared: Compared | None = None, seen: Container[Outline] | None = None
    ) -> None:
        """Accept the undecided lesions and changes that were `seen`, by default all of them.

        The scan is marked as reviewed only if that leaves none undecided.
        """
        if not reviewed:
            self._do("mark as not reviewed", replace(self.review.edits, reviewed_at=None))
            return
        changes, prior = (compared.items(self.review), compared.prior) if compared else ((), "")
        after = replace(self.review, edits=operations.confirmed(self.review, changes, prior, seen))
        statuses = [item.mark.status for item in after.items]
        statuses += [said.status for said in compared.items(after)] if compared else []
        when = None if Status.PROPOSED in statuses else after.edits.reviewed_at or now()
        self._do("mark as reviewed", replace(after.edits, reviewed_at=when))

    def sign(self, signature: Signature) -> None:
        """Keep a signed version, as `Report.signed_by` gives it. It cannot be undone, only followed."""
        edits = self.review.edits
        if signature.edits != edits.unsigned:
            raise EditError("The findings changed while you were signing. Read them, and sign again.")
        self._keep(replace(edits, signatures=(*edits.signatures, signature)))

    def restore(self, signature: Signature) -> None:
        """Go back to the work as it was signed."""
        self._do("restore", replace(signature.edits, signatures=self.review.edits.signatures))

    def add(self, stack: SliceStack, voxel: tuple[int, int, int], dark: bool = False) -> int:
        """Grow a lesion from a (slice, row, column), or accept the region there. Returns its number.

        `dark` grows a dark spot, as on T1. One under 3 mm stays doubtful until it is accepted.
        """
        if not all(0 <= at < extent for at, extent in zip(voxel, stack.pixels.shape, strict=True)):
            raise EditError("That point lies outside the scan.")
        outline = self._axes_of(stack).outline(
            tuple(slice(at, at + 1) for at in voxel), np.ones((1, 1, 1), bool)
        )
        if there := self.review.overlapping(outline):
            edits = operations.accepted(self.review, max(there, key=lambda mark: mark.counted))
        else:
            outline = tools.grown(stack, voxel, dark)
            edits = operations.painted(self.review, outline)
        self._do("add", edits)
        holding = self.review.overlapping(outline)
        return max(holding, key=lambda mark: (len(mark.outline & outline), mark.counted)).number

    def brush(
        self,
        stack: SliceStack,
        index: int,
        points: Sequence[tools.Point],
        radius_mm: float,
        grid: Grid | None = None,
    ) -> None:
        """A stroke along (row, column) points. It joins the lesions that it touches, or is a new one.

        With a `grid`, the stroke is on that grid's slice, and marks the voxels that it passes through.
        """
        self._axes_of(stack)
        stroke = tools.stroke(stack, index, points, radius_mm, grid)
        self._do("brush", operations.painted(self.review, stroke))

    def erase(
        self,
        stack: SliceStack,
        index: int,
        points: Sequence[tools.Point],
        radius_mm: float,
        grid: Grid | None = None,
    ) -> None:
        """One stroke, as for `brush`. A lesion cut in two becomes two; one rubbed out wholly is rejected."""
        self._axes_of(stack)
        stroke = tools.stroke(stack, index, points, radius_mm, grid)
        self._do("erase", operations.erased(self.review, stroke))

    def import_mask(self, lesions: list[Outline]) -> None:
        """Review what `masks.read_mask` gave. The models' untouched proposals become doubtful."""
        self._do("import", operations.imported(self.review, lesions))

    @property
    def undo_title(self) -> str | None:
        """What `undo` would take back, in a word or two; None with nothing to undo."""
        return self._done[-1].title if self._done else None

    @property
    def redo_title(self) -> str | None:
        """What `redo` would do again; None with nothing to redo."""
        return self._undone[-1].title if self._undone else None

    def undo(self) -> None:
        """Take back this editor's last edit, and leave those of other windows."""
        if self._done:
            self._undone.append(step := self._done.pop())
            self._keep(merged(step.after, self.review.edits, step.before))

    def redo(self) -> None:
        """Do the last undone edit again."""
        if self._undone:
            self._done.append(step := self._undone.pop())
            self._keep(merged(step.before, self.review.edits, step.after))

    @property
    def unsaved(self) -> bool:
        """Whether there are edits that the store does not hold."""
        return self.review.edits != self._saved

    def save(self) -> None:
        """Save again after a `StoreError`. It also takes in what other windows have saved."""
        if self.unsaved:
            self._saved = self._store.save(self._scan_key, self._saved, self.review.edits)
            self.problem = None
            self._show(self._saved)

    def refresh(self) -> bool:
        """Take in other windows' edits, as when this one comes to the front. True if there were any."""
        try:
            stored = self._store.load(self._scan_key)
        except StoreError as error:
            self.problem = str(error)
            return False
        self.problem = None
        if stored is None or stored == self._saved:
            return False
        self._show(merged(self._saved, self.review.edits, stored))
        self._saved = stored
        return True

    def forget(self) -> None:
        """Delete this scan's stored work and start again. It cannot be undone."""
        self._store.forget(self._scan_key)
        self._saved, self._done, self._undone, self.problem = Edits(), [], [], None
        self._show(Edits())

    def _change(self, title: str, number: int, **changes: object) -> None:
        item = self.review.item(number)
        # A note is no decision, and must not keep it counted once the comparison is gone.
        mark = replace(item.mark, status=Status.DOUBTFUL) if item.for_growth else item.mark
        if any(getattr(mark, name) != value for name, value in changes.items()):
            self._do(title, self.review.edits.with_marks([replace(mark, **changes)]))  # type: ignore[arg-type]

    def _do(self, title: str, edits: Edits) -> None:
        if self._gathering:
            self.review = self.review.amended(edits)
        elif edits != self.review.edits:
            last = self._done[-1] if self._continuing and self._done else None
            joins = last is not None and last.title == title and last.after == self.review.edits
            self._done.append(_Step(title, self._done.pop().before if joins else self.review.edits, edits))
            self._undone.clear()
            self._keep(edits)

    def _keep(self, edits: Edits) -> None:
        self._show(edits)
        self.save()

    def _show(self, edits: Edits) -> None:
        if edits is not self.review.edits:
            self.review = replace(self.review, edits=edits)

    def _axes_of(self, stack: SliceStack) -> StackAxes:
        if stack.scan is not self.review.basis.stack.scan:
            raise EditError("Lesions are drawn on the scan under review, not on another series.")
        return StackAxes(stack)
