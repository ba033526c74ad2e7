import threading

import numpy as np
import pytest

from msviewer.ui.state.modes import Layout
from msviewer.ui.views import frames


@pytest.fixture
def drawn_here(monkeypatch):
    """The slices that the window's own thread had to draw."""
    slices, draw = [], frames.draw

    def counting(request, marks):
        if threading.current_thread() is threading.main_thread():
            slices.append(request.scene.view.index)
        return draw(request, marks)

    monkeypatch.setattr(frames, "draw", counting)
    return slices


def rest(ui):
    ui.settle()
    ui.wait(lambda: not ui.view._pause.isActive())
    ui.settle()


def afresh(ui):
    ui.view.hide()
    ui.view.show()
    ui.flush()
    return ui.screen()


def test_the_next_slice_is_drawn_ahead_and_looks_the_same(reading, drawn_here):
    reading.parts.display.set_overlay(feature="contrast")
    reading.press("C", "Home", "Down", "Down")
    rest(reading)
    reading.press("Up", "Down")
    rest(reading)
    drawn_here.clear()
    reading.press("Down")
    ahead = reading.screen()
    assert (reading.shown.index, drawn_here, bool(reading.view.scene_shown.labels.any())) == (3, [], True)
    np.testing.assert_array_equal(ahead, afresh(reading))
    assert drawn_here == [3]


@pytest.mark.parametrize("keys", [["I"], ["H"], ["O"], ["2"], ["+"], ["A"], ["L"], ["N", "X", "Up"]])
def test_a_frame_drawn_ahead_is_not_shown_after_a_change(reading, keys):
    reading.press("Home", "Down", "Down")
    rest(reading)
    reading.press(*keys)
    reading.parts.viewport.go_to(3)
    reading.flush()
    np.testing.assert_array_equal(reading.screen(), afresh(reading))


def test_a_step_draws_no_other_plane_anew_but_moves_its_crosshair(reading, drawn_here):
    reading.parts.layouts.toggle(Layout.PLANES)
    rest(reading)
    across = reading.window.stage.planes[0]
    before = reading.screen(across)
    drawn_here.clear()
    reading.wheel(1)
    assert drawn_here == [reading.shown.index]
    assert (reading.screen(across) != before).any()
