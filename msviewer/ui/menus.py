"""Every key and menu item: a table for each menu."""

from collections.abc import Callable
from functools import partial

from msviewer.imaging.windowing import Preset
from msviewer.review.terms import TRAIT_LETTERS, Trait, Trend
from msviewer.ui.commands import Command
from msviewer.ui.dialogs.files import FileDialogs
from msviewer.ui.dialogs.models import ModelDialogs
from msviewer.ui.dialogs.reports import ReportActions
from msviewer.ui.pacs.actions import PacsActions
from msviewer.ui.panels.findings import FindingsPanel
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.contact_sheet import ContactSheet
from msviewer.ui.state.analysing.votes import is_flagged
from msviewer.ui.state.comparing.comparison_view import ComparisonView
from msviewer.ui.state.comparing.follow_up import FollowUp
from msviewer.ui.state.comparing.prior_offer import PriorOffer
from msviewer.ui.state.events import Watched
from msviewer.ui.state.modes import CompareMode, Layout, Tool
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.reviewing.close_ups import CloseUps
from msviewer.ui.state.reviewing.corrector import Corrector
from msviewer.ui.state.reviewing.disputes import go_to_next_dispute
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.sign_off import SignOff
from msviewer.ui.state.reviewing.tools import Tools
from msviewer.ui.state.screen.panes import Panes
from msviewer.ui.state.viewing.display import DisplayOptions
from msviewer.ui.state.viewing.layouts import Layouts
from msviewer.ui.state.worklist.ahead import Ahead
from msviewer.ui.state.worklist.study_list import StudyList
from msviewer.ui.state.worklist.study_opener import StudyOpener
from msviewer.ui.views.stage import Stage
from msviewer.ui.worklist.dialogs import WorklistDialogs
from msviewer.ui.workspace import Workspace

Action = Callable[[], object]
_ZOOM_STEP = 1.25

# fmt: off


def file_menu(
    files: FileDialogs, reports: ReportActions, pacs: PacsActions, library: Library, list_stored: Action,
    paste: Action, close_window: Action,
) -> list[Command]:
    return [
        Command("open_files", "&Open files…", "Ctrl+O", files.open_files, icon="file", needs_scan=False),
        Command("open_folder", "Open a &folder…", "Ctrl+Shift+O", files.open_folder, icon="folder",
                needs_scan=False),
        Command("paste", "&Paste a picture or files", "Ctrl+V", paste, needs_scan=False, repeats=False),
        Command("archive", "Searc&h an archive…", "Ctrl+Shift+F", pacs.search, needs_scan=False),
        Command("open_sample", "Open the &simulated sample", "", files.open_sample, needs_scan=False),
        Command("report", "&Report and export…", "Ctrl+P Ctrl+E", reports.show_dialog, icon="report",
                starts_group=True),
        Command("send", "Se&nd to an archive…", "Ctrl+Shift+S", pacs.send),
        Command("copy", "Copy findings as &text", "Ctrl+Shift+C", reports.copy_findings),
        Command("mask", "Load a lesion &mask…", "", files.load_mask),
        Command("stored", "Stored re&views…", "", list_stored, needs_scan=False),
        Command("close", "&Close this scan", "Ctrl+W", library.close_current, starts_group=True),
        Command("close_all", "Close &all", "Ctrl+Shift+W", library.close_all),
        Command("quit", "&Quit", "Ctrl+Q", close_window, starts_group=True, needs_scan=False),
    ]


def worklist_menu(
    studies: StudyList, opener: StudyOpener, ahead: Ahead, dialogs: WorklistDialogs
) -> list[Command]:
    return [
        Command("worklist", "Show the &worklist", "Ctrl+L", opener.toggle_list, lambda: opener.shows_list,
                needs_scan=False, repeats=False),
        Command("next_unread", "&Next unread study", "F8 Ctrl+N", opener.open_next_unread, needs_scan=False,
                repeats=False, can_run=lambda: bool(studies.rows)),
        Command("add_folder", "&Add a folder…", "", dialogs.add_folder, starts_group=True, needs_scan=False),
        Command("add_files", "Add &files…", "", dialogs.add_files, needs_scan=False),
        Command("watch", "Wa&tch a folder…", "", dialogs.watch_folder, needs_scan=False),
        Command("unwatch", "&Stop watching…", "", dialogs.stop_watching, needs_scan=False,
                can_run=lambda: bool(studies.watched)),
        Command("pause_ahead", "&Pause analysing ahead", "", ahead.toggle_pause, lambda: ahead.paused,
                starts_group=True, needs_scan=False),
    ]


def go_menu(
    stage: Stage, panes: Panes, library: Library, analyst: Analyst, finding_list: FindingList,
    notices: Notices,
) -> list[Command]:
    return [
        Command("next_slice", "Next slice", "Down", lambda: panes.scroll(stage.active_pane, 1), yields=True),
        Command("previous_slice", "Previous slice", "Up", lambda: panes.scroll(stage.active_pane, -1),
                yields=True),
        Command("first_slice", "First slice", "Home", lambda: panes.viewport_of(stage.active_pane).go_to(0),
                yields=True),
        Command("last_slice", "Last slice", "End", lambda: panes.viewport_of(stage.active_pane).go_to_last(),
                yields=True),
        Command("next_flagged", "Next &flagged slice", "F", partial(analyst.go_to_next, is_flagged),
                starts_group=True),
        Command("previous_flagged", "Previous flagged slice", "Shift+F",
                partial(analyst.go_to_next, is_flagged, -1)),
        Command("next_lesion", "&Next lesion", "N", partial(finding_list.step, 1)),
        Command("previous_lesion", "&Previous lesion", "P Shift+N", partial(finding_list.step, -1)),
        Command("next_dispute", "Next &disagreement of ANFIS and the HMM", "Shift+D",
                partial(go_to_next_dispute, finding_list, analyst, notices)),
        Command("next_scan", "Next scan", "PgDown", partial(library.step, 1), yields=True, starts_group=True),
        Command("previous_scan", "Previous scan", "PgUp", partial(library.step, -1), yields=True),
        Command("next_frame", "Next time point", "Right", partial(library.step_frame, 1), yields=True),
        Command("previous_frame", "Previous time point", "Left", partial(library.step_frame, -1),
                yields=True),
    ]


def image_menu(stage: Stage, panes: Panes) -> list[Command]:
    def zoom(factor: float) -> None:
        panes.viewport_of(stage.active_pane).zoom(factor)

    def pan(way: str, down: int, right: int) -> Command:
        return Command(f"pan_{way}", f"Pan {way}", f"Shift+{way.capitalize()}",
                       lambda: panes.viewport_of(stage.active_pane).nudge(down, right), yields=True)

    def window(preset: Preset, title: str, key: str) -> Command:
        return Command(preset, title, key, partial(panes.use_preset, preset))

    return [
        window(Preset.USUAL, "Usual window", "1"),
        window(Preset.LESIONS, "Narrow window, for lesions", "2"),
        window(Preset.WIDE, "Wide window", "3"),
        window(Preset.FULL, "Full range", "4"),
        Command("invert", "&Invert", "I", panes.main.invert),
        Command("zoom_in", "Zoom in", "+ =", partial(zoom, _ZOOM_STEP), starts_group=True),
        Command("zoom_out", "Zoom out", "-", partial(zoom, 1 / _ZOOM_STEP)),
        pan("left", down=0, right=-1),
        pan("right", down=0, right=1),
        pan("up", down=-1, right=0),
        pan("down", down=1, right=0),
        Command("reset", "&Reset window and zoom", "0", panes.reset, icon="reset"),
    ]


def view_menu(
    workspace: Workspace,
    layouts: Layouts,
    close_ups: CloseUps,
    comparison: ComparisonView,
    display: DisplayOptions,
    private: Watched[bool],
    sheet: ContactSheet,
    reset: Action,
) -> list[Command]:
    def layout(which: Layout, title: str, key: str) -> Command:
        return Command(which, title, key, partial(layouts.toggle, which), lambda: layouts.current is which,
                       icon=which)

    def switch(field: str, title: str, key: str, icon: str = "", starts_group: bool = False) -> Command:
        def is_on() -> bool:
            return bool(getattr(display.value, field))

        return Command(field, title, key, lambda: display.update(**{field: not is_on()}), is_on, icon,
                       starts_group=starts_group)

    def side_by_side() -> None:
        if layouts.current is Layout.COMPARE:
            comparison.mode.set(CompareMode.BESIDE)
        else:
            layouts.toggle_side_by_side()

    stage = workspace.stage
    return [
        layout(Layout.PLANES, "&Three planes", "T"),
        layout(Layout.SEQUENCES, "Other se&quences beside", "Q"),
        Command("close_ups", "The lesion in &every sequence", "Shift+Q", close_ups.toggle,
                lambda: close_ups.shown, can_run=lambda: close_ups.possible),
        Command("enhance", "Original, &CLAHE or gamma", "C", display.cycle_enhancement, starts_group=True),
        Command("median", "&Median filter", "M", display.toggle_median,
                lambda: display.value.enhancement.filters),
        Command("side_by_side", "Original or prior &beside", "B", side_by_side,
                lambda: layouts.shows_original, icon="beside"),
        switch("outlines", "Lesion &outlines", "O", icon="outlines", starts_group=True),
        switch("doubtful", "&Doubtful proposals", "D"),
        switch("anatomy", "&Anatomy", "A", icon="anatomy"),
        Command("private", "&Hide patient details", "H", lambda: private.set(not private.value),
                lambda: private.value, icon="private", starts_group=True, needs_scan=False),
        Command("list", "&List of scans", "L", workspace.toggle_list, lambda: workspace.shows_list),
        Command("contact_sheet", "Contact &sheet of pictures", "Ctrl+G", sheet.toggle,
                lambda: sheet.shown.value, needs_scan=False, repeats=False),
        Command("fill", "&Fill the window", "F11", stage.toggle_fill, lambda: stage.filling is not None),
        Command("reset_layout", "&Reset layout and settings", "", reset, needs_scan=False),
    ]


def review_menu(
    corrector: Corrector, finding_list: FindingList, sign_off: SignOff, tools: Tools, findings: FindingsPanel
) -> list[Command]:
    def trait(which: Trait) -> Command:
        return Command(which, which.words.capitalize(), f"Shift+{TRAIT_LETTERS[which]}",
                       partial(corrector.cycle_trait, which), starts_group=which is Trait.ENHANCING,
                       repeats=False)

    return [
        Command("accept", "&Accept", "K", partial(corrector.decide, accept=True), repeats=False),
        Command("reject", "&Reject", "X Del", partial(corrector.decide, accept=False), repeats=False),
        Command("location", "Change its &location", "Shift+L", corrector.cycle_location),
        Command("note", "Write a &note", "F2", findings.write_note),
        Command("gallery", "&Gallery of lesions", "Shift+G", sign_off.toggle_gallery,
                lambda: sign_off.gallery.value, icon="gallery"),
        *map(trait, Trait),
        Command("criteria", "M&cDonald criteria", "Shift+M", findings.toggle_criteria),
        _tool(tools, Tool.ADD, "Add a &missed lesion", "G", starts_group=True),
        _tool(tools, Tool.BRUSH, "&Brush", "S"),
        _tool(tools, Tool.ERASE, "&Erase", "Shift+S"),
        _tool(tools, Tool.SPLIT, "&Split a lesion", "Z"),
        Command("merge", "Merge &the chosen lesions", "Ctrl+M", corrector.merge),
        Command("thinner", "Thinner brush", "[", partial(corrector.resize_brush, -1)),
        Command("wider", "Wider brush", "]", partial(corrector.resize_brush, 1)),
        Command("undo", "&Undo", "Ctrl+Z", corrector.undo, icon="undo", starts_group=True,
                can_run=lambda: corrector.can_undo),
        Command("redo", "Re&do", "Ctrl+Shift+Z Ctrl+Y", corrector.redo, can_run=lambda: corrector.can_redo),
        Command("reviewed", "Mark as re&viewed", "Ctrl+R", sign_off.toggle_reviewed,
                lambda: finding_list.reviewed, starts_group=True, repeats=False),
    ]


def compare_menu(
    follow_up: FollowUp, offer: PriorOffer, comparison: ComparisonView, layouts: Layouts, corrector: Corrector
) -> list[Command]:
    def trend(number: int, which: Trend) -> Command:
        return Command(which, f"Set it to {which}", f"Ctrl+{number}", partial(corrector.set_trend, which),
                       starts_group=which is Trend.NEW, repeats=False)

    def mode(which: CompareMode, title: str, key: str) -> Command:
        return Command(which, title, key, partial(comparison.toggle, which),
                       partial(comparison.is_showing, which), can_run=lambda: follow_up.active)

    return [
        Command("compare", "&Compare with the prior", "V", offer.compare,
                lambda: layouts.current is Layout.COMPARE, icon="prior"),
        mode(CompareMode.FLICKER, "&Flicker", "J"),
        mode(CompareMode.SUBTRACTION, "&Subtraction", "Shift+J"),
        *(trend(number, which) for number, which in enumerate(Trend, start=1)),
        Command("end_comparison", "&Leave the prior out", "", follow_up.dismiss, starts_group=True,
                can_run=lambda: follow_up.state.started),
    ]


def tools_menu(
    tools: Tools, findings: FindingsPanel, models: ModelDialogs, leave: Action, stop_or_resume: Action
) -> list[Command]:
    return [
        _tool(tools, Tool.WINDOW, "&Window and level", "W"),
        _tool(tools, Tool.RULER, "R&uler", "U"),
        _tool(tools, Tool.RECTANGLE, "&Rectangle", "R"),
        _tool(tools, Tool.ELLIPSE, "&Ellipse", "E"),
        Command("leave", "&Leave the tool, clear marks", "Esc", leave, needs_scan=False),
        Command("why", "Wh&y these votes", "Y", findings.toggle_why, starts_group=True),
        Command("tags", "Search the &tags", "Ctrl+F", findings.search_tags),
        Command("stop", "&Stop or resume the work", "Ctrl+.", stop_or_resume, needs_scan=False),
        Command("model", "Open a &model's folder…", "", models.open_folder, starts_group=True,
                needs_scan=False),
        Command("close_models", "&Close your models", "", models.close_own, needs_scan=False),
        Command("weights", "Get &VGG16's weights…", "", models.ask_for_weights, needs_scan=False),
    ]


def help_menu(show_manual: Action, show_shortcuts: Action, start_guide: Action) -> list[Command]:
    return [
        Command("manual", "&Manual", "Shift+F1", show_manual, needs_scan=False),
        Command("shortcuts", "&Keys and gestures", "F1 ?", show_shortcuts, needs_scan=False),
        Command("guide", "&Guided read of the sample", "", start_guide, needs_scan=False),
    ]


def _tool(tools: Tools, tool: Tool, title: str, key: str, starts_group: bool = False) -> Command:
    return Command(tool, title, key, partial(tools.use, tool), lambda: tools.current.value is tool, icon=tool,
                   starts_group=starts_group)


# fmt: on
