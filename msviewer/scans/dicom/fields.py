"""Quick, tolerant access to a dataset's values: one that is absent, empty or malformed is just not there."""

import math
from collections.abc import MutableSequence, Sequence
from functools import cache, lru_cache
from typing import Any

from pydicom.charset import convert_encodings
from pydicom.datadict import dictionary_VR, tag_for_keyword
from pydicom.dataelem import RawDataElement
from pydicom.dataset import Dataset
from pydicom.tag import BaseTag
from pydicom.values import convert_value

_LONGEST_CACHED = 256


class Fields:
    """A dataset's elements, by keyword. Listing a folder spends most of its time here."""

    def __init__(self, elements: dict[int, Any], encodings: tuple[str, ...]) -> None:
        self._elements = elements
        self._encodings = encodings

    @classmethod
    def of(cls, dataset: Dataset) -> "Fields":
        return cls(_by_tag(dataset), _encodings(tuple(_as_sequence(dataset.original_character_set))))

    def __contains__(self, keyword: str) -> bool:
        return _entry(keyword)[0] in self._elements

    def values(self, keyword: str) -> Sequence[Any]:
        return self._values(*_entry(keyword))

    def text(self, keyword: str) -> str:
        values = self._values(*_entry(keyword))
        return "\\".join(map(str, values)).strip(" \0") if values else ""

    def numbers(self, keyword: str, count: int) -> tuple[float, ...] | None:
        numbers = as_numbers(self.values(keyword))
        return numbers if len(numbers) == count else None

    def number(self, keyword: str) -> float | None:
        values = self._values(*_entry(keyword))
        numbers = as_numbers(values) if values else ()
        return numbers[0] if numbers else None

    def private(self, group: int, creator: str, element: int, vr: str) -> Sequence[Any]:
        """The values of element (group, xx`element`), in whichever block xx `creator` has reserved."""
        first = group << 16 | 0x1000 | element
        for tag in filter(self._elements.__contains__, range(first, first + 0x1000, 0x100)):
            owner = self._values(group << 16 | tag >> 8 & 0xFF, "LO")
            if owner and str(owner[0]).upper() == creator.upper():
                return self._values(tag, vr)
        return ()

    def inner(self, item: Dataset) -> "Fields":
        """The fields of an item of one of these sequences."""
        return Fields(_by_tag(item), self._encodings)

    def overlaid(self, item: Dataset, macros: tuple[str, ...]) -> "Fields":
        """These fields, with the contents of a functional group's `macros` lifted up over them."""
        elements = dict(self._elements)
        group = self.inner(item)
        for macro in macros:
            for content in group.values(macro)[:1]:
                elements.update(_by_tag(content))
        return Fields(elements, self._encodings)

    def _values(self, tag: int, vr: str) -> Sequence[Any]:
        element = self._elements.get(tag)
        if element is None or element.value is None:
            return ()
        if not element.is_raw:
            return _as_sequence(element.value)
        is_known = element.VR not in (None, "UN")
        vr = element.VR if is_known else vr
        convert = _convert_cached if len(element.value) <= _LONGEST_CACHED else _convert
        # What was stored as "unknown" is implicit and little endian, whatever the file's own syntax.
        return convert(
            vr, element.value, not is_known, element.is_little_endian or not is_known, self._encodings
        )


def as_numbers(values: Sequence[Any]) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, values))
    except (TypeError, ValueError):
        return ()
    return numbers if all(map(math.isfinite, numbers)) else ()


def _by_tag(dataset: Dataset) -> dict[int, Any]:
    return dict(zip(map(int, dataset.keys()), dataset.values(), strict=True))


@lru_cache(maxsize=16)
def _encodings(character_sets: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(convert_encodings(list(character_sets) or None))


@cache
def _entry(keyword: str) -> tuple[int, str]:
    tag = tag_for_keyword(keyword)
    assert tag is not None, keyword
    return tag, dictionary_VR(tag)[:2]  # of "US or SS", the first


def _as_sequence(value: Any) -> Sequence[Any]:
    if isinstance(value, MutableSequence | list | tuple):
        return tuple(value)
    return () if value is None or value == "" else (value,)


def _convert(vr: str, data: bytes, implicit: bool, little: bool, encodings: tuple[str, ...]) -> Sequence[Any]:
    if vr in ("DS", "IS"):  # some exporters write the decimal comma of their locale
        return as_numbers(data.rstrip(b" \0").replace(b",", b".").split(b"\\"))
    if vr == "UI":
        return _as_sequence(data.decode("latin-1").strip(" \0"))
    raw = RawDataElement(BaseTag(0), vr, len(data), data, 0, implicit, little)
    try:
        return _as_sequence(convert_value(vr, raw, list(encodings)))
    except Exception:
        if vr == "SQ":  # frames without their functional groups would lose their scale or place
            raise
        return ()


# The files of a series repeat nearly all of their values.
_convert_cached = lru_cache(maxsize=1024)(_convert)
