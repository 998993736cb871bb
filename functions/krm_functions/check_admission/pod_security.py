"""Report the pods and pod templates that fall short of their namespace's Pod Security level."""

import re
from collections.abc import Mapping

from krm.sdk import ResourceList
from krm.sdk.admission import DEFAULT_RELEASE, minor_of, pod_security_violations
from krm.sdk.cluster import Cluster

from .mutation import severity_of_refusal

_LABEL = "pod-security.kubernetes.io/"
# Later versions allow more to a pod with `hostUsers: false`.
_LAST_STRICT_MINOR = 34


def check_pod_security(
    cluster: Cluster, namespaces: Mapping[str, Mapping[str, str]], kube_version: str, items: ResourceList
) -> None:
    latest, refusal = minor_of(kube_version or DEFAULT_RELEASE), severity_of_refusal(cluster)
    for pod in cluster.pods:
        owner, labels = pod.owner, namespaces.get(pod.owner.namespace, {})
        if "test" in owner.annotations.get("helm.sh/hook", ""):  # it runs only on request
            continue
        for mode in ("enforce", "warn"):
            if (level := labels.get(_LABEL + mode)) not in ("baseline", "restricted"):
                continue
            pinned = re.fullmatch(r"v1\.([0-9]{1,4})", labels.get(f"{_LABEL}{mode}-version", ""))
            found = pod_security_violations(pod, level, min(int(pinned[1]), latest) if pinned else latest)
            severity, help = refusal, f"change the pod, or the label {_LABEL}{mode} of its Namespace"
            if not (found or pinned or kube_version) and "hostUsers" in pod.spec:
                found, severity = pod_security_violations(pod, level, _LAST_STRICT_MINOR), "warning"
                help = f"Kubernetes 1.{_LAST_STRICT_MINOR + 1} allows it; set kubeVersion to say so"
            if found:
                is_enforced = mode == "enforce"
                subject = owner if owner.kind == "Pod" else f"the pods of {owner}"
                rules = "; ".join(dict.fromkeys(each.rule for each in found))
                items.warn(
                    "pod-security-refused" if is_enforced else "pod-security-warned",
                    f'the level "{level}" {"refuses" if is_enforced else "warns of"} {subject}: {rules}',
                    help=help,
                    resource=owner,
                    field=(*pod.path, *found[0].field),
                    severity=severity if is_enforced else "info",
                )
                break
