import csv
import json
import shutil
import subprocess
from dataclasses import replace

import nibabel
import numpy as np
import pytest

from msviewer.anatomy.structures import Structure
from msviewer.export.files import AlreadyThere, Format, export, save, why_not
from msviewer.export.report import Report
from msviewer.export.sections import Column, ExportError, Section, Table
from msviewer.review.basis import Basis
from msviewer.review.masks import read_mask
from msviewer.review.state import Review
from msviewer.scans import Scan, open_scans
from msviewer.scans.stack import SliceStack
from tests.export.test_remarks import section
from tests.review import phantom
from tests.review.test_signing import sign
from tests.systems import needs_links
from tests.writers import write_nifti

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="poppler's pdftotext is absent")
pytestmark = pytest.mark.usefixtures("qapp")


def written(report, kind, folder):
    export(report, {kind: folder / kind.value}, overwrite=True)
    return folder / kind.value


def pdf_pages(report, folder):
    path = written(report, Format.PDF, folder)
    text = subprocess.run(
        ["pdftotext", "-layout", path, "-"], capture_output=True, check=True
    ).stdout.decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def test_json_csv_mask_and_text_agree(editor, tmp_path):
    report = Report(editor.review)
    values = json.loads(written(report, Format.JSON, tmp_path).read_text())
    with written(report, Format.CSV, tmp_path).open(encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    image = nibabel.load(written(report, Format.MASK, tmp_path))
    labels = np.asarray(image.dataobj)
    assert np.allclose(image.affine, phantom.AFFINE)
    assert [each["id"] for each in values["lesions"]] == [int(row["id"]) for row in rows] == [1, 3, 5]
    for lesion, row in zip(values["lesions"], rows, strict=True):
        voxels = np.argwhere(labels == lesion["id"])
        assert lesion["volume_mm3"] == float(row["volume_mm3"]) == 2 * len(voxels)
        assert lesion["centre_mm"] == pytest.approx(
            nibabel.affines.apply_affine(image.affine, voxels.mean(0))
        )
        assert lesion["side"] == row["side"] == ("right" if float(row["right_mm"]) > 0 else "left")
    assert rows[0]["note"] == "'" + values["lesions"][0]["note"]
    assert ([each["id"] for each in values["rejected"]], values["reviewed"]) == ([2], False)
    assert values["mcdonald_regions"] == ["periventricular", "infratentorial"]
    assert "FINDINGS\n3 lesions seen, 0.43 ml in all.\nPeriventricular: 1 lesion, 0.22 ml." in report.text()


@needs_poppler
def test_the_pdf_shows_users_text_as_text_and_who_has_reviewed(editor, tmp_path):
    assert "not marked as reviewed" in pdf_pages(Report(editor.review), tmp_path)[0]
    editor.set_reviewed()
    page = " ".join(pdf_pages(Report(editor.review), tmp_path))
    for words in (
        "Müller <b>Юлия</b>",
        "<i>ovoid</i>",
        "Reviewed by a person",
        "model 1.0",
        "91 49 88 Accepted",
    ):
        assert words in page


@needs_poppler
@pytest.mark.parametrize("words", [0, 330, 500])
def test_the_first_page_runs_from_the_impression_to_the_signature(editor, tmp_path, words):
    editor.set_scan_note("word " * words)
    sign(editor)
    first, second = pdf_pages(Report(editor.review), tmp_path)
    order = [
        "Impression",
        "Müller-77",
        "Technique",
        "Comparison",
        "Findings",
        "McDonald criteria",
        "Signed by A.",
    ]
    places = [first.index(each) for each in order]
    assert places == sorted(places) and "Draft" not in first
    assert "91 49 88" in second and "Key images" in first + second


@needs_poppler
def test_150_lesions_long_notes_and_an_extra_section_are_all_printed(editor, tmp_path):
    boxes = [
        np.s_[i : i + 3, j : j + 3, k : k + 1]
        for i in range(8, 58, 5)
        for j in range(8, 33, 5)
        for k in (6, 15, 18)
    ]
    basis = phantom.basis(editor.review.basis.stack, boxes, doubtful=())
    review = Review(basis, replace(Review(basis).edits, note="word " * 9000))
    table = Table([Column("Change")], [["new"]] * 90, lambda shown: f"{90 - shown} more changes")
    extra = Section("Changes", "90 new.", table, spoken=["90 new."], data={"changes": 90})
    report = Report(review, extra=(extra,))
    first, *later = pdf_pages(report, tmp_path)
    assert "150 lesions seen" in first and " ".join(later).count("91 49 88") == 150
    assert all("Müller" in page and "Draft" in page for page in later) and "Cut short" in " ".join(later)
    assert "90 new." in report.text() and json.loads(report.json())["changes"] == 90


@needs_poppler
def test_without_patient_details_no_file_names_the_patient(editor, tmp_path):
    editor.set_reviewed()
    report = Report(editor.review, private=True)
    assert any("Müller" in warning for warning in report.scan.warnings)
    texts = [*pdf_pages(report, tmp_path), report.json(), report.csv(), report.text()]
    for telling in ("ller", "2024-01-31", report.scan.details.study_uid, tmp_path.name):
        assert not any(telling in text for text in texts)
    assert "cannot leave out" in why_not(report, Format.SEG)


@pytest.mark.skipif(not shutil.which("pdfimages"), reason="poppler's pdfimages is absent")
def test_key_images_have_the_right_on_the_left_and_lose_burned_in_text_when_private(tmp_path):
    from PIL import Image

    voxels = phantom.voxels()
    voxels[0:3] = 1000  # beside the head, on its left
    review = Review(phantom.basis(phantom.stack(voxels=voxels), (phantom.BY_VENTRICLE,)))
    white = {}
    for private in (False, True):
        subprocess.run(
            ["pdfimages", "-png", written(Report(review, private), Format.PDF, tmp_path), tmp_path / "key"],
            check=True,
        )
        grey = np.asarray(Image.open(tmp_path / "key-000.png").convert("L"))
        white[private] = np.nonzero(grey > 245)[1] / grey.shape[1]
    assert white[False].min() > 0.8 and not white[True].size


def test_a_scan_that_no_one_has_read_is_never_called_free_of_lesions(tmp_path):
    stack = phantom.stack()
    for basis in (Basis(stack), Basis.of(stack, None, "1.0", "This looks like T1.")):
        report = Report(Review(basis))
        assert "reason" in json.loads(report.json()) and "lesions" not in json.loads(report.json())
        assert "not analysed" in report.text() and "seen" not in report.text()
        with pytest.raises(ExportError, match="neither analysed nor reviewed"):
            written(report, Format.MASK, tmp_path)
    assert Report(Review(phantom.basis(stack, (), doubtful=()))).impression.startswith("No lesion seen.")


@pytest.mark.parametrize(
    "affine", [None, phantom.AFFINE + np.eye(4, k=1) * [0, 0, 0.4, 0]], ids=["picture", "tilt"]
)
def test_a_mask_comes_back_voxel_for_voxel(tmp_path, affine):
    review = Review(phantom.basis(SliceStack.of(Scan(phantom.voxels(), affine))))
    lesions = read_mask(written(Report(review), Format.MASK, tmp_path), review.basis.stack.scan)
    assert set(lesions) == {item.mark.outline for item in review.counted}
    assert written(Report(review), Format.PDF, tmp_path).read_bytes().startswith(b"%PDF")


@needs_links
def test_nothing_is_overwritten_unasked_and_an_input_never(editor, tmp_path):
    report, out = Report(editor.review), tmp_path / "out"
    out.mkdir()
    (out / "b.csv").write_text("mine")
    with pytest.raises(AlreadyThere):
        export(report, {Format.JSON: out / "a.json", Format.CSV: out / "b.csv"})
    with pytest.raises(ExportError, match="was not written"):
        export(report, {Format.JSON: out / "a.json", Format.CSV: out / "absent" / "b.csv"})
    assert [(path.name, path.read_text()) for path in out.iterdir()] == [("b.csv", "mine")]

    nifti = write_nifti(tmp_path / "flair.hdr", phantom.voxels(), phantom.AFFINE)
    (out / "link").symlink_to(nifti)
    for path in (report.scan.source_images[4].file.path, nifti, nifti.with_suffix(".img"), out / "link"):
        with pytest.raises(ExportError, match="part of the scan"):
            save({path: b""}, [report.scan, *open_scans(nifti)], overwrite=True)


def test_a_region_that_the_images_do_not_show_is_not_called_clear():
    stack = phantom.stack()
    findings = phantom.findings(stack, (phantom.DEEP,))
    findings.anatomy[findings.anatomy == Structure.CEREBELLUM] = Structure.OUTSIDE
    rows = section(Report(Review(Basis.of(stack, findings, "1.0"))), "Findings").table.rows
    assert [row[-1] for row in rows[:3]] == ["None seen", "None seen", "Not in the images"]
