"""The codes that docs/diagnostics/flux.md explains."""

from krm.base.codes import Code

CODES = (
    Code(
        "flux-dependency-cycle",
        "error",
        "Kustomizations wait for each other through `dependsOn`, so none of them is ever applied.",
    ),
    Code(
        "flux-dependency-missing",
        "warning",
        "`dependsOn` names a Kustomization that nothing in the cluster renders, so this one waits for ever.",
    ),
    Code(
        "flux-dropped",
        "warning",
        "Without a word, Flux leaves out an object whose name is not a string, and "
        "`commonMetadata.annotations` replaces all of an object's annotations if one is not a string.",
    ),
    Code("flux-generator-encrypted", "warning", "A `secretGenerator` reads an env file that SOPS encrypted."),
    Code(
        "flux-kustomization-missing",
        "error",
        "The file has no Flux Kustomization, none with the given `--name`, or several with it.",
    ),
    Code("flux-owned-twice", "warning", "Two Kustomizations render the same object."),
    Code(
        "flux-path-ignored",
        "error",
        "The file is on disk, but a `.sourceignore` file, the source's `spec.ignore` or one of Flux's "
        "built-in patterns (such as `*.png`) keeps it out of the source, so the controller will not "
        "find it.",
    ),
    Code(
        "flux-resources-empty", "error", "`spec.resources` is empty, or names only folders without manifests."
    ),
    Code(
        "flux-source-unmapped",
        "warning",
        "No folder is known for a Kustomization's source, so it is left out; if nothing else is built, "
        "this is an error.",
    ),
    Code(
        "flux-substitute-syntax",
        "error",
        "Text that begins with `${` is not a reference that Flux knows, often because it belongs to a "
        "script or a dashboard.",
    ),
    Code(
        "flux-substitute-yaml",
        "error",
        "Flux pastes a value into the YAML text, and this one breaks it, as `a: b` or `*x` does.",
    ),
    Code(
        "flux-type-changed",
        "warning",
        "Flux drops the quotes around a reference, so a value such as `yes`, `012` or `1.20` becomes a "
        "boolean or a number, and an empty one null.",
    ),
    Code(
        "flux-variable-hidden",
        "warning",
        "A Secret's `data` holds a reference to a variable in base64, where Flux does not see it.",
    ),
    Code(
        "flux-variable-name",
        "error",
        "A variable's name has something other than letters, digits and `_`, or begins with a digit.",
    ),
    Code("flux-variable-unset", "warning", "A reference names a variable that is not set."),
    Code(
        "flux-variables-encrypted",
        "warning",
        "A `substituteFrom` object is encrypted with SOPS, so the output has `${NAME}` where the "
        "cluster has the value.",
    ),
    Code(
        "flux-variables-missing",
        "warning",
        "A `substituteFrom` object is not in the repository, so its variables are unset here.",
    ),
    Code(
        "flux-variables-skipped",
        "warning",
        "Like the flux CLI, `--compat` does not read `substituteFrom`, so the output differs from what "
        "the controller applies.",
    ),
    Code(
        "flux-variables-unstable",
        "error",
        "A Kustomization substitutes into the object that its variables come from, and a value refers "
        "to itself, so it changes at every reconciliation.",
    ),
    Code(
        "flux-reference-missing",
        "warning",
        "A `sourceRef`, `chartRef`, `valuesFrom` or `healthChecks` entry names nothing in the cluster.",
    ),
    Code(
        "flux-namespace-missing",
        "warning",
        "A namespaced object has no namespace, so the controller cannot apply it.",
    ),
    Code(
        "flux-decryption-missing",
        "warning",
        "A Secret is encrypted with SOPS, and its Kustomization has no `decryption`.",
    ),
    Code(
        "flux-substitution-off",
        "warning",
        "An object uses one of the cluster's variables, and its Kustomization has no `postBuild`.",
    ),
    Code(
        "namespace-missing",
        "warning",
        "Nothing in the cluster creates the namespace that an object is put into.",
    ),
)
