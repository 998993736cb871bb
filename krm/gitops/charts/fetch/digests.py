"""Check a download against the digest under which it was asked for."""

import hashlib
import re

from krm.base.errors import InputError


def digest_of(data: bytes, algorithm: str = "sha256") -> str:
    return f"{algorithm}:{hashlib.new(algorithm, data).hexdigest()}"


def require_well_formed(digest: str) -> None:
    if not re.fullmatch(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}", digest):
        raise InputError(
            "chart-digest", f'"{digest[:80]}" is not a digest', help="write sha256: and 64 hex digits"
        )


def require_digest(data: bytes, digest: str, subject: str) -> None:
    require_well_formed(digest)
    if (actual := digest_of(data, digest.partition(":")[0])) != digest:
        raise InputError("chart-digest", f"{subject} should have the digest {digest}, but has {actual}")
