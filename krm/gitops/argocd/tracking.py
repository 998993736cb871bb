"""What Argo CD does to rendered objects: it marks them, gives them their namespace, and drops repeats."""

from collections.abc import Sequence

from krm.base.errors import InputError
from krm.base.source import Place
from krm.gitops.argocd.installation.settings import Settings
from krm.kyaml.nodes import in_metadata, require_map
from krm.kyaml.scalars import describe_type
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.crd import is_crd
from krm.model.schema.types import Schema
from krm.orchestrator.operations import Step
from krm.sdk.declaration.config import Config
from krm.sdk.declaration.function import function

TRACKING_ID = "argocd.argoproj.io/tracking-id"
INSTALLATION_ID = "argocd.argoproj.io/installation-id"
INSTANCE_LABEL = "app.kubernetes.io/instance"
NOT_BUILT = "with directory options Argo CD does not build a kustomization"
_LONGEST_LABEL = 63
_HELM_HOOKS = frozenset(
    f"{when}-{what}" for when in ("pre", "post") for what in ("install", "upgrade", "delete")
)


class Tracking(Config):
    """Mark the objects as an Application's."""

    application: str = ""
    namespace: str = ""
    method: str = "annotation"
    label_key: str = INSTANCE_LABEL
    installation_id: str = ""


class DestinationNamespace(Config):
    """Give the namespace to namespaced objects that have none, and take it from cluster-scoped ones."""

    namespace: str = ""


def finishing_steps(application: Resource, settings: Settings, namespace: str) -> list[Step]:
    entries = settings.entries
    tracking = Tracking(
        application=settings.instance_name(application),
        namespace=namespace,
        method=entries.get("application.resourceTrackingMethod") or "annotation",
        label_key=entries.get("application.instanceLabelKey") or INSTANCE_LABEL,
        installation_id=entries.get("installationID", ""),
    )
    namespace_at = application.at.child("spec", "destination", "namespace")
    return [
        Step(_track, tracking, application.at.child("metadata", "name")),
        Step(_place, DestinationNamespace(namespace=namespace), namespace_at),
    ]


@function("argocd-tracking", Tracking, copies=False)
def _track(items: ResourceList, config: Tracking) -> None:
    for resource in items:
        if is_crd(resource):
            continue
        if config.method != "label":
            where = f"{resource.namespace or config.namespace}/{resource.name}"
            tracking_id = f"{config.application}:{resource.group}/{resource.kind}:{where}"
            _mark(resource, "annotations", TRACKING_ID, tracking_id)
        if config.installation_id and config.method != "label":
            _mark(resource, "annotations", INSTALLATION_ID, config.installation_id)
        if config.method == "label":
            _mark(resource, "labels", config.label_key, config.application)
        elif config.method == "annotation+label":
            _mark(resource, "labels", config.label_key, config.application[:_LONGEST_LABEL].rstrip("-._"))


def _mark(resource: Resource, field: str, key: str, value: str) -> None:
    entries = in_metadata(resource.body, field)
    if entries is not None:
        require_map(entries, f'"{field}"', resource.at.child("metadata", field))
    for name, old in (entries or {}).items():
        if not isinstance(old, str):
            message = (
                f'"{name}" of {resource} is {describe_type(old)}, and Argo CD fails unless it is a string'
            )
            raise InputError(
                "field-type", message, resource.at.child("metadata", field, name), "put it in quotes"
            )
    resource.set_metadata(field, (entries or {}) | {key: value})


@function("argocd-destination", DestinationNamespace, copies=False)
def _place(items: ResourceList, config: DestinationNamespace) -> None:
    for resource in items:
        namespace = "" if resource.cluster_scoped else resource.namespace or str(config.namespace)
        if namespace != resource.namespace:
            resource.set_metadata("namespace", namespace)
            resource.read_identity()
    items.replace_all(items)


def _identity(resource: Resource) -> tuple[str, ...]:
    return resource.group, resource.kind, resource.namespace, resource.name


def without_repeats(resources: Sequence[Resource], results: list[Result]) -> list[Resource]:
    """Return the objects, of several with one identity only the last."""
    last = {_identity(resource): resource for resource in resources}
    kept = []
    for resource in resources:
        winner = last[_identity(resource)]
        if winner is resource or not resource.name:
            kept.append(resource)
            continue
        message = f"the Application renders {resource} more than once, and Argo CD applies only the last"
        help = f"the last is at {winner.at.position()}"
        result = Result("warning", "argocd-object-repeated", message, resource.at, help, resource)
        results.append(result._replace(is_suspicion=winner.body == resource.body))
    return kept


def report_unusable(resources: Sequence[Resource], namespace_at: Place, schema: Schema) -> list[Result]:
    """Return a warning for each object that Argo CD renders and then cannot apply."""
    results = []
    for resource in resources:
        lacking = "apiVersion" if not resource.version else ""
        if not (resource.name or in_metadata(resource.body, "generateName")):
            lacking = "name"
        if lacking:
            message = f"the {resource.kind} has no {lacking}, so the sync fails"
            is_kustomization = resource.group == "kustomize.config.k8s.io"
            help = NOT_BUILT if is_kustomization else ""
            field = ("metadata", "name") if lacking == "name" else ("apiVersion",)
            results.append(
                Result("warning", "argocd-object-invalid", message, resource.at, help, resource, field)
            )
    namespaced = [
        each for each in resources if schema.known_scope(each.group, each.version, each.kind) is False
    ]
    if unplaced := [each for each in namespaced if not each.namespace]:
        message = f"{unplaced[0]} has no namespace and the destination gives none, so the sync fails"
        help = "set destination.namespace"
        results.append(Result("warning", "argocd-object-invalid", message, namespace_at, help, unplaced[0]))
    return results


def hook_names(resource: Resource) -> set[str]:
    """Return Argo CD's hooks of an object, or else Helm's."""
    annotations = resource.annotations
    names = annotations.get("argocd.argoproj.io/hook") or annotations.get("helm.sh/hook", "")
    return set(names.replace(",", " ").split()) - {"crd-install"}


def is_applied(resource: Resource) -> bool:
    """Return whether a sync or a deletion ever applies the object. Helm's tests, for one, are not."""
    names = hook_names(resource)
    if names and "argocd.argoproj.io/hook" in resource.annotations:
        return "Skip" not in names
    return not names or bool(names & _HELM_HOOKS)
