"""The codes that docs/diagnostics/review.md explains."""

from krm.base.codes import Code

CODES = (
    Code("config-unused", "warning", "A key of `.krm.yaml` or `--local-sources` is unknown or unused."),
    Code(
        "check-incomplete",
        "error",
        "A worker process of `krm check` ended early, so some builds were not checked and there is no "
        "report.",
    ),
    Code(
        "check-nothing",
        "error",
        "The paths hold no kustomization that can be built and no Flux Kustomization.",
    ),
    Code(
        "diff-not-recursive",
        "warning",
        "The output has Flux Kustomizations, and only those objects were compared, not what they build.",
    ),
    Code("explain-field", "error", "The resource did not have this field at any step."),
    Code(
        "explain-resource", "error", "No resource in the output has or had this kind and name, or several do."
    ),
    Code(
        "manifest-orphaned",
        "warning",
        "A file with Kubernetes objects lies beside a kustomization, and no kustomization or function "
        "config names it, so it is not deployed.",
    ),
    Code(
        "reference-misspelt", "warning", "A workload or an Ingress misspells the name of an object beside it."
    ),
    Code("revision-unknown", "error", "git does not know the revision given to `--base`."),
    Code(
        "revision-unreadable",
        "error",
        "`--base` could not run git, or git failed; the message gives its reason.",
    ),
    Code("not-deployed", "warning", "No cluster of the repository deploys this."),
)
