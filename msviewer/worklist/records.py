"""What the index keeps of a study: its files, and enough of a header for `msviewer.studies` to judge by."""

import json
import os
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from msviewer.progress import Progress, no_progress
from msviewer.scans import Scan, ScanDetails, ScanError, Series, TagRow
from msviewer.scans.files import printable
from msviewer.studies import Match, Study, same_patient
from msviewer.studies.grouping import study_key
from msviewer.studies.identity import known_id, name_words
from msviewer.studies.study import is_dicom
from msviewer.worklist.stamps import Stamps, digest, folders_of, probe_of, stamps_of

_NO_PIXELS = "The worklist holds no pixels: list the study's files."


@dataclass(frozen=True, eq=False)
class Header(Series):
    """The series to read, as it is remembered. It cannot be loaded."""

    @classmethod
    def parse(cls, text: str) -> "Header":
        stored = json.loads(text)
        known = {field.name for field in fields(ScanDetails)}
        details: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.pop("details").items()
            if name in known
        }
        return cls(details=ScanDetails(**details), **stored)

    def as_json(self) -> str:
        kept = {"source": self.source, "name": self.name, "slice_count": self.slice_count}
        return json.dumps(kept | {"details": asdict(self.details)})

    def load(self, progress: Progress = no_progress) -> Scan:
        raise ScanError(_NO_PIXELS)

    def tags(self) -> list[TagRow]:
        raise ScanError(_NO_PIXELS)

    def _middle_slice(self) -> Scan:
        raise ScanError(_NO_PIXELS)


@dataclass(frozen=True, eq=False)
class Record:
    """One study, as it was when its files were listed.

    Attributes:
        kin: equal for all studies that a late file of this one could belong to.
        content: equal for two copies of one DICOM study, and for other files that were only moved.
    """

    header: Header
    date: str
    kin: str
    content: str
    files: Stamps

    @classmethod
    def of(cls, study: Study, unreadable: Stamps) -> "Record":
        """`unreadable` are files beside it that may be its lost slices. Its reports are to name them."""
        read = study.choice.series
        files = stamps_of(file for series in study.series for file in series.files)
        if study.is_dicom:
            content = sorted((one.slice_count, *one.sop_instance_uids) for one in study.series)
        else:
            content = sorted((*one.files[0].stamp, one.name) for one in study.series)
        header = Header(read.source, read.name, read.details, read.slice_count)
        return cls(header, study.date, kin_of(study), digest(content), files | dict(unreadable))

    @cached_property
    def study(self) -> Study:
        """For choosing a prior."""
        return Study((self.header,), self.date)

    @property
    def source(self) -> str:
        """Its file, or the folder that its files lie in."""
        if not is_dicom(self.header):
            return self.header.source
        if len(self.files) == 1:
            return min(self.files)
        folders = folders_of(self.files)
        return (
            os.path.commonpath(folders) if len({Path(each).anchor for each in folders}) == 1 else min(folders)
        )

    def may_be(self, study: Study) -> bool:
        """Whether `study` is of its kin and its patient. It may yet be another visit."""
        if kin_of(study) != self.kin:
            return False
        return same_patient(self.header.details, study.details).match is not Match.CONFLICT

    def is_of(self, study: Study) -> bool:
        """Whether `study` is this one, perhaps with more or fewer files."""
        if not self.may_be(study):
            return False
        if study.is_dicom:
            return study.date == self.date
        return any(series.source == self.header.source for series in study.series)

    def columns(self) -> dict[str, str]:
        """Its part of a row in the table `studies`."""
        details = self.header.details
        id_key, birth_key = patient_keys(details)
        return {
            "kin": self.kin,
            "id_key": printable(id_key),
            "birth_key": birth_key,
            "patient_name": printable(details.person),
            "patient_id": printable(details.patient_id),
            "date": self.date,
            "time": details.study_time,
            "description": printable(details.study_description or self.header.name),
            "accession": printable(details.accession_number),
            "source": printable(self.source),
            "content": self.content,
            "probe": json.dumps(probe_of(self.files)),
        }


def kin_of(study: Study) -> str:
    """A hash of what `studies_of` holds a study's series together by."""
    series = study.choice.series
    key = study_key(series)
    if key is series:
        key = series.details.series_uid or (series.source, series.name)
    return digest([str(part) for part in key] if isinstance(key, tuple) else key)


def patient_keys(details: ScanDetails) -> tuple[str, str]:
    """The ID, and the name with the birth date; each may be empty. One patient's studies share one."""
    words = name_words(details.patient_name)
    return known_id(details), digest(words, details.birth_date) if words and details.birth_date else ""


def visit_key(kin: str, details: ScanDetails) -> str:
    """A hash that is equal for a study and for a late file of it, but not for another visit of its `kin`."""
    return digest(kin, patient_keys(details), details.study_date)
