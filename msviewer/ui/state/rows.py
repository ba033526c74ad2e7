"""Lesions and changes as rows of one kind, so that one table and one set of keys serve both."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from msviewer.lesions.findings import Location
from msviewer.methods.reading import VOTER_TITLES
from msviewer.ui.state.votes import percent
from msviewer.words import UNKNOWN

if TYPE_CHECKING:
    from msviewer.review.changes import ChangeItem
    from msviewer.review.state import Item

PROPOSED, DOUBTFUL, ACCEPTED, REJECTED = "proposed", "doubtful", "accepted", "rejected"
_SIDE_LETTERS = {"left": "L", "right": "R", "midline": "Mid", None: UNKNOWN}
_SIGNS = {ACCEPTED: "\N{CHECK MARK}", REJECTED: "\N{BALLOT X}"}
_HAS_NOTE = "\N{LOWER RIGHT PENCIL}"


class Column(NamedTuple):
    """`widest` is its longest text, and empty for the column that takes the room that is left."""

    title: str
    meaning: str
    widest: str
    kind: str = "number"


_FIRST = (Column("#", "Number", "000?"), Column("Side", "The patient's side", "Side", "sign"))
_LOCATION = Column("Location", "By the McDonald definitions; * where you set it", "", "text")
_READER = Column("You", "Your decision: accepted, rejected or added; the pencil is a note", "You", "decision")
LESION_COLUMNS = (
    *_FIRST,
    _LOCATION,
    Column("mm³", "Volume", "00000"),
    Column("mm", "Longest diameter", "000.0"),
    *(
        Column(title, f"{title}: probability that it is a lesion, in per cent", title, "vote")
        for title in VOTER_TITLES.values()
    ),
    _READER,
)
CHANGE_COLUMNS = (
    *_FIRST,
    _LOCATION,
    Column("Change", "Since the prior scan", "Enlarged in part", "text"),
    Column("Was mm³", "The whole lesion in the prior scan", "Was mm³"),
    Column("Now mm³", "The whole lesion in the current scan", "Now mm³"),
    _READER,
)


@dataclass(frozen=True)
class Row:
    """One lesion or change.

    Attributes:
        cells, keys: its text and what it sorts by, for each column.
        focus: (slice, row, column) on the stack that the models read.
        story: what was proposed and what the reader did, in words.
        look: its status, or for an undecided change that shrank, `shrunk`.
        tucked_away: a doubtful proposal that the reader has not touched.
    """

    number: int
    status: str
    cells: tuple[str, ...]
    keys: tuple[Any, ...]
    focus: tuple[int, int, int]
    title: str
    story: str
    note: str
    look: str
    location: Location | None = None
    tucked_away: bool = False


def lesion_row(item: "Item") -> Row:
    lesion, mark = item.lesion, item.mark
    status, drawn = str(mark.status), mark.proposal is None
    sign = ("+" if drawn and status == ACCEPTED else _SIGNS.get(status, "")) + _HAS_NOTE * bool(mark.note)
    votes = [lesion.votes.get(voter) for voter in VOTER_TITLES]
    cells = (
        str(item.number) + "?" * (status == DOUBTFUL),
        _SIDE_LETTERS[lesion.side],
        (item.location or UNKNOWN).capitalize() + "*" * bool(mark.location),
        UNKNOWN if lesion.volume_mm3 is None else f"{lesion.volume_mm3:.0f}",
        UNKNOWN if lesion.longest_mm is None else f"{lesion.longest_mm:.1f}",
        *(UNKNOWN if vote is None else str(percent(vote)) for vote in votes),
        sign,
    )
    sizes = (lesion.volume_mm3 or 0, lesion.longest_mm or 0)
    keys = (item.number, *cells[1:3], *sizes, *(vote or 0 for vote in votes), sign)
    title = f"{'Doubtful region' if status == DOUBTFUL else 'Lesion'} {item.number}"
    untouched = status == DOUBTFUL and not (mark.redrawn or mark.note)
    return Row(
        item.number,
        status,
        cells,
        keys,
        lesion.focus,
        title,
        _story(item),
        mark.note,
        status,
        mark.location,
        untouched,
    )


def _story(item: "Item") -> str:
    mark = item.mark
    if mark.proposal is None:
        parts = ["added by you"]
    else:
        by_model = "doubted by the models" if mark.proposal.status == DOUBTFUL else "found by the models"
        parts = [by_model if mark.origin == "model" else "from a mask", *["redrawn by you"] * mark.redrawn]
    if mark.status == REJECTED or (mark.status == ACCEPTED and not mark.redrawn):
        parts.append(f"{mark.status} by you")
    elif item.for_growth:
        parts.append("counted as it grew since the prior")
    elif mark.status == DOUBTFUL:
        parts.append("under 3 mm" if mark.redrawn else "not counted")
    return ", ".join(parts)


def change_row(item: "ChangeItem") -> Row:
    change, status = item.change, str(item.status)
    sign = _SIGNS.get(status, "") + _HAS_NOTE * bool(item.mark.note)
    volumes = (change.before_mm3, change.after_mm3)
    cells = (
        str(change.id),
        _SIDE_LETTERS[change.side],
        change.location.capitalize(),
        change.title,
        *(f"{volume:.0f}" if volume else UNKNOWN for volume in volumes),
        sign,
    )
    story = f"{change.title.lower()}, {change.volume_mm3:.0f} mm³ changed"
    if status != PROPOSED:
        story += ", rejected with its lesion" if item.with_lesion else f", {status} by you"
    look = "shrunk" if status == PROPOSED and not change.kind.grew else status
    keys = (change.id, *cells[1:3], change.kind, *volumes, sign)
    return Row(
        change.id, status, cells, keys, change.focus, f"Change {change.id}", story, item.mark.note, look
    )
