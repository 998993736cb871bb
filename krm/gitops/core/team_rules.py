"""A team's own rules from `.krm.yaml`: admission policies that no cluster has, and validator functions."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from krm.base.errors import InputError
from krm.gitops.core.config import FILE_NAME, path_inside
from krm.gitops.core.out_of_reach import why_out_of_reach
from krm.gitops.core.repository import Repository
from krm.kyaml.nodes import Map
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.manifests import read_resources
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text
from krm.orchestrator.load.paths import Directory
from krm.orchestrator.operations import Step
from krm.orchestrator.run.pipeline import Pipeline
from krm.sdk.cluster import ClusterConfig


class TeamRules:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._loader = repository.loader(repository.options.build)

    @cached_property
    def policies(self) -> list[Map]:
        """The documents that `policies:` names. An entry without a policy is an error, not a pass."""
        documents: list[Map] = []
        for entry in self._repository.config.policies:
            found = list(self.objects_at(entry))
            if not found:
                raise InputError("field-value", f'"{entry}" holds no policy', entry.at)
            documents += (each.body for each in found)
        return documents

    def validate(self, resources: Sequence[Resource], facts: dict[str, Any]) -> list[Result]:
        """Run the functions under `validators:`. A config that is a `ClusterConfig` is given the facts."""
        results: list[Result] = []
        for entry in self._repository.config.validators:
            originals = {each.copy(): each for each in resources}  # a function may edit what it gets
            items = ResourceList(originals)
            try:
                for step in self._steps(entry, items.results):
                    if isinstance(step.config, ClusterConfig):
                        existing = [*facts["existing"], *step.config.existing]
                        step.config = step.config.replace(**facts | {"existing": existing})
                    Pipeline(items.schema, items.results).run_step(step, items)
            except InputError as error:
                failure = Result.from_error(error)
                if why_out_of_reach(error):
                    failure = failure._replace(severity="warning", code="validator-skipped")
                items.results.append(failure)
            results += (
                each._replace(resource=each.resource and originals.get(each.resource))
                for each in items.results
            )
        return results

    def _steps(self, entry: Text, results: list[Result]) -> Iterator[Step]:
        from krm.orchestrator.plan.plugin_steps import plugin_step
        from krm.orchestrator.plan.steps import StepMaker

        make = StepMaker(self._loader, Directory(self._repository.root), FILE_NAME)
        return (plugin_step(make, config, "validator", results) for config in self.objects_at(entry))

    def objects_at(self, entry: Text) -> Iterator[Resource]:
        """Yield the objects of a file, or of the YAML files directly in a folder."""
        root = self._repository.root
        paths = [path_inside(root, entry)]
        if os.path.isdir(paths[0]):
            names = sorted(name for name in os.listdir(paths[0]) if name.endswith((".yaml", ".yml")))
            paths = [path_inside(root, Text.written(f"{entry}/{name}", entry.at)) for name in names]
        for path in paths:
            with self._loader.recording(set()):
                source = self._loader.read(path, entry.at)
            yield from read_resources(source)
