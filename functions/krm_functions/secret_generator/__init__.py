"""Generate a Secret from literals, env files and files."""

from typing import Any

from krm.sdk import GeneratorConfig, ResourceList, function


class SecretGenerator(GeneratorConfig):
    """Generate a Secret. Its name and namespace default to those of the config."""

    type: str = ""
    """`Opaque` by default."""
    emit_string_data: bool | None = None
    """Put text in `stringData`, unencoded. What is not UTF-8 or has control characters goes to `data`."""


@function("secret-generator", SecretGenerator, idempotent=True, generator=True, copies=False)
def run(items: ResourceList, config: SecretGenerator) -> None:
    fields: dict[str, Any] = {}
    for key, value in config.read_values(items).items():
        if config.emit_string_data and _is_plain_text(value):
            fields.setdefault("stringData", {})[key] = value.decode()
        else:
            fields.setdefault("data", {})[key] = value  # bytes are written in base64
    config.generate(items, "Secret", {"type": config.type or "Opaque", **(fields or {"data": {}})})


def _is_plain_text(value: bytes) -> bool:
    """Return whether the value survives every host, which reads and writes it as YAML once more."""
    text = value.decode(errors="surrogateescape")
    return text.replace("\n", "").replace("\t", "").isprintable() and not text.lstrip("\n").startswith("\t")
