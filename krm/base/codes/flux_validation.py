"""The codes that docs/diagnostics/flux-validation.md explains."""

from krm.base.codes import Code

CODES = (
    Code(
        "flux-cel",
        "error",
        "A `readyExpr`, or an expression in `healthCheckExprs`, does not parse as CEL, so the "
        "controller would fail on it.",
    ),
    Code(
        "flux-crd-missing",
        "warning",
        "`flux-harden-crd` found no CRD for Flux's Kustomization among its items, so it changed nothing.",
    ),
    Code(
        "flux-duration",
        "error",
        "`interval` or `retryInterval` is under 60s, `timeout` is under 1s (`strict` only), or a "
        "duration is too long for Flux to read.",
    ),
    Code(
        "flux-extension",
        "warning",
        "The object uses `spec.resources`, which the stock CRD and controller do not know.",
    ),
    Code(
        "flux-file-skipped",
        "info",
        "A note: a file in a folder was not checked, because it is a patch, is a template, or cannot be"
        " read.",
    ),
    Code("flux-name", "error", "A name is not a DNS-1123 subdomain, or a namespace is not a DNS-1123 label."),
    Code(
        "flux-nothing-to-validate",
        "warning",
        "The paths hold no `Kustomization` of the group `kustomize.toolkit.fluxcd.io`.",
    ),
    Code(
        "flux-path",
        "error",
        "Under `strict`, `spec.path` is absolute or has a `..` step, `//`, a backslash or a control "
        "character.",
    ),
    Code(
        "flux-size", "error", "A string, list, map or key is over its cap, or is empty where it must not be."
    ),
    Code(
        "flux-value-unchecked",
        "info",
        "A note: the value would break a rule as written, but it holds a `${VAR}` that a parent "
        "Kustomization may substitute.",
    ),
)
