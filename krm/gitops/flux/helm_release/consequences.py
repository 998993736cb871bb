"""What Helm and helm-controller do when an object leaves a release, or a release changes its identity."""

from krm.base.errors import InputError
from krm.gitops.core.references.keys import Key
from krm.gitops.core.units import Fate
from krm.gitops.flux.helm_release.marks import CREATED_FOR, RESOURCE_POLICY, hook_events
from krm.gitops.flux.helm_release.spec import read_spec
from krm.model.resources.resource import Resource


def reason_to_stay(resource: Resource) -> Fate | None:
    from krm.gitops.charts.release import is_from_crds_folder

    if is_from_crds_folder(resource):
        return Fate(False, "Helm never deletes what is in crds/")
    if CREATED_FOR in resource.marks:
        return Fate(False, "Helm never deletes the namespace that it creates")
    if hook_events(resource):
        return Fate(False, "a hook, which Helm does not track")
    if resource.annotations.get(RESOURCE_POLICY, "").strip().lower() == "keep":
        return Fate(False, f"{RESOURCE_POLICY}: keep")
    return None


def is_recreated(resource: Resource) -> bool:
    """Return whether it is a hook, which by default is deleted before it is created again."""
    return bool(hook_events(resource))


def reinstalls(old: Resource, new: Resource) -> list[str]:
    """Return a sentence for each change that makes the controller uninstall the release first."""
    try:
        before, after = _identity(old), _identity(new)
    except InputError:
        return []
    changed = [part for part in before if before[part] and after[part] and before[part] != after[part]]
    return [f"a new {part} uninstalls the release, and then installs it again" for part in changed]


def _identity(release: Resource) -> dict[str, str]:
    spec, key = read_spec(release), Key.of(release)
    # A path in git can change while the chart's name stays.
    is_named = spec.chart is not None and spec.chart.spec.source_ref.kind == "HelmRepository"
    return {
        "release name": spec.name_for(key),
        "target namespace": spec.namespace_for(key),
        "storage namespace": spec.storage_namespace or key.namespace,
        "chart name": spec.chart.spec.chart if spec.chart and is_named else "",
    }
