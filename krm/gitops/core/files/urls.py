"""Tell whether two URLs name one repository, however each is spelt."""

import re
from functools import lru_cache

from krm.base.lazy_patterns import lazy_pattern

_PARTS = lazy_pattern(r"(?is)(?:([a-z][a-z0-9+.-]*)://)?(?:[^/@]*@)?([^/:]*)(:\d+(?=/|$))?:?(.*)")


@lru_cache(maxsize=256)
def canonical_url(url: str) -> str:
    """Return host and path, without scheme, login, `.git` or case. An unusual port of HTTP or OCI stays."""
    parts = _PARTS.fullmatch(url.strip())
    scheme, host, port, path = parts.groups("") if parts else ("", "", "", url)
    if scheme.endswith(("ssh", "git")) or port in (":80", ":443"):
        port = ""
    host = host.removeprefix("ssh.").removeprefix("www.")
    return f"{host}{port}/{path.strip('/').removesuffix('.git')}".lower()


def is_url(key: str) -> bool:
    """Return whether a key of `--local-sources` is a URL, and not `Kind/namespace/name`."""
    return not re.fullmatch(r"[A-Z]\w+/[^/=]+/[^/=]+", key)
