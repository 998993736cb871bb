"""Find a misspelt kind or version in a group that has no schema, from the cluster's other objects."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from krm.apiserver.problems import NOT_SERVED
from krm.base.errors import InputError
from krm.base.suggestion import Suggestion, typo_of
from krm.gitops.core.walk import RenderedCluster
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.review.validation.clusters import validator_of

_ENOUGH_USES = 2
# Kubernetes' convention, and the forms of Google (v1p1beta1) and the Azure Service Operator (v1api20210601).
_VERSION = re.compile(r"v\d+((p\d+)?(alpha|beta)\d*)?|v\d+(alpha\d+)?(api|beta)\d{8}[a-z]*")


def misspelt_kinds(before: Sequence[Resource], cluster: RenderedCluster) -> Iterator[Result]:
    """Yield a warning for each object whose kind is new to the cluster, and one typo from a kind in use."""
    known = {(each.group, each.kind) for each in before}
    uses = Counter((each.group, each.kind) for each in cluster.resources)
    meant_for = {
        (group, kind): meant
        for group, kind in uses.keys() - known
        if "." in group and (meant := _meant(kind, [k for g, k in known | uses.keys() if g == group]))
    }
    if not meant_for:
        return
    validator, scopes = validator_of(cluster.units), Schema()
    former = {(each.api_version, each.kind, each.name): each for each in before}

    def is_real(resource: Resource) -> bool:
        with suppress(InputError):  # a catalog cannot be read, which validation reports
            scope = scopes.known_scope(resource.group, resource.version, resource.kind)
            return scope is not None or validator.validate(resource).has_schema
        return True

    for resource in cluster.resources:
        if not (meant := meant_for.get((resource.group, resource.kind))) or is_real(resource):
            continue
        others, old = uses[resource.group, meant], former.get((resource.api_version, meant, resource.name))
        # The former kind alone proves nothing, since the change may be the one that corrects it.
        is_retyped = old is not None and (others > 0 or is_real(old))
        if is_retyped or others >= max(_ENOUGH_USES, uses[resource.group, resource.kind] + 1):
            message = f"{resource}: kind is probably not one that {resource.api_version} has"
            yield Result.about(resource, ("kind",), NOT_SERVED, message, Suggestion(resource.kind, meant))


def misspelt_versions(before: Sequence[Resource], cluster: RenderedCluster) -> Iterator[Result]:
    """Yield a warning for each object whose version has become a new one of no conventional form."""
    known = {each.api_version for each in before}
    odd = [
        each
        for each in cluster.resources
        if each.api_version not in known and "." in each.group and not _VERSION.fullmatch(each.version)
    ]
    if not odd:
        return
    validator = validator_of(cluster.units)
    former = {(each.group, each.kind, each.name): each for each in before if _VERSION.fullmatch(each.version)}
    for resource in odd:
        old = former.get((resource.group, resource.kind, resource.name))
        with suppress(InputError):  # a catalog cannot be read, which validation reports
            if old and "$" not in resource.version and not validator.validate(resource).has_schema:
                message = (
                    f"{resource}: {resource.version} is probably not a version that {resource.group} has"
                )
                help = Suggestion(resource.api_version, old.api_version)
                yield Result.about(resource, ("apiVersion",), NOT_SERVED, message, help)


def _meant(kind: str, kinds: list[str]) -> str | None:
    """Return the kind that is one typo away. A plural is none, nor is VLAgent for VMAgent."""

    def is_sibling(other: str) -> bool:
        has_other_initials = re.findall("[A-Z]", kind) != re.findall("[A-Z]", other)
        return kind.lower() != other.lower() and (
            has_other_initials or f"{kind}s" == other or kind == f"{other}s"
        )

    return typo_of(kind, sorted(each for each in kinds if not is_sibling(each)))
