"""Render one Flux Kustomization, given its source and its variables."""

import os
from collections.abc import Iterator, Mapping

from krm.apiserver.flux.kind import GROUP, is_flux_kustomization
from krm.base.errors import FunctionDisabled, HelmDisabled, InputError
from krm.base.source import Place
from krm.gitops.core.units import Context, Unit
from krm.gitops.flux.artifacts.artifact import Artifact
from krm.gitops.flux.declarations import source_key_of
from krm.gitops.flux.inline_edits import common_metadata_steps, function_step, metadata_step
from krm.gitops.flux.kustomization.applying import report_unappliable
from krm.gitops.flux.kustomization.outputs import Outputs
from krm.gitops.flux.kustomization.overlay import spec_directory, top_kustomization
from krm.gitops.flux.kustomization.rereading import reread
from krm.gitops.flux.kustomization.spec import Spec, read_spec
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import is_null
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.orchestrator.building import build
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.operations import Plan, Step, operations_in
from krm.orchestrator.run.pipeline import Pipeline
from krm.sdk import Resource, ResourceList
from krm.sdk.common.flux_variables import Variable
from krm.sdk.declaration.config import API_VERSION


class Build:
    def __init__(self, unit: Unit, spec: Spec, context: Context) -> None:
        self.unit = unit
        self.kustomization = unit.declaration
        self.spec = spec
        self.options = context.options
        self.compat = context.options.build.compat
        self.observer = context.observer
        self.context = context
        self.results = unit.results
        self._outputs = Outputs.of(context.repository)
        self.is_planned = False
        """Whether the files have been read, so that a later error is about objects."""

    def kustomize(self, loader: Loader, artifact: Artifact) -> ResourceList:
        items = self._built(loader, artifact)
        for resource in items:
            if not resource.version or is_null(resource.body["apiVersion"]):
                raise InputError("resource-invalid", f"{resource} has no apiVersion", resource.at)
            if resource.kind == "Secret" and dig(resource.body, "data", "sops_mac"):
                self._generated_from_ciphertext(resource)
        return items

    def finish(self, items: ResourceList, variables: Mapping[str, Variable]) -> None:
        """Do what the controller does to the output of kustomize."""
        pipeline = Pipeline(items.schema, self.results, observer=self.observer)
        if self.spec.post_build:
            pipeline.run_step(self._substitution(variables), items)
            _require_distinct(items)
        reread(items, self.spec)
        for step in self._metadata_steps():
            pipeline.run_step(step, items)
        report_unappliable(items, self.kustomization)

    def start_children(self, items: ResourceList, loader: Loader, artifact: Artifact) -> None:
        """Begin to build the units among the items that have the same source, if all will be rendered."""
        context, source = self.context, self.spec.source_ref.key(self.unit.key)
        if context.skips or self.observer or not (context.is_only_checked or self.options.recursive):
            return

        def build(declaration: Resource) -> None:
            unit = Unit(renderer=self.unit.renderer, declaration=declaration)
            Build(unit, read_spec(declaration), context).kustomize(loader, artifact)

        children = [each for each in items if is_flux_kustomization(each) and source_key_of(each) == source]
        self._outputs.work_ahead(children, loader, build)

    def _built(self, loader: Loader, artifact: Artifact) -> ResourceList:
        lists_resources = "resources" in self.kustomization.body["spec"]
        if self.compat and lists_resources:
            raise _extension_error("spec.resources", self.spec.at.child("resources"))
        spec = self.spec
        if self.compat and spec.build_metadata:
            self._ignored_by_cli(spec.at.child("buildMetadata"))
            spec = spec.replace(build_metadata=())
        directory = spec_directory(artifact, spec, is_compared=bool(self.unit.renderer.context.options.base))
        if os.path.isdir(directory.path):
            self.unit.folders = [directory.path]

        def run() -> ResourceList:
            top = top_kustomization(loader, artifact, directory, spec, lists_resources, self.results)
            return build(
                directory,
                loader,
                observer=self.observer,
                results=self.results,
                top=top,
                check_plan=self._check_plan,
            )

        try:
            items = (
                run() if self.observer else self._outputs.get(self.unit, spec, directory.path, loader, run)
            )
        except (FunctionDisabled, HelmDisabled) as error:
            error.help = "Flux runs no plugins and no Helm charts in a build"
            raise
        self.is_planned = True
        return items

    def _check_plan(self, plan: Plan) -> None:
        """Raise InputError for a function that Flux lacks."""
        self.is_planned = True
        steps = (each for each in operations_in([plan.top]) if isinstance(each, Step))
        for step in steps if self.compat else ():
            if step.author and step.author.api_version == API_VERSION:
                raise _extension_error(f"apiVersion: {API_VERSION}", step.at)

    def _substitution(self, variables: Mapping[str, Variable]) -> Step:
        at = self.spec.at.child("postBuild")
        is_always = self.spec.post_build is not None and self.spec.post_build.substitute_strategy == "Always"
        if is_always and self.compat:
            self._ignored_by_cli(at.child("substituteStrategy"))
        return function_step(
            "flux-substitute",
            at,
            substitute={name: variable.value for name, variable in variables.items()},
            secret_variables=[name for name, variable in variables.items() if variable.is_secret],
            substitute_strategy="Always" if is_always and not self.compat else "WithVariables",
            strict=self.options.strict_substitute,
            lax_operators=self.compat,
        )

    def _metadata_steps(self) -> Iterator[Step]:
        owner = self.kustomization
        namespace = owner.namespace if self.compat else Key.of(owner).namespace
        labels = {f"{GROUP}/name": owner.name, f"{GROUP}/namespace": namespace}
        yield metadata_step("labels", labels, owner.at.child("metadata", "name"))
        yield from common_metadata_steps(self.spec.common_metadata)

    def _generated_from_ciphertext(self, secret: Resource) -> None:
        message = f"{secret} is made from an env file that SOPS encrypted, so the cluster's will differ"
        help = "to deliver this output, encrypt a Secret manifest instead"
        self.results.append(Result("warning", "flux-generator-encrypted", message, secret.at, help, secret))

    def _ignored_by_cli(self, at: Place) -> None:
        message = f"the flux CLI 2.8 ignores {at.path[-1]}"
        self.results.append(Result("warning", "field-ignored", message, at, "build without --compat"))


def _require_distinct(items: ResourceList) -> None:
    try:
        items.require_unique_ids()
    except InputError as error:
        error.message = "substitution gives this object the name of another"  # which may be a Secret's value
        raise


def _extension_error(subject: str, at: Place) -> InputError:
    help = "remove it, or build without --compat"
    return InputError("compat-extension", f"Flux does not know {subject}", at, help)
