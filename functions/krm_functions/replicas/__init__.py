"""Set the number of replicas of a workload."""

from collections.abc import Mapping, Sequence

from krm.common.entries import Replica
from krm.kyaml.model.errors import did_you_mean
from krm.kyaml.model.nodes import Map
from krm.kyaml.model.scalars import parse_plain, untyped_over
from krm.resources.fieldspec import FieldSpec, fields_at, scalar_at
from krm.schema.default_fields import default_tables
from krm.sdk import Config, InputError, Resource, ResourceList, function


class ReplicaCountTransformer(Config):
    """Scale every workload with a name."""

    replica: Replica
    field_specs: Sequence[FieldSpec] | None = None
    """The fields that hold the count. By default those of the built-in workloads."""

    @classmethod
    def from_pairs(cls, pairs: Mapping[str, str]) -> Map:
        if "count" not in pairs:
            raise InputError("field-missing", "no count is given", help="for example: name=web count=3")
        return {"replica": {**pairs, "count": parse_plain(pairs["count"])}}


@function("replicas", ReplicaCountTransformer, idempotent=True)
def run(items: ResourceList, config: ReplicaCountTransformer) -> None:
    specs = default_tables().replicas if config.field_specs is None else config.field_specs
    name = config.replica.name
    scaled = False
    for resource in items.index.exact(name=name):
        for spec in _count_fields(items, resource, specs) if name in (n.name for n in resource.names) else ():
            scaled = True
            for parent, key in fields_at(resource, spec.path, create=spec.create):
                parent[key] = untyped_over(scalar_at(resource, parent, key), str(config.replica.count))
    if not scaled:
        workloads = (resource.name for resource in items if _count_fields(items, resource, specs))
        help = did_you_mean(name, workloads, "to scale a custom resource, list its CRD under crds:")
        raise InputError("target-missing", f'no workload is called "{name}"', config.replica.at, help)


def _count_fields(items: ResourceList, resource: Resource, specs: Sequence[FieldSpec]) -> list[FieldSpec]:
    tag = resource.group, resource.version, resource.kind
    selected = [spec for spec in specs if spec.selects(*tag)]
    if not selected and (path := items.schema.scale_path(*tag)):
        return [FieldSpec(path=path, create=True)]
    return selected
