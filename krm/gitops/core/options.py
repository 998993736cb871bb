"""Everything that the command line can say about a repository."""

from collections.abc import Mapping, Sequence

from krm.model.typed.model import EMPTY, Model
from krm.orchestrator.options import BuildOptions


class RepositoryOptions(Model):
    build: BuildOptions = BuildOptions()
    """Holds `--compat`, `--crds`, `--no-remote-bases`, `--enable-helm` and the other flags of a build."""
    source: str = ""
    """The root of the repository, if it is not to be found."""
    name: str = ""
    """Only the unit called NAME or NAMESPACE/NAME."""
    base: str = ""
    """The revision that the work tree is compared with."""
    recursive: bool = False
    exclude: Sequence[str] = ()
    local_sources: Mapping[str, str] = EMPTY
    """Folders by `Kind/namespace/name` or by URL."""
    vars_from: Sequence[str] = ()
    strict_substitute: bool = False
    keeps_unknown: bool = False
    """Leave `${NAME}` as it is where a missing object may define it, as a review wants, and not empty."""
    flux_profile: str = "recommended"
    check_images: bool = False
    kube_version: str = ""
    """Empty for the newest that krm knows."""
    argocd_clusters: str = ""
    """A file with the cluster Secrets of Argo CD."""
