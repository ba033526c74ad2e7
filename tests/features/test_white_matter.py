from dataclasses import replace

import numpy as np
import pytest

from msviewer.anatomy.midline import Midline
from msviewer.anatomy.structures import Structure
from msviewer.features.other_side import SIGNAL, NoMirror, both_sides, mirror_image
from msviewer.features.overlays import TEXTURE_MAPS, Overlay
from msviewer.features.white_matter import NormalWhiteMatter
from msviewer.scans import Scan
from msviewer.scans.stack import SliceStack

SHAPE = (3, 80, 80)
LESION, VENTRICLE = np.s_[20:26, 18:24], np.s_[50:62, 30:50]
MIDLINE = Midline(np.array([0, 0, 39.5]), np.array([0, 0, 1.0]))
EMPTY = SliceStack.of(Scan(np.zeros(SHAPE[::-1], np.float32), np.diag([1.0, 1, 5, 1])))


def slice_mask(box):
    mask = np.zeros(SHAPE[1:], bool)
    mask[box] = True
    return mask


def white_matter(gain=1.0, skull=250, inverted=False):
    """White matter of 100 with noise of 6 in a bright skull, with a dark ventricle and a lesion of 160."""
    anatomy, pixels = np.zeros(SHAPE, np.uint8), np.full(SHAPE, skull, np.float32)
    anatomy[:, 8:72, 8:72], pixels[:, 8:72, 8:72] = Structure.WHITE_MATTER, 100
    anatomy[:, *VENTRICLE], pixels[:, *VENTRICLE] = Structure.LATERAL_VENTRICLES, 10
    pixels[1][LESION] = 160 + np.linspace(-30, 30, 6)
    pixels += np.random.default_rng(0).normal(0, 6, SHAPE)
    gain *= -1 if inverted else 1
    stack = replace(EMPTY, pixels=gain * pixels, scan=replace(EMPTY.scan, inverted=inverted))
    return NormalWhiteMatter(stack, anatomy, None, tuple(sorted((0, gain * 256))))


@pytest.mark.parametrize("name", TEXTURE_MAPS)
def test_normal_white_matter_is_the_unit_and_a_lesion_outshines_every_edge(name):
    normal, sign = white_matter(), TEXTURE_MAPS[name].sign
    maps = sign * np.stack([normal.texture(Overlay(name), index) for index in range(3)])
    in_white = maps[np.stack([normal.normal(index) for index in range(3)])]
    assert np.percentile(in_white, (50, 84.13)) == pytest.approx((0, 1), abs=0.01)
    assert np.array_equal(np.isnan(maps), normal.anatomy != Structure.WHITE_MATTER)
    assert maps[1][LESION].mean() > max(2, np.nanpercentile(maps[0], 99))


@pytest.mark.parametrize("change", [{"gain": 16.0}, {"skull": 0}, {"inverted": True}])
def test_neither_the_scanners_units_nor_the_skull_changes_a_map(change):
    usual, changed = (white_matter(**each).texture(Overlay("entropy"), 1) for each in ({}, change))
    assert changed == pytest.approx(usual, abs=0.01, nan_ok=True)


def test_without_white_matter_other_tissue_stands_in_by_name_and_without_a_brain_nothing():
    usual = white_matter()
    cerebellum = np.where(usual.anatomy == Structure.WHITE_MATTER, Structure.CEREBELLUM, 0).astype(np.uint8)
    low = NormalWhiteMatter(usual.stack, cerebellum, None, (0, 256))
    assert (usual.name, low.name, low.measurable) == ("white matter", "brain tissue", True)
    assert low.signal(1) == pytest.approx(usual.signal(1))
    assert not NormalWhiteMatter(EMPTY, np.zeros(SHAPE, np.uint8), None, (0, 1)).measurable


def test_a_lesion_stands_apart_from_its_mirror_image():
    lesion, mirror = both_sides(white_matter(), MIDLINE, 1, slice_mask(LESION), Overlay("entropy"))
    assert np.array_equal(mirror.mask, lesion.mask[:, ::-1])
    assert lesion.deviations[SIGNAL] == pytest.approx((160 - 100) / 6, rel=0.1)
    assert max(map(abs, mirror.deviations.values())) < 2 < min(map(abs, lesion.deviations.values()))


def test_a_mirror_image_in_fluid_is_not_measured():
    midline = Midline(np.array([0, 0, 30.0]), MIDLINE.normal)
    _, mirror = both_sides(white_matter(), midline, 1, slice_mask(np.s_[52:58, 18:24]), Overlay("entropy"))
    assert (mirror.deviations, mirror.structure) == ({}, Structure.LATERAL_VENTRICLES)


def test_the_mirror_image_of_a_turned_and_tilted_head_is_the_reflection_in_millimetres():
    rng, spacing = np.random.default_rng(0), np.array(EMPTY.spacing_mm)
    slices = set()
    for _ in range(20):
        normal = np.array([rng.uniform(-0.13, 0.13), rng.uniform(-0.3, 0.3), 1])
        midline = Midline(np.array([5, 40, 40.0]), normal / np.linalg.norm(normal))
        centre = np.array([1, 22.5, 20.5]) * spacing
        reflected = (centre - 2 * midline.offset_mm(centre) * midline.normal) / spacing
        index, mask = mirror_image(EMPTY, midline, 1, slice_mask(LESION))
        assert [index, *np.argwhere(mask).mean(axis=0)] == pytest.approx(reflected, abs=0.6)
        assert mask.sum() == pytest.approx(36, abs=5)
        slices.add(index)
    assert slices == {0, 1, 2}


def test_sagittal_slices_are_mirrored_across_each_other_and_what_has_no_mirror_says_why():
    mask, sideways = slice_mask(LESION), np.array([1.0, 0, 0])
    index, mirror = mirror_image(EMPTY, Midline(np.array([5.0, 0, 0]), sideways), 0, mask)
    assert (index, mirror.tolist()) == (2, mask.tolist())
    assert mirror_image(EMPTY, Midline(np.array([9.0, 0, 0]), sideways), 0, mask) is NoMirror.NOT_SCANNED
    assert mirror_image(EMPTY, MIDLINE, 1, slice_mask(np.s_[20:26, 36:44])) is NoMirror.AT_MIDLINE
    assert mirror_image(EMPTY, None, 1, mask) is NoMirror.NO_MIDLINE
