"""Everything that the command line can say about rendering Flux Kustomizations."""

from collections.abc import Mapping, Sequence

from krm.kyaml.model.typed import EMPTY, Model


class FluxOptions(Model):
    name: str = ""
    """Only the Kustomization called NAME or NAMESPACE/NAME."""
    source: str = ""
    """The root of the repository. By default the git root, else the working directory."""
    recursive: bool = False
    local_sources: Mapping[str, str] = EMPTY
    """Folders by `Kind/namespace/name`."""
    vars_from: Sequence[str] = ()
    crds: Sequence[str] = ()
    compat: bool = False
    strict_substitute: bool = False
    remote_bases: bool = True
