"""Tell whether two URLs name one repository, however each is spelt."""

import re

_PARTS = re.compile(
    r"(?:[a-z][a-z0-9+.-]*://)?(?:[^/@]*@)?([^/:]*)(?::\d+(?=/))?:?(.*)", re.IGNORECASE | re.DOTALL
)


def canonical_url(url: str) -> str:
    """Return host and path, without scheme, login, port, `.git` or case."""
    parts = _PARTS.fullmatch(url.strip())
    host, path = parts.groups() if parts else ("", url)
    return f"{host.removeprefix('ssh.').removeprefix('www.')}/{path.strip('/').removesuffix('.git')}".lower()


def is_url(key: str) -> bool:
    """Return whether a key of `--local-sources` is a URL, and not `Kind/namespace/name`."""
    return not re.fullmatch(r"[A-Z]\w+/[^/=]+/[^/=]+", key)
