"""Numbers, lesions and scans in a report's words."""

from pathlib import Path
from typing import Any

from msviewer.lesions.findings import Total
from msviewer.review.state import Item
from msviewer.scans.files import printable
from msviewer.scans.scan import Scan
from msviewer.words import millilitres


def rounded(value: float | None) -> float | None:
    """A measure as the JSON and the CSV give it."""
    return None if value is None else round(value, 3)


def in_all(amount: Total) -> str:
    """The volume as the end of a sentence; empty where it is not known."""
    return f", {millilitres(amount.volume_mm3)} in all" if amount.volume_mm3 else ""


def where(item: Item) -> str:
    """Such as "left frontal lobe, periventricular"; empty where nothing is known."""
    lesion = item.lesion
    places = ", ".join(filter(None, (lesion.region, "mass-like" if lesion.mass_like else item.location)))
    return " ".join(filter(None, (lesion.side, places)))


def file_title(scan: Scan) -> str:
    """A scan's folder and file, which must do for the patient where its header names none."""
    source = Path(scan.source).absolute()
    pane = f", pane {scan.pane.number}" if scan.pane and scan.pane.has_others else ""
    return printable(f"{source.parent.name}/{source.name}{pane}")


def patient_and_study(scan: Scan) -> dict[str, Any]:
    """Whose a scan is, as findings.json has it."""
    details = scan.details
    return {
        "patient": {"name": details.patient_name, "id": details.patient_id},
        "study": {"date": details.study_date, "uid": details.study_uid, "series_uid": details.series_uid},
    }
