"""Ask a server over HTTP, within the limits on size and time."""

import base64
import http.client
import ipaddress
import ssl
import string
import time
import urllib.error
import urllib.request
from collections.abc import Mapping
from email.message import Message
from functools import cache
from typing import NamedTuple
from urllib.parse import quote, urljoin, urlsplit

from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.gitops.charts import limits
from krm.gitops.charts.files import too_large
from krm.gitops.charts.references import ChartUnavailable

_MOST_REDIRECTS = 10


class Tls(NamedTuple):
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    skip_verify: bool = False


class Answer(NamedTuple):
    status: int
    headers: Message
    body: bytes


_DEFAULT_TLS = Tls()


def basic_authorization(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}".lower()


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Transport:
    """A server that could not be reached, or that stalled, is not asked again."""

    def __init__(self) -> None:
        self._failures: dict[str, InputError] = {}

    def get(
        self,
        url: str,
        most_bytes: int,
        headers: Mapping[str, str],
        tls: Tls = _DEFAULT_TLS,
        form: bytes | None = None,
    ) -> Answer:
        """Return the answer, whatever its status. The authorization does not follow a redirect elsewhere."""
        deadline = time.monotonic() + limits.DOWNLOAD_SECONDS
        for _ in range(_MOST_REDIRECTS):
            origin = origin_of(url)
            if failure := self._failures.get(origin):
                raise failure
            try:
                answer = _ask(url, most_bytes, headers, tls, form, deadline)
            except TimeoutError:
                message = f"the server {origin} stalled"
                silence, total = limits.SILENCE_SECONDS, limits.DOWNLOAD_SECONDS
                help = f"it may be silent for {silence:g} s, and take {total:g} s in all"
                raise self._failures.setdefault(
                    origin, InputError("chart-stalled", message, help=help)
                ) from None
            except urllib.error.URLError as error:
                reason = getattr(error.reason, "strerror", None) or error.reason
                unreachable = ChartUnavailable(f"{origin} cannot be reached: {reason}")
                raise self._failures.setdefault(origin, unreachable) from None
            except (OSError, http.client.HTTPException):
                raise ChartUnavailable(f"the answer of {origin} is incomplete") from None
            if answer.status not in (301, 302, 303, 307, 308) or "Location" not in answer.headers:
                return answer
            url, form = urljoin(url, answer.headers["Location"]), None
            if origin_of(url) != origin:
                headers = {name: value for name, value in headers.items() if name != "Authorization"}
        raise ChartUnavailable(f"{origin_of(url)} redirects in a circle")


def _ask(
    url: str, most_bytes: int, headers: Mapping[str, str], tls: Tls, form: bytes | None, deadline: float
) -> Answer:
    parts = urlsplit(url)
    bare = quote(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), safe=string.punctuation)
    opener = urllib.request.OpenerDirector()  # unlike the default one, it speaks only HTTP
    opener.add_handler(urllib.request.ProxyHandler({} if is_loopback(url) else None))
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    if parts.scheme == "https":
        opener.add_handler(urllib.request.HTTPSHandler(context=_context(tls)))
    request = urllib.request.Request(bare, form, {"User-Agent": "krm", **headers})
    with opener.open(request, timeout=limits.SILENCE_SECONDS) as response:
        body = bytearray()
        # `length` is what the server has announced and not yet sent.
        while len(body) + (response.length or 0) <= most_bytes:
            if time.monotonic() > deadline:
                raise TimeoutError
            if not (chunk := response.read1(1 << 18)):
                if response.length:
                    raise http.client.IncompleteRead(b"")
                return Answer(response.status, response.headers, bytes(body))
            body += chunk
    raise too_large(without_credentials(url.partition("?")[0]), most_bytes)


@cache
def _context(tls: Tls) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=tls.ca_file or None)
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_file or None, password="")
    except OSError:
        raise ChartUnavailable("the certificates that helm's configuration names cannot be read") from None
    if tls.skip_verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context
