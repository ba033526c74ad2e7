"""From a row back to its study, and what is said when its files are not as they were."""

import json
import sqlite3
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msviewer.progress import Progress, no_progress
from msviewer.scans import ScanError, list_series
from msviewer.scans.captures import with_panes
from msviewer.studies import Study, studies_of
from msviewer.worklist import priors
from msviewer.worklist.adding import add_listing, add_paths
from msviewer.worklist.index import Worklist
from msviewer.worklist.records import kin_of, visit_key
from msviewer.worklist.stamps import Stamp, folders_of, parse_stamps, stamps_now
from msviewer.worklist.watching import watched

_GONE = (-1, -1)
_REMEDY = "Add it again from where it is now, or forget it."
_REPLACED = f"Its files have changed, and no longer hold this study. {_REMEDY}"
_FORGOTTEN = "This study is no longer in the worklist."


class _Change(NamedTuple):
    """A study whose probe is not as it was stored, and what is wrong with it, if anything."""

    number: int
    problem: str
    probe_before: str
    probe_now: dict[str, Stamp]


def open_study(worklist: Worklist, number: int, progress: Progress = no_progress) -> Study:
    """The study, listed afresh from its files. Raises `ScanError` if any is missing."""
    problem = check_study(worklist, number)
    record = worklist.record(number)
    if problem or record is None:
        raise ScanError(problem or _FORGOTTEN)
    # A zip may hold other studies too, and a visit alone may take its date from another tag.
    listed = list_series(record.files, progress).series
    studies = list(filter(record.may_be, studies_of(with_panes(listed))))
    # A screen capture may have been indexed as one picture.
    studies = studies or list(filter(record.may_be, studies_of(listed)))
    if len(studies) > 1:
        studies = list(filter(record.is_of, studies))
    if not studies:
        raise ScanError(_REPLACED)
    return Study(studies[0].series, record.date)


def check_files(worklist: Worklist, progress: Progress = no_progress, only: int | None = None) -> None:
    """Note which studies' files have gone, changed or come back. It looks at a few paths for each study."""
    with worklist.database.reading() as connection:
        query = "SELECT id, probe FROM studies WHERE :only IS NULL OR id = :only"
        probes = connection.execute(query, {"only": only}).fetchall()
    changes = []
    for done, (number, text) in enumerate(probes):
        progress(done / len(probes))
        probe = parse_stamps(text)
        now = dict.fromkeys(probe, _GONE) | stamps_now(probe)
        if now != probe:
            changes.append(_Change(number, _problem(worklist, number), text, now))
    if not changes:
        return
    # First, since the new probes say that there is nothing to take, and the program may be stopped.
    unfinished = _take_late_files(worklist, [each.number for each in changes if not each.problem], progress)
    with worklist.database.writing() as connection:
        for number, problem, probe_before, probe_now in changes:
            beside = {path: stamp for each in probe_now for path, stamp in unfinished.get(each, {}).items()}
            # It may have been added again meanwhile, or just above.
            update = "UPDATE studies SET probe = ? WHERE id = ? AND probe = ?"
            if connection.execute(update, [json.dumps(probe_now | beside), number, probe_before]).rowcount:
                _set_missing(connection, number, problem)


def check_study(worklist: Worklist, number: int) -> str:
    """Look at every file of one study. Returns what is wrong, which is also noted, or else nothing."""
    check_files(worklist, only=number)
    problem = _problem(worklist, number)
    with worklist.database.writing() as connection:
        _set_missing(connection, number, problem)
    return problem


def _problem(worklist: Worklist, number: int) -> str:
    """A sentence that names no patient. Files that were rewritten in place are indexed again."""
    record, row = worklist.record(number), worklist.row(number)
    if record is None or row is None:
        return _FORGOTTEN
    now = stamps_now(record.files)
    if not now:
        return f"Its {'files were' if len(record.files) > 1 else 'file was'} moved or deleted. {_REMEDY}"
    if gone := len(record.files) - len(now):
        were = "were" if gone > 1 else "was"
        return f"{gone:,} of its {len(record.files):,} files {were} moved or deleted. {_REMEDY}"
    if now == record.files or row.held:
        return ""
    return "" if number in add_paths(worklist, record.files).numbers else _REPLACED


def _take_late_files(
    worklist: Worklist, numbers: list[int], progress: Progress
) -> dict[str, dict[str, Stamp]]:
    """Files that have come into these studies' folders join them, and start no other study.

    A watched folder's are left to `watching`, which waits for the rest. Returns, by folder, the files that
    cannot be read: they may be half written, and their folder's stamp will not tell when they are whole.
    """
    records = []
    for number in numbers:
        record, row = worklist.record(number), worklist.row(number)
        if record and row and not row.held and len(record.files) > 1:
            records.append(record)
    known = {path for record in records for path in record.files}
    inboxes = watched(worklist)
    late = []
    for folder in map(Path, folders_of(known)):
        if not any(map(folder.is_relative_to, inboxes)):
            with suppress(OSError):
                late += [path for path in folder.iterdir() if str(path) not in known and path.is_file()]
    visits = {visit_key(record.kin, record.header.details) for record in records}
    stamps = stamps_now(map(str, late))
    try:
        listing = list_series(stamps, progress, may_be_empty=True)
    except ScanError:  # more files than can be listed, which lie beside the study by chance
        return {}
    own = (study for study in studies_of(listing.series) if visit_key(kin_of(study), study.details) in visits)
    add_listing(worklist, replace(listing, series=tuple(one for study in own for one in study.series)))

    unread = {file.source for file, _ in listing.unreadable} | {source for source, _ in listing.refused}
    unfinished: dict[str, dict[str, Stamp]] = {}
    for path in unread & stamps.keys():
        unfinished.setdefault(str(Path(path).parent), {})[path] = stamps[path]
    return unfinished


def _set_missing(connection: sqlite3.Connection, number: int, problem: str) -> None:
    update = "UPDATE studies SET missing = :problem WHERE id = :id AND missing != :problem"
    if connection.execute(update, {"id": number, "problem": problem}).rowcount and not problem:
        priors.compare_again(connection, number)
