"""The rules for what extends the API: CustomResourceDefinitions and APIServices."""

import re
from collections.abc import Iterator

from krm.apiserver.problems import Problem, bad_value, conflict, missing
from krm.apiserver.rules.kinds.admission import REVIEW_VERSIONS, client_config
from krm.apiserver.rules.kinds.structural import check_root_schema
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    among,
    at_most,
    between,
    each,
    exclusive,
    fields,
    required,
    since,
    test,
    unique,
    when,
)
from krm.apiserver.rules.texts import (
    DNS_1035_LABEL,
    DNS_SUBDOMAIN,
    KIND_NAME,
    PATH_SEGMENT,
    check_port_number,
    text,
)
from krm.kyaml.nodes import Map, dig

_APPROVAL = ("metadata", "annotations", "api-approved.kubernetes.io")


def _check_definition(crd: Map) -> Iterator[Problem]:
    group, plural = dig(crd, "spec", "group"), dig(crd, "spec", "names", "plural")
    if group and plural and dig(crd, "metadata", "name") != f"{plural}.{group}":
        related = [("spec", "group"), ("spec", "names", "plural")]
        yield conflict('must be the plural, a "." and the group', "metadata", "name", related=related)
    if re.search(r"(\A|\.)(k8s|kubernetes)\.io\Z", group or ""):
        if not (approval := dig(crd, *_APPROVAL)):
            yield missing(*_APPROVAL, why="in a group of Kubernetes' own")
        elif not re.match(r"unapproved|[a-zA-Z][-+.a-zA-Z0-9]*://[^/ ]+(/|\Z)", approval):
            yield bad_value('must be a URL, or start with "unapproved"', *_APPROVAL)


def _check_storage_version(versions: list[Map]) -> Iterator[Problem]:
    count = sum(bool(version.get("storage")) for version in versions)
    if count != 1:
        yield conflict(f"must have one version with storage: true, not {count}")


def _check_selectable_fields(version: Map) -> Iterator[Problem]:
    for index, field in enumerate(version.get("selectableFields", ())):
        start, *names = field.get("jsonPath", "").split(".")
        schema = dig(version, "schema", "openAPIV3Schema")
        for name in names:
            schema = dig(schema, "properties", name) or dig(schema, "additionalProperties")
        if start or dig(schema, "type") not in ("string", "integer", "boolean"):
            message = "must lead to a string, an integer or a boolean of the schema, as in .spec.size"
            yield conflict(message, "selectableFields", index, "jsonPath", related=[("schema",)])


def _check_deprecation(version: Map) -> Iterator[Problem]:
    if "deprecationWarning" in version and not version.get("deprecated"):
        yield conflict("needs deprecated: true", "deprecationWarning", related=[("deprecated",)])


_COLUMN = fields(
    type=among("integer number string boolean date"),
    format=among("int32 int64 float double byte date date-time password"),
    jsonPath=text(r"(?s)\..*", 'a path that starts with "."'),
)
_SCALE = fields(
    specReplicasPath=text(r"(?s)\.spec\..*", "a path below .spec"),
    statusReplicasPath=text(r"(?s)\.status\..*", "a path below .status"),
    labelSelectorPath=text(r"(?s)\.(spec|status)\..*", "a path below .spec or .status"),
)
_VERSION = fields(
    _check_deprecation,
    since(32, _check_selectable_fields),
    since(32, fields(selectableFields=unique("jsonPath"))),
    name=DNS_1035_LABEL,
    deprecationWarning=at_most(256, "characters"),
    schema=fields(openAPIV3Schema=check_root_schema, required="openAPIV3Schema"),
    additionalPrinterColumns=each(_COLUMN),
    subresources=fields(scale=_SCALE),
    required="schema",
    not_empty="deprecationWarning",
)
_NAMES = fields(
    lambda names: (
        [conflict("must differ from kind", "listKind")]
        if names.get("listKind", 0) == names.get("kind")
        else ()
    ),
    plural=DNS_1035_LABEL,
    singular=DNS_1035_LABEL,
    kind=KIND_NAME,
    listKind=KIND_NAME,
    shortNames=each(DNS_1035_LABEL),
    categories=each(DNS_1035_LABEL),
)
_CONVERSION = fields(
    exclusive("apiextensions.v1.CustomResourceConversion"),
    when("strategy", "Webhook", required("webhook")),
    strategy=among("None Webhook"),
    webhook=fields(
        clientConfig=client_config("apiextensions.v1.WebhookClientConfig"),
        conversionReviewVersions=REVIEW_VERSIONS,
        required="clientConfig",
    ),
    required="strategy",
)
_DEFINITION_SPEC = fields(
    group=all_of(DNS_SUBDOMAIN, test(lambda group: "." in group, 'must be a domain with at least one "."')),
    scope=among("Namespaced Cluster"),
    names=_NAMES,
    versions=all_of(each(_VERSION), unique("name"), _check_storage_version),
    conversion=_CONVERSION,
    preserveUnknownFields=test(lambda preserves: not preserves, "must be false"),
)


def _check_api_service(service: Map) -> Iterator[Problem]:
    spec = service.get("spec", {})
    version, group = spec.get("version", ""), spec.get("group", "")
    if not group and version != "v1":
        yield missing("spec", "group")
    elif version and dig(service, "metadata", "name") != f"{version}.{group}":
        related = [("spec", "group"), ("spec", "version")]
        yield conflict('must be the version, a "." and the group', "metadata", "name", related=related)
    if "service" not in spec:
        for name in filter(spec.get, ("caBundle", "insecureSkipTLSVerify")):
            yield conflict("needs a service", "spec", name, related=[("spec", "service")])
    elif spec.get("caBundle") and spec.get("insecureSkipTLSVerify"):
        yield conflict("must not be true beside a caBundle", "spec", "insecureSkipTLSVerify")


_API_SERVICE_SPEC = fields(
    group=DNS_SUBDOMAIN,
    version=DNS_1035_LABEL,
    groupPriorityMinimum=between(1, 20000),
    versionPriority=between(1, 1000),
    service=fields(port=check_port_number, required="name namespace"),
    required="version",
)

KINDS = {
    "apiextensions.v1.CustomResourceDefinition": KindRules(
        fields(_check_definition, spec=_DEFINITION_SPEC), standard_finalizers=False
    ),
    "apiregistration.v1.APIService": KindRules(
        fields(_check_api_service, spec=_API_SERVICE_SPEC, required="spec"),
        PATH_SEGMENT,
        standard_finalizers=False,
    ),
}
