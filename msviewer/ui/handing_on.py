"""From what is on screen to a report and its files. Import it late: `export` imports scipy."""

import re
from collections.abc import Collection
from pathlib import Path

from msviewer.export import files
from msviewer.export.files import AlreadyThere, Format
from msviewer.export.report import Report
from msviewer.export.sections import ExportError
from msviewer.ui.state import captions
from msviewer.ui.state.library import Entry
from msviewer.ui.state.session import Session

VIEW = "view.png"
_LONGEST_NAME = 60


def report_of(session: Session, private: bool) -> Report | None:
    """None while the scan is being opened."""
    review, scan = session.reviewer.review, session.library.current
    if review is None or scan is None:
        return None
    return Report(review, private, compared=session.follow_up.compared, frame=scan.frame)


def suggested_name(entry: Entry, private: bool) -> str:
    """What each file's name begins with, so that two patients' reports are not mixed up in one folder."""
    if private or captions.is_sample(entry):
        return "scan"
    details = entry.series.details
    whose = details.patient_id or details.person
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
