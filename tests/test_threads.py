import threading

import pytest

from msviewer import threads
from msviewer.progress import Cancelled


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr(threads, "_cores", lambda: 2)


def test_results_come_in_order_though_the_work_runs_at_once():
    both = threading.Barrier(2, timeout=60)

    def square(number):
        both.wait()
        return number**2

    assert list(threads.in_threads(square, range(20))) == [number**2 for number in range(20)]


def test_the_users_limit_on_threads_holds(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert set(threads.in_threads(lambda _: threading.get_ident(), range(9))) == {threading.get_ident()}


def test_cancelling_begins_no_more_work():
    done = []

    def progress(share):
        if share >= 0.1:
            raise Cancelled

    with pytest.raises(Cancelled):
        list(threads.in_threads(done.append, range(100), progress))
    assert sorted(done) == list(range(10))
