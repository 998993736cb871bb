"""The codes that docs/diagnostics/sdk.md explains."""

from krm.base.codes import Code

CODES = (
    Code("function-invalid", "error", "A function misuses the SDK, such as with a type that YAML lacks."),
    Code("plugin-broken", "error", "A function of an installed package cannot be loaded."),
    Code("plugin-clash", "error", "Two functions have the same name or take the same kind of config."),
)
