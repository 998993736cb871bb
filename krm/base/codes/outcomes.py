"""The codes that docs/diagnostics/outcomes.md explains."""

from krm.base.codes import Code

CODES = (
    Code(
        "image-missed",
        "warning",
        "An image entry changed the containers, but another field keeps the old image.",
    ),
    Code(
        "selector-missed", "warning", "A label got another value, and a selector no longer picks what it did."
    ),
    Code(
        "reject-overreach",
        "warning",
        "A `reject` with an id and a selector excludes what matches only one of them.",
    ),
    Code(
        "target-unmatched",
        "warning",
        "The selector of a `value-add` or `name-hash` config picks no resource.",
    ),
    Code(
        "namespace-overreach",
        "warning",
        "Setting the namespace overwrote one that was meant to stay another.",
    ),
    Code(
        "reference-overreach",
        "warning",
        "A name was rewritten to follow a renamed resource that it does not mean.",
    ),
    Code(
        "rename-overreach",
        "warning",
        "A resource was renamed or moved although something outside the build needs its old name.",
    ),
    Code("copy-stale", "warning", "A replacement copied a value, and a later step changed its source."),
    Code(
        "value-encoding",
        "warning",
        "A replacement copied base64 where text belongs, or text where base64 does.",
    ),
    Code(
        "write-erases",
        "warning",
        "A write replaced a whole map or list, which lost what the write does not name.",
    ),
    Code("entry-undone", "warning", "An entry undid what another entry of the same kustomization did."),
    Code("fields-exclusive", "warning", "A write left two fields side by side that exclude each other."),
    Code(
        "flux-variable-early",
        "warning",
        "A parent substituted a variable that a child Kustomization sets for itself.",
    ),
    Code("kustomize-differs", "info", "A note that kustomize would print something else here."),
    Code(
        "kustomize-loses-data",
        "info",
        "kustomize would lose data here, in a generator's merge or a patched list.",
    ),
)
