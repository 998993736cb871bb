"""Read the values of a kustomization's `helmCharts` that were not rendered, for the checks of references.

Each entry gets a stand-in of k3s's kind HelmChart, which is no more than a chart, a namespace and values.
"""

from collections.abc import Iterator, Set
from contextlib import suppress
from typing import Any

from krm.base.errors import InputError
from krm.gitops.core.units import OuterValues
from krm.kyaml.nodes import to_yaml11_data
from krm.model.entries.helm import HelmChart
from krm.model.resources.resource import Resource
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.paths import Directory

_Layer = tuple[Directory, Kustomization, str]


def values_of_helm_charts(loader: Loader, folder: str, namespace: str) -> Iterator[OuterValues]:
    """Yield the values of the entries in a kustomization and its bases. `namespace` is the default."""
    with suppress(InputError), loader.recording(set()):
        layers = list(_layers(loader, Directory(folder), "", set()))
        if any(k.name_prefix or k.name_suffix for _, k, _ in layers):
            return  # the build would rename what the values name
        generators = (each for _, k, _ in layers for each in (*k.config_map_generator, *k.secret_generator))
        hashed = {each.name for each in generators}
        for directory, k, imposed in layers:
            for chart in k.helm_charts:
                # Whether `namespace:` moves a chart's objects depends on the version of kustomize.
                if not (chart.namespace and imposed) or chart.namespace == imposed:
                    yield _values(loader, directory, chart, chart.namespace or imposed or namespace, hashed)


def _layers(loader: Loader, directory: Directory, namespace: str, seen: set[str]) -> Iterator[_Layer]:
    """Yield each local kustomization with the outermost `namespace` above or in it."""
    seen.add(directory.path)
    k, _ = loader.kustomization(directory, None)
    yield directory, k, (namespace := namespace or k.namespace)
    for entry in (*k.resources, *k.bases, *k.components):
        found = None
        with suppress(InputError):  # a remote base
            found = loader.local_entry(directory, entry)
        if isinstance(found, Directory) and found.path not in seen:
            yield from _layers(loader, found, namespace, seen)


def _values(
    loader: Loader, directory: Directory, chart: HelmChart, namespace: str, hashed: Set[str]
) -> OuterValues:
    from krm.gitops.charts.values import Values

    values, inline = Values(), (to_yaml11_data(dict(chart.values_inline)), chart.at.child("valuesInline"))
    if chart.values_merge == "merge":
        values.merge(*inline)
    if chart.values_file and chart.values_merge != "replace":
        values.merge_file(loader.file(directory, chart.values_file))
    if chart.values_merge != "merge":
        values.merge(*inline)
    for entry in chart.additional_values_files:
        values.merge_file(loader.file(directory, entry))
    data = _without(hashed, values.data)
    spec = {"chart": str(chart.name), "targetNamespace": str(namespace), "values": data}
    metadata = {"name": str(chart.release_name or chart.name)}
    body = {"apiVersion": "helm.cattle.io/v1", "kind": "HelmChart", "metadata": metadata, "spec": spec}
    return OuterValues(("spec", "values"), data, values.place_of, Resource(body, chart.at))


def _without(names: Set[str], node: Any) -> Any:
    """Return values with some names blanked, since the build would add a generator's hash to them."""
    if type(node) is dict:
        return {key: _without(names, value) for key, value in node.items()}
    if type(node) is list:
        return [_without(names, each) for each in node]
    return "" if isinstance(node, str) and node in names else node
