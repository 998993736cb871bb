"""The patterns of `by-path`, such as `spec.**.containers[*].image`."""

from collections.abc import Sequence

Path = tuple[str | int, ...]


def is_literal(pattern: str) -> bool:
    """Return whether the pattern names one field, through maps alone."""
    return "*" not in pattern and "[" not in pattern and all(pattern.split("."))


def dotted(path: Path) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).removeprefix(".")


def matches(pattern: Sequence[str], path: Path) -> bool:
    """Return whether the parts of a pattern cover the path. As in kpt, a dot in a key parts it too."""
    reached = _past_empty_matches(pattern, {0})
    for segment in dotted(path).split("."):
        left = [position for position in reached if position < len(pattern)]
        stayed = {position for position in left if pattern[position] == "**"}
        moved = {position + 1 for position in left if _fits(pattern[position], segment)}
        if not (reached := _past_empty_matches(pattern, stayed | moved)):
            return False
    return len(pattern) in reached


def _past_empty_matches(pattern: Sequence[str], positions: set[int]) -> set[int]:
    for position, part in enumerate(pattern):
        if part == "**" and position in positions:
            positions.add(position + 1)
    return positions


def _fits(part: str, segment: str) -> bool:
    if part in ("*", segment):
        return True
    (wanted_key, _, wanted_index), (key, _, index) = part.partition("["), segment.partition("[")
    return bool(index) and wanted_key in ("*", key) and wanted_index in ("*]", index)
