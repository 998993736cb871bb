"""Render what `krm diff` and `krm explain` are pointed at: a kustomization, or Flux Kustomizations."""

import os
from typing import NamedTuple

from krm.gitops.flux import render as flux
from krm.gitops.flux.options import FluxOptions
from krm.gitops.flux.secrecy import secret_texts
from krm.gitops.flux.kustomization.spec import FLUX_SYSTEM
from krm.items.results import Result
from krm.kyaml.model.errors import InputError
from krm.orchestrator.load.loader import Loader, kustomization_names
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.plan.plan import Step
from krm.orchestrator.plan.planner import plan_build
from krm.orchestrator.run.pipeline import Observer
from krm.orchestrator.run.running import run_plan
from krm.resources.resource import Resource
from krm.review.check.flux_layout import (
    Pointer,
    is_bootstrapped,
    is_in_clusters,
    own_sources,
    pointers_in,
    repository_root,
    rooted,
)
from krm.review.check.outcomes import require_printable
from krm.review.secrets import Secrets
from krm.sdk import ResourceList


class Rendered(NamedTuple):
    resources: list[Resource]
    results: list[Result]

    @property
    def errors(self) -> list[Result]:
        return [result for result in self.results if result.severity == "error"]


class Target(NamedTuple):
    path: str
    options: BuildOptions
    flux_options: FluxOptions
    is_flux: bool = False
    """Set by `settled`."""

    @property
    def source(self) -> str:
        return self.flux_options.source or repository_root(self.path, _pointers(self.path))

    def with_source(self, root: str) -> "Target":
        return self._replace(flux_options=self.flux_options.replace(source=root))

    def could_start_at(self, root: str) -> bool:
        """Whether the paths of its Flux Kustomizations make as much sense there as from its source."""
        pointers = _pointers(self.path)
        there, usual = (sum(each.leads_into(top) for each in pointers) for top in (root, self.source))
        return there >= max(usual, 1)

    def render(self, secrets: Secrets, *observers: Observer) -> Rendered:
        """Failures are among the results."""
        observer = _Observers(secrets, *observers)
        try:
            rendered = self._flux(observer, secrets) if self.is_flux else self._kustomization(observer)
            require_printable(rendered.resources)
        except InputError as error:
            return Rendered([], [Result.from_error(error)])
        return rendered

    def _kustomization(self, observer: Observer) -> Rendered:
        with Loader(self.options) as loader:
            items = run_plan(plan_build(loader, loader.top_directory(self.path)), self.options, observer)
        return Rendered(list(items), items.results)

    def _flux(self, observer: Observer, secrets: Secrets) -> Rendered:
        is_recursive = self.flux_options.recursive or not self.flux_options.name
        cluster = flux.render(self.path, self.flux_options.replace(recursive=is_recursive), observer)
        for rendering in cluster.renderings:
            secrets.add_copied(secret_texts(rendering.kustomization, rendering.secrets))
            for resource in rendering.resources or ():
                secrets.add_substituted(resource, rendering.secrets)
        resources = [resource for rendering in cluster.renderings for resource in rendering.resources or ()]
        return Rendered(resources, cluster.results)


def settled(*targets: Target) -> list[Target]:
    """Decide whether Flux renders them, and from which sources. Sides to compare must agree on both."""
    if not any(map(_needs_flux, targets)):
        return list(targets)
    own = {source for each in targets for source in own_sources(_pointers(each.path), each.source)}
    return [
        each._replace(flux_options=rooted(each.flux_options, each.source, own), is_flux=True)
        for each in targets
    ]


def _needs_flux(target: Target) -> bool:
    path = target.path
    if target.flux_options.recursive or target.flux_options.name or os.path.isfile(path):
        return True
    could_be_cluster = is_in_clusters(os.path.abspath(path)) or not kustomization_names(path)
    return is_bootstrapped(path) or (could_be_cluster and bool(pointers_in(path)))


def _pointers(path: str) -> list[Pointer]:
    return pointers_in(f"{path}/{FLUX_SYSTEM}") + pointers_in(path)


class _Observers:
    def __init__(self, *observers: Observer) -> None:
        self._observers = observers

    def loaded(self, resources: list[Resource]) -> None:
        for observer in self._observers:
            observer.loaded(resources)

    def ran(self, step: Step, items: ResourceList) -> None:
        for observer in self._observers:
            observer.ran(step, items)
