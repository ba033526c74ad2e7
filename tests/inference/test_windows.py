import numpy as np

from msviewer.inference.windows import windows_around


def test_windows_hold_the_mask_with_its_margin_and_lie_on_the_grid():
    mask = np.zeros((6, 100, 90), bool)
    mask[2, 20:45, 33:40] = mask[3, 0, 89] = True
    assert windows_around(mask, 4) == [(2, slice(16, 64), slice(16, 48)), (3, slice(0, 16), slice(80, 96))]
