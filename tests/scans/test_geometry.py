"""Any axis order, flip and oblique angle: through files, and onto the screen."""

import numpy as np
import pytest
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from msviewer import Scan, open_scans
from msviewer.scans import list_series
from msviewer.scans.stack import SliceStack
from tests.writers import write_dicom_series, write_nifti

# The RAS+ direction of growing slice, row and column index.
SCREEN = {
    "axial": [(0, 0, 1), (0, -1, 0), (-1, 0, 0)],
    "coronal": [(0, 1, 0), (0, 0, -1), (-1, 0, 0)],
    "sagittal": [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
}


def random_scan(seed, most_degrees=180):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 7, 3)
    axis = rng.normal(size=3)
    turn = Rotation.from_rotvec(axis / np.linalg.norm(axis) * rng.uniform(0, most_degrees), degrees=True)
    axes = np.eye(3)[rng.permutation(3)] * rng.choice([-1, 1], 3) * rng.uniform(0.4, 6, 3)
    voxels = rng.permutation(shape.prod()).reshape(shape).astype(np.float32)
    return Scan(voxels, from_matvec(turn.as_matrix() @ axes, rng.uniform(-150, 150, 3)))


def positions_by_value(voxels, affine):
    indices = np.column_stack(np.unravel_index(np.argsort(voxels, axis=None), voxels.shape))
    return apply_affine(affine, indices)


def reordered(scan, seed):
    """The same voxels at the same places, stored in another order."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(3)
    voxels, affine = scan.voxels.transpose(order), scan.affine[:, [*order, 3]]
    for axis in np.flatnonzero(rng.random(3) < 0.5):
        voxels = np.flip(voxels, axis)
        affine[:, 3] += affine[:, axis] * (voxels.shape[axis] - 1)
        affine[:, axis] *= -1
    return Scan(voxels, affine)


@pytest.mark.parametrize("kind", ["dicom", "nifti"])
def test_every_voxel_comes_back_at_its_world_position(tmp_path, kind):
    for seed in range(40):
        scan, path = random_scan(seed), tmp_path / f"{seed}.nii"
        if kind == "dicom":
            write_dicom_series(path, scan.voxels, scan.affine, shuffle=True)
        else:
            write_nifti(path, scan.voxels, scan.affine)
        (series,) = list_series([path]).series
        read = series.load()
        assert read.warnings == ()
        assert series.slice_count == len(SliceStack.of(read))
        np.testing.assert_allclose(
            positions_by_value(read.voxels, read.affine),
            positions_by_value(scan.voxels, scan.affine),
            atol=1e-3,
        )


@pytest.mark.parametrize("plane", [None, *SCREEN])
def test_stack_keeps_positions_and_maps_back(plane):
    for seed in range(100):
        scan = random_scan(seed)
        stack = SliceStack.of(scan, plane)
        expected = positions_by_value(scan.voxels, scan.affine)
        np.testing.assert_allclose(positions_by_value(stack.pixels, stack.affine), expected, atol=1e-9)
        np.testing.assert_allclose(stack.position_mm(*np.argwhere(stack.pixels == 0)[0]), expected[0])
        np.testing.assert_array_equal(stack.to_scan_grid(stack.pixels), scan.voxels)
        np.testing.assert_array_equal(stack.from_scan_grid(scan.voxels), stack.pixels)


@pytest.mark.parametrize("plane", SCREEN)
@pytest.mark.parametrize(("most_degrees", "least_cosine"), [(40, 0.76), (180, 0.3)])
def test_patients_right_is_on_the_left_and_the_head_is_up(plane, most_degrees, least_cosine):
    for seed in range(100):
        stack = SliceStack.of(random_scan(seed, most_degrees), plane)
        directions = stack.affine[:3, :3].T / np.array(stack.spacing_mm)[:, None]
        assert (np.sum(directions * SCREEN[plane], axis=1) > least_cosine).all(), seed


def test_stack_does_not_depend_on_how_the_axes_are_stored():
    for seed in range(400):
        scan = random_scan(seed)
        if sorted(scan.voxels.shape)[1] > 1:
            one, other = SliceStack.of(scan), SliceStack.of(reordered(scan, seed))
            assert one.plane == other.plane, seed
            np.testing.assert_array_equal(one.pixels, other.pixels, str(seed))


@pytest.mark.parametrize(
    ("shape", "sizes", "plane"),
    [
        ((20, 64, 64), (5, 3, 3), "sagittal"),
        ((64, 20, 64), (3, 5, 3), "coronal"),
        ((60, 64, 64), (3, 3, 3), "axial"),
        ((4, 64, 64), (3, 3, 3), "sagittal"),
        ((64, 1, 64), (3, 1, 3), "coronal"),
    ],
)
def test_default_plane(shape, sizes, plane):
    assert SliceStack.of(Scan(np.zeros(shape), np.diag([*sizes, 1.0]))).plane == plane


@pytest.mark.parametrize("bottom_up", [False, True])
def test_stack_without_geometry(voxels, bottom_up):
    stack = SliceStack.of(Scan(voxels, None, voxel_mm=(1, 2, 3), bottom_up=bottom_up))
    assert (stack.plane, stack.spacing_mm, stack.slice_centre_mm(0)) == (None, (3, 2, 1), None)
    assert stack.pixels[2, -1 if bottom_up else 0, 4] == voxels[4, 0, 2]
    np.testing.assert_array_equal(stack.to_scan_grid(stack.pixels), voxels)


def test_uneven_thick_slices_are_read_as_acquired():
    sagittal = np.eye(4)[:, [1, 2, 0, 3]]
    fillers = tuple(k for k in range(101) if k % 5)
    assert SliceStack.of(Scan(np.zeros((99, 99, 101)), sagittal, filled_slices=fillers)).plane == "sagittal"


def test_filled_slices_follow_the_turn():
    for seed in range(60):
        scan = random_scan(seed)
        voxels = np.zeros(np.add(scan.voxels.shape, 1))
        voxels[:, :, 0] = 1
        for plane in SCREEN:
            stack = SliceStack.of(Scan(voxels, scan.affine, filled_slices=(0,)), plane)
            np.testing.assert_array_equal(stack.filled_mask(), stack.pixels == 1)
            assert stack.filled_slices == {at for at, image in enumerate(stack.pixels) if image.all()}


def test_preview_is_the_middle_slice_as_on_screen(tmp_path):
    voxels = np.random.default_rng(0).integers(0, 999, (9, 11, 5))
    scan = reordered(Scan(voxels, np.diag([1, 1, 4.0, 1])), 3)
    write_nifti(tmp_path / "a.nii.gz", scan.voxels, scan.affine)
    write_dicom_series(tmp_path / "b", voxels, np.diag([1, 1, 4.0, 1]))
    for series, scan in zip(list_series([tmp_path]).series, open_scans(tmp_path), strict=True):
        np.testing.assert_array_equal(series.preview(), SliceStack.of(scan).pixels[2])
