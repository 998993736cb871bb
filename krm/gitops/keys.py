"""The name by which one object of a cluster refers to another."""

from typing import NamedTuple

from krm.resources.resource import Resource

FLUX_SYSTEM = "flux-system"


class Key(NamedTuple):
    kind: str
    namespace: str
    name: str

    @classmethod
    def of(cls, resource: Resource) -> "Key":
        """Return the key of an object. A Flux object without a namespace is taken to be in Flux's own."""
        is_flux = resource.group.endswith((".fluxcd.io", "fluxcd.controlplane.io"))
        return cls(resource.kind, resource.namespace or (FLUX_SYSTEM if is_flux else ""), resource.name)

    @property
    def full_name(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name

    def __str__(self) -> str:
        return "/".join(self)
