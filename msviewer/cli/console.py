"""What the commands print: messages, refusals and progress."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from msviewer.progress import Progress


def print_any_text() -> None:
    """Have the console escape what its encoding lacks, such as a name in another script, and not fail.

    A program that Windows starts without a console has no streams at all, and libraries print to them anyway.
    """
    sys.stdout = sys.stdout or open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115, PTH123
    sys.stderr = sys.stderr or sys.stdout
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def plain(text: str) -> str:
    """Text from a file or its name, without characters that a terminal would obey."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def report(kind: str, message: str) -> None:
    """One line on stderr. `kind` is "Error", "Warning" or "Note"."""
    click.echo(f"{kind}: {plain(message)}", err=True)


@contextmanager
def refusing(*kinds: type[Exception]) -> Iterator[None]:
    """End the command with the sentence of such an error, in place of a traceback."""
    try:
        yield
    except kinds as error:
        raise click.ClickException(plain(str(error))) from error


@contextmanager
def progress_bars() -> Iterator[Callable[[str], Progress]]:
    """A function that starts a named stage: a bar on a terminal, and one line elsewhere."""
    from tqdm import tqdm

    with ExitStack() as current:

        def stage(title: str) -> Progress:
            current.close()
            layout = "{desc}: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
            bar = current.enter_context(tqdm(desc=title, total=1000, bar_format=layout, disable=None))
            if bar.disable:
                click.echo(f"{title}...", err=True)
            return lambda share: bar.update(max(0, round(1000 * share) - bar.n))

        yield stage
