"""Validate a declaration as it is written, for when nothing has rendered it."""

from typing import NamedTuple

from krm.base.errors import InputError, NotText
from krm.gitops.core.repository import Repository
from krm.gitops.discovery.deployers import deployer_of, deployers
from krm.model.items.results import Result
from krm.model.resources.resource import Resource


class Validated(NamedTuple):
    noun: str
    results: list[Result]


def validate_unrendered(declaration: Resource, repository: Repository) -> Validated | None:
    deployer = deployer_of(declaration)
    results = deployer.validate_as_written(declaration, repository) if deployer else None
    return Validated(deployer.noun, results) if deployer and results is not None else None


def is_broken_declaration(error: InputError) -> bool:
    """Return whether the error is a typo in the YAML of a file that is known to declare a cluster's unit."""
    text = error.at.source.data.decode(errors="replace") if error.at and error.at.source else ""
    tools = (each for each in deployers() if each.has_clusters)
    return not isinstance(error, NotText) and any(each.is_mentioned_in(text) for each in tools)
