"""How Applications and ApplicationSets are found."""

from collections.abc import Sequence

from krm.gitops.argocd import outline
from krm.gitops.core.repository import Repository
from krm.gitops.discovery.declarations import literal_paths, mention_of
from krm.gitops.discovery.deployers import Deployer
from krm.gitops.discovery.survey import Survey
from krm.kyaml.nodes import dig
from krm.model.resources.resource import Resource


class ArgoCD(Deployer):
    name = "argocd"
    title = "Argo CD"
    noun = "Application"
    namespace = "argocd"
    mention = mention_of("argoproj.io")

    def is_root(self, resource: Resource) -> bool:
        return outline.is_application(resource)

    def declared_paths(self, declaration: Resource) -> list[str]:
        spec = declaration.body.get("spec")
        sources = dig(spec, "sourceHydrator", "drySource"), *outline.sources_in(spec)
        return literal_paths(dig(source, "path") for source in sources)

    def declared_patterns(self, declaration: Resource) -> list[str]:
        return outline.set_patterns(declaration)

    def declares_by_chart(self, path: str) -> bool:
        return outline.declares_by_chart(path)

    def scans_whole_source(self, declaration: Resource) -> bool:
        sources = outline.sources_in(declaration.body.get("spec"))
        return "" in literal_paths(each.get("path") for each in sources if dig(each, "directory", "recurse"))

    def are_for_several_clusters(self, survey: Survey, files: Sequence[str]) -> bool:
        return outline.are_for_several_clusters(survey, files)

    def lifts_load_restrictor(self, repository: Repository, folder: str) -> bool:
        from krm.gitops.argocd.installation.settings import any_lifts_load_restrictor

        return any_lifts_load_restrictor(repository)


DEPLOYER = ArgoCD()
