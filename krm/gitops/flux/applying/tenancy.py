"""What Flux refuses under its multi-tenant lockdown, and what a unit's service account may not apply."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from krm.base.errors import InputError
from krm.base.source import Path
from krm.gitops.core.applier import AppliedCluster, Applier
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig, leaves, maps_at, text_at
from krm.kyaml.read.reader import read_document
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.orchestrator.load.loader import may_be_remote

_CROSS_NAMESPACE, _REMOTE_BASES, _ACCOUNT = (
    "no-cross-namespace-refs",
    "no-remote-bases",
    "default-service-account",
)
LOCKDOWN_WORDS = _CROSS_NAMESPACE, _REMOTE_BASES, _ACCOUNT, "multitenan"
_FLAG = re.compile(rf"--({_CROSS_NAMESPACE}|{_REMOTE_BASES}|{_ACCOUNT})(?:=([\w.-]*))?")
# For each kind, its controller and the fields that may name an object in another namespace.
_REFERENCES = {
    "Kustomization": ("kustomize-controller", "sourceRef"),
    "HelmRelease": ("helm-controller", "chartRef chart.spec.sourceRef"),
    "Alert": ("notification-controller", "eventSources"),
    "Receiver": ("notification-controller", "resources"),
    "ImagePolicy": ("image-reflector-controller", "imageRepositoryRef"),
    "ImageUpdateAutomation": ("image-automation-controller", "sourceRef"),
    "ArtifactGenerator": ("source-watcher", "sources"),
}
_CONTROLLERS = {controller for controller, _ in _REFERENCES.values()}
_IMPERSONATING = ("Kustomization", "HelmRelease")


class Tenancy:
    def __init__(self, cluster: AppliedCluster) -> None:
        self._cluster = cluster
        self._flags = {(controller, flag): value for controller, flag, value in _flags_in(cluster)}

    def restricts(self, unit: Unit) -> bool:
        """Return whether a lockdown flag or a service account may limit what the unit applies."""
        has_account = dig(unit.declaration.body, "spec", "serviceAccountName")
        return bool(self._flags or (has_account and (unit.resources or unit.key.kind != "HelmRelease")))

    def faults(self, applier: Applier) -> Iterator[Result]:
        if self._flags and not applier.unit.destination:
            yield from (each for resource in applier.resources for each in self._references_across(resource))
        if _is_tenant(applier.unit):
            yield from self._remote_bases(applier.unit)
            yield from self._rights_missing(applier)

    def denials(self, applier: Applier) -> Iterator[Result]:
        """Yield what keeps the unit itself from being applied."""
        if _is_tenant(applier.unit):
            yield from self._references_across(applier.declaration)
            yield from self._remote_bases(applier.unit)
            yield from self._rights_missing(applier)

    def _flag(self, kind: str, name: str) -> str:
        value = self._flags.get((_REFERENCES[kind][0], name), "")
        return "" if value == "false" else value

    def _references_across(self, resource: Resource) -> Iterator[Result]:
        is_flux = resource.kind in _REFERENCES and resource.group.endswith(".fluxcd.io")
        if not (is_flux and self._flag(resource.kind, _CROSS_NAMESPACE)):
            return
        own = Key.of(resource).namespace
        for name in _REFERENCES[resource.kind][1].split():
            start: Path = ("spec", *name.split("."))
            for field, value in leaves(dig(resource.body, *start), start):
                is_namespace = field[-1] == "namespace" and "matchLabels" not in field
                if is_namespace and value and value != own and "${" not in f"{own}{value}":
                    message = f'{resource} refers to the namespace "{value}", which Flux\'s lockdown denies'
                    help = f'the controller runs with --{_CROSS_NAMESPACE}; put what it names into "{own}"'
                    result = Result.about(resource, field, "flux-access-denied", message, help)
                    yield result._replace(severity="error")

    def _remote_bases(self, unit: Unit) -> Iterator[Result]:
        if not self._flag(unit.key.kind, _REMOTE_BASES):
            return
        for path in sorted(each for each in unit.inputs if os.path.basename(each) in FILE_NAMES):
            with suppress(InputError):
                body, at = read_document(read_file(path))
                for name in ("resources", "bases", "components"):
                    for field, entry in leaves(dig(body, name), (name,)):
                        if may_be_remote(str(entry)) and not os.path.exists(
                            f"{os.path.dirname(path)}/{entry}"
                        ):
                            message = f"{unit} has a remote base, which Flux's lockdown denies"
                            help = f"with --{_REMOTE_BASES}, copy the files or make them a source"
                            yield Result("error", "flux-access-denied", message, at.child(*field), help)

    def _rights_missing(self, applier: Applier) -> Iterator[Result]:
        """Yield a warning if no binding reaches an object. What the bound roles allow is not looked at."""
        unit, declaration = applier.unit, applier.declaration
        named = text_at(declaration.body, "spec", "serviceAccountName")
        account = Key("ServiceAccount", unit.key.namespace, named or self._flag(unit.key.kind, _ACCOUNT))
        if not account.name or account.name in _CONTROLLERS or "${" in account.full_name:
            return
        if not self._sees_all_bindings or unit.renderer.context.settings.exists(account):
            return
        subjects = account.full_name, f"system:serviceaccounts:{account.namespace}", "system:serviceaccounts"
        allowed = {namespace for each in subjects for namespace in self._bindings.get(each, ())}
        if "" in allowed or (not allowed and account.name != "default"):  # the account may be made elsewhere
            return
        field = ("spec", "serviceAccountName") if named else ("spec",)
        help = "set spec.serviceAccountName to an account with the rights, or bind a role to this one"
        problem = "no role is bound to it" if not allowed else ""
        for resource in applier.resources if allowed else ():
            home = (
                resource.name if (resource.group, resource.kind) == ("", "Namespace") else resource.namespace
            )
            is_outside = home not in allowed if home else resource.cluster_scoped
            if is_outside and "${" not in home and not applier.why_never_applied(resource):
                problem = f"its roles do not reach {resource}"
                break
        if problem:
            message = f"{unit} is applied as the service account {account.full_name}, and {problem}"
            yield Result.about(declaration, field, "flux-rights-missing", message, help)

    @cached_property
    def _sees_all_bindings(self) -> bool:
        """Whether every unit that could grant rights is rendered. A tenant's own units cannot."""
        units = self._cluster.units
        return units[0].renderer.context.is_whole_cluster and not any(
            unit.has_failed
            or unit.is_skipped
            or (unit.unknown and unit.key.namespace == units[0].key.namespace)
            for unit in units
            if unit.key.kind != "HelmRelease"
        )

    @cached_property
    def _bindings(self) -> dict[str, set[str]]:
        """The namespaces in which each account and group has a role. The empty one is the whole cluster."""
        bindings: dict[str, set[str]] = {}
        for kind in ("RoleBinding", "ClusterRoleBinding"):
            for binding in self._cluster.of_kind(kind, ""):
                for subject in maps_at(binding.body, "subjects"):
                    name = text_at(subject, "name")
                    if subject.get("kind") == "ServiceAccount":
                        name = f"{subject.get('namespace') or binding.namespace}/{name}"
                    name = re.sub(r"^system:serviceaccount:(.*):", r"\1/", name)
                    bindings.setdefault(name, set()).add(binding.namespace if kind == "RoleBinding" else "")
        return bindings


def _is_tenant(unit: Unit) -> bool:
    return bool(unit.parent) and unit.key.kind in _IMPERSONATING and not unit.destination


def _flags_in(cluster: AppliedCluster) -> Iterator[tuple[str, str, str]]:
    """Yield controller, flag and value: from Deployments, FluxInstances and the charts of Flux."""
    for deployment in cluster.of_kind("Deployment", ""):
        if deployment.name in _CONTROLLERS:
            yield from _flags_of(
                deployment.name, dig(deployment.body, "spec", "template", "spec", "containers")
            )
    releases = (each for each in cluster.of_kind("HelmRelease", "") if "flux" in each.name)
    values = [dig(each.body, "spec", "values") for each in releases]
    for each in values:
        if dig(each, "multitenancy", "enabled") is True:
            yield from _lockdown(dig(each, "multitenancy", "defaultServiceAccount"))
    instances = [each.body.get("spec") for each in cluster.objects.of_kind("FluxInstance")]
    for spec in (*instances, *(dig(each, "instance") for each in values)):
        if dig(spec, "cluster", "multitenant") is True:
            yield from _lockdown(dig(spec, "cluster", "tenantDefaultServiceAccount"))
            yield "kustomize-controller", _REMOTE_BASES, "true"
        for patch in maps_at(spec, "kustomize", "patches"):
            for controller in _CONTROLLERS:
                if controller in str(dig(patch, "target", "name") or controller):
                    yield from _flags_of(controller, patch.get("patch"))


def _flags_of(controller: str, holder: object) -> Iterator[tuple[str, str, str]]:
    return ((controller, flag, value or "true") for flag, value in _FLAG.findall(str(holder)))


def _lockdown(account: object) -> Iterator[tuple[str, str, str]]:
    for controller in _CONTROLLERS:
        yield controller, _CROSS_NAMESPACE, "true"
        yield controller, _ACCOUNT, str(account or "default")
