"""The bundled sample, resampled to the grids that scanners commonly give."""

from pathlib import Path

import nibabel
import numpy as np

from msviewer.bundled import SAMPLE_SCAN

GRIDS = {
    "thick": ((256, 256, 20), (0.9, 0.9, 6.5)),
    "fine": ((512, 512, 24), (0.45, 0.45, 5.0)),
    "volume": ((256, 256, 176), (1.0, 1.0, 1.0)),
    "slab": ((256, 256, 5), (0.9, 0.9, 6.5)),
}
"""Voxels, and their sizes in millimetres."""


def scan_file(scratch: Path, grid: str, number: int = 0) -> Path:
    """A NIfTI file of the head on one of `GRIDS`. Each `number` has noise of its own."""
    path = scratch / "scans" / f"{grid}-{number}.nii.gz"
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        sample, (shape, sizes) = nibabel.load(SAMPLE_SCAN), GRIDS[grid]
        voxels, to_sample = np.asarray(sample.dataobj, np.float32), np.eye(4)
        for axis, step in enumerate(np.divide(sizes, sample.header.get_zooms())):
            first = (sample.shape[axis] - 1 - step * (shape[axis] - 1)) / 2
            to_sample[axis, [axis, 3]] = step, first
            places = first + step * np.arange(shape[axis])
            weights = np.maximum(1 - abs(np.arange(sample.shape[axis])[:, None] - places), 0)
            voxels = np.tensordot(voxels, weights.astype(np.float32), (0, 0))  # moves the axis to the end
        noise = np.random.default_rng(number).standard_normal(shape, np.float32) * 0.005 * voxels.max()
        image = nibabel.Nifti1Image(abs(voxels + noise).astype(np.int16), sample.affine @ to_sample)
        image.header.set_xyzt_units("mm")
        nibabel.save(image, path)
    return path
