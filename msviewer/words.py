"""Wording that the window and the reports share."""

import sys
from collections.abc import Sequence
from datetime import date

CTRL = "Cmd" if sys.platform == "darwin" else "Ctrl"
"""The key that Qt calls Ctrl, as the keyboard has it."""
UNKNOWN = "\N{EN DASH}"
_DAYS_IN_A_MONTH = 365.25 / 12


def counted(count: int, noun: str, plural: str = "") -> str:
    """Such as "1 lesion" and "1,200 lesions". `plural` is for a noun that does not just take an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def interval(earlier: str, later: str) -> str:
    """Between two YYYY-MM-DD dates, such as "12 days" or "2 years 3 months"; empty unless both are known."""
    try:
        days = (date.fromisoformat(later) - date.fromisoformat(earlier)).days
    except ValueError:
        return ""
    if days < 2 * _DAYS_IN_A_MONTH:
        return counted(days, "day") if days > 0 else ""
    years, months = divmod(round(days / _DAYS_IN_A_MONTH), 12)
    return " ".join(counted(count, unit) for count, unit in ((years, "year"), (months, "month")) if count)


def millilitres(volume_mm3: float | None) -> str:
    """Such as "0.25 ml"."""
    if volume_mm3 is None:
        return UNKNOWN
    return f"{volume_mm3 / 1000:.2f} ml" if volume_mm3 >= 5 else "under 0.01 ml"
