import numpy as np
import pytest
from PIL import Image

from msviewer import Scan
from msviewer.inference.planes import Upright
from msviewer.inference.resampling import resized
from msviewer.scans.stack import SliceStack


@pytest.mark.parametrize("shape", [(13, 50), (70, 9), (31, 24)])
def test_resizing_is_pillows(shape):
    image = np.random.default_rng(0).random((31, 24), np.float32)
    expected = Image.fromarray(image).resize(shape[::-1], Image.Resampling.BILINEAR)
    np.testing.assert_allclose(resized(image, shape), expected, atol=1e-5)
    box = np.s_[3:11, 2:7]
    np.testing.assert_allclose(resized(image, shape, box), np.asarray(expected)[box], atol=1e-5)
    np.testing.assert_allclose(
        resized(image[:, :, None].repeat(2, 2), (*shape, 2))[..., 1], expected, atol=1e-5
    )


@pytest.mark.parametrize("plane", ["axial", "coronal", "sagittal"])
def test_a_head_is_upright_in_every_plane_however_it_was_stacked(plane):
    scan = Scan(np.random.default_rng(0).random((4, 5, 6), np.float32), np.eye(4))
    pixels = SliceStack.of(scan, plane).pixels
    for axis, shown in enumerate(("axial", "coronal", "sagittal")):
        slices = Upright(plane).slices(pixels, axis, mirrored=False)
        np.testing.assert_array_equal(slices, SliceStack.of(scan, shown).pixels[:: -1 if axis else 1])
        assert np.shares_memory(slices, pixels)
