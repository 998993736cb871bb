"""The kinds that Kubernetes serves, by group. Written by scripts/generate_scopes.py; do not edit."""

CLUSTER_SCOPED = {
    "": "ComponentStatus Namespace Node PersistentVolume",
    "admissionregistration.k8s.io": "MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingWebhookConfiguration",
    "resource.k8s.io": "DeviceClass",
}
NAMESPACED = {
    "": "ConfigMap Pod Secret Service ServiceAccount",
    "apps": "DaemonSet Deployment ReplicaSet StatefulSet",
}
