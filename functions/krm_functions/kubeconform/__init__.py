"""Run `validate` under the config of kpt's kubeconform and kubeval."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import krm_functions
from krm.sdk import Config, ResourceList, function
from krm.sdk.text import Text

_KEYS = {"ignore_missing_schemas": "ignoreMissingSchemas", "kubernetes_version": "kubeVersion"}
_LOCATION_KEYS = ("schema_location", "schema_locations", "additional_schema_locations")
# kpt's image has the schemas of Config Connector, so a package need not allow for their absence.
_CONFIG_CONNECTOR = ".cnrm.cloud.google.com"


class Kubeconform(Config):
    """Validate the items against their schemas."""

    strict: bool = False
    """Refuse the fields that a schema lacks."""
    ignore_missing_schemas: bool = False
    """Let a kind without a schema pass."""
    skip_kinds: Sequence[str] = ()
    """Kinds not to validate, as `Kind` or `apiVersion/Kind`."""
    schemas: Sequence[Text] = ()
    """Catalogs of JSON Schemas for custom kinds: folders, URLs or templates."""
    kube_version: str = ""
    """The Kubernetes version to validate against. By default the newest that krm knows."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        lists = (*_LOCATION_KEYS, "skip_kinds")
        fields = super().from_pairs({_KEYS.get(k, k): text for k, text in pairs.items() if k not in lists})
        if fields.get("kubeVersion") == "master":
            del fields["kubeVersion"]
        locations = [each for key in _LOCATION_KEYS for each in _listed(pairs.get(key, ""))]
        schemas = [each.removeprefix("file://") for each in locations if each != "default"]
        return {"schemas": schemas, "skipKinds": _listed(pairs.get("skip_kinds", ""))} | fields

    def with_locations(self, locate: Callable[[Text], Text]) -> Config:
        if not self.schemas:
            return self
        inner: Any = krm_functions.load("validate").config
        return self.replace(schemas=inner(schemas=self.schemas).with_locations(locate).schemas)


@function("kubeconform", Kubeconform, idempotent=True, copies=False)
def run(items: ResourceList, config: Kubeconform) -> None:
    kinds = {f"{each.api_version}/{each.kind}": each.group.endswith(_CONFIG_CONNECTOR) for each in items}
    for is_config_connector in sorted(set(kinds.values())):
        others = [kind for kind in kinds if kinds[kind] != is_config_connector]
        krm_functions.run_step(
            "validate",
            items,
            config,
            kube_version=config.kube_version,
            schemas=config.schemas,
            skip_kinds=(*config.skip_kinds, *others),
            ignore_unknown_fields=not config.strict,
            require_schemas=not (config.ignore_missing_schemas or is_config_connector),
        )


def _listed(text: str) -> list[str]:
    return [each.strip() for each in text.split(",") if each.strip()]
