"""What a review starts from: the scan, and what the models said about it, if anything."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import ndimage

from msviewer.anatomy.midline import Midline
from msviewer.lesions.findings import Findings, Lesion, Location
from msviewer.lesions.measure import Ruler
from msviewer.methods.reading import Model, Reading, model_version
from msviewer.review.marks import Mark, Origin, Proposal, Status
from msviewer.review.outline import Outline, StackAxes
from msviewer.scans.sequence import Sequence
from msviewer.scans.stack import SliceStack
from msviewer.t1.signs import T1Signs

_SAME_VOTE = 0.005  # processors differ in the last digits


@dataclass(frozen=True, eq=False)
class Basis:
    """What a review starts from: a stack, and the model's findings once there are any.

    It is `Basis(stack)` while the models work, `Basis(stack, reason=...)` if they refuse, else `Basis.of`.

    Attributes:
        stack: the scan in the plane that the models read; a lesion's `focus` is on this stack.
        model: the version of the model that answered.
        reason: why the models gave no findings, as a sentence.
        findings: what the model found, and `proposals` the same regions as marks.
        sequence: what the models read the scan as.
        told: the sequence is the reader's word, which the gate does not check.
        t1: what the visit's T1 scans show; empty until `with_t1`.
    """

    stack: SliceStack
    model: str = ""
    reason: str | None = None
    findings: Findings | None = None
    proposals: tuple[Mark, ...] = ()
    sequence: Sequence | None = None
    told: bool = False
    t1: T1Signs = field(default_factory=T1Signs)
    _measured: dict[str, Lesion] = field(default_factory=dict, repr=False)
    _with_signs: dict[str, Lesion] = field(default_factory=dict, repr=False, init=False)

    @classmethod
    def of(
        cls,
        stack: SliceStack,
        findings: Findings | None,
        model: str,
        reason: str | None = None,
        sequence: Sequence | None = None,
        told: bool = False,
    ) -> "Basis":
        """The basis for a `Reading`'s answers. It passes over the whole volume: call it in a worker."""
        if findings is None:
            return cls(stack, model, reason or "This model does not outline lesions.")
        axes = StackAxes(stack)
        boxes = ndimage.find_objects(findings.labels)
        proposals = []
        measured = {}
        for status, lesions in ((Status.PROPOSED, findings.lesions), (Status.DOUBTFUL, findings.doubtful)):
            for lesion in lesions:
                box = boxes[lesion.id - 1]
                outline = axes.outline(box, findings.labels[box] == lesion.id)
                said = Proposal(outline, status, lesion.touches, model, lesion.votes, lesion.features)
                proposals.append(Mark.proposed(outline.digest, lesion.id, Origin.MODEL, said))
                measured[outline.digest] = lesion
        basis = cls(
            stack,
            model,
            findings=findings,
            proposals=tuple(proposals),
            sequence=sequence,
            told=told,
            _measured=measured,
        )
        # Measuring one voxel fits the lobes now, so that the first edit does not wait for them.
        basis.measure(Outline.of((0, 0, 0), np.ones((1, 1, 1), bool)))
        return basis

    @classmethod
    def from_reading(cls, stack: SliceStack, model: Model, reading: Reading, told: bool = False) -> "Basis":
        """The basis for a model's reading of a stack. `told` says that the sequence was the reader's word."""
        version = model_version(model)
        return cls.of(stack, reading.findings, version, reading.reason, reading.sequence, told)

    def with_t1(self, t1: T1Signs) -> "Basis":
        """This basis, with enhancement and black holes told of every outline. Call it in a worker."""
        basis = replace(self, t1=t1)
        vars(basis)["_ruler"] = self._ruler  # which has found the midline
        for mark in basis.proposals:
            basis.measure(mark.outline)
        return basis

    @property
    def analysed(self) -> bool:
        """Whether a model gave findings."""
        return self.findings is not None

    @property
    def anatomy(self) -> np.ndarray | None:
        """(slice, row, column) of `Structure`; None without findings."""
        return self.findings.anatomy if self.findings else None

    @cached_property
    def structures(self) -> frozenset[int]:
        """The values that `anatomy` holds; none without findings."""
        return frozenset(() if self.anatomy is None else np.unique(self.anatomy[:, ::2, ::2]).tolist())

    @cached_property
    def axes(self) -> StackAxes:
        return StackAxes(self.stack)

    @cached_property
    def _ruler(self) -> Ruler:
        return Ruler.of(self.stack, self.findings)

    @property
    def midline(self) -> Midline | None:
        """The plane between the hemispheres, in the stack's millimetres; None where it is not known."""
        return self._ruler.midline

    def measure(self, outline: Outline) -> Lesion:
        """An outline's measures, taken as a found lesion's are. The location holds only if `analysed`."""
        if outline.digest not in self._with_signs:
            box, mask = self.axes.on_stack(outline)
            if outline.digest not in self._measured:
                self._measured[outline.digest] = self._ruler.lesion(0, box, mask, votes={}, features={})
            lesion = self._measured[outline.digest]
            self._with_signs[outline.digest] = self.t1.told_of(lesion, box, mask, self.stack.spacing_mm)
        return self._with_signs[outline.digest]

    def as_found(self, proposal: Proposal | None) -> Lesion | None:
        """The region that this model gave a proposal's votes to; None if they are another model's."""
        found = proposal and self._measured.get(proposal.outline.digest)
        if not (proposal and found and found.votes.keys() == proposal.votes.keys()):
            return None
        gaps = [abs(vote - proposal.votes[voter]) for voter, vote in found.votes.items()]
        return found if gaps and max(gaps) < _SAME_VOTE else None

    def touches(self, outline: Outline) -> tuple[Location, ...] | None:
        """The McDonald regions that an outline touches; None without anatomy."""
        return self.measure(outline).touches if self.analysed else None

    def counts(self, outline: Outline) -> bool:
        """Whether an outline is large enough to count as a lesion."""
        return self._ruler.counts(self.axes.on_stack(outline)[1])

    def redrawn(self, mark: Mark, outline: Outline) -> Mark:
        """`mark` with the reader's outline, which accepts it unless it is under 3 mm."""
        return replace(
            mark,
            status=Status.ACCEPTED if self.counts(outline) else Status.DOUBTFUL,
            outline=outline,
            claim=mark.claim | outline,
            touches=self.touches(outline),
        )
