"""Render from one starting point as Flux would, for `krm check`."""

import os
from typing import NamedTuple

from krm.gitops.flux.options import FluxOptions
from krm.gitops.flux.render import render
from krm.gitops.flux.kustomization.renderer import Rendering
from krm.gitops.flux.secrecy import scrubbed
from krm.gitops.flux.sources import UNMAPPED
from krm.items.results import Result
from krm.kyaml.model.errors import InputError
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.paths import display
from krm.orchestrator.plan.plan import Step
from krm.resources.resource import Resource
from krm.review.check.findings import Finding
from krm.review.check.flux_layout import Pointer
from krm.review.check.outcomes import findings_of, require_printable, validated
from krm.sdk import ResourceList


class Start(NamedTuple):
    path: str
    options: FluxOptions
    is_whole: bool
    """False for a kustomization that only some cluster elsewhere completes."""


class FluxOutcome(NamedTuple):
    findings: list[Finding]
    pointers: list[Pointer]
    files: set[str]
    """The manifests that were loaded."""
    built: set[str]
    """The folders that Flux Kustomizations have built."""
    failed: set[str]
    attempted: set[tuple[object, ...]]
    """The origins of the objects whose source is at hand."""


def flux_outcome(profile: str, start: Start) -> FluxOutcome:
    seen = _Seen()
    try:
        renderings, results = render(display(start.path), start.options, seen)
    except InputError as error:
        return FluxOutcome(
            findings_of([Result.from_error(error)], start.path), [], set(), set(), set(), set()
        )
    results = _revalidated(
        results, renderings, profile, is_rendered=start.is_whole and os.path.isdir(start.path)
    )
    built = {os.path.dirname(os.path.realpath(name)) for name in seen.kustomizations}
    failed: set[str] = set()
    unmapped = {id(each) for each in renderings for result in each.results if result.code == UNMAPPED}
    for rendering in renderings:
        try:
            require_printable(rendering.resources or ())
        except InputError as error:
            results.append(Result.from_error(error))
        if folder := id(rendering) not in unmapped and _folder_of(rendering, start.options):
            (failed if rendering.resources is None else built).add(folder)
    # Other repositories are not ours to check, and a part of a cluster cannot know the rest.
    expected = (UNMAPPED,) if start.is_whole else (UNMAPPED, "flux-dependency-missing")
    results = [result._replace(severity="info") if result.code in expected else result for result in results]
    pointers = [Pointer.of(each.kustomization) for each in renderings if each.kustomization.at.source]
    files = set(map(os.path.realpath, seen.manifests))
    attempted = {Pointer.of(each.kustomization).origin for each in renderings if id(each) not in unmapped}
    return FluxOutcome(findings_of(results, start.path), pointers, files, built, failed, attempted)


def _folder_of(rendering: Rendering, options: FluxOptions) -> str | None:
    """None if the object was too wrong to be read, or its path is one within an artifact."""
    pointer = Pointer.of(rendering.kustomization)
    if not rendering.spec.at.path or not pointer.source or pointer.source.kind == "ExternalArtifact":
        return None
    root = options.local_sources.get(str(pointer.source), options.source)
    return os.path.realpath(os.path.join(root, pointer.path))


def _revalidated(
    results: list[Result], renderings: list[Rendering], profile: str, is_rendered: bool
) -> list[Result]:
    """Rendering validates with the recommended profile. Put the chosen one in its place."""
    objects = [rendering.kustomization for rendering in renderings]
    usual = {(r.code, r.resource, r.field) for r in validated(objects, "recommended", rendered=True)}
    kept = [result for result in results if (result.code, result.resource, result.field) not in usual]
    for rendering in renderings:
        if rendering.kustomization.at.source:
            fresh = validated([rendering.kustomization], profile, rendered=is_rendered)
            kept += scrubbed(fresh, rendering.secrets)
    return kept


class _Seen:
    """An observer. Artifacts move files, so only the build can tell which ones it used."""

    def __init__(self) -> None:
        self.manifests: set[str] = set()
        self.kustomizations: set[str] = set()

    def loaded(self, resources: list[Resource]) -> None:
        self.manifests.update(resource.at.source.name for resource in resources if resource.at.source)

    def ran(self, step: Step, items: ResourceList) -> None:
        if (source := step.at.source) and os.path.basename(source.name) in FILE_NAMES:
            self.kustomizations.add(source.name)
