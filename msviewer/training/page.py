"""An evaluation as two files: its JSON, and one HTML page that needs nothing else."""

import base64
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msviewer import storage
from msviewer.quiet import quietly
from msviewer.training.metrics import METRICS
from msviewer.training.request import Evaluation
from msviewer.training.result_tables import Table, interval, title_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

JSON_NAME = "evaluation.json"
PAGE_NAME = "evaluation.html"
FORMAT_VERSION = 1
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 66rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #d5d9de; text-align: right; white-space: nowrap }
th:first-child, td:first-child { text-align: left; white-space: normal }
figure { display: inline-table; vertical-align: top; margin: 1rem 2rem 1rem 0 }
figcaption { display: table-caption; caption-side: bottom; color: #555 }
img { max-width: 100% }
"""


def write_evaluation(evaluation: Evaluation, folder: Path) -> None:
    """Both files are complete before either takes its name. Raises OSError."""
    results = {"format_version": FORMAT_VERSION, **evaluation.results}
    texts = {JSON_NAME: json.dumps(results, indent=1, allow_nan=False) + "\n", PAGE_NAME: _page(evaluation)}
    folder.mkdir(parents=True, exist_ok=True)
    storage.write_files({folder / name: text.encode(errors="replace") for name, text in texts.items()})


def headline(results: Mapping[str, Any]) -> str:
    """The main figures in one sentence."""
    figures = results["figures"]
    controls = results["controls"]
    accuracy, balanced, auc = (interval(figures[name]) for name in ("accuracy", "balanced_accuracy", "auc"))
    shuffled, area = (interval(controls[name]["auc"]) for name in ("shuffled_labels", "brain_area"))
    sentence = (
        f"{results['input']}, {results['fold_count']} folds {results['split']}: accuracy {accuracy}, "
        f"balanced accuracy {balanced}, AUC {auc}. AUC with shuffled labels {shuffled}, "
        f"and from area alone {area}."
    )
    has_masks = results.get("masks", {}).get("scans")
    return f"{sentence} {mask_sentence(results['masks'])}" if has_masks else sentence


def mask_sentence(masks: Mapping[str, float]) -> str:
    return (
        f"As means over scans: Dice {masks['dice']:.2f}, lesion F1 {masks['lesion_f1']:.2f} "
        f"(recall {masks['recall']:.2f}, precision {masks['precision']:.2f})."
    )


def _page(evaluation: Evaluation) -> str:
    results = evaluation.results
    title = escape(f"Evaluation of {results['method']}")
    rows = {title_of(name): each for name, each in results.get("voters", {}).items()}
    rows = rows or {results["method"]: results["figures"]}
    if "mean_over_scans" in results:
        rows["Within a scan, as a mean over scans"] = results["mean_over_scans"]
    rows |= {f"Control: {name.replace('_', ' ')}": each for name, each in results["controls"].items()}
    parts = [
        f"<h1>{title}</h1>",
        *(f"<p>{escape(text)}</p>" for text in _method_notes(results)),
        _figures_table(rows),
    ]
    if results.get("masks", {}).get("scans"):
        parts.append(f"<h2>Outlines</h2><p>{mask_sentence(results['masks'])}</p>")
    parts += map(_section, sorted(evaluation.tables, key=lambda table: not table.sums_up))
    parts += ["<h2>Plots</h2>", *(_figure(caption, plot) for caption, plot in evaluation.plots.items())]
    folds = {f"Repeat {f['repeat']}, fold {f['fold']} ({f['slices']} slices)": f for f in results["folds"]}
    parts += ["<h2>Each fold</h2>", _figures_table(folds), "<p>For research use, not for diagnosis.</p>"]
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{title}</title>'
    opening = f'<!doctype html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head><body>'
    return "\n".join([opening, *parts, "</body></html>\n"])


def _method_notes(results: Mapping[str, Any]) -> Iterable[str]:
    data = dict(results["data"])
    by_class = ", ".join(f"{name} {count:,}" for name, count in data.pop("slices_by_class").items())
    counts = ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in data.items())
    settings = "".join(f", {name} {value}" for name, value in results.get("settings", {}).items())
    yield (
        f"Input: {results['input']}; {counts} ({by_class}). {results['fold_count']} stratified folds "
        f"{results['split']}, repeats {results['repeats']}, seed {results['seed']}{settings}."
    )
    if results.get("left_out"):
        yield f"Left out as unusable: {results['left_out']:,} of the scans or pictures."
    unit = "patients"
    if results["split"] == "by image":
        unit = "groups of near-duplicates"
        yield (
            "These figures are by image, as the patients are not known. Near-duplicates share a fold, but "
            "other slices of a patient may lie on both sides, so expect less on new patients."
        )
    positive = results["positive_class"]
    sense = (
        f"The positive class is {positive}."
        if positive
        else "A figure is the mean of each class against the rest."
    )
    yield f"Figures are pooled over held-out slices, with 95% intervals from resampling {unit}. {sense}"


def _figures_table(rows: Mapping[str, Mapping[str, Any]]) -> str:
    cells = [[label, *(interval(figures[name]) for name in METRICS)] for label, figures in rows.items()]
    return _grid(["", *map(title_of, METRICS)], cells)


def _section(table: Table) -> str:
    notes = "".join(f"<p>{escape(note)}</p>" for note in table.notes)
    return f"<h2>{escape(table.title)}</h2>{_grid(table.header, table.rows)}{notes}"


def _grid(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    lines = [line("th", header), *(line("td", row) for row in rows)]
    return '<div style="overflow-x: auto"><table>' + "\n".join(lines) + "</table></div>"


def _figure(caption: str, plot: "Figure") -> str:
    from matplotlib import rc_context

    drawing = io.BytesIO()
    # A missing glyph does not matter: the browser draws the text, with its own fonts.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "msviewer"}), quietly():
        plot.savefig(drawing, format="svg", metadata={"Date": None})
    source = f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
    text = escape(caption)
    return f'<figure><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>'
