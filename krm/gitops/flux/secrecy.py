"""Follow Secrets' values from a Kustomization into those that it renders, and keep them out of messages."""

import re
from collections.abc import Collection, Iterable

from krm.common.flux_variables import mark_secret_fields, secret_fields
from krm.gitops.flux.spec import from_root
from krm.items.results import Result
from krm.kyaml.model.nodes import dig, leaves
from krm.kyaml.model.scalars import text_of
from krm.kyaml.model.source import Path
from krm.resources.resource import Resource

_MASK = "***"


def secret_texts(resource: Resource, known: Iterable[str] = (), below: Path = ()) -> frozenset[str]:
    """What the secret fields of `resource` hold, and those of the `known` values that are part of that."""
    fields = [field for field in secret_fields(resource) if field[: len(below)] == below]
    texts = {text_of(value) for field in fields for _, value in leaves(dig(resource.body, *field))}
    if ("spec", "path") in fields:  # messages show it without its "./"
        texts |= set(map(from_root, texts))
    texts |= {value for value in known if any(value in text for text in texts)} if texts else set()
    return frozenset(texts - {"", "null"})


def mark_carried(resources: Iterable[Resource], secrets: Collection[str]) -> None:
    """Mark the fields to which a patch or another field of a Flux Kustomization carried a secret."""
    for resource in resources if secrets else ():
        fields = [path for path, value in leaves(resource.body) if any(s in text_of(value) for s in secrets)]
        mark_secret_fields(resource, fields)


def scrubbed(results: list[Result], secrets: Collection[str]) -> list[Result]:
    if not (secrets and results):
        return results
    pattern = re.compile("|".join(map(_as_pattern, sorted(secrets, key=len, reverse=True))))
    return [
        r._replace(message=pattern.sub(_MASK, r.message), help=pattern.sub(_MASK, r.help)) for r in results
    ]


def _as_pattern(secret: str) -> str:
    # Masking a short value inside other words would garble the message, and give the value away.
    return re.escape(secret) if len(secret) > 3 else rf"(?<!\w){re.escape(secret)}(?!\w)"
