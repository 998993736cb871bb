"""Render what a path leads to, and find a resource there or say why it is not."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.suggestion import nearest
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import RenderedCluster
from krm.gitops.discovery.entry_points import EntryPoint
from krm.gitops.discovery.layout import render_all
from krm.model.items.results import Result
from krm.model.masking.notes import note_resources
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import is_inside
from krm.orchestrator.run.pipeline import Observer
from krm.review.explain.resource_names import qualified_name, resources_called, suggest_name
from krm.review.styles import counted

_MOST_LISTED = 10
Rendered = Sequence[tuple[EntryPoint, RenderedCluster]]


class Match(NamedTuple):
    resource: Resource
    unit: Unit
    entry: EntryPoint
    cluster: RenderedCluster


class NotFoundError(Exception):
    """No unit renders the resource. `results` say so, after any failures that may be the reason."""

    def __init__(self, results: list[Result]) -> None:
        self.results = results


def find_matches(repository: Repository, path: str, wanted: str, observer: Observer) -> list[Match]:
    """Return the resource under each entry point. An undeployed one counts only if it is the only match."""
    rendered, name = _render(repository, path, observer)
    found = []
    for entry, cluster in rendered:
        note_resources(cluster.resources)
        units = [unit for unit in _units_under(cluster, name) if _is_in_focus(unit, entry)]
        owners = {each: unit for unit in units for each in unit.resources or ()}
        matches = [
            Match(each, owners[each], entry, cluster) for each in resources_called(list(owners), wanted)
        ]
        if len(matches) > 1:
            raise _ambiguity(matches, wanted)
        found += matches
    if not found:
        raise _absence(rendered, wanted)
    found = [each for each in found if each.entry.is_deployed] or found
    if len(found) > _MOST_LISTED:
        paths = ", ".join(each.entry.name for each in found[:_MOST_LISTED])
        message = f"{wanted} is rendered in {len(found)} places"
        raise InputError("explain-resource", message, help=f"name one, such as {paths}")
    return found


def lineage(unit: Unit | None) -> Iterator[Unit]:
    """Yield a unit, its parent, and so on."""
    while unit:
        yield unit
        unit = unit.parent


def _render(repository: Repository, path: str, observer: Observer) -> tuple[Rendered, str]:
    """Return all that is rendered, and the name of a unit that is still to be picked from it."""
    name = repository.options.name
    try:
        return render_all(repository, path, observer), name
    except InputError:
        if not name:
            raise
        # The unit may be one that no file holds, such as a generated one.
        options = repository.options
        repository.options = options.replace(name="")
        rendered = render_all(repository, path, observer)
        repository.options = options
        if not any(_units_under(cluster, name) for _, cluster in rendered):
            raise
        return rendered, name


def _units_under(cluster: RenderedCluster, name: str) -> list[Unit]:
    """Return the units of this name with all below them, or all units if there is no name."""
    return [
        unit
        for unit in cluster.units
        if not name or any(name in (each.key.name, each.key.full_name) for each in lineage(unit))
    ]


def _is_in_focus(unit: Unit, entry: EntryPoint) -> bool:
    """Return whether a unit, or one above it, is declared in the part of the cluster that the user named."""
    sources = (each.declaration.at.source for each in lineage(unit))
    files = (os.path.realpath(source.name) for source in sources if source)
    return not entry.focus or any(is_inside(file, top) for file in files for top in entry.focus)


def _ambiguity(matches: list[Match], wanted: str) -> InputError:
    rivals = [each.resource for each in matches]
    choices = list(dict.fromkeys(qualified_name(each, rivals) for each in rivals))
    help = f"choose one: {', '.join(choices[:_MOST_LISTED])}"
    if len(choices) == 1:
        units = ", ".join(each.unit.key.full_name for each in matches[:_MOST_LISTED])
        help = f"choose with --name: {units}"
    return InputError("explain-resource", f"{wanted} could be any of {len(matches)} resources", help=help)


def _absence(rendered: Rendered, wanted: str) -> NotFoundError:
    units = [unit for _, cluster in rendered for unit in cluster.units]
    errors = [result for unit in units for result in unit.results if result.severity == "error"]
    if errors and not any(unit.resources for unit in units):
        return NotFoundError(errors)
    unseen: dict[tuple[str, str], list[str]] = {}
    for unit in units:
        if unit.unknown:
            unseen.setdefault((unit.renderer.noun, unit.unknown), []).append(unit.key.name)
    helps = [suggest_name([each for unit in units for each in unit.resources or ()], wanted)]
    for (noun, reason), names in list(unseen.items())[:_MOST_LISTED]:
        likeliest = nearest(wanted.rpartition("/")[2], names, cutoff=0) or names[0]
        which = (
            f"the {noun} {likeliest}"
            if len(set(names)) == 1
            else f"one of {counted(len(set(names)), noun)}, such as {likeliest}"
        )
        helps.append(f"it may come from {which}: {reason}")
    missing = Result(
        "error", "explain-resource", f"the output has no {wanted}", help="\n".join(filter(None, helps))
    )
    return NotFoundError([*errors, missing])
