"""The codes that docs/diagnostics/kpt.md explains."""

from krm.base.codes import Code

CODES = (
    Code("setter-invalid", "error", "`apply-setters` cannot set a field that has a setter comment."),
    Code("setters-unmatched", "info", "No `# kpt-set:` comment names one of the given setters."),
    Code(
        "namespace-skipped",
        "warning",
        "`set-namespace` left a namespaced custom resource without a namespace, as kpt's does.",
    ),
    Code(
        "rename-selected",
        "warning",
        "A function renamed or moved an item while kpt's `selectors` or `exclude` hid others from it.",
    ),
)
