import os
import shutil
import sqlite3
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pydicom
import pytest

from msviewer.progress import Cancelled
from msviewer.worklist import adding, locating
from msviewer.worklist.adding import add_paths
from msviewer.worklist.database import WorklistError
from msviewer.worklist.index import Hold, Worklist
from msviewer.worklist.rows import Order, Search, in_order
from tests.captures import capture, toy_slice
from tests.systems import needs_links
from tests.worklist.studies import AFFINE, write_study
from tests.writers import write_nifti


@pytest.fixture
def worklist(tmp_path):
    return Worklist(tmp_path / "data")


def priors(worklist):
    return {(row.patient_id, row.date): row.prior_date for row in worklist.rows()}


def test_the_index_is_made_on_first_use_with_a_version_and_for_its_owner_alone(worklist, tmp_path):
    assert worklist.rows() == []
    assert not worklist.folder.exists()
    write_study(tmp_path / "a")
    add_paths(worklist, [tmp_path / "a"])
    if os.name == "posix":
        assert worklist.database.path.stat().st_mode & 0o777 == 0o600
        assert worklist.folder.stat().st_mode & 0o777 == 0o700
    with closing(sqlite3.connect(worklist.database.path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
        connection.execute("PRAGMA user_version = 2")
    before = worklist.database.path.read_bytes()
    with pytest.raises(WorklistError, match="newer msviewer"):
        add_paths(worklist, [tmp_path / "a"])
    assert worklist.database.path.read_bytes() == before
    worklist.database.path.write_bytes(b"not a database" * 100)
    with pytest.raises(WorklistError, match="damaged"):
        worklist.rows()


def test_a_study_is_one_row_however_often_and_from_wherever_it_is_added(worklist, tmp_path):
    files = write_study(tmp_path / "in" / "a")
    write_nifti(tmp_path / "in" / "bob_flair.nii", np.random.default_rng(0).random((8, 8, 6)), AFFINE)
    write_nifti(tmp_path / "in" / "other.nii", np.arange(384).reshape(8, 8, 6) % 2, AFFINE)
    assert len(add_paths(worklist, [tmp_path / "in"]).new) == 2
    rows = worklist.rows()
    shutil.copytree(tmp_path / "in" / "a", tmp_path / "copy")
    zipped = shutil.make_archive(tmp_path / "zipped", "zip", tmp_path / "copy")
    for path in (tmp_path / "in", tmp_path / "in" / "a" / ".." / "a", files[2], tmp_path / "copy", zipped):
        added = add_paths(worklist, [path])
        assert (added.new, added.changed, added.problems) == ([], [], [])
        assert worklist.rows() == rows


@needs_links
def test_each_pane_is_one_row_under_its_own_title_even_through_a_link(worklist, tmp_path):
    (tmp_path / "in").mkdir()
    capture([toy_slice(0), toy_slice(1)], grid=(1, 2))[0].save(tmp_path / "in" / "screen.png")
    (tmp_path / "link").symlink_to(tmp_path / "in")
    numbers = add_paths(worklist, [tmp_path / "in"]).new
    assert add_paths(worklist, [tmp_path / "link"]).known == numbers
    assert [row.title for row in worklist.rows()] == ["in/screen.png, pane 1", "in/screen.png, pane 2"]


def test_a_study_in_several_lots_is_joined(worklist, tmp_path, monkeypatch):
    monkeypatch.setattr(adding, "FILES_AT_A_TIME", 4)
    files = write_study(tmp_path / "in" / "flair") + write_study(tmp_path / "in" / "t1", series=2)
    (number,) = add_paths(worklist, [tmp_path / "in"]).numbers
    assert set(worklist.record(number).files) == set(map(str, files))


def test_the_prior_is_the_same_patients_latest_earlier_study_in_whatever_order_they_come(worklist, tmp_path):
    visits = [("P1", "20240101", {}), ("P1", "20200101", {}), ("P2", "20230101", {}), ("P1", "20220101", {})]
    visits += [
        ("P1", "20230601", {"PatientName": "Quite^Another"}),
        ("P1", "20230701", {"SeriesDescription": "T1"}),
    ]
    for place, (patient, date, tags) in enumerate(visits):
        write_study(tmp_path / str(place), patient, date, **tags)
        add_paths(worklist, [tmp_path / str(place)])
    with_priors = {study: prior for study, prior in priors(worklist).items() if prior}
    assert with_priors == {("P1", "2024-01-01"): "2022-01-01", ("P1", "2022-01-01"): "2020-01-01"}
    worklist.remove(next(row.id for row in worklist.rows() if row.date == "2022-01-01"))
    assert priors(worklist)["P1", "2024-01-01"] == "2020-01-01"


@pytest.mark.parametrize(
    ("tag", "value", "prior"), [("PatientID", "P2", "2020-01-01"), ("StudyDate", "20230101", "2023-01-01")]
)
def test_a_misfiled_study_that_is_corrected_keeps_its_row_and_is_paired_anew(
    worklist, tmp_path, tag, value, prior
):
    _, misfiled, _ = (
        write_study(tmp_path / "in" / day, date=day) for day in ("20200101", "20220101", "20240101")
    )
    add_paths(worklist, [tmp_path / "in"])
    for file in misfiled:
        image = pydicom.dcmread(file)
        setattr(image, tag, value)
        image.save_as(file)
        os.utime(file, (0, 0))
    locating.check_files(worklist)
    assert [row.status for row in worklist.rows()] == ["waiting"] * 3
    assert priors(worklist)["P1", "2024-01-01"] == prior


def test_a_file_that_comes_while_its_study_is_being_added_joins_it(worklist, tmp_path):
    files = write_study(tmp_path / "a")
    late = files[-1].rename(tmp_path / "late")

    def arrive_once_listed(share):
        if share >= adding._LISTED and late.exists():
            late.rename(files[-1])

    (number,) = add_paths(worklist, [tmp_path / "a"], progress=arrive_once_listed).new
    assert len(worklist.record(number).files) == len(files) - 1
    locating.check_files(worklist)
    assert len(worklist.record(number).files) == len(files)


@pytest.mark.parametrize("written", [0, -20])
def test_a_late_file_that_was_half_written_is_taken_once_it_is_whole(worklist, tmp_path, written):
    files = write_study(tmp_path / "a")
    content = files[-1].read_bytes()
    files[-1].unlink()
    os.utime(tmp_path / "a", (1, 1))
    (number,) = add_paths(worklist, [tmp_path / "a"]).new
    for part in (content[:written], content):
        files[-1].write_bytes(part)
        locating.check_files(worklist)
    assert len(worklist.record(number).files) == len(files)


def test_a_late_file_is_still_taken_after_a_check_was_stopped(worklist, tmp_path, monkeypatch):
    files = write_study(tmp_path / "a")
    late = files[-1].rename(tmp_path / "late")
    os.utime(tmp_path / "a", (1, 1))
    (number,) = add_paths(worklist, [tmp_path / "a"]).new
    late.rename(files[-1])
    with monkeypatch.context() as stopped, pytest.raises(Cancelled):
        stopped.setattr(locating, "add_listing", Mock(side_effect=Cancelled))
        locating.check_files(worklist)
    locating.check_files(worklist)
    assert len(worklist.record(number).files) == len(files)


def test_a_forgotten_visit_does_not_come_back_as_a_late_file_of_another(worklist, tmp_path):
    for day in ("20200101", "20240101"):
        write_study(tmp_path / "a", date=day, StudyInstanceUID="1.2.3")
    worklist.remove(add_paths(worklist, [tmp_path / "a"]).new[0])
    os.utime(tmp_path / "a", (1, 1))
    locating.check_files(worklist)
    assert len(worklist.rows()) == 1


def test_a_held_study_is_neither_unread_nor_a_prior_until_it_is_added_whole(worklist, tmp_path):
    write_study(tmp_path / "new", date="20240101")
    write_study(tmp_path / "old", date="20200101")
    add_paths(worklist, [tmp_path / "new"])
    (held,) = add_paths(worklist, [tmp_path / "old"], Hold("Only partly fetched.")).new
    assert (worklist.row(held).reason, worklist.row(held).unread) == ("Only partly fetched.", False)
    assert priors(worklist)["P1", "2024-01-01"] == ""
    add_paths(worklist, [tmp_path / "old"])
    assert worklist.row(held).unread
    assert priors(worklist)["P1", "2024-01-01"] == "2020-01-01"


def test_search_ignores_case_and_accents_and_unknown_values_sort_last(worklist, tmp_path):
    write_study(tmp_path / "in" / "a", "P1", "20240101", PatientName="Müller^Zoë")
    write_study(tmp_path / "in" / "b", "P2", "20230101", PatientName="adams^Al")
    write_nifti(tmp_path / "in" / "flair.nii", np.random.default_rng(0).random((8, 8, 6)), AFFINE)
    add_paths(worklist, [tmp_path / "in"])
    rows = worklist.rows()
    assert [row.patient_id for row in Search(rows).among(rows, "ZOE, mull 2024")] == ["P1"]
    assert Search(rows).among(rows, "%") == []
    assert [row.title for row in in_order(rows, Order.PATIENT)] == ["adams Al", "in/flair.nii", "Müller Zoë"]
    assert [row.patient_id for row in in_order(rows, Order.DATE)] == ["P2", "P1", ""]
    assert [row.patient_id for row in in_order(rows, Order.DATE, descending=True)] == ["P1", "P2", ""]
