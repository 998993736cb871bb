"""How helm-controller and Helm install, upgrade and uninstall a HelmRelease."""

import re
from collections.abc import Collection, Sequence

from krm.base.errors import InputError
from krm.gitops.charts.release import is_from_crds_folder
from krm.gitops.core.applier import Fate, Method, Stage, StaleSource, is_deleted_as_hook
from krm.gitops.core.units import Unit
from krm.gitops.flux.applying.common import FluxApplier
from krm.gitops.flux.helm_release.marks import CREATED_FOR, RESOURCE_POLICY, hook_events
from krm.gitops.flux.helm_release.spec import read_spec
from krm.gitops.flux.helm_release.unit import HelmReleaseUnit
from krm.gitops.flux.kustomization.switches import is_set
from krm.kyaml.edit.comparing import same
from krm.kyaml.nodes import dig, text_at, to_json_data
from krm.model.resources.resource import Resource

# The API groups that well-known charts define, for a release that is not expanded.
_GROUPS_OF_CHARTS = {
    "cert-manager": ("cert-manager.io",),
    "cloudnative-pg": ("postgresql.cnpg.io",),
    "external-secrets": ("external-secrets.io",),
    "keda": ("keda.sh",),
    "kube-prometheus-stack": ("monitoring.coreos.com",),
    "kyverno": ("kyverno.io",),
    "longhorn": ("longhorn.io",),
    "metallb": ("metallb.io",),
    "rook-ceph": ("ceph.rook.io",),
    "sealed-secrets": ("bitnami.com",),
    "strimzi-kafka-operator": ("kafka.strimzi.io",),
    "traefik": ("traefik.io",),
}


class HelmReleaseApplier(FluxApplier):
    ordering_help = (
        "make what it needs a hook of a lower helm.sh/hook-weight, or install that from another release"
    )

    def stages(self) -> Sequence[Stage]:
        first = [each for each in self.resources if is_from_crds_folder(each) or CREATED_FOR in each.marks]
        apart = set(first)
        ordinary = [each for each in self.resources if each not in apart and not hook_events(each)]
        waits = self._field("install", "disableWait") is not True
        return [
            Stage("crds/", first),
            Stage("", (), looked_up=ordinary),
            *self._hook_stages("pre-install"),
            Stage("the install", ordinary, ordinary if waits else ()),
            *self._hook_stages("post-install"),
        ]

    def created_namespaces(self) -> Collection[str]:
        target = self._field("targetNamespace")
        is_created = target and self._field("install", "createNamespace") is True
        return [*super().created_namespaces(), *([str(target)] if is_created else [])]

    def expected_groups(self) -> Collection[str]:
        if self.unit.resources is not None or self._field("install", "crds") == "Skip":
            return ()
        return _GROUPS_OF_CHARTS.get(_chart_name(self.unit), ())

    def is_conditional(self, resource: Resource) -> bool:
        release = self.unit.release if isinstance(self.unit, HelmReleaseUnit) else None
        return release is not None and release.may_ask_for(resource.group)

    def method(self, resource: Resource) -> Method:
        """Return how an upgrade applies: as the install did, unless `upgrade.serverSideApply` says.

        Helm's client-side patch counts as "other", since it needs no last-applied annotation.
        """
        on_upgrade, on_install = (self._field(each, "serverSideApply") for each in ("upgrade", "install"))
        is_server_side = on_upgrade == "enabled" or (on_upgrade != "disabled" and on_install is not False)
        return "server-side" if is_server_side else "other"

    def why_always_recreated(self, resource: Resource) -> str:
        is_hook = any(each.endswith("-upgrade") for each in hook_events(resource))
        return "it is a hook" if is_hook and is_deleted_as_hook(resource) else ""

    def why_dropped(self, old: Resource, new: Resource) -> str:
        return "a hook is no part of the release" if hook_events(new) and not _reason_to_stay(old) else ""

    def why_not_added(self, resource: Resource) -> str:
        if is_from_crds_folder(resource):
            return "upgrade.crds is Skip" if self._field("upgrade", "crds") == "Skip" else ""
        events = hook_events(resource)
        runs_on_install_only = events and all(each.endswith("-install") for each in events)
        return "the hook runs only when the release is installed" if runs_on_install_only else ""

    def why_not_updated(self, resource: Resource) -> str:
        if is_from_crds_folder(resource) and self._field("upgrade", "crds") != "CreateReplace":
            return "only upgrade.crds: CreateReplace is sure to update what is in crds/"
        return self.why_not_added(resource)

    def stale_source(self, old: Unit) -> StaleSource | None:
        """Return why Flux keeps the old chart, if its files changed but not its name or version."""
        new = self.unit
        if not (isinstance(old, HelmReleaseUnit) and isinstance(new, HelmReleaseUnit)):
            return None
        if not (old.release and new.release and new.packed_as and old.packed_as == new.packed_as):
            return None
        if old.release.chart.key == new.release.chart.key:
            return None
        return StaleSource(
            "Flux keeps the old chart until Chart.yaml has a new version, or reconcileStrategy is Revision",
            old.release.values.data == new.release.values.data and _spec_of(old) == _spec_of(new),
        )

    def fate_on_removal(self, resource: Resource) -> Fate:
        return _reason_to_stay(resource) or Fate(True, "removed by the upgrade")

    def fate_on_deletion(self, resource: Resource) -> Fate:
        if is_set(self.declaration, "suspend"):
            return Fate(False, "its HelmRelease is suspended")
        stays = None if resource is self.declaration else _reason_to_stay(resource)
        return stays or Fate(True, "uninstalled")

    def reinstalls(self, old: Unit) -> list[str]:
        if same(old.declaration.body, self.declaration.body) and _chart_name(old) == _chart_name(self.unit):
            return []
        try:
            before, after = _identity(old), _identity(self.unit)
        except InputError:
            return []
        if self._field("upgrade", "chartNameChangeStrategy") == "InPlaceUpdate":
            del before["chart name"]
        changed = [part for part in before if before[part] and after[part] and before[part] != after[part]]
        alert = f"a new {' and '.join(changed)} uninstalls the release, and then installs it again"
        return [alert] if changed else []

    def _field(self, *path: str) -> object:
        return to_json_data(dig(self.declaration.body, "spec", *path))

    def _hook_stages(self, event: str) -> list[Stage]:
        """Return a stage for each hook. Helm runs them by weight, then name, and waits for Jobs and Pods."""
        if self._field("install", "disableHooks") is True:
            return []
        hooks = [each for each in self.resources if event in hook_events(each)]
        hooks.sort(key=lambda each: (_weight(each), each.name, each.kind in ("Job", "Pod")))
        return [
            Stage(
                f"{event} hook, weight {_weight(each)}", [each], [each] if each.kind in ("Job", "Pod") else ()
            )
            for each in hooks
        ]


def _weight(hook: Resource) -> int:
    text = hook.annotations.get("helm.sh/hook-weight", "")
    return int(text) if re.fullmatch(r"[-+]?[0-9]{1,18}", text) else 0


def _spec_of(unit: Unit) -> object:
    return to_json_data(unit.declaration.body.get("spec"))


def _reason_to_stay(resource: Resource) -> Fate | None:
    if is_from_crds_folder(resource):
        return Fate(False, "Helm never deletes what is in crds/")
    if CREATED_FOR in resource.marks:
        return Fate(False, "Helm never deletes the namespace that it creates")
    if hook_events(resource):
        return Fate(False, "a hook, which Helm does not track")
    if resource.annotations.get(RESOURCE_POLICY, "").strip().lower() == "keep":
        return Fate(False, f"{RESOURCE_POLICY}: keep")
    return None


def _identity(unit: Unit) -> dict[str, str]:
    spec = read_spec(unit.declaration)
    return {
        "release name": spec.name_for(unit.key),
        "target namespace": spec.namespace_for(unit.key),
        "storage namespace": spec.storage_namespace or unit.key.namespace,
        "chart name": _chart_name(unit),
    }


def _chart_name(unit: Unit) -> str:
    """Return the name in the chart's Chart.yaml, as far as that is known."""
    if isinstance(unit, HelmReleaseUnit) and unit.chart_name:
        return unit.chart_name
    chart = dig(unit.declaration.body, "spec", "chart", "spec")
    return (
        text_at(chart, "chart").rpartition("/")[2]
        if dig(chart, "sourceRef", "kind") == "HelmRepository"
        else ""
    )
