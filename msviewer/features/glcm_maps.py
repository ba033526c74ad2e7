"""GLCM features of the window around every pixel, without building a matrix for each.

Contrast, homogeneity and correlation are sums over a window's pairs. Entropy and energy need the count in
each cell, which comes from one histogram for each row of the image, all slid across the columns together.
"""

from collections.abc import Sequence

import numpy as np

from msviewer.features.glcm import ANGLES, FEATURE_NAMES, LEVEL_COUNT, neighbours, quantise


def glcm_maps(
    pixels: np.ndarray,
    window: int,
    angle: int | None,
    value_range: tuple[float, float],
    names: Sequence[str] = FEATURE_NAMES,
    level_count: int = LEVEL_COUNT,
) -> dict[str, np.ndarray]:
    """For each of `names`, a float32 map of the shape of the (row, column) `pixels`.

    A pixel's value is `glcm_features` of the `window` x `window` square centred on it, the image being
    mirrored at its edges. `angle` is one of `ANGLES`, or None for the mean of the feature over all four.
    """
    if window < 3 or window % 2 == 0:
        raise ValueError("The window must be odd and at least 3, to be centred on its pixel.")
    if unknown := set(names) - set(FEATURE_NAMES):
        raise ValueError(f"No such GLCM feature: {', '.join(sorted(unknown))}.")
    levels = np.pad(quantise(pixels, value_range, level_count).astype(np.int32), window // 2, mode="reflect")
    angles = ANGLES if angle is None else (angle,)
    by_angle = [_maps_at(levels, window, each, level_count, set(names)) for each in angles]
    return {name: np.array([maps[name] for maps in by_angle], np.float32).mean(axis=0) for name in names}


def _maps_at(
    levels: np.ndarray, window: int, angle: int, level_count: int, names: set[str]
) -> dict[str, np.ndarray]:
    first, second = neighbours(levels, angle)
    box = (window - (angle != 0), window - (angle != 90))  # The pairs that lie wholly in a window.
    pair_count = box[0] * box[1]
    squared_gap = (first - second) ** 2
    maps = {}
    if names & {"contrast", "correlation"}:
        maps["contrast"] = _box_sums(squared_gap, box) / pair_count
    if "correlation" in names:
        total = _box_sums(first + second, box).astype(np.float64)
        squares = _box_sums(first * first + second * second, box).astype(np.float64)
        twice_variance = (2 * pair_count * squares - total * total) / (2 * pair_count**2)
        maps["correlation"] = 1 - maps["contrast"] / np.maximum(twice_variance, 1e-12)
    if "homogeneity" in names:
        maps["homogeneity"] = _box_sums(1 / (1 + squared_gap).astype(np.float32), box) / pair_count
    if names & {"entropy", "energy"}:
        maps |= _histogram_maps(first, second, box, level_count, names)
    return maps


def _box_sums(values: np.ndarray, box: tuple[int, int]) -> np.ndarray:
    """Sums over every whole (height, width) box."""
    for extent in box:
        length = len(values) - extent + 1
        sums = values[:length].copy(order="K")
        for start in range(1, extent):
            sums += values[start : start + length]
        values = sums.T
    return values


def _histogram_maps(
    first: np.ndarray, second: np.ndarray, box: tuple[int, int], level_count: int, names: set[str]
) -> dict[str, np.ndarray]:
    pair_count = box[0] * box[1]
    low, high = np.minimum(first, second), np.maximum(first, second)
    # A pair fills two mirrored cells of the matrix, or one on the diagonal twice. Diagonal bins count from
    # a higher start, so that a single table can say what a bin adds to a feature.
    diagonal = np.equal(*np.tril_indices(level_count))
    empty = (diagonal * (pair_count + 1)).astype(np.min_scalar_type(2 * pair_count + 1))
    entering, leaving = _slide(high * (high + 1) // 2 + low, box, empty)

    def sum_over_cells(of_half_share: np.ndarray, of_share: np.ndarray) -> np.ndarray:
        gain = np.diff(np.concatenate([2 * of_half_share, of_share]))
        change = np.zeros((len(entering), entering.shape[2]))
        for offset in range(box[0]):
            change += gain.take(entering[:, offset])
            change[box[1] :] -= gain.take(leaving[:, offset])
        return np.maximum(change.cumsum(axis=0)[box[1] - 1 :].T, 0)

    share = np.arange(pair_count + 1) / pair_count
    maps = {}
    if "entropy" in names:
        maps["entropy"] = sum_over_cells(*(-p * np.log(np.where(p > 0, p, 1)) for p in (share / 2, share)))
    if "energy" in names:
        maps["energy"] = np.sqrt(sum_over_cells((share / 2) ** 2, share**2))
    return maps


def _slide(bins: np.ndarray, box: tuple[int, int], empty: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The count in a pair's bin, without that pair, as it enters the box and as it leaves.

    Both are (column, row within the box, row of the map); the last columns never leave.
    """
    height, width = box
    rows = len(bins) - height + 1
    by_column = np.lib.stride_tricks.sliding_window_view(np.ascontiguousarray(bins.T), rows, axis=1)
    histograms = np.tile(empty, rows)
    starts = np.arange(rows) * len(empty)
    entering = np.empty(by_column.shape, empty.dtype)
    leaving = np.empty_like(entering[width:])
    one = np.ones(rows, empty.dtype)
    for column in range(len(by_column)):
        if column >= width:
            for places, counts in zip(
                by_column[column - width] + starts, leaving[column - width], strict=True
            ):
                histograms[places] = np.subtract(histograms[places], one, counts)
        for places, counts in zip(by_column[column] + starts, entering[column], strict=True):
            counts[:] = before = histograms[places]
            histograms[places] = before + one
    return entering, leaving
