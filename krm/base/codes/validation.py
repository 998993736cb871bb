"""The codes that docs/diagnostics/validation.md explains."""

from krm.base.codes import Code

CODES = (
    Code("invalid-api", "error", "The Kubernetes version, or the kind's CRD, does not serve this API."),
    Code("invalid-conflict", "error", "A value does not agree with another field of the same object."),
    Code("invalid-deprecated", "warning", "The API is still served, but is deprecated."),
    Code("invalid-duplicate", "error", "Two elements of a list have the same key."),
    Code("invalid-field", "error", "The kind has no such field."),
    Code("invalid-kube-version", "error", "The Kubernetes version is malformed, or has no schemas in krm."),
    Code("invalid-missing", "error", "A field that the API server requires is absent or empty."),
    Code("invalid-no-schema", "info", "A note: a kind has no schema, so its objects are not validated."),
    Code("invalid-rule", "error", "A custom resource breaks a CEL rule of its CRD."),
    Code("invalid-type", "error", "A value is of another type than its field."),
    Code("invalid-unchecked", "info", "A note: a value or a rule cannot be judged offline."),
    Code("invalid-value", "error", "A value is outside the range, the form or the choices of its field."),
)
