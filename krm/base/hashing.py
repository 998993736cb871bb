"""The hashes that most runs need. Like `random`, this avoids `hashlib`, which is slow to load OpenSSL."""

import sys
from _blake2 import blake2b
from collections.abc import Iterable
from importlib import import_module
from typing import TypeVar

T = TypeVar("T")

try:
    _sha256 = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:  # a FIPS build has only OpenSSL's
    _sha256 = import_module("hashlib").sha256


def sha256_hex(text: str) -> str:
    return str(_sha256(text.encode(errors="replace")).hexdigest())


def fingerprint(node: object) -> str:
    """Return a short key that two documents share only if they print alike."""
    return blake2b(repr(node).encode(), digest_size=16).hexdigest()


def unseen(documents: Iterable[T], seen: set[object]) -> list[T]:
    """Return the documents whose fingerprints are not in `seen`, each once, and add them to it."""
    new = {key: each for each in documents if (key := fingerprint(each)) not in seen}
    seen.update(new)
    return list(new.values())
