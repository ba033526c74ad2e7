"""Builds the two widgets that are made of many, handing each piece the parts of the state that it uses."""

from functools import partial

from msviewer.ui.panels.changes import ChangesPanel
from msviewer.ui.panels.criteria import CriteriaPanel
from msviewer.ui.panels.decision import DecisionBar
from msviewer.ui.panels.findings import FindingsPanel
from msviewer.ui.panels.lesions import LesionsPanel
from msviewer.ui.panels.opinions import OpinionLines, OpinionPanel
from msviewer.ui.panels.region import RegionPanel
from msviewer.ui.panels.series_line import SeriesLine
from msviewer.ui.panels.tags import TagsPanel
from msviewer.ui.panels.texture import TexturePanel
from msviewer.ui.panels.votes import VotesPanel
from msviewer.ui.panels.why import WhyPanel
from msviewer.ui.state.assembly import Parts
from msviewer.ui.views.gestures import Controls
from msviewer.ui.views.legend import AnatomyLegend
from msviewer.ui.views.slice_view import SliceView
from msviewer.ui.views.stage import Stage
from msviewer.ui.views.strip import VoteStrip


def make_stage(parts: Parts) -> Stage:
    controls = Controls(
        panes=parts.panes,
        tools=parts.tools,
        finding_list=parts.finding_list,
        corrector=parts.corrector,
        inspection=parts.inspection,
        notices=parts.notices,
        seen=parts.seen,
    )
    make_view = partial(SliceView, scenes=parts.scenes, controls=controls, drawing=parts.workers.drawing)
    strip = VoteStrip(parts.viewport, parts.analyst)
    legend = AnatomyLegend(parts.analyst, parts.display)
    stage = Stage(
        make_view, legend, strip, parts.library, parts.layouts, parts.comparison_view, parts.notices
    )
    stage.painted.connect(lambda: parts.painted.set(True))
    return stage


def make_findings_panel(parts: Parts) -> FindingsPanel:
    analyst, reviewer, finding_list = parts.analyst, parts.reviewer, parts.finding_list
    opinions, viewport, private = parts.opinions, parts.viewport, parts.private
    opinion_lines = OpinionLines(opinions, analyst, viewport)
    series_line = SeriesLine(parts.entries, parts.library, private)
    return FindingsPanel(
        parts.layout,
        parts.follow_up,
        parts.inspection,
        opinions,
        votes=VotesPanel(analyst, reviewer, finding_list, opinions, viewport, opinion_lines),
        lesions=LesionsPanel(reviewer, finding_list, analyst, parts.display, series_line),
        changes=ChangesPanel(finding_list, parts.follow_up, reviewer, private),
        criteria=CriteriaPanel(reviewer, finding_list, parts.corrector),
        why=WhyPanel(parts.inspection, analyst),
        texture=TexturePanel(parts.sides, parts.library, viewport),
        opinion=OpinionPanel(opinions, viewport),
        region=RegionPanel(parts.inspection),
        tags=TagsPanel(parts.library, private, parts.notices, parts.workers.loading),
        decision=DecisionBar(finding_list, parts.corrector, reviewer, private),
    )
