"""Turn a tree of kustomizations into a plan.

What only some kustomizations need is imported where it is used, since imports are most of a small build.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from krm.base import limits
from krm.base.errors import HelmDisabled, InputError, RemoteDisabled
from krm.base.source import Source, is_inline
from krm.model.items.results import Result, silenced_codes
from krm.model.schema.field_tables import FieldTables
from krm.model.typed.model import NO_TEXT, Text
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.load.notices import notices
from krm.orchestrator.load.paths import Directory, Origin, display, is_inside
from krm.orchestrator.load.preloading import preload
from krm.orchestrator.load.schemas import SchemaCollector
from krm.orchestrator.operations import Author, Layer, Load, Plan, Role, Step
from krm.orchestrator.plan.final_steps import finishing_steps, resolving_steps
from krm.orchestrator.plan.steps import StepMaker
from krm.orchestrator.plan.tables import configured_tables, merged_tables
from krm.orchestrator.plan.transformer_steps import transformer_steps
from krm.orchestrator.run.pipeline import Pipeline


class TopKustomization(NamedTuple):
    """A kustomization that a controller made, to build in place of the folder's own."""

    kustomization: Kustomization
    file_name: str
    imposed_namespace: bool = False
    """Its `namespace` comes from outside the folder, as Flux's `targetNamespace` does."""


def plan_build(loader: Loader, directory: Directory, given: TopKustomization | None = None) -> Plan:
    """Return the plan for the folder's kustomization, or for the one given in its place."""
    kustomization, file_name, imposed_namespace = given or (*loader.kustomization(directory, None), False)
    preload(loader, directory, kustomization)
    planner = _Planner(loader, directory, kustomization, imposed_namespace)
    top = Layer(directory)
    planner.add_kustomization(top, directory, kustomization, file_name, in_component=False)
    make = StepMaker(loader, directory, file_name)
    schema = planner.schemas.schema
    planner.results += (Result.from_error(conflict, "warning") for conflict in schema.conflicts)
    resolving = resolving_steps(make, kustomization, top)
    return Plan(
        top, resolving, finishing_steps(make, kustomization), schema, planner.build_metadata, planner.results
    )


class _Planner:
    def __init__(
        self, loader: Loader, directory: Directory, top: Kustomization, imposed_namespace: bool
    ) -> None:
        self.loader = loader
        self.imposed_namespace = imposed_namespace
        self.top = top
        self.build_metadata = frozenset(top.build_metadata)
        self.schemas = SchemaCollector(loader, directory)
        self.results: list[Result] = []
        self.bases: dict[tuple[str, Origin | None, str], Layer] = {}
        self.chain: list[str] = []  # the folders being planned, outermost first
        self.helm_namespace = NO_TEXT  # the nearest `namespace` on that chain

    def add_kustomization(
        self, layer: Layer, directory: Directory, k: Kustomization, file_name: str, in_component: bool
    ) -> None:
        k.require_buildable()
        self.chain.append(directory.path)
        outer_namespace, self.helm_namespace = self.helm_namespace, k.namespace or self.helm_namespace
        make = StepMaker(self.loader, directory, file_name, "transformerAnnotations" in self.build_metadata)
        silenced = silenced_codes(k.metadata.annotations)
        in_component |= k.is_component

        def add(steps: Iterable[Step]) -> None:
            for step in steps:
                step.in_component, step.silenced = in_component, silenced
                layer.operations.append(step)

        self.schemas.add_openapi(directory, k)
        # The replacements of a base may need what is out of reach, so such a base is left out as a whole.
        may_omit = self.loader.options.local_part and (len(self.chain) == 1 or not k.copies_values)
        within_reach = self.omitting if may_omit else nullcontext
        for entry in (*k.resources, *k.bases):
            with within_reach():
                self.add_resource(layer, directory, entry, silenced)
        tables = self.add_tables(layer, directory, k)
        if k.config_map_generator or k.secret_generator:
            from krm.orchestrator.plan.generator_steps import generator_steps

            add(generator_steps(make, k))
        if k.helm_charts or k.helm_chart_inflation_generator:
            from krm.orchestrator.plan.helm_steps import helm_steps

            with within_reach():
                add(helm_steps(make, k, self.helm_namespace, self.results))
        add(self.plugin_steps(make, k.generators, "generator"))
        for entry in k.components:
            self.add_component(layer, directory, entry)
        imposed_namespace = self.imposed_namespace and len(self.chain) == 1
        add(transformer_steps(make, k, layer.tables or tables, imposed_namespace))
        transformers = list(self.plugin_steps(make, k.transformers, "transformer"))
        add(transformers)
        if self.loader.options.runs_validators:
            add(self.plugin_steps(make, k.validators, "validator"))
        if k.vars:
            layer.add_vars(k.vars)
            bind = make.builtin("vars", "VarTransformer", k.at.child("vars"), vars=k.vars, phase="bind")
            add([bind.uncredited()])
        self.schemas.builtin_is_loaded |= bool(k.patches or k.patches_strategic_merge)
        self.report(notices(k, is_top=len(self.chain) == 1), silenced)
        if k is not self.top and (k.sort_options or k.build_metadata):
            from krm.orchestrator.plan.ignored_options import ignored_top_options

            self.report(ignored_top_options(k, self.top), silenced)
        if "generator_options" in vars(k):
            from krm.orchestrator.plan.ignored_options import ignored_generator_options

            self.report(ignored_generator_options(k, layer), silenced)
        if k.configurations or k.transformers or any(entry.fields for entry in k.labels):
            from krm.orchestrator.plan.ignored_field_specs import ignored_field_specs

            files = [self.loader.file(directory, entry) for entry in k.configurations]
            self.report(ignored_field_specs(k, tables, files, transformers), silenced)
        self.helm_namespace = outer_namespace
        self.chain.pop()

    @contextmanager
    def omitting(self) -> Iterator[None]:
        """Go on without the entry that is being planned, if it needs a URL or helm that is not enabled."""
        depth, helm_namespace = len(self.chain), self.helm_namespace
        try:
            yield
        except (RemoteDisabled, HelmDisabled):
            self.chain[depth:], self.helm_namespace = [], helm_namespace

    def report(self, results: Iterable[Result], silenced: Collection[str]) -> None:
        self.results += (each._replace(silenced=tuple(silenced)) for each in results)

    def add_resource(
        self, layer: Layer, directory: Directory, entry: Text, silenced: Collection[str] = ()
    ) -> None:
        found = self.loader.entry(directory, entry)
        if isinstance(found, Source):
            manifests = self.loader.manifests(found).use()
            if manifests.dropped:
                from krm.sdk.common.dropped import dropped_warning

                self.report((dropped_warning(each, each.at) for each in manifests.dropped), silenced)
            self.schemas.add_resources(manifests.resources)
            layer.operations.append(Load(manifests, entry.at, self.loader.origin(directory, entry)))
            return
        base = self.base(found, entry)
        layer.include(base, entry.at)
        layer.tables = merged_tables(layer.tables, base.tables)

    def base(self, directory: Directory, entry: Text) -> Layer:
        helm_namespace = self.helm_namespace if self.loader.options.enable_helm else ""
        key = directory.path, directory.origin if self.build_metadata else None, helm_namespace
        if key in self.bases:
            self.require_no_cycle(directory, entry, self.bases[key].depth)
            self.bases[key].mark_shared()
            return self.bases[key]
        self.require_no_cycle(directory, entry)
        kustomization, file_name = self.loader.kustomization(directory, entry.at)
        if kustomization.is_component:
            raise InputError(
                "kustomization-kind", f'"{entry}" is a Component', entry.at, "list it under components:"
            )
        layer = Layer(directory)
        self.add_kustomization(layer, directory, kustomization, file_name, in_component=False)
        self.bases[key] = layer
        return layer

    def add_component(self, layer: Layer, parent: Directory, entry: Text) -> None:
        directory = self.loader.entry(parent, entry)
        if isinstance(directory, Source):
            raise InputError("kustomization-kind", f'"{entry}" is a file; a component is a folder', entry.at)
        self.require_no_cycle(directory, entry)
        kustomization, file_name = self.loader.kustomization(directory, entry.at)
        if not kustomization.is_component:
            help = 'list it under resources:, or give it "kind: Component"'
            raise InputError("kustomization-kind", f'"{entry}" is not a Component', entry.at, help)
        layer.count_component(entry.at)
        self.add_kustomization(layer, directory, kustomization, file_name, in_component=True)
        layer.tables = merged_tables(None, layer.tables)

    def require_no_cycle(self, directory: Directory, entry: Text, depth: int = 1) -> None:
        if len(self.chain) + depth > limits.BASE_DEPTH:
            raise InputError(
                "limit-exceeded", f"bases are nested more than {limits.BASE_DEPTH} deep", entry.at
            )
        for index, outer in enumerate(self.chain):
            if outer.startswith(directory.path) and is_inside(outer, directory.path):
                chain = " -> ".join(map(display, [*self.chain[index:], directory.path]))
                help = "" if outer == directory.path else "a base must not contain a folder that uses it"
                raise InputError("kustomization-cycle", f"a cycle: {chain}", entry.at, help)

    def add_tables(self, layer: Layer, directory: Directory, k: Kustomization) -> FieldTables:
        own = configured_tables(self.loader.file(directory, entry) for entry in k.configurations)
        tables = merged_tables(layer.tables, own)
        for entry in k.crds:
            tables = merged_tables(tables, self.schemas.add_crds_entry(directory, entry))
        layer.tables = tables
        return tables

    def plugin_steps(self, make: StepMaker, entries: Iterable[Text], role: Role) -> Iterator[Step]:
        """Yield a step for each config, inline ones first. A folder of configs is built like a base."""
        if not entries:
            return
        from krm.orchestrator.plan.plugin_steps import plugin_step
        from krm.orchestrator.run.provenance import take_origin
        from krm.sdk.common.schema_hints import add_schema_hints

        configs = Layer(make.directory)
        for entry in sorted(filter(None, entries), key=lambda entry: not is_inline(entry)):
            if is_inline(entry):
                manifests = self.loader.manifests(Source.embedded(entry, entry.at))
                configs.operations.append(Load(manifests, entry.at, make.origin))
            else:
                self.add_resource(configs, make.directory, entry)
        configs.mark_shared()
        pipeline = Pipeline(self.schemas.schema, self.results, stamps_origin=bool(self.build_metadata))
        for config in pipeline.run_layer(configs):
            origin = take_origin(config) or make.origin
            step = plugin_step(make, config, role, self.results)
            add_schema_hints(self.schemas.schema, step.config)
            step.author = Author(origin, config.api_version, config.kind, config.name, config.namespace)
            yield step
