"""Download each chart once, and keep in the cache those that a reference pins."""

import json
import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING

from krm.base.errors import InputError, ServerFault
from krm.gitops.charts.cache import Cache, key_of
from krm.gitops.charts.chart import Chart
from krm.gitops.charts.fetch.threads import in_threads
from krm.gitops.charts.references import ChartUnavailable, RemoteChart
from krm.gitops.charts.versions import parse_version

if TYPE_CHECKING:
    from krm.base.http import Client
    from krm.gitops.charts.fetch.repository import Repository


_UNREACHABLE = "no server can be asked"  # the one cause of all such failures, which are not the charts' own


class Downloads:
    def __init__(self, cache: Cache, *, may_fetch: bool) -> None:
        self.cache = cache
        self.may_fetch = may_fetch
        self._outcomes: dict[RemoteChart, Chart | InputError] = {}
        self.stale_digests: set[RemoteChart] = set()
        """The charts whose index gives another digest than their archive has."""
        self._lock = threading.Lock()
        self._client: Client | None = None
        self._repositories: dict[str, Repository] = {}

    def close(self) -> None:
        if self._client:
            self._client.close()

    def get(self, reference: RemoteChart) -> Chart:
        self.get_ahead([reference])
        outcome = self._outcomes[reference]
        if isinstance(outcome, Chart):
            return outcome
        message = f"cannot fetch the chart {reference}: {outcome.message}"
        if isinstance(outcome, ChartUnavailable):
            cause = _UNREACHABLE if outcome.cause == _UNREACHABLE else ""
            stand_in = (
                f"--local-sources {RemoteChart(reference.url)}=DIR names a folder that stands in for it"
            )
            help = outcome.help + f"\n{stand_in}" if outcome.help else stand_in
            raise ChartUnavailable(message, help=help, cause=cause)
        raise InputError(outcome.code, message, help=outcome.help)

    def get_ahead(self, references: Iterable[RemoteChart]) -> None:
        """Download several at once. `get` raises what went wrong."""
        missing = []
        for reference in dict.fromkeys(references):
            if reference in self._outcomes:
                continue
            if chart := self._cached(reference):
                self._outcomes[reference] = chart
            elif not self.may_fetch:
                self._outcomes[reference] = ChartUnavailable("--no-remote-bases is set", cause=_UNREACHABLE)
            else:
                missing.append(reference)
        self._outcomes |= in_threads(self._outcome, missing)

    def _cached(self, reference: RemoteChart) -> Chart | None:
        pin = self.cache.get(key_of("pin", reference)) if _is_pinned(reference) else None
        if pin is None:
            return None
        archive_key, digest = json.loads(pin)
        archive = self.cache.get(archive_key)
        return Chart.from_archive(archive, "the archive", self.cache, digest) if archive else None

    def _outcome(self, reference: RemoteChart) -> Chart | InputError:
        try:
            archive, digest = self._download(reference)
            chart = Chart.from_archive(archive, "the archive", self.cache, digest)
            _ = chart.facts  # a broken archive is refused here, and not stored
        except ServerFault as fault:
            return ChartUnavailable(fault.message, help=fault.help, cause=_UNREACHABLE)
        except InputError as error:
            return error
        except ValueError:
            return InputError("field-value", "a URL is not valid")
        if _is_pinned(reference) and reference not in self.stale_digests:  # a cache must not hide the warning
            self.cache.put(chart.key, archive)
            self.cache.put(key_of("pin", reference), json.dumps([chart.key, digest]).encode())
        return chart

    def _download(self, reference: RemoteChart) -> tuple[bytes, str]:
        from krm.base.http import Client
        from krm.gitops.charts.fetch.registry import RegistryChart
        from krm.gitops.charts.fetch.repository import Repository

        if not reference.url.startswith(("oci://", "http://", "https://")):
            raise ChartUnavailable("only oci://, https:// and http:// can be fetched")
        with self._lock:
            client = self._client = self._client or Client()
            if not reference.is_oci and reference.url not in self._repositories:
                self._repositories[reference.url] = Repository(reference.url, client)
        if reference.is_oci:
            return RegistryChart(reference, client).pull()
        archive, is_stale = self._repositories[reference.url].download(reference.name, reference.version)
        if is_stale:
            self.stale_digests.add(reference)
        return archive, ""


def _is_pinned(reference: RemoteChart) -> bool:
    """Return whether it names a digest or one whole version, and so is taken never to change."""
    return bool(reference.digest or parse_version((reference.version or reference.tag).replace("_", "+")))
