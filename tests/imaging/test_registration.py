import numpy as np
import pytest
from nibabel.affines import apply_affine
from scipy import ndimage

from msviewer.imaging.matching import IntensityMatch, equally_blurred, equally_sharp
from msviewer.imaging.registration import register
from msviewer.imaging.volume import Volume
from tests import visits


def head(*arguments, **options):
    scan = visits.scan(*arguments, **options)
    return Volume(scan.voxels, scan.affine), ndimage.binary_fill_holes(scan.voxels > 20)


@pytest.fixture(scope="module")
def fixed():
    return head(visits.AFTER)


@pytest.mark.parametrize("to_head", [visits.TURNED, visits.pose((-28, 6, -10), (3, 9, -5))])
def test_a_known_movement_is_recovered_the_same_each_time(fixed, to_head):
    image, brain = head(visits.BEFORE, to_head, size_mm=(1.2, 1.2, 4))
    far = visits.pose(shift_mm=(150, -80, 300))
    moving = Volume(7 * image.values, far @ image.affine)
    first, second = (register(*fixed, moving, brain) for _ in range(2))
    points = apply_affine(fixed[0].affine, np.argwhere(fixed[1]))
    errors = apply_affine(first.transform, points) - apply_affine(far @ np.linalg.inv(to_head), points)
    assert np.linalg.norm(errors, axis=1).max() < 0.8
    assert np.array_equal(first.transform, second.transform)


def test_the_local_mean_is_a_gaussian_weighted_mean_of_the_mask():
    random = np.random.default_rng(0)
    values = ndimage.gaussian_filter(random.normal(size=(20, 60, 50)), 4) * 30 + 5
    where = random.random(values.shape) < 0.5
    found = Volume(np.where(where, values, 1e3), np.diag([3.0, 1, 1, 1])).local_mean(where, 6)
    sums, weights = (
        ndimage.gaussian_filter(part, (2, 6, 6), mode="constant") for part in (values * where, where * 1.0)
    )
    assert np.abs(found - sums / weights).max() < 0.05


def test_enlarging_equals_reslicing(fixed):
    few = fixed[0].cropped((slice(5, 70), slice(9, 80), slice(3, 30))).thinned(6)
    assert np.allclose(few.enlarged_to(fixed[0]), few.on(fixed[0]), atol=1e-3)


def test_slices_that_fall_between_the_others_are_matched_in_blur(fixed):
    image, _ = head(visits.AFTER, visits.pose(shift_mm=(0, 0, 0.4)), size_mm=(1.5, 1.5, 6), noise=0)
    transform = visits.pose(shift_mm=(0, 0, -0.4))
    first, second = equally_blurred(fixed[0], image, transform)
    assert (first.values - second.values).std() < 0.7 * (fixed[0].values - second.values).std()


def test_blur_that_no_header_tells_of_is_matched(fixed):
    image, brain = fixed
    blurred = image.blurred(np.array([0, 0, 2.0]))
    first, second = equally_sharp(image, blurred, brain)
    assert (first.values - second.values)[brain].std() < 0.3 * (image.values - blurred.values)[brain].std()


def test_shading_and_contrast_are_matched_and_a_new_lesion_is_not(fixed):
    target, brain = fixed
    plain = head({key: mm for key, mm in visits.AFTER.items() if key != visits.NEW})[0].values
    source = target.holding(9 * plain**0.8 * np.linspace(0.8, 1.2, len(plain), dtype="f4")[:, None, None])
    left = target.values - IntensityMatch.fit(source, target, brain & (target.values < 115))(source)
    centre = np.rint(apply_affine(np.linalg.inv(target.affine), visits.NEW)).astype(int)
    assert np.median(np.abs(left[brain])) < 2.5
    assert left[tuple(centre)] == pytest.approx(60, abs=10)
