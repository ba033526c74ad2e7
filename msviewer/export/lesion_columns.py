"""What is said of each lesion: its keys in the JSON, its columns in the CSV, and those in the PDF.

To add one, give it a line in `FIELDS`, for the JSON and the CSV, and in `PRINTED`, for the PDF.
"""

import csv
import io
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from msviewer.export.sections import Column
from msviewer.export.wording import rounded
from msviewer.methods.reading import VOTER_TITLES, VOTERS, shown_vote
from msviewer.review.marks import Origin, Status
from msviewer.review.state import Item
from msviewer.review.terms import TRAIT_LETTERS, Trait, Trend
from msviewer.words import UNKNOWN

FIELDS: dict[str, Callable[[Item], Any]] = {
    "id": lambda item: item.number,
    "centre_mm": lambda item: item.lesion.centre_mm and [rounded(mm) for mm in item.lesion.centre_mm],
    "volume_mm3": lambda item: rounded(item.lesion.volume_mm3),
    "longest_mm": lambda item: rounded(item.lesion.longest_mm),
    "location": lambda item: item.location,
    "touches": lambda item: item.lesion.touches,
    "side": lambda item: item.lesion.side,
    "slice": lambda item: item.lesion.focus[0],
    "votes": lambda item: {voter: float(vote) for voter, vote in item.lesion.votes.items()},
    "origin": lambda item: item.mark.origin,
    "model": lambda item: (item.mark.proposal and item.mark.proposal.model) or None,
    "proposed_as": lambda item: item.mark.proposal and item.mark.proposal.status,
    "status": lambda item: item.mark.status,
    "redrawn": lambda item: item.mark.redrawn,
    "location_set_by_reader": lambda item: item.mark.location is not None,
    "note": lambda item: item.mark.note,
    "region": lambda item: item.lesion.region,
    "mass_like": lambda item: item.lesion.mass_like,
    "enhancing": lambda item: item.lesion.enhancing,
    "black_hole": lambda item: item.lesion.black_hole,
    "longest_3d_mm": lambda item: rounded(item.lesion.longest_3d_mm),
    "central_vein": lambda item: item.shows(Trait.CENTRAL_VEIN),
    "paramagnetic_rim": lambda item: item.shows(Trait.PARAMAGNETIC_RIM),
    "cortical": lambda item: item.shows(Trait.CORTICAL),
    "traits_set_by_reader": lambda item: sorted(item.mark.traits),
    "reasons": lambda item: dict(item.lesion.reasons),
}

_CENTRE = ("right_mm", "anterior_mm", "superior_mm")
# Scripts count on the places of these, so any other field follows them.
_FIRST_IN_CSV = (
    *("id", "side", "location", "volume_mm3", "longest_mm", *_CENTRE, "slice", *VOTERS),
    *("origin", "status", "redrawn", "note"),
)
_NOT_IN_CSV = (
    "centre_mm",
    "touches",
    "votes",
    "model",
    "proposed_as",
    "location_set_by_reader",
    "traits_set_by_reader",
    "reasons",
)


def _location(item: Item) -> str:
    if item.lesion.mass_like:
        return "Mass-like"
    return (item.location or UNKNOWN).capitalize() + (" *" if item.mark.location else "")


def _number(value: float | None, layout: str) -> str:
    return UNKNOWN if value is None else format(value, layout)


def _percent(voter: str, item: Item) -> str:
    vote = item.lesion.votes.get(voter)
    return UNKNOWN if vote is None else f"{100 * shown_vote(vote):.0f}"


def _traits(item: Item) -> str:
    return " ".join(letter for trait, letter in TRAIT_LETTERS.items() if item.shows(trait)) or UNKNOWN


def _decision(item: Item) -> str:
    mark = item.mark
    if mark.origin is Origin.READER:
        return "Added"
    if mark.redrawn:
        return "Redrawn"
    if mark.status is not Status.ACCEPTED:
        return UNKNOWN
    return "Restored" if mark.proposal and mark.proposal.status is Status.DOUBTFUL else "Accepted"


PRINTED: dict[Column, Callable[[Item], str]] = {
    Column("No.", 0.5): lambda item: str(item.number),
    Column("Side", 0.85): lambda item: (item.lesion.side or UNKNOWN).capitalize(),
    Column("Region", 1.8): lambda item: (item.lesion.region or UNKNOWN).capitalize(),
    Column("Location", 1.65): _location,
    Column("Shows", 0.8): _traits,
    Column("Slice", 0.6, right=True): lambda item: str(item.lesion.focus[0] + 1),
    Column("mm³", 0.8, right=True): lambda item: _number(item.lesion.volume_mm3, ",.0f"),
    Column("Longest, mm", 1.35, right=True): lambda item: _number(item.lesion.longest_mm, ".1f"),
    **{Column(title, 0.75, right=True): partial(_percent, voter) for voter, title in VOTER_TITLES.items()},
    Column("Reader", 1.1, right=True): _decision,
}


def lesion_data(item: Item, private: bool, trends: Mapping[int, Trend | None]) -> dict[str, Any]:
    """One lesion in findings.json. With `private` it has no note, which may name the patient."""
    data = {key: value_of(item) for key, value_of in FIELDS.items()} | {"change": trends.get(item.number)}
    return data | {"note": ""} if private else data


def lesions_csv(items: Iterable[Item], private: bool, trends: Mapping[int, Trend | None]) -> str:
    """A heading, and a row for each lesion."""
    later = [key for key in FIELDS if key not in _FIRST_IN_CSV and key not in _NOT_IN_CSV]
    text = io.StringIO()
    writer = csv.DictWriter(text, [*_FIRST_IN_CSV, *later, "change"], extrasaction="ignore")
    writer.writeheader()
    for item in items:
        data = lesion_data(item, private, trends)
        centre = dict(zip(_CENTRE, data["centre_mm"] or (), strict=False))
        writer.writerow(data | centre | data["votes"] | {"note": spreadsheet_text(data["note"])})
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """`text` with an apostrophe before anything that a spreadsheet would run as a formula."""
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@")) or text.startswith(("\t", "\r")) else text
