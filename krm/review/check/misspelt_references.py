"""Find where a workload or an Ingress misspells the name of an object that lies beside it.

Charts and operators make objects that git lacks, so a missing name proves nothing. One that differs by
a slip from that of an object which nothing else mentions does.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from krm.base.errors import InputError
from krm.base.suggestion import typo_of
from krm.gitops.core.references.keys import Key
from krm.gitops.core.references.made_secrets import made_secrets
from krm.gitops.core.repository import ClusterSettings
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import Map, dig, leaves
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.path_tree import PathTree
from krm.model.resources.resource import Resource
from krm.model.schema.default_fields import default_tables

_KINDS = ("ConfigMap", "Secret", "PersistentVolumeClaim", "ServiceAccount", "Service", "Role")
_Reference = tuple[Key, Map, str]  # what it names, and the map and key that hold the name


def misspelt_references(units: Sequence[Unit]) -> list[Result]:
    report = ResourceList()
    by_namespace: dict[tuple[str, str], list[Resource]] = {}
    for unit in units:
        if not unit.renderer.is_controller:  # a plain kustomization is seldom all that its namespace holds
            continue
        for resource in unit.resources or ():
            by_namespace.setdefault((unit.destination, resource.namespace), []).append(resource)
    finder = _ReferenceFinder()
    for resources in by_namespace.values():
        _report_in_namespace(resources, finder, units[0].renderer.context.settings, report)
    return report.results


class _ReferenceFinder:
    def __init__(self) -> None:
        self._by_type: dict[tuple[str, str, str], tuple[list[str], PathTree]] = {}

    def references_of(self, resource: Resource) -> Iterator[_Reference]:
        tag = resource.group, resource.version, resource.kind
        if tag not in self._by_type:
            entries = (entry for entry in default_tables().name_reference if entry.kind in _KINDS)
            fields = [(entry.kind, s.path) for entry in entries for s in entry.field_specs if s.selects(*tag)]
            self._by_type[tag] = [kind for kind, _ in fields], PathTree(path for _, path in fields)
        kinds, tree = self._by_type[tag]
        with suppress(InputError):  # a field of the wrong type, which validation reports
            for number, parent, key in tree.find(resource):
                if isinstance(parent[key], str) and parent.get("kind", kinds[number]) == kinds[number]:
                    yield Key(kinds[number], resource.namespace, parent[key]), parent, key


def _report_in_namespace(
    resources: Sequence[Resource], finder: _ReferenceFinder, settings: ClusterSettings, report: ResourceList
) -> None:
    present = {*(Key.of(each) for each in resources if each.kind in _KINDS), *made_secrets(resources)}
    references = [(each, *found) for each in resources for found in finder.references_of(each)]
    unused = sorted(present.difference(target for _, target, _, _ in references))
    for resource, target, parent, key in references:
        if target in present or parent.get("optional") is True or settings.exists(target):
            continue
        meant = typo_of(target.name, (each.name for each in unused if each.kind == target.kind))
        if meant and not _is_mentioned(meant, resources):
            paths = (path for path, _ in leaves(resource.body) if path[-1] == key)
            report.warn(
                "reference-misspelt",
                f'{resource} names the {target.kind} "{target.name}", which nothing defines',
                help=f'did you mean "{meant}"?',
                resource=resource,
                field=next(path for path in paths if dig(resource.body, *path[:-1]) is parent),
            )


def _is_mentioned(name: str, resources: Sequence[Resource]) -> bool:
    """Return whether a custom resource, such as a release with its values, uses the name."""
    custom = [each for each in resources if "." in each.group and not each.group.endswith(".k8s.io")]
    users = (each for each in custom if all(key.name != name for key in made_secrets([each])))
    return any(value == name for each in users for _, value in leaves(each.body.get("spec")))
