"""Find host names, as in `http://cache:6379` or `cache.shop.svc`, of Services that were renamed or moved."""

import re
from collections.abc import Iterator

from krm.kyaml.nodes import maps_at
from krm.kyaml.scalars import text_of
from krm.model.names.renames import Renames
from krm.model.resources.resource import Resource

_LABEL = "[a-z0-9][-a-z0-9]{0,62}(?![-a-z0-9])"
_HOST = rf"{_LABEL}(?:\.{_LABEL})?"
# A name with its namespace and `.svc`; a host after `://` or `@`; a host with a port.
_ADDRESS = (
    rf"(?<![-\w])({_LABEL}\.{_LABEL})\.svc\b"
    rf"|(?:(?<=://)|(?<=\w@))({_HOST})(?![.\w@$]|:\w+@)"
    rf"|(?<![-\w./@])({_HOST}):(\d{{2,5}})(?![-.\w])"
)


def services_in(text: str, referrer: Resource, renames: Renames) -> Iterator[Resource]:
    """Yield the Services whose old address is somewhere in the text."""
    for in_full, in_url, with_port, port in re.findall(_ADDRESS, text):
        service = service_at(in_full or in_url or with_port, referrer, renames)
        if service and (not port or port in _ports(service)):
            yield service


def service_at(host: str, referrer: Resource, renames: Renames) -> Resource | None:
    """Return the Service that `cache`, `cache.shop` or a pod's `cache-0.cache` no longer reaches."""
    name, _, rest = host.partition(".")
    service = renames.target("Service", name, rest, referrer)
    if service is None and rest and name.rpartition("-")[2].isdecimal():
        service = renames.target("Service", rest, "", referrer)
    return service if service and not service.group else None


def _ports(service: Resource) -> list[str]:
    return [text_of(port.get("port")) for port in maps_at(service.body, "spec", "ports")]
