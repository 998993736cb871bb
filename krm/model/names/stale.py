"""Find references that a rename, a hash or a move left behind."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple

from krm.base.source import Path, format_path
from krm.kyaml.nodes import dig, map_at, maps_at
from krm.kyaml.scalars import text_of
from krm.model.names import reference_shapes as shapes
from krm.model.names.renames import Renames, lacks_namespace
from krm.model.names.service_addresses import service_at, services_in
from krm.model.resources.annotation_names import HELM_GENERATED, UNRECORDED_NAME
from krm.model.resources.resource import Resource

# How the target was named: by a field for names, within a longer text, or by the namespace that it was in.
Way = Literal["name", "text", "namespace"]
_WITH_PUBLIC_HOSTS = ("Gateway", "Ingress", "Route")
_ACCOUNT = "system:serviceaccount"
_NAMING_TEXTS = (_ACCOUNT, "-")  # how a text starts that may name something other than a Service


class StaleReference(NamedTuple):
    referrer: Resource
    path: Path
    target: Resource
    way: Way = "name"

    @property
    def message(self) -> str:
        place = f"{format_path(self.path)} of {self.referrer}"
        if self.way == "namespace":
            return f"{place} was left behind: it names the namespace that {self.target} has left"
        return f"{place} was left behind: what it names is now {self.target}"

    def help(self, has_kustomization: bool) -> str:
        referrer, path, target, way = self
        if way != "name":
            return "such a value is never rewritten; write the new one, or copy it here with a replacement"
        if HELM_GENERATED in referrer.marks and not referrer.namespace:
            return "namespace: skips chart output; have the chart set metadata.namespace, or patch it in"
        if UNRECORDED_NAME in target.marks:
            return "references follow a rename only if it is made by a prefix, a suffix or patches:"
        if path[0] in ("metadata", "subjects", "rules"):
            return "write the new value, or copy it here with a replacement"
        if isinstance(path[-1], str) and not target.cluster_scoped and lacks_namespace(referrer, target):
            return "a reference is repaired only within one namespace; give both the same"
        if not has_kustomization:
            return "write the new value, or copy it here with a replacement"
        spec = "/".join(part.replace("/", "\\/") for part in path if isinstance(part, str))
        return (
            "write the new value, or add to a file under configurations:\n"
            f"  nameReference:\n  - kind: {target.kind}\n    fieldSpecs:\n"
            f"    - {{kind: {referrer.kind}, path: {spec}}}"
        )


def stale_references(resources: Collection[Resource]) -> Iterator[StaleReference]:
    finder = _Finder(resources)
    if not finder.kinds_once_called:
        return
    for referrer in resources:
        for path, target, way in finder.in_annotations(referrer) + finder.in_body(referrer):
            # Flux fills in a variable later, perhaps with the very namespace that the target has moved to.
            old = target.original
            is_variable = "${" in old.namespace and old.namespace in str(dig(referrer.body, *path))
            if old.name != target.name or not is_variable:
                yield StaleReference(referrer, path, target, way)


Found = list[tuple[Path, Resource, Way]]


class _Finder:
    def __init__(self, resources: Collection[Resource]) -> None:
        self.resources = resources
        self.kinds_once_called: dict[str, dict[str, None]] = {}
        # The names and namespaces that some resource has lost. A value that is one of them is worth a look.
        self.lost: set[str] = set()
        self.has_old_services = False
        once_called, lost = self.kinds_once_called, self.lost
        for resource in resources:
            if not (resource.previous or resource.marks):
                continue
            kind, name, namespace = current = resource.current
            former = resource.previous
            if UNRECORDED_NAME in resource.marks:
                former += (current._replace(name=resource.marks[UNRECORDED_NAME]),)
            for each in former:
                if each == current:
                    continue
                _, old_name, old_namespace = each
                if old_name in once_called:
                    once_called[old_name][kind] = None
                else:
                    once_called[old_name] = {kind: None}
                if old_name != name:
                    lost.add(old_name)
                if old_namespace != namespace and old_namespace != "default":
                    lost.add(old_namespace)
                if kind == "Service":
                    self.has_old_services = True

    @cached_property
    def renames(self) -> Renames:
        """Return the table of renames, which is made once an old name turns up where it could matter."""
        return Renames(self.resources)

    def in_annotations(self, referrer: Resource) -> Found:
        found: Found = []
        for key, value in map_at(referrer.body, "metadata", "annotations").items():
            if kind := shapes.kind_in_annotation(str(key)):
                targets = (self.in_pair(kind, each, referrer) for each in text_of(value).split(","))
                if target := next(filter(None, targets), None):
                    found.append((("metadata", "annotations", text_of(key)), target, "name"))
        return found

    def in_pair(self, kind: str, text: str, referrer: Resource) -> Resource | None:
        """Return what `name` or `namespace/name` meant. A variable stands for the referrer's namespace."""
        namespace, _, name = text.strip().rpartition("/")
        return self.target(kind, name, "" if "$" in namespace else namespace, referrer)

    def in_body(self, referrer: Resource) -> Found:
        body = referrer.body
        if not referrer.group and referrer.kind in ("ConfigMap", "Secret", "Service", "Namespace"):
            return self.in_settings(referrer)
        if referrer.kind in ("Role", "ClusterRole"):
            return self.in_rules(referrer)
        if referrer.kind == "CustomResourceDefinition":  # its schema is large, and names nothing
            body = {"spec": {"conversion": dig(body, "spec", "conversion")}}
        return self.search(body, "", referrer)

    def in_settings(self, referrer: Resource) -> Found:
        """Search the kinds whose own fields refer to nothing, but whose values may."""
        found: Found = []
        for field in ("data", "stringData", "spec"):
            if type(values := referrer.body.get(field)) is dict:
                texts = {key: text for key, text in values.items() if isinstance(text, str) and key != "name"}
                for path, each, _ in self.search(texts, "", referrer):
                    found.append(((field, *path), each, "text"))
        return found

    def in_rules(self, role: Resource) -> Found:
        """Search `resourceNames`, which kustomize repairs for only three kinds."""
        found: Found = []
        for number, rule in enumerate(maps_at(role.body, "rules")):
            names = rule.get("resourceNames")
            for index, name in enumerate(names if type(names) is list else ()):
                kinds = self.kinds_once_called.get(name, ()) if isinstance(name, str) else ()
                targets = (
                    self.renames.renamed_anywhere(kind, name)
                    if role.cluster_scoped
                    else self.target(kind, name, "", role)
                    for kind in kinds
                    if shapes.is_rule_for(rule, kind)
                )
                if target := next(filter(None, targets), None):
                    found.append((("rules", number, "resourceNames", index), target, "name"))
        return found

    def search(self, node: Any, field: Any, referrer: Resource) -> Found:
        found: Found = []
        is_map = type(node) is dict
        for key, value in node.items() if is_map else enumerate(node):
            if isinstance(value, str):
                if value in self.lost or (key == "name" and "namespace" in node):
                    found += self.check_name(node, key, field, referrer)
                elif (
                    (":" in value or "." in value or "=" in value)
                    and (self.has_old_services or value.startswith(_NAMING_TEXTS))
                    and key not in ("image", "apiVersion")
                ):
                    found += self.check_text(node, key, field, referrer)
            elif (type(value) is dict or type(value) is list) and key not in ("metadata", "status"):
                for path, target, way in self.search(value, key if is_map else field, referrer):
                    found.append(((text_of(key) if is_map else key, *path), target, way))
        return found

    def check_name(self, node: Any, key: Any, field: Any, referrer: Resource) -> Found:
        name, path = node[key], (key if isinstance(key, int) else text_of(key),)
        written = text_of(node.get("namespace") or "") if key == "name" else ""
        kind = shapes.kind_at(node, key, field, referrer.kind, self.kinds_once_called.get(name, ()))
        if target := self.target(kind, name, written, referrer):
            is_made_by_target = target.kind != kind
            if not (is_made_by_target or shapes.may_be_of_group(node, target.group)):
                return []
            has_moved = written and not target.cluster_scoped and written != target.effective_namespace
            return [(() if has_moved else path, target, "text" if key == "value" else "name")]
        if kind == "ServiceAccount" and written in self.lost:
            user = self.renames.departed_user(name, written)
            return [(("namespace",), user, "namespace")] if user else []
        setting = shapes.setting_name(node, key, field)
        is_host = shapes.holds_host(setting) and referrer.kind not in _WITH_PUBLIC_HOSTS
        if is_host and (target := service_at(name, referrer, self.renames)):
            return [(path, target, "text")]
        if shapes.holds_namespace(setting) and (target := self.renames.last_to_leave(name)):
            return [(path, target, "namespace")]
        return []

    def check_text(self, node: Any, key: Any, field: Any, referrer: Resource) -> Found:
        text, path = node[key], (key if isinstance(key, int) else text_of(key),)
        targets: list[Resource | None] = []
        if text.startswith(_ACCOUNT):
            namespace, _, name = text.split(":", 2)[-1].partition(":")
            if not name:
                return [(path, each, "namespace") for each in [self.renames.last_to_leave(namespace)] if each]
            targets.append(self.target("ServiceAccount", name, namespace, referrer))
        elif text.startswith("-") and type(node) is list:
            flag, _, value = text.partition("=")
            targets.append(self.in_pair(shapes.kind_in_setting(flag), value, referrer))
            if shapes.holds_host(flag) and self.has_old_services:
                targets.append(service_at(value, referrer, self.renames))
        if self.has_old_services:
            setting = shapes.setting_name(node, key, field)
            if ":" in text or ".svc" in text:
                if not setting.lower().endswith(("image", "reference")):
                    targets += services_in(text, referrer, self.renames)
            elif shapes.holds_host(setting) and referrer.kind not in _WITH_PUBLIC_HOSTS:
                targets.append(service_at(text, referrer, self.renames))
        return [(path, target, "text") for target in dict.fromkeys(targets) if target]

    def target(self, kind: str, name: str, written: str, referrer: Resource) -> Resource | None:
        is_known = kind and name in self.kinds_once_called
        return self.renames.target(kind, name, written, referrer) if is_known else None
