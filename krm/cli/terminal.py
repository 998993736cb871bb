"""Colour and progress, for when a person is watching."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from krm.review.styles import Paint, coloured, plain

_BAR_WIDTH = 30
_CLEAR_LINE = "\r\x1b[K"


def paint_for_stdout() -> Paint:
    return coloured if _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR") else plain


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Drawn on stderr, and wiped at the end."""
    is_shown = _is_terminal(sys.stderr)

    def draw(text: str) -> None:
        if is_shown:
            print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)

    try:
        yield lambda done, total: draw(f"[{'#' * (_BAR_WIDTH * done // total):<{_BAR_WIDTH}}] {done}/{total}")
    finally:
        draw("")


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"
