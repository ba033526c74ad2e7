"""`summary.csv` and `all-lesions.csv`: every study in a folder of results, and every lesion."""

import csv
import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from msviewer import storage
from msviewer.anatomy.structures import LEGEND
from msviewer.cohorts.cases import Case
from msviewer.cohorts.ledger import Ledger, Record, Status
from msviewer.export.files import Format, csv_bytes
from msviewer.export.lesion_columns import lesions_csv, spreadsheet_text
from msviewer.export.report import Report
from msviewer.export.wording import rounded
from msviewer.lesions.findings import Location
from msviewer.scans.files import natural_key

SUMMARY, ALL_LESIONS = "summary.csv", "all-lesions.csv"


def _volume_column(structure: str) -> str:
    return f"{structure.lower().replace(' ', '_')}_ml"


_WHOSE = ("source", "subject", "session", "folder")
_COLUMNS = (
    *("source", "status", "subject", "session", "folder", "lesions", "volume_mm3"),
    *(f"{location}_{what}" for location in Location for what in ("lesions", "mm3")),
    *("mass_like", "enhancing", "black_holes", "whole_brain"),
    *map(_volume_column, LEGEND),
    *("sequence", "model", "reviewed", "reason", "warnings"),
)


def whose(case: Case, private: bool) -> dict[str, Any]:
    """The cells that say which study a row is about."""
    return (
        {}
        if private
        else {"source": case.folder or case.source, "subject": case.subject, "session": case.session}
    )


def findings_cells(report: Report, warnings: Sequence[str]) -> dict[str, Any]:
    """A study's counts and volumes. What was not assessed is left out, and so never shows as 0."""
    review, basis = report.review, report.review.basis
    cells: dict[str, Any] = {"sequence": basis.sequence, "model": basis.model, "warnings": " ".join(warnings)}
    if not review.assessed:
        return cells | {"reason": basis.reason}
    lesions = [item.lesion for item in review.counted]
    cells |= {
        "lesions": len(lesions),
        "volume_mm3": rounded(review.total().volume_mm3),
        "mass_like": _count([lesion.mass_like for lesion in lesions], basis.stack.spacing_mm is not None),
        "enhancing": _count([lesion.enhancing for lesion in lesions], basis.t1.enhancement is not None),
        "black_holes": _count([lesion.black_hole for lesion in lesions], basis.t1.darkness is not None),
        "reviewed": review.reviewed,
    }
    if basis.findings:
        for location in Location:
            there = review.total_at(location)
            cells |= {f"{location}_lesions": there.count, f"{location}_mm3": rounded(there.volume_mm3)}
        volumes = basis.findings.volumes_ml or {}
        cells |= {_volume_column(name): rounded(volume) for name, volume in volumes.items()}
        cells["whole_brain"] = basis.findings.whole_brain
    return cells


def _count(signs: Sequence[bool | None], could_tell: bool) -> int | None:
    """How many are true; None where that would be a 0 that not every lesion stands for."""
    count = signs.count(True)
    return count if count or (None not in signs and (could_tell or signs)) else None


def foreign_tables(ledger: Ledger) -> list[Path]:
    """The files that have the tables' names and are not of an earlier run."""
    taken = [path for name in (SUMMARY, ALL_LESIONS) if os.path.lexists(path := ledger.out / name)]
    return [] if not taken or ledger.records() else taken


def write_tables(ledger: Ledger) -> None:
    """Write both anew, with the studies of every run that has used the folder. Raises `OSError`."""
    with ledger.locked():
        if not ledger.records():
            return
        current = (record for record in ledger.records().values() if record.status != Status.WITHDRAWN)
        records = sorted(current, key=_order)
        rows = ({**record.row, "status": record.status, "folder": record.folder} for record in records)
        lesion_columns = lesions_csv((), private=True, trends={}).strip().split(",")
        lesions = (row for record in records for row in _lesion_rows(record, ledger.out))
        storage.write_files(
            {
                ledger.out / SUMMARY: _table(_COLUMNS, map(_as_text, rows)),
                ledger.out / ALL_LESIONS: _table((*_WHOSE, *lesion_columns), lesions),
            }
        )


def _order(record: Record) -> list[list[str | int]]:
    return [natural_key(text) for text in (record.row.get("source", ""), record.folder)]


def _lesion_rows(record: Record, out: Path) -> Iterator[dict[str, Any]]:
    if record.row.get("lesions"):
        study = _as_text({column: record.row.get(column) for column in _WHOSE} | {"folder": record.folder})
        path = out / record.folder / Format.CSV.value
        with suppress(FileNotFoundError), path.open(encoding="utf-8-sig", newline="") as stream:
            yield from (study | lesion for lesion in csv.DictReader(stream))


def _as_text(row: Mapping[str, Any]) -> dict[str, Any]:
    return {name: spreadsheet_text(cell) if isinstance(cell, str) else cell for name, cell in row.items()}


def _table(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(rows)
    return csv_bytes(text.getvalue())
