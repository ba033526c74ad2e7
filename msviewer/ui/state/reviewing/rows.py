"""Lesions and changes as rows of one kind, so that one table and one set of keys serve both."""

from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from msviewer.anatomy.regions import Region
from msviewer.lesions.findings import Lesion, Location
from msviewer.methods.reading import VOTER_TITLES, disputed
from msviewer.review.terms import TRAIT_LETTERS, Trend
from msviewer.ui.state.analysing.votes import percent, sees_lesion
from msviewer.words import UNKNOWN

if TYPE_CHECKING:
    from msviewer.review.changes import ChangeItem
    from msviewer.review.outline import Outline
    from msviewer.review.state import Item

_PRIOR_ALONE = 60_000  # and above: the numbers of rows that are no lesion of the current scan


class Look(StrEnum):
    """How a row and its outline are drawn. The first four equal the review's status of that name."""

    PROPOSED = "proposed"
    DOUBTFUL = "doubtful"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    SHRUNK = "shrunk"  # in a comparison: smaller or gone
    STABLE = "stable"


class Content(Enum):
    """What a column holds, which decides its alignment and colour."""

    NUMBER = auto()
    TEXT = auto()
    SIGN = auto()
    VOTE = auto()
    DECISION = auto()


class Column(NamedTuple):
    """A table's column. `widest` is its longest text, and empty for one that takes the room that is left."""

    title: str
    meaning: str
    widest: str
    content: Content = Content.NUMBER


class Cell(NamedTuple):
    """A row's text in one column, and what it sorts by."""

    text: str
    key: Any


_NUMBER = Column("#", "Number", "000?", Content.SIGN)
_REGION = Column("Region", "The patient's side, and the part of the brain", "R cerebellum", Content.TEXT)
_LOCATION = Column(
    "Location",
    "By the McDonald definitions; * where you set it. Letters before it: what the lesion shows",
    "",
    Content.TEXT,
)
_READER = Column(
    "You", "Your decision: accepted, rejected or added; the pencil is a note", "You", Content.DECISION
)
LESION_COLUMNS = (
    _NUMBER,
    _REGION,
    _LOCATION,
    Column("mm³", "Volume", "00000"),
    Column("mm", "Longest diameter", "000.0"),
    *(
        Column(title, f"{title}: probability that it is a lesion, in per cent", title, Content.VOTE)
        for title in VOTER_TITLES.values()
    ),
    _READER,
)
CHANGE_COLUMNS = (
    _NUMBER,
    _REGION,
    _LOCATION,
    Column("Status", "Since the prior scan; * where you set it", "Not compared", Content.TEXT),
    Column("mm³ was", "The whole lesion in the prior scan", "mm³ was"),
    Column("now", "The whole lesion in the current scan, in mm³", "00000"),
    _READER,
)
STATUS_COLUMN = 3
_RANKS = {word: rank for rank, word in enumerate(("new", "enlarged", "shrunk", "gone", None, "stable"))}
_SIDE_LETTERS = {"left": "L", "right": "R", "midline": "Mid", None: UNKNOWN}
_SHORT_REGIONS = {Region.CORPUS_CALLOSUM: "callosum", Region.DEEP_GREY_MATTER: "deep grey"}
_SIGNS = {Look.ACCEPTED: "\N{CHECK MARK}", Look.REJECTED: "\N{BALLOT X}"}
_HAS_NOTE = "\N{LOWER RIGHT PENCIL}"


@dataclass(frozen=True)
class Row:
    """One lesion, or what became of it.

    Attributes:
        focus: (slice, row, column) on the stack that the models read.
        story: what was proposed and what the reader did, in words.
        caption: where it is and its size or status, in a few words.
        tissue: what it gained or lost, where that is not all of it.
        location: as the reader set it.
        tucked_away: a doubtful proposal that the reader has not touched.
        disputed: ANFIS and the HMM disagree on it.
    """

    number: int
    status: Look
    look: Look
    cells: tuple[Cell, ...]
    focus: tuple[int, int, int]
    title: str
    story: str
    note: str
    caption: str
    outline: "Outline"
    tissue: "Outline | None" = None
    trend: Trend | None = None
    awaits_trend: bool = False
    location: Location | None = None
    mass_like: bool = False
    tucked_away: bool = False
    disputed: bool = False

    @property
    def is_lesion(self) -> bool:
        """Whether it is a region of the current scan, and not of the prior alone."""
        return self.number < _PRIOR_ALONE

    @property
    def counts(self) -> bool:
        return (
            self.is_lesion and self.status in (Look.PROPOSED, Look.ACCEPTED) and self.trend is not Trend.GONE
        )


def row_number(item: "ChangeItem") -> int:
    return item.item.number if item.item else _PRIOR_ALONE + item.parts[0].change.id


def row_label(number: int) -> str:
    """A row's number as it is shown."""
    return str(number) if number < _PRIOR_ALONE else f"P{number - _PRIOR_ALONE}"


def lesion_row(item: "Item") -> Row:
    lesion, mark = item.lesion, item.mark
    status = Look(mark.status)
    is_doubtful = status is Look.DOUBTFUL
    is_added = mark.proposal is None and status is Look.ACCEPTED
    location = "Mass-like" if lesion.mass_like else (item.location or UNKNOWN).capitalize()
    if mark.location and not lesion.mass_like:
        location += "*"
    shown = "".join(letter for trait, letter in TRAIT_LETTERS.items() if item.shows(trait))
    size = f"{lesion.longest_mm:.0f} mm" if lesion.longest_mm else ""
    cells = (
        Cell(f"{item.number}?" if is_doubtful else str(item.number), item.number),
        _words(_side_and_region(lesion)),
        Cell(f"{shown} · {location}" if shown else location, location),
        _figure(lesion.volume_mm3, decimals=0),
        _figure(lesion.longest_mm, decimals=1),
        *(_vote(lesion.votes.get(voter)) for voter in VOTER_TITLES),
        _decision("+" if is_added else _SIGNS.get(status, ""), mark.note),
    )
    return Row(
        number=item.number,
        status=status,
        look=status,
        cells=cells,
        focus=lesion.focus,
        title=f"Doubtful region {item.number}" if is_doubtful else f"Lesion {item.number}",
        story=_lesion_story(item),
        note=mark.note,
        caption=", ".join(filter(None, (_side_and_region(lesion).strip(UNKNOWN), size))),
        outline=mark.outline,
        location=mark.location,
        mass_like=bool(lesion.mass_like),
        tucked_away=is_doubtful and not (mark.redrawn or mark.note or lesion.mass_like),
        disputed=disputed(lesion.votes),
    )


def change_row(item: "ChangeItem") -> Row:
    row = lesion_row(item.item) if item.item else _prior_row(item)
    change, trend, status = item.change, item.trend, Look(item.status)
    rank = _RANKS[change.kind.word if change else trend]
    if item.parts and not item.stands:  # a row stays where it is when it is rejected
        rank = _RANKS[item.parts[0].change.kind.word]
    title = item.title.removesuffix(" overall") + ("*" if item.set_by_reader else "")
    decision = _decision(_SIGNS.get(status, ""), item.note)
    volumes = (_figure(mm3 or None, decimals=0) for mm3 in (item.before_mm3, item.after_mm3))
    look = status
    if item.stands and not item.awaits_trend and not (trend and trend.grew):
        look = Look.SHRUNK if change else Look.STABLE
    return replace(
        row,
        status=status,
        look=look,
        cells=(*row.cells[:STATUS_COLUMN], Cell(title, rank), *volumes, decision),
        focus=change.focus if change and item.tissue != item.outline else row.focus,
        story=_change_story(item) if item.stands or not item.item else row.story,
        caption=f"{item.title}, {row.caption}",
        tissue=item.tissue if item.stands and trend in (Trend.ENLARGED, Trend.SMALLER) else None,
        trend=trend,
        awaits_trend=item.awaits_trend,
        tucked_away=row.tucked_away and not item.parts,
    )


def _prior_row(item: "ChangeItem") -> Row:
    """The row of a lesion that is counted on the prior alone, before its status is filled in."""
    change, number = item.parts[0].change, row_number(item)
    side = _SIDE_LETTERS[change.side]
    cells = (Cell(item.label, number), _words(side), _words(change.location.capitalize()))
    return Row(
        number=number,
        status=Look.PROPOSED,
        look=Look.SHRUNK,
        cells=cells,
        focus=change.focus,
        title=f"Lesion {item.label}",
        story="",
        note=item.note,
        caption=f"{side} {change.location}",
        outline=item.outline,
    )


def _change_story(item: "ChangeItem") -> str:
    if item.awaits_trend:
        return "the prior does not make it plain: set its status"
    parts = [item.title.lower()]
    if item.change and item.measured:
        parts.append(f"{item.change.after_mm3 - item.change.before_mm3:+.0f} mm³")
    if item.set_by_reader:
        parts.append("set by you")
    elif item.status != Look.PROPOSED:
        parts.append(f"{item.status} by you")
    return ", ".join(parts)


def _side_and_region(lesion: Lesion) -> str:
    side = _SIDE_LETTERS[lesion.side]
    if lesion.region is None:
        return side
    region = _SHORT_REGIONS.get(lesion.region) or lesion.region.removesuffix(" lobe")
    return f"{side} {region}" if lesion.side in ("left", "right") else region.capitalize()


def _words(text: str) -> Cell:
    return Cell(text, text)


def _figure(value: float | None, decimals: int) -> Cell:
    return Cell(UNKNOWN, 0) if value is None else Cell(f"{value:.{decimals}f}", value)


def _vote(vote: float | None) -> Cell:
    return Cell(UNKNOWN, 0) if vote is None else Cell(str(percent(vote)), vote)


def _decision(sign: str, note: str) -> Cell:
    return _words(sign + _HAS_NOTE if note else sign)


def _lesion_story(item: "Item") -> str:
    mark = item.mark
    if mark.proposal is None:
        parts = ["added by you"]
    elif mark.origin != "model":
        parts = ["from a mask"]
    elif mark.proposal.status == Look.DOUBTFUL:
        believed = sees_lesion(mark.proposal.votes.get("hybrid", 0))
        parts = ["found by the models, but too small" if believed else "doubted by the models"]
    else:
        parts = ["found by the models"]
    if mark.proposal and mark.redrawn:
        parts.append("redrawn by you")
    if mark.status == Look.REJECTED or (mark.status == Look.ACCEPTED and not mark.redrawn):
        parts.append(f"{mark.status} by you")
    elif item.for_growth:
        parts.append("counted as it grew since the prior")
    elif mark.status == Look.DOUBTFUL:
        parts.append("under 3 mm" if mark.redrawn else "not counted")
    return ", ".join(parts)
