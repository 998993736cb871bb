"""Find references that a rename, a hash or a move left behind."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from krm.kyaml.model.nodes import dig, in_metadata, maps_at
from krm.kyaml.model.scalars import text_of
from krm.kyaml.model.source import Path, format_path
from krm.names.reference_shapes import kind_at, kind_in_annotation, may_be_of_group, rule_kinds
from krm.names.renames import Renames, lacks_namespace
from krm.names.service_addresses import ServiceAddresses
from krm.resources.annotation_names import HELM_GENERATED, UNRECORDED_NAME
from krm.resources.resource import Resource


class StaleReference(NamedTuple):
    referrer: Resource
    path: Path
    target: Resource
    is_address: bool = False

    @property
    def message(self) -> str:
        place = f"{format_path(self.path)} of {self.referrer}"
        return f"{place} was left behind: what it names is now {self.target}"

    @property
    def help(self) -> str:
        referrer, path, target, is_address = self
        if is_address:
            return (
                "an address in a text is not rewritten; write the new one, or copy it here with a replacement"
            )
        if HELM_GENERATED in referrer.marks and not referrer.namespace:
            return "namespace: skips chart output; have the chart set metadata.namespace, or patch it in"
        if UNRECORDED_NAME in target.marks:
            return "references follow a rename only if it is made by a prefix, a suffix or patches:"
        if path[0] in ("metadata", "subjects", "rules"):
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
        for path, target, is_address in finder.in_annotations(referrer) + finder.in_body(referrer):
            yield StaleReference(referrer, path, target, is_address)


# A path, what it named, and whether that was by a host name in a text.
Found = list[tuple[Path, Resource, bool]]


class _Finder:
    def __init__(self, resources: Collection[Resource]) -> None:
        self.resources = resources
        self.old_names = {former.name for resource in resources for former in resource.previous}
        self.old_names |= {each.marks[UNRECORDED_NAME] for each in resources if UNRECORDED_NAME in each.marks}
        self.addresses = ServiceAddresses(resources)

    @cached_property
    def renames(self) -> Renames:
        """Return the table of renames, which is made once an old name turns up where it could matter."""
        return Renames(self.resources)

    def in_annotations(self, referrer: Resource) -> Found:
        found: Found = []
        annotations = in_metadata(referrer.body, "annotations")
        for key, value in annotations.items() if type(annotations) is dict else ():
            namespace, _, name = text_of(value).partition("/")
            if name in self.old_names and (
                target := self.target(kind_in_annotation(key), name, namespace, referrer)
            ):
                found.append((("metadata", "annotations", text_of(key)), target, False))
        return found

    def in_texts(self, referrer: Resource) -> Found:
        """Search the kinds that refer to nothing by name, but may hold an address."""
        found: Found = []
        for field in ("data", "stringData", "spec") if self.addresses.old_names else ():
            values = referrer.body.get(field)
            for key, text in values.items() if type(values) is dict else ():
                if isinstance(text, str) and (":" in text or ".svc" in text):
                    found += self.addresses_in(text, (field, text_of(key)), referrer)
        return found

    def addresses_in(self, text: str, path: Path, referrer: Resource) -> Found:
        targets = self.addresses.left_behind(text, path[-1], referrer)
        return [(path, target, True) for target in dict.fromkeys(targets)]

    def in_rules(self, role: Resource) -> Found:
        """Search `resourceNames`, which kustomize repairs for only three kinds."""
        found: Found = []
        for number, rule in enumerate(maps_at(role.body, "rules")):
            names = rule.get("resourceNames")
            for index, name in enumerate(names if type(names) is list else ()):
                if not isinstance(name, str) or name not in self.old_names:
                    continue
                targets = [self.target(kind, name, "", role) for kind in rule_kinds(rule)]
                if target := next(filter(None, targets), None):
                    found.append((("rules", number, "resourceNames", index), target, False))
        return found

    def in_body(self, referrer: Resource) -> Found:
        if not referrer.group and referrer.kind in ("ConfigMap", "Secret", "Service", "Namespace"):
            return self.in_texts(referrer)
        if referrer.kind in ("Role", "ClusterRole"):
            return self.in_rules(referrer)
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
                elif (":" in value or ".svc" in value) and key != "image":
                    found += self.addresses_in(value, (key,), referrer)
            elif (type(value) is dict or type(value) is list) and key not in ("metadata", "status"):
                for path, target, is_address in self.search(value, key if is_map else field, referrer):
                    found.append(((text_of(key) if is_map else key, *path), target, is_address))
        return found

    def judge(self, node: Any, key: Any, field: Any, referrer: Resource) -> Found:
        written = text_of(node.get("namespace") or "") if key == "name" else ""
        target = self.target(kind_at(node, key, field, referrer.kind), node[key], written, referrer)
        if target is None or not may_be_of_group(node, target.group):
            return []
        has_moved = written and not target.cluster_scoped and written != target.effective_namespace
        return [(() if has_moved else (key if isinstance(key, int) else text_of(key),), target, False)]

    def target(self, kind: str, name: str, written: str, referrer: Resource) -> Resource | None:
        return self.renames.target(kind, name, written, referrer) if kind else None
