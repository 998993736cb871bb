"""The feature gates that decide whether the API server takes an object."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

# As a config has them: a map like kubeadm's, or the names of the gates that are on.
FeatureGates = Mapping[str, bool] | Sequence[str]

_NEVER = 1000
# For each gate, the first minor version that has it, and the first in which it is on by default.
_GATES = {
    "ClusterTrustBundleProjection": (29, 37),
    "ContainerRestartRules": (34, 35),
    "DynamicResourceAllocation": (26, 34),
    "EnvFiles": (34, 35),
    "HPAScaleToZero": (16, 37),
    "ImageVolume": (31, 35),
    "InPlacePodVerticalScaling": (27, 33),
    "PodCertificateRequest": (34, 37),
    "PodLevelResources": (32, 34),
    "PodLifecycleSleepActionAllowZero": (32, 33),
    "ProcMountType": (12, 33),
    "RelaxedDNSSearchValidation": (32, 33),
    "RelaxedEnvironmentVariableValidation": (30, 32),
    "RelaxedServiceNameValidation": (34, 36),
    "StatefulSetRecreateStrategy": (37, _NEVER),
    "TaintTolerationComparisonOperators": (35, _NEVER),
    "UserNamespacesHostNetworkSupport": (35, _NEVER),
    "UserNamespacesSupport": (28, 33),
}


class Features(NamedTuple):
    """A minor version of Kubernetes, and the state of its gates."""

    minor: int
    enabled: frozenset[str]
    assumed_off: frozenset[str]
    """The gates that are off by default, and which a cluster may have switched on without telling krm."""


def gates_by_name(configured: FeatureGates) -> dict[str, bool]:
    return dict(configured) if isinstance(configured, Mapping) else dict.fromkeys(configured, True)


def features_of(minor: int, configured: FeatureGates = ()) -> Features:
    given = gates_by_name(configured)
    defaults = {name: minor >= on for name, (first, on) in _GATES.items() if minor >= first}
    enabled = frozenset(name for name, default in defaults.items() if given.get(name, default))
    return Features(minor, enabled, frozenset(defaults.keys() - enabled - given.keys()))
