from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtTest import QTest
from skimage.feature import graycomatrix, graycoprops

from msviewer.features.glcm import quantise
from msviewer.features.glcm_maps import glcm_maps
from msviewer.features.overlays import TEXTURE_MAPS
from msviewer.scans.sequence import Sequence
from msviewer.ui.state.reviewing.rows import Look
from msviewer.ui.views.marks import LOOKS, Marks
from tests.ui.driver import LEFT
from tests.writers import write_nifti


def centre_of(weights):
    """(x, y) in screen pixels."""
    y, x = np.indices(weights.shape) + 0.5
    return np.average(x, weights=weights), np.average(y, weights=weights)


@pytest.mark.parametrize("title", ["GLCM contrast", "GLCM entropy", "Wavelet energy"])
def test_an_overlay_is_centred_on_an_impulse(ui, model, tmp_path, title):
    voxels = np.zeros((48, 40, 1), np.int16)
    voxels[29, 16] = 500
    model.sequence = Sequence.T1  # so that the map is of the whole image
    ui.drop(write_nifti(tmp_path / "impulse.nii", voxels, np.diag([1, 1.5, 5, 1])))
    away_from_text = np.s_[120:-120, 120:-150]
    ui.parts.display.set_overlay(level=1)  # a wider answer would leave the part that is looked at
    ui.choose(ui.window.toolbar.overlay, title)
    ui.parts.display.update(opacity=1.0)
    ui.flush()
    green = ui.screen()[away_from_text][..., 1]
    QTest.keyPress(ui.window.windowHandle(), Qt.Key.Key_Space)
    ui.flush()
    impulse = centre_of(ui.screen()[away_from_text][..., 0])
    assert centre_of(np.maximum(green - green[0, -1], 0)) == pytest.approx(impulse, abs=1)


def test_the_overlay_follows_the_scroll_and_never_shows_another_slice(reading):
    reading.choose(reading.window.toolbar.overlay, "GLCM contrast")
    reading.parts.display.set_overlay(window=5, angle=90)
    for _ in range(3):
        reading.wheel(1)
        layer = reading.view.scene_shown.overlay
        assert layer is None or layer.index == reading.shown.index
    reading.settle()
    expected = reading.parts.yardstick.white_matter.value.texture(reading.parts.display.value.overlay, 3)
    assert np.array_equal(reading.view.scene_shown.overlay.values, expected, equal_nan=True)


def test_an_overlay_is_scaled_once_the_brain_is_found_and_says_when_it_is_not(ui, model, flair):
    choice, meaning = ui.window.toolbar.overlay, ui.window.adjustments.meaning
    assert [choice.itemText(at) for at in range(1, 7)] == [kind.title for kind in TEXTURE_MAPS.values()]
    model.gate.clear()
    ui.drop(flair, settle=False)
    ui.parts.display.set_overlay(feature="contrast")
    ui.wait(lambda: ui.view.scene_shown and ui.view.scene_shown.overlay)
    scan, index = ui.parts.library.current, ui.shown.index
    whole = glcm_maps(scan.stack.pixels[index], 7, None, scan.presets.wide.span)["contrast"]
    assert np.array_equal(ui.view.scene_shown.overlay.values, whole)
    assert "not been found yet" in meaning.text()

    model.gate.set()
    ui.settle()
    assert np.array_equal(np.isnan(ui.view.scene_shown.overlay.values), scan.stack.pixels[index] == 0)
    assert "normal white matter" in meaning.text()
    ui.move(ui.at(32, 32))
    assert ui.parts.scenes.readout().endswith(" SD")
    ui.move(ui.at(1, 1))
    assert "contrast" not in ui.parts.scenes.readout()

    ui.choose(ui.window.findings.votes.sequence, "T1")
    assert np.array_equal(ui.view.scene_shown.overlay.values, whole)
    assert "do not know this image" in meaning.text()


def test_a_held_key_hides_every_overlay(reading):
    reading.press("N", "A")
    reading.choose(reading.window.toolbar.overlay, "GLCM energy")

    def coloured():
        return np.ptp(reading.screen(), axis=2).max() > 30

    assert coloured()
    QTest.keyPress(reading.window.windowHandle(), Qt.Key.Key_Space)
    reading.flush()
    assert not coloured()
    QTest.keyRelease(reading.window.windowHandle(), Qt.Key.Key_Space)
    reading.flush()
    assert coloured()


def test_a_slider_changes_the_image_live_but_no_vote(reading, model):
    reading.press("N")
    votes, stored = reading.votes, reading.view.scene_shown.image.pixels.copy()
    reading.choose(reading.window.toolbar.mode, "Gamma")
    brighter = reading.view.scene_shown.image.pixels
    QTest.keyClick(reading.window.adjustments.gamma.slider, Qt.Key.Key_End)
    reading.press("M", "I", "2")
    reading.settle()
    assert reading.view.scene_shown.image.pixels.mean() < stored.mean() < brighter.mean()
    assert (reading.votes, model.reads) == (votes, 1)
    assert np.array_equal(reading.parts.analyst.analysis.stack.pixels[3], stored)


def test_a_drawn_region_shows_its_own_features_and_votes(reading):
    panel = reading.window.findings.region
    reading.press("N", "R")
    reading.drag(LEFT, reading.at(19.5, 11.5), reading.at(31.5, 21.5))
    reading.settle()
    scan = reading.parts.library.current
    patch = quantise(scan.stack.pixels[3, 20:32, 12:22], scan.presets.wide.span)
    matrices = graycomatrix(patch, [1], np.arange(4) * np.pi / 4, 32, symmetric=True, normed=True)
    assert panel.isVisible()
    assert panel.figures["size"].text() == "120 mm²"
    assert float(panel.figures["contrast"].text()) == pytest.approx(graycoprops(matrices).mean(), rel=0.01)
    assert panel.matrix.matrix == pytest.approx(matrices.mean(axis=(2, 3)))
    assert panel.votes.cards["hybrid"].verdict == "Lesion seen"
    reading.press("E")
    reading.drag(LEFT, reading.at(30, 30), reading.at(50, 46))
    reading.settle()
    assert reading.parts.inspection.region.measurement.area_mm2 == pytest.approx(np.pi * 10 * 8, rel=0.05)
    assert panel.votes.cards["hybrid"].verdict == "None seen"
    reading.press("Esc")
    assert reading.window.commands["window"].isChecked()


@pytest.mark.parametrize("look", [Look.PROPOSED, Look.STABLE])
def test_an_outline_can_be_seen_on_a_ground_of_its_own_colour(reading, look):
    """As a proposed one lies on a map's yellow, and a stable one on the grey of the brain."""
    reading.press("N", "Esc")
    if look is Look.PROPOSED:
        reading.choose(reading.window.toolbar.overlay, "Wavelet energy")
        reading.settle()
    scene = replace(reading.view.scene_shown, looks={1: look})
    ground = QImage(reading.view.size(), QImage.Format.Format_RGB32)
    ground.fill(QColor(LOOKS[look][0]))
    with QPainter(ground) as painter:
        Marks().draw(painter, scene, reading.view.projection)
    green = np.frombuffer(ground.constBits(), np.uint8)[1::4]
    assert np.count_nonzero(green < 60) > 50
