"""Render what `krm diff` and `krm explain` are pointed at: a kustomization, or Flux Kustomizations."""

import os
from typing import NamedTuple

from krm.build.loader import Loader, kustomization_names
from krm.build.options import BuildOptions
from krm.build.pipeline import Observer
from krm.build.plan import Step
from krm.build.planner import plan_build
from krm.build.running import run_plan
from krm.flux import render as flux
from krm.flux.options import FluxOptions
from krm.flux.secrecy import secret_texts
from krm.flux.spec import FLUX_SYSTEM
from krm.kyaml.errors import InputError
from krm.kyaml.resource import Resource
from krm.review.flux_layout import is_bootstrapped, pointers_in, repository_root
from krm.review.outcomes import require_printable
from krm.review.secrets import Secrets
from krm.sdk import ResourceList
from krm.sdk.results import Result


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

    @property
    def needs_flux(self) -> bool:
        if self.flux_options.recursive or self.flux_options.name or os.path.isfile(self.path):
            return True
        return is_bootstrapped(self.path) or (
            not kustomization_names(self.path) and bool(pointers_in(self.path))
        )

    @property
    def source(self) -> str:
        pointers = pointers_in(f"{self.path}/{FLUX_SYSTEM}") + pointers_in(self.path)
        return self.flux_options.source or repository_root(self.path, pointers)

    def render(self, as_flux: bool, secrets: Secrets, *observers: Observer) -> Rendered:
        """Failures are among the results."""
        observer = _Observers(secrets, *observers)
        try:
            rendered = self._flux(observer, secrets) if as_flux else self._kustomization(observer)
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
        cluster = flux.render(
            self.path, self.flux_options.replace(source=self.source, recursive=is_recursive), observer
        )
        for rendering in cluster.renderings:
            secrets.add_copied(secret_texts(rendering.kustomization, rendering.secrets))
            for resource in rendering.resources or ():
                secrets.add_substituted(secret_texts(resource, rendering.secrets))
        resources = [resource for rendering in cluster.renderings for resource in rendering.resources or ()]
        return Rendered(resources, cluster.results)


class _Observers:
    def __init__(self, *observers: Observer) -> None:
        self._observers = observers

    def loaded(self, resources: list[Resource]) -> None:
        for observer in self._observers:
            observer.loaded(resources)

    def ran(self, step: Step, items: ResourceList) -> None:
        for observer in self._observers:
            observer.ran(step, items)
