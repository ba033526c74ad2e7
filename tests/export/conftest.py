import pytest

from msviewer.review.editor import Editor
from msviewer.review.store import Store
from msviewer.scans import open_scans
from msviewer.scans.stack import SliceStack
from tests.review import phantom
from tests.writers import write_dicom_series


@pytest.fixture
def editor(tmp_path):
    """On a DICOM scan whose every detail holds the patient's name, with edits of each kind."""
    folder = tmp_path / "Müller scans"
    tags = {"PatientName": "Müller^<b>Юлия</b>", "PatientID": "Müller-77", "StudyDescription": "Müller head"}
    write_dicom_series(folder, phantom.voxels(), phantom.AFFINE, shuffle=True, **tags)
    (folder / "Müller.dcm").write_text("broken")
    stack = SliceStack.of(open_scans(folder)[0])
    editor = Editor(stack, Store(tmp_path / "data"))
    editor.use(phantom.basis(stack))
    editor.reject(2)
    editor.add(stack, phantom.at(stack, 17, 44, 11))
    editor.set_note(1, '=HYPERLINK("Müller"), <i>ovoid</i>')
    editor.set_scan_note("Frau Müller moved")
    return editor
