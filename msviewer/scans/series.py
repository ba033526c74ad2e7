"""A scan that is known from its headers, and whose pixels are still on disk."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from msviewer.progress import Progress, no_progress
from msviewer.scans.files import StoredFile
from msviewer.scans.labels import holds_labels
from msviewer.scans.scan import Coverage, Scan, ScanDetails
from msviewer.scans.stack import SliceStack

PREVIEW_PIXELS = 128


class TagRow(NamedTuple):
    """One header field, as text."""

    tag: str
    name: str
    value: str

    @property
    def identifies_patient(self) -> bool:
        """Whether the value is to be hidden along with the patient's details."""
        return False


class IdentifyingRow(TagRow):
    """A field that says, or may say, who the patient is."""

    __slots__ = ()

    @property
    def identifies_patient(self) -> bool:
        return True


@dataclass(frozen=True, eq=False)
class Series(ABC):
    """One volume or picture that can be loaded. It holds no pixels, and each method may raise `ScanError`.

    Attributes:
        source: the path as given, for a file or a folder of DICOM; for NIfTI or a picture found in a folder,
            the file's path below it.
        slice_count: the length of the loaded scan's default `SliceStack`.
        coverage: what part of space it spans; None without geometry.
    """

    source: str
    name: str
    details: ScanDetails
    slice_count: int
    coverage: Coverage | None = field(default=None, kw_only=True)

    @property
    def sop_instance_uids(self) -> tuple[str, ...]:
        """The UIDs of its DICOM images in slice order, each once; empty for other formats."""
        return ()

    @property
    def files(self) -> tuple[StoredFile, ...]:
        """The files that it is read from; one may come several times."""
        return ()

    def is_mask(self) -> bool:
        """Whether it is a mask or label map. Of an image only one slice is read; a mask is read whole."""
        if not holds_labels(self._middle_slice().voxels):
            return False
        voxels = self.load().voxels
        return holds_labels(voxels[..., 0] if voxels.ndim == 4 else voxels)

    @abstractmethod
    def load(self, progress: Progress = no_progress) -> Scan:
        """Read the pixels, afresh on each call."""

    @abstractmethod
    def tags(self) -> list[TagRow]:
        """The header's fields; of the first image, for a DICOM series."""

    def preview(self) -> np.ndarray:
        """A middle slice for a thumbnail: (row, column) float32, at most 128 square pixels across.

        It is turned as on screen, and higher values are brighter, also for an inverted scan.
        """
        stack = SliceStack.of(self._middle_slice())
        image = stack.pixels[len(stack) // 2]
        extent = np.multiply(image.shape, stack.spacing_mm[1:] if stack.spacing_mm else 1.0)
        shape = np.maximum(1, np.rint(extent / extent.max() * min(PREVIEW_PIXELS, max(image.shape))))
        rows, columns = (
            ((np.arange(new) + 0.5) * old / new).astype(int)
            for new, old in zip(shape, image.shape, strict=True)
        )
        small = image[np.ix_(rows, columns)]
        return small.max() - small if stack.scan.inverted else small

    @abstractmethod
    def _middle_slice(self) -> Scan:
        """A scan of one slice, reading as little as the format allows."""


@dataclass(frozen=True)
class Listing:
    """What some paths hold: their series, a sentence for each bad file, and a count of non-images.

    `unreadable` are the files whose headers could not be read, each with its sentence. `refused` are the
    paths of the folders, links and zips that could not be entered, and of the first file of each DICOM series
    that is not listed, likewise.
    """

    series: tuple[Series, ...]
    problems: tuple[str, ...] = ()
    skipped: int = 0
    unreadable: tuple[tuple[StoredFile, str], ...] = ()
    refused: tuple[tuple[str, str], ...] = ()
