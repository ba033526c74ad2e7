"""Watched folders. A study is listed with its first file, and is held until no more come."""

import json
import os
import re
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from msviewer.progress import Progress, no_progress
from msviewer.scans import Listing, ScanError, list_series
from msviewer.scans.files import StoredFile, files_in_folder, printable
from msviewer.scans.pictures import PictureSeries
from msviewer.studies import Study, studies_of
from msviewer.worklist.adding import FILES_AT_A_TIME, Added, add_listing
from msviewer.worklist.database import WorklistError
from msviewer.worklist.index import Hold, Worklist
from msviewer.worklist.records import kin_of, visit_key
from msviewer.worklist.stamps import digest, folders_of

QUIET_SECONDS = 30.0
ARRIVING = "Still arriving."

# What copying programs and browsers call a file until it is whole. A DICOMDIR only names other files.
_NOT_TO_BE_READ = re.compile(
    r"[.~].*|.*\.(part|partial|filepart|tmp|crdownload|download)|dicomdir", re.IGNORECASE
)


class _Seen(NamedTuple):
    """What a file turned out to be: part of the study with this hash, or unreadable, or neither."""

    visit: str = ""
    problem: str = ""


def watch(worklist: Worklist, folder: str | os.PathLike[str], quiet_seconds: float = QUIET_SECONDS) -> None:
    """From now on `look` adds what is below `folder`. A study is whole after this long without a new file."""
    if not os.path.isdir(folder):  # noqa: PTH112 (Path's may raise)
        raise WorklistError("Only a folder that exists can be watched.")
    with worklist.database.writing() as connection:
        connection.execute(
            """INSERT INTO watched VALUES (:folder, :quiet)
            ON CONFLICT (folder) DO UPDATE SET quiet_seconds = :quiet""",
            {"folder": _stored(folder), "quiet": quiet_seconds},
        )


def unwatch(worklist: Worklist, folder: str | os.PathLike[str]) -> bool:
    """Its studies stay. False if it was not watched."""
    with worklist.database.writing() as connection:
        return bool(connection.execute("DELETE FROM watched WHERE folder = ?", [_stored(folder)]).rowcount)


def watched(worklist: Worklist) -> dict[str, float]:
    """The watched folders, with their quiet times in seconds."""
    with worklist.database.reading() as connection:
        found = connection.execute("SELECT folder, quiet_seconds FROM watched ORDER BY folder")
        return {json.loads(folder): quiet_seconds for folder, quiet_seconds in found}


def arriving(worklist: Worklist) -> dict[int, float]:
    """The studies that may not be whole yet, each with the time at which it will be taken to be."""
    with worklist.database.reading() as connection:
        return dict(connection.execute("SELECT id, held_until FROM studies WHERE held_until IS NOT NULL"))


def look(worklist: Worklist, progress: Progress = no_progress) -> Added:
    """Add the files that have come since the last look, and let go of the studies that have gone quiet.

    The `problems` are all that stand in the watched folders, and not only the new ones.
    """
    added = Added()
    if not (watched(worklist) or arriving(worklist)):
        return added
    with worklist.turn("looking", progress):
        began = time.time()
        for folder, quiet_seconds in watched(worklist).items():
            added.include(_Look(worklist, folder, quiet_seconds, progress).run())
        if quiet := [number for number, until in arriving(worklist).items() if until <= began]:
            worklist.hold(quiet, None)
    return added


class _Look:
    """One look at one folder. Files are known by a hash of their path, size and time."""

    def __init__(self, worklist: Worklist, folder: str, quiet_seconds: float, progress: Progress) -> None:
        self._worklist, self._folder, self._progress = worklist, folder, progress
        self._quiet_seconds = quiet_seconds
        self._files: dict[str, StoredFile] = {}
        self._seen: dict[str, _Seen] = {}

    def run(self) -> Added:
        added = Added()
        try:
            found = files_in_folder(self._folder, added.problems, self._progress)
        except ScanError as error:
            return Added(problems=[str(error)])
        own_folder = f"{self._worklist.folder}{os.sep}"
        found = [file for file in found if not file.source.startswith(own_folder)]
        self._files = {digest(file.source, file.stamp): file for file in found}
        self._recall(looked_everywhere=bool(found) and not added.problems)
        fresh = sorted(self._files.keys() - self._seen.keys(), key=lambda name: self._files[name].source)
        for start in range(0, len(fresh), FILES_AT_A_TIME):
            added.include(replace(self._add(fresh[start : start + FILES_AT_A_TIME]), problems=[]))
        added.problems += sorted({seen.problem for seen in self._seen.values()} - {""})
        return added

    def _recall(self, looked_everywhere: bool) -> None:
        """What earlier looks found. Files that have gone are dropped, unless the drive may only be away."""
        with self._worklist.database.reading() as connection:
            query = "SELECT file, visit, problem FROM seen WHERE folder = ?"
            stored = connection.execute(query, [_stored(self._folder)]).fetchall()
        self._seen = {name: _Seen(visit, problem) for name, visit, problem in stored if name in self._files}
        if looked_everywhere and len(self._seen) < len(stored):
            with self._worklist.database.writing() as connection:
                gone = [(name, _stored(self._folder)) for name, _, _ in stored if name not in self._files]
                connection.executemany("DELETE FROM seen WHERE file = ? AND folder = ?", gone)

    def _add(self, fresh: list[str]) -> Added:
        """A late file brings its whole study, even a forgotten one: alone it would pass for the whole."""
        folders = folders_of(self._files[name].source for name in fresh)
        # A header that failed may only have lacked the file with its voxels.
        names = fresh + [
            name
            for name, seen in self._seen.items()
            if seen.problem and str(self._files[name].path.parent) in folders
        ]
        listing = self._list(names)
        visits = set(map(_visit, studies_of(listing.series)))
        if earlier := [name for name, seen in self._seen.items() if seen.visit in visits]:
            names += earlier
            listing = self._list(names)
        added = add_listing(self._worklist, listing, self._hold(), self._progress)

        kinds = {file.path: _Seen(problem=printable(problem)) for file, problem in listing.unreadable}
        for study in studies_of(listing.series):
            paths = (file.path for series in study.series for file in series.files)
            kinds |= dict.fromkeys(paths, _Seen(visit=_visit(study)))
        # Such as a broken zip, or a series that is refused: those sentences belong to no one header.
        others = set(map(printable, listing.problems)) - {seen.problem for seen in kinds.values()}
        found = {name: kinds.get(self._files[name].path, _Seen()) for name in names}
        unplaced = [name for name in fresh if not found[name].visit]
        if others and (blamed := next((name for name in unplaced if not found[name].problem), None)):
            found[blamed] = _Seen(problem=" ".join(sorted(others)))
        self._keep_waiting(set(added.numbers), folders_of(self._files[name].source for name in unplaced))
        self._remember(found)
        return added

    def _list(self, names: Iterable[str]) -> Listing:
        """Without pictures, which in an inbox are logos and screenshots."""
        files = (self._files[name] for name in names)
        paths = [file.source for file in files if file.size and not _NOT_TO_BE_READ.fullmatch(file.name)]
        listing = list_series(paths, self._progress, may_be_empty=True)
        return replace(
            listing, series=tuple(one for one in listing.series if not isinstance(one, PictureSeries))
        )

    def _keep_waiting(self, touched: set[int], busy_folders: set[str]) -> None:
        """A file that cannot be read yet may belong to any arriving study beside it."""
        still = []
        for number in arriving(self._worklist):
            record = self._worklist.record(number) if busy_folders else None
            if number in touched or (record and busy_folders & folders_of(record.files)):
                still.append(number)
        if still:
            self._worklist.hold(still, self._hold())

    def _hold(self) -> Hold:
        return Hold(ARRIVING, time.time() + self._quiet_seconds)

    def _remember(self, found: dict[str, _Seen]) -> None:
        self._seen |= found
        with self._worklist.database.writing() as connection:
            folder = _stored(self._folder)
            if connection.execute("SELECT 1 FROM watched WHERE folder = ?", [folder]).fetchone():
                rows = [(folder, name, *seen) for name, seen in found.items()]
                connection.executemany("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)", rows)


def _visit(study: Study) -> str:
    return visit_key(kin_of(study), study.details)


def _stored(folder: str | os.PathLike[str]) -> str:
    return json.dumps(os.path.abspath(folder))  # noqa: PTH100 (it takes ".." out, and follows no link)
