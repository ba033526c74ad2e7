"""The command line. Each command's module is imported only when it is called."""

import difflib
import os
import pkgutil
import sys
from collections.abc import Callable

import click

from msviewer.cli.console import print_any_text
from msviewer.imports import import_nibabel_alone, remove_qt_import_hook, without_collections

_COMMANDS = {
    "open": "msviewer.cli:open_window",
    "classify": "msviewer.cli.classify:classify",
    "analyze": "msviewer.cli.analyze:analyze",
    "compare": "msviewer.cli.compare:compare",
    "timeline": "msviewer.cli.timeline:timeline",
    "worklist": "msviewer.cli.worklist:worklist",
    "pacs": "msviewer.cli.pacs:pacs",
    "train": "msviewer.cli.train:train",
    "evaluate": "msviewer.cli.evaluate:evaluate",
}


class _Commands(click.Group):
    """Takes arguments that name no command for paths to open."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return pkgutil.resolve_name(_COMMANDS[cmd_name]) if cmd_name in _COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first not in (*_COMMANDS, "-h", "--help", "--version"):
            meant = difflib.get_close_matches(first, _COMMANDS, 1, 0.8)
            if meant and not os.path.exists(first):  # noqa: PTH110 (Path.exists can raise)
                ctx.fail(f"There is no command or file {first!r}. Did you mean {meant[0]!r}?")
            args = ["open", *args]
        return super().parse_args(ctx, args)


@click.group(
    cls=_Commands,
    subcommand_metavar="[PATH]... | --sample | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="msviewer")
def main() -> None:
    """Review brain MRI for multiple sclerosis lesions. For research use, not for diagnosis.

    With no command it opens the window, on any PATHs: DICOM, NIfTI, pictures, or folders of them.
    """
    print_any_text()


@click.command("open")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--sample", is_flag=True, help="Open the bundled simulated scan.")
@click.pass_context
def open_window(context: click.Context, paths: tuple[str, ...], sample: bool) -> None:
    """Open the window; the default command."""
    if sample:
        from msviewer.bundled import SAMPLE_SCAN

        paths = (*paths, str(SAMPLE_SCAN))
    if _has_display():
        context.exit(import_window(for_scans=bool(paths))(list(paths)))
    if not paths:
        raise click.ClickException(
            "There is no display to open the window on. Name a scan, or pass --sample, to print its votes."
        )
    from msviewer.cli.classify import classify

    click.echo("There is no display to open the window on, so here are the votes.", err=True)
    context.invoke(classify, paths=paths)


def import_window(for_scans: bool) -> Callable[[list[str]], int]:
    """What runs the window, with what it needs at once if it is to open scans."""
    with without_collections():
        if for_scans:
            import_nibabel_alone()
        import PySide6.QtCore  # noqa: F401

        remove_qt_import_hook()
        from msviewer.ui.app import run
    return run


def _has_display() -> bool:
    """Asked before Qt is, because Qt ends the process where there is none."""
    if sys.platform in ("win32", "darwin") or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        return True
    return not os.environ.get("QT_QPA_PLATFORM", "xcb").startswith(("xcb", "wayland"))
