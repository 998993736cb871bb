"""The one exception that bad input raises, and the help that often goes with it."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from krm.base.source import Place

Severity = Literal["error", "warning", "info"]

# Keeps a build with many unmatched entries linear.
_MOST_CANDIDATES = 500


class InputError(Exception):
    """A mistake in what the user gave us. `code` is stable and has a section in docs/diagnostics."""

    def __init__(self, code: str, message: str, at: "Place | None" = None, help: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.at = at
        self.help = help


class ServerFault(InputError):
    """A server gave no answer, or failed by its own account. The input may be right, so nothing is known."""


def is_server_fault(stderr: str) -> bool:
    """Return whether git, ssh or helm says that a server is down, as opposed to "not found" or "denied"."""
    import re

    pattern = (
        "could not resolve|no such host|name or service not known|name resolution|nodename nor servname"
        "|failed to connect|connection refused|network is unreachable|no route to host|timed out|dial tcp"
        "|connection reset|empty reply|deadline exceeded|certificate (verif|signed|problem)"
        r"|(error:|status code|http| :) (408|429|5\d\d)\b"
    )
    return bool(re.search(pattern, stderr, re.IGNORECASE))


class ProgrammingError(InputError, TypeError):
    """A function misuses the SDK. The message names types and fields, and never a value."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__("function-invalid", message, help=help)

    def __str__(self) -> str:
        return f"{self.message}; {self.help}" if self.help else self.message


def nearest(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the candidate that is most like the word, if any is alike enough."""
    return _nearest(str(word[:200]), tuple(map(str, islice(candidates, _MOST_CANDIDATES))), cutoff)


# A repository often repeats one slip in many files.
@lru_cache(maxsize=64)
def _nearest(word: str, candidates: tuple[str, ...], cutoff: float) -> str | None:
    if not candidates:
        return None
    import difflib

    return next(iter(difflib.get_close_matches(word, candidates, 1, cutoff)), None)


def did_you_mean(word: str, candidates: Iterable[str], otherwise: str = "") -> str:
    """Return a hint that names the candidate nearest to the word, or `otherwise` if none is near."""
    match = nearest(word, candidates)
    return f'did you mean "{match}"?' if match else otherwise
