"""The voters' inputs in a radiologist's words."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    """What is said of an input that is `low` or `high` beside its usual value in the model's training.

    Inputs that share their phrases are one feature, and the limits are those of the first.

    Attributes:
        at_most, at_least: a limit in the input's own units, and the stronger words that hold beyond it.
        stand_in: the value that it is given where it cannot be measured. Nothing is said of that.
    """

    low: str
    high: str
    at_most: tuple[float, str] | None = None
    at_least: tuple[float, str] | None = None
    stand_in: float | None = None

    def of(self, value: float, is_high: bool) -> str:
        """The words for one value."""
        if not is_high:
            return self.at_most[1] if self.at_most and value <= self.at_most[0] else self.low
        return self.at_least[1] if self.at_least and value >= self.at_least[0] else self.high


_CONFIDENCE = Phrases(
    "the finder is less sure than usual",
    "the finder is surer than usual",
    at_most=(0.0, "the finder doubts it"),  # log-odds
    at_least=(2.2, "the finder is sure of it"),
)
_PHRASES = {
    "peak_confidence": _CONFIDENCE,
    "mean_confidence": _CONFIDENCE,
    "diameter": Phrases("small", "sizeable", at_most=(2.0, "tiny"), at_least=(10.0, "large")),
    "elongation": Phrases("round", "ovoid", at_least=(3.0, "long and thin")),
    "brightness": Phrases(
        "only mildly bright", "bright", at_most=(1.15, "hardly brighter than white matter")
    ),
    "contrast_to_surround": Phrases("blends into its surround", "stands out from its surround"),
    "ventricle_distance": Phrases(
        "near the ventricle", "mostly away from the ventricles", at_most=(2.5, "touches the ventricle")
    ),
    "ventricle_nearby": Phrases("little ventricle around it", "beside the ventricle"),
    "cortex_share": Phrases(
        "little of it in cortex", "reaches into cortex", at_least=(0.5, "lies in cortex")
    ),
    "cortex_nearby": Phrases("little cortex around it", "beside the cortex"),
    "tissue_share": Phrases("partly outside brain tissue", "within brain tissue"),
    "dark_nearby": Phrases("little dark signal beside it", "borders on dark signal"),
    "infratentorial_share": Phrases("above the tentorium", "below the tentorium"),
    "midline_distance": Phrases("near the midline", "away from the midline", stand_in=15.0),
    "asymmetry": Phrases(
        "the other side is partly bright too",
        "brighter than the other side",
        at_most=(0.1, "the other side is as bright"),
        at_least=(0.8, "nothing like it on the other side"),
        stand_in=0.5,
    ),
    "lesion_load": Phrases("low lesion load in this scan", "high lesion load in this scan"),
}
_TEXTURE_PHRASES = {
    "contrast": Phrases("gentle changes in signal", "abrupt changes in signal"),
    "correlation": Phrases("fine-grained texture", "coarse-grained texture"),
    "entropy": Phrases("orderly texture", "irregular texture"),
    "homogeneity": Phrases("uneven texture", "even texture"),
    "energy": Phrases("varied grey levels", "uniform grey levels"),
}
_TEXTURE_NAME = re.compile(
    r"(texture_)?(?P<feature>[a-z]+)(_\d+°)?"
)  # of a region, or of a slice at one angle
_OF_THE_ACQUISITION = ("fluid_signal", "planes_read")


def phrases_of(name: str) -> Phrases | None:
    """An input's phrases, failing all else from its name. None if it tells only how the scan was taken."""
    if name in _OF_THE_ACQUISITION:
        return None
    if name in _PHRASES:
        return _PHRASES[name]
    texture = _TEXTURE_NAME.fullmatch(name)
    if texture and texture["feature"] in _TEXTURE_PHRASES:
        return _TEXTURE_PHRASES[texture["feature"]]
    words = name.replace("_", " ")
    return Phrases(f"low {words}", f"high {words}")
