"""The worklist with 10,000 studies: how soon the window shows it, and how fast it is searched and sorted."""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.starting import until_painted
from benchmarks.timing import Row, duration, in_turns, timed
from benchmarks.window import wait
from msviewer.scans import ScanDetails
from msviewer.ui import app
from msviewer.worklist.index import Worklist
from msviewer.worklist.records import Header, Record
from msviewer.worklist.stamps import stamps_now

STUDIES = 10_000
_VISITS = 4
_SYLLABLES = ("an", "bel", "cor", "dé", "fen", "gar", "hol", "ib", "ka", "lü", "mor", "no", "ras", "tin")
_QUERY = "mor 2021"


def home(scratch: Path) -> Iterator[Row]:
    user = scratch / "worklist-home"
    _fill(user / "msviewer", scratch / "worklist-files")
    (opening,) = in_turns(5, partial(until_painted, "worklist", home=user))
    yield Row(f"start, {STUDIES:,} studies", duration(opening), target="1 s", met=opening < 1)
    searching, sorting = _handling(user / "msviewer")
    yield Row("search", duration(searching), target="100 ms", met=searching < 0.1)
    yield Row("sort", duration(sorting))


def _fill(data: Path, folder: Path) -> None:
    """Rows that are made without DICOM files, each pointing to an empty file, and all of them signed."""
    folder.mkdir()
    chance = random.Random(0)
    records = []
    for number in range(STUDIES):
        patient, visit = divmod(number, _VISITS)
        if visit == 0:
            name = "^".join("".join(chance.choices(_SYLLABLES, k=3)).title() for _ in range(2))
        date = f"{2020 + visit}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        file = folder / f"{number}.dcm"
        file.touch()
        details = ScanDetails(name, f"{patient:07}", f"1.2.{number}", date, "MR brain", modality="MR")
        header = Header(str(file), "FLAIR", replace(details, series_description="FLAIR"), 30)
        records.append((None, Record(header, date, str(number), str(number), stamps_now([str(file)]))))
    index = Worklist(data)
    index.put(records)
    with index.database.writing() as connection:
        connection.execute("UPDATE studies SET state = 'analysed', review = 'signed', lesions = id % 40")


def _handling(data: Path) -> tuple[float, float]:
    """The longest time from a key until the table is painted, in the search and in sorting."""
    app.make_application()
    window = app.make_window(data, data)
    window.show()
    home = window.home
    wait(lambda: window.parts.workers.idle)
    home.timer.stop()  # or processor time would count its background work too

    def press(widget: object, *key: object) -> None:
        QTest.keyClick(widget, *key)
        QApplication.processEvents()
        home.table.viewport().repaint()

    keys = [*_QUERY, *[Qt.Key.Key_Backspace] * len(_QUERY)]
    searching, counts = [], []
    for key in keys:
        searching.append(timed(partial(press, home.search, key)))
        counts.append(home.table.model().rowCount())
    assert 0 < min(counts) < counts[-1] == STUDIES
    next_column = partial(press, home.table, Qt.Key.Key_Right, Qt.KeyboardModifier.ControlModifier)
    return max(searching), max(timed(next_column) for _ in range(8))
