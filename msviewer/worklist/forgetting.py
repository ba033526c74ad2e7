"""Forgetting a study with all that msviewer holds of it. The user's own files are never touched."""

import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from msviewer import storage
from msviewer.pipeline.cache import Cache, voxels_key
from msviewer.progress import Progress, no_progress, step_of
from msviewer.review.keys import ScanKey
from msviewer.review.store import Store, StoreError
from msviewer.review.tracking import TrackingStore
from msviewer.scans import ScanError
from msviewer.scans.dicom.identity import is_uid
from msviewer.scans.stack import SliceStack
from msviewer.worklist.comparisons import KeptComparisons
from msviewer.worklist.database import WorklistError
from msviewer.worklist.index import Trace, Worklist
from msviewer.worklist.locating import open_study
from msviewer.worklist.records import Record
from msviewer.worklist.results import KeptResults


def forget(
    worklist: Worklist,
    number: int,
    cache: Cache | None,
    forget_paths: Callable[[Collection[str]], None],
    progress: Progress = no_progress,
) -> None:
    """Delete a study's reviews, its analyses, any copy from an archive, and its row. Raises `WorklistError`.

    The row goes last, so that after an interruption the study can be forgotten again. What belongs just as
    much to another study in the worklist, as when one file was added under two names, stays.

    Args:
        forget_paths: is given the study's files, to take them off the list of what was opened lately.
    """
    if (record := worklist.record(number)) is None:
        return
    reviews = Store(worklist.data_folder)
    try:
        _forget_present_scans(worklist, number, reviews, progress)
        for name in _own(worklist, number, Trace.REVIEW):
            _delete_reviews(reviews, name)
        for voxels in _own(worklist, number, Trace.VOXELS):
            KeptResults(worklist).forget(voxels)
            KeptComparisons(worklist).forget(voxels)
            KeptComparisons(worklist).forget_as_prior(voxels)
            if cache:
                cache.forget(voxels)
        forget_paths(record.files)
        _delete_received(worklist, number, record)
    except StoreError as error:
        raise WorklistError(f"The study is not forgotten. {error}") from error
    except OSError as error:
        raise WorklistError(f"The study is not forgotten: {str(error.strerror).lower()}.") from error
    worklist.remove(number)


def _forget_present_scans(worklist: Worklist, number: int, reviews: Store, progress: Progress) -> None:
    """Any of its series may have been opened without the worklist, so only their voxels lead to all."""
    try:
        study = open_study(worklist, number)
    except ScanError:  # what was noted while its files were there has to do
        return
    for done, series in enumerate(study.series):
        with suppress(ScanError):
            scan = series.load(step_of(progress, done, len(study.series)))
            for frame in range(scan.frame_count):
                stack = SliceStack.of(scan, frame=frame)
                key = ScanKey(stack)
                worklist.note(number, Trace.VOXELS, [voxels_key(stack)])
                if worklist.studies_with(key.name) <= {number}:
                    _delete_reviews(reviews, key.name)
                    if reviews.folder.exists():
                        reviews.forget(key)


def _delete_received(worklist: Worklist, number: int, record: Record) -> None:
    """What msviewer itself fetched or received. No link is followed out of that folder."""
    received = worklist.received_folder.resolve()
    others = {
        path for other, kin in worklist.kin(record.kin).items() if other != number for path in kin.files
    }
    for path in map(Path, record.files.keys() - others):
        if record.study.is_dicom and path.parent.resolve().is_relative_to(received):
            storage.remove(path)
    # Its folder also holds what is no image, such as reports, and may be a copy of a study listed before.
    study_uid = record.header.details.study_uid
    if not is_uid(study_uid):
        return
    broken_off = received.glob(storage.draft_path(received, f"*-{study_uid}").name)
    for folder in (received / study_uid, *broken_off):
        is_shared = any(Path(path).resolve().is_relative_to(folder) for path in others)
        if folder.is_dir() and not folder.is_symlink() and not is_shared:
            shutil.rmtree(folder)


def _own(worklist: Worklist, number: int, kind: Trace) -> list[str]:
    return [name for name in worklist.traces(number, kind) if worklist.studies_with(name) == {number}]


def _delete_reviews(reviews: Store, name: str) -> None:
    """With any damaged one that was set aside, and the UIDs that its lesions were exported with."""
    storage.remove(TrackingStore(reviews.folder.parent).path(name))
    for path in reviews.folder.glob(f"{name}*.json"):
        reviews.delete(path.stem)
