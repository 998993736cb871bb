"""Ask registries and chart repositories whether they have something, without downloading it."""

import re
import threading
from collections.abc import Iterable
from contextlib import ExitStack

from krm.base.errors import InputError
from krm.base.http import Client
from krm.gitops.charts.fetch.registry import RegistryChart
from krm.gitops.charts.fetch.repository import Repository
from krm.gitops.charts.fetch.threads import in_threads
from krm.gitops.charts.references import ChartUnavailable, RemoteChart

_SILENCE_SECONDS = 20
_COMPONENT = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_IMAGE = re.compile(
    rf"(?:(localhost|[\w-]+(?:\.[\w-]+)+|[\w.-]+:[0-9]+)/)?({_COMPONENT}(?:/{_COMPONENT})*)"
    r"(?::(\w[\w.-]{0,127}))?(?:@(sha(?:256|512):[0-9a-f]+))?",
    re.ASCII,
)


def image_reference(image: str) -> RemoteChart | None:
    """Return where a container runtime would look for an image, or None if the text names none."""
    if len(image) > 1000 or not (match := _IMAGE.fullmatch(image)):
        return None
    host, path, tag, digest = match.groups("")
    if host in ("", "docker.io", "index.docker.io"):
        host, path = "docker.io", path if "/" in path else f"library/{path}"
    return RemoteChart(f"oci://{host}/{path}", tag="" if digest else tag or "latest", digest=digest)


class Lookups(ExitStack):
    """One run's queries. Each reference is asked for once, and each repository's index downloaded once."""

    def __init__(self) -> None:
        super().__init__()
        self._client = Client(_SILENCE_SECONDS)
        self._lock = threading.Lock()
        self._repositories: dict[str, Repository] = {}
        self._faults: dict[RemoteChart, InputError | None] = {}
        self.callback(self._client.close)

    def faults(self, references: Iterable[RemoteChart]) -> dict[RemoteChart, InputError]:
        """Return NotPublished for what a server lacks, and another error where it gives no answer."""
        wanted = dict.fromkeys(references)
        self._faults |= in_threads(self._fault, [each for each in wanted if each not in self._faults])
        return {each: fault for each in wanted if (fault := self._faults[each])}

    def _fault(self, reference: RemoteChart) -> InputError | None:
        try:
            if reference.is_oci:
                RegistryChart(reference, self._client).require_published()
            else:
                self._repository(reference.url).entry(reference.name, reference.version)
        except InputError as error:
            return error
        except ValueError:
            return ChartUnavailable("its URL is not valid")
        return None

    def _repository(self, url: str) -> Repository:
        with self._lock:
            if url not in self._repositories:
                self._repositories[url] = Repository(url, self._client)
            return self._repositories[url]
