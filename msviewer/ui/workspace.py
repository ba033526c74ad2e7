"""The window's three columns: the list of scans, the images with their bars, and the findings."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QSizePolicy, QSplitter, QStackedWidget, QWidget

from msviewer.ui.panels.findings import FindingsPanel
from msviewer.ui.panels.scan_list import ScanList
from msviewer.ui.panels.welcome import Welcome
from msviewer.ui.state.events import Watched
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.opening.entries import Entries
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.worklist.study_opener import StudyOpener
from msviewer.ui.views.stage import Stage
from msviewer.ui.widgets import column, holding, refresh_on
from msviewer.ui.worklist.home import Home

_SIDE_WIDTHS_IN_LINES = (13.5, 33.5)


class Workspace(QSplitter):
    """Without a scan, the middle column shows `welcome`. The worklist, `home`, takes all three, and so does
    the contact sheet, which is made when it is first shown.

    Attributes:
        side_widths: of the list and the findings, in pixels, also while they are hidden.
        list_wanted: whether the list is shown, outside a comparison.
    """

    def __init__(
        self,
        entries: Entries,
        library: Library,
        layout: Watched[Layout],
        study_opener: StudyOpener,
        *,
        scan_list: ScanList,
        strips: Sequence[QWidget],
        welcome: Welcome,
        home: Home,
        bars: Sequence[QWidget],
        stage: Stage,
        gallery: QWidget,
        close_ups: QWidget,
        shows_gallery: Watched[bool],
        make_sheet: Callable[[], QWidget],
        shows_sheet: Watched[bool],
        findings: FindingsPanel,
    ) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self.stage = stage
        self.side_widths = self._usual_widths()
        self.list_wanted = True
        self._list_while_comparing = False
        self._entries, self._library, self._layout = entries, library, layout
        self._scan_list, self._welcome, self._findings = scan_list, welcome, findings
        self._study_opener, self._home = study_opener, home

        self.sheet: QWidget | None = None
        self._make_sheet, self._shows_sheet = make_sheet, shows_sheet
        self._gallery, self._shows_gallery = gallery, shows_gallery
        self._bars = holding(column(*bars, spacing=0))
        images = column(self._bars, spacing=0)
        images.addWidget(stage, 1)
        images.addWidget(gallery, 1)
        images.addWidget(close_ups)
        gallery.hide()
        self._images = holding(images)
        self._pages = QStackedWidget()
        self._pages.addWidget(welcome)
        self._pages.addWidget(home)
        self._pages.addWidget(self._images)
        middle = column(*strips, spacing=0)
        middle.addWidget(self._pages, 1)
        for part in (scan_list, holding(middle), findings):
            self.addWidget(part)
        self.setStretchFactor(1, 1)

        self.splitterMoved.connect(self._note_widths)
        stage.fill_changed.connect(self._arrange)
        refresh_on(
            self, self._arrange, entries.changed, library.current_changed, layout.changed, shows_sheet.changed
        )
        refresh_on(self, self._follow_home, study_opener.changed)
        refresh_on(self, self._swap_gallery, shows_gallery.changed)

    @property
    def shows_list(self) -> bool:
        """Two visits side by side need the room, and the bar above them says which they are."""
        return self._list_while_comparing if self._layout.value is Layout.COMPARE else self.list_wanted

    def toggle_list(self) -> None:
        if self._layout.value is Layout.COMPARE:
            self._list_while_comparing = not self._list_while_comparing
        else:
            self.list_wanted = not self.list_wanted
        self._arrange()

    def restore(self, side_widths: list[int], list_wanted: bool) -> None:
        """With no `side_widths`, they take their usual ones."""
        self.side_widths, self.list_wanted = side_widths or self._usual_widths(), list_wanted
        self._arrange()

    def _usual_widths(self) -> list[int]:
        return [round(lines * self.fontMetrics().height()) for lines in _SIDE_WIDTHS_IN_LINES]

    def _note_widths(self) -> None:
        left, _, right = self.sizes()
        self.side_widths = [left or self.side_widths[0], right or self.side_widths[1]]

    def _follow_home(self) -> None:
        if self._study_opener.shows_list != (self._pages.currentWidget() is self._home):
            self._arrange()

    def _swap_gallery(self) -> None:
        wanted = self._shows_gallery.value
        if wanted == self._gallery.isHidden():
            self._arrange()
            self.stage.setVisible(not wanted)
            self._bars.setVisible(not wanted)
            self._gallery.setVisible(wanted)
            (self._gallery if wanted else self.stage.view).setFocus()

    def _turn_to_sheet(self) -> None:
        if self.sheet is None:
            self.sheet = self._make_sheet()
            self._pages.addWidget(self.sheet)
        if self._pages.currentWidget() is not self.sheet:
            self._pages.setCurrentWidget(self.sheet)
            self.sheet.setFocus()

    def _arrange(self) -> None:
        at_home = self._study_opener.shows_list
        on_sheet = self._shows_sheet.value and not at_home
        has_scan = self._library.current is not None and not (at_home or on_sheet)
        had_scan = self._pages.currentWidget() is self._images
        has_room = self.stage.filling is None and not (at_home or on_sheet)
        if on_sheet:
            self._turn_to_sheet()
        else:
            self._pages.setCurrentWidget(
                self._images if has_scan else self._home if at_home else self._welcome
            )
        # A page that is out of sight must not take room from the columns beside the image.
        policy = QSizePolicy.Policy
        self._home.setSizePolicy(policy.Preferred if at_home else policy.Ignored, policy.Preferred)
        if self.sheet:
            self.sheet.setSizePolicy(policy.Preferred if on_sheet else policy.Ignored, policy.Preferred)
        self._scan_list.setVisible(
            has_room and self.shows_list and not self._shows_gallery.value and bool(self._entries.all)
        )
        self._findings.setVisible(has_room and has_scan)
        left, right = self.side_widths
        self.setSizes([left, 1, right])
        if has_scan and not had_scan:
            self.stage.view.setFocus()
