"""Print units as `flux build` does: `---` after each object, and what SOPS encrypted masked."""

import base64
import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from krm.apiserver.flux.kind import is_flux_kustomization
from krm.gitops.core.stand_ins import stand_in_warning
from krm.gitops.core.units import Unit
from krm.gitops.flux.declarations import OPERATOR_GROUP
from krm.kyaml.nodes import Map, dig
from krm.kyaml.scalars import is_null
from krm.kyaml.write.writer import format_canonical
from krm.model.items.results import Result
from krm.model.resources.resource import Resource, string_map
from krm.orchestrator.emit.output import unused_path
from krm.sdk.common.flux_variables import decoded_data, is_sops_text

_MASK = "**SOPS**"


class Masks(NamedTuple):
    ciphertext: bool = True
    secrets: bool = True
    """Those of a release that takes values from a Secret."""


def mask_warnings(units: Iterable[Unit], masks: Masks) -> Iterator[Result]:
    """Yield a warning for each unit that would be printed with a mask in place of a value."""
    for unit in units:
        resources = unit.resources or ()
        secrets = (each for each in resources if each.kind == "Secret" and masks.ciphertext)
        if found := next(filter(_has_ciphertext, secrets), None):
            help = "--keep-encrypted prints what SOPS encrypted as it is"
            yield stand_in_warning(unit, f"{_MASK} for the values of {found}", found.at, help)
        if masks.secrets and unit.holds_secrets:
            from krm.model.masking.masks import holds_secret_value

            if any(holds_secret_value(each.body) for each in resources):
                help = "--show-secrets prints the values"
                yield stand_in_warning(unit, "masks for the values of Secrets", unit.declaration.at, help)


def format_units(units: Iterable[Unit], masks: Masks) -> str:
    text = format_canonical(_shown(each, unit, masks) for unit in units for each in unit.resources or ())
    return text and f"{text}---\n"


def unit_files(units: Iterable[Unit], folder: str, masks: Masks) -> dict[str, str]:
    """Return the text of a file for each Kustomization that was built, and for each HelmRelease."""
    files = {os.path.join(folder, ""): ""}  # for `write_files` to create
    for each in units:
        # The files may be handed to Flux, which must not also apply what an operator makes of them.
        if each.declaration.group == OPERATOR_GROUP:
            continue
        suffix = "" if is_flux_kustomization(each.declaration) else f"_{each.key.kind.lower()}"
        name = f"{each.key.namespace}_{each.key.name}{suffix}.yaml"
        path = unused_path(files, folder, name, each.declaration)
        if each.resources is not None:
            files[path] = format_units([each], masks)
    return files


def _shown(resource: Resource, unit: Unit, masks: Masks) -> Map:
    body = _without_ciphertext(resource) if masks.ciphertext and resource.kind == "Secret" else resource.body
    if masks.secrets and unit.holds_secrets:
        from krm.model.masking.masks import Masker

        body = Masker(guesses=False).node(body)
    return body


def _has_ciphertext(secret: Resource) -> bool:
    texts = [*decoded_data(secret).values(), *string_map(secret.body.get("stringData")).values()]
    return _is_encrypted(secret) or any(map(is_sops_text, texts))


def _is_encrypted(secret: Resource) -> bool:
    text = format_canonical([secret.body])
    return "sops:" in text and "mac: ENC[" in text


def _without_ciphertext(secret: Resource) -> Map:
    body = dict(secret.body)
    data, string_data = string_map(body.pop("data", None)), string_map(body.get("stringData"))
    data |= {key: "" for key in data if is_null(dig(secret.body, "data", key))}
    if _is_encrypted(secret):
        mask = f'{{"mask":"{_MASK}"}}' if body.get("type") == "kubernetes.io/dockerconfigjson" else _MASK
        body.pop("sops", None)
        data, string_data = dict.fromkeys(data, _encoded(mask)), dict.fromkeys(string_data, mask)
    else:
        data |= {key: _encoded(_MASK) for key, value in decoded_data(secret).items() if is_sops_text(value)}
        hidden = {key: _encoded(_MASK) for key, value in string_data.items() if is_sops_text(value)}
        string_data = body["stringData"] | hidden if hidden else {}
    return body | {field: values for field, values in (("data", data), ("stringData", string_data)) if values}


def _encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()
