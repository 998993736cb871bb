"""How `kpt live apply` prunes a package."""

from krm.gitops.core.applier import Applier, Fate
from krm.model.resources.resource import Resource

# The annotations with which an object asks `kpt live apply` not to prune it.
_KEPT = (("cli-utils.sigs.k8s.io/on-remove", "keep"), ("client.lifecycle.config.k8s.io/deletion", "detach"))


class PackageApplier(Applier):
    def fate_on_removal(self, resource: Resource) -> Fate:
        annotations = resource.annotations
        for key, value in _KEPT:
            if annotations.get(key) == value:
                return Fate(False, f"{key} is {value}")
        return Fate(True, "pruned")
