"""The group `krm edit remove`."""

from collections.abc import Sequence
from typing import Any

from krm.cli.kustomize.editing import IGNORED_ARGUMENTS, PATTERNS, edits, patch_options
from krm.cli.syntax import Group, argument, option
from krm.edit.changes import generators, metadata, patches, paths
from krm.edit.file.kustomization_file import KustomizationFile

_KEYS = argument("keys", metavar="KEY[,KEY...]", required=True)
_LENIENT = option("-i", "--ignore-non-existence", "lenient", is_flag=True, help="Pass over a missing key.")
_NAMES = argument("names", metavar="NAME[,NAME...]", required=True)
_NAMESPACE = option("--namespace", default="", help="The namespace that the entries have.")


remove = Group("Remove an entry from the kustomization.", helps_by_default=True)


@remove.command
@PATTERNS
@edits
def resource(file: KustomizationFile, patterns: Sequence[str]) -> None:
    """Remove entries of resources. A PATH may have wildcards."""
    paths.remove_paths(file, "resources", patterns)


@remove.command
@PATTERNS
@edits
def transformer(file: KustomizationFile, patterns: Sequence[str]) -> None:
    """Remove entries of transformers. A PATH may have wildcards."""
    paths.remove_paths(file, "transformers", patterns)


@remove.command
@IGNORED_ARGUMENTS
@edits
@patch_options
def patch(file: KustomizationFile, entry: dict[str, Any]) -> None:
    """Remove the entry of patches that has exactly these fields."""
    patches.remove_patch(file, entry)


@remove.command
@_KEYS
@_LENIENT
@edits
def label(file: KustomizationFile, keys: str, lenient: bool) -> None:
    """Remove keys of commonLabels."""
    metadata.remove_keys(file, "commonLabels", keys.split(","), must_exist=not lenient)


@remove.command
@_KEYS
@_LENIENT
@edits
def annotation(file: KustomizationFile, keys: str, lenient: bool) -> None:
    """Remove keys of commonAnnotations."""
    metadata.remove_keys(file, "commonAnnotations", keys.split(","), must_exist=not lenient)


@remove.command
@argument("options", metavar="OPTION[,OPTION...]", required=True)
@edits
def buildmetadata(file: KustomizationFile, options: str) -> None:
    """Remove options of buildMetadata."""
    metadata.remove_build_metadata(file, metadata.parse_build_metadata(options))


@remove.command
@_NAMES
@_NAMESPACE
@edits
def configmap(file: KustomizationFile, names: str, namespace: str) -> None:
    """Remove entries of configMapGenerator."""
    generators.remove_generators(file, "configMapGenerator", names.split(","), namespace)


@remove.command
@_NAMES
@_NAMESPACE
@edits
def secret(file: KustomizationFile, names: str, namespace: str) -> None:
    """Remove entries of secretGenerator."""
    generators.remove_generators(file, "secretGenerator", names.split(","), namespace)
