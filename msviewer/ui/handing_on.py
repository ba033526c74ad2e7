"""From what is on screen to a report and its files. Import it late: `export` imports torch."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from msviewer.export import files
from msviewer.export.files import AlreadyThere, Format
from msviewer.export.report import Report
from msviewer.export.sections import ExportError, Section
from msviewer.export.wording import counted
from msviewer.review.changes import ChangeItem
from msviewer.review.marks import Status
from msviewer.ui.state import captions
from msviewer.ui.state.library import Entry
from msviewer.ui.state.session import Session

VIEW = "view.png"
_LONGEST_NAME = 60


def report_of(session: Session, private: bool) -> Report | None:
    """With the comparison, less the changes that the reader rejected. None while the scan is being opened."""
    review, compared, items = session.reviewer.review, session.follow_up.compared, session.worklist.changes
    if review is None:
        return None
    if compared is None or items is None:
        return Report(review, private)
    if review.reviewed and not session.worklist.reviewed:  # no one has looked at these changes
        review = replace(review, edits=replace(review.edits, reviewed_at=None))
    kept = tuple(item.change for item in items if item.status is not Status.REJECTED)
    comparison = replace(compared.comparison, changes=kept)
    return Report(review, private, extra=(_decisions(items, private),), comparison=comparison)


def suggested_name(entry: Entry, private: bool) -> str:
    """What each file's name begins with, so that two patients' reports are not mixed up in one folder."""
    if private or captions.is_sample(entry):
        return "scan"
    details = entry.series.details
    whose = details.patient_id or captions.person(details)
    stem = re.sub(r"(\.\w{2,4})(\.gz)?$", "", entry.series.name)
    return file_name(
        "_".join(filter(None, (whose, details.study_date) if whose else (captions.folder_name(entry), stem)))
    )


def file_name(text: str) -> str:
    """Without what some file system forbids, or would take for a folder."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]+', "-", text).strip(". ")[:_LONGEST_NAME]


def write(
    report: Report, formats: Collection[Format], view: bytes | None, folder: Path, name: str, overwrite: bool
) -> list[Path]:
    """`view` is a PNG. Raises `ExportError`; or `AlreadyThere`, before anything is written."""
    start = f"{file_name(name)}_".lstrip("_")
    paths = {kind: folder / f"{start}{kind.value}" for kind in formats}
    pictures = {folder / f"{start}{VIEW}": view} if view else {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = [path for path in (*paths.values(), *pictures) if path.exists()]
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "that is not a folder's name"
        raise ExportError(f"Nothing can be saved in that folder: {cause.lower()}.") from error
    if taken and not overwrite:
        raise AlreadyThere(taken)
    files.export(report, paths, overwrite)
    prior = [report.comparison.prior.scan] if report.comparison else []
    files.save(pictures, [report.scan, *prior], overwrite)
    return [*paths.values(), *pictures]


def _decisions(items: Sequence[ChangeItem], private: bool) -> Section:
    by_status = {status: [item for item in items if item.status is status] for status in Status}
    rejected, undecided = by_status[Status.REJECTED], by_status[Status.PROPOSED]
    lines = []
    if len(undecided) < len(items):
        lines.append(
            f"Of {counted(len(items), 'change')} proposed, the reader accepted "
            f"{len(by_status[Status.ACCEPTED])} and rejected {len(rejected)}"
            + (f"; {len(undecided)} not decided on." if undecided else ".")
        )
    if rejected:
        named = ", ".join(f"{item.change.id} ({item.change.title.lower()})" for item in rejected)
        lines.append(f"Rejected, and not counted above: change {named}.")
    lines += [
        f"Change {item.change.id}: {item.mark.note}" for item in items if item.mark.note and not private
    ]
    data = [
        {
            "id": item.change.id,
            "kind": item.change.kind.word,
            "centre_mm": [round(mm, 3) for mm in item.change.centre_mm],
            "volume_mm3": round(item.change.volume_mm3, 3),
            "status": item.status,
            "note": "" if private else item.mark.note,
        }
        for item in items
    ]
    return Section("The reader on the changes", lines=lines, spoken=lines, data={"change_decisions": data})
