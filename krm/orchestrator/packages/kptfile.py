"""The fields of a Kptfile, and the rules that kpt holds them to."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.kyaml.nodes import dig, text_at
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import Quoted, describe_type, text_of
from krm.model.items.results import silenced_codes
from krm.model.resources.resource import Resource, string_map
from krm.model.typed.decoding import decode_known_fields
from krm.model.typed.model import EMPTY, NO_TEXT, Model, Text

FILE_NAME = "Kptfile"
_API_VERSION = "kpt.dev/v1"
_IMAGE = r"[A-Za-z0-9][\w.:/-]*(@[\w+.-]+:[0-9a-fA-F]{32,})?"


class _InlineData(Place):
    """The place of a ConfigMap of which only the `data` is written, so that each key finds its line."""

    def child(self, *path: str | int) -> Place:
        return super().child(*(path[1:] if path[:1] == ("data",) else path))


class ItemSelector(Model):
    """An entry of `selectors` or `exclude`. Each part that is given must be equal; none is a pattern."""

    api_version: str = ""
    kind: str = ""
    name: str = ""
    namespace: str = ""
    labels: Mapping[str, Any] = EMPTY
    annotations: Mapping[str, Any] = EMPTY

    @property
    def is_empty(self) -> bool:
        return not any(
            (self.api_version, self.kind, self.name, self.namespace, self.labels, self.annotations)
        )

    def matches(self, item: Resource) -> bool:
        return (
            self.kind in ("", item.kind)
            and self.name in ("", item.name)
            and self.namespace in ("", item.namespace)
            and self.api_version in ("", item.api_version)
            and (not self.labels or string_map(self.labels).items() <= item.labels.items())
            and (not self.annotations or string_map(self.annotations).items() <= item.annotations.items())
        )


class PipelineEntry(Model):
    """One mutator or validator."""

    image: Text = NO_TEXT
    exec: Text = NO_TEXT
    tag: Text = NO_TEXT
    name: str = ""
    config_path: Text = NO_TEXT
    config_map: Mapping[str, Any] = EMPTY
    selectors: Sequence[ItemSelector] = ()
    exclude: Sequence[ItemSelector] = ()

    def check(self) -> None:
        if bool(self.image) == bool(self.exec):
            raise InputError("kptfile-invalid", "a step needs exactly one of image and exec", self.at)
        if self.image and not re.fullmatch(_IMAGE, self.image):
            raise InputError("kptfile-invalid", f'"{self.image}" is not the name of an image', self.image.at)
        if self.config_path and self.config_map:
            raise InputError("kptfile-invalid", "a step takes configPath or configMap, not both", self.at)
        if self.config_path.startswith("/") or ".." in posixpath.normpath(self.config_path):
            message = f'configPath "{self.config_path}" must be a relative path inside the package'
            raise InputError("path-forbidden", message, self.config_path.at)
        for key, value in self.config_map.items():
            if type(value) in (dict, list):
                message = f'"{key}" must be a string, not {describe_type(value)}'
                help = "put it in quotes, or use configPath"
                raise InputError("field-type", message, self.at.child("configMap", key), help)

    def inline_config(self) -> Resource | None:
        """Return the ConfigMap that `configMap` stands for."""
        if not self.config_map:
            return None
        data = {key: Quoted(text_at(value)) for key, value in self.config_map.items()}
        body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "function-input"}, "data": data}
        return Resource(body, _InlineData(self.at.source, self.at.document, (*self.at.path, "configMap")))

    def selects(self, item: Resource) -> bool:
        if self.selectors and not any(each.matches(item) for each in self.selectors):
            return False
        return not any(each.matches(item) and not each.is_empty for each in self.exclude)


class FunctionPipeline(Model):
    mutators: Sequence[PipelineEntry] = ()
    validators: Sequence[PipelineEntry] = ()


class _Metadata(Model):
    name: str = ""
    namespace: str = ""
    labels: Mapping[str, Any] = EMPTY
    annotations: Mapping[str, Any] = EMPTY


class Kptfile(Model):
    api_version: str = ""
    kind: str = ""
    metadata: _Metadata = _Metadata()
    pipeline: FunctionPipeline = FunctionPipeline()
    # These serve `kpt pkg` and `kpt live`, and have no say in a render.
    upstream: Mapping[str, Any] = EMPTY
    upstream_lock: Mapping[str, Any] = EMPTY
    info: Mapping[str, Any] = EMPTY
    inventory: Mapping[str, Any] = EMPTY
    status: Mapping[str, Any] = EMPTY

    @property
    def is_breadth_first(self) -> bool:
        return self._is_set("kpt.dev/bfs-rendering")

    @property
    def saves_on_failure(self) -> bool:
        return self._is_set("kpt.dev/save-on-render-failure")

    @property
    def silenced_codes(self) -> list[str]:
        return silenced_codes(string_map(self.metadata.annotations))

    def _is_set(self, annotation: str) -> bool:
        return text_of(self.metadata.annotations.get(annotation, "")).lower() == "true"


def read_kptfile(source: Source) -> Kptfile:
    document, at = read_document(source)
    _require_type(document, at)
    return decode_known_fields(Kptfile, document, at)


def _require_type(document: Any, at: Place) -> None:
    api_version = dig(document, "apiVersion")
    if (api_version, dig(document, "kind")) == (_API_VERSION, FILE_NAME):
        return
    is_old = isinstance(api_version, str) and api_version.startswith(f"{_API_VERSION}alpha")
    help = "kpt's function fix migrates a package of an older version" if is_old else ""
    message = f"a Kptfile must have apiVersion {_API_VERSION} and kind {FILE_NAME}"
    raise InputError("kptfile-invalid", message, at.child("apiVersion"), help)
