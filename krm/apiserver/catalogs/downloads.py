"""Download the files of a catalog. Import this late, since it loads the HTTP client."""

import os

from krm.base.credentials import without_credentials
from krm.base.errors import InputError, ServerFault
from krm.base.http import Client

_MOST_BYTES = 32 << 20


class Downloader:
    def __init__(self) -> None:
        self._clients: dict[int, Client] = {}  # by process, since a forked worker cannot share connections

    def get(self, url: str, *, may_be_forbidden: bool = False) -> bytes | None:
        """Return a file, or None if the server has none."""
        client = self._clients.setdefault(os.getpid(), Client(silence_seconds=30))
        try:
            answer = client.request(url, _MOST_BYTES, {"Accept-Encoding": "gzip"})
        except ValueError:
            raise InputError("remote-failed", f'"{without_credentials(url)}" is not a valid URL') from None
        if answer.status in (404, 410) or (may_be_forbidden and answer.status == 403):
            return None
        if answer.status != 200:
            message = f"{without_credentials(url)} answered with status {answer.status}"
            raise ServerFault("remote-failed", message)
        # Some static hosts answer each unknown path with their front page.
        return None if answer.body.lstrip().startswith(b"<") else answer.body
