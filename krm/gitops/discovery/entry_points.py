"""The places at which rendering begins."""

from typing import Literal, NamedTuple

from krm.model.resources.resource import Resource

Role = Literal["cluster", "units", "folder", "kustomization", "part"]


class EntryPoint(NamedTuple):
    name: str
    """The path from the root of the repository."""
    path: str
    """A real file or folder. For what the user names, it may also be a URL, a pipe or "-"."""
    role: Role
    """`units` are loose declarations, and a `folder` is a unit by itself, such as a kpt package.

    A `part` is a kustomization that is built alone, without the units that it declares.
    """
    deployer: str = "plain"
    """The name of the `Deployer` that opens the walk, unless there are `files`."""
    reason: str = ""
    """Why the folder is taken for a cluster."""
    files: tuple[str, ...] = ()
    """The files whose declarations are the roots, unless the folder itself is built."""
    synced_by: Resource | None = None
    """The object outside the cluster's folder that syncs it, such as a FluxInstance."""
    is_named: bool = False
    """The user has asked for this very path."""
    focus: tuple[str, ...] = ()
    """For a cluster that is rendered only for its units in some paths: those paths."""
    is_deployed: bool = True
    """False for a folder that none of the repository's clusters uses."""
