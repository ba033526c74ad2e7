"""The tables of docs/speed.md. Each line starts with its row's name, so a row can be replaced alone."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks.timing import ROOT


def line(name: str, cells: Sequence[str]) -> str:
    """One line of a table."""
    work, *figures = cells
    title = f"`{name}` {work}".strip()
    return f"| {' | '.join([title, *figures])} |"


def update(
    name: str,
    lines: list[str],
    tables: Mapping[str, Sequence[str]],
    machine: str,
    page: Path = ROOT / "docs" / "speed.md",
) -> None:
    """Put `lines` in place of the row's earlier ones. `tables` has the names in each table, in order."""
    text = page.read_text("utf-8")
    for table, names in tables.items():
        if name in names:
            old = _block(table).search(text)[0].splitlines()
            heading, body = old[:2], old[2:]
            body = [each for each in body if _name_in(each) != name and _name_in(each) in names] + lines
            body.sort(key=lambda each, names=names: names.index(_name_in(each)))
            text = _replaced(text, table, "\n".join(heading + body))
            page.write_text(_replaced(text, "machine", machine), "utf-8")


def _block(marker: str) -> re.Pattern:
    """What stands between `<!-- bench:marker -->` and the next `<!-- bench:end -->`."""
    return re.compile(rf"(?<=<!-- bench:{marker} -->\n\n).*?(?=\n\n<!-- bench:end -->)", re.DOTALL)


def _replaced(text: str, marker: str, block: str) -> str:
    return _block(marker).sub(lambda _: block, text)


def _name_in(table_line: str) -> str:
    return table_line.split("`")[1]
