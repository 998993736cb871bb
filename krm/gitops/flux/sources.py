"""Find the files that a `sourceRef` stands for."""

import os

from krm.gitops.flux.artifacts.generator import Copy, Generator, copied_files
from krm.gitops.flux.catalog import Find
from krm.gitops.flux.options import FluxOptions
from krm.gitops.flux.kustomization.spec import FLUX_SYSTEM, Key
from krm.gitops.flux.artifacts.artifact import CopiedTree, FolderTree, Tree
from krm.kyaml.model.decoding import decode
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import dig
from krm.kyaml.model.source import Place
from krm.kyaml.model.typed import Text
from krm.orchestrator.load.paths import resolve
from krm.resources.resource import Resource

UNMAPPED = "flux-source-unmapped"


def source_root(path: str, given: str) -> str:
    if given:
        return real_folder(given)
    for start in (os.path.realpath(path), os.getcwd()):
        while start != "/" and not os.path.exists(f"{start}/.git"):
            start = os.path.dirname(start)
        if start != "/":
            return start
    return os.getcwd()


def real_folder(argument: str) -> str:
    found = resolve(os.getcwd(), Text(argument))
    if not found.is_directory:
        raise InputError("path-missing", f'the source "{argument}" is a file, not a folder')
    return found.path


def is_bootstrap_source(key: Key) -> bool:
    return key.namespace == key.name == FLUX_SYSTEM


def is_other_repository(key: Key, find: Find) -> bool:
    """Whether the source is not the one that the cluster is bootstrapped from, by any protocol."""
    sources = find(key), find(Key("GitRepository", FLUX_SYSTEM, FLUX_SYSTEM))
    urls = [str(dig(each.body, "spec", "url") or "") for each in sources if each]
    return len({os.path.basename(url.rstrip("/")).removesuffix(".git") for url in urls if url}) > 1


class Sources:
    def __init__(self, root: str, options: FluxOptions) -> None:
        self.root = root
        self.compat = options.compat
        self.mapped = {name: real_folder(folder) for name, folder in options.local_sources.items()}
        # The sources that stand for the repository at `root`.
        self.own: set[Key] = set()
        self._folders: dict[tuple[str, str], FolderTree] = {}
        self._generators: dict[Resource, Generator] = {}
        self._artifacts: dict[tuple[Key, str, tuple[Tree | None, ...]], CopiedTree] = {}

    def adopt(self, key: Key, find: Find) -> None:
        """Take `key`, or the one source that it is copied from, for the repository's own."""
        if generator := self._generator(key, find):
            keys = [source.key(key) for source in generator.sources]
            self.own.update(each for each in keys if len(keys) == 1 or is_bootstrap_source(each))
        elif str(key) not in self.mapped:
            self.own.add(key)

    def tree(self, key: Key, at: Place, find: Find) -> Tree:
        if generator := self._generator(key, find):
            return self._artifact(key, generator, find)
        return self._folder(key, find) or _raise_unmapped(key, at)

    def _folder(self, key: Key, find: Find) -> FolderTree | None:
        source = find(key)
        is_own = key in self.own or any(_is_same_repository(source, find(own)) for own in self.own)
        if not (folder := self.mapped.get(str(key), self.root if is_own else "")):
            return None
        ignore = str(dig(source.body, "spec", "ignore") or "") if source and not self.compat else ""
        if (folder, ignore) not in self._folders:
            self._folders[folder, ignore] = FolderTree(folder, None if self.compat else ignore)
        return self._folders[folder, ignore]

    def _generator(self, key: Key, find: Find) -> Generator | None:
        found = find(key) if key.kind == "ExternalArtifact" and str(key) not in self.mapped else None
        if found is None or found.kind != "ArtifactGenerator":
            return None
        if found not in self._generators:
            self._generators[found] = decode(
                Generator, found.body["spec"], found.at.child("spec"), ignored=[]
            )
        return self._generators[found]

    def _artifact(self, key: Key, generator: Generator, find: Find) -> CopiedTree:
        keys = {source.alias: source.key(key) for source in generator.sources}
        trees = {alias: self._folder(source, find) for alias, source in keys.items()}

        def tree_of(alias: str, copy: Copy) -> Tree:
            if alias not in keys:
                raise InputError("field-value", f'no source has the alias "{alias}"', copy.origin.at)
            return trees[alias] or _raise_unmapped(keys[alias], copy.origin.at)

        artifact = generator.by_name[key.name]
        identity = key, repr(artifact), tuple(trees.values())
        if identity not in self._artifacts:
            root = os.path.join(self.root, "@" + key.name.replace("/", "_"))
            self._artifacts[identity] = CopiedTree(root, copied_files(artifact, tree_of))
        return self._artifacts[identity]


def _is_same_repository(source: Resource | None, own: Resource | None) -> bool:
    if source is None or own is None or not dig(own.body, "spec", "url"):
        return False
    return all(dig(source.body, "spec", field) == dig(own.body, "spec", field) for field in ("url", "ref"))


def _raise_unmapped(key: Key, at: Place) -> Tree:
    help = f"check it out, and pass --local-sources {key}=DIR"
    raise InputError(UNMAPPED, f"no folder is known for the source {key}", at, help)
