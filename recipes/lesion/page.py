"""The figures in the lesion model's card, as tables for the manual."""

from collections.abc import Mapping
from typing import Any

from msviewer.methods.reading import VOTER_TITLES, VOTERS
from msviewer.training.result_tables import interval
from recipes.lesion.card import EVERY_FLAIR
from recipes.manual import table

Card = Mapping[str, Any]

CALIBRATION_PLOT = "images/calibration.png"
"""From the page's folder."""

_MASK_COLUMNS = {"Dice": "dice", "Lesion F1": "lesion_f1", "Recall": "recall", "Precision": "precision"}
_SLICE_COLUMNS = {
    "Balanced accuracy": "balanced_accuracy",
    "Sensitivity": "sensitivity",
    "Specificity": "specificity",
    "F-score": "f_score",
    "AUC": "auc",
}


def figures_as_markdown(card: Card) -> str:
    healthy = card["lesions_in_a_healthy_brain"]
    sections = {
        "Outlines": _outlines(card),
        "A healthy volunteer": table(["", *healthy], [["Lesions reported", *map(str, healthy.values())]]),
        "Slice verdicts": _slice_verdicts(card),
        "Calibration": _calibration(card["calibration"]),
        "Anatomy": table(["", "Measured"], list(card["anatomy"].items())),
        "Lone slices of held-out patients": table(
            ["", "With a lesion", "Called right", "Without", "Called right", "Refused"],
            [[name, *map(str, calls.values())] for name, calls in card["pictures"].items()],
        ),
        "What each part adds": _parts(card),
    }
    return "\n".join(f"### {title}\n\n{text}" for title, text in sections.items())


def _numbers(figures: Card, columns: Mapping[str, str]) -> list[str]:
    return [interval(figures[key]) for key in columns.values()]


def _outlines(card: Card) -> str:
    masks = {name: group["masks"] for name, group in card["by_group"].items()}
    rows = [[name, str(each["scans"]), *_numbers(each, _MASK_COLUMNS)] for name, each in masks.items()]
    return table(["", "Scans", *_MASK_COLUMNS], rows)


def _slice_verdicts(card: Card) -> str:
    rows = []
    for group, each in card["by_group"].items():
        for name in VOTERS if group == EVERY_FLAIR else VOTERS[-1:]:
            rows.append([group, VOTER_TITLES[name], *_numbers(each["slices"][name], _SLICE_COLUMNS)])
    for name, each in card["measured"]["FLAIR"]["controls"].items():
        rows.append(
            ["All FLAIR, pooled", f"Control: {name.replace('_', ' ')}", *_numbers(each, _SLICE_COLUMNS)]
        )
    return table(["", "Voter", *_SLICE_COLUMNS], rows)


def _calibration(groups: Card) -> str:
    rows = [[name, *(f"{each[voter]['error']:.3f}" for voter in VOTERS)] for name, each in groups.items()]
    errors = table(["Expected calibration error", *VOTER_TITLES.values()], rows)
    return f"{errors}\n![The share with a lesion at each vote]({CALIBRATION_PLOT})\n"


def _parts(card: Card) -> str:
    rows = []
    for name, each in card["by_part"].items():
        slices = interval(each["slices"]["hybrid"]["balanced_accuracy"])
        rows.append([name, *_numbers(each["masks"], _MASK_COLUMNS), slices, str(each["healthy"])])
    header = ["", *_MASK_COLUMNS, "Slice balanced accuracy", "Lesions in the healthy FLAIR"]
    return "Thick-slice FLAIR. An input is withheld from the same weights.\n\n" + table(header, rows)
