"""Short objects for the checks across objects, and a way to run one check on them."""

import json

import krm_functions
from krm.base.source import Source
from krm.model.items.resource_list import ResourceList
from krm.model.resources.manifests import read_resources
from krm.sdk.declaration.config import decode_config

GROUPS = {
    "apps/v1": "Deployment StatefulSet",
    "batch/v1": "Job CronJob",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "policy/v1": "PodDisruptionBudget",
    "networking.k8s.io/v1": "Ingress",
    "gateway.networking.k8s.io/v1": "Gateway HTTPRoute ReferenceGrant",
    "traefik.io/v1alpha1": "Middleware",
    "external-secrets.io/v1": "ExternalSecret SecretStore ClusterSecretStore",
    "cert-manager.io/v1": "Certificate Issuer ClusterIssuer",
    "monitoring.coreos.com/v1": "ServiceMonitor PodMonitor",
    "postgresql.cnpg.io/v1": "Cluster",
    "kustomize.toolkit.fluxcd.io/v1": "Kustomization",
    "helm.toolkit.fluxcd.io/v2": "HelmRelease",
    "image.toolkit.fluxcd.io/v1": "ImagePolicy ImageUpdateAutomation",
    "notification.toolkit.fluxcd.io/v1beta3": "Alert Provider",
    "argoproj.io/v1alpha1": "Application",
    "admissionregistration.k8s.io/v1": "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
    "acme.example/v1": "Backup Vault",
}


def new(kind, name, namespace="shop", labels=None, annotations=None, fields=None, **spec):
    api_version = next((key for key, kinds in GROUPS.items() if kind in kinds.split()), "v1")
    metadata = {"name": name, "namespace": namespace, "labels": labels, "annotations": annotations}
    body = {"apiVersion": api_version, "kind": kind, "metadata": {k: v for k, v in metadata.items() if v}}
    return body | ({"spec": spec} if spec else {}) | (fields or {})


def workload(name="web", container=None, kind="Deployment", pod=None, namespace="shop", **spec):
    pod = {"containers": [{"name": "main", "image": "web:1"} | (container or {})]} | (pod or {})
    spec["selector"] = {"matchLabels": {"app": name}}
    return new(kind, name, namespace, template={"metadata": {"labels": {"app": name}}, "spec": pod}, **spec)


def service(name="web", namespace="shop", port=None, **more):
    return new(
        "Service", name, namespace, ports=[port or {"name": "http", "port": 80, "targetPort": 8080}], **more
    )


def results(name, objects, **config):
    """Objects are data, or YAML text."""
    text = "\n---\n".join(each if isinstance(each, str) else json.dumps(each) for each in objects)
    items = ResourceList(read_resources(Source("all.yaml", text.encode())))
    function = krm_functions.load(name)
    function(items, decode_config(function.config, config, next(iter(items)).at))
    return items.results


def codes(name, objects, **config):
    return [each.code for each in results(name, objects, **config) if each.severity != "info"]
