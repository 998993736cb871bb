"""The renderer of an ApplicationSet, whose objects are Applications."""

import os
from fnmatch import fnmatchcase
from functools import cache, partial

from krm.base.source import Place, Source
from krm.gitops.argocd import unseen_applications
from krm.gitops.argocd.generators.applications import generate_applications
from krm.gitops.argocd.generators.clusters import RegisteredClusters
from krm.gitops.argocd.generators.git import GitFiles
from krm.gitops.argocd.generators.lists import written_parameters
from krm.gitops.argocd.generators.parameters import Parameters
from krm.gitops.argocd.generators.running import GeneratorInputs
from krm.gitops.argocd.generators.spec import ApplicationSetSpec, GitGenerator
from krm.gitops.argocd.installation.clusters import find_clusters
from krm.gitops.argocd.installation.parameters import has_new_globbing
from krm.gitops.argocd.sources.checkouts import checkouts_of
from krm.gitops.argocd.stored_form import read_spec, with_own_field
from krm.gitops.argocd.unknowns import NotExpanded, note_unknown, noting_failures, require_whole
from krm.gitops.core.config import FILE_NAME
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.stand_ins import note_stand_in
from krm.gitops.core.units import Renderer, Unit
from krm.kyaml.nodes import to_yaml11_data
from krm.model.resources.resource import Resource


class ApplicationSetRenderer(Renderer):
    noun = "ApplicationSet"
    applier = "krm.gitops.argocd.applying.application:ApplicationSetApplier"

    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        unit = Unit(renderer=self, declaration=declaration, parent=parent)
        unit.destination = parent.destination if parent else ""
        with noting_failures(unit):
            unit.resources = self._generate(unit, objects)
        unit.results = [with_own_field(each, declaration) for each in unit.results]
        return unit

    def _generate(self, unit: Unit, objects: ClusterObjects) -> list[Resource] | None:
        """Return the Applications that can be known, or None if all that there may be are unknown."""
        require_whole(unit)
        declaration = unit.declaration
        spec = read_spec(ApplicationSetSpec, declaration, unit.results)
        inputs = self._inputs(unit, objects)
        applications, gaps = generate_applications(declaration, spec, inputs, unit.results)
        for gap in gaps:
            note_unknown(unit, gap)
        if gaps:
            unit.inputs |= unseen_applications.possible_inputs(unit, self.context.repository)
        if gaps and not applications:  # else those report it
            unit.results += unseen_applications.template_faults(unit, spec, self.context.repository)
        if self.context.observer:
            self.context.observer.loaded(applications)
        return applications if applications or not gaps else None

    def _inputs(self, unit: Unit, objects: ClusterObjects) -> GeneratorInputs:
        repository = self.context.repository

        def open_git(generator: GitGenerator) -> GitFiles:
            wanted = [pattern.path for pattern in (*generator.directories, *generator.files)]
            checkout = checkouts_of(repository).open(generator.repo_url, generator.revision, wanted, unit)
            unit.inputs.add(f"{checkout.root}/")

            def read(path: str, at: Place) -> Source:
                unit.inputs.add(os.path.realpath(os.path.join(checkout.root, path)))
                return checkout.read(path, at)

            return GitFiles(checkout.all_files, checkout.all_folders, read)

        def clusters() -> RegisteredClusters:
            found = find_clusters(unit.declaration.namespace, repository, objects)
            if found.known:  # any file might add or change one
                unit.inputs.add(f"{repository.root}/")
            return found

        return GeneratorInputs(
            open_git, cache(clusters), partial(_stand_ins, unit), partial(has_new_globbing, repository)
        )


def _stand_ins(unit: Unit, generator: str, at: Place) -> list[Parameters]:
    """Return the parameters that `.krm.yaml` gives for a generator that asks a server."""
    repository, key = unit.renderer.context.repository, unit.key
    unit.inputs.add(f"{repository.root}/{FILE_NAME}")
    for entry in repository.config.argocd_generators:
        is_named = fnmatchcase(
            key.full_name if "/" in entry.application_set else key.name, entry.application_set
        )
        if is_named and entry.generator in ("", generator):
            note_stand_in(unit, f"the parameters of {FILE_NAME} for its {generator} generator", at)
            return [
                written_parameters(to_yaml11_data(dict(each)), entry.at.child("parameters", index))
                for index, each in enumerate(entry.parameters)
            ]
    help = f"give stand-in parameters under argocdGenerators: in {FILE_NAME}"
    raise NotExpanded(f"the {generator} generator asks a server", at, help)
