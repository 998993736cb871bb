"""Generate a ConfigMap from literals, env files and files."""

from krm.kyaml.nodes import Map
from krm.model.entries import ConfigMapEntry
from krm.sdk import ResourceList, function
from krm.sdk.common.generators import GeneratorConfig, as_base64, as_text, generate
from krm.sdk.common.key_values import read_values


class ConfigMapGenerator(GeneratorConfig, ConfigMapEntry):
    """Generate a ConfigMap. Its name and namespace default to those of the config."""


@function("configmap-generator", ConfigMapGenerator, idempotent=True, generator=True, copies=False)
def run(items: ResourceList, config: ConfigMapGenerator) -> None:
    fields: Map = {}
    for key, value in read_values(items, config, config.file).items():
        if config.emit_binary_data or (text := as_text(value)) is None:
            fields.setdefault("binaryData", {})[key] = as_base64(value)
        else:
            fields.setdefault("data", {})[key] = text
    generate(items, config, "ConfigMap", fields)
