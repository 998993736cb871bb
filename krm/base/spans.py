"""Replace parts of a text."""

from collections.abc import Callable, Iterable

Span = tuple[int, int]


def spliced(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Return the text with each `(start, end, new)` applied. The spans must not overlap."""
    pieces: list[str] = []
    position = 0
    for start, end, new in sorted(edits):
        pieces += text[position:start], new
        position = end
    return "".join(pieces) + text[position:]


def replaced(text: str, spans: Iterable[Span], replacement: Callable[[str], str]) -> str:
    """Return the text with `replacement(part)` in place of each span. Spans that touch become one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return spliced(text, [(start, end, replacement(text[start:end])) for start, end in joined])
