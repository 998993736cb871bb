"""Judge a declaration as it is written, for when nothing has rendered it."""

from typing import NamedTuple

from krm.apiserver.flux.shape import GROUP, is_flux_kustomization
from krm.base.errors import InputError
from krm.gitops.core.repository import Repository
from krm.gitops.flux.kustomization.building import validate
from krm.gitops.flux.kustomization.renderer import KustomizationRenderer
from krm.model.items.results import Result
from krm.model.resources.resource import Resource


class Judged(NamedTuple):
    noun: str
    results: list[Result]


def judge_unrendered(declaration: Resource, repository: Repository) -> Judged | None:
    if not is_flux_kustomization(declaration):
        return None
    return Judged(KustomizationRenderer.noun, validate(declaration, repository.options, is_rendered=False))


def is_broken_flux_file(error: InputError) -> bool:
    """Return whether the error is a slip in the YAML of a file that is known to hold a Flux Kustomization."""
    source = error.at.source if error.at else None
    return error.code != "file-encoding" and source is not None and GROUP.encode() in source.data
