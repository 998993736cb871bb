"""Which files Flux leaves out of a source: its built-in patterns, and those in `.sourceignore` files."""

import os
import re
from functools import cached_property

from krm.base.errors import InputError
from krm.base.ignore_patterns import Patterns
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import display, is_inside

FILE_NAME = ".sourceignore"
# Flux's built-in patterns, each of which matches one name at any depth. `Patterns` would slow every start.
_VERSION_CONTROL = re.compile(r"/\.git/|/\.git(ignore|modules|attributes)(/|\Z)")
_DEFAULTS = re.compile(
    r"/\.(github|circleci)/|(\.(jpg|jpeg|gif|png|wmv|flv|tar\.gz|zip)|/(cloudbuild|\.sops|\.flux)\.yaml"
    r"|/(\.travis|\.gitlab-ci|appveyor|\.drone|codeship-services|codeship-steps|\.goreleaser)\.yml)(/|\Z)"
)


class IgnoreRules:
    """The ignore patterns of one source. Every path is absolute, and ends in "/" if it is a folder."""

    def __init__(self, root: str, spec_ignore: str = "", *, cli_path: str = "") -> None:
        """The flux CLI reads no rules above its `--path`, and keeps the defaults beside the user's own."""
        self._source = root
        self._root = (cli_path or root).removesuffix("/") + "/"
        self._spec_ignore = Patterns(spec_ignore.splitlines())
        self._like_cli = bool(cli_path)
        self._rules: dict[str, list[tuple[str, Patterns]]] = {}

    def ignores(self, path: str) -> bool:
        if (verdict := self.users_verdict(path)) is not None or not path.startswith(self._root):
            return bool(verdict)
        from_root = path[len(self._root) - 1 :]
        if _VERSION_CONTROL.search(from_root):
            return True
        return bool(_DEFAULTS.search(from_root)) and (self._like_cli or not self._has_own_rules)

    def users_verdict(self, path: str) -> bool | None:
        """Return whether the user's own patterns ignore the path, or None if none is about it."""
        if path == self._root or not path.startswith(self._root):
            return None
        for folder, patterns in ((self._root, self._spec_ignore), *self._rules_in(_parent(path))):
            if (verdict := patterns.verdict(path[len(folder) :])) is not None:
                return verdict
        return None

    @cached_property
    def _has_own_rules(self) -> bool:
        if self._spec_ignore:
            return True
        for folder, folders, names in os.walk(self._root):
            folders[:] = [name for name in folders if name != ".git"]
            if FILE_NAME in names and self._rules_in(folder.removesuffix("/") + "/"):
                return True
        return False

    def _rules_in(self, folder: str) -> list[tuple[str, Patterns]]:
        """Return the patterns that govern a folder, the strongest first."""
        if folder not in self._rules:
            outer = [] if folder == self._root else self._rules_in(_parent(folder))
            own = Patterns(self._read(folder + FILE_NAME).splitlines())
            self._rules[folder] = [(folder, own), *outer] if own else outer
        return self._rules[folder]

    def _read(self, file: str) -> str:
        if not (os.access(file, os.F_OK) and os.path.isfile(file)):  # the first is quicker to say no
            return ""
        if not is_inside(os.path.realpath(file), self._source):
            raise InputError("path-forbidden", f"{display(file)} leads outside the source")
        return read_file(file).text


def _parent(path: str) -> str:
    return path[: path.rindex("/", 0, -1) + 1]
