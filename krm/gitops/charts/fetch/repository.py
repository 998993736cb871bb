"""Download a chart from an HTTP repository, by way of its index."""

import re
import threading
from urllib.parse import urljoin, urlsplit

from krm.base.errors import InputError
from krm.base.http import Client, basic_authorization, origin_of
from krm.base.source import Source
from krm.base.suggestion import did_you_mean
from krm.gitops.charts import limits
from krm.gitops.charts.fetch.digests import digest_of
from krm.gitops.charts.fetch.logins import repository_login
from krm.gitops.charts.references import ChartUnavailable, NotPublished
from krm.gitops.charts.versions import Range
from krm.kyaml.nodes import Map, dig, maps_at, text_at
from krm.kyaml.read.reader import read_document
from krm.kyaml.scalars import text_of


class Repository:
    """Its index is downloaded once, however many threads ask for charts."""

    def __init__(self, url: str, client: Client) -> None:
        self.url = url
        self.client = client
        self._login = repository_login(url)
        self._lock = threading.Lock()
        self._index: bytes | InputError | None = None

    def download(self, name: str, version: str) -> tuple[bytes, bool]:
        """Return the archive, and whether the index gives another digest for it."""
        entry = self.entry(name, version)
        if not (address := dig(entry, "urls", 0)):
            raise InputError("chart-invalid", "the index gives no URL for it")
        archive = self._get(self._joined(str(address)), limits.ARCHIVE_BYTES, "the archive")
        listed = text_at(entry, "digest").removeprefix("sha256:").lower()
        return archive, bool(listed) and digest_of(archive) != f"sha256:{listed}"

    def entry(self, name: str, version: str) -> Map:
        """Return the index's entry for a version or a range, or raise NotPublished."""
        # Of versions that differ only in their build, the one that was created last wins.
        entries = sorted(self._entries(name), key=lambda each: text_of(each.get("created")), reverse=True)
        versions = [text_of(each.get("version")) for each in entries]
        chosen = version if version in versions else Range(version).highest(versions)
        if chosen is None:
            highest = Range("*").highest(versions)
            help = f"the highest is {highest}" if highest else ""
            raise NotPublished(f'the repository has no version "{version or "*"}"', help=help)
        return entries[versions.index(chosen)]

    def _entries(self, name: str) -> list[Map]:
        index = self._downloaded_index()
        try:
            return _entries_in_own_section(index, name) or _entries_in_whole(index, name)
        except ChartUnavailable:
            raise
        except InputError as error:
            raise InputError("chart-invalid", f"the index cannot be read: {error.message}") from None

    def _downloaded_index(self) -> bytes:
        with self._lock:
            if self._index is None:
                try:
                    self._index = self._get(self._joined("index.yaml"), limits.INDEX_BYTES, "index.yaml")
                except InputError as error:
                    self._index = error
        if isinstance(self._index, InputError):
            raise self._index
        return self._index

    def _joined(self, address: str) -> str:
        """Return the whole URL. A relative one keeps the repository's query, which may be a token."""
        if urlsplit(address).netloc:
            return urljoin(self.url, address)
        base = urlsplit(self.url)
        joined = urlsplit(
            urljoin(base._replace(path=f"{base.path.rstrip('/')}/", query="").geturl(), address)
        )
        return joined._replace(query=joined.query or base.query).geturl()

    def _get(self, url: str, most_bytes: int, subject: str) -> bytes:
        login, headers = self._login, {}
        if login.user and (login.goes_to_other_hosts or origin_of(url) == origin_of(self.url)):
            headers["Authorization"] = basic_authorization(login.user, login.password)
        answer = self.client.request(url, most_bytes, headers, tls=login.tls)
        if answer.status != 200:
            help = "log in with helm repo add --username" if answer.status in (401, 403) else ""
            raise ChartUnavailable(
                f"the server answered with status {answer.status} for {subject}", help=help
            )
        return answer.body


def _entries_in_own_section(index: bytes, name: str) -> list[Map]:
    """Read only the chart's part of an index in Helm's layout, since the whole takes seconds to parse."""
    start = index.find(f"\n  {name}:\n".encode(errors="replace"))
    if start < 0:
        return []
    end = re.compile(rb"\n(?:  )?[^\s#-]").search(index, start + 3)
    try:
        section, _ = read_document(Source("index.yaml", index[start : end.start() if end else None]))
    except InputError:  # it may use an anchor of another section
        return []
    return maps_at(section, name)


def _entries_in_whole(index: bytes, name: str) -> list[Map]:
    charts = dig(read_document(Source("index.yaml", index))[0], "entries")
    if type(charts) is not dict:
        raise ChartUnavailable("its index.yaml is not the index of a chart repository")
    if name not in charts:
        raise NotPublished(f'the repository has no chart "{name}"', help=did_you_mean(name, charts))
    return maps_at(charts, name)
