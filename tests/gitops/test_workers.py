import os
import signal

import pytest

from krm.base.errors import InputError
from krm.gitops.core import workers
from krm.gitops.core.workers import run_jobs


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: 3)


def in_a_worker(action):
    """Return work that waits in this process until a worker has begun a job, which does the action."""
    parent, (readable, writable) = os.getpid(), os.pipe()

    def work(job):
        if os.getpid() != parent:
            os.write(writable, b"." * 10)
            action()
        else:
            os.read(readable, 1)
        return job

    return work


@pytest.mark.parametrize("count", [0, 1, 2, 7, 2000])
def test_results_come_in_the_order_of_the_jobs(count):
    shown = []
    assert run_jobs(lambda n: n * n, range(count), lambda *at: shown.append(at)) == [
        n * n for n in range(count)
    ]
    assert shown == sorted(shown) and shown[-1:] == [(count, count)] * bool(count)


def test_a_job_that_fails_in_a_worker_is_done_again():
    assert run_jobs(in_a_worker(lambda: 1 / 0), range(6), lambda *_: None) == [*range(6)]


def test_a_killed_worker_is_an_error():
    with pytest.raises(InputError, match="a worker process ended"):
        run_jobs(in_a_worker(lambda: signal.raise_signal(signal.SIGKILL)), range(6), lambda *_: None)
