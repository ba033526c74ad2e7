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
PROBES = ROOT / "benchmarks" / "probes"
PEERS = ROOT / "build" / "peers"
PEER_PYTHON = PEERS / "bin" / "python"
BY_CPU = bool(os.environ.get("BENCH_CPU_TIME"))
"""Processor time and single runs, for tuning on a busy machine. The targets are about wall time."""
clock = time.process_time if BY_CPU else time.perf_counter


@dataclass(frozen=True)
class Row:
    """A line of the table of peers. `met` is None where there is no target."""

    work: str
    ours: str
    peer: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None

    def cells(self) -> list[str]:
        target = self.target if self.met is None or self.met else f"**{self.target}, missed**"
        return [self.work, self.ours, self.peer, self.ratio, target]


def within(work: str, ours: float, peer: str, theirs: float, most: float | None) -> Row:
    """Seconds against a peer's, of which they may be `most` times."""
    target, met = (f"{most:g}", bool(ours <= most * theirs)) if most else ("", None)
    return Row(work, duration(ours), f"{peer} {duration(theirs)}", f"{ours / theirs:.2f}", target, met)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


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
    output: str


def home_at(folder: Path) -> dict[str, str]:
    """The environment of a user whose settings, data and cache are all in `folder`."""
    return os.environ | {f"XDG_{kind}_HOME": str(folder) for kind in ("CONFIG", "DATA", "CACHE")}


def process(
    arguments: Sequence[object], python: Path | str = sys.executable, home: Path | None = None
) -> Finished:
    """Run Python to its end, which must be a success."""
    environment = (home_at(home) if home else os.environ) | {"PYTHONPATH": str(ROOT)}
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen(
            [python, *map(str, arguments)], stdout=output, stderr=output, cwd=ROOT, env=environment
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        printed = output.read().decode(errors="replace")
    if child.returncode:
        raise RuntimeError(f"{arguments} failed:\n{printed}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Finished(usage.ru_utime + usage.ru_stime if BY_CPU else wall, peak, printed)


def use_peers() -> None:
    """Make the peers importable, behind our own libraries."""
    sys.path.append(sysconfig.get_path("purelib", "venv", {"base": str(PEERS)}))
