"""Searching an archive for studies. Its answers are checked, since it may ignore or widen any key."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Any

from pydicom.dataset import Dataset

from msviewer.pacs.archives import Archive
from msviewer.pacs.calling import call
from msviewer.pacs.connection import Connection
from msviewer.progress import Progress, no_progress
from msviewer.scans.dicom.details import details_of
from msviewer.scans.dicom.fields import Fields
from msviewer.scans.dicom.identity import plain_name
from msviewer.scans.scan import ScanDetails
from msviewer.scans.sequence import seems_not_the_brain
from msviewer.studies.identity import Match, known_id, same_patient

_WANTED = (
    "PatientBirthDate",
    "StudyTime",
    "StudyDescription",
    "ModalitiesInStudy",
    "SOPClassesInStudy",
    "NumberOfStudyRelatedInstances",
)


@dataclass(frozen=True)
class Query:
    """What is looked for; what is empty matches all.

    Identifiers must match whole, even with `*` or `?` in them. `patient_name` is the start of a name.
    """

    patient_id: str = ""
    issuer: str = ""
    patient_name: str = ""
    accession_number: str = ""
    study_uid: str = ""
    since: date | None = None
    until: date | None = None

    def keys(self) -> dict[str, str]:
        name_parts = re.findall(r"[^\s,^*\\]+", self.patient_name)
        ends = [f"{day:%Y%m%d}" if day else "" for day in (self.since, self.until)]
        return dict.fromkeys(_WANTED, "") | {
            "StudyInstanceUID": self.study_uid,
            "PatientID": self.patient_id.strip(),
            "IssuerOfPatientID": self.issuer.strip(),
            "PatientName": "".join(f"{part}*" for part in name_parts),
            "AccessionNumber": self.accession_number.strip(),
            "StudyDate": "-".join(ends) if any(ends) else "",
        }

    def matches(self, details: ScanDetails) -> bool:
        identifiers = (
            (self.study_uid, details.study_uid),
            (self.patient_id, details.patient_id),
            (self.issuer, details.patient_id_issuer),
            (self.accession_number, details.accession_number),
        )
        for wanted, given in identifiers:
            if wanted.strip() and wanted.strip().casefold() != given.casefold():
                return False
        if self.since and details.study_date < self.since.isoformat():
            return False
        if self.until and not "" < details.study_date <= self.until.isoformat():
            return False
        name = " ".join(plain_name(details.patient_name.replace("=", " ")))
        return all(word in name for word in plain_name(self.patient_name))


@dataclass(frozen=True)
class FoundStudy:
    """A study as an archive describes it. `file_count` is None, and the tuples empty, where it is silent."""

    details: ScanDetails
    modalities: tuple[str, ...]
    sop_classes: tuple[str, ...]
    file_count: int | None

    @classmethod
    def of(cls, answer: Dataset) -> "FoundStudy":
        fields = Fields.of(answer)  # decodes by this answer's own character set
        count = fields.number("NumberOfStudyRelatedInstances")
        return cls(
            details_of(fields),
            tuple(map(str, fields.values("ModalitiesInStudy"))),
            tuple(filter(None, fields.text("SOPClassesInStudy").split("\\"))),
            int(count) if count else None,
        )

    @property
    def key(self) -> tuple[str, str]:
        """With the patient's ID, since a study that was sent again under another keeps its UID."""
        return self.details.study_uid, known_id(self.details)

    def row(self) -> dict[str, Any]:
        details = self.details
        return {
            "study_uid": details.study_uid,
            "patient_id": details.patient_id,
            "issuer": details.patient_id_issuer,
            "patient_name": details.patient_name,
            "birth_date": details.birth_date or None,
            "date": details.study_date or None,
            "accession_number": details.accession_number,
            "description": details.study_description,
            "modalities": list(self.modalities),
            "files": self.file_count,
        }


@dataclass(frozen=True)
class Found:
    """The studies that match, the latest first. If it `is_cut_off`, the archive has more."""

    studies: list[FoundStudy]
    is_cut_off: bool


def find(archive: Archive, query: Query, progress: Progress = no_progress) -> Found:
    """Raises `PacsError`."""
    return call(archive, lambda connection: search(connection, query), progress)


def search(connection: Connection, query: Query) -> Found:
    answers = connection.search(query.keys())
    matching = [study for study in map(FoundStudy.of, answers.datasets) if query.matches(study.details)]
    unique = {study.key: study for study in matching if study.details.study_uid}
    latest_first = sorted(
        unique.values(), key=lambda study: (study.details.study_date, study.details.study_time), reverse=True
    )
    return Found(latest_first, answers.is_cut_off)


def find_priors(archive: Archive, current: ScanDetails, progress: Progress = no_progress) -> Found:
    """The same patient's earlier MR studies, but those that are plainly not of the brain."""
    if not (known_id(current) and current.study_date):
        return Found([], is_cut_off=False)
    found = find(archive, Query(patient_id=current.patient_id), progress)
    priors = [
        study
        for study in found.studies
        if "" < study.details.study_date < current.study_date
        and same_patient(study.details, current).match is Match.SAME
        and "MR" in (study.modalities or ("MR",))
        and not seems_not_the_brain(ScanDetails(series_description=study.details.study_description))
    ]
    return Found(priors, found.is_cut_off)
