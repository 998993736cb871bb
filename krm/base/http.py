"""The HTTP client, with limits on size and time, retries, proxies and private CAs. Import it late.

answer = Client().request("https://example.com/index.yaml", most_bytes=50 << 20)
"""

import base64
import gzip
import io
import ipaddress
import ssl
import time
import zlib
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3 import exceptions

from krm.base.credentials import without_credentials
from krm.base.errors import InputError, ServerFault

# helm's limit for one download. Flux allows 60 s.
DOWNLOAD_SECONDS = 120.0
CONNECT_SECONDS = 30.0
# The pause before each further try, unless the server sends Retry-After.
RETRY_SECONDS: tuple[float, ...] = (0.25, 0.5, 1.0, 2.0)
_MOST_REDIRECTS = 10
_CONNECTIONS_PER_SERVER = 8


class Tls(NamedTuple):
    ca_file: str = ""
    cert_file: str = ""
    key_file: str = ""
    skip_verify: bool = False


class Answer(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


class UntrustedServer(ServerFault):
    """The server speaks TLS, but its certificate is not trusted."""


class Client:
    """An HTTP client that keeps connections open, and gives up on a server after a timeout or refusal.

    Threads may share a client. A forked process needs its own.
    """

    def __init__(self, silence_seconds: float = 0, total_seconds: float = 0) -> None:
        self._total_seconds = total_seconds or DOWNLOAD_SECONDS
        self._silence_seconds = silence_seconds or self._total_seconds
        self._pools: dict[tuple[str, Tls | None], urllib3.PoolManager] = {}
        self._faults: dict[str, ServerFault] = {}

    def close(self) -> None:
        for pool in self._pools.values():
            pool.clear()

    def request(
        self,
        url: str,
        most_bytes: int,
        headers: Mapping[str, str] | None = None,
        *,
        tls: Tls | None = None,
        method: str = "GET",
        body: bytes | None = None,
    ) -> Answer:
        """Return the answer, which may be a 404 or another refusal. A login in the URL is sent.

        Raises ServerFault if no usable answer comes, InputError past `most_bytes`, ValueError for a bad URL.
        """
        headers = {"User-Agent": "krm", **_login_in(url, "Authorization"), **(headers or {})}
        deadline = time.monotonic() + self._total_seconds
        for _ in range(_MOST_REDIRECTS):
            answer = self._with_retries(_Request(method, url, headers, body, tls, most_bytes, deadline))
            if answer.status not in (301, 302, 303, 307, 308) or "Location" not in answer.headers:
                return _decompressed(answer, url, most_bytes) if "Accept-Encoding" in headers else answer
            origin, url = origin_of(url), urljoin(url, answer.headers["Location"])
            method, body = "HEAD" if method == "HEAD" else "GET", None
            if origin_of(url) != origin:
                headers.pop("Authorization", None)
        raise _fault(url, "redirects in a circle")

    def _with_retries(self, request: "_Request") -> Answer:
        url, pauses = request.url, iter(RETRY_SECONDS)
        while not (known := self._faults.get(origin_of(url))):
            pause = next(pauses, None)
            try:
                answer = self._send(request)
            except exceptions.LocationValueError:
                raise ValueError("the URL is not valid") from None
            except exceptions.ProtocolError:  # also when the server has closed an idle connection
                fault = _fault(url, "gave an incomplete answer")
            except (exceptions.HTTPError, OSError) as error:
                raise self._faults.setdefault(origin_of(url), _unreachable(url, error)) from None
            else:
                if answer.status == 501 or (answer.status not in (408, 429) and answer.status < 500):
                    return answer
                fault = _fault(url, f"answered with status {answer.status}")
                pause = pause if pause is None else _retry_after(answer) or pause
            if pause is None or time.monotonic() + pause > request.deadline:
                raise fault
            time.sleep(pause)
        raise known

    def _send(self, request: "_Request") -> Answer:
        parts, silence = urlsplit(request.url), self._silence_seconds
        if parts.scheme not in ("http", "https"):
            raise OSError("only http:// and https:// can be fetched")
        response = self._pool(request.url, request.tls).request(
            request.method,
            parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(),
            body=request.body,
            headers=request.headers,
            timeout=urllib3.Timeout(connect=min(CONNECT_SECONDS, silence), read=silence),
            retries=False,
            redirect=False,
            preload_content=False,
            decode_content=False,
        )
        with response:
            body = bytearray()
            while len(body) + (response.length_remaining or 0) <= request.most_bytes:
                if time.monotonic() > request.deadline:
                    raise TimeoutError
                if not (chunk := response.read1(1 << 18)):
                    response.release_conn()
                    return Answer(response.status, response.headers, bytes(body))
                body += chunk
        raise _too_large(request.url, request.most_bytes)

    def _pool(self, url: str, tls: Tls | None) -> urllib3.PoolManager:
        parts, proxy = urlsplit(url), ""
        if not is_loopback(url) and not proxy_bypass(parts.netloc.rpartition("@")[2]):
            proxy = getproxies().get(parts.scheme, "")
        tls = (tls or Tls()) if parts.scheme == "https" else None
        if (proxy, tls) not in self._pools:
            self._pools[proxy, tls] = _new_pool(proxy, tls)
        return self._pools[proxy, tls]


class _Request(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, str]
    body: bytes | None
    tls: Tls | None
    most_bytes: int
    deadline: float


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


def _login_in(url: str, header: str) -> dict[str, str]:
    parts = urlsplit(url)
    if parts.username is None:
        return {}
    return {header: basic_authorization(unquote(parts.username), unquote(parts.password or ""))}


def _new_pool(proxy: str, tls: Tls | None) -> urllib3.PoolManager:
    context = None if tls is None else _context(tls)
    checks = "CERT_NONE" if tls and tls.skip_verify else "CERT_REQUIRED"
    if not proxy:
        return urllib3.PoolManager(maxsize=_CONNECTIONS_PER_SERVER, ssl_context=context, cert_reqs=checks)
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    return urllib3.ProxyManager(
        origin_of(proxy),
        proxy_headers=_login_in(proxy, "Proxy-Authorization"),
        maxsize=_CONNECTIONS_PER_SERVER,
        ssl_context=context,
        cert_reqs=checks,
    )


@cache
def _context(tls: Tls) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=tls.ca_file or None)
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_file or None, password="")
    except OSError:
        raise OSError("the certificates that are configured for it cannot be read") from None
    # As Go does. Python 3.13 would refuse a private CA that lacks an extension such as keyUsage.
    context.verify_flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
    if tls.skip_verify:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        urllib3.disable_warnings(exceptions.InsecureRequestWarning)
    return context


def _retry_after(answer: Answer) -> float:
    try:
        return urllib3.Retry().parse_retry_after(answer.headers.get("Retry-After", "0"))
    except (exceptions.InvalidHeader, ValueError, OverflowError):
        return 0


def _decompressed(answer: Answer, url: str, most_bytes: int) -> Answer:
    """Undo `Content-Encoding: gzip`. urllib3's decoder would take a stream that is cut short for whole."""
    if answer.headers.get("Content-Encoding", "").strip().lower() not in ("gzip", "x-gzip"):
        return answer
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(answer.body)).read(most_bytes + 1)
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise _fault(url, "sent gzip that is damaged or cut short") from None
    if len(body) > most_bytes:
        raise _too_large(url, most_bytes)
    return answer._replace(body=body)


def _unreachable(url: str, error: BaseException) -> ServerFault:
    """Describe a failure by its innermost cause, since urllib3's own messages are full of reprs."""
    while cause := error.__cause__ or next((arg for arg in error.args if isinstance(arg, Exception)), None):
        error = cause
    if isinstance(error, ssl.SSLCertVerificationError):
        message = f"the certificate of {origin_of(url)} is not trusted: {error.verify_message}"
        return UntrustedServer("remote-failed", message, help="name a private CA's file in SSL_CERT_FILE")
    if isinstance(error, TimeoutError):
        return _fault(url, "timed out")
    return _fault(url, f"cannot be reached: {getattr(error, 'strerror', None) or error}")


def _fault(url: str, what: str) -> ServerFault:
    return ServerFault("remote-failed", without_credentials(f"{origin_of(url)} {what}"))


def _too_large(url: str, most_bytes: int) -> InputError:
    name = without_credentials(url.partition("?")[0])
    return InputError("limit-exceeded", f"{name} is larger than {most_bytes >> 20} MiB")
