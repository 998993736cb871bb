"""A repository: its root, and what the flags and `.krm.yaml` say about it.

with repository_around("clusters/prod", options) as repository: ...
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar, cast

from krm.apiserver.kubernetes.features import gates_by_name
from krm.apiserver.kubernetes.releases import minor_of
from krm.base.errors import InputError
from krm.base.ignore_patterns import Patterns
from krm.base.source import Place, Source
from krm.gitops.core.config import (
    FILE_NAME,
    SEVERITIES,
    ClusterEntry,
    RepositoryConfig,
    catalog_inside,
    path_inside,
    read_config,
)
from krm.gitops.core.files.urls import canonical_url, is_url
from krm.gitops.core.files.work_tree import WorkTree
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.core.references.objects import Catalog, read_objects
from krm.gitops.core.termination import unwinding_on_termination
from krm.model.cluster.keys import Key
from krm.model.items.findings import Policy
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.load.files import WORK_TREE, Files, read_file
from krm.orchestrator.load.given_schemas import PULLED_FOLDER, GivenSchemas
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import ancestors, display, is_inside, real_folder
from krm.orchestrator.options import BuildOptions

if TYPE_CHECKING:
    from krm.gitops.core.files.pinned import Revisions
    from krm.gitops.core.files.revision import Checkout

T = TypeVar("T")
# The objects in each file of `--vars-from` and `--clusters`.
_Given = dict[str, list[Resource]]
_MOST_FILES_OF_A_SMALL_ONE = 30


class ClusterSettings(NamedTuple):
    """What the user has said about one cluster."""

    path: str
    source_root: str
    """Empty if it is to be found."""
    kube_version: str
    feature_gates: Mapping[str, bool]
    variables: Mapping[str, Text]
    given_objects: Catalog
    existing: Sequence[str]

    def exists(self, key: Key) -> bool:
        """Return whether `.krm.yaml` says that the cluster has this object."""
        names = f"{key.kind}/{key.name}", str(key)
        return any(fnmatchcase(names[pattern.count("/") > 1], pattern) for pattern in self.existing)


class Repository:
    def __init__(
        self,
        root: str,
        options: RepositoryOptions,
        git_folder: str = "",
        given: _Given | None = None,
        files: Files | None = None,
        config: RepositoryConfig | None = None,
    ) -> None:
        """`git_folder` is where git is asked for remotes and revisions, if `root` is only a copy."""
        self.root = root
        self.git_folder = git_folder or root
        self.files = files or WorkTree(root)
        self.results: list[Result] = []
        self.config = config = config or read_config(root, self.results)
        crds = [display(path_inside(root, entry)) for entry in config.crds]
        clusters_file = config.argocd_clusters and display(path_inside(root, config.argocd_clusters))
        crds = [*options.build.crds, *crds]
        schemas = [*options.build.schemas, *(catalog_inside(root, entry) for entry in config.schemas)]
        self.given_schemas = GivenSchemas(crds, schemas, root)
        self.options = options.replace(
            build=options.build.replace(crds=crds, schemas=schemas, given_types=self.given_schemas),
            argocd_clusters=options.argocd_clusters or clusters_file,
        )
        self.configured_clusters = {path_inside(root, entry.path): entry for entry in config.clusters}
        for entry in (path for each in (config, *config.clusters) for path in each.vars_from):
            path_inside(root, entry)  # refused once, and not for each cluster
        self._mapped = {_source_key(key): path_inside(root, path) for key, path in config.sources.items()}
        self._mapped |= {_source_key(key): real_folder(path) for key, path in options.local_sources.items()}
        self.other_side: tuple[Repository, Collection[Sequence[str]]] | None = None
        """In a comparison: the other tree, and the real paths of each changed manifest there and here."""
        self.used_sources: set[str] = set()
        """The keys of `--local-sources` and `sources:` that something has asked for."""
        self.searched_words: set[bytes] = set()
        """What all files were searched for, as for Argo CD's settings. Any file may come to have one."""
        self.found_files: set[str] = set()
        """What such searches have found. These bear on every unit, and need not be among its inputs."""
        self.searches: dict[Callable[[Repository], object], object] = {}
        """The answer of each `search_of_files` so far. An editor can ask again, and compare."""
        self.searched_files: set[str] = set()
        """The files on whose content those answers rest, unless they are among `found_files`."""
        self._excluded = Patterns([*config.exclude, *options.exclude])
        self._also_required: list[Patterns] = []
        self._builds = [(entry, Patterns([entry.path])) for entry in config.builds]
        self.flags = options
        self._given = {} if given is None else given
        for version in (options.kube_version, *(each.kube_version for each in (config, *config.clusters))):
            if version:
                minor_of(version, getattr(version, "at", None))
        # By process, so that a forked worker removes what it has fetched and nothing else.
        self._shared: dict[int, tuple[dict[object, Any], ExitStack]] = {}
        # A pipe can be read only once, so before any worker starts.
        for path in (*options.vars_from, *filter(None, [options.argocd_clusters])):
            self.objects_in(path)

    def at_revision(self, checkout: "Checkout") -> "Repository":
        """Return the repository as it was, with the files that the flags name as they were too."""

        def tracked(path: str) -> str:
            # What git does not have, such as a decrypted copy of a Secret, serves both sides.
            found = (each for each in (checkout.in_copy(path), path) if path and os.path.exists(each))
            return next(map(os.path.abspath, found), path)

        flags = self.flags
        options = flags.replace(
            build=flags.build.replace(crds=list(map(tracked, flags.build.crds))),
            vars_from=list(map(tracked, flags.vars_from)),
            local_sources={key: tracked(folder) for key, folder in flags.local_sources.items()},
            argocd_clusters=tracked(flags.argocd_clusters),
        )
        make = partial(
            Repository, checkout.in_copy(self.root), options, self.git_folder, self._given, WORK_TREE
        )
        try:
            return make()
        except InputError:  # the change that mends `.krm.yaml` can still be reviewed
            return make(RepositoryConfig(api_version="krm/v1"))

    def __enter__(self) -> Self:
        self.shared(unwinding_on_termination, unwinding_on_termination)
        return self

    def __exit__(self, *failure: Any) -> None:
        if own := self._shared.pop(os.getpid(), None):
            own[1].__exit__(*failure)

    def shared(self, key: object, create: Callable[[], T]) -> T:
        """Return what all walks share under a key. A context manager is entered, and left with this one."""
        if os.getpid() not in self._shared:
            self._shared[os.getpid()] = {}, ExitStack()
        values, stack = self._shared[os.getpid()]
        if key not in values:
            made = create()
            values[key] = stack.enter_context(made) if isinstance(made, AbstractContextManager) else made
        value: T = values[key]
        return value

    def loader(self, options: BuildOptions, files: Files | None = None) -> Loader:
        """Return a loader that parses each file once for all the builds that use it."""
        files = files or self.files
        key = Loader, files, repr(sorted(vars(options).items()))
        return self.shared(key, lambda: Loader(options, files, reusable=True))

    def sources_named(
        self, endings: tuple[str, ...], skips: Callable[[str, bool], bool]
    ) -> Iterator[tuple[str, Source]]:
        """Yield each readable file that git would deliver. `skips` gets a path and whether it is a folder."""

        def kept(parent: str, names: Iterable[str], is_folder: bool) -> list[str]:
            paths = ((name, f"{parent}/{name}") for name in sorted(names) if name != ".git")
            return [
                name for name, path in paths if not (skips(path, is_folder) or self.files.is_ignored(path))
            ]

        for parent, folders, names in os.walk(self.root):
            folders[:] = kept(parent, folders, True)
            for name in kept(parent, (each for each in names if each.endswith(endings)), False):
                with suppress(InputError):  # whatever needs the file reports it
                    yield f"{parent}/{name}", read_file(f"{parent}/{name}")

    def files_in(self, folder: str) -> Files:
        """Return the view of a source's folder, which may be another repository's."""
        is_own = is_inside(folder, self.root) and not self.files.is_ignored(folder)
        if folder == self.root or (is_own and not os.path.exists(f"{folder}/.git")):
            return self.files
        return self.shared((WorkTree, folder), lambda: WorkTree(folder))

    def revisions(self, git_folder: str) -> "Revisions":
        from krm.gitops.core.files.pinned import Revisions

        return self.shared((Revisions, git_folder), lambda: Revisions(git_folder, self.options.base))

    def relative(self, path: str) -> str:
        return os.path.relpath(path, self.root)

    def mapped_folder(self, source: str) -> str | None:
        """Return the folder that the user gave for a URL or for `Kind/namespace/name`."""
        if (key := _source_key(source)) in self._mapped:
            self.used_sources.add(key)
        return self._mapped.get(key)

    def is_own_url(self, url: str) -> bool:
        """Return whether a URL is that of a git remote, or a `file://` one of the repository itself."""
        return canonical_url(url) in self.remotes or canonical_url(url) == canonical_url(self.git_folder)

    @cached_property
    def remotes(self) -> set[str]:
        """The canonical URLs of the git remotes, as they are written and as `insteadOf` rewrites them."""
        from krm.base.git import ask_git

        settings = ask_git(
            self.git_folder, "config", "--get-regexp", r"^remote\..*url$|insteadof$"
        ).splitlines()
        lines = [line for line in settings if line.startswith("remote.")]
        if len(lines) < len(settings):
            lines += ask_git(self.git_folder, "remote", "-v").splitlines()
        return {canonical_url(url) for line in lines for url in line.split()[1:2]}

    def is_excluded(self, path: str, is_directory: bool = False) -> bool:
        """Return whether `--exclude` or `exclude:` matches a real path."""
        if not self._excluded or path == self.root or not is_inside(path, self.root):
            return False
        relative = path[len(self.root) + 1 :] + "/" * is_directory
        return all(patterns.verdict(relative) for patterns in (self._excluded, *self._also_required))

    def is_in_excluded(self, file: str) -> bool:
        """Return whether a real file is excluded, by itself or with a folder."""
        return any(self.is_excluded(path, path != file) for path in ancestors(file))

    def exclude_only_with(self, other: "Repository") -> None:
        """Exclude only what another revision of the repository excludes too."""
        self._also_required.append(other._excluded)

    def settings_paths(self) -> set[str]:
        """Return `.krm.yaml` and the files that it and the flags name, in the form of `Unit.inputs`."""
        options, config = self.options, self.config
        listed = (
            path_inside(self.root, path) for each in (config, *config.clusters) for path in each.vars_from
        )
        paths = [
            f"{self.root}/{FILE_NAME}",
            *listed,
            *(os.path.join(self.root, path) for path in (*config.policies, *config.validators)),
            *options.vars_from,
            *options.build.crds,
            *options.build.schemas,
            f"{self.root}/{PULLED_FOLDER}",
            options.argocd_clusters,
        ]
        return {os.path.realpath(path) + end for path in filter(None, paths) for end in ("", "/")}

    def build_options(self, folder: str) -> BuildOptions:
        """Return the flags for a plain kustomization."""
        options = self.options.build
        for entry, patterns in self._builds:
            if not patterns.verdict(f"{self.relative(folder)}/"):
                continue
            options = options.replace(compat=options.compat or entry.compat)
            if options.root_only and entry.load_restrictor == "LoadRestrictionsNone":
                options = options.replace(root_only=False, confine_to=self.root)
        return options

    def cluster_settings(self, path: str) -> ClusterSettings:
        """Return the settings for the cluster whose folder or file is at a real path."""
        config, own = self.config, self.configured_clusters.get(path) or ClusterEntry(path=Text())
        files = [display(path_inside(self.root, entry)) for entry in (*config.vars_from, *own.vars_from)]
        given = Catalog(any_namespace=True)
        for file in reversed([*files, *self.options.vars_from]):
            given.add(self.objects_in(file))
        return ClusterSettings(
            path,
            path_inside(self.root, own.root) if own.root else "",
            self.options.kube_version or own.kube_version or config.kube_version,
            gates_by_name(config.feature_gates) | gates_by_name(own.feature_gates),
            {**config.variables, **own.variables},
            given,
            (*config.existing, *own.existing),
        )

    def policy(self, flags: Policy) -> Policy:
        """Return the command line's policy for findings, with what `.krm.yaml` and `--exclude` add."""

        def is_excluded(file: str) -> bool:
            return bool(self._excluded) and os.path.isfile(file) and self.is_excluded(os.path.realpath(file))

        severity = {code: SEVERITIES[word] for code, word in self.config.severity.items()}
        return flags._replace(
            silence=self.config.silence,
            severity=severity,
            is_excluded=is_excluded,
            needs_evidence=flags.is_check and not (flags.is_strict or self.flags.base) and self._is_large,
        )

    @cached_property
    def _is_large(self) -> bool:
        """Whether there are so many files that some harmless oddities among them are to be expected."""
        files = (each for each in self.files.files_below(self.root) if each.endswith((".yaml", ".yml")))
        try:
            return any(islice(files, _MOST_FILES_OF_A_SMALL_ONE, None))
        except InputError:  # the survey reports a folder that cannot be read
            return True

    def apply_silence(self, results: Sequence[Result]) -> list[Result]:
        """Return the results with what `.krm.yaml` silences, for a command that settles them itself."""
        is_excluded = self.policy(Policy()).is_excluded

        def codes_for(result: Result) -> Sequence[str]:
            source = result.at and result.at.source
            return (result.code,) if source and is_excluded(source.name) else self.config.silence

        return [
            each._replace(silenced=(*each.silenced, *codes)) if (codes := codes_for(each)) else each
            for each in results
        ]

    def unused_sources(self, *, flags_only: bool = False) -> list[Result]:
        """Return a warning for each mapped source that nothing has asked for."""
        places: dict[str, Place | None] = dict.fromkeys(self.options.local_sources)
        if not flags_only:
            places |= {key: path.at for key, path in self.config.sources.items()}
        help = "write it as Kind/namespace/name or as its URL; krm list shows the sources"
        results = []
        for key, at in places.items():
            if _source_key(key) not in self.used_sources:
                message = f"{'' if at else '--local-sources: '}no unit uses the source {_source_key(key)}"
                results.append(Result("warning", "config-unused", message, at, help))
        return results

    def objects_in(self, path: str) -> list[Resource]:
        if path not in self._given:
            self._given[path] = read_objects(path)
        return self._given[path]


def once_per_repository(create: Callable[[Repository], T]) -> Callable[[Repository], T]:
    return lambda repository: repository.shared(create, lambda: create(repository))


def search_of_files(search: Callable[[Repository], T]) -> Callable[[Repository], T]:
    """Decorate a function that reads all over a repository, and gives a plain value."""

    def answer(repository: Repository) -> T:
        if search not in repository.searches:
            repository.searches[search] = search(repository)
        return cast(T, repository.searches[search])

    return answer


def _source_key(source: str) -> str:
    return canonical_url(source) if is_url(source) else source
