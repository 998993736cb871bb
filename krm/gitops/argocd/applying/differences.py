"""The fields that `ignoreDifferences` names, in an Application, in `argocd-cm` and in an ApplicationSet."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from krm.base.globs import directory_glob
from krm.gitops.argocd.installation.settings import parsed_entry
from krm.gitops.core.applier import IgnoredField
from krm.gitops.core.field_patterns import parse_jq_path, parse_pointer
from krm.kyaml.nodes import maps_at, text_at, texts_at
from krm.model.resources.resource import Resource

# What Kubernetes itself writes over a manifest: an autoscaler's replicas, and an aggregated role's rules.
_MANAGED: dict[str, list[tuple[str, ...]]] = {"kube-controller-manager": [("spec", "replicas"), ("rules",)]}


def ignored_fields(
    application: Resource, settings: Mapping[str, str], resource: Resource, is_kept: bool
) -> Iterator[IgnoredField]:
    rules = [
        rule
        for rule in maps_at(application.body, "spec", "ignoreDifferences")
        if directory_glob(str(rule.get("group") or ""))(resource.group)
        and directory_glob(str(rule.get("kind")))(resource.kind)
        and rule.get("name") in (None, "", resource.name)
        and rule.get("namespace") in (None, "", resource.namespace)
    ]
    for name in ("all", f"{resource.group}_{resource.kind}".removeprefix("_")):
        rules.append(parsed_entry(settings.get(f"resource.customizations.ignoreDifferences.{name}", "")))
    customizations = parsed_entry(settings.get("resource.customizations", ""))  # the older form
    for key, entry in customizations.items() if type(customizations) is dict else ():
        group, _, kind = key.rpartition("/")
        if directory_glob(group)(resource.group) and directory_glob(kind)(resource.kind):
            rules.append(parsed_entry(text_at(entry, "ignoreDifferences")))
    for field in (each for rule in rules for each in _fields(rule, "ignoreDifferences", is_kept)):
        yield field
        if resource.kind == "Secret" and field.pattern[:1] == ("data",):  # compared as that, but not kept
            yield field._replace(pattern=("stringData", *field.pattern[1:]), is_kept=False)


def ignored_in_application(application_set: Resource, application: Resource) -> Iterator[IgnoredField]:
    for rule in maps_at(application_set.body, "spec", "ignoreApplicationDifferences"):
        if rule.get("name") in (None, "", application.name):
            yield from _fields(rule, "ignoreApplicationDifferences", is_kept=True)


def _fields(rule: Any, reason: str, is_kept: bool) -> Iterator[IgnoredField]:
    for pointer in filter(None, map(parse_pointer, texts_at(rule, "jsonPointers"))):
        yield IgnoredField(pointer, reason, is_kept)
    for expression in texts_at(rule, "jqPathExpressions"):
        if pattern := parse_jq_path(expression):
            yield IgnoredField(pattern, reason, is_kept)
        else:
            start = parse_jq_path(re.split(r"[^.\w]", expression)[0].rstrip(".")) or ()
            yield IgnoredField(start, reason, is_kept, "a jq expression selects them")
    for manager in texts_at(rule, "managedFieldsManagers"):
        for pattern in _MANAGED.get(manager, [()]):
            yield IgnoredField(pattern, reason, is_kept, f"{manager} manages them")
