import zipfile

import nibabel
import numpy as np
import pytest

from msviewer.scans.stack import SliceStack
from msviewer.training.tables import DataError, read_table

PLAIN = "subject,flair,lesions\nZoë 1,é/a.nii,é/m.nii\n7,é/b.nii,é/m.nii\n"


@pytest.fixture
def table(tmp_path):
    (tmp_path / "é").mkdir()
    voxels = np.zeros((6, 7, 8), np.uint8)
    voxels[1, 2, 3] = 1
    for name in "abm":
        nibabel.save(nibabel.Nifti1Image(voxels, np.eye(4)), tmp_path / "é" / f"{name}.nii")
    return tmp_path / "table.csv"


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode(),
        PLAIN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.replace(",", "\t").encode("utf-16"),
        PLAIN.replace("/", "\\").encode("cp1252"),
        ("Our cohort,,\n,,\n" + PLAIN.replace("subject,flair", " Patient ID , FLAIR") + ",,\n").encode(),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(table, content):
    table.write_bytes(content)
    found = [(row.subject, row.files["flair"]) for row in read_table(table)]
    assert found == [("zoë 1", table.parent / "é/a.nii"), ("7", table.parent / "é/b.nii")]


def test_a_workbook_is_read_with_its_own_row_numbers(table):
    def cell(value):
        kind = f'value-type="float" office:value="{value}"' if value == 7 else 'value-type="string"'
        return f"<table:table-cell office:{kind}><text:p>{value}</text:p></table:table-cell>"

    lines = (["Cohort"], ["subject", "flair"], [7, "é/a.nii"])
    rows = "".join(f"<table:table-row>{''.join(map(cell, line))}</table:table-row>" for line in lines)
    with zipfile.ZipFile(table.with_suffix(".ods"), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<d><table:table table:name="A">{rows}</table:table></d>')
    (row,) = read_table(table.with_suffix(".ods"))
    assert (row.subject, row.place) == ("7", "table.ods, row 3")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("b.nii", "gone.nii", "row 3: é/gone.nii, under flair, does not exist"),
        ("b.nii", "a.nii", "row 3: a.nii is already listed in table.csv, row 2"),
        ("7,", ",", "row 3: the subject is empty"),
        ("lesions", "Flair", "two columns for flair"),
        ("flair", "scan", "no header row"),
    ],
)
def test_a_fault_names_its_row(table, old, new, message):
    table.write_text(PLAIN.replace(old, new), "utf-8")
    with pytest.raises(DataError, match=message):
        read_table(table)


def test_a_mask_may_be_stored_in_another_axis_order_but_not_elsewhere(table):
    table.write_text(PLAIN, "utf-8")
    row = read_table(table)[0]
    stack, mask = SliceStack.of(row.scan("flair")), nibabel.load(row.files["flair"])
    nibabel.save(mask.as_reoriented([[2, -1], [0, 1], [1, -1]]), row.files["lesions"])
    np.testing.assert_array_equal(row.mask("lesions", stack), stack.pixels > 0)
    nibabel.save(nibabel.Nifti1Image(mask.dataobj, np.eye(4) + 3 * np.eye(4, k=3)), row.files["lesions"])
    with pytest.raises(DataError, match=r"row 2: m\.nii is on another grid"):
        row.mask("lesions", stack)
