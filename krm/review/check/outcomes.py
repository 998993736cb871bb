"""Render from one entry point for `krm check`, and keep only what the report needs."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from krm.base.errors import InputError
from krm.gitops.core.out_of_reach import REASONS
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.entry_points import EntryPoint, open_walk
from krm.kyaml.nodes import to_json_data
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display, is_inside
from krm.review.check.components import ComponentUse
from krm.review.check.findings import Finding
from krm.review.check.misspelt_references import misspelt_references
from krm.review.check.report import Counts, UnitCount
from krm.review.validation.clusters import validate_cluster
from krm.review.validation.validating import traced

_ABOUT_A_NAME = ("namespace-missing", "reference-misspelt")


class Outcome(NamedTuple):
    entry: EntryPoint
    findings: list[Finding]
    coverage: Coverage
    counts: Counts
    components: ComponentUse


def outcome_of(repository: Repository, entry: EntryPoint) -> Outcome:
    components = ComponentUse()
    try:
        cluster = open_walk(repository, entry, components).run()
    except InputError as error:
        findings = findings_of([Result.from_error(error)], entry.path)
        return Outcome(
            entry,
            findings,
            Coverage(unfinished=frozenset([entry.path]), has_failure=True),
            Counts(),
            components,
        )
    units = [unit for unit in cluster.units if _is_in_focus(unit, entry)]
    validation = validate_cluster(cluster, repository, entry)
    across = _at_their_cause(cluster.check_together() + misspelt_references(cluster.units), repository, entry)
    across += validation.results
    if entry.role != "cluster":  # a part of a cluster cannot know the rest
        across = [_as_note(each) if each.code == "flux-dependency-missing" else each for each in across]
    counts = Counts(units={_origin(unit): _count(unit) for unit in units if unit.declaration.at.source})
    if entry.focus:
        subjects = {each for unit in units for each in (unit.declaration, *(unit.resources or ()))}
        across = [each for each in across if each.resource in subjects]
        inputs = frozenset(path for unit in units for path in (*unit.inputs, _file_of(unit)))
        coverage = Coverage(
            inputs, frozenset(f for unit in units if unit.resources is None for f in unit.folders)
        )
    else:
        counts.validated, counts.without_schema = validation.judged, validation.without_schema.total()
        coverage = Coverage.of(cluster)
    if gaps := _out_of_reach(units):  # these builds stopped midway, so they prove as little as failed ones
        coverage = coverage._replace(has_failure=True)
    results = [result for unit in units for result in _results_of(unit)] + across + gaps
    results = repository.apply_silence(_without_consequences(results))
    shown = entry.files[0] if len(entry.files) == 1 else entry.path
    return Outcome(entry, findings_of(results, shown), coverage, counts, components)


def _at_their_cause(results: list[Result], repository: Repository, entry: EntryPoint) -> list[Result]:
    """Return the results, with those about a name at the line that wrote it, which may be in a patch."""
    names = [each for each in results if each.code in _ABOUT_A_NAME]
    others = [each for each in results if each.code not in _ABOUT_A_NAME]
    return others + traced(names, lambda observer: open_walk(repository, entry, observer).run())


def _without_consequences(results: list[Result]) -> list[Result]:
    """Return the results, but not that a reference went stale within a field whose name is wrong."""
    unknown = {(each.resource, each.field) for each in results if each.code == "invalid-field"}
    return [
        each
        for each in results
        if each.code != "reference-stale"
        or unknown.isdisjoint((each.resource, each.field[:end]) for end in range(len(each.field) + 1))
    ]


def _is_in_focus(unit: Unit, entry: EntryPoint) -> bool:
    paths = [*unit.folders, _file_of(unit)] if entry.focus else []
    return not entry.focus or any(is_inside(path, top) for path in paths for top in entry.focus)


def _file_of(unit: Unit) -> str:
    source = unit.declaration.at.source
    return os.path.realpath(source.name) if source else ""


def _results_of(unit: Unit) -> list[Result]:
    # What lies in other repositories is not ours to check. The summary counts it.
    results = [_as_note(each) if unit.is_out_of_sight(each) else each for each in unit.results]
    try:
        require_printable(unit.resources or ())
    except InputError as error:
        results.append(Result.from_error(error))
    return results


def _out_of_reach(units: Iterable[Unit]) -> list[Result]:
    """Return a warning for each cause that stopped a build. It has no place, so a repository gets one."""
    codes = {each.code for unit in units for each in unit.results if unit.is_out_of_sight(each)}
    return [
        Result("warning", code, f"a build is not checked: {reason}", help="-v names each place")
        for code, reason in REASONS.items()
        if code in codes
    ]


def _as_note(result: Result) -> Result:
    return adjust_severity(result, "judged-elsewhere")


def _origin(unit: Unit) -> object:
    """Return what is the same for one declaration in every cluster that uses it."""
    at = unit.declaration.at
    is_generated = unit.parent is not None and unit.parent.declaration.kind.endswith("Set")
    return at.source and at.source.name, at.document, at.path, unit.key if is_generated else None


def _count(unit: Unit) -> UnitCount:
    return UnitCount(unit.renderer.noun, unit.unknown if unit.resources is None else "")


def require_printable(resources: Iterable[Resource]) -> None:
    """Refuse what printing would, at a fraction of its cost."""
    for resource in resources:
        to_json_data(resource.body)


def findings_of(results: Iterable[Result], build: str) -> list[Finding]:
    return [Finding.of(result)._replace(builds=(display(build),)) for result in results]
