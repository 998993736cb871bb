"""`.krm.yaml`: what would otherwise be repeated on each command.

The file arrives with a pull request, so nothing in it can run a program or name a path outside.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from krm.base.codes import all_codes
from krm.base.errors import InputError, Severity
from krm.base.suggestion import did_you_mean
from krm.kyaml.read.reader import read_document
from krm.model.cluster.reference_fields import ReferenceField
from krm.model.items.results import Result
from krm.model.typed.decoding import decode
from krm.model.typed.model import EMPTY, NO_TEXT, Model, Text
from krm.orchestrator.load.files import read_file
from krm.orchestrator.load.paths import display, is_inside, resolve

FILE_NAME = ".krm.yaml"
SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning", "note": "info"}


class _ClusterFacts(Model):
    kube_version: Text = NO_TEXT
    """The version of Kubernetes to validate against and to render charts for, such as "1.34"."""
    feature_gates: Mapping[str, bool] | Sequence[str] = ()
    """The feature gates that the API server has switched on or off, such as `HPAScaleToZero: true`."""
    variables: Mapping[str, Text] = EMPTY
    """Values for Flux's variables. They stand in for each `substituteFrom` object that is not in git."""
    vars_from: Sequence[Text] = ()
    """Files with the ConfigMaps and Secrets that only the cluster has, as for `--vars-from`."""
    existing: Sequence[Text] = ()
    """What is in the cluster but not in git, as `Kind/name` or `Kind/namespace/name`, with `*` for any."""


class ClusterEntry(_ClusterFacts):
    path: Text
    """The folder that the cluster is bootstrapped from, or a file with its first Flux Kustomizations."""
    root: Text = NO_TEXT
    """The folder at which `spec.path` starts, if that is not the repository's root."""


class BuildEntry(Model):
    path: Text
    """The kustomizations that these flags are for, as a pattern in gitignore's syntax."""
    load_restrictor: Literal["LoadRestrictionsRootOnly", "LoadRestrictionsNone"] = "LoadRestrictionsRootOnly"
    """With `LoadRestrictionsNone` they may name any file of the repository."""
    compat: bool = False
    """Build them as with `--compat`."""


class GeneratorEntry(Model):
    application_set: Text
    """The ApplicationSet, as `NAME` or `NAMESPACE/NAME`, with `*` for any."""
    generator: Literal["", "pullRequest", "scmProvider", "clusterDecisionResource", "plugin"] = ""
    """Which of its generators that ask a server. Without it, all of them."""
    parameters: Sequence[Mapping[str, Any]]
    """The sets of parameters that stand in for the server's answer. Each gives an Application."""


class RepositoryConfig(_ClusterFacts):
    """What krm cannot find out about a repository. Every path starts at its root."""

    api_version: Literal["krm/v1"]
    kind: str = ""
    exclude: Sequence[Text] = ()
    """Paths to leave out, as patterns in gitignore's syntax."""
    clusters: Sequence[ClusterEntry] = ()
    """Clusters beside those that krm finds, and what is particular to each."""
    sources: Mapping[str, Text] = EMPTY
    """The folder of each source, by `Kind/namespace/name` or by URL, as for `--local-sources`."""
    crds: Sequence[Text] = ()
    """Files and folders with CustomResourceDefinitions, as for `--crds`."""
    schemas: Sequence[Text] = ()
    """Folders with the JSON Schemas of custom kinds, as for `--schemas`. No URL."""
    argocd_clusters: Text = NO_TEXT
    """A file with the cluster Secrets of Argo CD, as for `--clusters`."""
    argocd_generators: Sequence[GeneratorEntry] = ()
    """Stand-in parameters for the generators of ApplicationSets that ask a server."""
    silence: Sequence[Text] = ()
    """The codes not to report: of warnings, and of errors that are silenceable."""
    severity: Mapping[str, Literal["error", "warning", "note"]] = EMPTY
    """The severity that a code has in `check` and `review`, in place of its usual one."""
    builds: Sequence[BuildEntry] = ()
    """Build flags for some of the plain kustomizations."""
    references: Sequence[ReferenceField] = ()
    """Fields of your own kinds that name other objects, for `check-references`."""
    policies: Sequence[Text] = ()
    """Files and folders with ValidatingAdmissionPolicies for reviews, though no cluster has them."""
    validators: Sequence[Text] = ()
    """Files and folders with the configs of functions to run on each cluster. Flags must allow a program."""


def read_config(root: str, results: list[Result]) -> RepositoryConfig:
    """Return the repository's config, or an empty one. Unknown keys are warnings in `results`."""
    if not os.path.lexists(f"{root}/{FILE_NAME}"):
        return RepositoryConfig(api_version="krm/v1")
    source = read_file(path_inside(root, Text(FILE_NAME)))
    if source.is_blank:
        return RepositoryConfig(api_version="krm/v1")
    unknown: list[InputError] = []
    config = decode(RepositoryConfig, *read_document(source), unknown)
    for code in (*config.silence, *config.severity):
        if code not in all_codes():
            help = did_you_mean(code, all_codes(), "only a third-party function may have it")
            unknown.append(
                InputError("field-value", f'krm has no code "{code}"', getattr(code, "at", None), help)
            )
    results += (Result("warning", "config-unused", error.message, error.at, error.help) for error in unknown)
    return config


def catalog_inside(root: str, entry: Text) -> str:
    """Return the location of the catalog that an entry of `schemas` names."""
    from krm.apiserver.catalogs.catalog import is_url, relocated

    if is_url(entry):
        help = "pass the URL with --schemas, or store its schemas with `krm schemas pull --from URL`"
        raise InputError("path-forbidden", f"{FILE_NAME} cannot name a server", entry.at, help)
    return relocated(entry, lambda folder: Text(display(path_inside(root, folder))))


def path_inside(root: str, entry: Text) -> str:
    """Return the real path that an entry of the config names."""
    if "\0" in entry or not is_inside(os.path.realpath(os.path.join(root, entry)), root):
        message = f'"{entry}" leads outside the repository, {display(root)}'
        raise InputError("path-forbidden", message, entry.at, "only a flag can name such a path")
    return resolve(root, entry).path
