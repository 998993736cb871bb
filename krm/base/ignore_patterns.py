"""Patterns in gitignore's syntax."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any


class Patterns:
    """The lines of an ignore file. As in Flux, the last match wins even below an excluded folder."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._spec: Any = None
        if not (lines := list(lines)):
            return
        from pathspec import PathSpec
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        patterns = []
        for line in lines:
            with suppress(ValueError):  # a malformed line matches nothing
                patterns.append(GitIgnoreSpecPattern(str(line)))
        if patterns := [each for each in patterns if each.include is not None]:
            self._spec = PathSpec(patterns, backend="re2")

    def __bool__(self) -> bool:
        return self._spec is not None

    def verdict(self, path: str) -> bool | None:
        """Return True if `path` matches, False if a `!` line takes it back, None if no line is about it."""
        if self._spec is None:
            return None
        verdict: bool | None = self._spec.check_file(path.encode(errors="replace").decode()).include
        return verdict
