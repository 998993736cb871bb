"""Faults that only show when Flux Kustomizations are seen together."""

from collections.abc import Iterator, Sequence

from krm.gitops.flux.catalog import Find
from krm.gitops.flux.kustomization.renderer import Rendering
from krm.gitops.flux.secrecy import scrubbed, secret_texts
from krm.gitops.flux.kustomization.spec import Key, Reference
from krm.items.results import Result
from krm.kyaml.model.errors import did_you_mean
from krm.kyaml.model.nodes import dig
from krm.schema.flux.shape import GROUP
from krm.sdk import Resource, ResourceList


def check_cluster(renderings: Sequence[Rendering], find: Find) -> list[Result]:
    report = ResourceList()
    by_key = {each.key: each for each in renderings}
    _report_missing_dependencies(by_key, find, report)
    _report_cycles(by_key, report)
    _report_shared_objects(renderings, report)
    if not report.results:
        return []
    secrets = {text for each in renderings for text in secret_texts(each.kustomization)}
    for resource in (result.resource for result in report.results if result.resource):
        secrets |= secret_texts(resource, below=("metadata",))
    return scrubbed(report.results, secrets)


def _report_missing_dependencies(by_key: dict[Key, Rendering], find: Find, report: ResourceList) -> None:
    is_whole = all(each.resources is not None for each in by_key.values())
    otherwise = "" if is_whole else "it may be among what was not rendered"
    for key, rendering in by_key.items():
        for dependency in rendering.spec.depends_on:
            if (target := dependency.key(key)) not in by_key and not find(target):
                message = (
                    f"{_name(key)} depends on {_name(target)}, which nothing renders, so it waits for ever"
                )
                help = did_you_mean(
                    target.name,
                    (each.name for each in by_key if each.namespace == target.namespace),
                    otherwise,
                )
                owner = rendering.kustomization
                report.warn("flux-dependency-missing", message, at=dependency.at, help=help, resource=owner)


def _report_cycles(by_key: dict[Key, Rendering], report: ResourceList) -> None:
    done: set[Key] = set()
    for start, rendering in by_key.items():
        chain: dict[Key, Iterator[Reference]] = (
            {} if start in done else {start: iter(rendering.spec.depends_on)}
        )
        while chain:
            key = next(reversed(chain))
            if (dependency := next(chain[key], None)) is None:
                done.add(chain.popitem()[0])
            elif (target := dependency.key(key)) in chain:
                keys = list(chain)
                cycle = " -> ".join(map(_name, [*keys[keys.index(target) :], target]))
                message, owner = f"dependsOn has a cycle: {cycle}", by_key[key].kustomization
                help = "none of them ever becomes ready; remove one entry"
                report.warn("flux-dependency-cycle", message, at=dependency.at, help=help, resource=owner)
            elif target in by_key and target not in done:
                chain[target] = iter(by_key[target].spec.depends_on)


def _report_shared_objects(renderings: Sequence[Rendering], report: ResourceList) -> None:
    owners: dict[tuple[str, ...], Rendering] = {}
    for rendering in renderings:
        cluster = repr(dig(rendering.kustomization.body, "spec", "kubeConfig"))
        for resource in filter(_is_reconciled, rendering.resources or ()):
            namespace = "" if resource.cluster_scoped else resource.namespace
            first = owners.setdefault(
                (cluster, resource.group, resource.kind, namespace, resource.name), rendering
            )
            if first is not rendering:
                message = f"{resource} is owned by both {_name(first.key)} and {_name(rendering.key)}"
                help = "each overwrites the other's version, and either can prune it; render it in only one"
                report.warn("flux-owned-twice", message, help=help, resource=resource)


def _is_reconciled(resource: Resource) -> bool:
    return resource.annotations.get(f"{GROUP}/ssa", "").lower() not in ("ifnotpresent", "ignore")


def _name(key: Key) -> str:
    return f"{key.namespace}/{key.name}"
