"""The Kubernetes releases that krm knows, and what each of them serves.

"policy/v1/PodDisruptionBudget" in served_apis("1.33")    # True
"""

import json
import os
import re
from functools import cache
from typing import Any, NamedTuple

from krm.base.errors import InputError
from krm.base.source import Place

# Written by the scripts/generate_*_schemas.py.
DATA = os.path.join(os.path.dirname(__file__), "data")
RELEASES = ("1.30", "1.31", "1.32", "1.33", "1.34", "1.35", "1.36", "1.37")
DEFAULT_RELEASE = RELEASES[-1]
# The newest release whose data and rules come from a real server. Others store how they differ from it.
BASE_RELEASE = "1.34"


class BuiltinKind(NamedTuple):
    definition: str
    namespaced: bool
    deprecation: str = ""  # the server's own words


def minor_of(version: str, at: Place | None = None) -> int:
    """Return 33 for `1.33`, `v1.33.2` or `1.33.2-eks-1`."""
    match = re.fullmatch(r"v?1\.([0-9]{1,4})(\.[0-9]+)?([-+].*)?", version)
    if not match:
        message = f'"{version}" is not a Kubernetes version'
        raise InputError("invalid-kube-version", message, at, f'write it like "{DEFAULT_RELEASE}"')
    return int(match[1])


def nearest_release(version: str = "") -> str:
    """Return the known release that is closest to a version, or the default for an empty one."""
    if not version:
        return DEFAULT_RELEASE
    minor = minor_of(version)
    return min(RELEASES, key=lambda release: abs(minor_of(release) - minor))


def require_supported(version: str, at: Place | None = None) -> None:
    """Refuse a version that is malformed, or older than all releases of which there are schemas."""
    if version and minor_of(version, at) < minor_of(RELEASES[0]):
        message = f"there are no schemas for Kubernetes {version}"
        raise InputError("invalid-kube-version", message, at, f"the oldest is {RELEASES[0]}")


@cache
def served_apis(version: str = "") -> tuple[str, ...]:
    """Return each `group/version` and `group/version/Kind` that a cluster serves by default, sorted.

    This is what Helm finds in a cluster without CRDs. An unknown version gets the nearest release's.
    """
    return tuple(read_table("served")[nearest_release(version)])


@cache
def builtin_kinds(release: str) -> dict[str, BuiltinKind]:
    """Return the kinds of a release by `group/version/Kind`, with those that a cluster has to switch on."""
    return {name: BuiltinKind(**fields) for name, fields in read_table(f"{release}-kinds").items()}


@cache
def builtin_definitions(release: str) -> dict[str, Any]:
    """Return the OpenAPI definitions of a release, by names such as `core.v1.Pod`."""
    base = {} if release == BASE_RELEASE else builtin_definitions(BASE_RELEASE)
    return base | read_table(f"{release}-definitions")


def read_table(name: str) -> dict[str, Any]:
    with open(f"{DATA}/{name}.json", "rb") as file:
        table: dict[str, Any] = json.load(file)
    return table
