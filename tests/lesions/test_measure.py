import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.transform import Rotation

from msviewer import Scan, open_scans
from msviewer.anatomy.structures import Structure
from msviewer.bundled import SAMPLE_SCAN
from msviewer.lesions.findings import Location
from msviewer.lesions.measure import Ruler
from msviewer.scans.stack import SliceStack


def measured(stack, mask, anatomy=None):
    ruler = Ruler.of(stack, None) if anatomy is None else Ruler(stack, anatomy)
    box = ndimage.find_objects(mask.view(np.uint8))[0]
    return ruler.lesion(1, box, mask[box], {}, {}), ruler.counts(mask[box])


def grid(shape, sizes):
    return SliceStack.of(Scan(np.zeros(shape, np.float32), np.diag([*sizes, 1.0])), "axial")


def world(stack):
    return np.moveaxis(np.indices(stack.pixels.shape), 0, -1) @ stack.affine[:3, :3].T + stack.affine[:3, 3]


@pytest.mark.parametrize("seed", range(5))
def test_an_ellipsoid_has_its_volume_length_and_centre_on_any_grid(seed):
    rng = np.random.default_rng(seed)
    affine = np.eye(4)
    affine[:3, :3] = (
        Rotation.random(random_state=seed).as_matrix() * rng.uniform(0.6, 1.1, 3) * rng.choice((-1, 1), 3)
    )
    affine[:3, 3] = (5, -7, 11) - affine[:3, :3] @ (30, 30, 30)
    stack = SliceStack.of(Scan(np.zeros((60, 60, 60), np.float32), affine))
    mask = np.linalg.norm((world(stack) - (5, -7, 11)) / (12, 6, 5), axis=-1) <= 1
    lesion, counts = measured(stack, mask)
    assert counts
    assert lesion.volume_mm3 == pytest.approx(4 / 3 * np.pi * 12 * 6 * 5, rel=0.03)
    assert lesion.longest_3d_mm == pytest.approx(24, abs=1.1)
    assert lesion.centre_mm == pytest.approx((5, -7, 11), abs=0.2)
    assert mask[lesion.focus]


@pytest.mark.parametrize(
    ("slice_mm", "slices", "size", "expected"),
    [(1, 9, (2, 2, 2), False), (1, 9, (2, 3, 3), True), (7, 9, (1, 2, 2), False), (7, 9, (1, 2, 3), True),
     (1, 9, (3, 1, 1), True), (7, 9, (2, 1, 1), False), (5, 1, (1, 2, 2), False), (5, 1, (1, 1, 3), True)],
)  # fmt: skip
def test_a_lesion_counts_from_a_long_axis_of_3_mm(slice_mm, slices, size, expected):
    stack = grid((20, 20, slices), (1, 1, slice_mm))
    mask = np.zeros(stack.pixels.shape, bool)
    mask[: size[0], : size[1], : size[2]] = True
    assert measured(stack, mask)[1] is expected


def test_a_picture_gets_no_millimetres_and_no_side():
    stack = SliceStack.of(Scan(np.ones((64, 64, 1), np.float32), None))
    mask = np.zeros(stack.pixels.shape, bool)
    mask[0, 5:9, 5:9] = True
    lesion, _ = measured(stack, mask, np.ones(mask.shape, np.uint8))
    assert (lesion.centre_mm, lesion.volume_mm3, lesion.longest_mm, lesion.side) == (None,) * 4


@pytest.mark.parametrize(
    ("index", "columns", "touches"),
    [
        (2, (5, 9), (Location.PERIVENTRICULAR,)),
        (2, (31, 35), (Location.JUXTACORTICAL,)),
        (2, (5, 35), (Location.PERIVENTRICULAR, Location.JUXTACORTICAL)),
        (2, (9, 32), ()),
        (3, (0, 5), ()),  # 6 mm above the ventricle
        (0, (5, 9), (Location.INFRATENTORIAL,)),
    ],
)
def test_location_is_by_touch(index, columns, touches):
    stack = grid((40, 40, 5), (1, 1, 6))
    anatomy = np.full(stack.pixels.shape, Structure.WHITE_MATTER, np.uint8)
    anatomy[2, :, :5], anatomy[:, :, 35:], anatomy[0] = (
        Structure.LATERAL_VENTRICLES,
        Structure.CORTEX,
        Structure.CEREBELLUM,
    )
    mask = np.zeros(anatomy.shape, bool)
    mask[index, 10:14, slice(*columns)] = True
    lesion, _ = measured(stack, mask, anatomy)
    assert lesion.touches == touches
    assert lesion.location == (touches[0] if touches else Location.DEEP)


@pytest.mark.parametrize("degrees", [-14, 0, 11])
def test_side_follows_the_head_and_not_the_scanner(degrees):
    sample = open_scans(SAMPLE_SCAN)[0]
    mark = np.zeros(sample.voxels.shape, np.float32)
    for x, y in ((6, 50), (-6, 50), (6, -85), (-6, -85)):
        i, j, k = np.rint(np.linalg.solve(sample.affine, (x, y, 16, 1))[:3]).astype(int)
        mark[i - 1 : i + 2, j - 1 : j + 2, k] = np.sign(x)
    turned, mark = (ndimage.rotate(v, degrees, (0, 1), reshape=False, order=0) for v in (sample.voxels, mark))
    affine = sample.affine.copy()
    affine[0, 3] += 30
    stack = SliceStack.of(Scan(turned, affine))
    brain = ndimage.binary_opening(stack.pixels > 70, np.ones((1, 7, 7))).astype(np.uint8)
    for sign, side in ((1, "right"), (-1, "left")):
        parts, count = ndimage.label(stack.from_scan_grid(mark) == sign)
        assert [measured(stack, parts == n + 1, brain)[0].side for n in range(count)] == [side, side]


def test_a_lone_sagittal_slice_claims_no_side():
    sample = open_scans(SAMPLE_SCAN)[0]
    stack = SliceStack.of(Scan(sample.voxels[70:71], sample.affine))
    mask = np.zeros(stack.pixels.shape, bool)
    mask[0, 20:24, 100:104] = True
    assert measured(stack, mask, np.ones(mask.shape, np.uint8))[0].side is None


def test_the_stated_diameter_is_what_a_ruler_gives_on_one_slice():
    stack = grid((20, 20, 9), (1, 1, 7))
    mask = np.zeros(stack.pixels.shape, bool)
    mask[2:5, 4:7, 4:7] = True
    mask[3, 5, 2:10] = True
    lesion, _ = measured(stack, mask)
    assert lesion.longest_mm == pytest.approx(8)
    assert lesion.longest_3d_mm == pytest.approx(np.linalg.norm((14, 2, 2)) + 1)
