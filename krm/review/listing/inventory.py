"""Render a repository, and describe it as the data that `krm list --format json` prints."""

from functools import partial
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Unit
from krm.gitops.core.workers import Progress, run_jobs
from krm.gitops.discovery.coverage import Coverage
from krm.gitops.discovery.deployers import EntryPoint
from krm.gitops.discovery.entry_points import open_walk
from krm.gitops.discovery.layout import Layout
from krm.kyaml.nodes import Map
from krm.model.items.results import Result
from krm.model.masking.masks import mask_text
from krm.orchestrator.load.paths import display
from krm.review.images import images_in


class Inventory(NamedTuple):
    data: Map
    results: list[Result]
    """What is wrong with the paths and the settings. What is wrong with the units is for `krm check`."""


def take_inventory(repository: Repository, path: str, progress: Progress) -> Inventory:
    layout, coverage = Layout.at(repository, path), Coverage()
    described: list[tuple[EntryPoint, Map]] = []
    while entries := layout.next_entry_points(coverage):
        wave = run_jobs(partial(_describe_entry_point, repository), entries, progress, repository)
        described += ((entry, data) for entry, (data, _) in zip(entries, wave, strict=True))
        coverage = Coverage.joined([coverage, *(each for _, each in wave)])
    left_out = dict(layout.survey.left_out)
    left_out |= dict.fromkeys(layout.undeployed, "no cluster deploys it")
    left_out |= {entry.path: "no cluster deploys it" for entry, _ in described if not entry.is_deployed}
    left_out |= {
        file: error.message for file, error in layout.survey.unreadable.items() if file not in coverage.inputs
    }
    deployed = [(entry, data) for entry, data in described if entry.is_deployed]
    data = {
        "root": display(repository.root),
        "clusters": [data for entry, data in deployed if entry.role == "cluster"],
        "others": [data for entry, data in deployed if entry.role != "cluster"],
        "leftOut": [{"path": display(path), "reason": reason} for path, reason in sorted(left_out.items())],
    }
    repository.used_sources |= coverage.used_sources
    results = [*repository.results, *layout.survey.results]
    if not coverage.has_failure:
        results += repository.unused_sources(flags_only=repository.root not in layout.survey.tops)
    return Inventory(_masked(data), repository.apply_silence(results))


def _describe_entry_point(repository: Repository, entry: EntryPoint) -> tuple[Map, Coverage]:
    data: Map = {
        "path": display(entry.path),
        "reason": entry.reason,
        "sources": [],
        "units": [],
        "images": [],
    }
    try:
        cluster = open_walk(repository, entry).run()
    except InputError as error:
        failed = Coverage(unfinished=frozenset([entry.path]), has_failure=True)
        return data | {"error": Result.from_error(error).masked().message}, failed
    sources = {source.name: source for unit in cluster.units for source in unit.sources}
    data["sources"] = [
        {"name": name, "url": source.url, "folder": source.folder and display(source.folder)}
        for name, source in sorted(sources.items())
    ]
    data["units"] = list(map(_describe_unit, cluster.units))
    data["images"] = sorted({image for each in cluster.resources for _, image in images_in(each.body)})
    return data, Coverage.of(cluster)


def _describe_unit(unit: Unit) -> Map:
    error = next((result.masked().message for result in unit.results if result.severity == "error"), "")
    position = unit.declaration.at.position()
    return {
        "kind": unit.renderer.noun,
        "name": unit.key.full_name,
        "parent": str(unit.parent) if unit.parent else None,
        "file": position.file if position else None,
        "status": "failed" if error else "rendered" if unit.is_complete else "unknown",
        "reason": error or unit.unknown,
        "objects": None if unit.resources is None else len(unit.resources),
        "suspended": unit.is_suspended,
        "destination": unit.destination,
    }


def _masked(data: Any) -> Any:
    """Return a report made of JSON's types, with `mask_text` applied to each string value in it."""
    if isinstance(data, dict):
        return {key: _masked(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_masked(value) for value in data]
    return mask_text(data) if isinstance(data, str) else data
