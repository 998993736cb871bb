"""The codes that docs/diagnostics/edit.md explains."""

from krm.base.codes import Code

CODES = (
    Code("argument-invalid", "error", "An argument does not have the form that the command takes."),
    Code("edit-conflict", "error", "What was to be added or created is there already."),
    Code("edit-missing", "error", "What was to be changed or removed is not in the kustomization."),
    Code("edit-skipped", "warning", "Part of an edit did nothing."),
    Code("edit-dropped", "warning", "An edit removed more than it was asked to, as kustomize's does."),
    Code("fix-changed-build", "warning", "After `edit fix`, the build prints something else, or fails."),
    Code("fix-unverified", "warning", "`edit fix` could not compare the builds."),
    Code("var-unconvertible", "error", "No replacement can stand for this use of a variable."),
    Code("localize-failed", "error", "`localize` cannot make a copy that builds the same."),
)
