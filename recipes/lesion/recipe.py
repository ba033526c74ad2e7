"""The networks of the bundled model, stage by stage. A finished stage is read from its checkpoint."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from msviewer.anatomy.segmentation import Segmenter
from msviewer.inference.network import Network
from msviewer.progress import Progress, no_progress
from msviewer.training.lesion.finder_examples import FinderExamples
from msviewer.training.lesion.head import Head
from msviewer.training.lesion.loop import Loss, train
from msviewer.training.lesion.networks import AnatomyNetwork, FinderNetwork
from recipes.lesion import contrast
from recipes.lesion.anatomy_examples import AnatomyExamples
from recipes.lesion.corpus import Corpus
from recipes.lesion.export import exported_anatomy, exported_finder

FOLDS = 3
SITES_LEFT_OUT = ("ljubljana", "mslesseg")
"""Each goes whole into one fold, which then also shows how the model does at a site that it never saw."""

SCHEDULE = {
    "anatomy-base": (7000, 6e-3),
    "anatomy-fold": (700, 3e-3),
    "anatomy-final": (6000, 4e-3),
    "finder-base": (3500, 6e-3),
    "finder-fold": (14000, 5e-3),
    "finder-final": (24000, 5e-3),
}
"""Steps and learning rate of each stage. A base knows no scored patient."""


@dataclass(frozen=True)
class Recipe:
    """`fold` is the fold that a network must not see; None for the one that is shipped."""

    data: Path
    work: Path
    seed: int = 0
    stage: Callable[[str], Progress] = lambda title: no_progress

    @cached_property
    def corpus(self) -> Corpus:
        return Corpus(self.data, self.work / "heads", self.seed, lambda: self._base_segmenter)

    @cached_property
    def fold_of(self) -> dict[str, int]:
        """By subject. Patients of the other sites are dealt out in the order of their names."""
        sites = {row.subject: row.site for row in self.corpus.rows}
        dealt = sorted((site, subject) for subject, site in sites.items() if site not in SITES_LEFT_OUT)
        return {subject: FOLDS - 1 - turn % FOLDS for turn, (_, subject) in enumerate(reversed(dealt))} | {
            subject: SITES_LEFT_OUT.index(site) for subject, site in sites.items() if site in SITES_LEFT_OUT
        }

    def segmenter(self, fold: int | None) -> Segmenter:
        """The base, adapted to the real scans as it labelled them."""

        def loss() -> Loss:
            corpus = self.corpus
            heads = [*corpus.painted, *corpus.other_kinds, *corpus.unscored, *self._patients(fold)]
            return AnatomyExamples(heads, real_share=0.6).loss

        network = self._anatomy_base()
        self._train(network, "anatomy-final" if fold is None else f"anatomy-fold-{fold}", loss, self.seed + 1)
        return Segmenter(exported_anatomy(network))

    def finder(self, fold: int) -> Network:
        return Network(exported_finder(self._fold_finder(fold)))

    def final_finder(self) -> Network:
        """The first fold's finder, trained on with every patient."""
        network = self._fold_finder(0)
        self._train(network, "finder-final", lambda: self._finder_loss(None), self.seed + 11)
        return Network(exported_finder(network))

    def _anatomy_base(self) -> AnatomyNetwork:
        def loss() -> Loss:
            return AnatomyExamples([*self.corpus.painted, *self.corpus.unlabelled], real_share=0.25).loss

        torch.manual_seed(self.seed)
        network = AnatomyNetwork()
        self._train(network, "anatomy-base", loss, self.seed)
        return network

    @cached_property
    def _base_segmenter(self) -> Segmenter:
        return Segmenter(exported_anatomy(self._anatomy_base()))

    def _fold_finder(self, fold: int) -> FinderNetwork:
        torch.manual_seed(self.seed)
        network = FinderNetwork()
        self._train(
            network,
            "finder-base",
            lambda: FinderExamples(self.corpus.painted, contrast.paint).loss,
            self.seed,
        )
        self._train(network, f"finder-fold-{fold}", lambda: self._finder_loss(fold), self.seed + 1 + fold)
        return network

    def _finder_loss(self, fold: int | None) -> Loss:
        heads = [*self._patients(fold), *self._patients(fold, healed=True), *self.corpus.painted]
        return FinderExamples(heads, contrast.paint).loss

    def _patients(self, fold: int | None, healed: bool = False) -> list[Head]:
        heads = self.corpus.healed if healed else self.corpus.patients
        return [head for head in heads if self.fold_of[head.subject] != fold]

    def _train(self, network: torch.nn.Module, name: str, make_loss: Callable[[], Loss], seed: int) -> None:
        steps, rate = SCHEDULE[name.rstrip("-0123456789")]
        self.work.mkdir(parents=True, exist_ok=True)
        train(network, make_loss, steps, rate, seed, self.work / f"{name}.safetensors", self.stage(name))
