"""The studies that a table lists, one in each row."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from msviewer.cohorts.cases import Case, Found, Part, digest, file_key
from msviewer.pipeline.extras import only_study
from msviewer.pipeline.named_t1 import named_t1
from msviewer.scans import ScanError, list_series
from msviewer.scans.captures import with_panes
from msviewer.studies import Study
from msviewer.tables import WORKBOOK_ENDINGS, Cells, TableError, named_columns, path_in, read_cells

_SCAN_COLUMNS = ("flair", "image", "t2")  # of a row, the first that is filled in is read
_FILE_COLUMNS = (*_SCAN_COLUMNS, "t1", "t1post")
_SPELLINGS = {
    "flair": ("flair", "t2flair", "flairpath", "flairfile"),
    "image": ("image", "scan", "path", "file", "folder", "source"),
    "t2": ("t2", "t2w"),
    "t1": ("t1", "t1w", "t1pre"),
    "t1post": ("t1post", "t1wpost", "t1postcontrast", "t1gd", "t1gad", "t1c", "t1ce"),
    "session": ("session", "sessionid", "ses", "visit", "timepoint"),
}
_USUAL_NAMES = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}


def is_table(path: str) -> bool:
    """By its name."""
    return path.lower().endswith((".csv", ".tsv", *WORKBOOK_ENDINGS))


def table_parts(path: str) -> list[Part]:
    """A part for each row. Raises `TableError`; a row whose files are wrong fails on its own."""
    table = Path(path)
    cells = read_cells(table, _header_index)
    start = _header_index(cells)
    if start is None:
        raise TableError(f"{table.name} has no header row: it needs a column named flair, t2 or path.")
    header = named_columns(cells[start], _USUAL_NAMES)
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise TableError(f"{table.name}, row {start + 1}: there are two columns for {twice[0]}.")
    parts: list[Part] = []
    for number, line in enumerate(cells[start + 1 :], start + 2):
        row = {name: cell for name, cell in zip(header, line, strict=False) if name and cell}
        if row and named_columns(line, _USUAL_NAMES) != header:
            parts.append(partial(_found, table, number, row))
    if not parts:
        raise TableError(f"{table.name} has no rows below its header.")
    return parts


def _header_index(cells: Cells) -> int | None:
    """The first of the rows that name the most columns, a scan's among them. A title may be one such word."""
    counts = {}
    for index, line in enumerate(cells):
        names = set(named_columns(line, _USUAL_NAMES)) - {""}
        if names.intersection(_SCAN_COLUMNS):
            counts[index] = len(names)
    return max(counts, key=counts.__getitem__, default=None)


def _found(table: Path, number: int, row: Mapping[str, str]) -> Found:
    paths = {name: str(path_in(row[name], table)) for name in _FILE_COLUMNS if name in row}
    source = next((paths[name] for name in _SCAN_COLUMNS if name in paths), "")
    subject, session = row.get("subject", ""), row.get("session", "")
    identity = file_key(source or f"{table} row {number}"), subject, session
    try:
        if not source:
            raise ScanError("no scan is named.")
        listing = list_series([source])
        study = only_study(listing.series, source).with_stated(named_t1(paths.get("t1"), paths.get("t1post")))
    except ScanError as error:
        problem = f"{table.name}, row {number}: {error}"
        case = Case(digest(identity), source, subject=subject, session=session, problem=problem)
        return Found({case: None}, problems=[problem])
    read, *other_panes = with_panes([study.choice.series])
    studies = [study] if read is study.choice.series else [Study((pane,)) for pane in (read, *other_panes)]
    found: dict[Case, Study | None] = {}
    for place, each in enumerate(studies):
        case = Case.of(each, (identity, place) if place else identity, subject, session)
        found[replace(case, source=source)] = each
    return Found(found, problems=listing.problems)
