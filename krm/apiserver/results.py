"""Turn the validator's verdicts into results, for the `validate` function and the commands that run it."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from krm.apiserver.problems import DEPRECATED, NO_SCHEMA, Problem
from krm.apiserver.validator import Validator
from krm.base.errors import InputError
from krm.base.source import format_path, keys_in
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema

_LONGEST_PATH_SHOWN = 200


class Validation(NamedTuple):
    results: list[Result]
    validated: int
    """How many objects were held against a schema."""
    without_schema: Counter[str]
    """How many were not, by `apiVersion Kind`."""


def schemas_for(resources: Iterable[Resource], told: Iterable[Schema]) -> list[Schema]:
    """Return a validator's sources: the CRDs among the resources, and then what builds were `told`.

    A build's own schema has each CRD as it was read, before any patch.
    """
    deployed = Schema()
    deployed.add_crds(resources)
    return [deployed, *told]


def validate_resources(resources: Iterable[Resource], validator: Validator) -> Validation:
    """Return what the API server would say. Each result is placed in the file that its resource came from."""
    results = [_newer_version(validator)] if validator.is_newer else []
    validated = 0
    without_schema: Counter[str] = Counter()
    for resource in resources:
        if resource.is_local_config:
            continue
        try:
            problems, has_schema = validator.validate(resource)
        except InputError as error:  # a catalog cannot be read
            problems, has_schema = [], False
            results.append(Result.from_error(error)._replace(cause=error.message))
        results += (_as_result(problem, resource) for problem in problems)
        if has_schema:
            validated += 1
            continue
        kind = f"{resource.api_version} {resource.kind}"
        if kind not in without_schema:
            results.append(_no_schema(kind, resource))
        without_schema[kind] += 1
    return Validation(results, validated, without_schema)


def _newer_version(validator: Validator) -> Result:
    version, release = validator.version, validator.release
    message = f"there are no schemas for Kubernetes {version} yet, so those of {release} are used"
    at = getattr(version, "at", None)
    return Result("warning", "kube-version-newer", message, at, "a newer krm may have them", cause=version)


def _as_result(problem: Problem, resource: Resource) -> Result:
    field = format_path(problem.path)
    if len(field) > _LONGEST_PATH_SHOWN:
        field = f"{field[:_LONGEST_PATH_SHOWN]}..."
    message = f"{resource}: {field} {problem.message}" if field else f"{resource} {problem.message}"
    at = resource.place_of(problem.path)
    fields = problem.path, tuple(problem.related)
    result = Result(problem.severity, problem.code, message, at, problem.help, resource, *fields)
    if not (problem.assumption or problem.code == DEPRECATED):
        return result
    # An outdated schema, a gate that is on, or an old API is one cause for every object that has the field.
    cause = " ".join((resource.kind, *keys_in(problem.path), problem.message))
    return result._replace(cause=cause, is_suspicion=problem.code == DEPRECATED)


def _no_schema(kind: str, resource: Resource) -> Result:
    message = f"there is no schema for {kind}, so only the metadata of such objects is validated"
    help = "run `krm schemas pull`, or pass its CRD with --crds"
    return Result("info", NO_SCHEMA, message, resource.place_of(("kind",)), help, resource)
