"""How each paper's method is fitted: its features, their selection and its classifier."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from msviewer.features.composite import COMPOSITE_NAMES
from msviewer.methods.composite import HIDDEN, CompositeHead, CompositeModel
from msviewer.methods.preparation import Picture
from msviewer.methods.slices import Head, SliceModel
from msviewer.methods.texture import KEPT_FEATURES, TextureHead, TextureModel
from msviewer.methods.vgg16_woa import CNN_HEAD, Vgg16Head, Vgg16WoaModel, whale_selection
from msviewer.selection.ranking import anova, best_first, rank_sum_scores
from msviewer.training.cache import Arrays, cached
from msviewer.training.dataset import Dataset
from msviewer.training.request import Request
from msviewer.training.stopwatch import Step


@dataclass(eq=False)
class Recipe(ABC):
    """One paper's method, with the settings of a request.

    Its methods take (row, feature) `vectors`, and (row,) class indices and groups.
    """

    model_class: ClassVar[type[SliceModel]]
    defaults: ClassVar[dict[str, Any]] = {}

    request: Request

    @property
    def settings(self) -> dict[str, Any]:
        return self.defaults | dict(self.request.options)

    def describe(self, picture: Picture) -> np.ndarray:
        return self.model_class.describe(picture)

    def vectors(self, dataset: Dataset) -> np.ndarray:
        return dataset.vectors[self.model_class.method]

    def fit(self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> Head:
        with self.request.stopwatch.timing(Step.SELECTING, len(codes)):
            selected = self.select(vectors, codes, groups)
        with self.request.stopwatch.timing(Step.TRAINING, len(codes)):
            return self.train(vectors, codes, groups, selected)

    @abstractmethod
    def select(self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> Any:
        """The features to keep, in the form that `train` takes."""

    @abstractmethod
    def train(self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray, selected: Any) -> Head: ...


class TextureRecipe(Recipe):
    model_class = TextureModel
    defaults: ClassVar = {"tolerance": 0.0}

    def select(self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> list[int]:
        scores, _ = anova(vectors, codes)
        return sorted(best_first(scores)[:KEPT_FEATURES].tolist())

    def train(
        self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray, selected: list[int]
    ) -> TextureHead:
        return TextureHead.fit(
            vectors, codes, groups, self.request.seed, selected, self.settings["tolerance"]
        )


class CompositeRecipe(Recipe):
    model_class = CompositeModel
    defaults: ClassVar = {"hidden": HIDDEN, "keep": len(COMPOSITE_NAMES)}

    def select(self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> list[int]:
        return self.ranked(vectors, codes)[: self.settings["keep"]]

    def ranked(self, vectors: np.ndarray, codes: np.ndarray) -> list[int]:
        """Every column, the best by Wilcoxon's test first."""
        return best_first(rank_sum_scores(vectors, codes)).tolist()

    def train(
        self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray, selected: list[int]
    ) -> CompositeHead:
        return CompositeHead.fit(vectors, codes, groups, self.request.seed, selected, self.settings["hidden"])


@dataclass(eq=False)
class Vgg16Recipe(Recipe):
    model_class = Vgg16WoaModel
    defaults: ClassVar = {"classifier": "ann"}

    _searches: dict[tuple[bytes, ...], Arrays] = field(default_factory=dict)

    def describe(self, picture: Picture) -> np.ndarray:
        def compute() -> Arrays:
            return {"vector": self.model_class.describe(picture)}

        return cached(self.request.cache, "vgg16-1", [picture.image, picture.mask], compute)["vector"]

    def select(self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
        if self.settings["classifier"] == CNN_HEAD:
            return None
        return self.whale_search(vectors, codes, groups)["support"]

    def train(
        self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray, selected: np.ndarray | None
    ) -> Vgg16Head:
        return Vgg16Head.fit(vectors, codes, groups, self.request.seed, self.settings["classifier"], selected)

    def whale_search(self, vectors: np.ndarray, codes: np.ndarray, groups: np.ndarray) -> Arrays:
        """The whales' `support` and `convergence`. They are kept, being the same for every classifier."""

        def compute() -> Arrays:
            selector = whale_selection(vectors, codes, groups, self.request.seed)
            return {"support": selector.support_, "convergence": np.array(selector.convergence_)}

        key = (vectors.sum(axis=1).tobytes(), codes.tobytes(), groups.tobytes())
        if key not in self._searches:
            inputs = [vectors, codes, groups, np.array([self.request.seed])]
            self._searches[key] = cached(self.request.cache, "whales-1", inputs, compute)
        return self._searches[key]


RECIPES: dict[str, type[Recipe]] = {
    recipe.model_class.method: recipe for recipe in (TextureRecipe, CompositeRecipe, Vgg16Recipe)
}
