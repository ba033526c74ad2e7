"""A DICOM file's dataset up to its pixels, and the way back to it from a slice."""

import io
import logging
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate
from types import SimpleNamespace
from typing import BinaryIO, NamedTuple, cast

from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.filereader import read_dataset

from msviewer.scans import limits
from msviewer.scans.dicom.fields import Fields
from msviewer.scans.failures import ScanError, reading
from msviewer.scans.files import GZIP_MAGIC, StoredFile

# pydicom logs the header values that it dislikes, names among them.
logging.getLogger("pydicom").propagate = False

UNDEFINED_LENGTH = 0xFFFFFFFF
DAMAGED_HEADER = "its DICOM header is cut short or cannot be read"
_PIXEL_KEYWORDS = {0x7FE00008: "FloatPixelData", 0x7FE00009: "DoubleFloatPixelData", 0x7FE00010: "PixelData"}
_BLANK_ELEMENT = bytes(8)
_USUAL_HEADER_BYTES = 32768


@dataclass(frozen=True, slots=True)
class SourceImage:
    """The DICOM image that one slice of a scan came from.

    Attributes:
        frame_number: counted from 1, in a multi-frame image; else None.
        tile: counted from 0, where the image is a mosaic of many slices; else None.
        series_uid, study_uid: this image's own, which differ from its scan's if that came in parts.
    """

    file: StoredFile
    sop_class_uid: str
    sop_instance_uid: str
    frame_number: int | None = None
    tile: int | None = None
    series_uid: str = ""
    study_uid: str = ""

    def header(self) -> Dataset:
        """The image's dataset without its pixels, read afresh. Raises `ScanError` if the file has changed."""
        with reading(self.file.label, DAMAGED_HEADER), opened(self.file) as body:
            dataset = read_header(body)[0]
            dataset.file_meta = FileMetaDataset(body.meta)
            return dataset


class Body(NamedTuple):
    """A file's elements after its meta information, unpacked, with `stream` at the first."""

    stream: BinaryIO
    size: int
    meta: Dataset
    syntax: str  # as stated; may be empty
    was_packed: bool  # so that places in `stream` are not those in the file


class PixelElement(NamedTuple):
    """Where a file keeps its pixels."""

    keyword: str
    vr: str
    offset: int  # of the value, in the body's stream
    length: int


@contextmanager
def opened(file: StoredFile) -> Iterator[Body]:
    """The steps of `pydicom.dcmread`, taken singly because that inflates and allocates without bound."""
    with file.open() as stored:
        stream, size = stored, file.size
        head = stream.read(132)
        if head.startswith(GZIP_MAGIC) and not head.endswith(b"DICM"):
            stream.seek(0)
            stream, size = _inflated(stream, 16 + zlib.MAX_WBITS, file.label)
            head = stream.read(132)
        if head[128:] != b"DICM":
            stream.seek(0)
        meta = read_dataset(_guarded(stream), False, True, stop_when=lambda tag, *_: tag >> 16 != 2)
        syntax = Fields.of(meta).text("TransferSyntaxUID")
        if syntax == uid.DeflatedExplicitVRLittleEndian:
            stream, size = _inflated(stream, -zlib.MAX_WBITS, file.label)
        yield Body(stream, size, meta, syntax, was_packed=stream is not stored)


def read_header(body: Body) -> tuple[Dataset, PixelElement | None]:
    """The elements before the pixels, or before where the file breaks off; and where they are."""
    start = body.stream.tell()
    if not body.was_packed:
        # Most headers are short, and are parsed sooner from memory, where they also need no guard.
        body.stream.seek(0)
        head = io.BytesIO(body.stream.read(_USUAL_HEADER_BYTES))
        head.seek(start)
        with suppress(Exception):  # such as a sequence that goes on past `head`
            dataset, element = _read_until_pixels(body, head)
            if element:
                return dataset, element
        body.stream.seek(start)
    return _read_until_pixels(body, _guarded(body.stream))


def _read_until_pixels(body: Body, stream: BinaryIO) -> tuple[Dataset, PixelElement | None]:
    found: list[tuple[str, str | None, int]] = []
    longest = min(body.size, limits.MAX_ELEMENT_BYTES)

    def stop(tag: int, vr: str | None, length: int) -> bool:
        if tag >> 16 == 0x7FE0 and int(tag) in _PIXEL_KEYWORDS:
            found.append((_PIXEL_KEYWORDS[int(tag)], vr, length))
            return True
        return longest < length != UNDEFINED_LENGTH or not (tag or length)

    start = stream.tell()
    first_group = stream.read(2)
    stream.seek(start)
    is_big_endian = body.syntax == uid.ExplicitVRBigEndian if body.syntax else first_group == b"\0\x08"
    # Whether the VRs are implicit, pydicom sees for itself.
    is_implicit = body.syntax == uid.ImplicitVRLittleEndian
    dataset = read_dataset(stream, is_implicit, not is_big_endian, stop_when=stop)
    if not found:
        return dataset, None
    keyword, vr, length = found[-1]
    return dataset, PixelElement(keyword, vr or "OW", stream.tell() + (12 if vr else 8), length)


def _guarded(stream: BinaryIO) -> BinaryIO:
    """Refuses a huge element, and the zeros of an unfinished copy, which would parse as endless elements."""
    blanks = 0

    def read(count: int) -> bytes:
        nonlocal blanks
        if count > limits.MAX_ELEMENT_BYTES:
            raise ValueError("an element is too long")
        data = stream.read(count)
        if count == len(_BLANK_ELEMENT):
            blanks = blanks + 1 if data == _BLANK_ELEMENT else 0
            if blanks > 16:
                raise ValueError("the header runs into zeros")
        return data

    return cast(BinaryIO, SimpleNamespace(read=read, seek=stream.seek, tell=stream.tell))


def _inflated(stream: BinaryIO, wbits: int, label: str) -> tuple[BinaryIO, int]:
    """The rest of `stream` in memory, and its size, which is counted first with nothing kept."""
    start = stream.tell()

    def chunks() -> Iterator[bytes]:
        stream.seek(start)
        inflater = zlib.decompressobj(wbits)
        while not inflater.eof and (packed := stream.read(16384)):
            yield inflater.decompress(packed)

    limit = limits.MAX_INFLATED_BYTES
    if any(size > limit for size in accumulate(map(len, chunks()))):
        raise ScanError(f"{label} is too large: it unpacks past the limit of {limit / 1e6:g} MB.")
    data = b"".join(chunks())
    return io.BytesIO(data), len(data)
