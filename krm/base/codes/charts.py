"""The codes that docs/diagnostics/charts.md explains."""

from krm.base.codes import Code

CODES = (
    Code("chart-digest", "error", "A download does not have the digest under which it was asked for."),
    Code("chart-index-stale", "warning", "A repository's index gives another digest than the archive has."),
    Code("chart-invalid", "error", "An archive, a folder or an index is not what Helm expects."),
    Code("chart-unavailable", "warning", "A chart cannot be had here, so its release is not expanded."),
    Code("chart-version-differs", "warning", "The folder that stands in for a chart has another version."),
    Code(
        "flux-inputs-unknown", "warning", "Inputs or data of a ResourceSet come from a server or the cluster."
    ),
    Code(
        "helm-release-refused", "warning", "Flux would refuse a version, a `valuesFrom` or a chart's output."
    ),
    Code("helm-schema-remote", "info", "A chart's schema refers to a URL, and that part was not checked."),
    Code("helm-values-refused", "error", "A chart's schema refuses a key or a value of the release."),
    Code("helm-values-unknown", "warning", "The chart never reads a key that is close to one that it does."),
    Code("helm-values-unseen", "warning", "What `valuesFrom` names is absent or encrypted."),
)
