"""What a cluster's CRDs tell a release: which APIs are served, and which kinds have no namespace."""

from collections.abc import Sequence

from krm.gitops.charts.release import apis_of_crd, is_from_crds_folder
from krm.gitops.core.references.keys import Key
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Context
from krm.gitops.flux.helm_release.marks import OWNER_LABELS
from krm.model.resources.resource import Resource
from krm.model.schema.crd import is_crd
from krm.model.schema.types import Schema
from krm.orchestrator.load.schemas import given_crds

_CRD = "CustomResourceDefinition"


class ClusterTypes:
    """Ask `objects` only if the answer matters, or each new CRD would render every release again."""

    def __init__(self, context: Context) -> None:
        repository = context.repository
        self._given = repository.shared(
            given_crds, lambda: given_crds(repository.loader(context.options.build))
        )
        self._apis: dict[Resource, tuple[tuple[str, ...], list[str]]] = {}

    def custom_apis(self, release: Key, objects: ClusterObjects) -> list[str]:
        """Return the APIs of the CRDs, but for those that the release's own templates make."""
        apis = []
        for crd in (*self._given, *objects.of_kind(_CRD)):
            if crd not in self._apis:
                owner = (
                    ()
                    if is_from_crds_folder(crd)
                    else tuple(crd.labels.get(each, "") for each in OWNER_LABELS)
                )
                self._apis[crd] = owner, apis_of_crd(crd.body)
            owner, served = self._apis[crd]
            if owner != (release.name, release.namespace):
                apis += served
        return apis

    def schema_for(self, resources: Sequence[Resource], objects: ClusterObjects) -> Schema:
        schema = Schema()
        schema.add_crds([*filter(is_crd, resources), *self._given])
        types = {(each.group, each.version, each.kind) for each in resources}
        if any(schema.known_scope(*each) is None for each in types):
            schema.add_crds(objects.of_kind(_CRD))
        return schema
