"""What is remembered between runs. It holds no path and nothing about a patient."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from msviewer.features.overlays import Overlay
from msviewer.imaging.enhance import Enhancement
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.private_files import read_values, write_values
from msviewer.ui.state.viewing.display import OVERLAY_CHOICES, Display

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Settings:
    """The window's size and the reader's habits.

    Attributes:
        geometry: Qt's record of the window, in hexadecimal.
        widths: of the list and the findings; empty for the usual ones.
        display: what is laid over the image is left out, so that no run starts with its findings hidden.
        reader: the name that was last given to sign with.
        guided: the guided read was finished or skipped.
    """

    geometry: str = ""
    widths: list[int] = field(default_factory=list)
    show_list: bool = True
    hide_patient: bool = False
    display: Display = field(default_factory=Display)
    layout: Layout = Layout.SINGLE
    reader: str = ""
    guided: bool = False

    @classmethod
    def read(cls, file: Path) -> "Settings":
        """Whatever is missing or damaged takes its default."""
        stored = read_values(file)

        def value(name: str, default: Any) -> Any:
            return stored[name] if type(stored.get(name)) is type(default) else default

        widths, layout = value("widths", []), value("layout", "")
        return cls(
            geometry=value("geometry", ""),
            widths=widths if list(map(type, widths)) == [int, int] else [],
            show_list=value("show_list", True),
            hide_patient=value("hide_patient", False),
            display=_display_from(value("view", {})),
            layout=Layout(layout) if layout in list(Layout) else Layout.SINGLE,
            reader=value("reader", ""),
            guided=value("guided", False),
        )

    def write(self, file: Path) -> None:
        display = self.display
        view = asdict(display.enhancement) | {
            "opacity": display.opacity,
            "side_by_side": display.side_by_side,
            "overlay": asdict(display.overlay),
        }
        values = {
            "geometry": self.geometry,
            "widths": self.widths,
            "show_list": self.show_list,
            "hide_patient": self.hide_patient,
            "view": view,
            "layout": self.layout,
            "reader": self.reader,
            "guided": self.guided,
        }
        write_values(file, _FORMAT_VERSION, values)


def _display_from(view: Mapping[str, Any]) -> Display:
    """The default, if any of it is damaged."""
    try:
        usual = asdict(Enhancement())
        enhancement = Enhancement(**{name: type(value)(view[name]) for name, value in usual.items()})
        overlay = Overlay(**view.get("overlay", {}))
        for name, value in asdict(overlay).items():
            if type(value) not in (int, str, type(None)) or value not in OVERLAY_CHOICES[name]:
                raise ValueError(name)
        return Display(enhancement, bool(view["side_by_side"]), overlay, float(view["opacity"]))
    except (KeyError, TypeError, ValueError):
        return Display()
