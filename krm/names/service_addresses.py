"""Find host names, as in `http://cache:6379` or `cache.shop.svc`, of Services that were renamed or moved."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from krm.kyaml.model.nodes import maps_at
from krm.kyaml.model.scalars import text_of
from krm.names.renames import Renames
from krm.resources.resource import Resource

_LABEL = "[a-z0-9][-a-z0-9]{0,62}+"
# A name with its namespace and `.svc`; a name after `://` or `@`; a name with a port.
_ADDRESS = (
    rf"(?<![-\w])({_LABEL})\.({_LABEL})\.svc\b"
    rf"|(?:(?<=://)|(?<=\w@))({_LABEL})(?![.\w@$]|:\w+@)"
    rf"|(?<![-\w./@])({_LABEL}):(\d{{2,5}})(?![-.\w])"
)


class ServiceAddresses:
    def __init__(self, resources: Collection[Resource]) -> None:
        self._services = [each for each in resources if each.kind == "Service" and not each.group]
        self.old_names = {
            name.name for each in self._services for name in each.previous if name != each.current
        }

    @cached_property
    def _renames(self) -> Renames:
        return Renames(self._services)

    def left_behind(self, text: str, key: Any, referrer: Resource) -> Iterator[Resource]:
        """Yield the Services whose old address is in the text, which lies under `key`."""
        if not self.old_names or str(key).lower().endswith(("image", "reference")):
            return
        for full_name, namespace, in_url, with_port, port in re.findall(_ADDRESS, text):
            name = full_name or in_url or with_port
            target = (
                self._renames.target("Service", name, namespace, referrer) if name in self.old_names else None
            )
            if target and (not port or port in _ports(target)):
                yield target


def _ports(service: Resource) -> list[str]:
    return [text_of(port.get("port")) for port in maps_at(service.body, "spec", "ports")]
