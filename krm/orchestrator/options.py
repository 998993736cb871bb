"""Everything that the command line can say about a build."""

from collections.abc import Callable, Sequence
from typing import Literal

from krm.base.source import Source
from krm.model.schema.types import GivenTypes
from krm.model.typed.model import Model


class BuildOptions(Model):
    compat: bool = False
    crds: Sequence[str] = ()
    schemas: Sequence[str] = ()
    """The locations of catalogs."""
    given_types: GivenTypes | None = None
    """`crds` and `schemas` as they have been read, where many builds share them."""
    root_only: bool = True
    """The load restrictor: a kustomization may name only files in or below its own folder."""
    confine_to: str = ""
    """A real path outside which nothing at all is read."""
    order: Literal["legacy", "fifo"] = "legacy"
    """For a kustomization without `sortOptions`."""
    managed_by_label: bool = False
    remote_bases: bool = True
    local_part: bool = False
    """Leave out the remote resources and the charts that are not enabled, instead of failing."""
    runs_validators: bool = True
    """False where only the objects are wanted, and not the verdict of a pipeline's `validators`."""

    runtime: Literal["inprocess", "exec", "container"] = "inprocess"
    catalog: str = ""

    enable_alpha_plugins: bool = False
    enable_exec: bool = False
    env: Sequence[str] = ()
    mounts: Sequence[str] = ()
    network: bool = False
    network_name: str = "bridge"
    as_current_user: bool = False

    on_stderr: Callable[[str], None] | None = None
    """Takes each line that a third-party function prints to stderr."""
    on_progress: Callable[[str], None] | None = None
    """Takes a status line that replaces the one before it. An empty one clears it."""

    enable_helm: bool = False
    helm_command: str = "helm"
    helm_api_versions: Sequence[str] = ()
    helm_kube_version: str = ""
    helm_debug: bool = False
    steady_copy: Callable[[str, Sequence[Source], str], str] | None = None
    """For a review. Takes a chart's folder, its values and a scratch folder, and returns the folder of a
    copy that prints the same on every run."""
