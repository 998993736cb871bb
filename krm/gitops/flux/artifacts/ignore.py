"""Which files Flux leaves out of a source: its built-in patterns, and those in `.sourceignore` files."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from pathspec import PathSpec
from pathspec.pattern import Pattern
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_BUILT_IN = """
    .git/ .gitignore .gitmodules .gitattributes
    *.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip
    .github/ .circleci/ .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml
    cloudbuild.yaml codeship-services.yml codeship-steps.yml
    .goreleaser.yml .sops.yaml .flux.yaml
"""


class Patterns:
    """Lines in gitignore's syntax. As in Flux, the last match wins even below an excluded folder."""

    def __init__(self, lines: Iterable[str]) -> None:
        patterns: list[Pattern] = []
        for line in lines:
            with suppress(ValueError):  # a malformed line matches nothing
                patterns.append(GitIgnoreSpecPattern(line))
        self._spec = PathSpec([each for each in patterns if each.include is not None], backend="re2")

    def verdict(self, path: str) -> bool | None:
        """True if `path` matches, False if a `!` line takes it back, None if no line is about it."""
        return self._spec.check_file(path.encode(errors="replace").decode()).include


_built_in = Patterns(_BUILT_IN.split())


class IgnoreRules:
    """`read` gives the text of a folder's `.sourceignore`; `last` is the `spec.ignore` of the source."""

    def __init__(self, root: str, read: Callable[[str], str], last: str = "") -> None:
        self._root = root.removesuffix("/") + "/"
        self._read = read
        self._last = [(self._root, Patterns(last.splitlines()))] if last else []
        self._rules: dict[str, list[tuple[str, Patterns]]] = {}

    def ignores(self, path: str) -> bool:
        """`path` is absolute, and ends in "/" if it is a folder."""
        if path == self._root or not path.startswith(self._root):
            return False
        for folder, patterns in (*self._last, *self._rules_in(_parent(path))):
            if (verdict := patterns.verdict(path[len(folder) :])) is not None:
                return verdict
        return False

    def _rules_in(self, folder: str) -> list[tuple[str, Patterns]]:
        """The strongest first."""
        if folder not in self._rules:
            outer = [(folder, _built_in)] if folder == self._root else self._rules_in(_parent(folder))
            text = self._read(folder)
            self._rules[folder] = [(folder, Patterns(text.splitlines())), *outer] if text else outer
        return self._rules[folder]


def _parent(path: str) -> str:
    return path[: path.rindex("/", 0, -1) + 1]
