"""What is remembered between runs. It holds no path and nothing about a patient."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSaveFile

_FORMAT_VERSION = 1


@dataclass(frozen=True)
class Settings:
    """`geometry` is Qt's record of the window, in hexadecimal; `widths` are the list's and the panel's."""

    geometry: str = ""
    widths: list[int] = field(default_factory=list)
    show_list: bool = True
    hide_patient: bool = False
    view: dict[str, Any] = field(default_factory=dict)
    layout: str = "single"

    @classmethod
    def read(cls, file: Path) -> "Settings":
        """Whatever is missing or damaged takes its default."""
        try:
            stored = dict(json.loads(file.read_text(encoding="utf-8")))
        except (OSError, ValueError, TypeError):
            return cls()
        default = cls()
        names = (each.name for each in fields(cls))
        return cls(
            **{name: stored[name] for name in names if type(stored.get(name)) is type(getattr(default, name))}
        )

    def write(self, file: Path) -> None:
        with suppress(OSError):  # a read-only home must not keep the window from closing
            file.parent.mkdir(parents=True, exist_ok=True)
            draft = QSaveFile(str(file))
            if draft.open(QSaveFile.OpenModeFlag.WriteOnly):
                draft.write(
                    json.dumps({"format_version": _FORMAT_VERSION, **asdict(self)}, indent=2).encode()
                )
                draft.commit()
