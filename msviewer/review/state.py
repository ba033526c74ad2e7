"""A scan's lesions as they stand: the models' proposals, with the reader's decisions laid over them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count

import numpy as np

from msviewer.lesions.findings import Findings, Lesion, Location, Total, total
from msviewer.review.basis import Basis
from msviewer.review.marks import ChangeMark, EditError, Edits, Mark, Origin, Proposal, Status
from msviewer.review.outline import Outline, OutlineIndex, StackAxes
from msviewer.review.terms import Trait
from msviewer.scans.stack import SliceStack

MCDONALD_REGIONS = (Location.PERIVENTRICULAR, Location.JUXTACORTICAL, Location.INFRATENTORIAL)

# Shares of a proposal that lie outside what the reader has already decided on.
_A_NEW_LESION = 2 / 3
_WORTH_A_LOOK = 1 / 4


@dataclass(frozen=True, eq=False)
class Item:
    """One row of the lesion table.

    Attributes:
        mark: status, origin, note and outline; `mark.proposal` is what the model said.
        lesion: the present outline's measures, with the votes on the proposal; its `id` is the number.
        location: None without anatomy, until the reader sets it. Prefer it to `lesion.location`.
        for_growth: doubtful on this scan alone, and proposed because it grew since the prior.
    """

    mark: Mark
    lesion: Lesion
    location: Location | None
    for_growth: bool = False

    @property
    def number(self) -> int:
        return self.mark.number

    def shows(self, trait: Trait) -> bool | None:
        """By the reader's word, or else by the T1 scans; None where it was not assessed."""
        told = {Trait.ENHANCING: self.lesion.enhancing, Trait.BLACK_HOLE: self.lesion.black_hole}
        return told.get(trait, self.mark.traits.get(trait))


@dataclass(frozen=True, eq=False)
class Review:
    """A model's findings with the reader's edits laid over them. It is frozen, so a worker can export it.

    `growth` is the new and enlarged tissue that a comparison proposes. Until the reader rejects it, the
    doubtful region that holds it is counted, or else the tissue itself: two scans show more than one.
    """

    basis: Basis
    edits: Edits = Edits()  # noqa: RUF009 (frozen)
    growth: tuple[ChangeMark, ...] = ()

    @cached_property
    def items(self) -> tuple[Item, ...]:
        """Every region, by number: counted, doubtful and rejected. Edits renumber no other lesion."""
        marks = list(self.edits.marks.values())
        offered = [mark for mark in self.basis.proposals if mark.key not in self.edits.marks]
        if any(mark.origin is Origin.IMPORTED for mark in marks):
            offered = [replace(mark, status=Status.DOUBTFUL) for mark in offered]
        marks += list(undecided(offered, marks, self.basis))
        marks += self._growth_outside(marks)
        marks = list(_numbered(marks, len(self.basis.proposals) + 1))
        standing = [
            each.outline for each in self.growth if self.edits.decided(each).status is not Status.REJECTED
        ]
        grown = {mark.key for mark in holders(standing, marks) if mark and mark.status is Status.DOUBTFUL}
        items = (self._item(mark, mark.key in grown) for mark in marks)
        return tuple(sorted(items, key=lambda item: item.number))

    @cached_property
    def counted(self) -> tuple[Item, ...]:
        """The lesions that are in the totals."""
        return tuple(item for item in self.items if item.mark.counted)

    def having(self, status: Status) -> tuple[Item, ...]:
        """The regions with one status."""
        return tuple(item for item in self.items if item.mark.status is status)

    def item(self, number: int) -> Item:
        """The region with this number. Raises `EditError` if there is none."""
        if number not in self._places:
            raise EditError(f"There is no lesion {number} any more.")
        return self.items[self._places[number]]

    def amended(self, edits: Edits) -> "Review":
        """This review after one of many decisions in a row, without working all of its rows out again.

        While no outline changes, only the decided rows are made anew. What the decisions mean for growth
        is left out, so it is for making the next edit, and not for showing.
        """
        amended = replace(self, edits=edits)
        before = self.edits.marks
        if not before.keys() <= edits.marks.keys():
            return amended
        items = list(self.items)
        for mark in [mark for key, mark in edits.marks.items() if before.get(key) is not mark]:
            place = self._places.get(mark.number)
            if place is None or (mark.key, mark.outline) != (
                items[place].mark.key,
                items[place].mark.outline,
            ):
                return amended
            items[place] = self._item(mark, for_growth=False)
        vars(amended).update(items=tuple(items), _places=self._places, _outlines=self._outlines)
        return amended

    def total(self) -> Total:
        """The count and volume of all counted lesions."""
        return total(item.lesion for item in self.counted)

    def total_at(self, location: Location | None) -> Total:
        """The count and volume at a location, or with None where it is not known; without the mass-like."""
        there = (item.lesion for item in self.counted if item.location is location)
        return total(lesion for lesion in there if not lesion.mass_like)

    @property
    def mass_like(self) -> tuple[Item, ...]:
        """The counted lesions that are too thick for an ordinary plaque."""
        return tuple(item for item in self.counted if item.lesion.mass_like)

    @cached_property
    def mcdonald_regions(self) -> tuple[Location, ...]:
        """Those with a counted lesion. Each counts for its one location, and a mass-like one for none."""
        return tuple(location for location in MCDONALD_REGIONS if self.total_at(location).count)

    @property
    def reviewed(self) -> bool:
        """Whether it is marked as reviewed, and no model or import has added a lesion since."""
        return self.edits.reviewed_at is not None and not self.having(Status.PROPOSED)

    @property
    def assessed(self) -> bool:
        """Whether there is a count to give. "None seen" also takes `basis.analysed`."""
        return self.basis.analysed or self.reviewed or bool(self.counted)

    def labels(self, stack: SliceStack, index: int, items: Iterable[Item] | None = None) -> np.ndarray:
        """(row, column) uint16 numbers of `items`, by default the counted, on a slice in any plane."""
        shown = sorted(self.counted if items is None else items, key=lambda item: item.mark.counted)
        return StackAxes(stack).labels(index, {item.number: item.mark.outline for item in shown})

    def focus(self, stack: SliceStack, number: int) -> tuple[int, ...]:
        """(slice, row, column) of a voxel well inside a lesion, on a stack in any plane."""
        box = tuple(slice(at, at + 1) for at in self.item(number).lesion.focus)
        voxel = self.basis.axes.outline(box, np.ones((1, 1, 1), bool))
        return tuple(side.start for side in StackAxes(stack).on_stack(voxel)[0])

    def mask(self, items: Iterable[Item] | None = None) -> np.ndarray:
        """(i, j, k) uint16 on the scan's grid: 0, or the number of one of `items`, by default the counted."""
        labels = np.zeros(self.basis.stack.scan.voxels.shape[:3], np.uint16, order="F")
        for item in sorted(self.counted if items is None else items, key=lambda item: item.mark.counted):
            labels[item.mark.outline.box][item.mark.outline.mask] = item.number
        return labels

    def findings(self) -> Findings | None:
        """The model's findings as the reader left them, numbered anew; None if the model gave none."""
        if self.basis.findings is None:
            return None
        kept = [*self.counted, *self.having(Status.DOUBTFUL)]
        lesions = [replace(item.lesion, id=number) for number, item in enumerate(kept, start=1)]
        labels = np.zeros_like(self.basis.findings.labels)
        for item, lesion in reversed(list(zip(kept, lesions, strict=True))):  # the counted lie on top
            box, mask = self.basis.axes.on_stack(item.mark.outline)
            labels[box][mask] = lesion.id
        counted, doubtful = lesions[: len(self.counted)], lesions[len(self.counted) :]
        return replace(self.basis.findings, labels=labels, lesions=tuple(counted), doubtful=tuple(doubtful))

    def overlapping(self, outline: Outline) -> list[Mark]:
        """The marks that share a voxel with `outline`."""
        return [self.items[at].mark for at in self._outlines.overlapping(outline)]

    def holding(self, outlines: Iterable[Outline]) -> list[Item | None]:
        """The region that each of `outlines` belongs to."""
        items = {item.mark.key: item for item in self.items}
        marks = holders(outlines, [item.mark for item in self.items])
        return [items[mark.key] if mark else None for mark in marks]

    @cached_property
    def _places(self) -> dict[int, int]:
        """In `items`, by number."""
        return {item.number: place for place, item in enumerate(self.items)}

    @cached_property
    def _outlines(self) -> OutlineIndex:
        return OutlineIndex([item.mark.outline for item in self.items])

    def _growth_outside(self, marks: list[Mark]) -> list[Mark]:
        """A doubtful proposal for all growth where there is no region, and the reader has rubbed out none."""
        claims = OutlineIndex([mark.claim for mark in marks])
        offered = []
        for number, growth in enumerate(self.growth, start=len(self.basis.proposals) + 1):
            if not claims.overlapping(outline := growth.outline):
                proposal = Proposal(outline, Status.DOUBTFUL, self.basis.touches(outline), self.basis.model)
                offered.append(Mark.proposed(f"grown-{outline.digest}", number, Origin.MODEL, proposal))
        return offered

    def _item(self, mark: Mark, for_growth: bool) -> Item:
        if for_growth:
            mark = replace(mark, status=Status.PROPOSED)
        touches = self.basis.touches(mark.outline) if mark.touches is None else mark.touches
        if mark.location:
            touches = () if mark.location is Location.DEEP else (mark.location,)
        elif mark.traits.get(Trait.CORTICAL) and Location.INFRATENTORIAL not in (touches or ()):
            touches = (Location.JUXTACORTICAL,)
        location = touches[0] if touches else Location.DEEP
        measured = self.basis.measure(mark.outline)
        found = self.basis.as_found(mark.proposal)
        enhancing = mark.traits.get(Trait.ENHANCING, measured.enhancing)
        lesion = replace(
            measured,
            enhancing=enhancing,
            black_hole=mark.traits.get(Trait.BLACK_HOLE, measured.black_hole and not enhancing),
            id=mark.number,
            location=location,
            touches=() if measured.mass_like else touches or (),
            votes=mark.proposal.votes if mark.proposal else {},
            features=mark.proposal.features if mark.proposal else {},
            reasons=found.reasons if found else {},
        )
        return Item(mark, lesion, None if touches is None else location, for_growth)


def holders(outlines: Iterable[Outline], marks: list[Mark]) -> Iterator[Mark | None]:
    """For each outline, the counted mark that holds most of it, or failing that any mark."""
    known = OutlineIndex([mark.outline for mark in marks])
    for outline in outlines:
        shares = [
            (marks[at].counted, len(marks[at].outline & outline), at) for at in known.overlapping(outline)
        ]
        yield marks[max(shares)[-1]] if shares else None


def undecided(offered: Iterable[Mark], decided: Iterable[Mark], basis: Basis) -> Iterator[Mark]:
    """What is left of proposals beside the reader's marks, which may stem from another model's outlines."""
    claims = OutlineIndex([mark.claim for mark in decided])
    for mark in offered:
        rest = claims.taken_from(mark.outline)
        share = len(rest) / len(mark.outline)
        if share == 1:
            yield mark
        elif share >= _WORTH_A_LOOK and mark.proposal and basis.counts(rest):
            status = mark.status if share >= _A_NEW_LESION else Status.DOUBTFUL
            proposal = replace(mark.proposal, outline=rest, touches=basis.touches(rest))
            yield replace(Mark.proposed(mark.key, mark.number, mark.origin, proposal), status=status)


def _numbered(marks: list[Mark], first_spare: int) -> Iterator[Mark]:
    """Where two want one number, the earlier keeps it."""
    wanted = {mark.number for mark in marks}
    spare = (number for number in count(first_spare) if number not in wanted)
    given = set()
    for mark in marks:
        yield replace(mark, number=next(spare)) if mark.number in given else mark
        given.add(mark.number)
