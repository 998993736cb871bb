"""Hold objects against the ValidatingAdmissionPolicies that are among them, as the server does on creation.

policies = AdmissionPolicies(resources, namespace_labels)
for outcome in policies.validate(deployment): ...
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal, NamedTuple

from krm.apiserver.admission.defaults import as_admitted
from krm.apiserver.admission.expressions import NoValue, evaluate
from krm.apiserver.admission.matching import Request, matches, plural_of
from krm.apiserver.kubernetes.releases import nearest_release
from krm.base.errors import InputError
from krm.kyaml.nodes import Map, dig, maps_at, text_at
from krm.model.cluster.pods import matches_labels
from krm.model.cluster.references import is_cluster_scoped
from krm.model.resources.resource import Resource
from krm.model.schema.crd import Crd

POLICY, BINDING = "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"
Action = Literal["Deny", "Warn", "Audit", "Unknown"]
_ACTIONS: tuple[Action, ...] = ("Deny", "Warn", "Audit")


class Objection(NamedTuple):
    policy: Resource
    action: Action
    """The binding's strongest action, or "Unknown" if only the server can tell whether the policy objects."""
    message: str


class AdmissionPolicies:
    def __init__(
        self,
        resources: Iterable[Resource],
        namespaces: Mapping[str, Mapping[str, str]],
        kube_version: str = "",
    ) -> None:
        """`resources` has the policies with their bindings, parameters and CRDs. `namespaces` has labels."""
        self._by_kind: dict[str, list[Resource]] = {}
        for resource in resources:
            self._by_kind.setdefault(resource.kind, []).append(resource)
        self._namespaces = namespaces
        self._namespace_objects = {each.name: each for each in self._by_kind.get("Namespace", ())}
        self._release = nearest_release(kube_version)
        crds = map(Crd, self._by_kind.get("CustomResourceDefinition", ()))
        self._crds = {(crd.group, crd.kind): crd for crd in crds}
        policies = {each.name: each for each in self._by_kind.get(POLICY, ())}
        self._bound = [
            (policies[name], binding.body["spec"])
            for binding in self._by_kind.get(BINDING, ())
            if (name := text_at(binding.body, "spec", "policyName")) in policies
            and maps_at(policies[name].body, "spec", "matchConstraints", "resourceRules")
        ]
        self._admitted: dict[Resource, Map | None] = {}

    def validate(self, resource: Resource) -> Iterator[Objection]:
        if resource.kind in (POLICY, BINDING):  # the server exempts these, so that a policy can be mended
            return
        crd = self._crds.get((resource.group, resource.kind))
        plural = text_at(crd.spec, "names", "plural") if crd else plural_of(resource.kind)
        request = Request(
            resource, plural, self._is_namespaced(resource), self._namespaces.get(resource.namespace)
        )
        for policy, binding in self._bound:
            by_policy = matches(dig(policy.body, "spec", "matchConstraints"), request)
            by_binding = by_policy is not False and matches(binding.get("matchResources"), request)
            if by_binding is False:
                continue
            if self._data(resource) is None:
                yield Objection(policy, "Unknown", "the object does not fit its schema")
                continue
            actions = binding.get("validationActions")
            action: Action = next(
                (each for each in _ACTIONS if type(actions) is list and each in actions), "Audit"
            )
            for is_certain, message in self._failures(policy, binding, request):
                if is_certain and not (by_policy and by_binding):
                    is_certain, message = False, "the labels of its Namespace are not in sight"
                yield Objection(policy, action if is_certain else "Unknown", message)

    def _is_namespaced(self, resource: Resource) -> bool:
        if crd := self._crds.get((resource.group, resource.kind)):
            return not crd.cluster_scoped
        return not (resource.cluster_scoped or is_cluster_scoped(resource.kind, resource.group))

    def _data(self, resource: Resource) -> Map | None:
        if resource not in self._admitted:
            self._admitted[resource] = None
            with suppress(InputError):  # validation reports it
                crd = self._crds.get((resource.group, resource.kind))
                self._admitted[resource] = as_admitted(resource, self._release, crd)
        return self._admitted[resource]

    def _failures(self, policy: Resource, binding: Map, request: Request) -> Iterator[tuple[bool, str]]:
        """Yield each failure of one binding: whether it is certain, and its message."""
        parameters = self._parameters(policy, binding, request)
        if not parameters and text_at(binding, "paramRef", "parameterNotFoundAction") != "Allow":
            yield False, "its parameters are not in sight"
        for each in parameters:
            data = self._activation(request) | {"params": each and self._data(each)}
            has_secret = "Secret" in (request.resource.kind, each and each.kind)
            yield from _evaluate_policy(policy.body["spec"], data, request, has_secret)

    def _parameters(self, policy: Resource, binding: Map, request: Request) -> list[Resource | None]:
        kind, reference = dig(policy.body, "spec", "paramKind"), binding.get("paramRef")
        if not (kind and reference):
            return [None]
        name, namespace = (
            text_at(reference, "name"),
            text_at(reference, "namespace") or request.resource.namespace,
        )
        return [
            each
            for each in self._by_kind.get(text_at(kind, "kind"), ())
            if each.group == text_at(kind, "apiVersion").rpartition("/")[0]
            and (each.namespace in (namespace, "") or not self._is_namespaced(each))
            and (each.name == name if name else matches_labels(dig(reference, "selector"), each.labels))
        ]

    def _activation(self, request: Request) -> Map:
        resource = request.resource
        kind = {"group": resource.group, "version": resource.version, "kind": resource.kind}
        plural = {"group": resource.group, "version": resource.version, "resource": request.plural}
        about = {"operation": "CREATE", "name": resource.name, "dryRun": False}
        namespace = (
            resource.namespace if request.is_namespaced else resource.name * (request.plural == "namespaces")
        )
        types = {"kind": kind, "requestKind": kind, "resource": plural, "requestResource": plural}
        data: Map = {"object": self._data(resource), "oldObject": None}
        data["request"] = about | types | ({"namespace": namespace} if namespace else {})
        if not request.is_namespaced:
            data["namespaceObject"] = None
        elif found := self._namespace_objects.get(resource.namespace):
            data["namespaceObject"] = self._data(found)
        return data


def _evaluate_policy(spec: Map, data: Map, request: Request, has_secret: bool) -> Iterator[tuple[bool, str]]:
    variables = tuple(
        (text_at(each, "name"), text_at(each, "expression")) for each in maps_at(spec, "variables")
    )
    # Whatever applies an object without a namespace gives it one, which a policy may read.
    lacks_namespace = request.is_namespaced and not request.resource.namespace

    def value(entry: Map, field: str = "expression") -> Any:
        source = text_at(entry, field)
        found = evaluate(source, variables, data)
        may_differ = lacks_namespace and found is not True and ".namespace" in f"{source}{variables}"
        return NoValue.UNKNOWN if may_differ else found

    conditions = [value(each) for each in maps_at(spec, "matchConditions")]
    ignores_errors = text_at(spec, "failurePolicy") == "Ignore"
    if False in conditions or (NoValue.ERROR in conditions and ignores_errors):
        return
    if NoValue.ERROR in conditions:
        yield (
            NoValue.UNKNOWN not in conditions,
            "a match condition ends in an error, as when a field is absent",
        )
        return
    for validation in maps_at(spec, "validations"):
        outcome = value(validation)
        if outcome is True or (outcome is NoValue.ERROR and ignores_errors):
            continue
        shown = " ".join(text_at(validation, "expression").split())[:120]
        if NoValue.UNKNOWN in conditions:
            yield False, "a match condition needs the request's user, or what else only the server has"
        elif outcome is NoValue.ERROR:
            yield True, f"`{shown}` ends in an error, as when a field is absent"
        elif outcome is False:
            # A `messageExpression` may quote a value.
            made = (
                None
                if has_secret or "messageExpression" not in validation
                else value(validation, "messageExpression")
            )
            message = made if type(made) is str and made.strip() else text_at(validation, "message")
            yield True, " ".join(message.split())[:400] or f"`{shown}` does not hold"
        else:
            yield False, f"`{shown}` needs the request's user, or what else only the server has"
