import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF, Qt
from scipy.spatial.transform import Rotation

from tests.ui.driver import LEFT
from tests.ui.fakes import head
from tests.writers import write_nifti


def turned(affine, degrees):
    turn = np.eye(4)
    turn[:3, :3] = Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
    return turn @ affine


def crosshair_mm(view):
    shown = view.picture.shown
    return shown.stack.position_mm(shown.pose.index, *shown.pose.crosshair)


@pytest.mark.parametrize("degrees", [(0, 0, 0), (20, -12, 15)])
def test_three_planes_meet_in_one_point_of_the_patient(ui, tmp_path, degrees):
    voxels, affine = head()
    affine = turned(affine, degrees)
    ui.drop(write_nifti(tmp_path / "flair.nii", voxels, affine))
    ui.press("T")
    ui.settle()
    ui.press("N")
    views = (ui.view, *ui.window.stage.planes)
    assert [view.picture.shown.stack.plane for view in views] == ["axial", "coronal", "sagittal"]
    for view in views:
        assert crosshair_mm(view) == pytest.approx(
            (affine @ (45.5, 37.5, 3, 1))[:3], abs=2.2
        )  # on the lesion
        spot = tuple(round(at) for at in view.picture.shown.pose.crosshair)
        assert (view.picture.labels[spot], view.picture.image.pixels[spot]) == (1, 1000)
    coronal = views[1]
    assert coronal.projection.down == pytest.approx(5 * coronal.projection.across)
    ui.move(ui.at(2, 46, coronal), modifiers=Qt.KeyboardModifier.ShiftModifier, view=coronal)
    before = crosshair_mm(ui.view)
    assert ui.pose.index == 9
    ui.wheel(-2, view=coronal)
    coronal.setFocus()
    ui.press("Down")
    assert np.subtract(crosshair_mm(ui.view), before) == pytest.approx(3 * affine[:3, 1], abs=1e-3)
    assert crosshair_mm(views[2]) == pytest.approx(crosshair_mm(ui.view), abs=1e-3)


def test_the_ruler_and_the_brush_work_across_thick_slices(reading):
    reading.press("T", "U")
    reading.settle()
    coronal = reading.window.stage.planes[0]
    reading.drag(LEFT, reading.at(2, 10, coronal), reading.at(8, 50, coronal), coronal)
    (length,) = coronal.picture.lengths
    assert float(length.text.removesuffix(" mm")) == pytest.approx(np.hypot(6 * 5, 40), abs=0.4)
    assert reading.view.picture.lengths == ()
    reading.press("S")
    reading.drag(LEFT, reading.at(5, 20, coronal), reading.at(5, 30, coronal), coronal)
    painted = np.argwhere(reading.view.picture.labels)
    assert (set(painted[:, 0]), painted[:, 1].mean()) == (
        {63 - coronal.picture.shown.pose.index},
        pytest.approx(25, abs=1),
    )


def test_report_stays_on_the_toolbar_of_a_narrow_window(reading):
    reading.window.resize(1060, 700)
    reading.flush()
    assert reading.window.toolbar.widgetForAction(reading.window.commands["report"]).isVisible()


def test_a_picture_has_one_plane_and_no_millimetres(ui, tmp_path):
    Image.fromarray(np.full((60, 60), 90, np.uint8)).save(tmp_path / "slice.png")
    ui.drop(tmp_path / "slice.png")
    ui.press("T", "U")
    ui.drag(LEFT, ui.at(10, 10), ui.at(40, 50))
    assert "Three planes need a volume" in ui.words()
    assert ui.view.picture.lengths[0].text == "50 pixels"


def test_a_sequence_on_another_grid_shows_the_same_place_in_its_own_window(ui, flair):
    """Each voxel of the T2 holds a linear function of its place, which interpolation keeps."""
    affine = turned(
        np.array([[0, 0, 3, -45], [-1.5, 0, 0, 45], [0, 1.5, 0, -45], [0, 0, 0, 1.0]]), (9, 5, -7)
    )
    world = np.moveaxis(np.indices((60, 60, 30)), 0, -1) @ affine[:3, :3].T + affine[:3, 3]
    write_nifti(flair.with_name("t2.nii"), (world @ (1, 2, 3) + 500).astype(np.float32), affine)
    ui.drop(flair.parent)
    ui.press("N", "Q")
    ui.settle()
    beside = ui.window.stage.sequences[0]
    expected = np.dot(ui.view.picture.shown.stack.position_mm(3, 25, 17), (1, 2, 3)) + 500
    assert beside.picture.image.pixels[25, 17] == pytest.approx(expected, abs=0.05)
    assert beside.picture.labels[25, 17] == 1
    ui.move(ui.at(25, 17, beside), view=beside)
    assert float(ui.window.status.readout.text().split()[1]) == pytest.approx(expected, abs=0.6)
    main, own = ui.pose.window, beside.picture.image.window
    ui.drag(LEFT, QPointF(100, 100), QPointF(160, 100), beside)
    assert (ui.pose.window, beside.picture.image.window.width > own.width) == (main, True)


def test_another_patients_file_in_the_folder_is_neither_shown_beside_nor_compared_unasked(ui, tmp_path):
    for name in ("alice_flair.nii.gz", "alice_t2.nii.gz", "bob_flair.nii.gz", "Bob-T2.nii"):
        write_nifti(tmp_path / "flat" / name, *head())
    ui.drop(tmp_path / "flat")
    session = ui.session
    session.library.show(next(each for each in session.library.entries if "bob_flair" in each.series.name))
    ui.settle()
    ui.press("Q")
    ui.settle()
    assert [each.series.name for each in session.sequences.chosen if each] == ["Bob-T2.nii"]
    assert (len(session.sequences.offered), session.follow_up.started) == (3, False)
