"""Find references that a rename, a hash or a move left behind."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from krm.kyaml.model.nodes import dig, in_metadata
from krm.kyaml.model.scalars import text_of
from krm.kyaml.model.source import Path, format_path
from krm.names.content_hash import HASH_PATTERN
from krm.names.copied_names import copied_names
from krm.names.history import HELM_GENERATED, UNRECORDED_NAME
from krm.names.reference_shapes import kind_at, kind_in_annotation, may_be_of_group
from krm.names.renames import Renames, lacks_namespace
from krm.resources.resource import Resource


class StaleReference(NamedTuple):
    referrer: Resource
    path: Path
    target: Resource
    is_copy: bool = False

    @property
    def message(self) -> str:
        place = f"{format_path(self.path)} of {self.referrer}"
        return f"{place} was left behind: what it names is now {self.target}"

    @property
    def help(self) -> str:
        referrer, path, target, is_copy = self
        if is_copy:
            return "replacements run before names are hashed; use a var, or set disableNameSuffixHash"
        if HELM_GENERATED in referrer.marks and not referrer.namespace:
            return "namespace: skips chart output; have the chart set metadata.namespace, or patch it in"
        if UNRECORDED_NAME in target.marks:
            return "references follow a rename only if it is made by a prefix, a suffix or patches:"
        if path[0] in ("metadata", "subjects"):
            return "write the new value, or copy it here with a replacement"
        if isinstance(path[-1], str) and not target.cluster_scoped and lacks_namespace(referrer, target):
            return "a reference is repaired only within one namespace; give both the same"
        spec = "/".join(part.replace("/", "\\/") for part in path if isinstance(part, str))
        return (
            "write the new value, or add to a file under configurations:\n"
            f"  nameReference:\n  - kind: {target.kind}\n    fieldSpecs:\n"
            f"    - {{kind: {referrer.kind}, path: {spec}}}"
        )


def stale_references(resources: Collection[Resource]) -> Iterator[StaleReference]:
    finder = _Finder(resources)
    for referrer in resources if finder.old_names else ():
        found = finder.in_annotations(referrer) + finder.in_body(referrer)
        for path, target in found:
            yield StaleReference(referrer, path, target)
        for path, target in finder.in_copies(referrer):
            if all(target is not reported for _, reported in found):
                yield StaleReference(referrer, path, target, is_copy=True)


Found = list[tuple[Path, Resource]]


class _Finder:
    def __init__(self, resources: Collection[Resource]) -> None:
        self.resources = resources
        self.old_names = {former.name for resource in resources for former in resource.previous}
        self.old_names |= {each.marks[UNRECORDED_NAME] for each in resources if UNRECORDED_NAME in each.marks}

    @cached_property
    def renames(self) -> Renames:
        """Not needed until an old name turns up where a reference could be."""
        return Renames(self.resources)

    def in_annotations(self, referrer: Resource) -> Found:
        found: Found = []
        annotations = in_metadata(referrer.body, "annotations")
        for key, value in annotations.items() if type(annotations) is dict else ():
            namespace, _, name = text_of(value).partition("/")
            if name in self.old_names and (
                target := self.target(kind_in_annotation(key), name, namespace, referrer)
            ):
                found.append((("metadata", "annotations", text_of(key)), target))
        return found

    def in_copies(self, referrer: Resource) -> Found:
        return [
            (path, target)
            for path, kind, name, texts in copied_names(referrer)
            if (target := self.renames.renamed.get((kind, name, None)))
            and any(name in text and not re.search(HASH_PATTERN, text) for text in texts)
        ]

    def in_body(self, referrer: Resource) -> Found:
        if not referrer.group and referrer.kind in ("ConfigMap", "Secret", "Service", "Namespace"):
            return []
        if referrer.kind == "CustomResourceDefinition":  # its schema is large, and names nothing
            return self.search(
                {"spec": {"conversion": dig(referrer.body, "spec", "conversion")}}, "", referrer
            )
        return self.search(referrer.body, "", referrer)

    def search(self, node: Any, field: Any, referrer: Resource) -> Found:
        found: Found = []
        is_map = type(node) is dict
        for key, value in node.items() if is_map else enumerate(node):
            if isinstance(value, str):
                if value in self.old_names:
                    found += self.judge(node, key, field, referrer)
            elif (type(value) is dict or type(value) is list) and key not in ("metadata", "status"):
                for path, target in self.search(value, key if is_map else field, referrer):
                    found.append(((text_of(key) if is_map else key, *path), target))
        return found

    def judge(self, node: Any, key: Any, field: Any, referrer: Resource) -> Found:
        written = text_of(node.get("namespace") or "") if key == "name" else ""
        target = self.target(kind_at(node, key, field, referrer.kind), node[key], written, referrer)
        if target is None or not may_be_of_group(node, target.group):
            return []
        has_moved = written and not target.cluster_scoped and written != target.effective_namespace
        return [(() if has_moved else (key if isinstance(key, int) else text_of(key),), target)]

    def target(self, kind: str, name: str, written: str, referrer: Resource) -> Resource | None:
        return self.renames.target(kind, name, written, referrer) if kind else None
