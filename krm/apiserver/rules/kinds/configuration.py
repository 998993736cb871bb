"""The rules for ConfigMaps, Secrets, ServiceAccounts and Namespaces."""

import base64
import json
from collections.abc import Iterator

from krm.apiserver.formats import is_base64
from krm.apiserver.problems import MISSING, Problem, bad_value, duplicate, missing
from krm.apiserver.rules.metadata import STANDARD_FINALIZER
from krm.apiserver.rules.tables import KindRules, among, each, entries, fields
from krm.apiserver.rules.texts import CONFIG_KEY, DNS_LABEL, QUALIFIED_NAME, text
from krm.kyaml.nodes import Map, dig
from krm.model.resources.annotation_names import FILLED_BY_FLUX_OPERATOR

_MOST_BYTES = 1 << 20
_KEYS = entries(CONFIG_KEY)
_REQUIRED_KEYS = {
    "kubernetes.io/dockercfg": (".dockercfg",),
    "kubernetes.io/dockerconfigjson": (".dockerconfigjson",),
    "kubernetes.io/ssh-auth": ("ssh-privatekey",),
    "kubernetes.io/tls": ("tls.crt", "tls.key"),
}
_ACCOUNT_NAME = ("metadata", "annotations", "kubernetes.io/service-account.name")


def _contents(data: Map, encoded: str, plain: str) -> dict[str, tuple[str, bytes]]:
    """Return, for each key, the field that has it and its bytes. Text that is not base64 counts as it is."""
    found = {
        key: (encoded, base64.b64decode(value) if is_base64(value) else value.encode(errors="replace"))
        for key, value in data.get(encoded, {}).items()
    }
    return found | {
        key: (plain, value.encode(errors="replace")) for key, value in data.get(plain, {}).items()
    }


def _check_size(contents: dict[str, tuple[str, bytes]]) -> Iterator[Problem]:
    if sum(len(value) for _, value in contents.values()) > _MOST_BYTES:
        largest = max(contents, key=lambda key: len(contents[key][1]))
        problem = bad_value("brings the object's data above 1 MiB", help="split the object")
        yield problem._replace(path=(contents[largest][0],))


def _check_config_map(config_map: Map) -> Iterator[Problem]:
    for key in config_map.get("binaryData", ()):
        if key in config_map.get("data", ()):
            yield duplicate("a key of data", "binaryData", key)
    yield from _check_size(_contents(config_map, "binaryData", "data"))


def _is_json_map(value: bytes) -> bool:
    try:
        # Go has no NaN and no Infinity, which `int` refuses too.
        return type(json.loads(value.decode(errors="replace"), parse_constant=int)) in (dict, type(None))
    except (ValueError, RecursionError):
        return False


def _check_secret(secret: Map) -> Iterator[Problem]:
    contents, kind = _contents(secret, "data", "stringData"), secret.get("type", "")
    yield from _check_size(contents)
    if any(dig(secret, "metadata", "annotations", each) for each in FILLED_BY_FLUX_OPERATOR):
        return  # its keys come later
    holder = "stringData" if "stringData" in secret else "data"
    for key in _REQUIRED_KEYS.get(kind, ()):
        if key not in contents or (key == "ssh-privatekey" and not contents[key][1]):
            yield missing(holder, key, why=f"in a Secret of type {kind}")
        elif key.startswith(".docker") and not _is_json_map(contents[key][1]):
            yield bad_value("must hold a JSON object", contents[key][0], key)
    if kind == "kubernetes.io/basic-auth" and not contents.keys() & {"username", "password"}:
        yield Problem(MISSING, (holder,), f"needs a username or a password in a Secret of type {kind}")
    if kind == "kubernetes.io/service-account-token" and not dig(secret, *_ACCOUNT_NAME):
        yield missing(*_ACCOUNT_NAME, why=f"in a Secret of type {kind}")


_SECURITY_LABELS = {
    f"pod-security.kubernetes.io/{mode}{suffix}": check
    for mode in ("enforce", "audit", "warn")
    for suffix, check in (
        ("", among("privileged baseline restricted")),
        ("-version", text(r"latest|v1\.(0|[1-9][0-9]*)", "latest, or a version such as v1.34")),
    )
}


def _check_pod_security_labels(labels: Map) -> Iterator[Problem]:
    """Yield notes only, since these rules are an admission plugin's, which a cluster may switch off."""
    for problem in fields(_SECURITY_LABELS)(labels):
        message = f"{problem.message} where Pod Security Admission runs"
        yield Problem(problem.code, problem.path, message, problem.help, severity="info")


_NAMESPACE = fields(
    metadata=fields(labels=_check_pod_security_labels),
    spec=fields(finalizers=each(QUALIFIED_NAME, STANDARD_FINALIZER)),
)

KINDS = {
    "core.v1.ConfigMap": KindRules(fields(_check_config_map, data=_KEYS, binaryData=_KEYS)),
    "core.v1.Namespace": KindRules(
        _NAMESPACE,
        name=DNS_LABEL,
        # The server writes this label itself.
        ignored=lambda data, minor: [("metadata", "labels", "kubernetes.io/metadata.name")],
    ),
    "core.v1.Secret": KindRules(fields(_check_secret, data=_KEYS, stringData=_KEYS)),
    "core.v1.ServiceAccount": KindRules(),
}
