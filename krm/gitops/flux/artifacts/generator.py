"""The artifacts of an `ArtifactGenerator`, and the files that it copies into each."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import ClassVar

from krm.base.errors import InputError
from krm.base.globs import segment_glob
from krm.base.ignore_patterns import Patterns
from krm.gitops.discovery.declarations import from_root
from krm.gitops.flux.artifacts.artifact import Artifact, CopiedFiles
from krm.gitops.flux.declarations import Reference
from krm.model.typed.model import NO_TEXT, Model, Text
from krm.orchestrator.load.files import Files
from krm.orchestrator.load.paths import Found

# Returns the source that has an alias. The text is the entry that asks for it.
SourceOf = Callable[[str, Text], Artifact]
_CAPTURE = re.compile(r"\{(\w+)\}")


class AliasedSource(Reference):
    alias: str


class Copy(Model):
    spellings: ClassVar[Mapping[str, str]] = {"origin": "from"}

    origin: Text
    to: str
    exclude: Sequence[str] = ()
    strategy: str = "Overwrite"
    optional: bool = False


class OutputArtifact(Model):
    name: str
    copy: Sequence[Copy]


class Generator(Model):
    sources: Sequence[AliasedSource]
    artifacts: Sequence[OutputArtifact]
    path_pattern: Text = NO_TEXT


def artifacts_by_name(generator: Generator, source_of: SourceOf) -> dict[str, OutputArtifact]:
    """Return the artifacts. With `pathPattern` there is one of each for every folder that matches."""
    if not generator.path_pattern:
        return {artifact.name: artifact for artifact in generator.artifacts}
    alias, _, pattern = generator.path_pattern.removeprefix("@").partition("/")
    source, pattern = source_of(alias, generator.path_pattern), pattern.strip("/")
    names = _CAPTURE.findall(pattern)
    folder_pattern = re.compile("([^/]+)".join(map(re.escape, _CAPTURE.split(pattern)[::2])))
    artifacts: dict[str, OutputArtifact] = {}
    for found in _glob(source, source.root, _CAPTURE.sub("*", pattern).split("/")):
        if found.is_directory and (match := folder_pattern.fullmatch(_relative(source, found.path))):
            captures = dict(zip(names, match.groups(), strict=True))
            filled = (_with_captures(artifact, captures) for artifact in generator.artifacts)
            artifacts |= {artifact.name: artifact for artifact in filled}
    return artifacts


def _with_captures(artifact: OutputArtifact, captures: Mapping[str, str]) -> OutputArtifact:
    def fill(text: str) -> str:
        return _CAPTURE.sub(lambda match: captures.get(match[1], match[0]), text)

    copies = [
        each.replace(
            origin=Text.written(fill(each.origin), each.origin.at),
            to=fill(each.to),
            exclude=list(map(fill, each.exclude)),
        )
        for each in artifact.copy
    ]
    return artifact.replace(name=fill(artifact.name).lower(), copy=copies)


def copy_files(artifact: OutputArtifact, root: str, source_of: SourceOf, disk: Files) -> CopiedFiles:
    files: dict[str, str] = {}
    origins: list[str] = []
    for copy in artifact.copy:
        alias, _, pattern = copy.origin.removeprefix("@").partition("/")
        source = source_of(alias, copy.origin)
        fixed = re.split(r"(?:^|/)(?=[^/]*[*?\[])", pattern, maxsplit=1)[0]
        origins += source.origins or [posixpath.normpath(f"{source.root}/{fixed}") + end for end in ("", "/")]
        for file, target in _copies(source, pattern, fixed, copy):
            if copy.strategy != "Overwrite" and (copy.strategy != "Merge" or target in files):
                raise _unsupported(f"the strategy {copy.strategy}", copy)
            files[target] = source.on_disk(file)
    return CopiedFiles(root, files, origins, disk)


def _copies(source: Artifact, pattern: str, fixed: str, copy: Copy) -> Iterator[tuple[str, str]]:
    """Yield each file's path in the source and in the artifact. The rules are those of `cp -r`."""
    excluded = Patterns(each for line in copy.exclude for each in _without_braces(line))
    to, prefix = copy.to.partition("/")[2], from_root(fixed)
    for match in _matches(source, pattern, fixed, copy):
        for file in source.files_below(match.path) if match.is_directory else [match.path]:
            path = _relative(source, file)
            below = path[len(prefix) :].lstrip("/")
            if excluded.verdict(path) or (below and excluded.verdict(below)):
                continue
            if pattern != fixed:
                target = f"{to}/{below if pattern == f'{fixed}/**' else path}"
            elif match.is_directory or to.endswith("/") or not to:
                target = f"{to}/{posixpath.basename(prefix)}/{below}"
            else:
                target = to
            yield file, from_root(target)


def _matches(source: Artifact, pattern: str, fixed: str, copy: Copy) -> list[Found]:
    matches = []
    if pattern != fixed:
        source.require_inside(posixpath.normpath(f"{source.root}/{pattern}"), copy.origin)
        matches = list(_glob(source, source.root, from_root(pattern).split("/")))
    else:
        with suppress(*[InputError] * copy.optional):
            matches = [source.find(source.root, Text.written(fixed, copy.origin.at))]
    if not (matches or copy.optional):
        help = "the generator fails on that; within a pattern, ** stands for one level only"
        raise InputError("path-missing", f'no file matches "{copy.origin}"', copy.origin.at, help)
    return matches


def _glob(source: Artifact, folder: str, parts: Sequence[str]) -> Iterator[Found]:
    """Yield what Go's `fs.Glob` would, which matches each part of the pattern against one level."""
    matches = segment_glob(parts[0])
    for child in source.children(folder):
        if not matches(posixpath.basename(child.path)):
            continue
        if len(parts) == 1:
            yield child
        elif child.is_directory:
            yield from _glob(source, child.path, parts[1:])


def _without_braces(pattern: str) -> list[str]:
    """Return the patterns that `*.{md,txt}` stands for."""
    patterns = [""]
    for index, part in enumerate(re.split(r"\{([^{}]*)\}", pattern, maxsplit=4)):
        patterns = [start + end for start in patterns for end in (part.split(",") if index % 2 else [part])]
    return patterns


def _relative(source: Artifact, path: str) -> str:
    return path[len(source.root) :].lstrip("/")


def _unsupported(subject: str, copy: Copy) -> InputError:
    help = "build the artifact yourself, and map it with --local-sources ExternalArtifact/NAMESPACE/NAME=DIR"
    return InputError(
        "flux-source-unmapped", f"{subject} of an ArtifactGenerator is not emulated", copy.at, help
    )
