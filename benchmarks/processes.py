"""Whole commands, beside the floor and beside MindGlide.

The floor is a process that only imports torch and scikit-learn, and reads the files.
"""

import json
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.scans import picture_file, raw_pair, scan_file
from benchmarks.timing import PEER_PYTHON, Finished, Row, duration, in_turns, process, within

_FLOOR = "import sys, torch, sklearn, nibabel; [nibabel.load(each).get_fdata() for each in sys.argv[1:]]"
_PICTURE_FLOOR = "import sys, torch, sklearn, PIL.Image; PIL.Image.open(sys.argv[1]).load()"
_UNTRAINED_MINDGLIDE = """
import sys, torch
from mindglide.network import get_network
torch.manual_seed(0)
torch.save(get_network("cpu").state_dict(), sys.argv[1])
"""
_MOST_BYTES = 1e9


def classify(scratch: Path) -> Iterator[Row]:
    picture = picture_file(scratch)

    def run() -> Finished:
        finished = process(["-m", "msviewer", "classify", picture, "--json"])
        assert '"votes"' in finished.output, "the picture was refused, which would be quick"
        return finished

    ours, floor, _ = _beside_floor(run, ["-c", _PICTURE_FLOOR, picture], 3)
    yield within("one picture", ours, "floor", floor, 0.4)


def thick(scratch: Path) -> Iterator[Row]:
    scan = scan_file(scratch, "thick")
    ours, floor, _ = _beside_floor(lambda: _analyze(scan), ["-c", _FLOOR, scan], 3)
    yield within("analyze, 20 slices", ours, "floor", floor, 0.8)


def volume(scratch: Path) -> Iterator[Row]:
    scan = scan_file(scratch, "volume")
    ours, floor, peak = _beside_floor(lambda: _analyze(scan), ["-c", _FLOOR, scan], 2)
    yield within("analyze, 1 mm", ours, "floor", floor, 2.2)
    yield Row("peak memory", f"{peak / 1e9:.2f} GB", target="1 GB", met=peak < _MOST_BYTES)


def compare(scratch: Path) -> Iterator[Row]:
    pair, kind = raw_pair(scratch)

    def run() -> Finished:
        with tempfile.TemporaryDirectory() as out:
            return process(["-m", "msviewer", "compare", *pair, "--out", out, "--no-cache", "--same-patient"])

    ours, floor, _ = _beside_floor(run, ["-c", _FLOOR, *pair], 2)
    yield within(f"{kind} pair", ours, "floor", floor, 2.5)


def mindglide(scratch: Path) -> Iterator[Row]:
    """MindGlide's own command with its defaults, on the CPU, and with untrained weights. One run of each."""
    for grid, work, least_gain in (("thick", "20 slices", 100), ("volume", "1 mm", 15)):
        scan = scan_file(scratch, grid)
        (ours,) = in_turns(3, lambda scan=scan: _analyze(scan).seconds)
        theirs = _run_mindglide(scratch, scan)
        gain = theirs / ours
        yield Row(
            work, duration(ours), duration(theirs), f"1/{gain:.0f}", f"1/{least_gain}", gain >= least_gain
        )


def mindglide_check(scratch: Path) -> Iterator[Row]:
    """Whether it runs at all, on a scan that fits into one of its patches."""
    yield Row("one patch", "", duration(_run_mindglide(scratch, scan_file(scratch, "tiny"))))


def _run_mindglide(scratch: Path, scan: Path) -> float:
    weights, out = scratch / "mindglide.pt", scratch / f"mindglide-{scan.name}"
    process(["-c", _UNTRAINED_MINDGLIDE, weights], PEER_PYTHON)
    arguments = ["-m", "mindglide", "-i", scan, "-o", out, "--model-path", weights, "--device", "cpu"]
    seconds = process(arguments, PEER_PYTHON).seconds
    assert out.exists()
    return seconds


def _beside_floor(run: Callable[[], Finished], floor: list[object], rounds: int) -> tuple[float, float, int]:
    """The seconds of both, and our peak memory."""
    runs: list[Finished] = []

    def ours() -> float:
        runs.append(run())
        return runs[-1].seconds

    process(floor)  # so that its libraries are not timed as they come from the disk
    our_seconds, floor_seconds = in_turns(rounds, ours, lambda: process(floor).seconds)
    return our_seconds, floor_seconds, max(each.peak_bytes for each in runs)


def _analyze(scan: Path) -> Finished:
    with tempfile.TemporaryDirectory() as out:
        finished = process(["-m", "msviewer", "analyze", scan, "--out", out, "--no-cache"])
        (findings,) = Path(out).glob("*/findings.json")
        assert json.loads(findings.read_bytes()).get("lesions"), "the scan was refused, which would be quick"
    return finished
