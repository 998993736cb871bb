"""The renderer of plain manifests that no unit in sight applies."""

import os

from krm.base.errors import InputError
from krm.gitops.core.units import Unit
from krm.gitops.plain.renderer import FolderRenderer
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.schema.types import Schema


class ManifestsRenderer(FolderRenderer):
    noun = "folder"

    def build(self, unit: Unit, folder: str) -> None:
        repository = self.context.repository
        loader = repository.loader(repository.options.build)
        paths = [f"{folder}/{name}" for name in unit.declaration.body["spec"]["files"]]
        unit.inputs, unit.folders = set(paths), []
        resources = []
        for path in filter(os.path.isfile, paths):
            source = loader.read(path)
            try:
                resources += loader.manifests(source).take()
            except InputError as error:
                if b"{{" not in source.data and b"generateName" not in source.data:
                    raise
                unit.unknown = f"{os.path.basename(path)} is a template, or has an object without a name"
                unit.results.append(Result.from_error(error, "info"))
        schema = Schema()
        schema.add_crds(resources)
        unit.resources = list(ResourceList(resources, schema))
