"""Run one build for `krm check`, and keep only what the report needs."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import krm_functions
from krm.declaration.config import decode_config
from krm.items.results import Result
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import to_json_data
from krm.kyaml.model.source import NOWHERE
from krm.orchestrator.load.loader import Directory, Loader
from krm.orchestrator.load.paths import display
from krm.orchestrator.plan.planner import plan_build
from krm.orchestrator.run.running import run_plan
from krm.resources.resource import Resource
from krm.review.check.components import ComponentUse
from krm.review.check.findings import Finding
from krm.review.check.flux_layout import Pointer
from krm.schema.flux.shape import is_flux_kustomization
from krm.sdk import ResourceList


class Outcome(NamedTuple):
    built: bool
    findings: list[Finding]
    newly_read: list[str]
    """The files that no earlier build with the same loader has read."""
    pointers: list[Pointer]
    components: ComponentUse


def build_outcome(loader: Loader, profile: str, folder: str) -> Outcome:
    known = len(loader.sources)
    results: list[Result] = []
    flux_objects = []
    components = ComponentUse()
    built = False
    try:
        plan = plan_build(loader, Directory(folder))
        results = plan.results
        items = run_plan(plan, loader.options, components)
        require_printable(items)
        flux_objects = list(filter(is_flux_kustomization, items))
        results += validated(flux_objects, profile, rendered=False)
        built = True
    except InputError as error:
        loader.censor(error)
        results.append(Result.from_error(error))
    newly_read = list(islice(reversed(loader.sources), len(loader.sources) - known))
    pointers = list(map(Pointer.of, flux_objects))
    return Outcome(built, findings_of(results, folder), newly_read, pointers, components)


def require_printable(resources: Iterable[Resource]) -> None:
    """Refuse what printing would, at a fraction of its cost."""
    for resource in resources:
        to_json_data(resource.body)


def validated(objects: Sequence[Resource], profile: str, *, rendered: bool) -> list[Result]:
    """What Flux's own CRD would accept is only a warning here."""
    if not objects:
        return []
    function = krm_functions.load("flux-validate")
    fields = {"profile": profile, "advisory": True, "rendered": rendered}
    items = ResourceList(objects)
    function(items, decode_config(function.config, fields, NOWHERE))
    return items.results


def findings_of(results: Iterable[Result], build: str) -> list[Finding]:
    return [Finding.of(result)._replace(builds=(display(build),)) for result in results]
