"""The rules by which a folder is taken for a Flux cluster, from the files alone."""

import os
from collections.abc import Iterator

from krm.apiserver.flux.kind import is_flux_kustomization
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.holders import cluster_bound_units, outermost_holders
from krm.gitops.discovery.roots import CLUSTERS_FOLDER
from krm.gitops.discovery.survey import Survey
from krm.gitops.flux.bootstrap import SYNC_FILE, is_bootstrapped
from krm.gitops.flux.declarations import is_flux_declaration, sync_of
from krm.orchestrator.load.paths import ancestors, is_inside

# Loose Flux Kustomizations that lead to this many files with further ones are taken for a cluster.
_CHILDREN_OF_A_CLUSTER = 2
# If `clusters/NAME` has only such folders, they are the parts of one cluster, not the clusters of a region.
_LAYERS = {"apps", "config", "infra", "infrastructure"}


def find_clusters(survey: Survey) -> list[EntryPoint]:
    """Return the clusters in the surveyed folders. What another cluster deploys is a part of that one."""
    certain: dict[str, EntryPoint] = {}
    for entry in _marked(survey):
        certain[entry.path] = certain.get(entry.path, entry)._replace(synced_by=entry.synced_by)
    likely = {entry.path: entry for entry in (*_in_clusters_folder(survey), *_self_managed(survey))}
    reach = {path: survey.reached_from([path]) for path in (*certain, *likely)}
    found = dict(certain)
    # Of two folders that lead to each other, the root is the one with fewer files of its own.
    own = {path: len(survey.reached_from([path], through_units=False)) for path in likely}
    for path in sorted(likely, key=lambda path: (-len(reach[path]), own[path], path)):
        holds_another = any(is_inside(other, path) for other in certain)
        if not holds_another and not any(path in reach[other] for other in found):
            found[path] = likely[path]
    clusters = sorted(found.values(), key=lambda entry: entry.name)
    return clusters + list(_loose_roots(survey, clusters))


def _loose_roots(survey: Survey, clusters: list[EntryPoint]) -> Iterator[EntryPoint]:
    reached = survey.reached_from(path for each in clusters for path in each.files or [each.path])
    holders, taken = outermost_holders(survey, reached), set[str]()
    synced = {
        folder
        for file in (survey.declarations if len(holders) > 1 else ())
        for each in cluster_bound_units(survey, [file])
        for folder in survey.targets_of(each, file)
    }
    # Holders seem to lead to each other if a path in another repository is also one here.
    for entry in sorted(holders, key=lambda each: each.path in synced):
        own = survey.reached_from(entry.files or [entry.path], through_units=False)
        further = survey.reached_from(own) - own - reached
        children = sum(bool(cluster_bound_units(survey, [file])) for file in further)
        if children >= _CHILDREN_OF_A_CLUSTER and not (entry.path in synced and entry.path in taken):
            taken |= further
            reason = "nothing deploys it, and it deploys other Flux Kustomizations"
            yield entry._replace(role="cluster", deployer="flux", reason=reason)


def _marked(survey: Survey) -> Iterator[EntryPoint]:
    for path in survey.repository.configured_clusters:
        if path in survey.walked or path in survey.files:
            entry = _cluster(survey, path, "listed in .krm.yaml")
            yield entry._replace(files=(path,)) if path in survey.files else entry
    for folder in survey.walked:
        if f"{folder}/{SYNC_FILE}" in survey.files and is_bootstrapped(folder):
            yield _cluster(survey, folder, "it has flux-system/gotk-sync.yaml")
    for file, declarations in survey.declarations.items():
        for instance in filter(sync_of, declarations):
            for folder in survey.walked & survey.targets_of(instance, file):
                yield _cluster(survey, folder, "a FluxInstance syncs it")._replace(synced_by=instance)


def _self_managed(survey: Survey) -> Iterator[EntryPoint]:
    contents: dict[str, set[str]] = {}
    for file, declarations in survey.declarations.items():
        for declaration in filter(is_flux_kustomization, declarations):
            for folder in survey.walked & survey.targets_of(declaration, file):
                if folder not in contents:
                    contents[folder] = survey.reached_from([folder], through_units=False)
                # An app that lies in its own folder is no cluster.
                if file in contents[folder] and _count_flux_declarations(survey, contents[folder]) > 1:
                    yield _cluster(survey, folder, "a Flux Kustomization in it syncs it")


def _in_clusters_folder(survey: Survey) -> Iterator[EntryPoint]:
    folders = {os.path.dirname(file) for file in survey.declarations} | set(survey.buildable)
    for folder in folders & survey.walked:
        above = [
            each for each in ancestors(os.path.dirname(folder)) if is_inside(each, survey.repository.root)
        ]
        depth = next((n for n, each in enumerate(above) if os.path.basename(each) == CLUSTERS_FOLDER), None)
        if depth is None or depth > 1 or os.path.basename(folder) in ("base", "common", "flux-system"):
            continue
        if _count_flux_declarations(survey, survey.reached_from([folder], through_units=False)):
            is_layer = depth and _LAYERS.issuperset(os.listdir(above[0]))
            path = above[0] if is_layer else folder
            yield _cluster(survey, path, f"it lies in {CLUSTERS_FOLDER}/ and has Flux Kustomizations")


def _count_flux_declarations(survey: Survey, files: set[str]) -> int:
    return sum(is_flux_declaration(each) for file in files for each in survey.declarations_of(file))


def _cluster(survey: Survey, path: str, reason: str) -> EntryPoint:
    return EntryPoint(survey.repository.relative(path), path, "cluster", "flux", reason)
