"""Report what the Kubernetes API server would refuse."""

from krm.sdk import Config, ResourceList, function


class KubernetesValidator(Config):
    kube_version: str = ""
    """The Kubernetes version to judge by, such as "1.33". The default is the newest that krm knows."""


@function("validate", KubernetesValidator, idempotent=True, copies=False)
def run(items: ResourceList, config: KubernetesValidator) -> None:
    # Imported here, since looking up any other function's kind loads this module too.
    from krm.apiserver.kubernetes.releases import known_release
    from krm.apiserver.results import validate_resources, validator_for

    release = known_release(config.kube_version, config.at.child("kubeVersion"))
    validator = validator_for(items, release, [items.schema], is_final=False)
    for result in validate_resources(items, validator).results:
        items.warn(
            result.code,
            result.message,
            help=result.help,
            resource=result.resource,
            field=result.field,
            severity=result.severity,
        )
