"""Find the Flux objects that misspell the ServiceAccount with whose rights they are applied."""

from collections.abc import Sequence

from krm.base.suggestion import typo_of
from krm.gitops.core.references.keys import Key
from krm.gitops.core.units import Context, Unit
from krm.kyaml.nodes import dig
from krm.model.items.resource_list import ResourceList

_FIELD = "spec", "serviceAccountName"


def report_misspelt_accounts(context: Context, units: Sequence[Unit], report: ResourceList) -> None:
    """Warn only of a near miss, since whoever sets up a tenant often makes its account outside git."""
    local = [unit for unit in units if not unit.destination]
    accounts: dict[str, list[str]] = {}
    for resource in (each for unit in local for each in unit.resources or ()):
        if resource.kind == "ServiceAccount":
            accounts.setdefault(resource.namespace, []).append(resource.name)
    for unit in local:
        name, beside = dig(unit.declaration.body, *_FIELD), accounts.get(unit.key.namespace, [])
        if not isinstance(name, str) or name in beside or not (meant := typo_of(name, beside)):
            continue
        key = Key("ServiceAccount", unit.key.namespace, name)
        if not context.settings.exists(key):
            report.warn(
                "flux-reference-missing",
                f"{unit.declaration} names the ServiceAccount {key.full_name}, which nothing defines",
                help=f'did you mean "{meant}"?',
                resource=unit.declaration,
                field=_FIELD,
            )
