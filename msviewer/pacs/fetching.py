"""Bringing a study from an archive into a folder: whole, or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

from msviewer.pacs import PacsError, incoming
from msviewer.pacs.archives import Archive
from msviewer.pacs.calling import call
from msviewer.pacs.connection import Connection, NotOffered
from msviewer.pacs.finding import FoundStudy, Query, find_priors, search
from msviewer.pacs.incoming import Incoming
from msviewer.progress import Progress, no_progress, part_of, step_of
from msviewer.scans.scan import ScanDetails
from msviewer.storage import draft_path
from msviewer.words import counted


@dataclass(frozen=True)
class Fetched:
    """A study that has arrived whole."""

    folder: Path
    details: ScanDetails
    file_count: int


def fetch(archive: Archive, study_uid: str, out: Path, progress: Progress = no_progress) -> Fetched:
    """Fetch a study into a folder of its own in `out`. Raises `PacsError`, and then leaves nothing there."""
    if not study_uid or not all(each.isascii() and (each.isalnum() or each in ".-_") for each in study_uid):
        raise PacsError("That is not a study's UID, which looks like 1.2.840.113619.2.1.")
    incoming.prepare(out)
    folder = out / incoming.file_name(study_uid)
    # Named after its study, so that forgetting that also finds what a killed fetch has left.
    arrival = _Arrival(study_uid, draft_path(out, f"{secrets.token_hex(4)}-{folder.name}"))
    try:
        try:
            details = call(archive, arrival.receive, progress)
        except PacsError as error:
            raise PacsError(f"{error} {arrival.loss()}".strip()) from None
        incoming.publish(arrival.draft, folder)
        return Fetched(folder, details, len(arrival.files))
    finally:
        arrival.discard()


def fetch_with_priors(
    archive: Archive, study_uid: str, out: Path, priors: int, progress: Progress = no_progress
) -> Iterator[Fetched]:
    """The study, and then up to this many `priors`, the latest first.

    It stops at a prior that fails, so that an older one is not taken for the latest.
    """
    halfway = 0.5 if priors else 1.0
    current = fetch(archive, study_uid, out, part_of(progress, 0, halfway))
    yield current
    if not priors:
        return
    try:
        found = find_priors(archive, current.details, lambda _: progress(halfway))
        if found.is_cut_off:
            raise PacsError(f"{archive.name} cut off its list of the patient's studies.")
        wanted = found.studies[:priors]
        for done, prior in enumerate(wanted):
            step = step_of(part_of(progress, halfway, 1), done, len(wanted))
            yield fetch(archive, prior.details.study_uid, out, step)
    except PacsError as error:
        raise PacsError(f"The study has arrived, but not all of its priors. {error}") from None


class _Arrival:
    """One study's files as they come into a draft, from whichever thread."""

    def __init__(self, study_uid: str, draft: Path) -> None:
        self.draft = draft
        self.files: set[Path] = set()
        self._study_uid = study_uid
        self._details: ScanDetails | None = None
        self._expected = 0
        self._failure: PacsError | None = None
        self._is_discarded = False
        self._lock = Lock()
        with incoming.writing_to(draft.parent):
            draft.mkdir(0o700)

    def receive(self, connection: Connection) -> ScanDetails:
        name = connection.archive.name
        listed: list[FoundStudy] | None = None
        with suppress(NotOffered):
            listed = search(connection, Query(study_uid=self._study_uid)).studies
        if listed and len(listed) > 1:  # their files would come mixed, and take each other's names
            raise PacsError(f"{name} has this study's UID under several patients: have that corrected there.")
        self._expected = (listed[0].file_count or 0) if listed else 0
        sop_classes = listed[0].sop_classes if listed else ()
        no_study = PacsError(f"{name} has no study with this UID.")
        try:
            connection.retrieve(self._study_uid, sop_classes, lambda content: self._keep(content, connection))
        except PacsError as error:
            is_unknown = listed == [] and not self.files and not isinstance(error, NotOffered)
            raise self._failure or (no_study if is_unknown else error) from None
        finally:
            self._expected = max(self._expected, connection.stated_count)
        if self._failure:
            raise self._failure
        if not self._details and not self._expected:
            raise no_study
        if not self._details or len(self.files) < self._expected:
            raise PacsError(f"{name} sent less than it says that the study has.")
        return self._details

    def loss(self) -> str:
        """What came, for the message of a failure."""
        if not self.files:
            return ""
        came = counted(len(self.files), "file")
        if self._expected > len(self.files):
            came = f"{len(self.files):,} of {self._expected:,} files"
        return f"The study is incomplete ({came} came), so nothing of it was kept."

    def discard(self) -> None:
        with self._lock:
            self._is_discarded = True
            shutil.rmtree(self.draft, ignore_errors=True)

    def _keep(self, content: bytes, connection: Connection) -> None:
        try:
            file = Incoming.of(content)
            if file.details.study_uid != self._study_uid:
                raise PacsError(f"{connection.archive.name} sent a file of another study.")
            with self._lock:
                if self._is_discarded:
                    raise PacsError("The study is no longer wanted.")
                self.files.add(file.write_into(self.draft))
        except PacsError as error:
            self._failure = self._failure or error  # an archive that is told may only say that it failed
            raise
        self._details = self._details or file.details
        expected = max(self._expected, connection.stated_count)
        connection.share = min(1.0, len(self.files) / expected) if expected else 0.0
