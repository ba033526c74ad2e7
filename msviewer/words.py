"""Wording that the window and the reports share."""

UNKNOWN = "\N{EN DASH}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
