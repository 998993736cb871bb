"""The fields that `ignoreDifferences` names, in an Application, in `argocd-cm` and in an ApplicationSet."""

from collections.abc import Iterator, Mapping
from typing import Any

from krm.base.globs import directory_glob
from krm.gitops.argocd.installation.settings import parsed_entry
from krm.gitops.core.field_patterns import FieldPattern, parse_jq_path, parse_pointer
from krm.kyaml.nodes import dig, maps_at
from krm.model.resources.resource import Resource


def ignored_patterns(
    application: Resource, settings: Mapping[str, str], resource: Resource
) -> list[FieldPattern]:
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
    return [each for rule in rules for each in _patterns(rule)]


def ignored_in_applications(application_set: Resource, application: Resource) -> list[FieldPattern]:
    rules = maps_at(application_set.body, "spec", "ignoreApplicationDifferences")
    return [
        each for rule in rules if rule.get("name") in (None, "", application.name) for each in _patterns(rule)
    ]


def _patterns(rule: Any) -> Iterator[FieldPattern]:
    for field, parse in (("jsonPointers", parse_pointer), ("jqPathExpressions", parse_jq_path)):
        if type(texts := dig(rule, field)) is list:
            yield from filter(None, (parse(str(text)) for text in texts))
