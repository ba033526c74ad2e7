"""Every key and menu item, in one table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence

from msviewer.ui import theme
from msviewer.ui.state.display import Layout

if TYPE_CHECKING:
    from msviewer.ui.window import MainWindow

HIDE_OVERLAYS_KEY = "Space"
GESTURES = {
    "Wheel": "Slice",
    "Left drag": "Window and level",
    "Click": "Choose a lesion",
    "Middle drag": "Pan",
    "Right drag": "Zoom",
    "Ctrl+wheel": "Zoom",
    "Shift+move": "Crosshair",
    "Double click": "Fill the window",
    f"Hold {HIDE_OVERLAYS_KEY}": "Hide every overlay",
}
IN_PLACE_OF_THE_MOUSE = {
    "Ctrl+arrow": "Move the crosshair; sort a table",
    "Ctrl+Shift+arrow": "Move it ten pixels",
    "Enter": "Press the tool there; let go",
}


@dataclass(frozen=True)
class Command:
    """One thing that the reader can ask for.

    Attributes:
        title: with `&` before the letter that picks it in its menu.
        is_on: for a command that is ticked or not.
        yields: its key is left to a list, slider or text field that has the focus.
        starts_group: a line is drawn above it in the menu.
        repeats: it runs again and again while its key is held.
    """

    name: str
    title: str
    keys: tuple[str, ...]
    run: Callable[["MainWindow"], object]
    is_on: Callable[["MainWindow"], bool] | None = None
    icon: str = ""
    yields: bool = False
    starts_group: bool = False
    needs_scan: bool = True
    can_run: Callable[["MainWindow"], bool] | None = None
    repeats: bool = True

    @property
    def plain_title(self) -> str:
        return self.title.replace("&", "").rstrip("…")

    @property
    def key_text(self) -> str:
        return (
            QKeySequence(self.keys[0]).toString(QKeySequence.SequenceFormat.NativeText) if self.keys else ""
        )


def _preset(key: str, name: str, title: str) -> Command:
    return Command(name, title, (key,), lambda w: w.session.use_preset(name), starts_group=key == "1")


def _switch(name: str, title: str, key: str, icon: str = "", starts_group: bool = False) -> Command:
    """Turns one field of `Display` on and off."""

    def is_on(window: "MainWindow") -> bool:
        return bool(getattr(window.session.display.value, name))

    def turn(window: "MainWindow") -> None:
        window.session.display.update(**{name: not is_on(window)})

    return Command(name, title, (key,), turn, is_on, icon, starts_group=starts_group)


def _tool(name: str, title: str, key: str, starts_group: bool = False) -> Command:
    return Command(
        name,
        title,
        (key,),
        lambda w: w.session.use_tool(name),
        lambda w: w.session.tool.value == name,
        name,
        starts_group=starts_group,
    )


def _layout(name: Layout, title: str, key: str) -> Command:
    return Command(
        name,
        title,
        (key,),
        lambda w: w.session.toggle_layout(name),
        lambda w: w.session.layout.value == name,
        name,
    )


def _comparing(mode: str, title: str, key: str) -> Command:
    return Command(
        mode,
        title,
        (key,),
        lambda w: w.session.follow_up.show_as(mode),
        lambda w: w.session.layout.value == "compare" and w.session.follow_up.mode.value == mode,
        can_run=lambda w: w.session.follow_up.active,
    )


def _pan(name: str, key: str, down: int, right: int) -> Command:
    def pan(window: "MainWindow") -> None:
        window.stage.active_viewport.nudge(down, right)

    return Command(f"pan_{name}", f"Pan {name}", (key,), pan, yields=True)


# fmt: off
MENUS: dict[str, tuple[Command, ...]] = {
    "&File": (
        Command("open_files", "&Open files…", ("Ctrl+O",), lambda w: w.errands.open_files(), icon="file",
                needs_scan=False),
        Command("open_folder", "Open a &folder…", ("Ctrl+Shift+O",), lambda w: w.errands.open_folder(),
                icon="folder", needs_scan=False),
        Command("open_sample", "Open the &simulated sample", (), lambda w: w.session.open_sample(),
                needs_scan=False),
        Command("report", "&Report and export…", ("Ctrl+P", "Ctrl+E"), lambda w: w.errands.report(),
                icon="report", starts_group=True),
        Command("copy", "Copy findings as &text", ("Ctrl+Shift+C",), lambda w: w.errands.copy_findings()),
        Command("mask", "Load a lesion &mask…", (), lambda w: w.errands.load_mask()),
        Command("stored", "Stored re&views…", (), lambda w: w.errands.list_stored(), needs_scan=False),
        Command("close", "&Close this scan", ("Ctrl+W",), lambda w: w.session.library.close_current(),
                starts_group=True),
        Command("close_all", "Close &all", ("Ctrl+Shift+W",), lambda w: w.session.library.close_all()),
        Command("quit", "&Quit", ("Ctrl+Q",), lambda w: w.close(), starts_group=True, needs_scan=False),
    ),
    "&Go": (
        Command("next_slice", "Next slice", ("Down",), lambda w: w.session.scroll(w.stage.active_pane, 1),
                yields=True),
        Command("previous_slice", "Previous slice", ("Up",),
                lambda w: w.session.scroll(w.stage.active_pane, -1), yields=True),
        Command("first_slice", "First slice", ("Home",), lambda w: w.stage.active_viewport.go_to(0),
                yields=True),
        Command("last_slice", "Last slice", ("End",), lambda w: w.stage.active_viewport.go_to_last(),
                yields=True),
        Command("next_flagged", "Next &flagged slice", ("F",),
                lambda w: w.session.inspection.go_to_flagged(1), starts_group=True),
        Command("previous_flagged", "Previous flagged slice", ("Shift+F",),
                lambda w: w.session.inspection.go_to_flagged(-1)),
        Command("next_lesion", "&Next lesion", ("N",), lambda w: w.session.worklist.step(1)),
        Command("previous_lesion", "&Previous lesion", ("P", "Shift+N"),
                lambda w: w.session.worklist.step(-1)),
        Command("next_scan", "Next scan", ("PgDown",), lambda w: w.session.library.step(1), yields=True,
                starts_group=True),
        Command("previous_scan", "Previous scan", ("PgUp",), lambda w: w.session.library.step(-1),
                yields=True),
        Command("next_frame", "Next time point", ("Right",), lambda w: w.session.library.step_frame(1),
                yields=True),
        Command("previous_frame", "Previous time point", ("Left",),
                lambda w: w.session.library.step_frame(-1), yields=True),
    ),
    "&Image": (
        _preset("1", "usual", "Usual window"),
        _preset("2", "lesions", "Narrow window, for lesions"),
        _preset("3", "wide", "Wide window"),
        _preset("4", "full", "Full range"),
        Command("invert", "&Invert", ("I",), lambda w: w.session.viewport.invert()),
        Command("zoom_in", "Zoom in", ("+", "="), lambda w: w.stage.active_viewport.zoom(1.25),
                starts_group=True),
        Command("zoom_out", "Zoom out", ("-",), lambda w: w.stage.active_viewport.zoom(0.8)),
        _pan("left", "Shift+Left", 0, -1),
        _pan("right", "Shift+Right", 0, 1),
        _pan("up", "Shift+Up", -1, 0),
        _pan("down", "Shift+Down", 1, 0),
        Command("reset", "&Reset window and zoom", ("0",), lambda w: w.session.reset_views(),
                icon="reset"),
    ),
    "&View": (
        _layout("planes", "&Three planes", "T"),
        _layout("sequences", "Other se&quences beside", "Q"),
        Command("enhance", "Original, &CLAHE or gamma", ("C",), lambda w: w.session.cycle_enhancement(),
                starts_group=True),
        Command("median", "&Median filter", ("M",), lambda w: w.session.toggle_median(),
                lambda w: w.session.display.value.enhancement.median_size > 1),
        Command("side_by_side", "Original &beside enhanced", ("B",),
                lambda w: w.session.toggle_side_by_side(), lambda w: w.session.shows_original, "beside"),
        _switch("outlines", "Lesion &outlines", "O", "outlines", starts_group=True),
        _switch("doubtful", "&Doubtful proposals", "D"),
        _switch("anatomy", "&Anatomy", "A", "anatomy"),
        Command("private", "&Hide patient details", ("H",), lambda w: w.session.toggle_private(),
                lambda w: w.session.private.value, "private", starts_group=True, needs_scan=False),
        Command("list", "&List of scans", ("L",), lambda w: w.toggle_list(), lambda w: w.shows_list),
        Command("fill", "&Fill the window", ("F11",), lambda w: w.stage.toggle_fill(),
                lambda w: w.stage.filling is not None),
        Command("reset_layout", "&Reset layout and settings", (), lambda w: w.reset_layout(),
                needs_scan=False),
    ),
    "&Review": (
        Command("accept", "&Accept", ("K",), lambda w: w.session.corrector.decide(True), repeats=False),
        Command("reject", "&Reject", ("X", "Del"), lambda w: w.session.corrector.decide(False),
                repeats=False),
        Command("location", "Change its &location", ("Shift+L",),
                lambda w: w.session.corrector.cycle_location()),
        Command("note", "Write a &note", ("F2",), lambda w: w.findings.write_note()),
        _tool("add", "Add a &missed lesion", "G", starts_group=True),
        _tool("brush", "&Brush", "S"),
        _tool("erase", "&Erase", "Shift+S"),
        Command("thinner", "Thinner brush", ("[",), lambda w: w.session.corrector.resize_brush(-1)),
        Command("wider", "Wider brush", ("]",), lambda w: w.session.corrector.resize_brush(1)),
        Command("undo", "&Undo", ("Ctrl+Z",), lambda w: w.session.corrector.undo(), icon="undo",
                starts_group=True, can_run=lambda w: bool((e := w.session.reviewer.editor) and e.undo_title)),
        Command("redo", "Re&do", ("Ctrl+Shift+Z", "Ctrl+Y"), lambda w: w.session.corrector.redo(),
                can_run=lambda w: bool((e := w.session.reviewer.editor) and e.redo_title)),
        Command("reviewed", "Mark as re&viewed", ("Ctrl+R",),
                lambda w: w.session.corrector.set_reviewed(not w.session.worklist.reviewed),
                lambda w: w.session.worklist.reviewed, starts_group=True, repeats=False),
    ),
    "&Compare": (
        Command("compare", "&Compare with the prior", ("V",), lambda w: w.session.follow_up.toggle(),
                lambda w: w.session.layout.value == "compare", "prior"),
        _comparing("flicker", "&Flicker", "J"),
        _comparing("subtraction", "&Subtraction", "Shift+J"),
        Command("end_comparison", "&Leave the prior out", (), lambda w: w.session.follow_up.dismiss(),
                starts_group=True, can_run=lambda w: w.session.follow_up.started),
    ),
    "&Tools": (
        _tool("window", "&Window and level", "W"),
        _tool("ruler", "R&uler", "U"),
        _tool("rectangle", "&Rectangle", "R"),
        _tool("ellipse", "&Ellipse", "E"),
        Command("leave", "&Leave the tool, clear marks", ("Esc",), lambda w: w.leave(), needs_scan=False),
        Command("why", "Wh&y these votes", ("Y",), lambda w: w.findings.toggle_why(), starts_group=True),
        Command("tags", "Search the &tags", ("Ctrl+F",), lambda w: w.findings.search_tags()),
        Command("stop", "&Stop or resume the work", ("Ctrl+.",), lambda w: w.session.stop_or_resume(),
                needs_scan=False),
        Command("model", "Open a &model's folder…", (), lambda w: w.errands.open_model(), starts_group=True,
                needs_scan=False),
        Command("close_models", "&Close your models", (), lambda w: w.session.opinions.close_own(),
                needs_scan=False),
        Command("weights", "Get &VGG16's weights…", (), lambda w: w.errands.get_weights(), needs_scan=False),
    ),
    "&Help": (
        Command("shortcuts", "&Keys and gestures", ("F1", "?"), lambda w: w.show_shortcuts(),
                needs_scan=False),
    ),
}
# fmt: on
COMMANDS = {command.name: command for menu in MENUS.values() for command in menu}


def make_action(command: Command, window: "MainWindow") -> QAction:
    action = QAction(command.title, window)
    if command.yields:
        action.setText(f"{command.title}\t{command.key_text}")
    else:
        action.setShortcuts([QKeySequence(key) for key in command.keys])
    if command.icon:
        action.setIcon(theme.icon(command.icon))
        action.setIconVisibleInMenu(False)
    action.setToolTip(f"{command.plain_title} ({command.key_text})" if command.keys else command.plain_title)
    action.setAutoRepeat(command.repeats)
    action.setCheckable(command.is_on is not None)
    action.triggered.connect(lambda: window.run(command))
    return action
