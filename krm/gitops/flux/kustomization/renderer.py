"""Render Flux Kustomizations one at a time. One whose inputs are unchanged is not built again."""

from contextlib import ExitStack
from typing import NamedTuple

from krm.common.flux_variables import Variable, gather_variables, is_secret_field
from krm.gitops.flux.kustomization.building import Build, validate
from krm.gitops.flux.catalog import Find
from krm.gitops.flux.kustomization.false_alarms import tempered
from krm.gitops.flux.loading import TreeLoader
from krm.gitops.flux.options import FluxOptions
from krm.gitops.flux.secrecy import mark_carried, scrubbed, secret_texts
from krm.gitops.flux.sources import UNMAPPED, Sources
from krm.gitops.flux.kustomization.spec import Key, Spec, read_spec
from krm.gitops.flux.artifacts.artifact import Tree
from krm.items.results import Result, silenced_codes
from krm.kyaml.model.errors import InputError
from krm.orchestrator.run.pipeline import Observer
from krm.sdk import Resource, ResourceList


class Rendering(NamedTuple):
    kustomization: Resource
    """The Flux object, as its parent renders it."""
    resources: list[Resource] | None
    """None if the build failed, or its source has no folder."""
    results: list[Result]
    spec: Spec = Spec()
    secrets: frozenset[str] = frozenset()
    """The values that it took from Secrets."""

    @property
    def key(self) -> Key:
        return Key.of(self.kustomization)


class Renderer(ExitStack):
    def __init__(self, sources: Sources, options: FluxOptions, observer: Observer | None) -> None:
        super().__init__()
        self.sources = sources
        self.options = options
        self.observer = observer
        self._loaders: dict[Tree, TreeLoader] = {}
        self._validated: dict[Resource, list[Result]] = {}
        self._built: dict[object, tuple[list[Resource] | None, list[Result]]] = {}

    def render(self, kustomization: Resource, parent: Rendering | None, find: Find) -> Rendering:
        if kustomization not in self._validated:
            self._validated[kustomization] = validate(kustomization, self.options, parent is not None)
        inherited = secret_texts(kustomization, parent.secrets if parent else ())
        rendering = Rendering(kustomization, None, list(self._validated[kustomization]), secrets=inherited)
        try:
            if not any(result.severity == "error" for result in rendering.results):
                rendering = rendering._replace(spec=read_spec(kustomization))
                rendering = self._with_resources(rendering, find)
        except InputError as error:
            rendering.results.append(
                Result.from_error(error, "warning" if error.code == UNMAPPED else "error")
            )
        silenced = silenced_codes(kustomization.annotations)
        results = [r for r in rendering.results if r.severity == "error" or r.code not in silenced]
        results = [tempered(result, kustomization) for result in results]
        return rendering._replace(results=scrubbed(results, inherited))

    def _with_resources(self, rendering: Rendering, find: Find) -> Rendering:
        source = rendering.spec.source_ref
        tree = self.sources.tree(source.key(rendering.key), rendering.spec.at.child("sourceRef"), find)
        variables = self._variables(rendering, find)
        body = rendering.kustomization.body
        inputs = rendering.key, repr(body.get("spec")), tree, tuple(variables.items()), rendering.secrets
        if inputs not in self._built:
            self._built[inputs] = self._build(rendering, tree, variables)
        resources, results = self._built[inputs]
        secrets = rendering.secrets | {
            each.value.replace("\n", "") for each in variables.values() if each.is_secret
        }
        return rendering._replace(resources=resources, results=rendering.results + results, secrets=secrets)

    def _variables(self, rendering: Rendering, find: Find) -> dict[str, Variable]:
        if (post_build := rendering.spec.post_build) is None:
            return {}
        report = ResourceList(results=rendering.results)
        if self.options.compat:
            for source in post_build.substitute_from:
                message = f'the flux CLI skips the variables of the {source.kind} "{source.name}"'
                report.warn("flux-variables-skipped", message, at=source.at, help="build without --compat")
            post_build = post_build.replace(substitute_from=())
        namespace = rendering.key.namespace
        variables = gather_variables(
            post_build,
            lambda s: find(Key(s.kind, namespace, s.name)),
            report,
            strict=self.options.strict_substitute,
        )
        for name, value in post_build.substitute.items():
            path = "spec", "postBuild", "substitute", name
            variables[name] = Variable(value, is_secret_field(rendering.kustomization, path))
        return variables

    def _build(
        self, rendering: Rendering, tree: Tree, variables: dict[str, Variable]
    ) -> tuple[list[Resource] | None, list[Result]]:
        if tree not in self._loaders:
            self._loaders[tree] = TreeLoader(tree, self.options)
            self.enter_context(self._loaders[tree])
        results: list[Result] = []
        build = Build(rendering.kustomization, rendering.spec, self.options, results)
        try:
            items = build.kustomize(self._loaders[tree], self.observer)
            build.finish(items, variables, self.observer)
        except InputError as error:
            self._loaders[tree].censor(error)
            return None, [*results, Result.from_error(error)]
        mark_carried(items, rendering.secrets)
        return list(items), results
