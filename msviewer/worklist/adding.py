"""From paths to studies in the worklist. Files that are known add nothing, and late ones join their study."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from msviewer.pipeline.extras import disc_pictures, is_mask
from msviewer.progress import Progress, no_progress, part_of, step_of
from msviewer.scans import Listing, ScanError, list_series
from msviewer.scans.captures import with_panes
from msviewer.storage import is_draft
from msviewer.studies import Role, Study, studies_of
from msviewer.words import counted
from msviewer.worklist.index import Hold, Worklist
from msviewer.worklist.records import Record, kin_of
from msviewer.worklist.stamps import Stamp, folders_of, stamps_now, stamps_of

FILES_AT_A_TIME = 10_000
_LISTED = 0.8  # of the whole work


@dataclass
class Added:
    """What came of adding some paths: the studies' numbers, and a sentence for each file that is bad."""

    new: list[int] = field(default_factory=list)
    changed: list[int] = field(default_factory=list)
    known: list[int] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def numbers(self) -> list[int]:
        """Of all the studies in the paths."""
        return [*self.new, *self.changed, *self.known]

    @property
    def summary(self) -> str:
        """A sentence that names no patient."""
        parts = [f"Added {counted(len(self.new), 'study', 'studies')}"]
        if self.changed:
            parts.append(f"{len(self.changed):,} had new or moved files")
        if self.known:
            parts.append(f"{len(self.known):,} listed already")
        return "; ".join(parts) + "."

    def include(self, other: "Added") -> None:
        """Take in what came of more paths. A study that is in both counts once."""
        counted = set(self.numbers)
        self.new += [number for number in other.new if number not in counted]
        self.changed += [number for number in other.changed if number not in counted]
        self.known += [number for number in other.known if number not in counted]
        self.problems += other.problems


def add_paths(
    worklist: Worklist,
    paths: Iterable[str | os.PathLike[str]],
    hold: Hold | None = None,
    progress: Progress = no_progress,
) -> Added:
    """Index the studies in files, folders and zips, from their headers. Raises `WorklistError`.

    Args:
        hold: for studies that are not whole yet. Adding them again without one lets them be analysed.
    """
    given = [os.path.abspath(path) for path in paths]  # noqa: PTH100 (it takes ".." out, and follows no link)
    parts = list(_parts(given))
    added = Added()
    for done, part in enumerate(parts):
        step = step_of(progress, done, len(parts))
        try:
            listing = list_series(part, part_of(step, 0, _LISTED), may_be_empty=len(parts) > 1)
        except ScanError as error:
            added.problems.append(str(error))
            continue
        pictures = disc_pictures(listing.series, given)
        listing = replace(listing, series=tuple(one for one in listing.series if one not in pictures))
        added.include(add_listing(worklist, listing, hold, part_of(step, _LISTED, 1)))
    if not (added.numbers or added.problems):
        added.problems.append("There is no scan to add: masks and a disc's pictures are left out.")
    return added


def add_listing(
    worklist: Worklist, listing: Listing, hold: Hold | None = None, progress: Progress = no_progress
) -> Added:
    """As `add_paths`, for series that were listed by absolute paths."""
    families: dict[str, list[Study]] = {}
    for study in _scans_in(listing, progress):
        families.setdefault(kin_of(study), []).append(study)
    added = Added(problems=list(listing.problems))
    if not families:
        return added
    unreadable = _unreadable_by_folder(listing)
    is_watched = hold is not None and hold.until is not None
    with worklist.turn("adding", progress):
        changes: list[tuple[int | None, Record]] = []
        for done, (kin, studies) in enumerate(families.items()):
            progress(done / len(families))
            found = {study: _record_of(study, unreadable) for study in studies}
            relatives = {
                number: record
                for number, record in worklist.kin(kin).items()
                if any(map(record.may_be, studies))
            }
            for study, record in _joined(found, relatives).items():
                number = _number_of(study, relatives)
                if number is None and (linked := _linked(worklist, record)):
                    added.known.append(linked)
                    continue
                number = number or _replaced(worklist, record, changes)
                if number in relatives and _adds_nothing(record, relatives[number]):
                    added.known.append(number)
                elif number in relatives and is_watched and _has_lost_slices(record, relatives[number]):
                    added.known.append(number)  # it shows as missing; only the user can settle for the rest
                else:
                    changes.append((number, record))
        for (before, _), number in zip(changes, worklist.put(changes, hold), strict=True):
            (added.changed if before else added.new).append(number)
        if not is_watched:  # a study that gains nothing is not arriving
            worklist.hold(added.known, hold)
    return added


def _scans_in(listing: Listing, progress: Progress) -> Iterator[Study]:
    """Its studies, but for those that are only a mask."""
    for study in studies_of(with_panes(listing.series, lambda _: progress(0.0))):
        progress(0.0)
        if study.choice.role is not Role.MASK and not is_mask(study.choice.series):
            yield study


def _unreadable_by_folder(listing: Listing) -> dict[str, dict[str, Stamp]]:
    folders: dict[str, dict[str, Stamp]] = {}
    for file, _ in listing.unreadable:
        if not file.members:
            folders.setdefault(str(file.path.parent), {}).update(stamps_of([file]))
    return folders


def _record_of(study: Study, unreadable: dict[str, dict[str, Stamp]]) -> Record:
    beside: dict[str, Stamp] = {}
    if unreadable and study.is_dicom:
        for folder in folders_of(stamps_of(file for series in study.series for file in series.files)):
            beside |= unreadable.get(folder, {})
    return Record.of(study, beside)


def _joined(found: dict[Study, Record], relatives: dict[int, Record]) -> dict[Study, Record]:
    """The studies that the `found` files make, together with what is left of their relatives' files."""
    new_files = {path for record in found.values() for path in record.files}
    old_files = stamps_now(path for record in relatives.values() for path in record.files)
    if old_files.keys() <= new_files:
        return found
    listing = list_series(sorted(new_files | old_files.keys()), may_be_empty=True)
    unreadable = _unreadable_by_folder(listing)
    studies = (
        study for study in studies_of(listing.series) if any(each.may_be(study) for each in found.values())
    )
    return {study: _record_of(study, unreadable) for study in studies if study.choice.role is not Role.MASK}


def _number_of(study: Study, relatives: dict[int, Record]) -> int | None:
    return next((number for number, record in relatives.items() if record.is_of(study)), None)


def _linked(worklist: Worklist, record: Record) -> int | None:
    """The study whose very files these are, reached through a link. DICOM is known by its UIDs instead."""
    if record.study.is_dicom:
        return None
    for number, twin in worklist.twins(record.content).items():
        if set(map(os.path.realpath, twin.files)) == set(map(os.path.realpath, record.files)):
            return number
    return None


def _replaced(worklist: Worklist, record: Record, changes: list[tuple[int | None, Record]]) -> int | None:
    """The study whose files these were before they were moved, or had their patient or date corrected.

    If its row stayed, it would still be the prior of the patient whose scan it never was.
    """
    for number, twin in worklist.twins(record.content).items():
        left = stamps_now(twin.files)
        if record.study.is_dicom:
            is_gone = twin.kin == record.kin and left.items().isdisjoint(twin.files.items())
        else:
            is_gone = not left
        if is_gone and all(number != taken for taken, _ in changes):
            return number
    return None


def _adds_nothing(new: Record, old: Record) -> bool:
    """Whether `new` is the same images again, perhaps from a copy, while the `old` files are untouched."""
    return new.content == old.content and stamps_now(old.files) == old.files


def _has_lost_slices(new: Record, old: Record) -> bool:
    has_fewer = new.header.slice_count < old.header.slice_count
    return has_fewer and len(stamps_now(old.files)) < len(old.files)


def _parts(paths: Sequence[str]) -> Iterator[list[str]]:
    """`paths` in lots whose headers fit in memory. A large folder goes by the folders in it."""
    lot: list[str] = []
    size = 0
    for path, count in (piece for given in paths for piece in _pieces(Path(given))):
        if lot and size + count > FILES_AT_A_TIME:
            yield lot
            lot, size = [], 0
        lot.append(path)
        size += count
    if lot:
        yield lot


def _pieces(path: Path) -> Iterator[tuple[str, int]]:
    """Paths that cover `path`, each with its count of files."""
    count = 0
    for _, _, names in os.walk(path):
        count += len(names)
        if count > FILES_AT_A_TIME:
            for child in sorted(path.iterdir()):
                if child.is_symlink():
                    yield str(child), 1
                elif not is_draft(child.name):
                    yield from _pieces(child)
            return
    yield str(path), max(count, 1)
