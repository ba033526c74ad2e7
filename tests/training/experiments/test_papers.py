"""The papers' figures, checked against their text."""

import re

import pytest

from msviewer.training.experiments.paper_network import neurons_used
from msviewer.training.experiments.papers import NO_FIGURE, PAPERS

COLUMNS = {
    "Table 4": (
        "training error",
        "test error",
        None,
        "epochs",
        "effective parameters",
        "neurons used",
        None,
        None,
    ),
    "Table 5": (None, None, None, "epochs", "effective parameters", None, None, "accuracy"),
    "Table 6": (None, None, None, "on training", "by fold"),
}


def text_of(shared, number):
    return next((shared / "papers").glob(f"{number}_*")).read_text("utf-8")


def columns_of(text, table):
    block = text.split(f"\n{table}.\n")[1].split("\n\n")[1]
    block = re.sub(r"\$(.*?)\\times \{10\}\^\{(.*?)\}\$", r"\1e\2", block)
    rows = [line.split("\t")[-len(COLUMNS[table]) :] for line in block.splitlines()[1:]]
    return [list(map(float, column)) for column in zip(*rows, strict=True)]


def test_the_figures_of_the_hybrid_are_those_in_the_text(shared):
    text = text_of(shared, "000")
    rmse = re.search(r"RMSE for simulated data was (\S+), and for recorded data was (\S+)\.", text)
    assert {each.measure: each.figure for each in PAPERS["texture"].findings if each.figure != NO_FIGURE} == {
        "Hybrid's gain on ANFIS (%)": re.search(r"classification accuracy by (\S+)%", text)[1],
        "ANFIS and HMM agree (%)": re.search(r"results had (.*?)% consistency", text)[1],
        "Mean training RMSE": rmse[2],
        "Simulated: mean training RMSE": rmse[1],
    }


def test_the_table_of_the_whales_is_copied_cell_by_cell(shared):
    text = text_of(shared, "001")
    findings = PAPERS["vgg16-woa"].findings
    for name, *cells in (line.split("\t") for line in text.splitlines() if line.startswith("WOA+")):
        assert [each.figure for each in findings if each.measure.startswith(f"{name}:")] == cells
    accuracy, loss = (each.figure for each in findings[-2:])
    assert f"almost {accuracy}%" in text and f"which reached {loss} " in text


def test_the_ranges_of_the_networks_are_those_of_their_tables(shared):
    text = text_of(shared, "002")
    for finding in PAPERS["composite"].findings:
        if finding.source in COLUMNS:
            index = COLUMNS[finding.source].index(finding.measure.split(": ")[1])
            column = columns_of(text, finding.source)[index]
            ends = [float(each.rstrip("%")) for each in finding.figure.split(" to ")]
            assert (ends[0], ends[-1]) == (min(column), max(column))
        elif finding.source != "Fig. 4":
            assert re.search(rf"\b{re.escape(finding.figure)}(%|\ss)", text)


def test_neurons_are_counted_as_in_the_papers_table(shared):
    *_, parameters, neurons, _, _ = columns_of(text_of(shared, "002"), "Table 4")
    assert [neurons_used(each, (27, 26, 18)) for each in parameters] == pytest.approx(neurons, abs=0.006)
