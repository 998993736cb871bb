"""The command `create`."""

from functools import partial

from krm.cli.kustomize.editing import IGNORED_ARGUMENTS, NO_REMOTE_BASES, edits
from krm.cli.syntax import Command, option
from krm.edit.changes.metadata import parse_pairs
from krm.edit.changes.paths import existing_paths
from krm.edit.create import detected_resources, new_kustomization
from krm.edit.file.kustomization_file import KustomizationFile


@Command
@IGNORED_ARGUMENTS
@option("--resources", default="", metavar="PATH,...", help="Files, folders or git URLs, with wildcards.")
@option("--autodetect", is_flag=True, help="Also list each file here that holds Kubernetes objects.")
@option("--recursive", is_flag=True, help="With --autodetect: look in the folders below too.")
@option("--namespace", default="", help="The value of namespace.")
@option("--nameprefix", default="", help="The value of namePrefix.")
@option("--namesuffix", default="", help="The value of nameSuffix.")
@option("--labels", default="", metavar="KEY:VALUE,...", help="The pairs of commonLabels.")
@option("--annotations", default="", metavar="KEY:VALUE,...", help="The pairs of commonAnnotations.")
@NO_REMOTE_BASES
@partial(edits, opened=new_kustomization)
def create(
    file: KustomizationFile,
    resources: str,
    autodetect: bool,
    recursive: bool,
    namespace: str,
    nameprefix: str,
    namesuffix: str,
    labels: str,
    annotations: str,
    no_remote_bases: bool,
) -> None:
    """Start a kustomization.yaml in the working directory."""
    listed = list(existing_paths(file.folder, _split(resources), remote_bases=not no_remote_bases))
    if autodetect:
        given = set(listed)
        listed += (path for path in detected_resources(file, recursive=recursive) if path not in given)
    file.put("resources", listed)
    file.put("namePrefix", nameprefix)
    file.put("nameSuffix", namesuffix)
    file.put("namespace", namespace)
    file.put("commonLabels", dict(sorted(parse_pairs(_split(labels)).items())))
    file.put("commonAnnotations", dict(sorted(parse_pairs(_split(annotations)).items())))


def _split(text: str) -> list[str]:
    return text.split(",") if text else []
