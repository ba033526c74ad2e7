"""How often a pane of a screen capture gets the verdict of its bare slice.

Usage: python -m benchmarks.captures [CAPTURES]
"""

import random
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image

from msviewer.methods.registry import load_model
from msviewer.scans import Series, list_series, open_scans
from msviewer.scans.captures import PaneSeries, with_panes
from msviewer.scans.stack import SliceStack
from tests.captures import THEMES, capture

SHARED = Path(__file__).parents[2] / "shared"
GRIDS = ((1, 1), (1, 1), (1, 1), (1, 2), (1, 2), (2, 2), (3, 4))
MODEL = load_model("lesion")


def bare_slices() -> list[np.ndarray]:
    """Axial FLAIR slices with and without lesions, and fewer T2 pictures, as uint8."""
    slices = [np.asarray(Image.open(path)) for path in sorted(SHARED.glob("t2-slices/*/*[0-9].png"))[::8]]
    for path in sorted(SHARED.glob("scans/*/flair.nii.gz")):
        pixels = SliceStack.of(open_scans(path)[0], "axial").pixels
        grey = np.clip(pixels * (255 / np.percentile(pixels, 99.9)), 0, 255).astype(np.uint8)
        heads = [one for one in grey if (one > 30).mean() > 0.15]
        slices += heads[:: max(1, len(heads) // 10)]
    return slices


def verdict(series: Series) -> str:
    return MODEL.read(SliceStack.of(series.load())).judge_slice(0).verdict


def saved(picture: Image.Image, path: Path) -> Series:
    picture.save(path, compress_level=0)
    return list_series(path).series[0]


def holds_centre(series: Series, box: tuple[int, ...]) -> bool:
    if not isinstance(series, PaneSeries):
        return True
    top, left, bottom, right = series.pane.box
    return top < (box[0] + box[2]) / 2 < bottom and left < (box[1] + box[3]) / 2 < right


def main(count: int, folder: Path) -> None:
    chance, slices = random.Random(0), bare_slices()
    tallies: dict[str, Counter[str]] = {}
    for number in range(count):
        rows, columns = GRIDS[number % len(GRIDS)]
        shown = chance.sample(slices, rows * columns)
        picture, boxes = capture(
            shown,
            (rows, columns),
            theme=chance.choice(list(THEMES)),
            size=chance.choice([(1366, 768), (1920, 1080)]),
            thumbnails=chance.choice([0, 5]),
            report=chance.random() < 0.3,
            jpeg=chance.choice([0, 0, 85]),
        )
        whole = saved(picture, folder / "capture.png")
        panes, as_one_picture = with_panes([whole]), verdict(whole)
        tally = tallies.setdefault(f"{rows} x {columns}", Counter())
        for pixels, box in zip(shown, boxes, strict=True):
            bare = verdict(saved(Image.fromarray(pixels), folder / "bare.png"))
            pane = next((one for one in panes if holds_centre(one, box)), None)
            in_pane = verdict(pane) if pane else "missed"
            tally.update(["panes", f"{bare} -> {in_pane}"])
            tally["same verdict"] += in_pane == bare
            tally["same, read whole"] += as_one_picture == bare
    for grid, tally in tallies.items():
        print(grid, dict(tally))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(int(sys.argv[1]) if sys.argv[1:] else 49, Path(temporary))
