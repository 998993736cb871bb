"""The codes that docs/diagnostics/edit.md explains."""

from krm.items.codes import Code

CODES = (
    Code("argument-invalid", "error", "An argument does not have the form that the command takes."),
    Code("edit-conflict", "error", "What was to be added or created is there already."),
    Code("edit-missing", "error", "What was to be changed or removed is not in the kustomization."),
    Code("edit-skipped", "warning", "Part of an edit did nothing."),
    Code("edit-dropped", "warning", "An edit removed more than it was asked to, as kustomize's does."),
)
