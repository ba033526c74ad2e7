"""Tasks done in other processes, of which any one may crash without harm to the rest."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from msviewer.threads import within_thread_limit

Task = TypeVar("Task")
Outcomes = Generator[tuple[Task, Exception | None], None, None]

_BYTES_PER_JOB = 2_500_000_000
_TASKS_PER_JOB = 4  # a process takes as long to start as to read a scan of thick slices
_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS")


class Crashed(Exception):
    """The process that had a task ended without an answer."""


def usual_jobs(tasks: int) -> int:
    """How many processes suit this many tasks, the cores and the free memory."""
    if tasks < 2 * _TASKS_PER_JOB:
        return 1
    import psutil

    room = psutil.virtual_memory().available // _BYTES_PER_JOB
    return max(1, min(_cores(), room, tasks // _TASKS_PER_JOB))


def in_processes(tasks: Iterable[Task], work: Callable[[Task], None], jobs: int) -> Outcomes[Task]:
    """Yield each task as it ends, with its error. `work` and the tasks are copied to the processes.

    A task is taken only when a process is free, so they need not all be in memory.
    """
    threads = max(1, _cores() // jobs)
    idle: list[_Process] = []
    busy: dict[Connection, _Process] = {}

    def finished() -> tuple[Task, Exception | None]:
        ready: Any = wait(list(busy))[0]
        process = busy.pop(ready)
        idle.append(process)
        return process.task, process.answer()

    try:
        for task in tasks:
            if len(busy) == jobs:
                yield finished()
            process = idle.pop() if idle else None
            if process is None or not process.is_alive:
                process = _Process(work, threads)
            busy[process.connection] = process
            process.start(task)
        while busy:
            yield finished()
    finally:
        for process in busy.values():
            process.kill()
        for process in (*idle, *busy.values()):
            process.close()


class _Process:
    """One process that does tasks in turn, and keeps what `work` has loaded."""

    def __init__(self, work: Callable[[Any], None], threads: int) -> None:
        # A fork would copy threads' locks, and the libraries' numbers of threads.
        context = multiprocessing.get_context("spawn")
        self.connection, far_end = context.Pipe()
        self.task: Any = None
        self._process = context.Process(target=_serve, args=(far_end, work))
        with _environment(dict.fromkeys(_THREAD_SETTINGS, str(threads))):
            self._process.start()
        far_end.close()

    @property
    def is_alive(self) -> bool:
        return not self.connection.closed and self._process.is_alive()

    def start(self, task: object) -> None:
        self.task = task
        with suppress(OSError):  # it has died, which `answer` says
            self.connection.send(task)

    def answer(self) -> Exception | None:
        try:
            error: Exception | None = self.connection.recv()
        except (EOFError, OSError):
            self.close()
            return Crashed(
                f"its process ended with status {self._process.exitcode}, perhaps for lack of memory"
            )
        except Exception as unreadable:  # an error that cannot be rebuilt from its arguments
            return unreadable
        return error

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        """With nothing more to read, it ends by itself."""
        self.connection.close()
        self._process.join()


def _serve(connection: Connection, work: Callable[[Any], None]) -> None:
    signal.signal(
        signal.SIGINT, signal.SIG_IGN
    )  # Ctrl-C reaches every process, and is the first one's matter
    with suppress(EOFError, OSError):
        while True:
            task = connection.recv()
            try:
                work(task)
            except Exception as error:
                connection.send(error)
            else:
                connection.send(None)


def _cores() -> int:
    """Those that this program may use: within a container's quota, and any `OMP_NUM_THREADS`."""
    import joblib

    return within_thread_limit(int(joblib.cpu_count(only_physical_cores=True)))


@contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    """For a new process to inherit: libraries read these as they are imported."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
