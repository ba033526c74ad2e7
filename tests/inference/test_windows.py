import numpy as np

from msviewer.inference.resampling import SIZE_STEP
from msviewer.inference.windows import windows_around


def test_windows_hold_the_mask_with_its_margin_and_lie_on_the_grid():
    mask = np.zeros((6, 100, 90), bool)
    mask[2, 20:45, 33:40] = mask[3, 0, 89] = True
    assert windows_around(mask, 4) == [(2, slice(16, 64), slice(16, 48)), (3, slice(0, 16), slice(80, 96))]

    windows = windows_around(mask, 4, slices_beyond=1)
    assert [index for index, _, _ in windows] == [1, 2, 3, 4]
    assert windows[1][1:] == (slice(0, 4 * SIZE_STEP), slice(SIZE_STEP, 6 * SIZE_STEP))
