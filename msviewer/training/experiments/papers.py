"""What each paper did and found, and where to read the same measure in our studies.

A paper's figure is written as the paper prints it. A range is the least and the greatest entry of a column.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from msviewer.methods.reading import VOTERS
from msviewer.training.experiments import simulated
from msviewer.training.experiments.base import Studies
from msviewer.training.experiments.vgg16 import CLASSIFIERS
from msviewer.training.pictures import Framing
from msviewer.training.result_tables import interval, percent, span, title_of

NO_FIGURE = "-"
_BY_IMAGE = "The split is by image, so a patient's other slices are on the training side."


@dataclass(frozen=True)
class Finding:
    """A measure with the paper's figure, the `source` of that in the paper, and how to `read` ours."""

    measure: str
    figure: str
    source: str
    read: Callable[[Studies], str]


@dataclass(frozen=True)
class Paper:
    """`data`, `protocol` and each of `leaks` and `notes` are sentences."""

    title: str
    data: str
    protocol: str
    leaks: Sequence[str]
    findings: Sequence[Finding]
    notes: Sequence[str]


def _texture_findings() -> Iterator[Finding]:
    def rmse(studies: Studies) -> str:
        return f"{np.mean([fold['training_rmse'] for fold in studies['voters_by_fold']]):.3f}"

    def figure(voter: str, metric: str, studies: Studies) -> str:
        return percent(studies["voters"][voter][metric])

    def gain(studies: Studies) -> str:
        hybrid, anfis = (studies["voters"][name]["accuracy"]["value"] for name in ("hybrid", "anfis"))
        return percent(hybrid - anfis)

    def agreement(studies: Studies) -> str:
        return percent(studies["agreement"]["anfis_and_hmm"]["share"])

    for voter in VOTERS:
        for metric in ("accuracy", "sensitivity", "specificity"):
            yield Finding(
                f"{title_of(voter)}: {metric} (%)", NO_FIGURE, "Table 4", partial(figure, voter, metric)
            )
    yield Finding("Hybrid's gain on ANFIS (%)", "3.4", "Discussion", gain)
    yield Finding("ANFIS and HMM agree (%)", "more than 80", "Discussion", agreement)
    yield Finding("Mean training RMSE", "0.218", "Results", rmse)
    yield Finding("Simulated: mean training RMSE", "0.106", "Results", lambda each: rmse(each["simulated"]))
    yield Finding(
        "Simulated: hybrid's accuracy (%)",
        NO_FIGURE,
        "",
        lambda each: figure("hybrid", "accuracy", each["simulated"]),
    )


_TABLE_2 = {
    "ann": ("99.71", "0.99", "0.98", "0.98"),
    "svm": ("97", "0.96", "0.97", "0.97"),
    "forest": ("94", "0.95", "0.93", "0.93"),
    "knn": ("97", "0.95", "0.98", "0.97"),
    "logistic": ("98", "0.96", "0.99", "0.97"),
}
_TABLE_2_COLUMNS = {
    "accuracy (%)": "accuracy",
    "precision": "precision",
    "recall": "sensitivity",
    "F1-score": "f_score",
}


def _vgg16_findings() -> Iterator[Finding]:
    def figure(learner: str, metric: str, studies: Studies) -> str:
        written = percent if metric == "accuracy" else interval
        return written(studies["classifiers"][learner]["with_whales"][metric])

    def with_brain_cut_out(studies: Studies) -> str:
        return percent(studies["framings"][Framing.BRAIN]["accuracy"])

    def peak_accuracy(studies: Studies) -> str:
        return percent(max(studies["loss_curves"]["cnn"]["validation_accuracy"]))

    def last_loss(studies: Studies) -> str:
        return f"{studies['loss_curves']['cnn']['validation_loss'][-1]:.4f}"

    for learner, row in _TABLE_2.items():
        for (column, metric), printed in zip(_TABLE_2_COLUMNS.items(), row, strict=True):
            yield Finding(
                f"WOA+{CLASSIFIERS[learner]}: {column}", printed, "Table 2", partial(figure, learner, metric)
            )
    yield Finding("WOA+ANN, brain cut out: accuracy (%)", NO_FIGURE, "", with_brain_cut_out)
    yield Finding("CNN: peak validation accuracy (%)", "99.29", "Section 4.4", peak_accuracy)
    yield Finding("CNN: last validation loss", "0.1772", "Section 4.4", last_loss)


def _composite_findings() -> Iterator[Finding]:
    def accuracy(network: str, studies: Studies) -> str:
        return percent(studies["networks"][network]["figures"]["accuracy"])

    def in_runs(network: str, key: str, layout: str, studies: Studies) -> str:
        return span([each[key] for each in studies["networks"][network]["trials"]], layout)

    def in_restarts(key: str, layout: str, studies: Studies) -> str:
        return span([each[key] for each in studies["restarts"]["26"]], layout)

    def normal_or_not(studies: Studies) -> str:
        figures = studies["networks"]["26"]["normal_or_not"]
        return percent(figures and figures["accuracy"])

    def ranked(place: int, studies: Studies) -> str:
        scores = studies["feature_ranks"]
        return sorted(scores, key=scores.get, reverse=True)[place].replace("_", " ")

    def seconds(studies: Studies) -> str:
        stages = studies["seconds_per_image"]
        training = studies["networks"]["25+10"]["seconds_per_image"]
        return f"{stages['reading_and_preparing'] + stages['extracting_features'] + training:.4f}"

    yield Finding("26 units: accuracy (%)", "100", "Table 3", partial(accuracy, "26"))
    for measure, key, layout, printed in (
        ("training error", "training_error", ".1e", "6.3178e-10 to 7.8613e-09"),
        ("test error", "test_error", ".1e", "3.0386e-06 to 9.3240e-03"),
        ("epochs", "epochs", "d", "22 to 39"),
        ("effective parameters", "effective_parameters", ".0f", "247 to 287"),
        ("neurons used", "neurons_used", ".2f", "4.98 to 5.85"),
    ):
        yield Finding(f"26 units: {measure}", printed, "Table 4", partial(in_runs, "26", key, layout))
    yield Finding("26 units: normal or not (%)", "100", "Fig. 5", normal_or_not)
    for measure, key, layout, printed in (
        ("accuracy", "test_accuracy", ".1%", "100%"),
        ("epochs", "epochs", "d", "24 to 47"),
        ("effective parameters", "effective_parameters", ".0f", "260 to 307"),
    ):
        yield Finding(f"Restarts: {measure}", printed, "Table 5", partial(in_restarts, key, layout))
    yield Finding("25+10 units: accuracy (%)", "97.81", "Table 3", partial(accuracy, "25+10"))
    for measure, key, layout, printed in (
        ("by fold", "test_accuracy", ".1%", "95.16% to 100.00%"),
        ("on training", "training_accuracy", ".1%", "100%"),
    ):
        yield Finding(f"25+10 units: {measure}", printed, "Table 6", partial(in_runs, "25+10", key, layout))
    for place, feature in enumerate(("standard deviation", "approximation 7", "vertical 7")):
        yield Finding(f"Feature of rank {place + 1}", feature, "Fig. 4", partial(ranked, place))
    yield Finding("Seconds for each image", "0.9428", "Section 4", seconds)


PAPERS = {
    "texture": Paper(
        title="Automated detection of multiple sclerosis lesions using texture-based features and a hybrid "
        "classifier",
        data="160 chosen T2 images from one hospital, half from healthy people, and 2,160 of BrainWeb's",
        protocol="The brain is cut out, ANOVA chooses seven features, and six folds are drawn by image. The "
        "perceptron learns from ANFIS's and the HMM's outputs for their own training images.",
        leaks=(_BY_IMAGE, "ANOVA chooses the features on all images, the test images among them."),
        findings=list(_texture_findings()),
        notes=(
            "Our copy of the paper lacks its tables, so only the figures in its text are given. Of Table 4 "
            "it says that the hybrid is best, and ANFIS generally better than the HMM.",
            simulated.ORIGIN,
        ),
    ),
    "vgg16-woa": Paper(
        title="Hybrid deep learning and feature optimization approach for early detection of multiple "
        "sclerosis",
        data="3,427 images of people with and without MS, from Kaggle",
        protocol="Whole pictures, with no brain cut out, are split once, 80:20 by image. The whales and the "
        "classifiers see only the 80%.",
        leaks=(
            _BY_IMAGE,
            "The 20% is both validation and test set: the CNN's best epoch and the best of five classifiers "
            "are picked on it.",
        ),
        findings=list(_vgg16_findings()),
        notes=(
            "The paper's abstract and conclusion give WOA+ANN 98%, where its Table 2 has 99.71.",
            "In the last column the CNN is validated on the first fold.",
        ),
    ),
    "composite": Paper(
        title="Multi class disorder detection of magnetic resonance brain images using composite features "
        "and neural network",
        data="Harvard's T2 images: 90 in 18 classes for 26 units, and 310 in 6 classes for 25+10",
        protocol="Whole pictures go into five folds by image, drawn anew for each run; the paper makes 75. "
        "One network is trained on the raw features, down to a gradient of 1e-10.",
        leaks=(
            _BY_IMAGE,
            "The paper chose its numbers of units by experiment, and names no images kept out of that.",
        ),
        findings=list(_composite_findings()),
        notes=(
            "The paper's Tables 4 and 6 show 10 of its runs. The other rows of its Table 3 are quoted from "
            "other papers, and are not run.",
            "The last column is the paper's network on our folds. The network that msviewer itself trains "
            "has the figures at the top.",
        ),
    ),
}
