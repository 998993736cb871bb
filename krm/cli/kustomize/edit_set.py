"""The group `krm edit set`."""

from collections.abc import Sequence
from typing import Any

from krm.cli.kustomize.editing import GENERATOR_NAME, PAIRS, edits
from krm.cli.syntax import Group, argument, option, parameters
from krm.edit.changes import generators, metadata, overrides
from krm.edit.file.kustomization_file import KustomizationFile

set_group = Group("Set a field of the kustomization.", helps_by_default=True)


@set_group.command
@argument("images", metavar="IMAGE...", multiple=True, required=True)
@edits
def image(file: KustomizationFile, images: Sequence[str]) -> None:
    """Give images a new name, tag or digest.

    IMAGE is NAME:TAG, NAME@DIGEST, or NAME=NEW_NAME with or without :TAG and @DIGEST. It replaces the whole
    entry for NAME, but a * in place of the new name, the tag or the digest keeps that part.
    """
    overrides.set_images(file, images)


@set_group.command
@argument("counts", metavar="NAME=COUNT...", multiple=True, required=True)
@edits
def replicas(file: KustomizationFile, counts: Sequence[str]) -> None:
    """Set the number of replicas of workloads."""
    overrides.set_replicas(file, counts)


@set_group.command
@argument("name", required=True)
@edits
def namespace(file: KustomizationFile, name: str) -> None:
    """Set namespace."""
    file.put("namespace", name)


@set_group.command
@argument("prefix", required=True)
@edits
def nameprefix(file: KustomizationFile, prefix: str) -> None:
    """Set namePrefix."""
    file.put("namePrefix", prefix)


@set_group.command
@argument("suffix", required=True)
@edits
def namesuffix(file: KustomizationFile, suffix: str) -> None:
    """Set nameSuffix.

    One that starts with a dash follows "--", as in: namesuffix -- -v2
    """
    file.put("nameSuffix", suffix)


@set_group.command
@PAIRS
@edits
def label(file: KustomizationFile, pairs: Sequence[str]) -> None:
    """Set keys of commonLabels."""
    metadata.put_pairs(file, "commonLabels", metadata.parse_pairs(pairs), overwrite=True)


@set_group.command
@PAIRS
@edits
def annotation(file: KustomizationFile, pairs: Sequence[str]) -> None:
    """Set keys of commonAnnotations."""
    annotations = metadata.parse_pairs(pairs)
    metadata.require_annotation_keys(annotations)
    metadata.put_pairs(file, "commonAnnotations", annotations, overwrite=True)


@set_group.command
@argument("options", metavar="OPTION[,OPTION...]", required=True)
@edits
def buildmetadata(file: KustomizationFile, options: str) -> None:
    """Set buildMetadata to any of originAnnotations, transformerAnnotations and managedByLabel."""
    file.put("buildMetadata", metadata.parse_build_metadata(options))


_GENERATOR_OPTIONS = parameters(
    GENERATOR_NAME,
    option("--from-literal", "literals", multiple=True, metavar="KEY=VALUE", help="A new value for a key."),
    option("--namespace", default="", help="The namespace that the entry has."),
    option("--new-namespace", default="", help="The namespace to give the entry."),
)


@set_group.command
@_GENERATOR_OPTIONS
@edits
def configmap(file: KustomizationFile, **flags: Any) -> None:
    """Change literals or the namespace of an entry of configMapGenerator."""
    generators.set_generator(file, "configMapGenerator", **flags)


@set_group.command
@_GENERATOR_OPTIONS
@edits
def secret(file: KustomizationFile, **flags: Any) -> None:
    """Change literals or the namespace of an entry of secretGenerator."""
    generators.set_generator(file, "secretGenerator", **flags)
