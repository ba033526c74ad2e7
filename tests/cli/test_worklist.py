import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from msviewer import storage
from msviewer.pacs import incoming
from msviewer.pipeline import cache
from msviewer.pipeline.analysis import analyse
from msviewer.pipeline.model import LazyModel
from msviewer.review.editor import Editor
from msviewer.review.store import Store
from msviewer.scans import open_scans
from msviewer.scans.stack import SliceStack
from msviewer.ui.state.opening.recent import RecentList
from msviewer.worklist.index import Worklist
from msviewer.worklist.preparing import Busy, Preparer
from msviewer.worklist.results import PreparedCache
from tests import visits
from tests.review.test_signing import sign
from tests.systems import needs_links
from tests.ui.fakes import findings_of, head
from tests.worklist.studies import write_head, write_study
from tests.writers import write_nifti


@pytest.fixture
def worklist(command, model):
    model.find = lambda stack: findings_of(stack, stack.pixels >= 900)

    def run(*arguments, status=0):
        result = command("worklist", *arguments)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def shown(worklist):
    """Some keys of each row."""
    return lambda *keys: [
        tuple(row[key] for key in keys) for row in json.loads(worklist("show", "--json").stdout)
    ]


def editor_of(path, model):
    stack = SliceStack.of(open_scans(path)[0])
    editor = Editor(stack, Store())
    editor.use(analyse(stack, LazyModel(load=lambda _: model), cache=cache.Cache()).basis)
    return editor


def files_below(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_every_study_gets_a_status_and_one_that_fails_stops_no_other(worklist, shown, model):
    assert shown() == []
    write_head("in/good", PatientName="Doe^Ann\x1b[2J")
    write_nifti("in/bob_t1.nii", *head())
    broken = write_nifti("in/cut_flair.nii.gz", *head())
    broken.write_bytes(broken.read_bytes()[:20000])
    inputs = files_below("in")
    assert worklist("add", "in").stdout == "Added 3 studies.\n"
    assert worklist("add", "in").stdout == "Added 0 studies; 3 listed already.\n"
    assert shown("status", "lesions") == [("waiting", None)] * 3

    assert "cut_flair.nii.gz" in worklist("prepare", status=1).stderr
    good, unsupported, cut = shown("patient_id", "date", "prior_date", "status", "lesions", "reason")
    assert good == ("P1", "2024-01-31", None, "analysed", 2, None)
    assert unsupported[3:] == ("failed", None, "This looks like T1.")
    assert cut[3:5] == ("failed", None)
    assert "cut_flair.nii.gz" in cut[5]
    assert "\x1b" not in worklist("show").stdout
    assert worklist("prepare").stdout == ""
    assert len(model.reads) == 2
    assert files_below("in") == inputs

    write_nifti(broken, *head())
    worklist("prepare")
    assert shown("status", "lesions")[2] == ("analysed", 2)
    assert "nothing" in worklist("add", "nothing", status=1).stderr


def test_status_and_counts_follow_the_readers_stored_work(worklist, shown, model, monkeypatch):
    model.find = lambda stack: visits.read(stack).findings
    for date, scan in (("20230101", visits.scan(visits.BEFORE)), ("20240101", visits.scan(visits.AFTER))):
        write_study(date, date=date, voxels=scan.voxels, affine=scan.affine)
        worklist("add", date)
        worklist("prepare")
    columns = "date", "prior_date", "status", "lesions", "new_lesions"
    assert shown(*columns) == [
        ("2024-01-01", "2023-01-01", "analysed", 4, 1),
        ("2023-01-01", None, "analysed", 4, None),
    ]

    comparisons = Worklist().folder / "comparisons"
    monkeypatch.setattr("msviewer.methods.comparison.compare", None)  # it is not made twice
    editor = editor_of("20240101", model)
    nearest = min(
        editor.review.items, key=lambda item: np.linalg.norm(np.subtract(item.lesion.centre_mm, visits.NEW))
    )
    editor.reject(nearest.number)
    assert shown(*columns)[0][2:] == ("in review", 3, 0)
    assert len(list(comparisons.iterdir())) == 1
    sign(editor)
    assert shown("status", "alerts")[0] == ("signed", "It was signed without this prior.")
    assert list(comparisons.iterdir()) == []
    Path("20230101").rename("gone")
    editor.set_scan_note("An addendum.")
    sign(editor)
    status, lesions, new, alerts = shown("status", "lesions", "new_lesions", "alerts")[0]
    assert (status, lesions, new) == ("signed", 3, None)
    assert "Not compared" in alerts
    assert len(model.reads) == 2


def test_prepared_findings_and_votes_outlive_the_cache_and_are_made_anew_if_lost(
    worklist, shown, model, monkeypatch
):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 0)
    write_head("a")
    worklist("add", "a")
    worklist("prepare")
    stack = SliceStack.of(open_scans("a")[0])
    analysis = analyse(stack, LazyModel(load=None), cache=PreparedCache(Worklist(), cache.Cache()))
    assert (len(analysis.findings.lesions), len(analysis.judgements)) == (2, len(stack))

    kept = Worklist().folder / "analyses"
    for lose in (lambda: shutil.rmtree(kept), lambda: monkeypatch.setattr(cache, "FORMAT_VERSION", 99)):
        lose()
        assert shown("status", "lesions") == [("waiting", None)]
        worklist("prepare")
        assert shown("status", "lesions") == [("analysed", 2)]
        assert len(list(kept.iterdir())) == 1


@pytest.mark.parametrize("added_again", [True, False])
def test_a_late_file_causes_a_new_analysis_and_loses_no_review(worklist, shown, model, added_again):
    late = write_head("a")[-1]
    late.rename("late")
    os.utime("a", (0, 0))
    worklist("add", "a")
    worklist("prepare")
    editor = editor_of("a", model)
    editor.reject(1)
    sign(editor)
    assert shown("status", "lesions") == [("signed", 1)]

    Path("late").rename(late)
    if added_again:
        worklist("add", "a")
    assert shown("status", "lesions") == [("waiting", None)]
    worklist("prepare")
    assert shown("status", "lesions") == [("in review", 1)]
    assert len(model.reads) == 2


def test_a_signed_study_is_in_review_again_if_its_findings_change(worklist, shown, model, monkeypatch):
    write_head("a")
    worklist("add", "a")
    worklist("prepare")
    sign(editor_of("a", model))
    monkeypatch.setattr(cache, "FORMAT_VERSION", 99)
    another = np.zeros((12, 64, 64), bool)
    another[5, 30:34, 30:34] = True
    model.find = lambda stack: findings_of(stack, (stack.pixels >= 900) | another)
    worklist("prepare")
    assert shown("status", "alerts") == [("in review", "Its findings have changed since it was signed.")]


def test_moved_and_missing_files_are_said_to_be_so_until_they_are_found(worklist, shown, model):
    files = write_head("in/a")
    write_nifti("in/flair.nii", *head())
    os.utime("in/a", (0, 0))
    worklist("add", "in")
    worklist("prepare")
    files[5].rename("aside")
    status, reason = shown("status", "reason")[0]
    assert (status, reason[:40]) == ("missing", "1 of its 12 files was moved or deleted. ")
    Path("aside").rename(files[5])
    assert shown("status") == [("analysed",)] * 2

    Path("in").rename("elsewhere")
    assert shown("status") == [("missing",)] * 2
    assert "moved or deleted" in worklist("prepare").stderr
    assert worklist("add", "elsewhere").stdout == "Added 0 studies; 2 had new or moved files.\n"
    worklist("prepare")
    assert shown("number", "status", "lesions") == [(1, "analysed", 2), (2, "analysed", 2)]
    assert len(model.reads) == 2


def test_files_that_now_hold_another_patient_do_not_keep_the_old_row(worklist, shown):
    write_head("a", "P1")
    worklist("add", "a")
    worklist("prepare")
    shutil.rmtree("a")
    write_head("a", "P22")
    assert shown("patient_id", "status") == [("P1", "missing"), ("P22", "waiting")]


@pytest.mark.parametrize("files_gone", [False, True])
def test_forgetting_leaves_nothing_of_one_study_and_all_of_another(
    worklist, shown, model, own_folders, files_gone
):
    def add_and_review(patient):
        write_head(patient, patient)
        worklist("add", patient)
        worklist("prepare")
        editor_of(patient, model).set_scan_note(f"About {patient}")
        RecentList(Worklist().data_folder).add([patient])

    def held():
        return {path for path in files_below(own_folders) if not path.name.endswith("lock")}

    add_and_review("Kept")
    before = held()
    add_and_review("Zebedee")
    inputs = files_below("Zebedee")
    worklist("forget", 2, status=1)  # not confirmed
    if files_gone:
        Path("Zebedee").rename("gone")
    worklist("forget", 2, "--yes")
    assert shown("patient_id", "status") == [("Kept", "in review")]
    assert held() == before
    assert not any(b"zebedee" in content.lower() for content in files_below(own_folders).values())
    assert len(RecentList(Worklist().data_folder).items()) == 1
    assert files_gone or files_below("Zebedee") == inputs


@needs_links
def test_forgetting_deletes_images_only_where_msviewer_put_them(worklist):
    received = incoming.studies_folder()
    own = write_study("own", StudyInstanceUID="1.2.3")
    worklist("add", "own")
    shutil.copytree("own", received / "1.2.3" / "1")
    shutil.copytree("own", storage.draft_path(received, "arriving-1.2.3"))  # a transfer that broke off
    write_study(received / "1.2.4" / "1", "P2", StudyInstanceUID="1.2.4")
    (received / "1.2.4" / "notes.txt").write_text("no image")
    other_visit = write_study(received / "1.2.4" / "2", "P2", "20200101", StudyInstanceUID="1.2.4")
    linked = write_study("linked", "P3", "20220101", StudyInstanceUID="1.2.5")
    (received / "1.2.5").symlink_to(Path("linked").absolute())
    worklist("add", received)
    *first, last = (row.id for row in Worklist().rows())
    worklist("forget", *first, "--yes")
    assert all(file.exists() for file in own + linked + other_visit)
    assert sorted(path.name for path in received.iterdir()) == ["1.2.4", "1.2.5"]
    assert list((received / "1.2.4" / "1").iterdir()) == []
    worklist("forget", last, "--yes")
    assert [path.name for path in received.iterdir()] == ["1.2.5"]


def test_a_study_forgotten_while_it_is_analysed_leaves_nothing(worklist, shown, model, own_folders):
    write_head("a")
    worklist("add", "a")
    find = model.find
    model.find = lambda stack: (Worklist().remove(1), find(stack))[1]
    worklist("prepare")
    assert shown() == []
    assert not list(own_folders.rglob("*.answers"))


def test_prepare_waits_for_a_watched_folder_to_go_quiet(worklist, shown):
    write_head("inbox/a")
    worklist("watch", "inbox", "--quiet-seconds", 0.05)
    worklist("prepare")
    assert shown("status", "lesions") == [("analysed", 2)]
    worklist("unwatch", "inbox")
    worklist("unwatch", "inbox", status=1)
    worklist("watch", "nowhere", status=1)


def test_two_programs_share_the_work(worklist, shown, model):
    write_head("in/a", "P1")
    write_head("in/b", "P2")
    worklist("add", "in")
    other = Preparer(Worklist(), LazyModel(load=lambda _: model), None)
    started, may_end = threading.Event(), threading.Event()
    thread = threading.Thread(target=other.prepare, args=(1, lambda _: (started.set(), may_end.wait())))
    thread.start()
    try:
        started.wait()
        with pytest.raises(Busy):
            other.prepare(1, wait=False)
        find = model.find
        model.find = lambda stack: (may_end.set(), find(stack))[1]
        worklist("prepare")
    finally:
        may_end.set()
        thread.join()
    assert shown("status") == [("analysed",)] * 2
    assert len(model.reads) == 2


_KILLED = """
import os, signal, sys
from pathlib import Path
from msviewer.worklist.index import Worklist

worklist = Worklist(Path(sys.argv[1]))
with worklist.turn("study-1", print):
    worklist.begin_attempt(1)
    with worklist.database.writing() as connection:
        connection.execute("PRAGMA cache_size = 1")  # so that the half-made change reaches the file
        connection.execute("UPDATE studies SET patient_id = hex(randomblob(100000))")
        os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(os.name != "posix", reason="it needs SIGKILL")
def test_a_kill_in_the_middle_of_a_write_loses_nothing_and_blocks_no_one(worklist, shown):
    write_head("a")
    worklist("add", "a")
    root = Path(__file__).parents[2]
    killed = subprocess.run([sys.executable, "-c", _KILLED, Worklist().data_folder], cwd=root, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert shown("patient_id", "status") == [("P1", "waiting")]
    worklist("prepare")
    assert shown("status", "lesions") == [("analysed", 2)]
