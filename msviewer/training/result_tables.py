"""A table of results, for the terminal and the page alike."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from msviewer.methods.reading import VOTER_TITLES

_TITLES = {"f_score": "F-score", "auc": "AUC", **VOTER_TITLES}
_LINE_WIDTH = 110

Figure = Mapping[str, float | None] | float | None


@dataclass(frozen=True)
class Table:
    """The first cell of a row names it.

    Attributes:
        notes: paragraphs that follow the rows.
        sums_up: it is the one to read, so a page has it first.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    sums_up: bool = False

    def lines(self) -> Iterator[str]:
        """As plain text in columns."""
        yield self.title
        grid = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        for name, *cells in grid:
            padded = [cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True)]
            yield "  ".join(["", name.ljust(widths[0]), *padded]).rstrip()
        for note in self.notes:
            yield from textwrap.wrap(note, _LINE_WIDTH, initial_indent="- ", subsequent_indent="  ")


def title_of(key: str) -> str:
    """A key of the JSON, as a heading."""
    return _TITLES.get(key, key.replace("_", " ").capitalize())


def interval(figure: Figure, scale: int = 1, places: int = 2) -> str:
    """A share, with its interval if it has one."""
    if isinstance(figure, Mapping):
        value, low, high = (interval(figure[key], scale, places) for key in ("value", "low", "high"))
        return value if figure["low"] is None else f"{value} ({low}\N{EN DASH}{high})"
    return "n/a" if figure is None else f"{scale * figure:.{places}f}"


def percent(figure: Figure) -> str:
    """As `interval`, out of 100."""
    return interval(figure, scale=100, places=1)


def span(values: Sequence[float | None], layout: str) -> str:
    """Such as "22 to 39", each in the format `layout`; one number if the ends read the same."""
    known = [value for value in values if value is not None]
    if not known:
        return "n/a"
    least, most = format(min(known), layout), format(max(known), layout)
    return least if least == most else f"{least} to {most}"
