"""How Flux's clusters and loose Kustomizations are found."""

import os
from collections.abc import Sequence

from krm.apiserver.flux.kind import GROUP, is_flux_kustomization
from krm.gitops.core.references.objects import Catalog, Catalogs
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Context
from krm.gitops.core.walk import Follows, RenderedCluster, Walk
from krm.gitops.discovery.declarations import Ignores, mention_of
from krm.gitops.discovery.deployers import ClusterSource, Deployer, EntryPoint
from krm.gitops.discovery.manifests import EXTENSIONS, text_in
from krm.gitops.discovery.survey import Survey
from krm.gitops.flux import clusters, walks
from krm.gitops.flux.artifacts.ignore import IgnoreRules
from krm.gitops.flux.bootstrap import SYNC_FILE, is_bootstrapped
from krm.gitops.flux.declarations import (
    OPERATOR_GROUP,
    flux_paths,
    is_flux_declaration,
    source_key_of,
    sync_of,
)
from krm.gitops.flux.source_folders import SourceFolders
from krm.kyaml.nodes import dig, text_at
from krm.model.cluster.keys import FLUX_SYSTEM, Key
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.loader import kustomization_names


class Flux(Deployer):
    name = "flux"
    title = "Flux"
    noun = "Flux Kustomization"
    # A FluxInstance is often written as the values of the chart that makes one.
    mention = mention_of(GROUP, OPERATOR_GROUP)
    bootstrap_file = SYNC_FILE
    has_clusters = True

    def is_mentioned_in(self, text: str) -> bool:
        return super().is_mentioned_in(text) or "flux-instance" in text

    def is_root(self, resource: Resource) -> bool:
        return is_flux_declaration(resource)

    def leads_to_folders(self, resource: Resource) -> bool:
        return is_flux_declaration(resource) or bool(sync_of(resource))

    def declared_paths(self, declaration: Resource) -> list[str]:
        return flux_paths(declaration)

    def own_paths(self, declarations: Sequence[Resource]) -> list[str]:
        sources = [(each, dig(each.body, "spec", "sourceRef")) for each in declarations]
        direct = [(each, source) for each, source in sources if dig(source, "kind") != "ExternalArtifact"]
        bootstrap = [each for each, source in direct if dig(source, "name") in (None, FLUX_SYSTEM)]
        return super().own_paths(bootstrap or [each for each, _ in direct])

    def lifts_load_restrictor(self, repository: Repository, folder: str) -> bool:
        """Return whether a folder has Flux's objects, so that Flux builds it, with no load restrictor."""
        files = repository.files.children(folder) if os.path.isdir(folder) else []
        return any(
            ".toolkit.fluxcd.io/" in text_in(each.path) for each in files if each.path.endswith(EXTENSIONS)
        )

    def ignores(self, root: str, patterns: str = "") -> Ignores:
        return IgnoreRules(root, patterns).users_verdict

    def find_clusters(self, survey: Survey) -> list[EntryPoint]:
        return clusters.find_clusters(survey)

    def entry_point_at(self, survey: Survey, folder: str) -> EntryPoint | None:
        options, cluster = survey.repository.options, self.entry_point(survey, folder, "cluster")
        itself = os.path.dirname(folder) if os.path.basename(folder) == FLUX_SYSTEM else folder
        if options.name or is_bootstrapped(itself):
            return cluster
        if kustomization_names(folder):
            return cluster if options.recursive else None
        beside = (file for file in survey.declarations if os.path.dirname(file) == folder)
        units = [(each, file) for file in beside for each in survey.declarations[file] if self.is_root(each)]
        if not units or folder == survey.repository.root:
            return None
        targets = [target for each in units for target in survey.targets_of(*each)]
        if targets and all(target.startswith(f"{folder}/") for target in targets):
            # These are like an app's `ks.yaml`. As a cluster, the folder would apply everything twice.
            return cluster._replace(role="units", files=tuple(dict.fromkeys(file for _, file in units)))
        return cluster

    def are_for_several_clusters(self, survey: Survey, files: Sequence[str]) -> bool:
        keys = [Key.of(each) for file in files for each in survey.declarations[file] if self.is_root(each)]
        return len(keys) > len(set(keys))

    def open_walk(self, context: Context, entry: EntryPoint, follows: Follows, name: str) -> Walk:
        if name:
            return walks.named_walk(context, entry.path, name, follows)
        return walks.cluster_walk(context, entry.path, follows, entry.synced_by)

    def prepare_loose_walk(
        self, context: Context, roots: Sequence[Resource], neighbours: Catalog, is_named: bool
    ) -> Sequence[Catalogs]:
        return walks.prepare_loose_walk(context, roots, neighbours, is_named)

    def source_of(self, cluster: RenderedCluster) -> ClusterSource | None:
        root = cluster.units[0]
        if not (key := source_key_of(root.declaration)):
            return None
        source = cluster.objects.get(key)
        patterns = text_at(source.body, "spec", "ignore") if source else ""
        return ClusterSource(self.name, root.renderer.context.shared(SourceFolders).root, patterns)

    def validate_as_written(self, declaration: Resource, repository: Repository) -> list[Result] | None:
        from krm.gitops.flux.kustomization.validating import validate

        if not is_flux_kustomization(declaration):
            return None
        return validate(declaration, repository, is_rendered=False)


DEPLOYER = Flux()
