"""How images are drawn. Nothing here reaches a model."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Any

from msviewer.features.glcm import ANGLES
from msviewer.features.overlays import TEXTURE_MAPS, Overlay
from msviewer.imaging.enhance import Enhancement, Mode
from msviewer.ui.state.events import Watched

OVERLAY_CHOICES: dict[str, Collection[object]] = {
    "feature": (None, *TEXTURE_MAPS),
    "window": range(3, 22, 2),
    "angle": (None, *ANGLES),
    "level": range(1, 5),
    "direction": (None, "horizontal", "vertical", "diagonal"),
}
_USUAL_MEDIAN_SIZE = 3


@dataclass(frozen=True)
class Display:
    """What is done to the image, and what is laid over it.

    Attributes:
        bare: the key that hides every overlay is held.
        brain_only: all else is blanked, as text may be burned in there.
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


class DisplayOptions(Watched[Display]):
    """The `Display` in use, and the ways in which the reader changes it."""

    def __init__(self) -> None:
        super().__init__(Display())

    def enhance(self, **fields: Any) -> None:
        """Replace some fields of the enhancement."""
        self.update(enhancement=replace(self.value.enhancement, **fields))

    def set_overlay(self, **fields: Any) -> None:
        """Replace some fields of the overlay."""
        self.update(overlay=replace(self.value.overlay, **fields))

    def cycle_enhancement(self) -> None:
        modes = list(Mode)
        following = (modes.index(self.value.enhancement.mode) + 1) % len(modes)
        self.enhance(mode=modes[following])

    def toggle_median(self) -> None:
        self.enhance(median_size=1 if self.value.enhancement.filters else _USUAL_MEDIAN_SIZE)


def describe(enhancement: Enhancement) -> str:
    """An enhancement in a few words, for a pane's corner."""
    if enhancement.mode == Mode.ORIGINAL:
        return "Median filter" if enhancement.filters else "Original"
    name = "CLAHE" if enhancement.mode == Mode.CLAHE else f"Gamma {enhancement.gamma:.2f}"
    return f"{name}, median filter" if enhancement.filters else name
