"""Further opinions on the slice in view. They have their own thread, and wait for the three main votes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from msviewer.methods import registry, vgg16_weights
from msviewer.methods.folder import ModelError, read_manifest
from msviewer.methods.reading import Judgement, Model, Reading
from msviewer.progress import Progress
from msviewer.ui.state.analysis import MODEL_TITLES, Analysis, Analyst
from msviewer.ui.state.events import Event
from msviewer.ui.state.model_paths import ModelPaths
from msviewer.ui.state.notices import Notices
from msviewer.ui.state.viewport import Viewport
from msviewer.ui.state.worker import Latest, Workers

_TITLES = {"composite": "Composite", "vgg16-woa": "VGG16"}
_NEEDS_WEIGHTS = "vgg16-woa"


@dataclass(eq=False)
class Opinion:
    """`name` is a bundled model's, or the path of a folder. While it has a `problem` it is not asked."""

    name: str
    title: str
    card: Mapping[str, Any]
    own: bool = False
    model: Model | None = None
    problem: str = ""
    lacks_weights: bool = False


class Opinions:
    """`finders` are the reader's own lesion models, by title: they can stand in for the main one."""

    def __init__(
        self,
        workers: Workers,
        viewport: Viewport,
        analyst: Analyst,
        notices: Notices,
        paths: ModelPaths,
        names: Sequence[str] | None,
    ) -> None:
        self.all: list[Opinion] = []
        self.finders: dict[str, str] = {}
        self.changed, self.listed = Event(), Event()
        self.downloading = Latest(workers.download)
        self._judging = Latest(workers.opinions)
        self._viewport, self._analyst, self._notices, self._paths = viewport, analyst, notices, paths
        self._analysis: Analysis | None = None
        self._readings: dict[Opinion, Reading] = {}
        self._judgements: dict[tuple[Opinion, int], Judgement] = {}
        bundled = [name for name in registry.bundled_names() if name not in MODEL_TITLES]
        for name in (*(bundled if names is None else names), *paths.folders):
            try:
                self._list(name, own=name in paths.folders)
            except ModelError as error:  # such as a folder on a disk that is not plugged in
                self.all.append(Opinion(name, Path(name).name, {}, name in paths.folders, problem=str(error)))
        if paths.weights:
            vgg16_weights.use_folder(Path(paths.weights))
        analyst.changed.connect(self._advance)
        viewport.slice_changed.connect(self._advance)

    def judgement(self, opinion: Opinion) -> Judgement | None:
        """Of the slice on screen."""
        return self._judgements.get((opinion, self._viewport.index))

    def sequence(self, opinion: Opinion) -> str | None:
        """What it takes the scan for or, before it has looked, what the main model does."""
        reading = self._readings.get(opinion) or (self._analysis.reading if self._analysis else None)
        return reading.sequence if reading else None

    def open_folder(self, folder: str) -> None:
        name = str(Path(folder).absolute())
        self.all = [each for each in self.all if each.name != name]
        try:
            self._list(name, own=True)
        except ModelError as error:
            self._notices.add(str(error), "That folder holds no model that can be opened.")
        else:
            self._paths.keep(folders=[*(each for each in self._paths.folders if each != name), name])
            if name in self.finders.values():
                self._analyst.use_model(name)
        self.listed.emit()
        self._advance()

    def close_own(self) -> None:
        if self._analyst.model_name in self.finders.values():
            self._analyst.use_model(registry.DEFAULT_MODEL)
        self.all, self.finders = [each for each in self.all if not each.own], {}
        self._paths.keep(folders=[])
        self.listed.emit()

    def download_weights(self) -> None:
        """The only use of the network, and only ever at the reader's word."""
        self.downloading.submit(vgg16_weights.download, lambda _: self.use_weights(None), self._fail_download)
        self.changed.emit()

    def cancel_download(self) -> None:
        self.downloading.cancel()
        self.changed.emit()

    def use_weights(self, folder: str | None) -> None:
        vgg16_weights.use_folder(Path(folder) if folder else None)
        self._paths.keep(weights=folder or "")
        for opinion in self.all:
            if opinion.lacks_weights:
                opinion.problem, opinion.lacks_weights = "", False
        self._advance()
        self.changed.emit()

    def _list(self, name: str, own: bool) -> None:
        manifest = read_manifest(registry.model_folder(name))
        title = Path(name).name if own else _TITLES.get(name, name)
        if own and manifest["method"] == registry.DEFAULT_MODEL:
            self.finders[f"{title} (yours)"] = name
        else:
            self.all.append(Opinion(name, title, {**manifest["card"], "method": manifest["method"]}, own))

    def _advance(self) -> None:
        analysis, index = self._analyst.analysis, self._viewport.index
        if analysis is not self._analysis:
            self._judging.cancel()
            self._analysis, self._readings, self._judgements = analysis, {}, {}
            self.changed.emit()
        if self._analyst.running:
            self._judging.cancel()
        elif analysis and analysis.complete and self._viewport.shown and not self._judging.job:
            waiting = (
                each for each in self.all if not each.problem and (each, index) not in self._judgements
            )
            if opinion := next(waiting, None):
                work = partial(_judge, opinion, self._readings.get(opinion), analysis, index)
                self._judging.submit(work, partial(self._take, opinion, index), partial(self._fail, opinion))

    def _take(self, opinion: Opinion, index: int, answer: tuple[Reading, Judgement]) -> None:
        self._readings[opinion], self._judgements[opinion, index] = answer
        self.changed.emit()
        self._advance()

    def _fail(self, opinion: Opinion, error: Exception) -> None:
        known = isinstance(error, ModelError)
        opinion.problem = str(error) if known else "This model failed."
        opinion.lacks_weights = known and opinion.card.get("method") == _NEEDS_WEIGHTS
        if known and opinion.own and not isinstance(error, vgg16_weights.WeightsMissing):
            self._notices.add(str(error), "One of your models cannot be opened.")
        self.changed.emit()
        self._advance()
        if not known:
            raise error

    def _fail_download(self, error: Exception) -> None:
        self.changed.emit()
        if not isinstance(error, ModelError):
            raise error
        self._notices.add(str(error))


def _judge(
    opinion: Opinion, reading: Reading | None, analysis: Analysis, index: int, progress: Progress
) -> tuple[Reading, Judgement]:
    if opinion.model is None:  # kept even if the answer is no longer wanted
        opinion.model = registry.load_model(opinion.name)
    reading = reading or opinion.model.read(analysis.stack, analysis.sequence, progress)
    progress(1.0)
    return reading, reading.judge_slice(index)
