"""The fields of Kubernetes' own types that exclude each other. The API server refuses two of one group.

for group in ONE_OF_GROUPS:
    print(group.places, group.fields)
"""

from typing import NamedTuple


class OneOfGroup(NamedTuple):
    """Fields of one type, of which at most one may be set. A null or an empty string is not set."""

    definition: str  # the type's name in the OpenAPI document, without "io.k8s.api."
    places: tuple[str, ...]  # how the paths to such a map end, without list indexes
    fields: tuple[str, ...]
    kinds: tuple[str, ...] = ()  # if any, the places count only in objects of these kinds
    required: bool = False  # whether the API server also refuses a map with none of them


class Union(NamedTuple):
    """A map in which one field says which of the others may be set."""

    definition: str
    places: tuple[str, ...]
    discriminator: str
    allowed_with: dict[str, tuple[str, ...]]  # for a field, the values of the discriminator that allow it
    kinds: tuple[str, ...] = ()
    default: str = ""  # of the discriminator


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


_SHARED_VOLUME_SOURCES = """awsElasticBlockStore azureDisk azureFile cephfs cinder csi fc flexVolume flocker
    gcePersistentDisk glusterfs hostPath iscsi nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO
    storageos vsphereVolume """
_POD_VOLUME_SOURCES = (
    "configMap downwardAPI emptyDir ephemeral gitRepo image persistentVolumeClaim projected secret"
)
_WEBHOOKS = ("MutatingWebhookConfiguration", "ValidatingWebhookConfiguration")

ONE_OF_GROUPS = (
    OneOfGroup("core.v1.Volume", ("spec.volumes",), _words(_SHARED_VOLUME_SOURCES + _POD_VOLUME_SOURCES)),
    OneOfGroup(
        "core.v1.PersistentVolumeSpec",
        ("spec",),
        _words(_SHARED_VOLUME_SOURCES + "local"),
        ("PersistentVolume",),
        required=True,
    ),
    OneOfGroup(
        "core.v1.VolumeProjection",
        ("projected.sources",),
        _words("clusterTrustBundle configMap downwardAPI podCertificate secret serviceAccountToken"),
    ),
    OneOfGroup(
        "core.v1.DownwardAPIVolumeFile",
        ("downwardAPI.items",),
        ("fieldRef", "resourceFieldRef"),
        required=True,
    ),
    OneOfGroup("core.v1.VolumeMount", ("volumeMounts",), ("subPath", "subPathExpr")),
    OneOfGroup("core.v1.EnvVar", ("env",), ("value", "valueFrom")),
    OneOfGroup(
        "core.v1.EnvVarSource",
        ("env.valueFrom",),
        _words("configMapKeyRef fieldRef fileKeyRef resourceFieldRef secretKeyRef"),
        required=True,
    ),
    OneOfGroup("core.v1.EnvFromSource", ("envFrom",), ("configMapRef", "secretRef"), required=True),
    OneOfGroup(
        "core.v1.Probe",
        ("livenessProbe", "readinessProbe", "startupProbe"),
        ("exec", "grpc", "httpGet", "tcpSocket"),
        required=True,
    ),
    OneOfGroup(
        "core.v1.LifecycleHandler",
        ("lifecycle.postStart", "lifecycle.preStop"),
        ("exec", "httpGet", "sleep", "tcpSocket"),
        required=True,
    ),
    OneOfGroup(
        "core.v1.PodResourceClaim",
        ("spec.resourceClaims",),
        ("resourceClaimName", "resourceClaimTemplateName"),
        required=True,
    ),
    OneOfGroup(
        "batch.v1.PodFailurePolicyRule",
        ("podFailurePolicy.rules",),
        ("onExitCodes", "onPodConditions"),
        required=True,
    ),
    OneOfGroup(
        "policy.v1.PodDisruptionBudgetSpec",
        ("spec",),
        ("maxUnavailable", "minAvailable"),
        ("PodDisruptionBudget",),
    ),
    OneOfGroup(
        "networking.v1.IngressBackend",
        ("spec.defaultBackend", "paths.backend"),
        ("resource", "service"),
        ("Ingress",),
        required=True,
    ),
    OneOfGroup(
        "networking.v1.ServiceBackendPort", ("service.port",), ("name", "number"), ("Ingress",), required=True
    ),
    OneOfGroup(
        "networking.v1.NetworkPolicyPeer",
        ("ingress.from", "egress.to"),
        ("ipBlock", "podSelector"),
        ("NetworkPolicy",),
    ),
    OneOfGroup(
        "networking.v1.NetworkPolicyPeer",
        ("ingress.from", "egress.to"),
        ("ipBlock", "namespaceSelector"),
        ("NetworkPolicy",),
    ),
    OneOfGroup(
        "admissionregistration.v1.WebhookClientConfig",
        ("webhooks.clientConfig",),
        ("service", "url"),
        _WEBHOOKS,
        required=True,
    ),
    OneOfGroup(
        "admissionregistration.v1.ParamRef",
        ("spec.paramRef",),
        ("name", "selector"),
        ("ValidatingAdmissionPolicyBinding",),
        required=True,
    ),
    OneOfGroup(
        "apiextensions.v1.WebhookClientConfig",
        ("conversion.webhook.clientConfig",),
        ("service", "url"),
        ("CustomResourceDefinition",),
        required=True,
    ),
    OneOfGroup(
        "autoscaling.v2.MetricTarget",
        ("resource.target", "containerResource.target"),
        ("averageUtilization", "averageValue"),
        ("HorizontalPodAutoscaler",),
        required=True,
    ),
)

UNIONS = (
    Union(
        "apps.v1.DeploymentStrategy",
        ("spec.strategy",),
        "type",
        {"rollingUpdate": ("RollingUpdate",)},
        ("Deployment",),
        default="RollingUpdate",
    ),
    Union(
        "apps.v1.StatefulSetUpdateStrategy",
        ("spec.updateStrategy",),
        "type",
        {"rollingUpdate": ("RollingUpdate",)},
        ("StatefulSet",),
        default="RollingUpdate",
    ),
    Union("core.v1.SeccompProfile", ("seccompProfile",), "type", {"localhostProfile": ("Localhost",)}),
    Union("core.v1.AppArmorProfile", ("appArmorProfile",), "type", {"localhostProfile": ("Localhost",)}),
    Union(
        "core.v1.ServiceSpec",
        ("spec",),
        "type",
        {
            "allocateLoadBalancerNodePorts": ("LoadBalancer",),
            "loadBalancerClass": ("LoadBalancer",),
            "loadBalancerSourceRanges": ("LoadBalancer",),
        },
        ("Service",),
        default="ClusterIP",
    ),
    Union(
        "apiextensions.v1.CustomResourceConversion",
        ("spec.conversion",),
        "strategy",
        {"webhook": ("Webhook",)},
        ("CustomResourceDefinition",),
        default="None",
    ),
)
