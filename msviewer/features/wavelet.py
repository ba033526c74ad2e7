"""Energies of the Daubechies-4 wavelet transform."""

from typing import Literal

import numpy as np
import pywt
from scipy import ndimage

Direction = Literal["horizontal", "vertical", "diagonal"]
DIRECTIONS: tuple[Direction, ...] = ("horizontal", "vertical", "diagonal")
"""The way that the edges run to which a sub-band answers."""

_WAVELET = pywt.Wavelet("db4")
_HIGH_PASS_DOWN_AND_ACROSS = {
    "horizontal": (True, False),
    "vertical": (False, True),
    "diagonal": (True, True),
}


def wavelet_energy_map(pixels: np.ndarray, level: int, direction: Direction | None) -> np.ndarray:
    """Local mean square of one undecimated sub-band, float32, of the shape of the (row, column) `pixels`.

    Level 1 is the finest. A `direction` of None sums the three. db4 is lopsided, so the energy is the mean
    over the filters and their mirror images: the answer to a point is then centred on it exactly.
    """
    if level < 1:
        raise ValueError("Wavelet levels count from 1.")
    pixels = np.asarray(pixels, np.float32)
    energy = np.zeros_like(pixels)
    for each in DIRECTIONS if direction is None else (direction,):
        down, across = (_centred_filter(level, high) for high in _HIGH_PASS_DOWN_AND_ACROSS[each])
        for down_taps in (down, down[::-1]):
            filtered = ndimage.convolve1d(pixels, down_taps, axis=0)
            for across_taps in (across, across[::-1]):
                energy += ndimage.convolve1d(filtered, across_taps, axis=1) ** 2 / 4
    # Squared coefficients ripple at the band's own period, which this evens out.
    return ndimage.gaussian_filter(energy, 2.0 ** (level - 1))


def _centred_filter(level: int, high_pass: bool) -> np.ndarray:
    """The cascade down to `level` as one filter, of odd length with its energy centred on the middle tap."""
    taps = np.ones(1)
    for stage in range(level):
        spread = np.zeros((_WAVELET.dec_len - 1) * 2**stage + 1)
        spread[:: 2**stage] = _WAVELET.dec_hi if high_pass and stage == level - 1 else _WAVELET.dec_lo
        taps = np.convolve(taps, spread)
    before = round(float(np.average(np.arange(len(taps)), weights=taps**2)))
    after = len(taps) - 1 - before
    return np.pad(taps, (max(after - before, 0), max(before - after, 0)))


def subband_energies(pixels: np.ndarray, levels: int) -> dict[str, float]:
    """The sum of squares of each sub-band: the approximation, then each level's three from the finest.

    The image is taken as periodic, so that the energies add up to its own.
    """
    approximation, details = np.asarray(pixels, np.float64), {}
    for level in range(1, levels + 1):
        approximation, bands = pywt.dwt2(approximation, _WAVELET, "periodization")
        for direction, band in zip(DIRECTIONS, bands, strict=True):
            details[f"{direction}_{level}"] = float(np.square(band).sum())
    return {f"approximation_{levels}": float(np.square(approximation).sum()), **details}
