"""The `git` generator: one set of parameters for each directory, or for each map in a file."""

import posixpath
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.globs import Matcher, git_pathspec, segment_glob, value_files_glob
from krm.base.source import Place, Source
from krm.base.suggestion import Suggestion, typo_of
from krm.gitops.argocd.generators.lists import written_parameters
from krm.gitops.argocd.generators.parameters import Parameters, flattened, normalize
from krm.gitops.argocd.generators.spec import GitGenerator, GitPattern
from krm.gitops.discovery.declarations import fixed_part
from krm.kyaml.nodes import Map, to_yaml11_data
from krm.kyaml.read.reader import read_document
from krm.model.items.results import Result

UNMATCHED = "argocd-generator-unmatched"


class GitFiles(NamedTuple):
    all_files: Sequence[str]
    """The paths, from the root, of the files that git has or would add."""
    all_folders: Sequence[str]
    read: Callable[[str, Place], Source]


def git_parameters(
    generator: GitGenerator,
    files: GitFiles,
    is_go: bool,
    has_new_globbing: Callable[[], bool],
    results: list[Result],
) -> list[Parameters]:
    if generator.directories:
        visible = [path for path in files.all_folders if "/." not in f"/{path}"]
        found = _matching(files, visible, generator.directories, segment_glob, results)
        return [Parameters(_path_values(generator, path, "", is_go), at, {}) for path, at in found]
    if not generator.files:
        raise InputError("field-missing", 'a git generator needs "directories" or "files"', generator.at)
    for pattern in generator.files:
        if posixpath.normpath(pattern.path).partition("/")[0] in ("", ".."):
            help = "write it from the repository's root, without a leading slash"
            raise InputError(
                "path-forbidden", f'"{pattern.path}" leads outside the repository', pattern.path.at, help
            )
    paths = files.all_files
    old, new = (
        _matching(files, paths, generator.files, glob, []) for glob in (_normalized_pathspec, _new_glob)
    )
    # The setting takes a search of the repository, so it is looked for only where it matters.
    glob = _new_glob if old != new and has_new_globbing() else _normalized_pathspec
    found = _matching(files, paths, generator.files, glob, results)
    return [
        each for path, at in found for each in _file_parameters(generator, path, files.read(path, at), is_go)
    ]


def _normalized_pathspec(pattern: str) -> Matcher:
    return git_pathspec(posixpath.normpath(pattern) + "/" * pattern.endswith("/"))


def _new_glob(pattern: str) -> Matcher:
    return value_files_glob(posixpath.normpath(pattern))


def _matching(
    files: GitFiles,
    paths: Sequence[str],
    patterns: Sequence[GitPattern],
    glob: Callable[[str], Matcher],
    results: list[Result],
) -> list[tuple[str, Place]]:
    """Return the paths that are included and not excluded, each with the pattern that includes it."""
    included: dict[str, Place] = {}
    excluded: set[str] = set()
    for pattern in patterns:
        matches = list(filter(glob(pattern.path), paths))
        if pattern.exclude:
            excluded.update(matches)
            continue
        included = dict.fromkeys(matches, pattern.path.at) | included
        if not matches:
            message = f'"{pattern.path}" matches nothing, so it generates no Application'
            folder = posixpath.normpath(fixed_part(pattern.path) or ".")
            has_folder = folder == "." or folder in files.all_folders
            meant = None if has_folder else typo_of(folder, files.all_folders)
            result = Result("info" if has_folder else "warning", UNMATCHED, message, pattern.path.at)
            # Git has no empty folders, so one may be absent only until it gets its first file.
            help = Suggestion(folder, meant) if meant else ""
            results.append(result._replace(help=help, is_suspicion=not meant))
    return [(path, included[path]) for path in paths if path in included and path not in excluded]


def _file_parameters(generator: GitGenerator, path: str, source: Source, is_go: bool) -> Iterator[Parameters]:
    document, at = read_document(source)
    content = to_yaml11_data(document)
    maps = (
        [(each, at.child(n)) for n, each in enumerate(content)] if type(content) is list else [(content, at)]
    )
    folder, file_name = posixpath.split(path)
    of_path = _path_values(generator, folder or ".", file_name, is_go)
    for each, place in maps:
        written = written_parameters(each, place)
        values = written.values if is_go else flattened(written.values)
        places = {key: at for key, at in written.places.items() if key not in of_path}
        yield Parameters(values | of_path, place, places)


def _path_values(generator: GitGenerator, folder: str, file_name: str, is_go: bool) -> Map:
    name = posixpath.basename(folder)
    details = {"basename": name, "basenameNormalized": normalize(name)}
    if file_name:
        details |= {"filename": file_name, "filenameNormalized": normalize(file_name)}
    prefix = generator.path_param_prefix
    if is_go:
        # A tuple, since a selector does not see into the segments.
        nested = {"path": details | {"path": folder, "segments": tuple(folder.split("/"))}}
        return {prefix: nested} if prefix else nested
    key = f"{prefix}.path" if prefix else "path"
    segments = {f"{key}[{index}]": segment for index, segment in enumerate(folder.split("/"))}
    return {key: folder} | {f"{key}.{name}": value for name, value in details.items()} | segments
