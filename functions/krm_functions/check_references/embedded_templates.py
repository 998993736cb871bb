"""Report the Go templates that their controller cannot parse. Only faults that no function can mend count."""

import re
from collections.abc import Iterator
from functools import lru_cache

from krm.sdk import Resource, ResourceList
from krm.sdk.cluster import Cluster, Path, dig, once_if_frozen, texts_with

_FIELDS: dict[str, Path] = {
    "ExternalSecret": ("spec", "target", "template"),
    "ClusterExternalSecret": ("spec", "externalSecretSpec", "target", "template"),
    "PushSecret": ("spec", "template"),
    "ImageUpdateAutomation": ("spec", "git", "commit"),
}
_QUOTED = r""""(?:\\.|[^"\\\n])*"|`[^`]*`|'(?:\\.|[^'\\\n])+'"""
# Go's parser takes 0.2 s to import, and most repositories have such templates.
_ACTION = re.compile(
    rf"(?s)\{{\{{(?:-\s)?(?:/\*.*?\*/|((?:{_QUOTED}|(?!\s-\}}\}})[^\"`'{{}}])*))(?:\s-)?(\}}\}})?"
)
_FAULTS = {
    re.compile(r"(?:^|\s)-(?!\.?\d)"): 'a "-" trims only if it touches the braces',
    re.compile(r"\.[A-Za-z_]\w*-"): 'a key with "-" needs `index . "KEY"`',
    re.compile(r"(?<![\w.$])[A-Z][A-Z_]+\b"): "a key needs a dot before it",
}
_VARIABLE = re.compile(r"\$\{\w[^{}]*\}")  # of Flux, which only the cluster may have
_OPENING = ("if", "range", "with", "define", "block")


def check_embedded_templates(cluster: Cluster, items: ResourceList) -> None:
    for resource in cluster.of_kind(*_FIELDS):
        for field, fault in _faults_in(resource):
            message = f'the template "{field[-1]}" of {resource} does not parse: {fault}'
            items.warn("embedded-template-invalid", message, resource=resource, field=field)


@once_if_frozen
def _faults_in(resource: Resource) -> list[tuple[Path, str]]:
    start = _FIELDS[resource.kind]
    texts = texts_with("{{", node) if type(node := dig(resource.body, *start)) is dict else ()
    return [((*start, *path), fault) for path, text in texts if (fault := _first_fault(text))]


@lru_cache(maxsize=1024)  # a component gives many apps the same templates
def _first_fault(text: str) -> str:
    return next(_faults(text), "")


def actions_in(text: str) -> Iterator[tuple[str, bool]]:
    """Yield the code of each action, with its strings emptied, and whether the action is closed."""
    for action, end in _ACTION.findall(_VARIABLE.sub("x", text)):
        yield re.sub(_QUOTED, '""', action), bool(end)


def _faults(text: str) -> Iterator[str]:
    depth = 0
    for code, is_closed in actions_in(text):
        if not is_closed:
            yield "an action or a quote in it is not closed"
        yield from (fault for pattern, fault in _FAULTS.items() if pattern.search(code))
        keyword = re.findall(r"^\s*(\w*)", code)[0]
        depth += (keyword in _OPENING) - (keyword == "end")
        if depth < 0:
            yield "it has an {{ end }} too many"
    if depth:
        yield "an {{ end }} is missing"
