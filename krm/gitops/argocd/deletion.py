"""When Argo CD deletes an object, and which changes to an Application alter that."""

from krm.gitops.argocd.spec import RESOURCES_FINALIZER
from krm.gitops.argocd.tracking import hook_names
from krm.gitops.core.units import Fate
from krm.kyaml.nodes import dig, in_metadata, to_yaml11_data
from krm.model.resources.resource import Resource
from krm.model.schema.crd import is_crd


def fate_when_removed(application: Resource, resource: Resource, leaves_nothing: bool) -> Fate:
    """Return what happens to an object that an Application no longer renders."""
    prune = _sync_option("Prune", application, resource)
    if hook_names(resource):
        return Fate(False, "a hook is never pruned")
    if prune == "false":
        return Fate(False, "Prune=false")
    if not _prunes(application):
        return Fate(False, "until someone syncs with pruning")
    if leaves_nothing and not _automated(application, "allowEmpty"):
        return Fate(False, "an automatic sync does not prune everything without allowEmpty")
    return Fate(True, "pruned once someone confirms" if prune == "confirm" else "pruned")


def fate_when_deleted(application: Resource, resource: Resource) -> Fate:
    """Return what happens to one of an Application's objects when the Application itself is deleted."""
    if not has_resources_finalizer(application):
        return Fate(False, "the Application has no resources finalizer")
    if is_crd(resource):
        return Fate(False, "a CRD outlives its Application")
    delete = _sync_option("Delete", application, resource)
    if delete == "false":
        return Fate(False, "Delete=false")
    if resource.annotations.get("helm.sh/resource-policy") == "keep":
        return Fate(False, "helm.sh/resource-policy: keep")
    return Fate(
        True, "with its Application, once someone confirms" if delete == "confirm" else "with its Application"
    )


def is_recreated(application: Resource, resource: Resource) -> bool:
    is_forced = all(_sync_option(name, application, resource) == "true" for name in ("Replace", "Force"))
    return is_forced or bool(hook_names(resource))


def has_resources_finalizer(application: Resource) -> bool:
    finalizers = in_metadata(application.body, "finalizers")
    return type(finalizers) is list and any(
        str(each).partition("/")[0] == RESOURCES_FINALIZER for each in finalizers
    )


def application_dangers(old: Resource, new: Resource) -> list[str]:
    dangers = []
    if has_resources_finalizer(new) and not has_resources_finalizer(old):
        dangers.append("from now on, deleting the Application deletes its objects")
    if _prunes(new) and not _prunes(old):
        dangers.append("pruning starts, and deletes whatever left git earlier")
    return dangers


def _prunes(application: Resource) -> bool:
    return bool(_automated(application, "prune")) and _automated(application, "enabled") is not False


def _automated(application: Resource, field: str) -> object:
    return to_yaml11_data(dig(application.body, "spec", "syncPolicy", "automated", field))


def _sync_option(name: str, application: Resource, resource: Resource) -> str:
    """Return the value of a sync option. The object's own beats the Application's."""
    common = dig(application.body, "spec", "syncPolicy", "syncOptions")
    own = resource.annotations.get("argocd.argoproj.io/sync-options", "").split(",")
    options = [
        str(option).strip().partition("=") for option in (*(common if type(common) is list else ()), *own)
    ]
    return {key: value for key, _, value in options}.get(name, "")
