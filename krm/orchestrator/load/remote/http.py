"""Download one file that a kustomization names."""

from contextlib import closing

from krm.base import limits
from krm.base.credentials import without_credentials
from krm.base.errors import InputError
from krm.base.http import Client
from krm.base.source import Source
from krm.model.typed.model import Text
from krm.orchestrator.load.remote.urls import timeout_of

# The timeout is for a server that says nothing. One that keeps sending gets this many of them in all.
_TIMEOUTS_IN_ALL = 10


def download(entry: Text) -> Source:
    name, timeout = without_credentials(str(entry)), timeout_of(entry)
    try:
        with closing(Client(timeout, timeout * _TIMEOUTS_IN_ALL)) as client:
            answer = client.request(entry, limits.FILE_BYTES, {"Accept-Encoding": "gzip"})
    except InputError as error:
        raise type(error)(error.code, f"cannot fetch {name}: {error.message}", entry.at, error.help) from None
    except ValueError:
        reason = "the URL or its credentials are not valid"
    else:
        if 200 <= answer.status < 300:
            return Source(name, answer.body)
        reason = f"the server answered with status {answer.status}"
    raise InputError("remote-failed", f"cannot fetch {name}: {reason}", entry.at)
