"""Enhancement on the public scans: planted in two of the experts' lesions, and as the real scans show it.

python -m benchmarks.enhancement [--model FOLDER] [PATIENT...]
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import ndimage

from msviewer import open_scans
from msviewer.anatomy.segmentation import Segmenter
from msviewer.lesions.findings import Findings
from msviewer.lesions.measure import LEAST_LESION_MM3, Ruler, connected
from msviewer.lesions.survey import survey
from msviewer.scans.stack import SliceStack
from msviewer.studies import Role
from msviewer.studies.t1_series import T1Claim
from msviewer.t1.assessment import assess
from msviewer.t1.signs import T1Signs
from tests.t1.planting import planted

SCANS = Path(__file__).resolve().parents[2] / "shared" / "scans"
ROLES = {"t1": Role.T1, "t1post": Role.T1_AFTER_CONTRAST}
TRIALS = 3
SMALL_MM3 = 30


def stack_at(path):
    return SliceStack.of(open_scans(path)[0])


def experts_findings(folder, flair, segmenter):
    """The experts' outlines with the model's anatomy, so that no figure depends on what the model finds."""
    anatomy = survey(flair, segmenter=segmenter).anatomy
    ruler = Ruler(flair, anatomy)
    labels = connected(flair.from_scan_grid(open_scans(folder / "lesions.nii.gz")[0].voxels) > 0)
    is_large = np.bincount(labels.ravel()) * ruler.voxel_mm3 >= LEAST_LESION_MM3
    labels = connected(is_large[labels] & (labels > 0))
    boxes = enumerate(ndimage.find_objects(labels), start=1)
    lesions = tuple(ruler.lesion(number, box, labels[box] == number, {}, {}) for number, box in boxes)
    return Findings(labels, anatomy, lesions, ())


def told(flair, findings, scans):
    """The lesions with their signs, from T1 `scans` by their names in `ROLES`."""
    found = assess(flair, findings, [(stack, T1Claim(ROLES[name], True)) for name, stack in scans.items()])
    signs = T1Signs(found.enhancement, found.darkness)
    return [
        signs.told_of(lesion, box, findings.labels[box] == lesion.id, flair.spacing_mm)
        for lesion, box in zip(findings.lesions, ndimage.find_objects(findings.labels), strict=True)
    ]


def measure(folder, segmenter, counts):
    scans = {name: stack_at(path) for name in ROLES if (path := folder / f"{name}.nii.gz").exists()}
    flair = stack_at(folder / "flair.nii.gz")
    findings = experts_findings(folder, flair, segmenter)
    real = told(flair, findings, scans)
    already = {lesion.id for lesion in real if lesion.enhancing}
    print(f"{folder.name}: {len(real)} lesions, enhancing {sorted(already)}", flush=True)
    if "t1" not in scans:
        return
    slices = "thin" if flair.spacing_mm[0] < 2 else "thick"
    for trial in range(TRIALS):
        random = np.random.default_rng([trial, *folder.name.encode()])
        chosen = random.choice([lesion.id for lesion in real if lesion.id not in already], 2, replace=False)
        after = planted(scans.get("t1post", scans["t1"]), np.isin(findings.labels, chosen), random)
        for kind, given in {"pair": {"t1": scans["t1"], "t1post": after}, "alone": {"t1post": after}}.items():
            for lesion in told(flair, findings, given):
                if lesion.id in chosen:
                    group = "planted, small" if lesion.volume_mm3 < SMALL_MM3 else "planted"
                else:
                    group = "enhancing before" if lesion.id in already else "others"
                counts[slices, kind, group, str(lesion.enhancing)] += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patients", nargs="*")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    segmenter = Segmenter((arguments.model / "anatomy.onnx").read_bytes()) if arguments.model else None
    counts = Counter()
    for name in arguments.patients or sorted({path.parent.name for path in SCANS.glob("*/t1*")}):
        measure(SCANS / name, segmenter, counts)
    for key, count in sorted(counts.items()):
        print(*key, count, sep="\t")


if __name__ == "__main__":
    main()
