"""The one table of rules for Flux Kustomizations. `flux-validate` checks it; `flux-harden-crd` installs it.

In a field, `[]` is each item of a list and `.*` each value of a map.
"""

from typing import Literal, NamedTuple, get_args

from krm.apiserver.flux.constraints import (
    AtLeast,
    Constraint,
    DnsLabel,
    DnsSubdomain,
    Entries,
    Items,
    KeyLength,
    Length,
    RelativePath,
)

ANY_KEY = "*"
Profile = Literal["upstream", "recommended", "strict"]
# Each has the rules of those before it.
PROFILES: tuple[Profile, ...] = get_args(Profile)


class Rule(NamedTuple):
    profile: Profile
    field: str
    constraint: Constraint


# Kubernetes' longest label key or apiVersion: a DNS subdomain, a slash and 63 characters.
_QUALIFIED_NAME = 317

_TABLE: dict[Profile, dict[str, list[Constraint]]] = {
    "upstream": {},  # the CRD itself
    "recommended": {
        "spec.commonMetadata.annotations": [Entries(256), KeyLength(_QUALIFIED_NAME)],
        "spec.commonMetadata.annotations.*": [Length(262144)],
        "spec.commonMetadata.labels": [Entries(256), KeyLength(_QUALIFIED_NAME)],
        "spec.commonMetadata.labels.*": [Length(63)],
        "spec.components": [Items(256)],
        "spec.decryption.serviceAccountName": [DnsSubdomain()],
        "spec.dependsOn": [Items(256)],
        "spec.dependsOn[].name": [DnsSubdomain()],
        "spec.dependsOn[].namespace": [DnsLabel()],
        "spec.dependsOn[].readyExpr": [Length(8192)],
        "spec.healthCheckExprs": [Items(256)],
        "spec.healthChecks": [Items(512)],
        "spec.images": [Items(512)],
        "spec.interval": [AtLeast(seconds=60)],
        "spec.patches": [Items(512)],
        "spec.path": [Length(2048)],
        "spec.postBuild.substitute": [Entries(512), KeyLength(256)],
        "spec.postBuild.substitute.*": [Length(65536)],
        "spec.postBuild.substituteFrom": [Items(256)],
        "spec.postBuild.substituteFrom[].name": [DnsSubdomain()],
        "spec.resources": [Items(512, may_be_empty=False)],
        "spec.retryInterval": [AtLeast(seconds=60)],
        "spec.serviceAccountName": [DnsSubdomain()],
        "spec.sourceRef.apiVersion": [Length(_QUALIFIED_NAME)],
        "spec.sourceRef.name": [DnsSubdomain()],
        "spec.sourceRef.namespace": [DnsLabel()],
        "spec.targetNamespace": [DnsLabel()],
    },
    "strict": {
        "spec.healthChecks[].name": [DnsSubdomain()],
        "spec.healthChecks[].namespace": [DnsLabel()],
        "spec.path": [RelativePath()],
        "spec.timeout": [AtLeast(seconds=1)],
    },
}
# The CRD of the strict profile gives these an explicit `default: false`.
FALSE_BY_DEFAULT = (
    "spec.force",
    "spec.ignoreMissingComponents",
    "spec.postBuild.substituteFrom[].optional",
    "spec.suspend",
    "spec.wait",
)


def rules_of(profile: Profile) -> list[Rule]:
    """Return the rules in force under a profile, mildest profile first. `cel.py` adds those for CEL."""
    return [
        Rule(each, field, constraint)
        for each in PROFILES[: PROFILES.index(profile) + 1]
        for field, constraints in _TABLE[each].items()
        for constraint in constraints
    ]
