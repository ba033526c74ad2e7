"""How well each overlay tells lesion from normal white matter: python benchmarks/overlays.py ../shared/scans

A figure is the area under the ROC curve over the pixels of a few slices of a FLAIR scan, averaged within
each patient and then over patients. The maps are made as the window makes them, but without the lesion
finder, so that they know nothing of any lesion. A lesion pixel that the mask hides counts as normal.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy import ndimage
from sklearn.metrics import roc_auc_score

from msviewer import open_scans
from msviewer.features.overlays import TEXTURE_MAPS, WAVELET, Overlay
from msviewer.features.white_matter import NormalWhiteMatter
from msviewer.imaging.windowing import Presets
from msviewer.lesions.survey import survey
from msviewer.scans.stack import SliceStack

_SLICES = 6
_HALO_PIXELS = 2  # the experts' outlines are no surer than this
_OVERLAYS = {kind.title: Overlay(name) for name, kind in TEXTURE_MAPS.items() if name != WAVELET} | {
    f"Wavelet energy, level {level}": Overlay(WAVELET, level=level) for level in (1, 2, 3, 4)
}


def scores_of(flair: Path, lesions: Path) -> dict[str, tuple[float, float, float]]:
    """By map: lesion against normal white matter, against all other brain, and that without the levelling."""
    stack, truth = (SliceStack.of(open_scans(path)[0]) for path in (flair, lesions))
    span = Presets.of(stack.pixels).wide.span
    white_matter = NormalWhiteMatter(stack, survey(stack).anatomy, None, span)
    with_lesions = np.flatnonzero(truth.pixels.any(axis=(1, 2)))
    slices = [part[len(part) // 2] for part in np.array_split(with_lesions, _SLICES) if len(part)]
    lesion = truth.pixels[slices] > 0
    clear = ~ndimage.maximum_filter(lesion, 2 * _HALO_PIXELS + 1, axes=(1, 2))
    normal = clear & np.stack([white_matter.normal(index) for index in slices])
    brain = clear & np.stack([white_matter.brain(index) for index in slices])

    def area(values: np.ndarray, others: np.ndarray) -> float:
        return roc_auc_score(lesion[lesion | others], np.nan_to_num(values[lesion | others]))

    signal = stack.pixels[slices]
    scores = {"The signal itself": (area(signal, normal), area(signal, brain), area(signal, brain))}
    for title, overlay in _OVERLAYS.items():
        shown = overlay.kind.sign * np.stack([white_matter.texture(overlay, index) for index in slices])
        plain = overlay.kind.sign * np.stack([overlay.map_of(pixels, span) for pixels in signal])
        scores[title] = area(shown, normal), area(shown, brain), area(plain, brain)
    return scores


def main(folder: Path) -> None:
    scans = defaultdict(lambda: defaultdict(list))
    with (folder / "scans.csv").open(encoding="utf-8") as table:
        for row in csv.DictReader(table):
            for title, scores in scores_of(folder / row["flair"], folder / row["lesions"]).items():
                scans[title][row["subject"]].append(scores)
    patients = {title: np.array([np.mean(each, 0) for each in by.values()]) for title, by in scans.items()}
    print("| Map | Against white matter | Worst to best | Against all brain | The same, unlevelled |")
    print("| --- " * 5 + "|")
    for title, scores in sorted(patients.items(), key=lambda each: -each[1][:, 0].mean()):
        white, brain, plain = scores.mean(axis=0)
        worst, best = scores[:, 0].min(), scores[:, 0].max()
        print(f"| {title} | {white:.3f} | {worst:.2f} to {best:.2f} | {brain:.2f} | {plain:.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
