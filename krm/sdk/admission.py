"""The API server's admission plugins, for a validator function. Importing this module loads no CEL."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from krm.apiserver.admission.pod_security import Violation
from krm.apiserver.admission.pod_security import violations as pod_security_violations
from krm.apiserver.kubernetes.releases import DEFAULT_RELEASE, minor_of
from krm.model.resources.resource import Resource

if TYPE_CHECKING:
    from krm.apiserver.admission.policies import AdmissionPolicies

__all__ = ["DEFAULT_RELEASE", "Violation", "admission_policies", "minor_of", "pod_security_violations"]


def admission_policies(
    resources: Iterable[Resource], namespaces: Mapping[str, Mapping[str, str]], kube_version: str = ""
) -> "AdmissionPolicies":
    """Return the bound policies among the resources. Its `validate(resource)` yields their objections.

    `namespaces` has the labels of each namespace that is in sight.
    """
    from krm.apiserver.admission.policies import AdmissionPolicies

    return AdmissionPolicies(resources, namespaces, kube_version)
