"""Pass what a forked worker has learned about Secrets on to its parent, which prints the report."""

from typing import Any

from krm.kyaml.scalars import is_null, text_of
from krm.model.masking.notes import Copy, Notes, current_notes

SharedNotes = tuple[list[Any], list[Copy]]


def take_notes() -> SharedNotes:
    """Return what this process has noted since the last call, in a form that is cheap to pickle."""
    from krm.model.masking.known import known_values

    if current_notes().is_empty:
        return [], []
    known = known_values()
    unshared, known.unshared = known.unshared, Notes()
    return [_plain(body) for body in unshared.bodies], [_plain_copy(copy) for copy in unshared.copies]


def add_notes(shared: SharedNotes) -> None:
    """Take over the notes of a worker."""
    notes = current_notes()
    notes.bodies += shared[0]
    notes.copies += shared[1]


def _plain_copy(copy: Copy) -> Copy:
    return Copy(
        _plain(copy.value),
        original=None if copy.original is copy.value else _plain(copy.original),
        from_secret=copy.from_secret,
        into_secret=copy.into_secret,
        keys=[str(key) for key in copy.keys],
    )


def _plain(node: Any) -> Any:
    """Return a copy whose scalars are plain strings. Others hold on to the whole file that they came from."""
    if type(node) is dict:
        return {str(text_of(key)): _plain(value) for key, value in node.items()}
    if type(node) is list:
        return [_plain(value) for value in node]
    return None if is_null(node) else str(text_of(node))
