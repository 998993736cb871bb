"""Write one value into fields, whole or as a part of a path."""

import posixpath
from collections.abc import Iterable, Sequence

from krm.kyaml.nodes import maps_at
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import BLANK, string_over, text_of, untyped_over
from krm.model.resources.fieldpath import find_slots
from krm.model.resources.fieldspec import scalar_at, split_escaped
from krm.model.typed.decoding import decode
from krm.model.typed.model import NO_TEXT, Model, Text
from krm.sdk import Config, InputError, Resource, ResourceList, Selector, function
from krm_functions._shared.foreign_namespaces import ForeignNamespaces
from krm_functions._shared.unmatched import report_unmatched


class Target(Model):
    selector: Selector = Selector()
    field_path: str
    """Field names joined by `/`. What is missing is created."""
    file_path_position: int = 0
    """Treat the field as a path, and insert the value as its part with this number, from 1."""

    def check(self) -> None:
        if not self.field_path or self.file_path_position < 0:
            raise InputError("field-value", "a target needs a fieldPath, and no negative position", self.at)


class TargetFile(Model):
    targets: Sequence[Target] = ()


class ValueAddTransformer(Config):
    """Add a value."""

    value: str
    """Under `krm build`, the name of the kustomization's folder by default."""
    targets: Sequence[Target] = ()
    target_file_path: Text = NO_TEXT
    """A file with more `targets`."""
    like_kustomize: bool = False
    """Write a value such as `123` as a number, where the old one had no quotes."""

    def paths(self) -> Iterable[Text]:
        return [self.target_file_path] if self.target_file_path else []


@function("value-add", ValueAddTransformer, copies=False)
def run(items: ResourceList, config: ValueAddTransformer) -> None:
    targets = list(config.targets)
    for path in config.paths():
        targets += decode(TargetFile, *read_document(config.file(path)), ignored=[]).targets
    if not targets:
        raise InputError("field-missing", "give at least one target")
    for target in targets:
        selected = items.select(target.selector)
        if not selected:
            message = f"the value is added nowhere: no resource has {target.selector}"
            report_unmatched(items, "target-unmatched", message, target.selector, target.at)
        foreign = ForeignNamespaces(items, selected, config.value, target.at)
        for resource in selected:
            if target.field_path == "metadata/namespace":
                _set_namespace(resource, config.value, foreign)
            else:
                _add(resource, target, config)
            items.changed(resource)


def _set_namespace(resource: Resource, value: str, foreign: ForeignNamespaces) -> None:
    holders = [] if resource.cluster_scoped else [resource.body["metadata"]]
    if resource.kind in ("RoleBinding", "ClusterRoleBinding"):
        holders += [each for each in maps_at(resource.body, "subjects") if each.get("name") == "default"]
    for holder in holders:
        foreign.before_overwrite(resource, holder)
        holder["namespace"] = string_over(scalar_at(resource, holder, "namespace"), value)


def _add(resource: Resource, target: Target, config: ValueAddTransformer) -> None:
    value, written_over = config.value, untyped_over if config.like_kustomize else string_over
    for parent, key in find_slots(resource.body, tuple(split_escaped(target.field_path, "/")), BLANK):
        old = scalar_at(resource, parent, key) if type(parent) is dict else parent[key]
        position = target.file_path_position
        parent[key] = written_over(old, _inserted(text_of(old), position - 1, value) if position else value)


def _inserted(path: str, index: int, part: str) -> str:
    parts = [each for each in path.split("/") if each]
    parts.insert(index, part)
    return posixpath.normpath("/" * path.startswith("/") + "/".join(parts))
