"""Gather the files that a kustomization needs, with each remote entry changed to the path of its copy."""

import os
import stat
from collections.abc import Callable
from typing import Any, NamedTuple

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import Place, Source, is_inline
from krm.edit.file.fields import Fields
from krm.edit.file.kustomization_file import KustomizationFile
from krm.edit.localize.places import REMOTE_FOLDER, pinned_url, place_of_clone, place_of_file
from krm.kyaml.edit.editing import rewrite
from krm.kyaml.edit.layout import Layout
from krm.kyaml.nodes import copy, dig
from krm.model.typed.model import Text
from krm.orchestrator.load.loader import Loader, may_be_remote
from krm.orchestrator.load.paths import Directory, is_inside, real_path
from krm.orchestrator.load.remote.urls import is_http
from krm.sdk.declaration.config import API_VERSION

_GENERATOR_KINDS = ("ConfigMapGenerator", "SecretGenerator")
# By the kind of a built-in function's config, its fields that name files.
_FILE_FIELDS = {
    "PatchTransformer": ("path",),
    "PatchJson6902Transformer": ("path",),
    "ValueAddTransformer": ("targetFilePath",),
}


class Copy(NamedTuple):
    content: bytes
    mode: int | None  # None for a download


class Root(NamedTuple):
    """A folder with a kustomization, and where its copy goes."""

    directory: Directory
    copy: str  # from the destination
    parents: tuple[str, ...] = ()
    # For a folder of function configs, the kustomization that runs them. Their paths start there.
    runner: "Root | None" = None


class Copier:
    def __init__(self, loader: Loader, scope: str) -> None:
        self.loader = loader
        self.scope = scope
        self.copies: dict[str, Copy] = {}  # by path from the destination
        self._done: set[tuple[str, str, str]] = set()

    def kustomization(self, root: Root, at: Place | None = None) -> None:
        if root.directory.path in root.parents or len(root.parents) > limits.BASE_DEPTH:
            message = (
                f"{self.loader.display(root.directory.path)} includes itself, or bases are nested too deep"
            )
            raise InputError("kustomization-cycle", message, at)
        visit = root.directory.path, root.copy, root.runner.copy if root.runner else ""
        if visit in self._done:
            return
        self._done.add(visit)
        source, name = self.loader.kustomization_file(root.directory, at)
        file = KustomizationFile(root.directory.path, name, source)
        self._fields(root, file)
        self._keep(root, name, file.content(), os.path.join(root.directory.path, name), at)

    def _fields(self, root: Root, file: Fields) -> None:
        for name in ("resources", "bases", "components"):
            _change(file, name, lambda entry: self._resource(root, entry))
        for name in ("generators", "transformers", "validators"):
            _change(file, name, lambda entry: self._functions(root, entry))
        self._files(root, file, "crds", "configurations")
        self._files(root, file.child("openapi"), "path")
        for name in ("patches", "patchesJson6902", "replacements"):
            for entry in file.children(name):
                self._files(root, entry, "path")
        self._merge_patches(root, file, "patchesStrategicMerge")
        for entry in (*file.children("configMapGenerator"), *file.children("secretGenerator")):
            self._generator(root, entry)
        for chart in file.children("helmCharts"):
            self._files(root, chart, "valuesFile", "additionalValuesFiles")
        if file.get("helmCharts") or file.child("helmGlobals").get("chartHome"):
            self._chart_home(root, file.child("helmGlobals"))
        for chart in file.children("helmChartInflationGenerator"):
            self._files(root, chart, "values")
            self._chart_home(root, chart)

    def _resource(self, root: Root, entry: Text) -> str:
        """Copy a file of objects or a base, and return the entry that names the copy."""
        if (
            may_be_remote(entry)
            and not is_http(entry)
            and not os.path.isfile(real_path(root.directory.path, entry))
        ):
            pinned_url(entry)  # before anything is fetched
        found = self.loader.entry(root.directory, entry)
        if isinstance(found, Source):
            self.loader.manifests(found)  # raises for a file that holds no objects
            content = self._configs(root.runner, found) if root.runner else found.data
            return self._file(root, entry, content)
        url = pinned_url(entry) if may_be_remote(entry) else None
        if url:
            self._require_room(root, entry)
            path = os.path.normpath(
                os.path.join(place_of_clone(url), os.path.relpath(found.path, found.clone))
            )
        else:
            path = self._relative(root, entry, found.path)
        copy_path = os.path.normpath(os.path.join(root.copy, path))
        self.kustomization(
            Root(found, copy_path, (*root.parents, root.directory.path), root.runner), entry.at
        )
        return _spelled_like(entry, path)

    def _functions(self, root: Root, entry: Text) -> str:
        if is_inline(entry):
            return self._configs(root, Source.embedded(entry, entry.at)).decode()
        return self._resource(root._replace(runner=root), entry)

    def _configs(self, root: Root, source: Source) -> bytes:
        """Copy the files that built-in functions read, and return their configs with the new paths."""
        layout = Layout(source)
        documents = [copy(document) for document, _ in layout.documents]
        for document, (_, at) in zip(documents, layout.documents, strict=True):
            if dig(document, "apiVersion") in ("builtin", API_VERSION):
                self._config(root, Fields(document, at))
        return source.encoded(rewrite(layout, documents, {}))

    def _config(self, root: Root, config: Fields) -> None:
        kind = config.text("kind")
        self._files(root, config, *_FILE_FIELDS.get(kind, ()))
        if kind in _GENERATOR_KINDS:
            self._generator(root, config)
        elif kind == "PatchStrategicMergeTransformer":
            self._merge_patches(root, config, "paths")
        elif kind == "ReplacementTransformer" and type(config.get("replacements")) is list:
            for entry in config.children("replacements"):
                if type(entry.data) is dict:
                    self._files(root, entry, "path")
        elif kind == "HelmChartInflationGenerator":
            self._files(root, config, "valuesFile", "additionalValuesFiles")
            self._chart_home(root, config)

    def _generator(self, root: Root, generator: Fields) -> None:
        def keyed_file(entry: Text) -> str:
            key, equals, path = entry.rpartition("=")
            new = self._file(root, Text.written(path, entry.at))
            # Without a key, the file's name is one, so a link must pass its own on.
            if not equals and os.path.basename(new) != os.path.basename(path):
                return f"{os.path.basename(path)}={new}"
            return key + equals + new

        self._files(root, generator, "env", "envs")
        _change(generator, "files", keyed_file)

    def _merge_patches(self, root: Root, holder: Fields, name: str) -> None:
        _change(holder, name, lambda entry: entry if is_inline(entry) else self._file(root, entry))

    def _files(self, root: Root, holder: Fields, *names: str) -> None:
        for name in names:
            _change(holder, name, lambda entry: self._file(root, entry))

    def _file(self, root: Root, entry: Text, content: bytes | None = None) -> str:
        source = self.loader.file(root.directory, entry)
        if is_http(entry):
            self._require_room(root, entry)
            original, path = "", place_of_file(entry)
        else:
            original = real_path(root.directory.path, entry)
            path = self._relative(root, entry, original)
        self._keep(root, path, source.data if content is None else content, original, entry.at)
        return _spelled_like(entry, path)

    def _chart_home(self, root: Root, holder: Fields) -> None:
        """Copy the folder of charts. One that is not there yet is filled by the first build."""
        entry = Text.written(holder.text("chartHome") or "charts", holder.place("chartHome"))
        if "\0" in entry or not os.path.isdir(home := real_path(root.directory.path, entry)):
            return
        path = self._relative(root, entry, home)
        if holder.text("chartHome"):
            holder.put("chartHome", _spelled_like(entry, path))
        self._folder(root, entry, home, path if holder.text("chartHome") else entry, ())

    def _folder(self, root: Root, entry: Text, folder: str, path: str, parents: tuple[str, ...]) -> None:
        for child in self.loader.files.children(folder):
            real, below = os.path.realpath(child.path), os.path.join(path, os.path.basename(child.path))
            self._relative(root, Text.written(below, entry.at), real)
            if not os.path.isdir(real):
                self._keep(root, below, self.loader.read(real, entry.at).data, real, entry.at)
            elif real not in (*parents, folder):
                self._folder(root, entry, real, below, (*parents, folder))

    def _relative(self, root: Root, entry: Text, real: str) -> str:
        """Return a real path as seen from the root. Raise InputError if it lies outside the scope."""
        self.loader.require_confined(root.directory, entry, real)
        if not root.directory.clone and not is_inside(real, self.scope):
            message = f'"{entry}" leads outside the scope, {self.loader.display(self.scope)}'
            raise InputError("path-forbidden", message, entry.at, "give a folder that holds both as --scope")
        return os.path.relpath(real, root.directory.path)

    def _require_room(self, root: Root, entry: Text) -> None:
        if os.path.lexists(os.path.join(root.directory.path, REMOTE_FOLDER)):
            message = f"{self.loader.display(root.directory.path)} has a folder {REMOTE_FOLDER} already"
            raise InputError("localize-failed", message, entry.at, "rename that folder")

    def _keep(self, root: Root, path: str, content: bytes, original: str, at: Place | None) -> None:
        path = os.path.normpath(os.path.join(root.copy, path))
        mode = stat.S_IMODE(os.stat(original).st_mode) & 0o777 if original else None
        if self.copies.setdefault(path, Copy(content, mode)).content != content:
            raise InputError("localize-failed", f"two different files would both be copied to {path}", at)


def _change(holder: Fields, name: str, new_entry: Callable[[Text], str]) -> None:
    """Pass the path in a field, or each of a list of them, through `new_entry`."""

    def changed(written: Any, entry: Text) -> Any:
        new = new_entry(entry) if entry else entry
        return written if new == entry else new

    if type(holder.get(name)) is list:
        holder.put(name, list(map(changed, holder.elements(name), holder.texts(name))))
    elif holder.get(name):
        holder.put(name, changed(holder.get(name), holder.text(name)))


def _spelled_like(entry: str, path: str) -> str:
    return entry if os.path.normpath(entry) == path else path
