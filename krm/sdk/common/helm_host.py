"""What passes between `helm-chart` and whoever runs it in process, apart from its config."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place, Source
from krm.model.typed.model import Text
from krm.sdk.declaration.function import Function

# A mark on each object of a release: the template that it came from.
TEMPLATE_MARK = "krm/template"
# A mark on an object in which the template printed a key twice: that key. Helm lets the last one win.
REPEATED_KEY_MARK = "krm/repeated-key"


class HelmHost(NamedTuple):
    """The settings of `helm-chart` that only its caller may choose, and no config."""

    command: str
    folder: str  # where relative paths start
    read: Callable[[Text], Source]  # for the chart's own values, which may not exist before the pull
    require_allowed: Callable[[Text, str], None]  # for each folder that helm is sent to, with its entry
    # For a controller's release: the folder of the chart. Its output is then read as `helm install` reads it.
    prepared_chart: str = ""
    arguments: Sequence[str] = ()  # more for `helm template`
    timeout: float | None = None  # in seconds
    # Gives a folder for pulled charts, where the files around the kustomization must stay as they are.
    scratch_folder: Callable[[], str] | None = None
    may_pull: bool = True
    steady_copy: Callable[[str, Sequence[Source], str], str] | None = None  # see `BuildOptions`


class HelmFailed(InputError):
    """helm exited with an error. `said` is its whole message, never shown, since it may hold values."""

    def __init__(self, message: str, help: str, said: str, at: Place | None = None) -> None:
        super().__init__("helm-failed", message, at, help)
        self.said = said
        self.reason = help  # helm's own words for the cause, without the values


def with_host(helm_chart: Function, host: HelmHost) -> Function:
    """Return the function `helm-chart`, bound to a host."""
    return helm_chart.replace(body=partial(helm_chart.body, host=host))  # type: ignore[call-arg]
