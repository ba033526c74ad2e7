"""A DICOM file's dataset up to its pixels, and the way back to it from a slice."""

import io
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

from pydicom import filereader, uid
from pydicom.dataset import Dataset, FileMetaDataset

from msviewer.scans import limits
from msviewer.scans.failures import reading
from msviewer.scans.files import StoredFile
from msviewer.scans.scan import ScanError

# pydicom logs the header values that it dislikes, names among them.
logging.getLogger("pydicom").propagate = False

UNDEFINED_LENGTH = 0xFFFFFFFF
DAMAGED_HEADER = "its DICOM header is cut short or cannot be read"
_PIXEL_KEYWORDS = {0x7FE00008: "FloatPixelData", 0x7FE00009: "DoubleFloatPixelData", 0x7FE00010: "PixelData"}
_DEFLATED = uid.DeflatedExplicitVRLittleEndian.encode()


@dataclass(frozen=True, slots=True)
class SourceImage:
    """The DICOM image that one slice of a scan came from.

    Attributes:
        frame_number: counted from 1, in a multi-frame image; else None.
        tile: counted from 0, where the image is a mosaic of many slices; else None.
    """

    file: StoredFile
    sop_class_uid: str
    sop_instance_uid: str
    frame_number: int | None = None
    tile: int | None = None

    def header(self) -> Dataset:
        """The image's dataset without its pixels, read afresh. Raises `ScanError` if the file has changed."""
        with reading(self.file.label, DAMAGED_HEADER), opened(self.file) as body:
            return read_header(body)[0]


class Body(NamedTuple):
    """A file's elements, inflated if need be, in which case its meta information has been read already."""

    stream: BinaryIO
    size: int
    meta: FileMetaDataset | None = None


class PixelElement(NamedTuple):
    keyword: str
    vr: str
    offset: int  # of the value, in the body
    length: int


@contextmanager
def opened(file: StoredFile) -> Iterator[Body]:
    with file.open() as stream:
        maybe_deflated = _DEFLATED in stream.read(1024)
        stream.seek(0)
        if maybe_deflated:
            filereader.read_preamble(stream, force=True)
            meta = filereader.read_dataset(stream, False, True, stop_when=lambda tag, *_: tag >> 16 != 2)
            if meta.get("TransferSyntaxUID") == uid.DeflatedExplicitVRLittleEndian:
                # pydicom would inflate without bound; the size is counted first, keeping nothing.
                start, size = stream.tell(), 0
                for chunk in _inflate(stream):
                    size += len(chunk)
                    if size > limits.MAX_INFLATED_BYTES:
                        limit = limits.MAX_INFLATED_BYTES // 10**6
                        raise ScanError(
                            f"{file.label} is too large: it unpacks past the limit of {limit} MB."
                        )
                stream.seek(start)
                yield Body(io.BytesIO(b"".join(_inflate(stream))), size, FileMetaDataset(meta))
                return
            stream.seek(0)
        yield Body(stream, file.size)


def read_header(body: Body) -> tuple[Dataset, PixelElement | None]:
    """The elements before the pixels, or before the point where the file is cut; and where the pixels are."""
    found: list[tuple[str, str | None, int]] = []

    def stop(tag: int, vr: str | None, length: int) -> bool:
        if tag >> 16 == 0x7FE0 and int(tag) in _PIXEL_KEYWORDS:
            found.append((_PIXEL_KEYWORDS[int(tag)], vr, length))
            return True
        return body.size < length != UNDEFINED_LENGTH

    dataset: Dataset
    if body.meta is None:
        dataset = filereader.read_partial(body.stream, stop, force=True)
    else:
        dataset = filereader.read_dataset(body.stream, False, True, stop_when=stop)
        dataset.file_meta = body.meta
    if not found:
        return dataset, None
    keyword, vr, length = found[-1]
    return dataset, PixelElement(keyword, vr or "OW", body.stream.tell() + (12 if vr else 8), length)


def _inflate(stream: BinaryIO) -> Iterator[bytes]:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    while not inflater.eof and (packed := stream.read(16384)):
        yield inflater.decompress(packed)
