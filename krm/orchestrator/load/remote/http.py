"""Download one file, within the size limit and a time limit."""

import gzip
import http.client
import io
import string
import time
import urllib.error
import urllib.request
import zlib
from typing import Any
from urllib.parse import SplitResult, quote, unquote, urlsplit

from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.base.source import Source
from krm.model.typed.model import Text
from krm.orchestrator.load.remote.urls import timeout_of

# The timeout is for a server that says nothing. One that keeps sending gets this many of them in all.
_TIMEOUTS_IN_ALL = 10


def download(entry: Text) -> Source:
    name, timeout = without_credentials(str(entry)), timeout_of(entry)
    try:
        url = urlsplit(entry)
        bare = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
        with _opener(url).open(quote(bare, safe=string.punctuation), timeout=timeout) as response:
            body = _Body(response, time.monotonic() + timeout * _TIMEOUTS_IN_ALL)
            stream: Any = io.BufferedReader(body)
            if response.headers.get("Content-Encoding", "").strip().lower() in ("gzip", "x-gzip"):
                stream = gzip.GzipFile(fileobj=stream)  # the size limit counts what it expands to
            return Source.read(name, stream, entry.at)
    except urllib.error.HTTPError as error:
        reason = f"the server answered with status {error.code}"
    except urllib.error.URLError as error:
        reason = str(error.reason)
    except (ValueError, http.client.InvalidURL):
        reason = "the URL or its credentials are not valid"
    except (gzip.BadGzipFile, zlib.error):
        reason = "the answer is not the gzip that it claims to be"
    except (http.client.HTTPException, EOFError):
        reason = "the answer is incomplete"
    except OSError as error:
        reason = str(error)
    raise InputError("remote-failed", f"cannot fetch {name}: {reason}", entry.at)


def _opener(url: SplitResult) -> urllib.request.OpenerDirector:
    """Return an opener that, unlike the default one, speaks only HTTP wherever a redirect leads."""
    passwords = urllib.request.HTTPPasswordMgrWithPriorAuth()
    if url.username is not None:
        site = f"{url.scheme}://{url.netloc.rpartition('@')[2]}/"
        user, password = unquote(url.username), unquote(url.password or "")
        passwords.add_password(None, site, user, password, is_authenticated=True)
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler({} if url.hostname in ("localhost", "127.0.0.1", "::1") else None),
        urllib.request.HTTPBasicAuthHandler(passwords),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.UnknownHandler(),
    ):
        opener.add_handler(handler)
    return opener


class _Body(io.RawIOBase):
    """A response that must be whole and on time. Left alone, one that is cut short just ends."""

    def __init__(self, response: http.client.HTTPResponse, deadline: float) -> None:
        self.response = response
        self.deadline = deadline

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if time.monotonic() > self.deadline:
            raise TimeoutError("timed out")
        chunk = self.response.read1(len(buffer))
        if not chunk and self.response.length:
            raise http.client.IncompleteRead(b"")
        buffer[: len(chunk)] = chunk
        return len(chunk)
