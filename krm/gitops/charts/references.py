"""Name a chart that lies in a repository or a registry."""

from typing import NamedTuple

from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.base.source import Place

CHART_MEDIA_TYPE = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"


class RemoteChart(NamedTuple):
    """A chart on a server. The first of `digest`, `version` and `tag` that is set chooses the version.

    With none of them, the highest version is taken.
    """

    url: str
    name: str = ""  # empty if `url` names the chart itself
    version: str = ""  # or a range of versions
    tag: str = ""
    digest: str = ""
    tag_filter: str = ""  # a regular expression that thins the tags before `version` picks one
    media_type: str = CHART_MEDIA_TYPE  # of the layer to take; the first layer if empty
    plain_http: bool = False
    folder: str = ""  # stands in for `url`

    @property
    def is_oci(self) -> bool:
        return self.url.startswith("oci://")

    @property
    def address(self) -> str:
        return f"{self.url.rstrip('/')}/{self.name}".rstrip("/")

    def __str__(self) -> str:
        return without_credentials(f"{self.address} {self.digest or self.version or self.tag}".rstrip())


class ChartUnavailable(InputError):
    """The chart may be fine, but it cannot be had here. Report a warning; its objects are unknown."""

    def __init__(self, message: str, at: Place | None = None, help: str = "", cause: str = "") -> None:
        super().__init__("chart-unavailable", without_credentials(message), at, without_credentials(help))
        self.cause = without_credentials(cause or message)


class NotPublished(ChartUnavailable):
    """The server has answered that it does not have the chart, the image or that version."""
