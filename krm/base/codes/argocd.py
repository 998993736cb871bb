"""The codes that docs/diagnostics/argocd.md explains."""

from krm.base.codes import Code

CODES = (
    Code(
        "argocd-application-missing",
        "error",
        "The path holds no Application or ApplicationSet, or none of the name given with `--name`.",
    ),
    Code(
        "argocd-clusters-unknown",
        "warning",
        "A `clusters` generator has no cluster Secrets to read, or some of them are encrypted or made in "
        "the cluster.",
    ),
    Code(
        "argocd-destination-invalid",
        "warning",
        "An Application's destination has both `name` and `server`, or neither, so Argo CD does not sync it.",
    ),
    Code("argocd-file-skipped", "warning", "Argo CD passes over YAML of a directory source without a word."),
    Code(
        "argocd-fragment",
        "info",
        "A note: a file that nothing uses holds only a part of an Application or ApplicationSet, so it is"
        " taken for a patch.",
    ),
    Code("argocd-generator-invalid", "error", "A generator is one that Argo CD refuses."),
    Code(
        "argocd-generator-unmatched",
        "warning",
        "A pattern of a `git` generator matches no directory or file, so it generates no Application.",
    ),
    Code(
        "argocd-helm-disabled",
        "info",
        "A note: a source is a chart, and `--enable-helm` is not given, so its objects are unknown.",
    ),
    Code(
        "argocd-key-unfilled",
        "warning",
        "No parameter fills a key of an ApplicationSet's template, so it stays as `{{key}}` or becomes "
        "`<no value>`.",
    ),
    Code("argocd-name-repeated", "warning", "Two Applications have one name, so one overwrites the other."),
    Code(
        "argocd-not-expanded",
        "warning",
        "Only a running Argo CD can render this: Jsonnet, a plugin, a hydrated branch, or a generator "
        "that asks a server.",
    ),
    Code(
        "argocd-object-invalid",
        "warning",
        "Argo CD renders an object and then cannot apply it: it has no name, no `apiVersion`, or no "
        "namespace.",
    ),
    Code(
        "argocd-object-repeated",
        "warning",
        "An Application renders one object twice, and Argo CD applies only the last.",
    ),
    Code("argocd-object-shared", "warning", "Two Applications apply the same object to one cluster."),
    Code(
        "argocd-override-conflict",
        "error",
        "An Application sets a common label or annotation that its kustomization sets too, so Argo CD fails.",
    ),
    Code(
        "argocd-plugin-unknown",
        "info",
        "A note: a plugin of the repository discovers its sources with a command, which krm does not run.",
    ),
    Code(
        "argocd-ref-unknown",
        "error",
        "A values file starts with `$name/`, and no source of the Application has that `ref`.",
    ),
    Code(
        "argocd-revision-pinned",
        "info",
        "A note: `targetRevision` names another commit than the work tree, and the files were read from "
        "that commit.",
    ),
    Code(
        "argocd-revision-unknown",
        "warning",
        "The local git repository does not have the `targetRevision`, so the objects are unknown.",
    ),
    Code(
        "argocd-source-unmapped",
        "warning",
        "A `repoURL` is not this repository's, and no folder was given for it, so the objects are unknown.",
    ),
)
