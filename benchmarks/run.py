"""Measures each row, and puts it into docs/speed.md. Run as: make bench [ROWS="scroll glcm"]"""

import compileall
import json
import os
import pkgutil
import platform
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

from benchmarks import page
from benchmarks.timing import BY_CPU, ROOT, home_at

# Each takes a scratch folder and yields rows. Each has a process of its own, with nothing imported before.
BESIDE_PEERS = {
    "start": "starting:start",
    "disc": "starting:disc",
    "home": "worklist:home",
    "scroll": "scrolling:scroll",
    "oblique": "scrolling:oblique",
    "stall": "window:stall",
    "reopen": "window:reopen",
    "dicom": "reading:dicom",
    "classify": "processes:classify",
    "thick": "processes:thick",
    "volume": "processes:volume",
    "compare": "processes:compare",
    "mindglide": "processes:mindglide",
    "glcm": "algorithms:glcm",
    "anfis": "algorithms:anfis",
    "hmm": "algorithms:hmm",
    "whales": "algorithms:whales",
}
FEATURES = ("timeline", "enhancement", "worklist", "pacs", "cohorts", "editing", "exports", "overlays")
MEASUREMENTS = {
    **BESIDE_PEERS,
    **{name: f"features:{name.upper()}" for name in FEATURES},
    "mindglide-check": "processes:mindglide_check",
}
_ONLY_IF_NAMED = ("mindglide", "mindglide-check")
_PATIENCE_SECONDS = 400
_ONE = "--one"


def measure_here(name: str, scratch: Path) -> None:
    if not platformdirs.user_data_path("msviewer", False).is_relative_to(scratch):
        sys.exit("This system does not heed XDG_DATA_HOME, so your own worklist and reviews would be used.")
    with (scratch / f"{name}.jsonl").open("w", encoding="utf-8") as results:
        for row in pkgutil.resolve_name(f"benchmarks.{MEASUREMENTS[name]}")(scratch):
            print(json.dumps(row.cells()), file=results, flush=True)
    os._exit(0)  # without waiting for a window's workers


def measure(name: str, scratch: Path) -> tuple[list[list[str]], bool]:
    """The cells of each row that it came to, and whether it came to its end."""
    results = scratch / f"{name}.jsonl"
    results.touch()
    # The user's settings, reviews and VGG16 weights are neither read nor changed.
    child = subprocess.Popen(
        [sys.executable, "-m", "benchmarks.run", _ONE, name, str(scratch)],
        cwd=ROOT,
        env=home_at(scratch / "homes" / name),
        stdout=sys.stderr,
        start_new_session=True,
    )
    try:
        with suppress(subprocess.TimeoutExpired):
            child.wait(None if BY_CPU or name in _ONLY_IF_NAMED else _PATIENCE_SECONDS)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)  # with all that it started
    return [json.loads(line) for line in results.read_text("utf-8").splitlines()], child.wait() == 0


def machine() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text("utf-8").splitlines() if info.exists() else []
    name = next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())
    screen = os.environ.get("QT_QPA_PLATFORM") or "native"
    return (
        f"{'Processor' if BY_CPU else 'Wall'} time on {os.cpu_count()} cores of {name}, {platform.system()}, "
        f"Python {platform.python_version()}, {screen} windows."
    )


def find_a_screen() -> None:
    """On Linux without one, start again under Xvfb, or else draw off screen."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("QT_QPA_PLATFORM")):
        xvfb = shutil.which("xvfb-run")
        os.environ["QT_QPA_PLATFORM"] = "xcb" if xvfb else "offscreen"
        if xvfb:
            os.execv(xvfb, [xvfb, "-a", "-s", "-screen 0 1920x1080x24", *sys.orig_argv])


def main(names: list[str]) -> None:
    if unknown := set(names) - set(MEASUREMENTS):
        sys.exit(f"No such row: {', '.join(sorted(unknown))}. There are: {' '.join(MEASUREMENTS)}")
    find_a_screen()
    compileall.compile_dir(ROOT / "msviewer", quiet=1)  # as an installation does
    print(machine())
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        for name in names or [each for each in MEASUREMENTS if each not in _ONLY_IF_NAMED]:
            start = time.monotonic()
            rows, is_whole = measure(name, Path(scratch))
            if not is_whole:
                failed.append(name)
                rows.append(["**failed**"])
            lines = [page.line(name, cells) for cells in rows]
            print(*lines, f"({time.monotonic() - start:.0f} s)", sep="\n", flush=True)
            if not BY_CPU:
                page.update(name, lines, {"peers": list(BESIDE_PEERS), "features": FEATURES}, machine())
    if failed:
        sys.exit(f"Failed: {' '.join(failed)}")


if __name__ == "__main__":
    if sys.argv[1:2] == [_ONE]:
        measure_here(sys.argv[2], Path(sys.argv[3]))
    else:
        main(sys.argv[1:])
