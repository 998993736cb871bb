"""Look over a tree before building it: where the kustomizations are, and which includes which."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from krm.items.results import Result
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import leaves
from krm.kyaml.model.source import Source
from krm.kyaml.model.typed import Text
from krm.kyaml.read.reader import read_documents
from krm.orchestrator.load.kustomization import FILE_NAMES, Kustomization
from krm.orchestrator.load.loader import Directory, Loader
from krm.orchestrator.load.paths import Found, display, resolve

_EXTENSIONS = (".yaml", ".yml", ".json")


class Survey:
    """All paths are real ones."""

    def __init__(self, loader: Loader, paths: Sequence[str]) -> None:
        self.loader = loader
        self.results: list[Result] = []
        self.folders: dict[str, str] = {}  # each folder with a kustomization, and that file
        self.files: dict[str, None] = {}  # the other YAML and JSON files
        self.walked: set[str] = set()  # every folder in or below the paths
        self.listed: set[str] = set()  # files that a kustomization lists as resources or configs
        self._manifests: dict[str, list[str]] = {}
        self._bases: dict[str, list[str]] = {}
        self._configs: dict[str, list[str]] = {}  # the files and folders of function configs
        self._components: set[str] = set()
        self._unparsed: set[str] = set()
        for path in paths:
            self._add(path)
        for folder in self.folders:
            self._link(folder)

    @property
    def roots(self) -> list[str]:
        """What can be built. A manifest may happen to be called kustomization.yaml."""
        return sorted(
            folder
            for folder, file in self.folders.items()
            if folder not in self._components and not (folder in self._unparsed and file in self.listed)
        )

    def included_by(self, folders: Iterable[str]) -> set[str]:
        """The bases, components and folders of configs below these, at any depth."""
        found: set[str] = set()
        pending = list(folders)
        while pending:
            folder = pending.pop()
            self._link(folder)
            fresh = set(self._bases[folder]) - found
            found |= fresh
            pending += fresh
        return found

    def parse_shared_bases(self) -> None:
        """Done before workers are forked, this spares each of them the work."""
        uses = Counter(base for bases in self._bases.values() for base in bases)
        shared = {base for base, count in uses.items() if count > 1}
        for folder in shared | self.included_by(shared):
            for path in self._manifests[folder]:
                with suppress(InputError):
                    self.loader.manifests(self.loader.read(path))

    @cached_property
    def named(self) -> set[str]:
        """Every path that a kustomization or one of its function configs might mean, built or not."""
        paths = set()
        for folder, file in self.folders.items():
            configs = [path for path in self._configs[folder] if os.path.isfile(path)]
            bases = set(self._configs[folder]).difference(configs)
            configs += (path for base in bases | self.included_by(bases) for path in self._manifests[base])
            for path in (file, *configs):
                with suppress(InputError):
                    paths |= {os.path.join(folder, name) for name in _file_names(self.loader.read(path))}
        return set(map(os.path.realpath, paths))

    def _add(self, path: str) -> None:
        try:
            found = resolve(os.getcwd(), Text(path))
        except InputError as error:
            self.results.append(Result.from_error(error))
            return
        if found.is_directory:
            self._walk(found.path)
        else:
            self._add_file(*os.path.split(found.path))

    def _walk(self, top: str) -> None:
        def unreadable(error: OSError) -> None:
            message = f"cannot read {display(error.filename)}: {error.strerror}"
            self.results.append(Result("error", "path-unreadable", message))

        for parent, folders, names in os.walk(top, onerror=unreadable):
            self.walked.add(parent)
            left_out = {".git", "templates"} if "Chart.yaml" in names else {".git"}
            folders[:] = sorted(set(folders) - left_out)
            for name in sorted(names):
                if name in FILE_NAMES or name.endswith(_EXTENSIONS):
                    self._add_file(parent, name)

    def _add_file(self, folder: str, name: str) -> None:
        path = os.path.join(folder, name)
        if os.path.islink(path):
            path = os.path.realpath(path)
        if name in FILE_NAMES:
            self.folders.setdefault(folder, path)
        else:
            self.files[path] = None

    def _link(self, folder: str) -> None:
        """Errors are left for the build to report."""
        if folder in self._bases:
            return
        try:
            k, _ = self.loader.kustomization(Directory(folder), None)
        except InputError:
            k = Kustomization()
            self._unparsed.add(folder)
        if k.is_component:
            self._components.add(folder)
        configs = _resolved(folder, (*k.generators, *k.transformers, *k.validators))
        found = _resolved(folder, (*k.resources, *k.bases, *k.components)) + configs
        self._configs[folder] = [each.path for each in configs]
        self._bases[folder] = [each.path for each in found if each.is_directory]
        self._manifests[folder] = [each.path for each in found if not each.is_directory]
        self.listed.update(self._manifests[folder])


def _resolved(folder: str, entries: Iterable[Text]) -> list[Found]:
    found = []
    for entry in entries:
        with suppress(InputError):
            found.append(resolve(folder, entry))
    return found


def _file_names(source: Source) -> Iterator[str]:
    """Whole values, and the words in them: a name may stand after "key=", or in an inline config."""
    try:
        texts = [
            text for body, _ in read_documents(source) for _, text in leaves(body) if isinstance(text, str)
        ]
    except InputError:
        texts = [source.text]
    for text in texts:
        for name in (text, text.partition("=")[2], *re.split(r"""[\s"'=,\[\]{}]+""", text)):
            if name.endswith(_EXTENSIONS) and name.isprintable():
                yield name
