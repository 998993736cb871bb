"""Report the addresses `NAME.NAMESPACE.svc` that cannot resolve, in any text of any object."""

import re

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Key, Path, Suggestion, once_if_frozen, text_at

from .evidence import Evidence, Verdict
from .kinds import is_system_namespace
from .parts import missing_port
from .targets import deploys_elsewhere, help_for
from .texts import notable_texts

_LABEL = "[a-z0-9][-a-z0-9]{0,62}"
# What stands before the name must not be the rest of a word or the end of a placeholder.
_ADDRESS = re.compile(
    rf"(?<![-\w}})%$>\\])({_LABEL})\.({_LABEL})\.svc(?:\.cluster\.local)?\.?(?![-.\w])(?::(\d+)(?!\w))?"
)
# With a port, and a namespace for its last label, a host is hardly one on the internet.
_SHORT_URL = re.compile(rf"://({_LABEL})\.({_LABEL}):(\d+)(?![\w@])")
# A Secret's text must stay out of messages, and the other kinds only describe addresses.
_SKIPPED_KINDS = ("Secret", "CustomResourceDefinition", "Certificate")
_MANY_UNITS = 10
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//).*")


def check_addresses(evidence: Evidence, items: ResourceList) -> None:
    for resource in evidence.cluster.resources:
        for (field, key, port), is_short in _addresses_in(resource).items():
            if not is_short or evidence.inventory.sources_of(Key("Namespace", "", key.namespace)):
                _check_address(key, port, resource, field, evidence, items)


def texts_with_addresses(resource: Resource) -> list[tuple[Path, str]]:
    texts = () if resource.kind in _SKIPPED_KINDS else notable_texts(resource)
    return [(field, text) for field, text in texts if "://" in text or ".svc" in text]


@once_if_frozen
def _addresses_in(resource: Resource) -> dict[tuple[Path, Key, str], bool]:
    """Return each field with a Service and a port that it names, and whether it leaves out `.svc`."""
    found: dict[tuple[Path, Key, str], bool] = {}
    if deploys_elsewhere(resource):
        return found
    for field, whole in texts_with_addresses(resource):
        text = _COMMENT.sub("", whole) if "\n" in whole or whole[0] in "#/" else whole
        for pattern in (_ADDRESS, _SHORT_URL) if ".svc" in text else (_SHORT_URL,):
            for name, namespace, port in pattern.findall(text):
                found.setdefault((field, Key("Service", namespace, name), port), pattern is _SHORT_URL)
    return found


def _check_address(
    key: Key, port: str, resource: Resource, field: Path, evidence: Evidence, items: ResourceList
) -> None:
    address = f"{key.name}.{key.namespace}"
    if verdict := _misspelt_namespace(key, evidence) or evidence.verdict(key) or _elsewhere(key, evidence):
        # A program's own bare address is mostly in a list of the hosts that it answers to.
        text = text_at(resource.body, *field)
        is_called = bool(port) or f"://{address}" in text or field[-1] == "externalName"
        is_mistake = verdict.is_mistake and (is_called or key.name != resource.name)
        # A program works on with its own old address, and a bare one in a script may be a mere name.
        is_idle = key.name == resource.name or (not is_called and len(text.split()) > 1)
        is_astray = is_called and _is_in_another_namespace(key, evidence)
        items.warn(
            "service-address-unknown",
            f"{resource} uses the address {address}, and nothing defines that Service",
            help=help_for(key, verdict, evidence),
            resource=resource,
            field=field,
            severity="warning" if is_mistake else "info",
            cause=address,
            is_suspicion=(is_idle and not verdict.is_typo) or (verdict.is_suspicion and not is_astray),
        )
    for service in evidence.inventory.sources_of(key) if port else ():
        # The address of a headless Service is that of its pods, where any port may be open.
        if text_at(service.body, "spec", "clusterIP") != "None" and (help := missing_port(service, port)):
            message = f"{resource} uses the address {address}:{port}, and {service} lacks that port"
            items.warn(
                "port-missing", message, help=help, resource=resource, field=field, cause=f"{address}:{port}"
            )


def _is_in_another_namespace(key: Key, evidence: Evidence) -> bool:
    """Return whether nothing creates the namespace, while the program is installed and so is not retired."""
    program = Key(key.kind, "", key.name.partition("-")[0])
    is_nowhere = not evidence.inventory.has(Key("Namespace", "", key.namespace))
    return is_nowhere and any(evidence.producers.named_like(program))


def _misspelt_namespace(key: Key, evidence: Evidence) -> Verdict | None:
    namespace, inventory = Key("Namespace", "", key.namespace), evidence.inventory
    if inventory.has(namespace) or inventory.has(key) or evidence.producers.in_namespace(key.namespace):
        return None
    meant = inventory.index_beside(namespace).typo(key.namespace)
    return Verdict(True, Suggestion(key.namespace, meant)) if meant else None


def _elsewhere(key: Key, evidence: Evidence) -> Verdict | None:
    """Look for the one Service of that name, if many units are in sight and none has the namespace."""
    inventory, cluster = evidence.inventory, evidence.cluster
    if inventory.has(key) or len(namespaces := inventory.namespaces_of(key)) != 1:
        return None
    is_known = inventory.has(Key("Namespace", "", key.namespace)) or evidence.producers.reach(key.namespace)
    if is_known or len(cluster.units) < _MANY_UNITS or is_system_namespace(key.namespace):
        return None
    return Verdict(True, f'there is one in the namespace "{namespaces[0]}"', is_suspicion=True)
