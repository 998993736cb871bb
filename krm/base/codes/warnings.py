"""The codes that docs/diagnostics/warnings.md explains."""

from krm.base.codes import Code

CODES = (
    Code(
        "patch-unmatched",
        "warning",
        "A patch's `target` selects no resource, or `$patch: delete` names an element that is not there"
        " but resembles one.",
    ),
    Code("image-unmatched", "warning", "No container uses the image."),
    Code(
        "replacement-overreach",
        "warning",
        "In a target, `[name=DB]` is a pattern that is searched for, so it also picked `DB_HOST`.",
    ),
    Code(
        "replacement-unmatched",
        "warning",
        "A replacement's `select` picks no resource, or `reject` excludes all of them.",
    ),
    Code(
        "field-ignored",
        "warning",
        "Something in a config has no effect: an unknown field of a `builtin` config, an unknown "
        "`behavior` or `buildMetadata` word, a second document in a kustomization, or a field that is "
        "given again further down.",
    ),
    Code(
        "resource-dropped",
        "warning",
        "A named object whose kind ends in `List`, such as `AllowList`, has an empty top-level `items`.",
    ),
    Code(
        "var-unused",
        "warning",
        "A var is declared, and `$(NAME)` is left in a field where vars are not expanded.",
    ),
    Code("field-deprecated", "info", "A note that kustomize has deprecated the field."),
    Code(
        "reference-stale",
        "warning",
        "A resource was renamed, hashed or moved, and a field that kustomize does not know as a "
        "reference still has the old name or namespace.",
    ),
    Code("namespace-renamed", "warning", "`namespace:` also renames `Namespace` objects."),
    Code(
        "scope-wrong",
        "warning",
        "With `--compat`, a cluster-scoped resource counts as namespaced, as it does in kustomize.",
    ),
    Code(
        "scope-unknown", "info", "A note that no source gives the kind's scope, so it counts as namespaced."
    ),
    Code("scope-conflict", "warning", "Two CRDs for one kind disagree on its scope."),
    Code("patch-lost-element", "warning", "A list lost an element that the patch does not delete."),
    Code(
        "patch-ignored",
        "warning",
        "A part of the patch had no effect or was copied to the output: a port whose `protocol` is on "
        "one side only, `$patch` where it does not work, `$retainKeys` and its kin, or the first part "
        "of a JSON pointer without a leading `/`.",
    ),
    Code(
        "patch-stray",
        "warning",
        "The patch added something that looks like a typo: a container without an image, or a key very "
        "like one that is there.",
    ),
    Code("patch-reordered", "warning", "Patched elements move to the front of their list."),
    Code(
        "patch-null-string",
        "warning",
        'In a patch with a `target`, `null` as a label or annotation becomes the string `"null"`.',
    ),
    Code(
        "value-changed",
        "warning",
        "Printing changes an unquoted value: a date gains `T00:00:00Z`, `012` becomes `10`, the version"
        " `1.20` becomes `1.2`, `yes` becomes a string where kubectl would read a boolean, or a `>` "
        "block with indented lines gains blank ones.",
    ),
    Code(
        "value-not-string",
        "warning",
        "A label, an environment value, ConfigMap data or the like holds a number or a boolean, which "
        "the API server rejects.",
    ),
    Code(
        "value-linked",
        "warning",
        "One entry added a label or annotation in several places, and a later step overwrote it in one "
        "of them.",
    ),
    Code(
        "selector-changed",
        "warning",
        "A selector for pods of another namespace, in a NetworkPolicy or an affinity term, gained a "
        "label that those pods do not have.",
    ),
    Code(
        "image-surprise",
        "warning",
        "An image entry did more or less than it says: `tagSuffix` was added twice, ignored, or dropped"
        " a digest; `newName` has a tag of its own; or a `.` in the name matched another character.",
    ),
    Code("env-file-quirk", "warning", "An env file is not a shell script."),
    Code(
        "literal-joined",
        "warning",
        "A literal is indented further than the one before, so it became part of that one's value.",
    ),
    Code(
        "key-invalid",
        "warning",
        "Kubernetes will reject this key of a ConfigMap or Secret, which may hold only letters, digits,"
        " `-`, `_` and `.`.",
    ),
    Code(
        "generator-merge-loss",
        "warning",
        "`behavior: merge` loses the base's `type` or `immutable` unless the entry repeats it.",
    ),
)
