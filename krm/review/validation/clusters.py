"""Validate the objects that a cluster's units have rendered."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from operator import eq

from krm.apiserver.kubernetes.releases import minor_of
from krm.apiserver.results import Validation, schemas_for, validate_resources
from krm.apiserver.validator import Validator
from krm.base.codes import code_named
from krm.base.forks import ahead
from krm.base.source import last_key
from krm.gitops.core.applier import applier_of
from krm.gitops.core.cluster_checks import with_sources
from krm.gitops.core.units import Unit
from krm.gitops.core.walk import RenderedCluster
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import is_null
from krm.model.items.results import Result
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema

# An annotation or a label on one of these makes it the default, or keeps it out of a backup.
_MADE_BY_THE_PLATFORM = ("StorageClass", "VolumeSnapshotClass", "IngressClass", "PersistentVolumeClaim")
_BACKUP_MARKS = ("velero.io/", "k8up.io/", "recurring-job")
_DROPPED = "its controller drops the field, and applies the rest; remove it"


def validating(
    cluster: RenderedCluster, units: Sequence[Unit], validator: Validator | None
) -> AbstractContextManager[Callable[[], Validation]]:
    """Return a block that yields what the API server would say to some units. An idle core may work on it."""
    resources = [each for unit in units for each in unit.resources or ()] if validator else []
    return ahead(
        partial(validate_cluster, cluster, units, validator), len(resources), with_sources(resources)
    )


def validate_cluster(
    cluster: RenderedCluster, units: Sequence[Unit], validator: Validator | None
) -> Validation:
    if validator is None:
        return Validation([], 0, Counter())
    version, release = validator.version, validator.release
    validation = validate_resources((each for unit in units for each in unit.resources or ()), validator)
    results = _as_applied(_not_yet_reported(validation.results, cluster), units)
    if version and minor_of(version) < minor_of(release):
        message = f"there are no schemas for Kubernetes {version}, so those of {release} are used"
        results.append(Result("info", "invalid-kube-version", message))
    return validation._replace(results=results)


def validator_of(units: Sequence[Unit]) -> Validator:
    """Return the validator for a cluster with these units, of which there is at least one."""
    context = units[0].renderer.context
    given = context.repository.given_schemas
    # What a build was only told of, through `crds:` or `openapi:`, counts for the whole cluster.
    told = [unit.schema for unit in units if unit.schema and unit.schema.has_listed_schemas]
    return Validator(
        context.settings.kube_version,
        schemas_for((each for unit in units for each in unit.resources or ()), [Schema(given=given), *told]),
        catalogs=given.catalogs,
        feature_gates=context.settings.feature_gates,
    )


def _as_applied(results: list[Result], units: Sequence[Unit]) -> list[Result]:
    """Return the results, each rated for the way in which its object is applied."""
    wanted = {each.resource for each in results}
    owners = {
        each: unit for unit in (units if wanted else ()) for each in unit.resources or () if each in wanted
    }
    return [_rated(each, owners[each.resource]) if each.resource in owners else each for each in results]


def _rated(result: Result, unit: Unit) -> Result:
    code, resource = code_named(result.code), result.resource
    assert resource
    if code.omission and (_marks_a_platform_object(resource) or applier_of(unit).is_partial(resource)):
        return adjust_severity(result, "judged-elsewhere")
    if code.surplus and applier_of(unit).drops_unknown_fields(resource):
        return _as_dropped(result, resource)
    return result


def _as_dropped(result: Result, resource: Resource) -> Result:
    """Return the result for an unknown field that is dropped. It stays an error for a typo or an indent."""
    value, meant = dig(resource.body, *result.field), next(iter(result.related), ())
    loses_nothing = bool(meant) and (is_null(value) or dig(resource.body, *meant) == value)
    is_idle = loses_nothing or last_key(result.field).startswith("$")  # a patch's directive
    if is_idle or not meant:
        return adjust_severity(result, "peer-accepts")._replace(help=_DROPPED, is_suspicion=is_idle)
    is_nearby = all(map(eq, result.field[:-1], meant[:-1]))
    return result if is_nearby else adjust_severity(result, "peer-accepts")


def _marks_a_platform_object(resource: Resource) -> bool:
    """Return whether a manifest only adds metadata to what the platform has made."""
    if resource.kind not in _MADE_BY_THE_PLATFORM or resource.body.keys() != {
        "apiVersion",
        "kind",
        "metadata",
    }:
        return False
    if resource.kind == "PersistentVolumeClaim":  # one that has lost its spec may well have other marks
        return any(key.startswith(_BACKUP_MARKS) for key in resource.labels | resource.annotations)
    return bool(resource.annotations)


def _not_yet_reported(results: list[Result], cluster: RenderedCluster) -> list[Result]:
    """Return the results without those on a field of a declaration that its renderer has reported."""
    reported = {
        (unit.declaration.id, each.field)
        for unit in cluster.units
        for each in unit.results
        if each.resource is unit.declaration and each.field
        if each.severity != "info" or code_named(each.code).replaces
    }
    return [each for each in results if not (each.resource and (each.resource.id, each.field) in reported)]
