"""The reader's model folders, and where they keep VGG16's weights. Settings hold no paths, so this does."""

import json
from pathlib import Path

from msviewer.ui.state.recent import write_privately

_FORMAT_VERSION = 1


class ModelPaths:
    def __init__(self, data_folder: Path) -> None:
        self._file = data_folder / "models.json"
        try:
            stored = json.loads(self._file.read_text(encoding="utf-8"))
            self.folders, self.weights = [str(each) for each in stored["folders"]], str(stored["weights"])
        except (OSError, ValueError, KeyError, TypeError):
            self.folders, self.weights = [], ""

    def keep(self, folders: list[str] | None = None, weights: str | None = None) -> None:
        self.folders = self.folders if folders is None else folders
        self.weights = self.weights if weights is None else weights
        write_privately(
            self._file, {"format_version": _FORMAT_VERSION, "folders": self.folders, "weights": self.weights}
        )
