"""Enhancement in the window, and the chosen lesion in every sequence."""

import threading

import numpy as np
import pytest

from msviewer.imaging.coregistration import Coregistration
from msviewer.review.terms import Trait
from tests.t1 import head
from tests.ui import fakes
from tests.ui.fakes import findings_of
from tests.writers import write_nifti


@pytest.fixture
def aligning(monkeypatch):
    """Registration finds the scans in place, once this is set."""
    gate = threading.Event()

    def coregister(*_):
        gate.wait(60)
        return Coregistration(np.eye(4), 1, 1)

    monkeypatch.setattr("msviewer.imaging.coregistration.coregister", coregister)
    yield gate
    gate.set()


def test_the_signs_follow_the_findings_and_the_strip_shows_them(ui, aligning, flair, tmp_path, monkeypatch):
    monkeypatch.setattr(fakes, "findings_of", lambda stack, mask: head.findings(stack))
    for name, voxels in (("flair", head.flair()), ("t1", head.t1()), ("t1post", head.t1(contrast=True))):
        write_nifti(tmp_path / "study" / f"{name}.nii", voxels, head.AFFINE)
    ui.drop(tmp_path / "study", settle=False)
    ui.wait(lambda: ui.parts.t1.task)
    ui.press("N")
    assert ui.parts.reporter.waiting_for == "the reading of the T1 scans"
    aligning.set()
    ui.settle()
    assert [item.shows(Trait.ENHANCING) for item in ui.parts.reviewer.review.counted][:3] == [
        True,
        True,
        False,
    ]

    strip = ui.window.close_ups
    assert [image.title for image in strip.pictures.images] == [
        "FLAIR",
        "T1",
        "T1 after contrast",
        "Subtraction",
    ]

    def subtraction_at_the_centre():
        centre = strip.pictures.frame(3).center()
        return ui.screen(strip.pictures)[int(centre.y()), int(centre.x()), 0]

    assert (
        "enhancing, no black hole. It enhances most on slice 14." in strip.heading.text(),
        subtraction_at_the_centre() > 200,
    ) == (
        True,
        True,
    )
    ui.press("N", "N")
    assert strip.heading.text().endswith("no enhancement seen, black hole")
    assert subtraction_at_the_centre() < 100
    ui.press("Shift+Q")
    assert not strip.isVisible()
    ui.press("Shift+Q")
    monkeypatch.setattr(fakes, "findings_of", findings_of)
    ui.drop(flair)
    assert (strip.isVisible(), ui.parts.reviewer.review.basis.t1.enhancement) == (False, None)
