"""Sources that the API server takes, and that source-controller can never pull."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from krm.kyaml.nodes import Map, dig, text_at
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

_GROUP = "source.toolkit.fluxcd.io"


class _Rule(NamedTuple):
    kind: str
    field: str
    is_wrong: Callable[[str, Map], object]
    """Takes the field's text and the spec."""
    problem: str
    help: str


_RULES = (
    _Rule(
        "HelmRepository",
        "url",
        lambda url, spec: url.startswith("oci://") and spec.get("type") != "oci",
        'an oci:// URL needs "type: oci"',
        'add "type: oci"',
    ),
    _Rule(
        "HelmRepository",
        "url",
        lambda url, spec: not url.startswith("oci://") and spec.get("type") == "oci",
        '"type: oci" needs an oci:// URL',
        "remove the type, or give the URL of a registry",
    ),
    _Rule(
        "OCIRepository",
        "url",
        lambda url, spec: re.fullmatch(r"oci://[^/]+/.*[:@].*", url),
        "its URL holds a tag or a digest",
        "move that to ref.tag or ref.digest",
    ),
    _Rule(
        "OCIRepository",
        "url",
        lambda url, spec: re.fullmatch(r"oci://[^/]+/[^:@]*[A-Z].*", url),
        "a repository in a registry has no capital letters",
        "write the URL in lower case",
    ),
    _Rule(
        "OCIRepository",
        "ref.tag",
        lambda tag, spec: (
            not (
                re.fullmatch(r"\w[\w.-]{0,127}", tag)
                or dig(spec, "ref", "digest")
                or dig(spec, "ref", "semver")
            )
        ),
        "ref.tag is not a valid tag",
        'a digest belongs in ref.digest and a range in ref.semver; a tag has "_" for the "+" of a version',
    ),
    _Rule(
        "OCIRepository",
        "ref.digest",
        lambda digest, spec: not re.fullmatch(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}", digest),
        "ref.digest is not a digest",
        "write sha256: and 64 hexadecimal digits",
    ),
    _Rule(
        "GitRepository",
        "url",
        lambda url, spec: url.startswith("ssh://") and not spec.get("secretRef"),
        "an ssh:// URL needs a key",
        "add a secretRef, or use https://",
    ),
    _Rule(
        "GitRepository",
        "provider",
        lambda provider, spec: provider == "github" and not spec.get("secretRef"),
        "the provider github needs the data of an app",
        "add a secretRef",
    ),
)


def source_faults(source: Resource) -> Iterator[Result]:
    if source.group != _GROUP or type(spec := source.body.get("spec")) is not dict:
        return
    for rule in _RULES:
        path = tuple(rule.field.split("."))
        text = text_at(spec, *path) if rule.kind == source.kind else ""
        if text and "${" not in text and rule.is_wrong(text, spec):
            message, field = f"{source} can never be pulled: {rule.problem}", ("spec", *path)
            yield Result.about(source, field, "flux-source-invalid", message, rule.help)
