"""The group `krm edit add`."""

from collections.abc import Sequence
from typing import Any

from krm.base.errors import InputError
from krm.cli.kustomize.editing import (
    GENERATOR_NAME,
    IGNORED_ARGUMENTS,
    NO_REMOTE_BASES,
    PAIRS,
    PATTERNS,
    edits,
    patch_options,
)
from krm.cli.syntax import Group, UsageError, argument, option, parameters
from krm.edit.changes import generators, metadata, patches, paths
from krm.edit.file.kustomization_file import KustomizationFile

_FORCE = option("-f", "--force", is_flag=True, help="Overwrite a key that is set already.")


add = Group("Add an entry to the kustomization.", helps_by_default=True)


@add.command
@PATTERNS
@option("--no-verify", is_flag=True, help="Add each PATH as it is written, without looking for it.")
@NO_REMOTE_BASES
@edits
def resource(
    file: KustomizationFile, patterns: Sequence[str], no_verify: bool, no_remote_bases: bool
) -> None:
    """Add files, folders or git URLs to resources. A PATH may have wildcards."""
    found = paths.existing_paths(file.folder, patterns, remote_bases=not no_remote_bases)
    paths.add_paths(file, "resources", patterns if no_verify else found)


@add.command
@argument("folders", metavar="DIR[,DIR...]", required=True)
@edits
def base(file: KustomizationFile, folders: str) -> None:
    """Add folders to resources."""
    paths.add_bases(file, folders.split(","))


@add.command
@PATTERNS
@NO_REMOTE_BASES
@edits
def component(file: KustomizationFile, patterns: Sequence[str], no_remote_bases: bool) -> None:
    """Add folders or git URLs to components."""
    found = paths.existing_paths(file.folder, patterns, remote_bases=not no_remote_bases)
    paths.add_paths(file, "components", found)


@add.command
@PATTERNS
@edits
def generator(file: KustomizationFile, patterns: Sequence[str]) -> None:
    """Add function configs to generators."""
    paths.add_paths(file, "generators", paths.matched_or_skipped(file, patterns))


@add.command
@PATTERNS
@edits
def transformer(file: KustomizationFile, patterns: Sequence[str]) -> None:
    """Add function configs to transformers."""
    paths.add_paths(file, "transformers", paths.matched_or_skipped(file, patterns))


@add.command
@IGNORED_ARGUMENTS
@edits
@patch_options
def patch(file: KustomizationFile, entry: dict[str, Any]) -> None:
    """Add a strategic merge or JSON patch to patches."""
    patches.add_patch(file, entry)


@add.command
@PAIRS
@_FORCE
@option("--without-selector", is_flag=True, help="Add to labels, which leaves selectors alone.")
@option("--include-templates", is_flag=True, help="With --without-selector: also label pod templates.")
@edits
def label(
    file: KustomizationFile,
    pairs: Sequence[str],
    force: bool,
    without_selector: bool,
    include_templates: bool,
) -> None:
    """Add to commonLabels, or to labels."""
    labels = metadata.parse_pairs(pairs)
    if without_selector:
        metadata.add_labels_without_selector(file, labels, in_templates=include_templates, overwrite=force)
    elif include_templates:
        raise InputError("argument-invalid", "--include-templates needs --without-selector")
    else:
        metadata.put_pairs(file, "commonLabels", labels, overwrite=force)


@add.command
@PAIRS
@_FORCE
@edits
def annotation(file: KustomizationFile, pairs: Sequence[str], force: bool) -> None:
    """Add to commonAnnotations."""
    metadata.put_pairs(file, "commonAnnotations", metadata.parse_pairs(pairs), overwrite=force)


@add.command
@argument("options", metavar="OPTION[,OPTION...]", required=True)
@edits
def buildmetadata(file: KustomizationFile, options: str) -> None:
    """Add originAnnotations, transformerAnnotations or managedByLabel to buildMetadata."""
    metadata.add_build_metadata(file, metadata.parse_build_metadata(options))


def _split_at_commas(values: Sequence[str]) -> tuple[str, ...]:
    import csv

    try:
        return tuple(each for value in values for each in next(csv.reader([value], strict=True)))
    except csv.Error as error:
        raise UsageError(str(error)) from None


_GENERATOR_OPTIONS = parameters(
    GENERATOR_NAME,
    option("--from-literal", "literals", multiple=True, metavar="KEY=VALUE", help="One value."),
    option(
        "--from-file",
        "files",
        multiple=True,
        convert=_split_at_commas,
        metavar="[KEY=]FILE,...",
        help="Files that each become one value. A FILE may have wildcards.",
    ),
    option("--from-env-file", "env_file", default="", metavar="FILE", help="A file of KEY=VALUE lines."),
    option("--namespace", default="", help="The entry's namespace."),
    option("--disableNameSuffixHash", "without_hash", is_flag=True, help="Add no hash to the name."),
)


@add.command
@_GENERATOR_OPTIONS
@option("--behavior", default="", metavar="create|merge|replace", help="What to do with a base's ConfigMap.")
@edits
def configmap(file: KustomizationFile, **flags: Any) -> None:
    """Add an entry to configMapGenerator, or values to one that is there."""
    generators.add_generator(file, "configMapGenerator", generators.Addition(**flags))


@add.command
@_GENERATOR_OPTIONS
@option("--type", default="Opaque", help="The Secret's type, such as kubernetes.io/tls.")
@option("--emit-string-data", is_flag=True, help="Put text in stringData. kustomize cannot build that.")
@edits
def secret(file: KustomizationFile, **flags: Any) -> None:
    """Add an entry to secretGenerator, or values to one that is there."""
    generators.add_generator(file, "secretGenerator", generators.Addition(**flags))
