"""The changes since a prior scan, with the reader's decisions laid over them."""

from dataclasses import dataclass, replace

from scipy import ndimage

from msviewer.lesions.changes import Change
from msviewer.methods.comparison import Comparison
from msviewer.review.marks import ChangeMark, Status
from msviewer.review.outline import Crowd, Turn
from msviewer.review.state import Review
from msviewer.review.store import scan_key

_THE_SAME = 0.5  # the share of a change that a decision must cover to hold for it


@dataclass(frozen=True, eq=False)
class ChangeItem:
    """One row of the table of changes. `with_lesion`: it is rejected only because its lesion is."""

    change: Change
    mark: ChangeMark
    with_lesion: bool = False

    @property
    def status(self) -> Status:
        return Status.REJECTED if self.with_lesion else self.mark.status


@dataclass(frozen=True, eq=False)
class Compared:
    """A comparison, with an undecided mark for each of its changes."""

    comparison: Comparison
    proposed: tuple[ChangeMark, ...]

    @classmethod
    def of(cls, comparison: Comparison) -> "Compared":
        """It passes over both volumes: call it in a worker."""
        prior, turn = scan_key(comparison.prior), Turn(comparison.current)
        boxes, marks = ndimage.find_objects(comparison.labels), []
        for change in comparison.changes:
            box = boxes[change.id - 1]
            outline = turn.outline(box, comparison.labels[box] == change.id)
            marks.append(ChangeMark(prior, change.kind.grew, outline, Status.PROPOSED))
        return cls(comparison, tuple(marks))

    def items(self, review: Review) -> tuple[ChangeItem, ...]:
        """Decisions are matched by overlap, so that they outlive a model that outlines a little otherwise."""
        rejected = Crowd([item.mark.outline for item in review.having(Status.REJECTED)])
        items = []
        for change, mark in zip(self.comparison.changes, self.proposed, strict=True):
            decided = review.edits.changes.get(mark.key) or _covering(mark, review)
            if decided:
                mark = replace(mark, status=decided.status, note=decided.note)
            with_lesion = (
                mark.status is Status.PROPOSED
                and mark.grew
                and len(rejected.taken_from(mark.outline)) <= (1 - _THE_SAME) * len(mark.outline)
            )
            items.append(ChangeItem(change, mark, with_lesion))
        return tuple(items)


def _covering(mark: ChangeMark, review: Review) -> ChangeMark | None:
    alike = [
        each for each in review.edits.changes.values() if (each.prior, each.grew) == (mark.prior, mark.grew)
    ]
    best = max(alike, key=lambda each: len(mark.outline & each.outline), default=None)
    return best if best and len(mark.outline & best.outline) >= _THE_SAME * len(mark.outline) else None
