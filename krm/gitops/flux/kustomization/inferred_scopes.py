"""Find objects without a namespace whose kind only the rest of the cluster shows to need one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from krm.gitops.core.units import Unit
from krm.gitops.flux.kustomization.applying import SET_A_NAMESPACE
from krm.kyaml.nodes import dig
from krm.kyaml.read.reader import read_documents
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema

# People give such objects a namespace by habit, which the server ignores.
_SOUNDS_CLUSTER_SCOPED = re.compile(
    "Cluster[A-Zw]|^Global|Class$|^NodeFeatureRule$|^Cilium(L2|BGP|LoadBalancer)"
)


def missing_namespaces(kustomizations: Sequence[Unit], units: Sequence[Unit]) -> Iterator[Result]:
    """Yield a warning for each such object of the `kustomizations`. Their builds report the known kinds."""
    lacking: dict[tuple[str, str], list[Resource]] = defaultdict(list)
    for resource in (each for unit in kustomizations for each in _of_unknown_scope(unit)):
        lacking[resource.group, resource.kind].append(resource)
    if not lacking:
        return
    resources = [each for unit in units for each in unit.resources or ()]
    crds = Schema()
    crds.add_crds(resources)
    for (group, kind), found in lacking.items():
        is_cluster_scoped = crds.known_scope(group, found[0].version, kind)
        if is_cluster_scoped is False:
            code, consequence = "flux-namespace-missing", "so Flux cannot apply the Kustomization"
        elif is_cluster_scoped is None and (example := _example_with_namespace(found, resources)):
            code, consequence = "flux-namespace-expected", f"but {example} has one"
        else:
            continue
        for each in found:
            message = f"{each} has no namespace, {consequence}"
            yield Result("warning", code, message, each.at, SET_A_NAMESPACE, each, cause=f"{group} {kind}")


def _example_with_namespace(lacking: Sequence[Resource], resources: Sequence[Resource]) -> Resource | None:
    """Return an object of the same kind, if at least as many are written with a namespace as lack one."""
    group, kind = lacking[0].group, lacking[0].kind
    if _SOUNDS_CLUSTER_SCOPED.search(kind):
        return None
    others = (each for each in resources if each.namespace and (each.group, each.kind) == (group, kind))
    examples = list(islice(filter(_is_written_with_namespace, others), len(lacking)))
    return examples[0] if len(examples) == len(lacking) else None


def _of_unknown_scope(unit: Unit) -> Iterator[Resource]:
    declaration = unit.declaration
    # An assumed Kustomization may have a targetNamespace, and a kubeconfig may name a default one.
    if unit.schema is None or declaration.at.source is None or dig(declaration.body, "spec", "kubeConfig"):
        return
    for each in unit.resources or ():
        is_lacking = not each.namespace and "namespace" not in each.body["metadata"]
        if is_lacking and unit.schema.known_scope(each.group, each.version, each.kind) is None:
            yield each


def _is_written_with_namespace(resource: Resource) -> bool:
    """Return whether the file has it. `namespace:` gives one to every kind that kustomize does not know."""
    at = resource.at
    documents = read_documents(at.source) if at.source else []
    body = next((body for body, place in documents if place.document == at.document), None)
    return bool(dig(body, *at.path, "metadata", "namespace"))
