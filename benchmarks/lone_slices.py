"""How lone slices from other hospitals are called: python benchmarks/lone_slices.py ../shared/classes

lone_slices.csv is model-labelled: a language model looked at each picture of `no-tumour`, and kept those
whose sequence and finding seemed plain.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

from msviewer import open_scans
from msviewer.methods.registry import load_model
from msviewer.scans.stack import SliceStack


def main(classes: Path) -> None:
    model, calls = load_model("lesion"), defaultdict(list)
    with Path(__file__).with_suffix(".csv").open() as table:
        for row in csv.DictReader(table):
            reading = model.read(SliceStack.of(open_scans(classes / row["image"])[0]))
            calls[row["sequence"], row["verdict"]].append(reading.judge_slice(0).verdict)
    print("| Sequence | Label | Pictures | Lesion seen | None seen | Unsupported | Called right |")
    print("| --- " * 7 + "|")
    for (sequence, label), said in sorted(calls.items()):
        counts = " | ".join(str(said.count(verdict)) for verdict in ("lesion", "none", "unsupported"))
        print(f"| {sequence} | {label} | {len(said)} | {counts} | {said.count(label) / len(said):.2f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
