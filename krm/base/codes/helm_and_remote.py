"""The codes that docs/diagnostics/helm-and-remote.md explains."""

from krm.base.codes import Code

CODES = (
    Code(
        "helm-disabled",
        "error",
        "The build has a chart, and rendering it would run `helm` and perhaps download the chart.",
    ),
    Code("helm-failed", "error", "`helm pull` or `helm template` failed."),
    Code("helm-missing", "error", "The `helm` program could not be started."),
    Code(
        "helm-values",
        "error",
        "`valuesInline` cannot be merged with the file of values: the file is empty or not a map, or a "
        "key is a map or list in only one of them.",
    ),
    Code(
        "helm-values-dropped",
        "warning",
        "The file of values sets a field with `*alias` or `<<: *alias`, and kustomize's merge with "
        "`valuesInline` loses such fields.",
    ),
    Code(
        "remote-disabled",
        "error",
        "The build names a URL or a git repository, and `--no-remote-bases` is set.",
    ),
    Code(
        "remote-failed",
        "error",
        "A download or a git command failed or took too long; the message or the help has the cause.",
    ),
    Code(
        "remote-invalid",
        "error",
        "The host or the `ref` of a git URL would be read as an option or a refspec, or its query is "
        "malformed.",
    ),
)
