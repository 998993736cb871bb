"""The codes that docs/diagnostics/errors.md explains."""

from krm.base.codes import Code

CODES = (
    Code("yaml-syntax", "error", "The file is not YAML."),
    Code("yaml-tab", "error", "A tab is used as indentation."),
    Code("yaml-merge-conflict", "error", "The file has a `<<<<<<<` or `>>>>>>>` marker."),
    Code("yaml-template", "error", "The file has an unrendered `{{ template }}`."),
    Code(
        "yaml-alias",
        "error",
        "An alias has no anchor before it in its own document, lies inside its own anchor, or gives "
        "`<<` something other than maps.",
    ),
    Code("file-encoding", "error", "The file is neither UTF-8 nor UTF-16."),
    Code("key-repeated", "error", "A map has a key twice, or a generator gets one from two sources."),
    Code("key-not-string", "error", "A key is a number, a boolean or a collection."),
    Code(
        "value-invalid",
        "error",
        "A value is `.inf` or `.nan`, or does not fit its `!!tag`; quote it if it is text.",
    ),
    Code("limit-exceeded", "error", "The input is past one of the [limits](../limits.md)."),
    Code(
        "output-failed",
        "error",
        "The output cannot be written, or with `-o FOLDER` a resource's name cannot be a file's.",
    ),
    Code("path-missing", "error", "Nothing is at the path, or a folder is where a file is needed."),
    Code(
        "path-joined",
        "error",
        "A list entry is indented further than the one before, so YAML reads both as one path.",
    ),
    Code(
        "path-ambiguous",
        "error",
        "Cancelling `..` as text, as kustomize does, leads elsewhere than following the path on disk.",
    ),
    Code(
        "path-forbidden",
        "error",
        "A file lies outside its kustomization's folder, a folder is given by an absolute path, or a "
        "path leaves a remote base's clone or a Flux source.",
    ),
    Code("path-unreadable", "error", "The file cannot be opened, or is a pipe or a device."),
    Code(
        "kustomization-missing",
        "error",
        "The folder has no `kustomization.yaml`, `kustomization.yml` or `Kustomization`.",
    ),
    Code("kustomization-ambiguous", "error", "The folder has more than one of those."),
    Code("kustomization-empty", "error", "The kustomization has no field but `apiVersion` and `kind`."),
    Code(
        "kustomization-kind",
        "error",
        "A Component is listed under `resources:`, or something else under `components:`.",
    ),
    Code("kustomization-cycle", "error", "A kustomization includes itself, or a folder that contains it."),
    Code("field-unknown", "error", "The field does not exist."),
    Code("field-missing", "error", "A field that is needed is not there."),
    Code(
        "field-type",
        "error",
        "A field has the wrong type, in a config or in a resource that a step works on.",
    ),
    Code("field-value", "error", "A value is not one of those allowed, or two fields exclude each other."),
    Code("fieldspec-conflict", "error", "Two field specs have the same path and disagree on `create`."),
    Code("crd-missing", "error", "A file under `crds:` or `--crds` holds no CustomResourceDefinition."),
    Code("openapi-invalid", "error", "The OpenAPI document is not a map."),
    Code("compat-extension", "error", "With `--compat`, the input uses something that only `krm` has."),
    Code(
        "function-unknown",
        "error",
        "No function takes the config's kind, or a transformer is listed under `generators:`.",
    ),
    Code("validator-changed", "error", "A function under `validators:` changed the resources."),
    Code("var-repeated", "error", "Two vars of one build have the same name."),
    Code("resource-invalid", "error", "A document is not an object with `kind` and `metadata.name`."),
    Code("resource-duplicate", "error", "Two resources have the same apiVersion, kind, name and namespace."),
    Code(
        "target-missing",
        "error",
        "Nothing is called what a patch without `target`, a merging generator, a `replicas` entry, a "
        "replacement's source or a var names.",
    ),
    Code("target-ambiguous", "error", "Several resources are called that, now or earlier."),
    Code(
        "reference-ambiguous",
        "error",
        "A reference could mean several renamed resources, and their prefixes and suffixes do not tell "
        "which.",
    ),
    Code("patch-invalid", "error", "The text is neither objects nor a list of JSON operations."),
    Code(
        "patch-failed",
        "error",
        "The patch does not fit its target: a path is missing, a `test` fails, or a map meets a scalar.",
    ),
    Code("field-path", "error", "A replacement's or var's field path leads nowhere."),
    Code("pattern-invalid", "error", "A name in a target or an image entry is not a valid RE2 pattern."),
    Code(
        "selector-invalid",
        "error",
        "A `labelSelector` or `annotationSelector` is not in Kubernetes' selector syntax.",
    ),
)
