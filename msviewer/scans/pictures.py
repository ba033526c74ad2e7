"""PNG, JPEG, TIFF and BMP pictures. They have no geometry: a picture's DPI says nothing of the patient."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageOps

from msviewer.progress import Progress, no_progress
from msviewer.scans import limits
from msviewer.scans.failures import ScanError, reading
from msviewer.scans.files import StoredFile
from msviewer.scans.panes import Box
from msviewer.scans.scan import Scan, ScanDetails
from msviewer.scans.series import IdentifyingRow, Series, TagRow
from msviewer.scans.values import luminance, make_finite

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_WHITE_IS_ZERO = 0
_REDUCED_COPY = 1  # the bit of a TIFF page's subfile type that marks a thumbnail


@dataclass(frozen=True, eq=False)
class PictureSeries(Series):
    """A picture, or the `pages` of one size in a TIFF."""

    file: StoredFile
    pages: tuple[int, ...]

    @property
    def files(self) -> tuple[StoredFile, ...]:
        return (self.file,)

    def load(self, progress: Progress = no_progress) -> Scan:
        return self._read(self.pages, progress)

    def _middle_slice(self) -> Scan:
        return self._read((self.pages[len(self.pages) // 2],), no_progress)

    def tags(self) -> list[TagRow]:
        with _opened(self.file) as picture:
            rows = [
                TagRow("", "Format", str(picture.format)),
                TagRow("", "Size", f"{picture.width} x {picture.height}"),
                TagRow("", "Mode", picture.mode),
            ]
            notes = [("", str(name), value) for name, value in picture.info.items()]
            notes += [
                (f"{tag:04X}", ExifTags.TAGS.get(tag, ""), value) for tag, value in picture.getexif().items()
            ]
        # Free text can hold anything, and exports do put names there.
        return rows + [
            (TagRow if isinstance(value, int | float) else IdentifyingRow)(tag, name, str(value)[:1000])
            for tag, name, value in notes
            if not isinstance(value, bytes)
        ]

    def _read(self, pages: tuple[int, ...], progress: Progress, box: Box | None = None) -> Scan:
        """The whole of each page, or the part in `box`."""
        slices: list[np.ndarray] = []
        coloured = False
        with _opened(self.file) as picture:
            for page in pages:
                progress(len(slices) / len(pages))
                picture.seek(page)
                is_turned = picture.getexif().get(ExifTags.Base.Orientation, 1) != 1
                shown = ImageOps.exif_transpose(picture) if is_turned else picture
                if box:
                    shown = shown.crop((box.left, box.top, box.right, box.bottom))
                grey, has_colour = _grey(shown)
                slices.append(grey)
                coloured |= has_colour
            # Pillow turns such a TIFF the right way round only up to 8 bits.
            photometric = getattr(picture, "tag_v2", {}).get(ExifTags.Base.PhotometricInterpretation)
            inverted = photometric == _WHITE_IS_ZERO and picture.mode not in ("1", "L")
            voxels = np.stack(slices, dtype=np.float32).T
        warnings = make_finite(voxels)
        progress(1.0)
        return Scan(
            voxels, None, self.source, self.name, warnings=warnings, inverted=inverted, coloured=coloured
        )


def list_picture(file: StoredFile) -> list[Series]:
    """One series; for a TIFF with several pages, one for each size of page."""
    pages: dict[tuple[int, int], list[int]] = {}
    with _opened(file) as picture:
        for page in range(getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1):
            picture.seek(page)
            if not (page and picture.getexif().get(ExifTags.Base.NewSubfileType, 0) & _REDUCED_COPY):
                pages.setdefault(picture.size, []).append(page)
    for size, alike in pages.items():
        limits.check_shape(file.label, (*size, len(alike)))
    return [
        PictureSeries(file.source, file.name, ScanDetails(), len(alike), file, tuple(alike))
        for alike in pages.values()
    ]


@contextmanager
def _opened(file: StoredFile) -> Iterator[Image.Image]:
    with reading(file.label, "the picture is cut short or cannot be decoded"), file.open() as stream:
        try:
            with Image.open(stream, formats=_FORMATS) as picture:
                yield picture
        except Image.DecompressionBombError as error:
            limit = limits.MAX_SLICE_PIXELS
            raise ScanError(
                f"{file.label} is too large: the limit for a picture is {limit:,} pixels."
            ) from error


def _grey(picture: Image.Image) -> tuple[np.ndarray, bool]:
    """(row, column) grey values as seen against black, and whether the picture has colour."""
    if picture.mode.startswith(("I", "F")) or picture.mode == "L":
        return np.asarray(picture), False
    if picture.has_transparency_data:
        rgba = picture.convert("RGBA")
        picture = Image.alpha_composite(Image.new("RGBA", rgba.size, "black"), rgba)
    if picture.mode not in ("RGB", "RGBA"):
        picture = picture.convert("RGB")
    red, green, blue = (np.asarray(picture.getchannel(name)) for name in "RGB")
    if np.array_equal(red, green) and np.array_equal(green, blue):
        return green, False
    return luminance(np.moveaxis(np.stack([red, green, blue]), 0, -1))
