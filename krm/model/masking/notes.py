"""What a run has learned about Secrets. Taking a note only keeps a reference; `masks` does the work.

Every Secret notes itself when it becomes a `Resource`, and the pipeline notes what each function declares
that it copies. The functions here are for values that travel in any other way.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol

from krm.base.records import Record
from krm.base.source import Place, Source, has_any


class Noted(Protocol):
    body: dict[str, Any]
    at: Place


class Copy(NamedTuple):
    """A value that a function writes into a resource."""

    value: Any
    original: Any = None  # what `value` was cut from
    from_secret: bool = False
    into_secret: bool = False
    keys: Sequence[str] = ()  # of the fields that receive it


class Notes(Record):
    """The notes that no report has needed yet, and what the earlier ones came to."""

    secrets: list[Noted] = []  # read late, so that what a patch adds is seen too
    copies: list[Copy] = []
    texts: set[bytes] = set()  # of manifests, to tell which words they hold in the clear
    known: Any = None  # what `known_values` has digested of these notes

    def add(self, other: "Notes") -> None:
        """Take over the notes of a forked process."""
        self.secrets += other.secrets
        self.copies += other.copies
        self.texts |= other.texts

    @property
    def is_empty(self) -> bool:
        return not (self.secrets or self.copies or self.known)


_notes = ContextVar("notes", default=Notes())  # noqa: B039 (one for the process, its threads included)
current_notes = _notes.get


@contextmanager
def separate_notes() -> Iterator[None]:
    """Start with no notes, and forget those of the block at its end. For builds within another program."""
    token = _notes.set(Notes())
    try:
        yield
    finally:
        _notes.reset(token)


def note_secret(secret: Noted) -> None:
    """Note the values that a Secret has now, and those that it will have when a report is made."""
    body = {key: each.copy() if type(each) is dict else each for key, each in secret.body.items()}
    note_resources([SimpleNamespace(body=body, at=secret.at), secret])


def note_resources(resources: Iterable[Noted]) -> None:
    """Note the Secrets among these or nested in them. Call it before showing any of their bodies."""
    current_notes().secrets.extend(resources)


def note_texts(resources: Iterable[Noted]) -> None:
    """Note the files that these were written in. Text within another file may be a Secret's value."""
    sources = {each.at.source for each in resources}
    current_notes().texts.update(each.data for each in sources if each and not each.inside)


def note_copied(value: Any, keys: Sequence[str] = ()) -> None:
    """Note a scalar, map or list that was taken out of a Secret, such as a chart's `valuesFrom`."""
    current_notes().copies.append(Copy(value, from_secret=True, keys=keys))


def mentions_secret(source: Source | None) -> bool:
    """Say, without parsing it, whether a text may hold a Secret, a generator of one or a patch to one."""
    words = b"Secret", b"kind: secret", b"secretGenerator", b"stringData", b"\0"
    is_inside_one = source and source.inside and mentions_secret(source.inside.source)
    return bool(is_inside_one or (source and has_any(source.data, words)))
