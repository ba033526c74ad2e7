"""What lies among scans and is none: masks, and the pictures that come with a disc's viewer."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from msviewer.scans import ScanError, Series
from msviewer.scans.pictures import PictureSeries
from msviewer.studies import Role, Study, role_of, studies_of
from msviewer.studies.study import is_dicom

_DISC_FILE = re.compile(r"dicomdir|autorun\.inf|.*\.(html?|exe|app|jar)", re.IGNORECASE)


def only_study(series: Sequence[Series], path: str) -> Study:
    """The one study among the `series` at `path`, where masks and pictures beside a volume do not count.

    Raises `ScanError` if there are several.
    """
    studies = scan_studies(series)
    if len(studies) > 1:
        raise ScanError(f"{path} holds {len(studies)} scans or studies: name the one that is meant.")
    return studies[0]


def scan_studies(series: Sequence[Series]) -> list[Study]:
    """The studies among `series`, where masks and pictures beside a volume do not count."""
    images = [one for one in series if not isinstance(one, PictureSeries)] or list(series)
    if len(images) > 1:  # a mask that is named as one joins its study, and is listed as passed over
        images = [one for one in images if role_of(one) is Role.MASK or not is_mask(one)] or images
    studies = studies_of(images)
    return [study for study in studies if study.is_volume] or studies


def is_mask(series: Series) -> bool:
    """Whether a file holds a mask, by its values."""
    with suppress(Exception):  # What fails here fails again when the file is analysed, and is said then.
        if not is_dicom(series) and series.is_mask():
            # A blank image is an empty mask only if it is called one.
            return role_of(series) is Role.MASK or bool(np.ptp(series.load().voxels))
    return False


def disc_pictures(series: Sequence[Series], paths: Iterable[str]) -> set[Series]:
    """The logos, icons and web pictures that lie beside DICOM on a disc, in a copy of one, or in a zip.

    `paths` are those that were listed. A picture that is named there is meant, and so is none of these.
    """
    named = set(paths)
    discs = {Path(one.source) for one in series if is_dicom(one)}
    is_disc = cache(_is_disc_folder)
    pictures = (one for one in series if isinstance(one, PictureSeries) and one.source not in named)
    return {one for one in pictures if _on_a_disc(Path(one.source), discs, is_disc)}


def _on_a_disc(picture: Path, discs: set[Path], is_disc: Callable[[Path], bool]) -> bool:
    for depth, folder in enumerate(picture.parents, start=1):
        if folder in discs:
            return any(map(is_disc, picture.parents[:depth]))
    return False


def _is_disc_folder(folder: Path) -> bool:
    with suppress(OSError):
        return folder.is_file() or any(map(_DISC_FILE.fullmatch, os.listdir(folder)))  # noqa: PTH208
    return False
