"""The values of an anatomy map, and the structures that they make up."""

from collections.abc import Iterable, Mapping
from enum import IntEnum

import numpy as np


class Structure(IntEnum):
    """The values of an anatomy map. All but `OUTSIDE` lie within the skull.

    A lesion has the value of the tissue that it lies in.
    """

    OUTSIDE = 0
    WHITE_MATTER = 1
    CORTEX = 2
    LATERAL_VENTRICLES = 3
    CEREBELLUM = 4
    BRAINSTEM = 5
    DEEP_GREY_MATTER = 6
    CORPUS_CALLOSUM = 7
    CHOROID_PLEXUS = 8
    MIDLINE_VENTRICLES = 9  # the third and the fourth
    CSF = 10


LATERAL_VENTRICLES = (Structure.LATERAL_VENTRICLES, Structure.CHOROID_PLEXUS)
INFRATENTORIAL = (Structure.CEREBELLUM, Structure.BRAINSTEM)
CEREBRUM = (Structure.WHITE_MATTER, Structure.CORTEX, Structure.DEEP_GREY_MATTER, Structure.CORPUS_CALLOSUM)
BRAIN_TISSUE = (*CEREBRUM, *INFRATENTORIAL)

Legend = Mapping[str, tuple[Structure, ...]]
"""From a structure's name to its values in an anatomy map."""

LEGEND: Legend = {
    "white matter": (Structure.WHITE_MATTER,),
    "corpus callosum": (Structure.CORPUS_CALLOSUM,),
    "cortex": (Structure.CORTEX,),
    "deep grey matter": (Structure.DEEP_GREY_MATTER,),
    "brainstem": (Structure.BRAINSTEM,),
    "cerebellum": (Structure.CEREBELLUM,),
    "lateral ventricles": LATERAL_VENTRICLES,
    "choroid plexus": (Structure.CHOROID_PLEXUS,),
    "third and fourth ventricles": (Structure.MIDLINE_VENTRICLES,),
    "CSF": (Structure.CSF,),
}
"""The lateral ventricles include their plexus, as they do when an expert outlines them."""

COARSE_LEGEND: Legend = {
    "rest of the cerebrum": (Structure.WHITE_MATTER,),
    "cortex": (Structure.CORTEX,),
    "lateral ventricles": (Structure.LATERAL_VENTRICLES,),
    "cerebellum and brainstem": (Structure.CEREBELLUM,),
}
"""All that a model folder of format 1 tells apart."""


def mask_of(labels: np.ndarray, values: Iterable[int]) -> np.ndarray:
    """Where a uint8 map holds one of `values`. Many times faster than `numpy.isin` or a table."""
    mask = np.zeros(labels.shape, bool)
    for value in values:
        mask |= labels == int(value)
    return mask


def volumes_ml(anatomy: np.ndarray, legend: Legend, voxel_mm3: float) -> dict[str, float]:
    """The volume of each of the legend's structures."""
    counts = sum(np.bincount(plane.ravel(), minlength=len(Structure)) for plane in anatomy)
    return {name: float(np.take(counts, values).sum() * voxel_mm3 / 1000) for name, values in legend.items()}
