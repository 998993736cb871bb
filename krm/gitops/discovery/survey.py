"""Look over a tree before rendering it: its kustomizations and declarations, and what leads to what."""

import fnmatch
import glob
import os
import re
from collections.abc import Collection, Iterable, Iterator, KeysView, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property

from krm.base.errors import InputError
from krm.base.source import Source
from krm.gitops.core.repository import Repository
from krm.gitops.discovery.declarations import (
    Recognizer,
    declarations_at,
    declarations_in,
    declared_paths,
    declared_patterns,
    recognizers,
)
from krm.gitops.discovery.manifests import EXTENSIONS
from krm.gitops.discovery.roots import source_root
from krm.kyaml.nodes import leaves
from krm.kyaml.read.reader import read_documents
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.load.kustomization import FILE_NAMES, Kustomization
from krm.orchestrator.load.loader import kustomization_names, may_be_remote
from krm.orchestrator.load.paths import Directory, Found, ancestors, display, is_inside, real_path, resolve
from krm.orchestrator.load.remote.urls import parse_git_url

EXPORT_INDEX = ".krm-export"
"""The file that marks the output of `krm export`."""


class Survey:
    """All paths are real ones."""

    def __init__(self, repository: Repository, paths: Sequence[str]) -> None:
        self.repository = repository
        self.loader = repository.loader(repository.options.build)
        self.results: list[Result] = []
        self.tops: list[str] = []  # the paths themselves
        self.folders: dict[str, str] = {}  # each folder with a kustomization, and that file
        self.files: dict[str, None] = {}  # the other YAML and JSON files
        self.declarations: dict[str, list[Resource]] = {}  # by file
        self.unreadable: dict[str, InputError] = {}  # files that seem to declare units
        self.left_out: dict[str, str] = {}  # with the reason
        self.listed: set[str] = set()  # files that a kustomization lists as resources or configs
        self.components: set[str] = set()
        self.remote_bases: set[str] = set()  # the folders that a kustomization names by this repository's URL
        # By deployer: each folder with one of its `file_names`, and that file.
        self.marked: dict[str, dict[str, str]] = {each.name: {} for each in recognizers()}
        self._marks = {name: each.name for each in recognizers() for name in each.file_names}
        self._children: dict[str, list[str]] = {}  # of every folder in or below the paths
        self._manifests: dict[str, list[str]] = {}
        self._bases: dict[str, list[str]] = {}
        self._configs: dict[str, list[str]] = {}  # the files and folders of function configs
        self._unparsed: set[str] = set()
        self._has_links = False
        self._named: dict[str, set[str]] = {}
        self._targets: dict[tuple[Resource, str], list[str]] = {}
        for path in paths:
            self._add(path)
        for file in [*self.files, *self.folders.values()]:
            self._read_declarations(file)
        for tool in recognizers():
            if any(tool.is_root(each) for found in self.declarations.values() for each in found):
                self.leave_out_ignored([(tool, repository.root, "")])
        for folder in self.folders:
            self._link(folder)

    @property
    def walked(self) -> KeysView[str]:
        return self._children.keys()

    @property
    def buildable(self) -> list[str]:
        """The kustomizations that are no Component. A manifest may happen to be called kustomization.yaml."""
        return sorted(
            folder
            for folder, file in self.folders.items()
            if folder not in self.components and not (folder in self._unparsed and file in self.listed)
        )

    def declarations_of(self, path: str) -> list[Resource]:
        """Return the declarations in a file, also in one outside the paths that a kustomization lists."""
        if path in self.listed and not any(is_inside(path, top) for top in self.tops):
            return declarations_at(path)
        return self.declarations.get(path, [])

    def manifests_of(self, folder: str) -> list[str]:
        """Return the files that a surveyed kustomization lists as resources or configs."""
        return self._manifests[folder]

    def included_by(self, folders: Iterable[str]) -> set[str]:
        """Return the bases, components and folders of configs below these, at any depth."""
        found: set[str] = set()
        pending = list(folders)
        while pending:
            folder = pending.pop()
            self._link(folder)
            fresh = set(self._bases[folder]) - found
            found |= fresh
            pending += fresh
        return found

    def reached_from(self, paths: Iterable[str], *, through_units: bool = True) -> set[str]:
        """Return these files and folders, all that they include, and all that their declarations name."""
        found = set(paths)
        pending = list(found)
        while pending:
            fresh = set(self._next_from(pending.pop(), through_units)) - found
            found |= fresh
            pending += fresh
        return found

    def targets_of(self, declaration: Resource, file: str) -> list[str]:
        """Return the folders that a declaration names, if its source is this repository."""
        if (key := (declaration, file)) not in self._targets:
            top = self.repository.root
            roots = ((source_root(top, file, [path]), path) for path in declared_paths(declaration))
            patterns = (f"{glob.escape(top)}/{each}" for each in declared_patterns(declaration))
            generated = [folder for pattern in patterns for folder in fnmatch.filter(self._children, pattern)]
            self._targets[key] = [f"{root}/{path}" for root, path in roots if root] + generated
        return self._targets[key]

    def after_edits(self, repository: Repository, files: Collection[str]) -> "Survey | None":
        """Return the survey for new content in some files, or None if that changes what leads to what."""
        fresh = Survey(
            repository, [file for file in files if file in self.files or file in self.folders.values()]
        )
        for survey in (self, fresh):
            configs = {path for paths in survey._configs.values() for path in paths}
            if any(file in survey.declarations or file in survey.unreadable for file in files):
                return None
            if any(is_inside(file, config) for config in configs for file in files):
                return None
        for folder in fresh.folders:
            relisted = {*self._manifests[folder]} ^ {*fresh._manifests[folder]}
            is_plain = relisted <= self.files.keys() - self.declarations.keys() - self.unreadable.keys()
            if not is_plain or self._links_of(folder) != fresh._links_of(folder):
                return None
            if self.remote_bases or fresh.remote_bases:  # it is not noted who names them
                return None
        twin = self.for_repository(repository)
        if fresh.folders:  # a manifest that declares no unit leads nowhere
            twin._bases, twin._configs = dict(self._bases), dict(self._configs)  # `_link` fills them together
            twin._manifests = self._manifests | {each: fresh._manifests[each] for each in fresh.folders}
            twin._named = self._named | {each: fresh.named_by(each) for each in fresh.folders}
            twin.listed = {file for files in twin._manifests.values() for file in files}
            vars(twin).pop("named", None)
        return twin

    def for_repository(self, repository: Repository) -> "Survey":
        """Return the same survey for a later opening of its repository."""
        twin = copy(self)
        twin.repository, twin.loader = repository, repository.loader(repository.options.build)
        return twin

    def leave_out_ignored(self, sources: Sequence[tuple[Recognizer, str, str]]) -> None:
        """Drop what each source ignores, given its tool, root and patterns, unless the user has named it."""
        if not (
            rules := [found for tool, root, patterns in sources if (found := tool.ignores(root, patterns))]
        ):
            return

        def is_ignored(path: str) -> bool:
            try:
                return all(ignores(path) for ignores in rules)
            except InputError:  # an unreadable .sourceignore, which the build reports
                return False

        named = tuple(top for top in self.tops if is_ignored(top + "/" * (top in self._children)))
        files = [*self.files, *self.folders.values()]
        ignored = {
            file for file in files if is_ignored(file) and not any(is_inside(file, top) for top in named)
        }
        if not ignored:
            return
        self.files = {file: None for file in self.files if file not in ignored}
        self.folders = {folder: file for folder, file in self.folders.items() if file not in ignored}
        present = {folder for file in files if file not in ignored for folder in ancestors(file)}
        for file in ignored:
            self.declarations.pop(file, None)
            self.unreadable.pop(file, None)
            outermost = [each for each in ancestors(file) if each not in present and each in self._children]
            self.left_out[outermost[-1] if outermost else file] = f"{sources[0][0].title} ignores it"

    @cached_property
    def named(self) -> set[str]:
        """Every path that a kustomization or one of its function configs might mean, built or not."""
        return set().union(*map(self.named_by, self.folders))

    def named_among(self, files: Collection[str]) -> set[str]:
        """Return those of some files that are `named`. Only a kustomization with such a name is parsed."""
        names = {os.path.basename(file) for file in files}

        def may_name_one(folder: str) -> bool:
            if not (folder in self._named or self._has_links or self._configs[folder]):
                with suppress(InputError):
                    return any(map(self.loader.read(self.folders[folder]).text.__contains__, names))
            return True

        return set().union(*map(self.named_by, filter(may_name_one, self.folders))).intersection(files)

    def named_by(self, folder: str) -> set[str]:
        if folder not in self._named:
            configs = [path for path in self._configs[folder] if os.path.isfile(path)]
            bases = set(self._configs[folder]).difference(configs)
            configs += (path for base in bases | self.included_by(bases) for path in self._manifests[base])
            names: set[str] = set()
            for path in (self.folders[folder], *configs):
                with suppress(InputError):
                    names.update(_file_names(self.loader.read(path)))
            self._named[folder] = {real_path(folder, name) for name in names}
        return self._named[folder]

    def _links_of(self, folder: str) -> object:
        kinds = folder in self.components, folder in self._unparsed
        return kinds, self._bases[folder], self._configs[folder]

    def _next_from(self, path: str, through_units: bool) -> list[str]:
        if path in self.files or path in self.declarations:
            found = self.declarations.get(path, []) if through_units else []
            return [target for declaration in found for target in self.targets_of(declaration, path)]
        if path in self.folders or (path not in self._children and kustomization_names(path)):
            self._link(path)
            return self._manifests[path] + self._bases[path]
        return self._children.get(path, [])

    def _add(self, path: str) -> None:
        try:
            found = resolve(os.getcwd(), Text(path))
        except InputError as error:
            self.results.append(Result.from_error(error))
            return
        self.tops.append(found.path)
        if found.is_directory and found.path not in self._children:
            self._walk(found.path)
        elif not (found.is_directory or self._is_excluded(found.path, False)):
            self._add_file(*os.path.split(found.path))

    def _walk(self, top: str) -> None:
        def unreadable(error: OSError) -> None:
            message = f"cannot read {display(error.filename)}: {error.strerror}"
            self.results.append(Result("error", "path-unreadable", message))

        for parent, folders, names in os.walk(top, onerror=unreadable):
            if EXPORT_INDEX in names and parent != top:
                self.left_out[parent], folders[:] = "krm export wrote it", []
                continue
            skipped = {".git", "templates"} if "Chart.yaml" in names else {".git"}
            folders[:] = [
                n for n in sorted(set(folders) - skipped) if not self._is_excluded(f"{parent}/{n}", True)
            ]
            self._children[parent] = [f"{parent}/{name}" for name in folders]
            for name in sorted(names):
                is_yaml = name in FILE_NAMES or name.endswith(EXTENSIONS)
                if not (is_yaml or name in self._marks) or self._is_excluded(f"{parent}/{name}", False):
                    continue
                if name in self._marks:
                    self.marked[self._marks[name]][parent] = f"{parent}/{name}"
                if is_yaml:
                    self._children[parent].append(self._add_file(parent, name))

    def _is_excluded(self, path: str, is_directory: bool) -> bool:
        if self.repository.is_excluded(path, is_directory):
            self.left_out[path] = "it is excluded"
        return path in self.left_out or self.repository.files.is_ignored(path)

    def _add_file(self, folder: str, name: str) -> str:
        path = f"{folder.removesuffix('/')}/{name}"
        if os.path.islink(path):
            path, self._has_links = os.path.realpath(path), True
        if name in FILE_NAMES:
            self.folders.setdefault(folder, path)
        else:
            self.files[path] = None
        return path

    def _read_declarations(self, file: str) -> None:
        try:
            source = self.loader.read(file)
        except InputError:  # for the build that needs it to report
            return
        try:
            if found := declarations_in(source):
                self.declarations[file] = found
        except InputError as error:
            self.unreadable[file] = error

    def _link(self, folder: str) -> None:
        """Note what a kustomization lists. Errors are left for the build to report."""
        if folder in self._bases:
            return
        try:
            k, _ = self.loader.kustomization(Directory(folder), None)
        except InputError:
            k = Kustomization()
            self._unparsed.add(folder)
        if k.is_component:
            self.components.add(folder)
        configs = self._resolved(folder, (*k.generators, *k.transformers, *k.validators))
        found = self._resolved(folder, (*k.resources, *k.bases, *k.components)) + configs
        self._configs[folder] = [each.path for each in configs]
        self._bases[folder] = [each.path for each in found if each.is_directory]
        self._manifests[folder] = [each.path for each in found if not each.is_directory]
        self.listed.update(self._manifests[folder])
        for entry in filter(may_be_remote, (*k.resources, *k.bases, *k.components)):
            if (url := parse_git_url(entry)) and self.repository.is_own_url(url.repository):
                self.remote_bases.add(os.path.normpath(f"{self.repository.root}/{url.folder}"))

    def _resolved(self, folder: str, entries: Iterable[Text]) -> list[Found]:
        found = []
        for entry in entries:
            path = os.path.normpath(os.path.join(folder, entry))
            is_walked = path in self._children or (path in self.files and not entry.endswith(("/", "/.")))
            if is_walked and entry.isascii() and ".." not in entry.lstrip("./"):  # so no link is on the way
                found.append(Found(path, path in self._children))
                continue
            with suppress(InputError):
                found.append(resolve(folder, entry))
        return found


def _file_names(source: Source) -> Iterator[str]:
    """Yield whole values and the words in them: a name may stand after "key=", or in an inline config."""
    try:
        texts = [
            text for body, _ in read_documents(source) for _, text in leaves(body) if isinstance(text, str)
        ]
    except InputError:
        texts = [source.text]
    for text in (each for each in texts if ".y" in each or ".json" in each):
        for name in (text, text.partition("=")[2], *re.split(r"""[\s"'=,\[\]{}]+""", text)):
            if name.endswith(EXTENSIONS) and name.isprintable():
                yield name
