"""Find the Secrets that a chart fills at random. Under Argo CD `lookup` cannot keep the old values."""

import base64
import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from krm.base.errors import InputError
from krm.base.hashing import fingerprint
from krm.gitops.argocd.sources.job import ApplicationUnit
from krm.gitops.core.applier import IgnoredField
from krm.gitops.core.field_patterns import with_old_values
from krm.kyaml.nodes import Map
from krm.model.items.results import Result
from krm.model.resources.annotation_names import RANDOM_VALUES
from krm.model.resources.resource import Resource, secret_values, string_map

_PEM = ("-----BEGIN", base64.b64encode(b"-----BEGI").decode())


class RandomSecret(NamedTuple):
    secret: Resource
    keys: list[str]
    is_certificate: bool


def random_secrets(
    unit: ApplicationUnit, ignored_fields: Callable[[Resource], Sequence[IgnoredField]]
) -> Iterator[RandomSecret]:
    """Yield the Secrets that differ when their chart is rendered with other stand-ins for random values."""
    for secret in unit.resources or ():
        if secret.kind != "Secret" or not (body := _redrawn(secret, unit)):
            continue
        values = secret_values(secret.body)
        is_certificate = all(values.get(key, "").startswith(_PEM) for key in _differing(values, body))
        # New certificates break nothing, so for them it is enough that they start no sync.
        for field in ignored_fields(secret):
            if not field.doubt and (field.is_kept or is_certificate):
                body = with_old_values(secret.body, body, field.pattern)
        if keys := _differing(values, body):
            yield RandomSecret(secret, keys, is_certificate)


def _redrawn(secret: Resource, unit: ApplicationUnit) -> Map | None:
    """Return a Secret's body as another rendering would give it, or None if it has nothing random."""
    if marked := secret.marks.get(RANDOM_VALUES):  # of `helmCharts`; a patch may have fixed a value since
        digests, body = json.loads(marked), dict(secret.body)
        for field in body.keys() & {"data", "stringData"}:
            pairs = string_map(body[field]).items()
            body[field] = {  # any other text will do for the next random value
                key: text + "?" * (digests.get(key) == fingerprint(str(text))) for key, text in pairs
            }
        return body
    release = unit.releases.get(secret)
    if not (release and release.is_random) or release.real_random:
        return None
    from krm.gitops.charts.charts import charts_of

    try:
        again = charts_of(unit.renderer.context.repository).render(release._replace(is_redrawn=True), [])
    except InputError:
        return None
    return next((each.body for each in again if (each.kind, each.name) == (secret.kind, secret.name)), None)


def warning_for(found: RandomSecret) -> Result:
    secret, keys = found.secret, ", ".join(found.keys)
    message = (
        f"the chart fills {keys} of {secret} at random, so each time Argo CD renders it the value changes"
    )
    help = (
        "lookup finds nothing under Argo CD; give the value or an existing Secret, "
        "or name the key in ignoreDifferences, as the chart writes it, and set RespectIgnoreDifferences=true"
    )
    return Result("warning", "argocd-secret-regenerated", message, secret.at, help, secret)


def _differing(values: dict[str, str], other: Map) -> list[str]:
    return sorted(key for key, value in secret_values(other).items() if values.get(key) != value)
