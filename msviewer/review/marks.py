"""The reader's work as plain values. It needs no model to make sense, so no later model can undo it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property, reduce
from operator import or_

from msviewer.lesions.findings import Location
from msviewer.review.outline import Outline, OutlineIndex
from msviewer.review.terms import Site, Trait, Trend
from msviewer.scans.sequence import Sequence

_THE_SAME = 0.5  # the share of a change that a decision must cover to hold for it


class EditError(Exception):
    """An edit was not made. The message is one sentence for the user."""


class Status(StrEnum):
    """What has been decided about a region or a change."""

    PROPOSED = "proposed"  # counted, and no one has decided on it
    DOUBTFUL = "doubtful"  # not counted: turned down by the models, or under 3 mm
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Origin(StrEnum):
    """Who first outlined a region."""

    MODEL = "model"
    READER = "reader"
    IMPORTED = "imported"


@dataclass(frozen=True)
class Proposal:
    """What a model or another tool said about one region. Edits never change it.

    Attributes:
        touches: its McDonald regions; None where no anatomy was known.
        model: the model's version; empty for another tool's mask.
    """

    outline: Outline
    status: Status
    touches: tuple[Location, ...] | None
    model: str = ""
    votes: Mapping[str, float] = field(default_factory=dict)
    features: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Mark:
    """One region, and what the reader decided about it.

    Attributes:
        key: its identity for good; `number` is what people see.
        claim: every voxel that it has held. No proposal is offered there again.
        touches: the McDonald regions measured for `outline`; None where no anatomy was known.
        proposal: None for a lesion that the reader drew.
        location: the reader's correction.
        traits: what the reader said that it shows or lacks.
        trends: what the reader said became of it, by the prior's `ScanKey.visit`.
    """

    key: str
    number: int
    origin: Origin
    status: Status
    outline: Outline
    claim: Outline
    touches: tuple[Location, ...] | None = None
    proposal: Proposal | None = None
    location: Location | None = None
    note: str = ""
    traits: Mapping[Trait, bool] = field(default_factory=dict)
    trends: Mapping[str, Trend] = field(default_factory=dict)

    @classmethod
    def proposed(cls, key: str, number: int, origin: Origin, proposal: Proposal) -> "Mark":
        """The mark of a proposal that no one has touched."""
        outline = proposal.outline
        return cls(
            key,
            number,
            origin,
            proposal.status,
            outline=outline,
            claim=outline,
            touches=proposal.touches,
            proposal=proposal,
        )

    @property
    def counted(self) -> bool:
        return self.status in (Status.PROPOSED, Status.ACCEPTED)

    @property
    def redrawn(self) -> bool:
        """Whether the outline is the reader's, wholly or in part."""
        return self.proposal is None or self.outline != self.proposal.outline

    def as_proposed(self) -> "Mark | None":
        """The mark as it was before any edit; None for one that the reader drew."""
        return Mark.proposed(self.key, self.number, self.origin, self.proposal) if self.proposal else None


@dataclass(frozen=True)
class ChangeMark:
    """What the reader decided about tissue that changed since one prior scan.

    Attributes:
        prior: that scan's `ScanKey.visit`.
        former_prior: its `ScanKey.whole_name`, which older reviews call it by. It is not stored.
    """

    prior: str
    grew: bool
    outline: Outline
    status: Status
    note: str = ""
    former_prior: str = field(default="", compare=False)

    @property
    def key(self) -> str:
        return f"{self.prior}-{'grew' if self.grew else 'shrank'}-{self.outline.digest}"


@dataclass(frozen=True)
class Impression:
    """The reader's own opening sentences, and the `findings_digest` of what they were written for."""

    text: str
    findings: str


@dataclass(frozen=True)
class Signature:
    """One signed version of a scan's report.

    Attributes:
        signed_at: in ISO 8601 with the zone.
        findings: the `findings_digest` of what was signed.
        impression, text: the report's opening and its whole text, as they were worded then.
        edits: the reader's work as it stood, without any signatures.
    """

    reader: str
    signed_at: str
    findings: str
    impression: str
    text: str
    edits: "Edits"


@dataclass(frozen=True)
class Edits:
    """Everything that is stored about one scan.

    Attributes:
        marks: by key; only the regions that the reader has touched, drawn or imported.
        reviewed_at: when it was marked as reviewed, in ISO 8601 with the zone.
        changes: by key; only those that the reader has touched, against any prior.
        sequence: the reader's correction of what the scan is.
        elsewhere: whether another examination showed a lesion at a site.
        signatures: every signed version, the earliest first. None is ever taken away.
    """

    marks: Mapping[str, Mark] = field(default_factory=dict)
    note: str = ""
    reviewed_at: str | None = None
    changes: Mapping[str, ChangeMark] = field(default_factory=dict)
    sequence: Sequence | None = None
    elsewhere: Mapping[Site, bool] = field(default_factory=dict)
    impression: Impression | None = None
    signatures: tuple[Signature, ...] = ()

    @property
    def unsigned(self) -> "Edits":
        """The work alone, as a signature keeps it."""
        return replace(self, signatures=())

    @property
    def signature(self) -> Signature | None:
        """The latest that was given for this very work. `Report.signature` also checks the findings."""
        return next((each for each in reversed(self.signatures) if each.edits == self.unsigned), None)

    def decided(self, change: ChangeMark) -> ChangeMark:
        """A change with the reader's decision, matched by overlap to outlive a model's other outline."""
        if change.key in self.changes:
            return self.changes[change.key]
        priors = change.prior, change.former_prior
        decisions, index = self._decisions
        latest_first = [decisions[at] for at in reversed(index.near(change.outline.box))]
        alike = [each for each in latest_first if each.prior in priors and each.grew == change.grew]
        best = max(alike, key=lambda each: len(change.outline & each.outline), default=None)
        if best and len(change.outline & best.outline) >= _THE_SAME * len(change.outline):
            return replace(change, status=best.status, note=best.note)
        return change

    @cached_property
    def _decisions(self) -> tuple[list[ChangeMark], OutlineIndex]:
        decisions = list(self.changes.values())
        return decisions, OutlineIndex([each.outline for each in decisions])

    def with_prior_renamed(self, like: ChangeMark) -> "Edits":
        """With the decisions that name a prior as `like.former_prior` naming it as `like.prior`."""
        changes = (
            replace(each, prior=like.prior) if each.prior == like.former_prior else each
            for each in self.changes.values()
        )
        return replace(self, changes={}).with_changes(changes)

    def with_changes(self, changes: Iterable[ChangeMark]) -> "Edits":
        """With these decisions added, or in place of those with their keys."""
        return replace(self, changes={**self.changes, **{change.key: change for change in changes}})

    def with_marks(self, marks: Iterable[Mark], without: Iterable[Mark] = ()) -> "Edits":
        """Less the marks `without`, and with `marks` added or in place of those with their keys."""
        kept = dict(self.marks)
        for mark in without:
            kept.pop(mark.key, None)
        return replace(self, marks=kept | {mark.key: mark for mark in marks})


def fused(marks: Iterable[Mark]) -> Mark:
    """Several marks as one, with all their notes. The largest gives its number and its proposal."""
    ordered = sorted(marks, key=lambda mark: (-len(mark.outline), mark.key))
    if len(ordered) == 1:
        return ordered[0]
    return replace(
        ordered[0],
        status=Status.ACCEPTED,
        outline=reduce(or_, (mark.outline for mark in ordered)),
        claim=reduce(or_, (mark.claim for mark in ordered)),
        touches=None,
        location=next((mark.location for mark in ordered if mark.location), None),
        note=joined(mark.note for mark in ordered),
        traits=_fused_traits(ordered),
        trends=_fused_trends(ordered),
    )


def _fused_traits(marks: list[Mark]) -> dict[Trait, bool]:
    """The whole shows what any part shows, and lacks only what all of them lack."""
    said = {trait: {mark.traits.get(trait) for mark in marks} for trait in Trait}
    return {trait: True in words for trait, words in said.items() if True in words or words == {False}}


def _fused_trends(marks: list[Mark]) -> dict[str, Trend]:
    """A lesion that was there before and has joined one that grew has enlarged."""
    trends = {}
    for prior in {prior for mark in marks for prior in mark.trends}:
        said = [mark.trends[prior] for mark in marks if prior in mark.trends]
        is_all_new = len(said) == len(marks) and set(said) == {Trend.NEW}
        if any(trend.grew for trend in said):
            trends[prior] = Trend.NEW if is_all_new else Trend.ENLARGED
        elif len(said) == len(marks) or Trend.SMALLER in said:
            trends[prior] = Trend.SMALLER if Trend.SMALLER in said else said[0]
    return trends


def now() -> str:
    """The time as it is stored: ISO 8601, with the zone."""
    return datetime.now().astimezone().isoformat(timespec="seconds")


def joined(notes: Iterable[str]) -> str:
    """Several notes as one, each once."""
    return "\n".join(dict.fromkeys(filter(None, notes)))
