import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from msviewer import open_scans
from msviewer.scans import list_series
from msviewer.scans.stack import SliceStack

GREY = np.random.default_rng(0).integers(0, 256, (6, 9), dtype=np.uint8)


def shown(path):
    (scan,) = open_scans(path)
    assert scan.affine is None and scan.voxel_mm is None
    return SliceStack.of(scan).pixels[0]


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.png", mode) for mode in ("L", "LA", "P", "RGB", "RGBA")]
    + [("a.BMP", "P"), ("a.TIF", "RGB"), ("a.tiff", "F")],
)
def test_grey_is_the_same_however_it_is_stored(tmp_path, name, mode):
    Image.fromarray(GREY).convert(mode).save(tmp_path / name, dpi=(300, 300))
    np.testing.assert_array_equal(shown(tmp_path / name), GREY)
    assert not open_scans(tmp_path / name)[0].coloured


@pytest.mark.parametrize(("name", "dtype"), [("a.png", "<u2"), ("a.tif", "<u2"), ("b.tif", ">u2")])
def test_sixteen_bits_are_kept(tmp_path, name, dtype):
    deep = (GREY.astype(int) * 251).astype(dtype)
    Image.fromarray(deep).save(tmp_path / name)
    np.testing.assert_array_equal(shown(tmp_path / name), deep)


@pytest.mark.parametrize("name", ["a.JPG", "a.png", "a.tif"])
def test_exif_rotation(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned a quarter clockwise
    Image.fromarray(GREY).save(tmp_path / name, exif=exif, **({"quality": 100} if name == "a.JPG" else {}))
    np.testing.assert_allclose(shown(tmp_path / name), np.rot90(GREY, -1), atol=2)


def test_colour_is_marked_and_transparency_is_black(tmp_path):
    rgba = np.full((4, 4, 4), (200, 0, 0, 255), np.uint8)
    rgba[0] = 255, 255, 255, 0
    Image.fromarray(rgba).save(tmp_path / "a.png")
    np.testing.assert_allclose(shown(tmp_path / "a.png")[:, 0], [0, 59.8, 59.8, 59.8], rtol=1e-6)
    assert open_scans(tmp_path / "a.png")[0].coloured


def test_tiff_pages_are_slices(tmp_path):
    Image.fromarray(GREY).save(tmp_path / "a.tif", save_all=True, append_images=[Image.fromarray(GREY // 2)])
    np.testing.assert_array_equal(open_scans(tmp_path / "a.tif")[0].voxels.T, [GREY, GREY // 2])


def test_large_picture_has_a_small_preview_and_hides_its_notes(tmp_path):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Title", "Doe")
    Image.new("L", (600, 300)).save(tmp_path / "a.png", pnginfo=notes)
    (series,) = list_series([tmp_path]).series
    assert series.preview().shape == (64, 128)
    assert [row.value for row in series.tags() if row.identifies_patient] == ["Doe"]
