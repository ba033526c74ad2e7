"""The commands against a real archive."""

import json
import re
import shlex
from dataclasses import replace
from pathlib import Path

import pydicom
import pytest
from pydicom import uid

from msviewer.pacs.archives import ArchiveList
from msviewer.pacs.fetching import fetch
from msviewer.pacs.sending import send
from msviewer.worklist.index import Worklist
from tests.pacs.servers import MANUAL, NAME, images, save
from tests.review import phantom
from tests.writers import write_dicom_series

WAYS = pytest.mark.parametrize("way", ["get", "move", "web"])


@pytest.fixture
def pacs(command, orthanc):
    """Runs `msviewer pacs`, which must succeed, with Orthanc named once for each way to it."""
    for archive in (orthanc.get, orthanc.move, orthanc.web):
        ArchiveList().add(archive)

    def run(*arguments):
        result = command("pacs", *arguments)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else None

    return run


@WAYS
def test_the_round_trip(pacs, command, way):
    patient = {"PatientName": NAME, "PatientID": f"trip {way}"}
    originals = write_dicom_series("study", phantom.voxels(), phantom.AFFINE, **patient)
    pacs("echo", way)
    pacs("send", way, "study")

    (row,) = pacs("find", way, "--patient-name", "Müller-Łę", "--patient-id", f"trip {way}", "--json")
    assert (row["patient_name"], row["date"], row["files"]) == (NAME, "2024-01-31", 20)
    pacs("get", way, row["study_uid"], "--out", "fetched")
    fetched = {each.SOPInstanceUID: each for each in map(pydicom.dcmread, Path("fetched").rglob("*.dcm"))}
    assert fetched == {each.SOPInstanceUID: each for each in map(pydicom.dcmread, originals)}
    assert [(each.patient_id, each.held) for each in Worklist().rows()] == [(f"trip {way}", False)]

    assert command("analyze", "fetched", "--out", "results", "--dicom").exit_code == 0
    pacs("send", way, "results")
    pacs("send", way, "results")  # which adds nothing
    (again,) = pacs("find", way, "--patient-id", f"trip {way}", "--json")
    assert (again["study_uid"], again["patient_name"]) == (row["study_uid"], NAME)
    assert {"MR", "SEG", "SR", "DOC"} == set(again["modalities"])
    assert again["files"] == 20 + len(list(Path("results").rglob("*.dcm")))

    stamps = {path: path.stat().st_mtime_ns for path in Path("fetched").rglob("*.dcm")}
    pacs("get", way, row["study_uid"], "--out", "fetched")
    assert len(list(Path("fetched").rglob("*.dcm"))) == again["files"]
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}


def test_the_manuals_example(command, orthanc):
    first, *_ = write_dicom_series("study", phantom.voxels(), phantom.AFFINE)
    script = re.findall(r"```sh\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[-1]
    own = {"4242": orthanc.dicom_port, "8042": orthanc.http_port}
    own["STUDY_UID"] = pydicom.dcmread(first).StudyInstanceUID
    for line in re.sub("|".join(own), lambda found: str(own[found[0]]), script).splitlines():
        result = command(*shlex.split(line)[1:])
        assert (result.exit_code, bool(result.stdout)) == (0, True), result.output


@WAYS
def test_compressed_and_large_files_come_as_they_were_sent(orthanc, tmp_path, way):
    study = {"StudyInstanceUID": uid.generate_uid()}
    packed, large = images(1, **study)[0], images(1, side=800, **study)[0]  # over one chunk of an upload
    packed.compress(uid.RLELossless, generate_instance_uid=False)
    archive = getattr(orthanc, way)
    assert send(archive, save(tmp_path / "in", [packed, large])).stored == 2
    folder = fetch(archive, packed.StudyInstanceUID, tmp_path / "out").folder
    for original in (packed, large):
        copy = pydicom.dcmread(next(folder.rglob(f"{original.SOPInstanceUID}.dcm")))
        assert copy.file_meta.TransferSyntaxUID == original.file_meta.TransferSyntaxUID
        assert copy.PixelData == original.PixelData


@pytest.mark.parametrize("way", ["get", "web"])
def test_priors_are_the_same_patients_earlier_brain_studies(pacs, tmp_path, way):
    own = {"PatientID": f"priors-{way}", "IssuerOfPatientID": "HERE"}
    studies = {
        "20250101": own,
        "20240101": own,
        "20230601": own | {"IssuerOfPatientID": "ELSEWHERE", "PatientName": "Other^Person"},
        "20230501": own | {"StudyDescription": "MR KNEE"},
        "20230401": own | {"Modality": "CT"},
        "20230101": own,
        "20220101": own,
        "20210101": own,
    }
    made = [images(1, StudyDate=day, **tags)[0] for day, tags in studies.items()]
    pacs("send", way, *save(tmp_path / "in", made))
    pacs("get", way, made[1].StudyInstanceUID, "--out", "out", "--priors", 2)
    days = {pydicom.dcmread(path).StudyDate for path in Path("out").rglob("*.dcm")}
    assert days == {"20240101", "20230101", "20220101"}
    assert pacs("find", way, "--patient-id", "priors-*", "--json") == []
    between = ["--since", "2022-01-01", "--until", "2023-01-01", "--json"]
    assert [row["date"] for row in pacs("find", way, "--patient-id", f"priors-{way}", *between)] == [
        "2023-01-01",
        "2022-01-01",
    ]


@WAYS
def test_an_unknown_study_is_said_to_be_so(pacs, command, way):
    result = command("pacs", "get", way, "1.2.3.4", "--out", "out")
    assert (result.exit_code, list(Path("out").iterdir())) == (1, [])
    assert "has no study with this UID" in result.stderr


@pytest.mark.parametrize("way", ["get", "web"])
def test_a_uid_under_two_patients_is_listed_for_both_and_not_fetched(pacs, command, tmp_path, way):
    study_uid = uid.generate_uid()
    made = [
        images(1, StudyInstanceUID=study_uid, PatientID=each, AccessionNumber=f"twice-{way}")[0]
        for each in "AB"
    ]
    pacs("send", way, *save(tmp_path / "in", made))
    rows = pacs("find", way, "--accession", f"twice-{way}", "--json")
    assert sorted(row["patient_id"] for row in rows) == ["A", "B"]
    result = command("pacs", "get", way, study_uid, "--out", "out")
    assert (result.exit_code, list(Path("out").iterdir())) == (1, [])
    assert "under several patients" in result.stderr


def test_a_wrong_title_is_named(command, orthanc):
    ArchiveList().add(replace(orthanc.get, title="WRONG"))
    result = command("pacs", "echo", "get")
    assert result.exit_code == 1
    assert "rejected the call from MSVIEWER to WRONG: Called AE title not recognised" in result.stderr
