"""How images are drawn. Nothing here reaches a model."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from msviewer.features.glcm import ANGLES, FEATURE_NAMES
from msviewer.imaging.enhance import Enhancement

WAVELET = "wavelet"
OVERLAY_TITLES = {**{name: f"GLCM {name}" for name in FEATURE_NAMES}, WAVELET: "Wavelet energy"}
OVERLAY_CHOICES: dict[str, Collection[object]] = {
    "feature": (None, *OVERLAY_TITLES),
    "window": range(3, 22, 2),
    "angle": (None, *ANGLES),
    "level": range(1, 5),
    "direction": (None, "horizontal", "vertical", "diagonal"),
}

Layout = Literal["single", "planes", "sequences", "compare"]


class Pane(NamedTuple):
    """What one view shows. `place` tells the two other planes, or the other sequences, apart."""

    kind: Literal["main", "original", "plane", "sequence", "prior", "subtraction"]
    place: int = 0


@dataclass(frozen=True)
class Overlay:
    """A per-pixel map. An `angle` of None is the mean of four; a `direction` of None, the sum of three."""

    feature: str | None = None
    window: int = 7
    angle: int | None = None
    level: int = 1
    direction: str | None = None

    def map_of(self, pixels: np.ndarray, value_range: tuple[float, float]) -> np.ndarray:
        from msviewer.features.glcm_maps import glcm_maps
        from msviewer.features.wavelet import wavelet_energy_map  # scipy would delay the first image

        if self.feature is None:
            raise ValueError("No feature is chosen.")
        if self.feature == WAVELET:
            low, high = value_range
            unit = (pixels - low) / (high - low)
            return wavelet_energy_map(unit, self.level, self.direction)  # type: ignore[arg-type]
        return glcm_maps(pixels, self.window, self.angle, value_range, [self.feature])[self.feature]


@dataclass(frozen=True)
class Display:
    """`bare` is true while the key that hides every overlay is held.

    `brain_only` blanks the rest, where text may be burned in, for a picture without patient details.
    """

    enhancement: Enhancement = field(default_factory=Enhancement)
    side_by_side: bool = False
    overlay: Overlay = field(default_factory=Overlay)
    opacity: float = 0.5
    outlines: bool = True
    doubtful: bool = False
    anatomy: bool = False
    bare: bool = False
    brain_only: bool = False


def view_settings(display: Display) -> dict[str, Any]:
    """What is worth remembering. Outlines are not: a new run must never start with its findings hidden."""
    shown = {"opacity": display.opacity, "side_by_side": display.side_by_side}
    return {**asdict(display.enhancement), **shown, "overlay": asdict(display.overlay)}


def remembered(settings: Mapping[str, Any]) -> Display:
    """The reverse of `view_settings`; the defaults, if they are damaged."""
    try:
        usual = asdict(Enhancement())
        enhancement = Enhancement(**{name: type(value)(settings[name]) for name, value in usual.items()})
        overlay = Overlay(**settings.get("overlay", {}))
        for name, value in asdict(overlay).items():
            if type(value) not in (int, str, type(None)) or value not in OVERLAY_CHOICES[name]:
                raise ValueError(name)
        return Display(enhancement, bool(settings["side_by_side"]), overlay, float(settings["opacity"]))
    except (KeyError, TypeError, ValueError):
        return Display()


def describe(enhancement: Enhancement) -> str:
    name = {"original": "Original", "clahe": "CLAHE", "gamma": f"Gamma {enhancement.gamma:.2f}"}[
        enhancement.mode
    ]
    if enhancement.median_size <= 1:
        return name
    return "Median filter" if enhancement.mode == "original" else f"{name}, median filter"
