"""Generate a Secret from literals, env files and files."""

from krm.kyaml.nodes import Map
from krm.model.entries import SecretEntry
from krm.sdk import InputError, ResourceList, function
from krm.sdk.common.generators import GeneratorConfig, as_base64, as_text, generate, host_merges
from krm.sdk.common.key_values import read_values


class SecretGenerator(GeneratorConfig, SecretEntry):
    """Generate a Secret. Its name and namespace default to those of the config."""


@function("secret-generator", SecretGenerator, idempotent=True, generator=True, copies=False)
def run(items: ResourceList, config: SecretGenerator) -> None:
    if config.emit_string_data and config.behavior == "merge" and host_merges(items):
        message = "under generators:, kustomize does the merging, and it drops stringData"
        help = "list this config under transformers: instead, where the function merges by itself"
        raise InputError("generator-merge-loss", message, config.behavior.at, help)
    fields: Map = {"type": config.type or "Opaque"}
    values = read_values(items, config, config.file)
    for key, value in values.items():
        if config.emit_string_data and (text := as_text(value)) is not None:
            fields.setdefault("stringData", {})[key] = text
        else:
            fields.setdefault("data", {})[key] = as_base64(value)
    generate(items, config, "Secret", fields if values else fields | {"data": {}})
