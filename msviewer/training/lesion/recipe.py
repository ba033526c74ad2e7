"""The networks of the bundled model, stage by stage. A stage that is finished costs nothing to ask for again."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from msviewer.lesions.networks import FinderNetwork, SurveyNetwork
from msviewer.training.lesion.corpus import DRESSED, Corpus, picture_head
from msviewer.training.lesion.finder_lessons import FinderLessons
from msviewer.training.lesion.head import Head
from msviewer.training.lesion.loop import train
from msviewer.training.lesion.survey_lessons import SurveyLessons
from msviewer.training.tables import Row, read_table

FOLDS = 3
SITES_LEFT_OUT = ("ljubljana", "mslesseg")
"""Each goes whole into one fold, which then also shows how the model does at a site that it never saw."""


@dataclass(frozen=True)
class Steps:
    survey_base: int = 2000
    survey_fold: int = 600
    survey_final: int = 5000
    finder_fold: int = 5000
    finder_final: int = 3000


@dataclass(frozen=True)
class Recipe:
    """`fold` is the fold that a network must not see; None for the one that is shipped."""

    data: Path
    work: Path
    seed: int = 0
    steps: Steps = Steps()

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

        def lessons(patients: Iterator[Head]) -> SurveyLessons:
            return SurveyLessons([*self._corpus.simulated(), *self._corpus.unscored(), *patients])

        train(
            network,
            lambda: lessons(iter(())).loss,
            self.steps.survey_base,
            6e-3,
            self.seed,
            self._file("survey-base"),
        )
        steps, name = (
            (self.steps.survey_final, "final") if fold is None else (self.steps.survey_fold, f"fold-{fold}")
        )
        train(
            network,
            lambda: lessons(self._patients(fold)).loss,
            steps,
            4e-3,
            self.seed + 1,
            self._file(f"survey-{name}"),
        )
        return network

    def finder(self, fold: int) -> FinderNetwork:
        torch.manual_seed(self.seed + fold)
        network = FinderNetwork()
        self._train_finder(
            network, fold, self.steps.finder_fold, 6e-3, self.seed + fold, f"finder-fold-{fold}"
        )
        return network

    def final_finder(self, fold: int) -> FinderNetwork:
        """That fold's finder, trained on with every patient."""
        network = self.finder(fold)
        self._train_finder(
            network, None, self.steps.finder_final, 4e-3, self.seed + FOLDS + fold, f"finder-final-{fold}"
        )
        return network

    def _train_finder(
        self, network: FinderNetwork, fold: int | None, steps: int, rate: float, seed: int, name: str
    ) -> None:
        def lessons() -> FinderLessons:
            return FinderLessons(
                [*(head for head in self._patients(fold) if head.site != DRESSED), *self._corpus.simulated()]
            )

        train(network, lambda: lessons().loss, steps, rate, seed, self._file(name))

    def _patients(self, fold: int | None) -> Iterator[Head]:
        for row in self.rows:
            if self.fold_of[row.subject] != fold:
                yield from [picture_head(row)] if "image" in row.files else self._corpus.patient(row)

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self.data, self.work, self.seed)

    def _file(self, stage: str) -> Path:
        self.work.mkdir(parents=True, exist_ok=True)
        return self.work / f"{stage}.safetensors"
