"""The files that an `ArtifactGenerator` copies into one of its artifacts."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from krm.gitops.flux.artifacts.ignore import Patterns
from krm.gitops.flux.kustomization.spec import Reference, from_root
from krm.gitops.flux.artifacts.artifact import Tree
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.typed import Model, Text


class AliasedSource(Reference):
    alias: str


class Copy(Model):
    spellings: ClassVar[Mapping[str, str]] = {"origin": "from"}

    origin: Text
    to: str
    exclude: Sequence[str] = ()
    strategy: str = "Overwrite"


class Artifact(Model):
    name: str
    copy: Sequence[Copy]


class Generator(Model):
    sources: Sequence[AliasedSource]
    artifacts: Sequence[Artifact]

    @cached_property
    def by_name(self) -> dict[str, Artifact]:
        return {artifact.name: artifact for artifact in self.artifacts}


def copied_files(artifact: Artifact, tree_of: Callable[[str, Copy], Tree]) -> dict[str, str]:
    """Real paths by their path in the artifact. `tree_of` gives the source that has an alias."""
    files: dict[str, str] = {}
    for copy in artifact.copy:
        alias, _, pattern = copy.origin.removeprefix("@").partition("/")
        tree, excluded = tree_of(alias, copy), Patterns(copy.exclude)
        for path, target in _matches(tree, pattern, copy):
            if excluded.verdict(path):
                continue
            target = from_root(target)
            if copy.strategy != "Overwrite" and (copy.strategy != "Merge" or target in files):
                raise _unsupported(f"the strategy {copy.strategy}", copy)
            found = tree.find(tree.root, Text.written(path, copy.origin.at))
            if not found.is_directory:
                files[target] = tree.on_disk(found.path)
    return files


def _matches(tree: Tree, pattern: str, copy: Copy) -> Iterator[tuple[str, str]]:
    """Each file's path in the source and in the artifact. The rules are those of `cp -r`."""
    if "{" in pattern + "".join(copy.exclude):
        raise _unsupported("a pattern with braces", copy)
    fixed, *wild = re.split(r"(?:^|/)(?=[^/]*[*?\[])", pattern, maxsplit=1)
    start = tree.find(tree.root, Text.written(fixed, copy.origin.at))
    to, name = copy.to.partition("/")[2], posixpath.basename(posixpath.normpath(fixed))
    if not start.is_directory:
        yield fixed, f"{to}/{name}" if to.endswith("/") or not to else to
        return
    wanted = Patterns([f"/{each}" for each in wild] or ["*"])
    for file in tree.files(start.path):
        below = file[len(start.path) :].lstrip("/")
        if wanted.verdict(below):
            kept = name if not wild else "" if wild == ["**"] else fixed
            yield posixpath.normpath(posixpath.join(fixed, below)), f"{to}/{kept}/{below}"


def _unsupported(subject: str, copy: Copy) -> InputError:
    help = "build the artifact yourself, and map it with --local-sources ExternalArtifact/NAMESPACE/NAME=DIR"
    return InputError(
        "flux-source-unmapped", f"{subject} of an ArtifactGenerator is not emulated", copy.at, help
    )
