"""Run the validator functions on what a walk has rendered, and tell them what only the walk knows."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import krm_functions
from krm.base.errors import InputError
from krm.base.forks import ahead
from krm.base.source import Source
from krm.gitops.core.bootstrap_steps import bootstrapped_namespaces
from krm.gitops.core.check_kinds import Check
from krm.gitops.core.expected_objects import added_targets, expected_objects
from krm.gitops.core.outer_values import InlinedValues
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.team_rules import TeamRules
from krm.gitops.core.unbuilt_objects import written_in_unbuilt_units
from krm.gitops.core.units import Context, Unit
from krm.kyaml.nodes import dig, text_at
from krm.model.cluster.keys import Key
from krm.model.cluster.view import UnitEntry
from krm.model.items.rendered_list import RenderedList
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.annotation_names import SILENCE
from krm.model.resources.derived import freeze
from krm.model.resources.resource import Resource
from krm.model.typed.model import Text


def check_together(
    units: Sequence[Unit],
    objects: ClusterObjects,
    checks: Collection[Check],
    before: Sequence[Unit],
    *,
    has_every_unit: bool,
) -> list[Result]:
    """Return the faults that only show across objects. Each destination is checked on its own."""
    if not units:
        return []
    context = units[0].renderer.context
    is_complete = context.is_whole_cluster or has_every_unit
    renderers = dict.fromkeys(unit.renderer for unit in units)
    existing = [*context.settings.existing, *map(str, context.settings.given_objects)]
    existing += (str(Key.of(each)) for each in context.applied_with_roots if each not in context.roots)
    existing += (f"Namespace/{unit.key.namespace}" for unit in units if not unit.parent)
    existing += (str(key) for renderer in renderers for key in renderer.existing_objects(units, objects))
    results: list[Result] = []
    values = InlinedValues(units)
    for destination in dict.fromkeys(["", *(unit.destination for unit in units)]):
        own = [unit for unit in units if unit.destination == destination]
        resources, entries = _items_and_units(own, () if destination else _roots(context, units))
        inlined, their_entries = values.put_into(resources, own, entries)
        freeze(resources)  # many checks read the same parts of an object
        # Of another cluster, the walk knows only what this one sends there.
        facts = {"units": entries, "existing": existing, "complete": is_complete and not destination}
        earlier = [unit for unit in before if unit.destination == destination]
        run = partial(
            _run_checks,
            context,
            facts=facts,
            reference_fields=partial(_reference_fields, context, own, earlier),
        )
        first = {"references"}.intersection(checks)
        run_first = partial(run, inlined, first, facts=facts | {"units": their_entries})
        with ahead(run_first, len(inlined) * len(first), with_sources(inlined)) as found:
            found_later = run(resources, {*checks} - first)
            results += found() + found_later
    results = list(filter(None, map(values.placed, results)))
    reported = {each.cause for each in results if each.severity != "info"}
    # What the base rendered is no object of an unbuilt unit.
    had = {str(Key.of(each)) for unit in (before if reported else ()) for each in unit.resources or ()}
    made = set(written_in_unbuilt_units(reported - had, units))
    if any(cause.startswith("Namespace/") for cause in reported):  # only then is the bootstrap read
        made.update(map(str, bootstrapped_namespaces(context.repository)))
    results = [adjust_severity(each, "expected") if each.cause in made else each for each in results]
    results += [each for renderer in renderers for each in renderer.check_walk(units, objects, reported)]
    return from_their_units(results, units)


def _run_checks(
    context: Context,
    resources: list[Resource],
    checks: Collection[str],
    facts: dict[str, Any],
    reference_fields: Callable[[], dict[str, Any]],
) -> list[Result]:
    items = RenderedList(resources, [])
    try:
        if "references" in checks:
            krm_functions.run_step("check-references", items, **facts, **reference_fields())
        if "ownership" in checks:
            krm_functions.run_step("check-ownership", items, **facts)
        if "admission" in checks:
            version, policies = context.settings.kube_version, _team_rules(context).policies
            krm_functions.run_step("check-admission", items, **facts, kube_version=version, policies=policies)
        if "validators" in checks:
            items.results += _team_rules(context).validate(list(items), facts)
    except InputError as error:
        items.results.append(Result.from_error(error))
    return items.results


def with_sources(resources: Iterable[Resource]) -> Iterator[object]:
    """Yield what the results of a forked process must refer to, and not copy."""
    return (one for each in resources for one in (each, each.at.source))


def from_their_units(results: list[Result], units: Sequence[Unit]) -> list[Result]:
    """Return the results, each with the codes that the unit which renders its object silences."""
    silencing = (unit for unit in units if SILENCE in unit.declaration.annotations)
    annotations = {each: unit.declaration.annotations for unit in silencing for each in unit.resources or ()}
    return [
        each.silenced_by(annotations[each.resource]) if each.resource in annotations else each
        for each in results
    ]


def _reference_fields(context: Context, units: Sequence[Unit], before: Sequence[Unit]) -> dict[str, Any]:
    kinds = {each.kind for unit in units for each in unit.resources or ()}
    files = _marked_files(context, units) if "ImageUpdateAutomation" in kinds else {}
    fields = context.repository.config.references
    return {
        "references": fields,
        "expected": sorted(map(str, expected_objects(before, units, fields))),
        "added": sorted(map(str, added_targets(before, units, fields))),
        "pathless": list(_pathless_automations(units)) if "ImageUpdateAutomation" in kinds else [],
        "files": list(map(Text, files)),
        "inlined": files,
    }


def _team_rules(context: Context) -> TeamRules:
    return context.repository.shared(TeamRules, lambda: TeamRules(context.repository))


def _roots(context: Context, units: Sequence[Unit]) -> list[Resource]:
    """Return the declarations that the walk began with, also those whose key another unit has taken."""
    rendered = {unit.key: unit.declaration for unit in units if not unit.parent}
    return [rendered.pop(Key.of(root), root) for root in context.roots]


def _items_and_units(
    units: Sequence[Unit], roots: Sequence[Resource]
) -> tuple[list[Resource], list[UnitEntry]]:
    """Return the objects of the units, followed by the declarations that none of the units renders."""
    resources: list[Resource] = []
    ranges = []
    for unit in units:
        ranges.append(range(len(resources), len(resources) + len(unit.resources or ())))
        resources += unit.resources or ()
    positions = {resource: index for index, resource in enumerate(resources)}
    for declaration in (*(unit.declaration for unit in units), *roots):
        if declaration.at.source and positions.setdefault(declaration, len(resources)) == len(resources):
            resources.append(declaration)
    return resources, [
        UnitEntry(
            title=str(unit),
            kind=unit.declaration.kind if unit.renderer.is_controller else "",
            declaration=positions.get(unit.declaration),
            items=indexes,
            out_of_sight=not unit.is_complete,
            variables=unit.shared_variables,
            unknown_variables=unit.unknown_variables,
        )
        for unit, indexes in zip(units, ranges, strict=True)
    ]


def _marked_files(context: Context, units: Sequence[Unit]) -> dict[str, Source]:
    """Return the files with `$imagepolicy` markers, since no function sees patches and kustomizations."""
    loader = context.repository.loader(context.options.build)
    files = {}
    for path in sorted({path for unit in units for path in unit.inputs if path.endswith((".yaml", ".yml"))}):
        with suppress(InputError), loader.recording(set()):  # a file may have been looked for in vain
            if b"$imagepolicy" in (source := loader.read(path)).data:
                files[source.name] = source
    return files


def _pathless_automations(units: Sequence[Unit]) -> Iterator[str]:
    """Yield the ImageUpdateAutomations whose `update.path` their source lacks."""
    sure = (unit for unit in units if not unit.unseen.get("its source"))
    folders = {source.name: source.folder for unit in sure for source in unit.sources}
    objects = {Key.of(each): each for unit in units for each in unit.resources or ()}
    for key in (each for each in objects if each.kind == "ImageUpdateAutomation"):
        spec = objects[key].body.get("spec")
        namespace = text_at(spec, "sourceRef", "namespace") or key.namespace
        source = Key("GitRepository", namespace, text_at(spec, "sourceRef", "name"))
        built = dig(objects[source].body, "spec", "ref") if source in objects else None
        is_built = dig(spec, "git", "checkout", "ref") in (None, built)
        folder, path = folders.get(str(source)), text_at(spec, "update", "path")
        # As the controller does, keep ".." from leaving the source.
        if (
            folder
            and is_built
            and "$" not in path
            and not os.path.exists(folder + os.path.normpath(f"/{path}"))
        ):
            yield str(key)
