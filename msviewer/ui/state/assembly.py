"""Makes the parts of one window's state, and hands each the others that it uses."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msviewer.methods.reading import Model
from msviewer.methods.registry import DEFAULT_MODEL
from msviewer.pipeline.cache import Cache
from msviewer.ui.state.activity import Activity
from msviewer.ui.state.analysing.analyst import Analyst
from msviewer.ui.state.analysing.contact_sheet import ContactSheet
from msviewer.ui.state.analysing.loading import load_without_stalls
from msviewer.ui.state.analysing.model_paths import ModelPaths
from msviewer.ui.state.analysing.opinions import Opinions
from msviewer.ui.state.analysing.series_chooser import SeriesChooser
from msviewer.ui.state.analysing.t1_reader import T1Reader
from msviewer.ui.state.analysing.yardstick import Yardstick
from msviewer.ui.state.comparing.comparison_view import ComparisonView
from msviewer.ui.state.comparing.follow_up import FollowUp
from msviewer.ui.state.comparing.prior import PriorReader
from msviewer.ui.state.comparing.prior_offer import PriorOffer, PriorSource
from msviewer.ui.state.comparing.timeline import TimelineMaker
from msviewer.ui.state.events import Event, Watched
from msviewer.ui.state.faults import FaultLog
from msviewer.ui.state.modes import Layout
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.opening.capture_map import CaptureMap
from msviewer.ui.state.opening.editors import Editors
from msviewer.ui.state.opening.entries import Entries
from msviewer.ui.state.opening.library import Library
from msviewer.ui.state.opening.opener import Opener
from msviewer.ui.state.opening.recent import RecentList
from msviewer.ui.state.opening.thumbnails import Thumbnails
from msviewer.ui.state.reviewing.close_ups import CloseUps
from msviewer.ui.state.reviewing.corrector import Corrector
from msviewer.ui.state.reviewing.finding_list import FindingList
from msviewer.ui.state.reviewing.guided_read import GuidedRead
from msviewer.ui.state.reviewing.inspection import Inspection
from msviewer.ui.state.reviewing.mask_import import MaskImport
from msviewer.ui.state.reviewing.reporter import Reporter
from msviewer.ui.state.reviewing.reviewer import Reviewer
from msviewer.ui.state.reviewing.seen import Seen
from msviewer.ui.state.reviewing.sides import Sides
from msviewer.ui.state.reviewing.sign_off import SignOff
from msviewer.ui.state.reviewing.tools import Tools
from msviewer.ui.state.screen.images import PaneImages
from msviewer.ui.state.screen.marking import Marking
from msviewer.ui.state.screen.panes import Panes
from msviewer.ui.state.screen.scenes import Scenes
from msviewer.ui.state.viewing.display import DisplayOptions
from msviewer.ui.state.viewing.layers import Layers
from msviewer.ui.state.viewing.layouts import Layouts
from msviewer.ui.state.viewing.planes import Planes
from msviewer.ui.state.viewing.sequences import Sequences
from msviewer.ui.state.viewing.viewport import MainViewport
from msviewer.ui.state.worker import Deliver, Workers
from msviewer.ui.state.worklist.ahead import Ahead
from msviewer.ui.state.worklist.forgetter import Forgetter
from msviewer.ui.state.worklist.intake import Intake
from msviewer.ui.state.worklist.right_of_way import RightOfWay
from msviewer.ui.state.worklist.study_list import StudyList
from msviewer.ui.state.worklist.study_opener import StudyOpener
from msviewer.ui.state.worklist.tally import Tally
from msviewer.worklist.comparisons import KeptComparisons
from msviewer.worklist.index import Worklist
from msviewer.worklist.results import PreparedCache

if TYPE_CHECKING:
    from msviewer.features.white_matter import NormalWhiteMatter


class Parts:
    """The parts by name. It does nothing itself, and only the code that builds the window sees it.

    Parts hear of an event in the order in which they are made here, so each finds those before it up to date.

    Args:
        load: opens the main model.
        opinions: the bundled models that give further opinions; None is all of them.
        results: where analyses are kept; None keeps none.

    Attributes:
        private: whether patient details are hidden.
        painted: whether the first image is on screen. Nothing large is imported before it is.
    """

    def __init__(
        self,
        deliver: Deliver,
        data_folder: Path,
        load: Callable[[str], Model] = load_without_stalls,
        opinions: Sequence[str] | None = None,
        results: Cache | None = None,
    ) -> None:
        self.results = results
        index = Worklist(data_folder)
        results = PreparedCache(index, results)
        self.workers = workers = Workers(deliver)
        self.notices = notices = Notices()
        self.faults = FaultLog(data_folder / "errors.log", notices)
        self.private = Watched(False)
        self.painted = Watched(False)

        # Opening
        self.entries = entries = Entries()
        self.library = library = Library(workers.loading, entries, notices)
        self.editors = editors = Editors(workers.analysis, library, self.painted, data_folder)
        self.thumbnails = Thumbnails(workers.thumbnails)
        self.recent = RecentList(data_folder)

        # Viewing
        self.layout = layout = Watched(Layout.SINGLE)
        self.display = display = DisplayOptions()
        self.viewport = viewport = MainViewport(library)
        white_matter: Watched[NormalWhiteMatter | None] = Watched(None)
        self.layers = Layers(workers.layers, library, viewport, display, white_matter)
        self.planes = Planes(workers.layers, library, viewport, layout)
        self.sequences = Sequences(workers.loading, workers.aligning, entries, library, layout, notices)
        self.layouts = Layouts(layout, library, self.planes, self.sequences, display, notices)

        # Analysing
        self.analyst = analyst = Analyst(
            workers.analysis, entries, library, editors, viewport, notices, load, results
        )
        self.chooser = SeriesChooser(
            workers.analysis, workers.aligning, entries, library, editors, analyst, notices, results
        )
        self.t1 = t1 = T1Reader(workers.t1, entries, library, analyst, results)
        self.yardstick = Yardstick(workers.analysis, library, analyst, display, white_matter)
        paths = ModelPaths(data_folder)
        self.opinions = Opinions(
            workers.opinions, workers.download, viewport, analyst, notices, paths, opinions
        )

        # Comparing
        self.follow_up = follow_up = FollowUp(
            workers.comparing,
            entries,
            library,
            analyst,
            self.chooser,
            PriorReader(editors, results, KeptComparisons(index)),
            layout,
        )
        self.prior_offer = PriorOffer(workers.priors, entries, library, follow_up, self.painted)
        self.comparison_view = ComparisonView(layout)
        self.timeline = TimelineMaker(workers.comparing, entries, library, editors, analyst, results)
        self.opener = Opener(
            workers.listing,
            entries,
            library,
            self.recent,
            notices,
            follow_up.notice_drop,
            lambda: follow_up.awaits_prior,
        )
        self.opener.joined.connect(analyst.take_up_list)
        self.capture_map = CaptureMap(workers.loading, entries, library, editors, self.opener, notices)
        self.contact_sheet = ContactSheet(entries, library, self.opener, self.painted, notices)

        # Reviewing
        self.reviewer = reviewer = Reviewer(library, editors, analyst, t1, follow_up, notices)
        self.finding_list = finding_list = FindingList(viewport, reviewer, follow_up, layout, display)
        self.tools = Tools(library, display, notices)
        self.corrector = Corrector(library, reviewer, finding_list, analyst, notices)
        self.inspection = Inspection(workers.analysis, library, viewport, analyst, finding_list)
        self.sides = Sides(workers.analysis, viewport, display, self.yardstick, reviewer, finding_list)
        self.close_ups = CloseUps(workers.t1, entries, library, analyst, t1)
        self.mask_import = MaskImport(workers.loading, library, reviewer, notices)
        self.reporter = Reporter(entries, library, analyst, t1, follow_up, self.prior_offer, reviewer)
        self.seen = Seen(reviewer, finding_list)
        self.sign_off = SignOff(reviewer, finding_list, self.seen, self.reporter, layout, notices)
        self.guided_read = GuidedRead(library, self.opener, analyst)
        self.tools.current.changed.connect(self.sign_off.close_gallery)

        # The screen
        self.panes = Panes(library, viewport, self.planes, self.sequences, self.comparison_view)
        images = PaneImages(self.layouts, self.sequences, follow_up, self.comparison_view)
        marking = Marking(finding_list, self.inspection, self.corrector, self.tools)
        self.scenes = Scenes(
            library, self.panes, images, self.layers, marking, analyst, display, self.private
        )
        reading = Activity(
            [self.opener, library, self.mask_import, self.chooser, analyst, t1, follow_up, self.opinions]
        )

        # The worklist
        self.studies = studies = StudyList(workers.worklist, index, notices)
        self.study_opener = opening = StudyOpener(workers.listing, studies, library, self.opener, notices)
        self.prior_offer.sources.append(PriorSource("in the worklist", opening.prior_series))
        way = RightOfWay(Activity([opening, reading]), Event.any_of(viewport.changed, reviewer.changed))
        self.worklist = Intake(workers.adding, workers.watching, studies, way, notices)
        model = analyst.model_named(DEFAULT_MODEL)
        self.ahead = Ahead(workers.preparing, studies, opening, way, model, self.results, notices)
        self.tally = Tally(workers.worklist, studies, opening, entries, library, editors, reviewer, follow_up)
        self.forgetter = Forgetter(workers.adding, studies, entries, library, self.recent, self.results)
        self.activity = Activity([opening, reading, self.worklist])
