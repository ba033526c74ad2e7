"""`analyze` on many studies: the tables, tables and BIDS as input, and resuming."""

import csv
import json
import shutil
from pathlib import Path

import nibabel
import numpy as np
import pytest

from msviewer.imaging.coregistration import Coregistration
from tests.review import phantom
from tests.systems import needs_links
from tests.t1 import head
from tests.writers import write_dicom_series, write_nifti


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("msviewer.export.pdf.pdf_bytes", lambda report: b"%PDF")
    monkeypatch.setattr(
        "msviewer.imaging.coregistration.coregister", lambda *_: Coregistration(np.eye(4), 1, 1)
    )


def scans(*names, voxels=None):
    for number, name in enumerate(names):
        write_nifti(name, phantom.voxels() + number if voxels is None else voxels, phantom.AFFINE)


def table(name="summary", *columns, out="out"):
    rows = csv.DictReader(Path(out, f"{name}.csv").read_text("utf-8-sig").splitlines())
    return [tuple(row[column] for column in columns) for row in rows]


def test_every_study_has_a_row_and_every_lesion(command):
    scans("in/=a/flair.nii", "in/b/t1.nii", "in/c.nii.gz")
    Path("in/c.nii.gz").write_bytes(Path("in/c.nii.gz").read_bytes()[:3000])
    Path("in/d.nii").write_text("no image")
    result = command("analyze", "in", "gone.nii", "--out", "out")
    assert (result.exit_code, "1 of 5 done, about" in result.stderr) == (1, True)
    assert table("summary", "source", "status", "lesions", "volume_mm3", "deep_lesions", "enhancing") == [
        ("gone.nii", "failed", "", "", "", ""),
        ("in/=a/flair.nii", "analysed", "3", "344.0", "1", ""),
        ("in/b/t1.nii", "unsupported", "", "", "", ""),
        ("in/c.nii.gz", "failed", "", "", "", ""),
        ("in/d.nii", "failed", "", "", "", ""),
    ]
    assert [bool(reason) for (reason,) in table("summary", "reason")] == [True, False, True, True, True]
    assert table("all-lesions", "folder", "id", "volume_mm3") == [
        ("flair", "1", "216.0"),
        ("flair", "2", "64.0"),
        ("flair", "3", "64.0"),
    ]


@needs_links
@pytest.mark.parametrize("most_files", [3000, 2])
def test_what_gives_no_series_has_a_row_until_it_is_mended(command, monkeypatch, most_files):
    monkeypatch.setattr("msviewer.cohorts.folders._MOST_FILES", most_files)
    whole = write_dicom_series("whole", phantom.voxels(), phantom.AFFINE)
    Path("in/cut").mkdir(parents=True)
    for file in whole[:2]:
        Path("in/cut", file.name).write_bytes(file.read_bytes()[:-500])
    Path("in/empty.nii").touch()
    Path("in/link.nii").symlink_to("nowhere")
    Path("in/study.zip").write_bytes(b"PK and no more")
    assert command("analyze", "in", "--out", "out").exit_code == 1
    names = ["cut/IM00001.dcm", "empty.nii", "link.nii", "study.zip"]
    assert table("summary", "source", "status") == [(f"in/{name}", "failed") for name in names]

    shutil.rmtree("in")
    shutil.copytree("whole", "in/cut")
    assert command("analyze", "in", "--out", "out", "--resume").exit_code == 0
    assert table("summary", "status") == [("analysed",)]


def test_a_corrected_table_leaves_no_old_row_but_a_study_that_left_it_stays(command):
    scans("a.nii", "b.nii", "c.nii")
    for rows in ("1,a.nii\n22,b.nii\n3,typo.nii", "2,b.nii\n3,c.nii"):
        Path("list.csv").write_text(f"subject,flair\n{rows}")
        command("analyze", "list.csv", "--out", "out", "--resume")
    assert table("summary", "subject", "status") == [(subject, "analysed") for subject in "123"]
    assert len(table("all-lesions")) == 9


def test_a_corrected_patient_leaves_no_old_row_but_the_last_disc_in_the_drive_stays(command):
    for patient, study in (("first", "1.2.3"), ("misfiled", "1.2.4"), ("second", "1.2.4")):
        shutil.rmtree("drive", ignore_errors=True)
        write_dicom_series(
            "drive", phantom.voxels(), phantom.AFFINE, PatientID=patient, StudyInstanceUID=study
        )
        assert command("analyze", "drive", "--out", "out", "--resume").exit_code == 0
    assert sorted(table("summary", "subject")) == [("first",), ("second",)]
    assert len(table("all-lesions")) == 6


@needs_links
def test_no_t2_stands_in_for_a_bids_flair_that_is_not_downloaded(command):
    scans("ds/sub-01/anat/sub-01_T2w.nii")
    Path("ds/sub-01/anat/sub-01_FLAIR.nii.gz").symlink_to("annexed")
    Path("ds/dataset_description.json").write_text("{}")
    assert command("analyze", "ds", "--out", "out").exit_code == 1
    assert table("summary", "subject", "status") == [("sub-01", "failed")]


def test_resume_redoes_only_what_changed_or_is_incomplete(command, model, monkeypatch):
    def reads(*more):
        model.reads.clear()
        assert command("analyze", "in", "--out", "out", "--resume", "--no-cache", *more).exit_code == 0
        return model.reads

    scans("in/a.nii", "in/b.nii", "in/c.nii")
    assert reads("--part", "2/2") == ["b.nii"]
    assert reads() == ["a.nii", "c.nii"]
    Path("out/a/notes.txt").write_text("mine")
    scans("in/a.nii", voxels=phantom.voxels() + 9)
    Path("out/c/lesions.csv").unlink()
    with Path("out/.msviewer-cohort.jsonl").open("a") as ledger:
        ledger.write('{"format_version": 1, "key": "cut sho')
    assert reads() == ["a.nii", "c.nii"]
    assert reads() == []
    monkeypatch.setattr("msviewer.pipeline.model.LazyModel.fingerprint", lambda model: "retrained")
    assert len(reads()) == 3
    assert table("summary", "folder", "status") == [(name, "analysed") for name in "abc"]
    assert (len(list(Path("out").glob("*/"))), Path("out/a/notes.txt").read_text()) == (3, "mine")


def test_resuming_without_patient_details_leaves_none_of_the_earlier_runs(command):
    write_dicom_series("Zebedee", phantom.voxels(), phantom.AFFINE, PatientID="Zebedee")
    command("analyze", "Zebedee", "--out", "out")
    for _ in range(2):
        assert (
            command("analyze", "Zebedee", "--out", "out", "--resume", "--no-patient-details").exit_code == 0
        )
    assert table("summary", "folder", "status") == [("scan-001", "analysed")]
    for path in Path("out").rglob("*"):
        assert "Zebedee" not in path.name
        assert path.is_dir() or b"Zebedee" not in path.read_bytes()


def test_runs_share_a_folder_but_spare_another_programs_table(command):
    scans("a/flair.nii", "b/flair.nii")
    for name in "aba":
        command("analyze", name, "--out", "out")
    assert table("summary", "source", "folder") == [("a/flair.nii", "flair-3"), ("b/flair.nii", "flair-2")]
    assert len(table("all-lesions")) == 6
    Path("b/summary.csv").write_text("mine")
    assert command("analyze", "a", "--out", "b").exit_code == 1
    assert Path("b/summary.csv").read_text() == "mine"


def test_a_table_names_studies_and_their_t1_as_the_options_do(command, model):
    model.find = head.findings
    for name, voxels in (("x", head.flair()), ("y", head.t1()), ("z", head.t1(contrast=True))):
        write_nifti(f"in/{name}.nii", voxels, head.AFFINE)
    Path("in/list.csv").write_text(
        "Our cohort\nPatient ID;Visit;FLAIR;T1;T1 post\n=007;1;x.nii;y.nii;z.nii\n008;2;missing.nii;;\n"
    )
    result = command("analyze", "in/list.csv", "--out", "out")
    assert (result.exit_code, "list.csv, row 4" in result.stderr) == (1, True)
    assert table("summary", "subject", "session", "status", "enhancing", "black_holes") == [
        ("008", "2", "failed", "", ""),
        ("'=007", "1", "analysed", "3", "1"),
    ]
    command("analyze", "in", "--t1", "in/y.nii", "--t1-post", "in/z.nii", "--out", "one")
    assert Path("one/x/lesions.csv").read_text() == Path("out/x/lesions.csv").read_text()
    assert command("analyze", "in/x.nii", "in/y.nii", "--t1", "in/y.nii", "--out", "two").exit_code == 1


def test_resume_redoes_a_study_whose_t1_scans_had_been_swapped(command, model):
    model.find = head.findings
    for name, voxels in (("x", head.flair()), ("y", head.t1()), ("z", head.t1(contrast=True))):
        write_nifti(f"{name}.nii", voxels, head.AFFINE)
    for columns in ("t1post,t1", "t1,t1post"):
        Path("list.csv").write_text(f"flair,{columns}\nx.nii,y.nii,z.nii")
        result = command("analyze", "list.csv", "--out", "out", "--resume")
    assert "skipped" not in result.stderr
    assert table("summary", "enhancing", "black_holes") == [("3", "1")]


def test_a_bids_dataset_gives_derivatives(command):
    scans(
        "ds/sub-01/ses-1/anat/sub-01_ses-1_run-1_FLAIR.nii.gz",
        "ds/sub-01/ses-1/anat/sub-01_ses-1_T2w.nii.gz",
        "ds/sub-02/anat/sub-02_FLAIR.nii",
        "ds/sub-02/dwi/sub-02_dwi.nii",
        "ds/derivatives/other/sub-02/anat/sub-02_FLAIR.nii",
    )
    Path("ds/dataset_description.json").write_text("{}")
    out = Path("ds/derivatives/msviewer")
    for path in ("ds", "ds/sub-02"):
        assert command("analyze", path, "--out", out).exit_code == 0
    assert table("summary", "subject", "session", "lesions", out=out) == [
        ("sub-01", "ses-1", "3"),
        ("sub-02", "", "3"),
    ]
    assert json.loads((out / "dataset_description.json").read_text())["DatasetType"] == "derivative"
    mask = nibabel.load(out / "sub-01/ses-1/anat/sub-01_ses-1_run-1_label-lesion_mask.nii.gz")
    assert np.array_equal(mask.dataobj, phantom.volume(phantom.BY_VENTRICLE, phantom.DEEP, phantom.LOW) > 0)
    assert "3\tlateral ventricles\n" in (out / "sub-02/anat/sub-02_desc-anatomy_dseg.tsv").read_text()
    assert command("analyze", "ds", "--out", "ds/sub-02/out").exit_code == 2
