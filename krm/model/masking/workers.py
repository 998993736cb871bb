"""Pass what a forked worker has learned about Secrets on to its parent, which prints the report."""

from krm.model.masking.notes import Copy, current_notes

SharedNotes = tuple[list[Copy], list[bytes]]


def take_notes() -> SharedNotes:
    """Return the values that this process has learned since the last call, and its public words."""
    from krm.model.masking.known import known_values

    if current_notes().is_empty:
        return [], []
    known = known_values()
    unshared, known.unshared = known.unshared, {}
    return list(unshared), [b"name: " + text for word, text in known.words.items() if known.is_public(word)]


def add_notes(shared: SharedNotes) -> None:
    """Take over the notes of a worker."""
    current_notes().copies += shared[0]
    current_notes().texts.update(shared[1])
