"""One study of a cohort, and the parts in which a cohort is listed."""

import hashlib
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msviewer.scans.captures import PaneSeries
from msviewer.studies import Study


@dataclass(frozen=True)
class Case:
    """What one row of the summary is about. It holds no header, so there can be thousands.

    Attributes:
        key: a hash that is the same for this study in every run.
        source: the path of the series to read, as given.
        folder: where its DICOM series lies, if `source` holds others too.
        inputs: a hash of its files' paths, sizes and times, and of the roles that the user gave them.
        subject, session: from a table or from BIDS names; or a DICOM study's patient ID and date.
        is_bids: it is a visit in a BIDS dataset.
        pane: its number, if it is one of several in a screen capture.
        problem: why there is no study to read, if so.
        origin: a hash of a DICOM study's UID and place, which outlast a correction of the patient or date.
    """

    key: str
    source: str
    inputs: str = ""
    subject: str = ""
    session: str = ""
    folder: str = ""
    is_bids: bool = False
    problem: str = ""
    pane: int | None = None
    origin: str = ""

    @classmethod
    def of(cls, study: Study, identity: object, subject: str = "", session: str = "") -> "Case":
        """`identity` is any value whose `repr` tells the study from all others."""
        files = {
            (str(file.path), file.members, file.stamp) for series in study.series for file in series.files
        }
        roles = [
            (str(series.files[0].path), series.name, role) for series, role in study.stated_roles.items()
        ]
        inputs = digest((sorted(files), roles))
        series = study.choice.series
        pane = series.pane.number if isinstance(series, PaneSeries) and series.pane.has_others else None
        subject, session = subject or study.details.patient_id, session or study.date
        return cls(digest(identity), series.source, inputs, subject, session, pane=pane)

    @classmethod
    def failed(cls, source: str, problem: str) -> "Case":
        """A file or folder in which no study could be found."""
        return cls(file_key(source), source, problem=problem)


@dataclass(frozen=True)
class Found:
    """What one part of a cohort holds.

    Attributes:
        studies: None for a case with a problem.
        notes, problems: sentences on what was left out, and on files that could not be read.
    """

    studies: dict[Case, Study | None] = field(default_factory=dict)
    notes: Sequence[str] = ()
    problems: Sequence[str] = ()


Part = Callable[[], Found]
"""Lists some of a cohort, anew on each call. All the headers of a cohort would not fit into memory."""


def file_key(source: str) -> str:
    """The key of a file that is a study of its own, whether or not it can be read."""
    return digest(os.path.abspath(source))  # noqa: PTH100 (resolve would follow links)


def digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]
