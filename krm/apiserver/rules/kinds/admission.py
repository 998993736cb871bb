"""The rules for admission webhooks, and for admission policies and their bindings."""

import re
from collections.abc import Iterator

from krm.apiserver.formats import parse_url
from krm.apiserver.problems import MISSING, Check, Problem, bad_value, conflict
from krm.apiserver.rules.expressions import check_fields_read, expression, reads
from krm.apiserver.rules.metadata import LABEL_SELECTOR
from krm.apiserver.rules.tables import (
    KindRules,
    all_of,
    alone,
    among,
    at_most,
    between,
    each,
    exclusive,
    fields,
    test,
    unique,
)
from krm.apiserver.rules.texts import (
    DNS_1035_LABEL,
    DNS_SUBDOMAIN,
    FULL_DOMAIN,
    KIND_NAME,
    NOT_EMPTY,
    PATH_SEGMENT,
    QUALIFIED_NAME,
    check_port_number,
    text,
)
from krm.kyaml.nodes import Map, leaves


def _is_webhook_url(address: str) -> bool:
    url = parse_url(address)
    return bool(
        url and url.scheme == "https" and url.netloc and not ("@" in url.netloc or url.query or url.fragment)
    )


def _is_service_path(path: str) -> bool:
    steps = path[1:].removesuffix("/").split("/")
    return path == "/" or (path.startswith("/") and not any(any(DNS_SUBDOMAIN(step)) for step in steps))


def client_config(definition: str) -> Check:
    return fields(
        exclusive(definition),
        url=text(_is_webhook_url, "an https URL without a user, a query or a fragment"),
        service=fields(
            port=check_port_number,
            path=text(_is_service_path, 'an absolute path of lower-case letters, digits, "-" and "."'),
        ),
        not_empty="url",
    )


REVIEW_VERSIONS = all_of(
    each(DNS_1035_LABEL),
    unique(),
    lambda versions: () if {"v1", "v1beta1"} & set(versions) else [conflict("must have v1 or v1beta1")],
)


def _check_resources(resources: list[str]) -> Iterator[Problem]:
    """Yield a problem for each resource that a wildcard in the list covers already."""
    earlier: set[str] = set()
    for index, name in enumerate(resources):
        resource, slash, subresource = name.partition("/")
        if slash and earlier & {f"{resource}/*", f"*/{subresource}"}:
            yield conflict("is covered by a wildcard before it", index)
        earlier.add(name)
    if len(resources) > 1 and "*/*" in resources:
        yield conflict('must have "*/*" alone')
    # The server looks only at the last one without a subresource.
    plain = [name for name in resources if name and "/" not in name]
    if "*" in plain and plain[-1] != "*":
        yield conflict('must not name other resources beside "*"')


_RULE = fields(
    operations=all_of(alone("*"), each(NOT_EMPTY)),
    apiGroups=alone("*"),
    apiVersions=all_of(alone("*"), each(NOT_EMPTY)),
    resources=all_of(each(NOT_EMPTY), _check_resources),
    resourceNames=all_of(each(lambda name: PATH_SEGMENT(name) if name else ()), unique()),
    scope=among("Cluster Namespaced *"),
    required="operations apiGroups apiVersions resources",
    not_empty="scope",
)
_EXPRESSION = expression("object oldObject request authorizer namespaceObject params variables")
_CONDITIONS = all_of(at_most(64), each(fields(name=QUALIFIED_NAME, expression=_EXPRESSION)))
_WEBHOOK = fields(
    name=FULL_DOMAIN,
    clientConfig=client_config("admissionregistration.v1.WebhookClientConfig"),
    rules=each(_RULE),
    sideEffects=among("None NoneOnDryRun"),
    timeoutSeconds=between(1, 30),
    namespaceSelector=LABEL_SELECTOR,
    objectSelector=LABEL_SELECTOR,
    admissionReviewVersions=REVIEW_VERSIONS,
    reinvocationPolicy=among("Never IfNeeded"),
    matchConditions=_CONDITIONS,
    not_empty="failurePolicy matchPolicy reinvocationPolicy",
)

_MATCHED_RESOURCES = fields(
    namespaceSelector=LABEL_SELECTOR,
    objectSelector=LABEL_SELECTOR,
    resourceRules=each(_RULE),
    excludeResourceRules=each(_RULE),
    not_empty="matchPolicy",
)


def _check_policy_does_something(spec: Map) -> Iterator[Problem]:
    if not (spec.get("validations") or spec.get("auditAnnotations")):
        yield Problem(MISSING, (), "needs validations or auditAnnotations")


def _check_policy_inputs(spec: Map) -> Iterator[Problem]:
    """Yield a problem for the first expression that reads parameters or a variable that the policy lacks."""
    names = [each.get("name", "") for each in spec.get("variables", ())]
    for path, source in leaves(spec):
        if not (len(path) == 3 and type(path[1]) is int and str(path[2]).lower().endswith("expression")):
            continue
        group, index = str(path[0]), path[1]
        defined = {"variables": names[:index], "matchConditions": []}.get(group, names)
        problems = list(
            check_fields_read(source, "variables", defined, "a variable that is not defined before it")
        )
        if "paramKind" not in spec and reads(source, "params"):
            problems.append(conflict("reads params, which needs a paramKind"))
        if problems:
            yield problems[0].under(*path)._replace(related=(("variables",), ("paramKind",)))
            return


def _check_parameter_version(api_version: str) -> Iterator[Problem]:
    group, _, version = api_version.rpartition("/")
    if (group and any(DNS_SUBDOMAIN(group))) or any(DNS_1035_LABEL(version)):
        yield bad_value("must be a version, or a group and a version")


ONE_LINE = text(
    lambda message: message.strip() and not re.search("[\r\n]", message.strip()), "one line of text"
)
_POLICY_SPEC = fields(
    _check_policy_does_something,
    _check_policy_inputs,
    paramKind=fields(apiVersion=_check_parameter_version, kind=KIND_NAME, required="apiVersion kind"),
    matchConstraints=fields(_MATCHED_RESOURCES, required="resourceRules"),
    matchConditions=_CONDITIONS,
    variables=each(fields(name=text("[_a-zA-Z][_a-zA-Z0-9]*", "a CEL name"), expression=_EXPRESSION)),
    validations=each(
        fields(
            expression=_EXPRESSION,
            messageExpression=_EXPRESSION,
            message=ONE_LINE,
            reason=among("Unauthorized Forbidden Invalid RequestEntityTooLarge"),
            not_empty="reason",
        )
    ),
    auditAnnotations=all_of(
        at_most(20),
        each(fields(key=lambda key: QUALIFIED_NAME(f"policy/{key}"), valueExpression=_EXPRESSION)),
        unique("key"),
    ),
    required="matchConstraints",
    not_empty="failurePolicy",
)
_BINDING_SPEC = fields(
    policyName=DNS_SUBDOMAIN,
    paramRef=fields(
        exclusive("admissionregistration.v1.ParamRef"),
        name=PATH_SEGMENT,
        selector=LABEL_SELECTOR,
        parameterNotFoundAction=among("Allow Deny"),
        required="parameterNotFoundAction",
    ),
    matchResources=_MATCHED_RESOURCES,
    validationActions=all_of(
        each(NOT_EMPTY),
        test(lambda actions: not {"Deny", "Warn"} <= set(actions), "must not have both Deny and Warn"),
    ),
    required="policyName validationActions",
)

KINDS = {
    f"admissionregistration.v1.{kind}": KindRules(check, standard_finalizers=False)
    for kind, check in {
        "MutatingWebhookConfiguration": fields(webhooks=each(_WEBHOOK)),
        "ValidatingWebhookConfiguration": fields(webhooks=each(_WEBHOOK)),
        "ValidatingAdmissionPolicy": fields(spec=_POLICY_SPEC, required="spec"),
        "ValidatingAdmissionPolicyBinding": fields(spec=_BINDING_SPEC, required="spec"),
    }.items()
}
