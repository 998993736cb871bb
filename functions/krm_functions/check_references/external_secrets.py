"""Report the keys that an ExternalSecret fetches twice, or that its template reads and it does not fetch."""

import re
from collections.abc import Iterator

from krm.sdk import Resource, ResourceList, did_you_mean
from krm.sdk.cluster import Cluster, dig, maps_at, string_map, text_at

from .embedded_templates import actions_in

_KEY = re.compile(r"(?<![\w.$)])\.([A-Za-z_]\w*)")
_MOVES_THE_DOT = re.compile(r"\s*(?:range|with|define|block|else with)\b")


def check_external_secrets(cluster: Cluster, items: ResourceList) -> None:
    for resource in cluster.of_kind("ExternalSecret"):
        keys: dict[str, None] = {}
        for index, entry in enumerate(maps_at(resource.body, "spec", "data")):
            if (key := text_at(entry, "secretKey")) and key in keys:
                message = f'{resource} fetches the key "{key}" twice'
                field = ("spec", "data", index, "secretKey")
                items.warn("secret-key-repeated", message, resource=resource, field=field)
            keys[key] = None
        if keys and not dig(resource.body, "spec", "dataFrom") and "$" not in "".join(keys):
            _check_template(resource, keys, items)


def _check_template(resource: Resource, keys: dict[str, None], items: ResourceList) -> None:
    start = ("spec", "target", "template", "data")
    for name, text in string_map(dig(resource.body, *start)).items():
        if key := next((each for each in _keys_read_by(text) if each not in keys), None):
            items.warn(
                "key-missing",
                f'the template of {resource} reads the key "{key}", which spec.data lacks',
                help=did_you_mean(key, keys, f"it has {', '.join(list(keys)[:8])}"),
                resource=resource,
                field=(*start, name),
            )


def _keys_read_by(text: str) -> Iterator[str]:
    has_variable_key = re.search(r"\.\w*\$\{", text)
    for code, _ in () if has_variable_key else actions_in(text):
        yield from _KEY.findall(code)
        if _MOVES_THE_DOT.match(code):
            return
