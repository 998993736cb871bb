"""The config management plugins that a repository defines, and the folders that they claim."""

import posixpath
from collections.abc import Sequence
from typing import Any, NamedTuple

from krm.base.globs import segment_glob, value_files_glob
from krm.base.source import Place
from krm.gitops.argocd.installation.scan import scan_of
from krm.gitops.core.repository import Repository, once_per_repository
from krm.kyaml.nodes import dig


class Discovery(NamedTuple):
    """A plugin's rule for the sources that it renders without being named."""

    plugin: str
    file: str
    at: Place
    file_name: str
    glob: str

    def claims(self, paths: Sequence[str]) -> bool:
        """Return whether the rule matches a folder with these files. One that runs a command never does."""
        matches = segment_glob if self.file_name else value_files_glob
        pattern = self.file_name or self.glob
        return bool(pattern) and any(map(matches(posixpath.normpath(pattern)), paths))


@once_per_repository
def find_discoveries(repository: Repository) -> list[Discovery]:
    found = []
    for file, body, at in scan_of(repository).maps_mentioning("discover:"):
        specs: dict[Any, tuple[Any, Place]] = {}
        if body.get("kind") == "ConfigManagementPlugin":
            specs = {dig(body, "metadata", "name"): (body.get("spec"), at.child("spec"))}
        elif type(plugins := dig(body, "cmp", "plugins")) is dict:  # in the values of the chart argo-cd
            specs = {name: (spec, at.child("cmp", "plugins", name)) for name, spec in plugins.items()}
        for name, (spec, spec_at) in specs.items():
            if rule := dig(spec, "discover"):
                file_name, glob = (str(dig(rule, *path) or "") for path in (["fileName"], ["find", "glob"]))
                found.append(Discovery(str(name), file, spec_at.child("discover"), file_name, glob))
    return found
