"""How a Bundle is rendered and applied."""

from krm.gitops.core.applier import Applier, Fate
from krm.gitops.core.units import Renderer, Unit


class BundleRenderer(Renderer):
    noun = "Bundle"
    applier = "tests.gitops.toy.renderer:BundleApplier"

    def render(self, declaration, parent, objects):
        repository = self.context.repository
        folder = f"{repository.root}/{declaration.body['spec']['folder']}"
        unit = Unit(
            renderer=self, declaration=declaration, parent=parent, folders=[folder], inputs={f"{folder}/"}
        )
        loader = repository.loader(repository.options.build)
        with loader.recording(unit.inputs):
            sources = map(loader.read, repository.files.files_below(folder))
            unit.resources = [each for source in sources for each in loader.manifests(source).take()]
        return unit


class BundleApplier(Applier):
    def fate_on_removal(self, resource):
        return Fate(False, "a Bundle never prunes")
