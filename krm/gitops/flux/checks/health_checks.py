"""Find the `healthChecks` entries that wait for an object whose name or namespace they get wrong."""

from collections.abc import Sequence

from krm.base.suggestion import typo_of
from krm.gitops.core.references.keys import Key
from krm.gitops.core.units import Unit
from krm.kyaml.nodes import dig, maps_at, to_json_data
from krm.kyaml.scalars import text_of
from krm.model.items.resource_list import ResourceList


def report_health_checks(kustomizations: Sequence[Unit], units: Sequence[Unit], report: ResourceList) -> None:
    """Warn only if the Kustomization itself renders a near miss, since charts make much that is watched."""
    rendered = {Key.of(each) for unit in units for each in unit.resources or ()}
    for unit in kustomizations:
        if to_json_data(dig(unit.declaration.body, "spec", "wait")) is True:  # then Flux ignores the list
            continue
        for index, entry in enumerate(maps_at(unit.declaration.body, "spec", "healthChecks")):
            target = Key(*(text_of(entry.get(part) or "") for part in Key._fields))
            if target not in rendered and (help := _near_miss(target, unit)):
                message = f"{unit} waits for the {target.kind} {target.full_name}, which nothing defines"
                field = "spec", "healthChecks", index
                report.warn(
                    "flux-reference-missing", message, help=help, resource=unit.declaration, field=field
                )


def _near_miss(target: Key, unit: Unit) -> str:
    own = [Key.of(each) for each in unit.resources or () if each.kind == target.kind]
    if meant := typo_of(target.name, (key.name for key in own if key.namespace == target.namespace)):
        return f'did you mean "{meant}"?'
    other = next((key for key in own if key.name == target.name and key.namespace), None)
    is_sure = other and target.namespace and "${" not in target.namespace + other.namespace
    return f'it renders one in the namespace "{other.namespace}"' if other and is_sure else ""
