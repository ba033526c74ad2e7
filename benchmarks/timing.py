"""Clocks, child processes, and the line of the table that a measurement makes."""

import os
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PEERS = ROOT / "build" / "peers"
BY_CPU = bool(os.environ.get("BENCH_CPU_TIME"))
"""Processor time and single runs, for tuning on a busy machine. The targets are about wall time."""
clock = time.process_time if BY_CPU else time.perf_counter


@dataclass(frozen=True)
class Row:
    """`met` is None where there is no target."""

    work: str
    ours: str
    peer: str
    ratio: str = ""
    target: str = ""
    met: bool | None = None


def within(work: str, ours: float, peer: str, theirs: float, most: float | None) -> Row:
    """Seconds against a peer's, of which they may be `most` times."""
    target, met = (f"≤ {most:g}", bool(ours <= most * theirs)) if most else ("", None)
    return Row(work, duration(ours), f"{peer}: {duration(theirs)}", f"{ours / theirs:.3g}", target, met)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def timed(work: Callable[[], object]) -> float:
    start = clock()
    work()
    return clock() - start


def in_turns(rounds: int, *contenders: Callable[[], float]) -> list[float]:
    """The median of what each returns. They take turns, so that a slow spell falls on all of them."""
    results = [[contender() for contender in contenders] for _ in range(1 if BY_CPU else rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def race(rounds: int, *works: Callable[[], object]) -> list[float]:
    """The median seconds of each."""
    return in_turns(rounds, *(lambda work=work: timed(work) for work in works))


class Finished(NamedTuple):
    seconds: float
    peak_bytes: int


def process(arguments: Sequence[object], python: Path | str = sys.executable) -> Finished:
    """Run Python to its end."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen([python, *map(str, arguments)], stdout=output, stderr=output, cwd=ROOT)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            output.seek(0)
            raise RuntimeError(f"{arguments} failed:\n{output.read().decode(errors='replace')}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Finished(usage.ru_utime + usage.ru_stime if BY_CPU else wall, peak)


def use_peers() -> None:
    """Make the peers importable, behind our own libraries."""
    sys.path.append(sysconfig.get_path("purelib", "venv", {"base": str(PEERS)}))
