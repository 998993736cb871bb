"""Report what the Kubernetes API server would refuse."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from krm.model.typed.model import Text, WithheldUrl
from krm.sdk import Config, ResourceList, function


class KubernetesValidator(Config):
    kube_version: str = ""
    """The Kubernetes version to validate against, such as "1.33". By default the newest that krm knows."""
    feature_gates: Mapping[str, bool] | Sequence[str] = ()
    """The feature gates that the API server has switched on or off, such as `HPAScaleToZero: true`."""
    schemas: Sequence[Text] = ()
    """Catalogs of JSON Schemas for custom kinds: folders, URLs, or templates as kubeconform takes them."""
    skip_kinds: Sequence[str] = ()
    """Kinds not to validate, as `Kind` or `apiVersion/Kind`."""
    ignore_unknown_fields: bool = False
    """Do not report the fields that a schema lacks."""
    require_schemas: bool = False
    """Make a kind without a schema an error."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        fields = super().from_pairs(pairs)
        for key in pairs.keys() & {"featureGates", "schemas", "skipKinds"}:
            fields[key] = [each.strip() for each in pairs[key].split(",") if each.strip()]
        if gates := fields.get("featureGates"):  # as the API server's own flag takes them
            states = (each.partition("=") for each in gates)
            fields["featureGates"] = {name: state.lower() != "false" for name, _, state in states}
        return fields

    def with_locations(self, locate: Callable[[Text], Text]) -> Config:
        if not self.schemas:
            return self
        from krm.apiserver.catalogs.catalog import relocated

        return self.replace(schemas=[relocated(each, locate) for each in self.schemas])


@function("validate", KubernetesValidator, idempotent=True, copies=False)
def run(items: ResourceList, config: KubernetesValidator) -> None:
    # Imported here, since looking up any other function's kind loads this module too.
    from krm.apiserver.catalogs.catalog import Catalog
    from krm.apiserver.kubernetes.releases import require_supported
    from krm.apiserver.problems import NO_SCHEMA, UNKNOWN_FIELD
    from krm.apiserver.results import schemas_for, validate_resources
    from krm.apiserver.validator import Validator
    from krm.model.resources.manifests import resources_in_lists

    require_supported(config.kube_version, config.at.child("kubeVersion"))
    withheld = [each for each in config.schemas if isinstance(each, WithheldUrl)]
    named = [Catalog(each, each.at) for each in config.schemas if each not in withheld]
    validator = Validator(
        config.kube_version,
        schemas_for(items, [items.schema]),
        catalogs=[*named, *(items.schema.given.catalogs if items.schema.given else ())],
        feature_gates=config.feature_gates,
        is_final=False,
    )
    skipped = set(config.skip_kinds)
    objects = resources_in_lists(items)
    wanted = (each for each in objects if skipped.isdisjoint((each.kind, f"{each.api_version}/{each.kind}")))
    for result in validate_resources(wanted, validator).results:
        if result.code == UNKNOWN_FIELD and config.ignore_unknown_fields:
            continue
        if result.code == NO_SCHEMA and withheld:
            result = result._replace(severity="warning", help=_how_to_ask(withheld[0]))
        elif result.code == NO_SCHEMA and config.require_schemas:
            result = result._replace(severity="error")
        items.warn(
            result.code,
            result.message,
            at=None if result.resource else result.at or config.at,
            help=result.help,
            resource=result.resource,
            field=result.field,
            severity=result.severity,
            cause=result.cause,
        )


def _how_to_ask(url: str) -> str:
    from krm.base.credentials import without_credentials

    flags = "pass it to `krm schemas pull --from`, or to --schemas"
    return f"{without_credentials(url)} is asked only if a flag names it: {flags}"
