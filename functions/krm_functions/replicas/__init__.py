"""Set the number of replicas of a workload."""

from collections.abc import Mapping, Sequence
from typing import Any

from krm.sdk import (
    Config,
    FieldSpec,
    InputError,
    Model,
    Resource,
    ResourceList,
    default_field_specs,
    did_you_mean,
    function,
    set_fields,
)

_LIST_ITS_CRD = "to scale a custom resource, list its CRD under crds:"


class Replica(Model):
    name: str = ""
    """The workload's current name, or an earlier one."""
    count: int = 0


class ReplicaCountTransformer(Config):
    """Scale every workload with a name."""

    replica: Replica
    field_specs: Sequence[FieldSpec] | None = None
    """The fields that hold the count. By default those of the built-in workloads."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> dict[str, Any]:
        if "count" not in pairs:
            raise InputError("field-missing", "no count is given", help="for example: name=web count=3")
        return {"replica": Replica.from_pairs(pairs)}


@function("replicas", ReplicaCountTransformer, idempotent=True, copies=False)
def run(items: ResourceList, config: ReplicaCountTransformer) -> None:
    specs = default_field_specs("replicas") if config.field_specs is None else config.field_specs
    name = config.replica.name
    scaled = False
    for resource in items.find_by_name(name):
        if fields := _count_fields(items, resource, specs):
            set_fields(items, resource, fields, str(config.replica.count), config)
            scaled = True
    if not scaled:
        for namesake in items.find_by_name(name):
            if namesake.kind in ("CronJob", "DaemonSet", "Job", "Pod") or "." in namesake.group:
                is_custom = "." in namesake.group
                help = _LIST_ITS_CRD if is_custom else "remove the entry"
                message = f"{namesake} has no {'known ' * is_custom}field for replicas"
                raise InputError("target-missing", message, config.replica.at, help)
        workloads = (resource.name for resource in items if _count_fields(items, resource, specs))
        help = did_you_mean(name, workloads, _LIST_ITS_CRD)
        raise InputError("target-missing", f'no workload is called "{name}"', config.replica.at, help)


def _count_fields(items: ResourceList, resource: Resource, specs: Sequence[FieldSpec]) -> list[FieldSpec]:
    selected = [spec for spec in specs if spec.selects(resource.group, resource.version, resource.kind)]
    if not selected and (from_crd := items.scale_field(resource)):
        return [from_crd]
    return selected
