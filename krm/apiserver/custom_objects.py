"""Validate an object of a custom kind: its structure, its metadata, and then its CEL rules."""

from krm.apiserver import keywords
from krm.apiserver.custom_kinds import CustomKind
from krm.apiserver.problems import MISSING, UNKNOWN_FIELD, WRONG_TYPE, Problem, unchecked, under
from krm.apiserver.reading import Reader
from krm.apiserver.rules.metadata import EMBEDDED_METADATA, object_metadata
from krm.apiserver.rules.tables import fields
from krm.apiserver.rules.texts import DNS_SUBDOMAIN, KIND_NAME, PATH_SEGMENT, text
from krm.apiserver.shapes import Shape
from krm.kyaml.nodes import Map, dig

_METADATA = {scope: object_metadata(DNS_SUBDOMAIN, namespaced=scope) for scope in (True, False)}
_ANY_METADATA = object_metadata(PATH_SEGMENT, namespaced=True)
_FLUX_OPERATOR_KINDS = ("FluxInstance", "ResourceSet", "ResourceSetInputProvider")
_EMBEDDED_RESOURCE = fields(
    apiVersion=text("[^/]*/?[^/]*", "a version, or a group and a version"),
    kind=KIND_NAME,
    metadata=EMBEDDED_METADATA,
    required="apiVersion kind",
)


def validate_custom_object(kind: CustomKind, body: Map, reader: Reader) -> list[Problem]:
    data = reader.read(body, kind.shape)
    problems = reader.problems + under(_METADATA[kind.namespaced](data.get("metadata", {})), "metadata")
    problems += _name_problems(kind, data)
    for path, resource in reader.embedded_resources:
        problems += under(_EMBEDDED_RESOURCE(resource), *path)
    ruled = reader.ruled_values
    if kind.ignores_status:
        data.pop("status", None)
        problems = [each for each in problems if each.path[:1] != ("status",) or each.code == UNKNOWN_FIELD]
        ruled = [each for each in ruled if each[0][:1] != ("status",)]
    # A rule may take for granted that the fields within its value are there and of the right type.
    malformed = [each.path for each in problems if each.code in (MISSING, WRONG_TYPE)]
    unfit_for_rules = {path[:end] for path in malformed for end in range(len(path) + 1)}
    if ruled := [each for each in ruled if each[0] not in unfit_for_rules]:
        from krm.apiserver.cel.rules import broken_rules

        for path, shape, value in ruled:
            problems += under(broken_rules(shape, value), *path)
    if kind.assumption:
        return [_of_catalog_kind(each, kind.assumption) for each in problems]
    if not kind.project:
        return problems
    return [_of_shipped_kind(each, data, kind.project) for each in problems]


def validate_metadata(group: str, body: Map, shape: Shape, reader: Reader) -> list[Problem]:
    """Validate the one field that all kinds share, in an object of a kind without a schema."""
    metadata = reader.read(body.get("metadata") or {}, shape, ("metadata",))
    # OpenShift serves some kinds itself, and lets their names hold any character.
    check = _ANY_METADATA if group.endswith(".openshift.io") else _METADATA[True]
    problems = reader.problems + under(check(metadata) if type(metadata) is dict else (), "metadata")
    return [each.assuming("if it is applied to a cluster") for each in problems]


def _name_problems(kind: CustomKind, data: Map) -> list[Problem]:
    """Return what the CRD has against the name, which is all of the metadata that it may restrict."""
    schema = dig(kind.shape.properties, "metadata", "properties", "name")
    name = dig(data, "metadata", "name")
    if type(schema) is not dict or not name:
        return []
    return [each.under("metadata", "name") for check in keywords.checks(schema) for each in check(name)]


def _of_catalog_kind(problem: Problem, assumption: str) -> Problem:
    if problem.code in (UNKNOWN_FIELD, MISSING) and not problem.help and problem.path[:1] != ("metadata",):
        help = "if the cluster has another version, pull its CRDs with `krm schemas pull --from`"
        problem = problem._replace(help=help)
    return problem.assuming(assumption)


def _of_shipped_kind(problem: Problem, data: Map, project: str) -> Problem:
    """Return the problem in view of the fact that the cluster's schema may differ from the shipped one."""
    path = problem.path
    is_source = path[1:2] + path[3:] in (("eventSources", "kind"), ("resources", "kind"))
    if is_source and dig(data, *path) in _FLUX_OPERATOR_KINDS:
        return unchecked("the Flux Operator adds this kind to Flux's CRDs", *path)
    if problem.code != UNKNOWN_FIELD or path[0] == "metadata":
        return problem
    help = f"this is the schema of {project}; for another version, pass its CRDs with --crds"
    return problem._replace(help=problem.help or help)
