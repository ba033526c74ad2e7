"""A large disc, whose first image comes while the rest of it is listed."""

import threading

import pytest

from msviewer.scans import discs, list_series
from tests.ui.fakes import head
from tests.writers import write_dicom_series


@pytest.fixture
def listing_may_end(ui, tmp_path, monkeypatch):
    """Drops a disc of two patients, and holds up its listing until this event is set."""
    gate, disc = threading.Event(), tmp_path / "disc"
    monkeypatch.setattr(discs, "LARGE_DISC_FILES", 10)
    monkeypatch.setattr(
        "msviewer.ui.state.opening.opener.list_series", lambda *given: gate.wait() and list_series(*given)
    )
    visit = {"StudyInstanceUID": "1.2.3", "PatientID": "LATER"}
    write_dicom_series(disc, *head(), **visit)
    write_dicom_series(disc, *head(), **visit, SeriesDescription="DWI", SeriesNumber=2)
    write_dicom_series(disc, *head(), PatientID="EARLIER", PatientName="Roe", StudyDate="20200101")
    ui.drop(disc, settle=False)
    ui.wait(lambda: ui.parts.painted.value)
    yield gate
    gate.set()


def test_it_is_shown_at_once_but_analysed_only_with_its_whole_study(ui, listing_may_end):
    scan = ui.parts.library.current
    assert (len(scan.stack), scan.stack.scan.details.patient_id) == (12, "LATER")
    assert ui.parts.workers.analysis.idle and scan.editor is None
    assert "Looking through the files" in ui.words()
    ui.wheel(2)
    scrolled_to = ui.shown.index

    listing_may_end.set()
    ui.settle()
    details = ui.parts.library.current.stack.scan.details
    assert (details.patient_id, details.series_description, ui.shown.index) == ("LATER", "FLAIR", scrolled_to)
    assert [entry.is_glimpse for entry in ui.parts.entries.all] == [False] * 3
    assert len(ui.table()) == 2


def test_cancelling_the_listing_closes_it(ui, listing_may_end):
    ui.click(ui.window.status.stop, ui.window.status.stop.rect().center())
    assert ui.parts.library.current is None and not ui.parts.entries.all
