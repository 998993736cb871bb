"""Generate a ConfigMap from literals, env files and files."""

from typing import Any

from krm.sdk import GeneratorConfig, ResourceList, function


class ConfigMapGenerator(GeneratorConfig):
    """Generate a ConfigMap. Its name and namespace default to those of the config."""

    emit_binary_data: bool | None = None
    """Put every value in `binaryData`, in base64."""


@function("configmap-generator", ConfigMapGenerator, idempotent=True, generator=True, copies=False)
def run(items: ResourceList, config: ConfigMapGenerator) -> None:
    fields: dict[str, Any] = {}
    for key, value in config.read_values(items).items():
        if config.emit_binary_data or (text := _as_text(value)) is None:
            fields.setdefault("binaryData", {})[key] = value  # bytes are written in base64
        else:
            fields.setdefault("data", {})[key] = text
    config.generate(items, "ConfigMap", fields)


def _as_text(value: bytes) -> str | None:
    try:
        return value.decode()
    except UnicodeDecodeError:
        return None
