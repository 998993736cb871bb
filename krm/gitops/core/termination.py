"""Remove scratch folders also when the process is told to end."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Terminated(BaseException):
    """Carries the number of a signal up the stack."""


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Let SIGTERM and SIGHUP run the clean-up of inner `with` blocks before they take their usual course."""

    def unwind(number: int, frame: object) -> None:
        for each in caught:  # a second signal must not cut the clean-up short
            signal.signal(each, signal.SIG_IGN)
        raise _Terminated(number)

    is_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGTERM, signal.SIGHUP) if is_main else ()
    caught = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    received = None
    try:
        for number in caught:
            signal.signal(number, unwind)
        yield
    except _Terminated as termination:
        if not caught:  # an outer block set the handler, and has its own clean-up to run
            raise
        received = termination.args[0]
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)
    if received:
        signal.raise_signal(received)
