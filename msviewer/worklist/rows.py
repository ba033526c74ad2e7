"""A study as the worklist shows it, and the order and search of many."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePath
from typing import Any, NamedTuple


class StudyStatus(StrEnum):
    """How far a study has come, in the order in which they want the reader."""

    IN_REVIEW = "in review"
    ANALYSED = "analysed"
    WAITING = "waiting"
    FAILED = "failed"
    MISSING = "missing"
    SIGNED = "signed"


_UNREAD = frozenset({StudyStatus.IN_REVIEW, StudyStatus.ANALYSED, StudyStatus.WAITING})


@dataclass(frozen=True)
class Outcome:
    """What the models and the reader made of a study.

    Attributes:
        state: waiting, analysed or failed.
        review: in review or signed; None while the reader has stored nothing.
        reason: why it failed.
        lesions, new_lesions: None where no one has looked.
        alerts: what must be read with those counts. It holds nothing about the patient.
        series: which was read and which passed over, where there was a choice.
    """

    state: StudyStatus
    review: StudyStatus | None = None
    reason: str = ""
    lesions: int | None = None
    new_lesions: int | None = None
    alerts: str = ""
    series: str = ""


class Row(NamedTuple):
    """One study. Text that is not known is empty. `reason` says why it waits, failed or is missing."""

    id: int
    patient_name: str
    patient_id: str
    date: str
    time: str
    description: str
    accession: str
    source: str
    prior: int | None
    prior_date: str
    status: StudyStatus
    reason: str
    lesions: int | None
    new_lesions: int | None
    alerts: str
    series: str
    held: bool

    @property
    def title(self) -> str:
        """The patient's name or, where there is none, the end of the path, with any pane of a capture."""
        if self.patient_name or self.patient_id:
            return self.patient_name or self.patient_id
        path = PurePath(self.source)
        is_a_part = self.description.startswith(f"{path.name}, ")
        return "/".join((*path.parts[-2:-1], self.description if is_a_part else path.name))

    @property
    def notes(self) -> str:
        """What must be read with its status and its counts."""
        return f"{self.reason} {self.alerts}".strip()

    @property
    def unread(self) -> bool:
        """Whether it is whole, and waits for a reader's signature."""
        return self.status in _UNREAD and not self.held


class Order(StrEnum):
    """What rows can be sorted by."""

    PATIENT = "patient"
    ID = "id"
    DATE = "date"
    STUDY = "study"
    PRIOR = "prior"
    STATUS = "status"
    LESIONS = "lesions"
    NEW = "new"


_ACCENTS = re.compile("[\u0300-\u036f]")
_STATUS_RANKS = {status: rank for rank, status in enumerate(StudyStatus)}
_SORT_KEYS: dict[Order, Callable[[Row], Any]] = {
    Order.PATIENT: lambda row: _plain(row.title),
    Order.ID: lambda row: (len(row.patient_id), row.patient_id) if row.patient_id else None,
    Order.DATE: lambda row: (row.date, row.time) if row.date else None,
    Order.STUDY: lambda row: row.description.casefold(),
    Order.PRIOR: lambda row: row.prior_date or None,
    Order.STATUS: lambda row: _STATUS_RANKS[row.status],
    Order.LESIONS: lambda row: row.lesions,
    Order.NEW: lambda row: row.new_lesions,
}


def in_order(rows: Iterable[Row], order: Order, descending: bool = False) -> list[Row]:
    """Sorted. Equal rows keep their order, and those without a value come last either way."""
    keyed = [(_SORT_KEYS[order](row), row) for row in rows]
    known = sorted(
        (pair for pair in keyed if pair[0] is not None), key=lambda pair: pair[0], reverse=descending
    )
    return [row for _, row in known] + [row for key, row in keyed if key is None]


class Search:
    """Finds rows by any parts of their names, numbers, dates and status, whatever the case and accents."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._texts = {
            row.id: _plain(
                f"{row.title} {row.patient_id} {row.date} {row.accession} {row.description} {row.status}"
            )
            for row in rows
        }

    def among(self, rows: list[Row], query: str) -> list[Row]:
        """Those of `rows` that hold every word of `query`."""
        for word in _plain(query).replace(",", " ").replace("^", " ").split():
            rows = [row for row in rows if word in self._texts[row.id]]
        return rows


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return _ACCENTS.sub("", letters)
