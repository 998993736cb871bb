"""Move resources to a namespace, leaving alone those that cannot have one."""

from krm.kyaml.scalars import is_null, string_over, text_of
from krm.model.resources.annotation_names import HELM_GENERATED
from krm.model.resources.fieldspec import scalar_at
from krm.sdk import ResourceList, function

from .audit import Audit
from .config import NamespaceTransformer
from .fields import namespace_fields


@function("namespace", NamespaceTransformer, idempotent=True, copies=False)
def run(items: ResourceList, config: NamespaceTransformer) -> None:
    if not (namespace := config.new_namespace):
        return
    moving = [each for each in items if HELM_GENERATED not in each.marks]  # Helm was told the namespace
    audit = Audit(items, config, moving)
    for resource in moving:
        audit.before_move(resource)
        resource.remember_name()  # so that references to it follow
        for parent, key in namespace_fields(resource, config):
            old = scalar_at(resource, parent, key)
            text = "" if is_null(old) else text_of(old)
            if config.replaces(text):
                audit.before_overwrite(resource, parent, key, text)
                # kustomize creates the field without quotes, so a later step can turn "123" into a number.
                parent[key] = namespace if old is None else string_over(old, namespace)
        items.changed(resource)
        audit.after_move(resource)
    audit.require_unique_ids()
    if config.update_depends_on:
        from krm_functions._shared.depends_on import update_depends_on

        moved = (each for each in items if each.previous and not each.cluster_scoped)
        update_depends_on(items, {each: each.previous[-1] for each in moved})
