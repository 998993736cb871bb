import os

import pytest

from krm.base import forks
from krm.base.errors import InputError
from krm.base.source import Source


@pytest.fixture(autouse=True)
def an_idle_core(monkeypatch):
    monkeypatch.setattr(forks, "cores", lambda: 2)
    monkeypatch.setattr(forks, "is_only_thread", lambda: True)
    with forks.other_cores(are_idle=True):
        yield


def test_only_inherited_objects_come_back_as_themselves():
    kept, copied = Source("kept", b""), Source("copied", b"")
    with forks.ahead(lambda: (os.getpid(), kept, copied), 1000, [kept]) as result:
        assert not forks.idle_cores()
        process, same, twin = result()
    assert process != os.getpid() and same is kept and twin is not copied and twin.name == "copied"


def test_little_work_stays_in_this_process():
    with forks.ahead(os.getpid, 1) as result:
        assert result() == os.getpid()


def test_an_error_is_raised_in_this_process():
    def work():
        raise InputError("field-value", f"in {os.getpid()}")

    with pytest.raises(InputError, match=f"in {os.getpid()}"), forks.ahead(work, 1000) as result:
        result()


def test_a_refused_fork_changes_nothing(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    with forks.ahead(os.getpid, 1000) as result:
        assert result() == os.getpid()


def test_a_result_that_nobody_reads_does_not_hold_up_the_end():
    with forks.ahead(lambda: bytes(1 << 22), 1000):
        pass
