"""The name by which one object of a cluster refers to another."""

from typing import NamedTuple

from krm.model.resources.resource import Resource

BUILT_IN_NAMESPACES = ("default", "kube-system", "kube-public", "kube-node-lease")
FLUX_SYSTEM = "flux-system"


class Key(NamedTuple):
    kind: str
    namespace: str
    name: str

    @classmethod
    def of(cls, resource: Resource) -> "Key":
        """Return the key of an object. A controller's object without a namespace is in the controller's."""
        namespace = resource.namespace
        if not namespace and resource.group.endswith((".fluxcd.io", "fluxcd.controlplane.io")):
            namespace = FLUX_SYSTEM
        elif not namespace and resource.group == "argoproj.io":
            namespace = "argocd"
        return tuple.__new__(cls, (resource.kind, namespace, resource.name))  # twice as quick as `cls(...)`

    @property
    def full_name(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name

    def __str__(self) -> str:
        return "/".join(self)
