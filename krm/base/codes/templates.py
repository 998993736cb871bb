"""The codes that docs/diagnostics/templates.md explains."""

from krm.base.codes import Code

CODES = (
    Code("template-invalid", "error", "A Go template does not parse, or fails with the values it is given."),
    Code(
        "template-unpredictable", "warning", "A Go template uses the time or chance, so it is not rendered."
    ),
)
