"""The networks of the bundled model, stage by stage. A finished stage is read from its checkpoint."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from msviewer.lesions.networks import FinderNetwork, SurveyNetwork
from msviewer.progress import Progress, no_progress
from msviewer.training.lesion.corpus import DRESSED, Corpus, picture_head
from msviewer.training.lesion.finder_lessons import FinderLessons
from msviewer.training.lesion.head import Head
from msviewer.training.lesion.loop import Loss, train
from msviewer.training.lesion.survey_lessons import SurveyLessons
from msviewer.training.tables import Row, read_table

FOLDS = 3
SITES_LEFT_OUT = ("ljubljana", "mslesseg")
"""Each goes whole into one fold, which then also shows how the model does at a site that it never saw."""

SCHEDULE = {
    "survey-base": (1500, 6e-3),
    "survey-fold": (700, 4e-3),
    "survey-final": (4000, 4e-3),
    "finder-fold": (5000, 6e-3),
    "finder-final": (3000, 4e-3),
}
"""Steps and learning rate of each stage."""


@dataclass(frozen=True)
class Recipe:
    """`fold` is the fold that a network must not see; None for the one that is shipped."""

    data: Path
    work: Path
    seed: int = 0
    stage: Callable[[str], Progress] = lambda title: no_progress

    @cached_property
    def rows(self) -> list[Row]:
        return [
            *read_table(self.data / "scans" / "scans.csv"),
            *read_table(self.data / "t2-slices" / "slices.csv"),
        ]

    @cached_property
    def fold_of(self) -> dict[str, int]:
        """By subject. Patients of the other sites are dealt out in the order of their names."""
        sites = {row.subject: row.site for row in self.rows}
        dealt = sorted((site, subject) for subject, site in sites.items() if site not in SITES_LEFT_OUT)
        return {subject: FOLDS - 1 - turn % FOLDS for turn, (_, subject) in enumerate(reversed(dealt))} | {
            subject: SITES_LEFT_OUT.index(site) for subject, site in sites.items() if site in SITES_LEFT_OUT
        }

    def survey(self, fold: int | None) -> SurveyNetwork:
        """Trained on from a base that knows no scored patient."""
        torch.manual_seed(self.seed)
        network = SurveyNetwork()
        self._train(network, "survey-base", lambda: self._survey_loss(()), self.seed)
        name = "survey-final" if fold is None else f"survey-fold-{fold}"
        self._train(network, name, lambda: self._survey_loss(self._patients(fold)), self.seed + 1)
        return network

    def finder(self, fold: int) -> FinderNetwork:
        torch.manual_seed(self.seed + fold)
        network = FinderNetwork()
        self._train(network, f"finder-fold-{fold}", lambda: self._finder_loss(fold), self.seed + fold)
        return network

    def final_finder(self, fold: int) -> FinderNetwork:
        """That fold's finder, trained on with every patient."""
        network = self.finder(fold)
        self._train(
            network, f"finder-final-{fold}", lambda: self._finder_loss(None), self.seed + FOLDS + fold
        )
        return network

    def _train(self, network: torch.nn.Module, name: str, make_loss: Callable[[], Loss], seed: int) -> None:
        steps, rate = SCHEDULE[name.rstrip("-0123456789")]
        self.work.mkdir(parents=True, exist_ok=True)
        train(network, make_loss, steps, rate, seed, self.work / f"{name}.safetensors", self.stage(name))

    def _survey_loss(self, patients: Iterable[Head]) -> Loss:
        return SurveyLessons([*self._corpus.simulated(), *self._corpus.unscored(), *patients]).loss

    def _finder_loss(self, fold: int | None) -> Loss:
        patients = (head for head in self._patients(fold) if head.site != DRESSED)
        return FinderLessons([*patients, *self._corpus.simulated()]).loss

    def _patients(self, fold: int | None) -> Iterator[Head]:
        for row in self.rows:
            if self.fold_of[row.subject] != fold:
                yield from [picture_head(row)] if "image" in row.files else self._corpus.patient(row)

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self.data, self.work, self.seed)
