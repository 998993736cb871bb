"""Build a kustomization, or render a repository's clusters, from Python. See docs/python-api.md.

built = krm.api.build("overlays/prod")
names = [resource["metadata"]["name"] for resource in built.resources]
clusters = krm.api.render(".").clusters
"""

import os
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from krm.base import limits
from krm.base.errors import InputError
from krm.model.items.diagnostic import Diagnostic, to_diagnostics, to_error
from krm.model.items.results import Result
from krm.model.masking.notes import separate_notes
from krm.orchestrator import building
from krm.orchestrator.options import BuildOptions

if TYPE_CHECKING:
    from krm.gitops.core import units
    from krm.gitops.core.repository import Repository

__all__ = ["Build", "Cluster", "Diagnostic", "InputError", "Rendering", "Unit", "build", "render"]

_RESTRICTORS = ("LoadRestrictionsRootOnly", "LoadRestrictionsNone")
_one_build_at_a_time = threading.RLock()


class Build(NamedTuple):
    resources: list[dict[str, Any]]
    """Plain data, which `json.dumps` takes."""
    text: str
    """What `krm build` prints."""
    diagnostics: list[Diagnostic]
    """The warnings, and with `verbose` the notes too."""


class Unit(NamedTuple):
    """What a controller reconciles as one, such as a Flux Kustomization, a HelmRelease or an Application."""

    kind: str
    name: str
    """As `namespace/name`, or the folder of a plain kustomization."""
    resources: list[dict[str, Any]] | None
    """None if the unit was not rendered, which is not the same as rendering nothing."""
    out_of_sight: str
    """Why all or a part of the unit was not rendered. Empty if `resources` is all."""
    destination: str
    """The other cluster that the unit applies to, if any."""


class Cluster(NamedTuple):
    name: str
    """The path from the root of the repository."""
    units: list[Unit]

    @property
    def resources(self) -> list[dict[str, Any]]:
        return [resource for unit in self.units for resource in unit.resources or ()]

    @property
    def out_of_sight(self) -> list[Unit]:
        """The units of which `resources` lacks all or a part."""
        return [unit for unit in self.units if unit.out_of_sight]


class Rendering(NamedTuple):
    clusters: list[Cluster]
    """Each Flux cluster, each tree of Applications, and each kustomization that neither deploys."""


def build(
    path: str | os.PathLike[str] = ".",
    *,
    compat: bool = False,
    crds: Sequence[str | os.PathLike[str]] = (),
    load_restrictor: Literal["LoadRestrictionsRootOnly", "LoadRestrictionsNone"] = "LoadRestrictionsRootOnly",
    enable_helm: bool = False,
    helm_command: str = "helm",
    helm_api_versions: Sequence[str] = (),
    helm_kube_version: str = "",
    enable_alpha_plugins: bool = False,
    enable_exec: bool = False,
    no_remote_bases: bool = False,
    verbose: bool = False,
) -> Build:
    """Return the result of `krm build PATH`, or raise InputError. Each keyword is the flag of that name."""
    if load_restrictor not in _RESTRICTORS:
        raise ValueError(f"load_restrictor must be {' or '.join(_RESTRICTORS)}")
    if isinstance(crds, str) or isinstance(helm_api_versions, str):
        raise TypeError("crds and helm_api_versions take a list, not one string")
    options = BuildOptions(
        compat=compat,
        crds=tuple(os.fspath(each) for each in crds),
        root_only=load_restrictor == "LoadRestrictionsRootOnly",
        enable_helm=enable_helm,
        helm_command=helm_command,
        helm_api_versions=tuple(helm_api_versions),
        helm_kube_version=helm_kube_version,
        enable_alpha_plugins=enable_alpha_plugins,
        enable_exec=enable_exec,
        remote_bases=not no_remote_bases,
    )
    with _room_to_recurse(), separate_notes():
        try:
            items = building.build(os.fspath(path), options)
            text = building.format_resources(items)
        except InputError as error:
            failure = to_error(Result.from_error(error))
        else:
            return Build(
                [resource.to_dict() for resource in items], text, to_diagnostics(items.results, verbose)
            )
    raise failure  # out here, so that the unmasked error is not its context


def render(
    path: str | os.PathLike[str] = ".",
    *,
    enable_helm: bool = False,
    helm_command: str = "helm",
    enable_alpha_plugins: bool = False,
    enable_exec: bool = False,
    no_remote_bases: bool = False,
    kube_version: str = "",
    local_sources: Mapping[str, str] | None = None,
    vars_from: Sequence[str | os.PathLike[str]] = (),
) -> Rendering:
    """Return what `krm check PATH` renders, or raise InputError. Each keyword is the flag of that name."""
    from krm.gitops.core.options import RepositoryOptions
    from krm.gitops.discovery.roots import repository_around

    if isinstance(vars_from, str):
        raise TypeError("vars_from takes a list, not one string")
    flags = BuildOptions(
        enable_helm=enable_helm,
        helm_command=helm_command,
        enable_alpha_plugins=enable_alpha_plugins,
        enable_exec=enable_exec,
        remote_bases=not no_remote_bases,
    )
    options = RepositoryOptions(
        build=flags,
        keeps_unknown=True,
        kube_version=kube_version,
        local_sources=dict(local_sources or {}),
        vars_from=[os.fspath(each) for each in vars_from],
    )
    with _room_to_recurse(), separate_notes():
        try:
            with repository_around(os.fspath(path), options) as repository:
                return Rendering(list(_clusters(repository, os.fspath(path))))
        except InputError as error:
            failure = to_error(Result.from_error(error))
    raise failure


def _clusters(repository: "Repository", path: str) -> Iterator[Cluster]:
    from krm.gitops.discovery.coverage import Coverage
    from krm.gitops.discovery.entry_points import open_walk
    from krm.gitops.discovery.layout import Layout

    layout, coverage = Layout.at(repository, path), Coverage()
    layout.has_root_charts = False
    while entries := layout.next_entry_points(coverage):
        for entry in (each for each in entries if each.is_deployed):
            cluster = open_walk(repository, entry).run()
            coverage = Coverage.joined([coverage, Coverage.of(cluster)])
            yield Cluster(entry.name, list(map(_public_unit, cluster.units)))


def _public_unit(unit: "units.Unit") -> Unit:
    if error := next((each for each in unit.results if each.severity == "error"), None):
        raise InputError(error.code, error.message, error.at, error.help)
    resources = None if unit.resources is None else [each.to_dict() for each in unit.resources]
    reason = "" if unit.is_complete else unit.unknown or "it was not rendered"
    return Unit(unit.renderer.noun, unit.key.full_name, resources, reason, unit.destination)


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    """Raise the recursion limit for a while. It is one for all threads, hence the lock."""
    with _one_build_at_a_time:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + limits.RECURSION_FRAMES)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
