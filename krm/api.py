"""Build a kustomization from Python. docs/python-api.md has a whole example.

built = krm.api.build("overlays/prod")
names = [resource["metadata"]["name"] for resource in built.resources]
"""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

from krm.base import limits
from krm.base.errors import InputError
from krm.model.items.diagnostic import Diagnostic, to_diagnostics, to_error
from krm.model.items.results import Result
from krm.model.masking.notes import separate_notes
from krm.orchestrator import building
from krm.orchestrator.options import BuildOptions

__all__ = ["Build", "Diagnostic", "InputError", "build"]

_RESTRICTORS = ("LoadRestrictionsRootOnly", "LoadRestrictionsNone")
_one_build_at_a_time = threading.RLock()


class Build(NamedTuple):
    resources: list[dict[str, Any]]
    """Plain data, which `json.dumps` takes."""
    text: str
    """What `krm build` prints."""
    diagnostics: list[Diagnostic]
    """The warnings, and with `verbose` the notes too."""


def build(
    path: str | os.PathLike[str] = ".",
    *,
    compat: bool = False,
    crds: Sequence[str | os.PathLike[str]] = (),
    load_restrictor: Literal["LoadRestrictionsRootOnly", "LoadRestrictionsNone"] = "LoadRestrictionsRootOnly",
    enable_helm: bool = False,
    helm_command: str = "helm",
    helm_api_versions: Sequence[str] = (),
    helm_kube_version: str = "",
    enable_alpha_plugins: bool = False,
    enable_exec: bool = False,
    no_remote_bases: bool = False,
    verbose: bool = False,
) -> Build:
    """Return the result of `krm build PATH`, or raise InputError. Each keyword is the flag of that name."""
    if load_restrictor not in _RESTRICTORS:
        raise ValueError(f"load_restrictor must be {' or '.join(_RESTRICTORS)}")
    if isinstance(crds, str) or isinstance(helm_api_versions, str):
        raise TypeError("crds and helm_api_versions take a list, not one string")
    options = BuildOptions(
        compat=compat,
        crds=tuple(os.fspath(each) for each in crds),
        root_only=load_restrictor == "LoadRestrictionsRootOnly",
        enable_helm=enable_helm,
        helm_command=helm_command,
        helm_api_versions=tuple(helm_api_versions),
        helm_kube_version=helm_kube_version,
        enable_alpha_plugins=enable_alpha_plugins,
        enable_exec=enable_exec,
        remote_bases=not no_remote_bases,
    )
    with _room_to_recurse(), separate_notes():
        try:
            items = building.build(os.fspath(path), options)
            text = building.format_resources(items)
        except InputError as error:
            failure = to_error(Result.from_error(error))
        else:
            return Build(
                [resource.to_dict() for resource in items], text, to_diagnostics(items.results, verbose)
            )
    raise failure  # out here, so that the unmasked error is not its context


@contextmanager
def _room_to_recurse() -> Iterator[None]:
    """Raise the recursion limit for a while. It is one for all threads, hence the lock."""
    with _one_build_at_a_time:
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + limits.RECURSION_FRAMES)
        try:
            yield
        finally:
            sys.setrecursionlimit(limit)
