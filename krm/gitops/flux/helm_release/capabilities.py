"""What a cluster's CRDs tell a release: which APIs are served, and which kinds have no namespace."""

from collections.abc import Sequence

from krm.gitops.charts.facts import apis_of_crd
from krm.gitops.charts.release import is_from_crds_folder
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Context
from krm.gitops.flux.helm_release.marks import OWNER_LABELS
from krm.model.cluster.keys import Key
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema

_CRD = "CustomResourceDefinition"


class ClusterTypes:
    """The APIs and scopes that a cluster's CRDs add.

    `objects` is asked only if the answer matters, or each new CRD would render every release again.
    """

    def __init__(self, context: Context) -> None:
        self._given = context.repository.given_schemas
        self._apis: dict[Resource, tuple[tuple[str, ...], list[str]]] = {}

    def custom_apis(self, release: Key, objects: ClusterObjects) -> list[str]:
        """Return the APIs of the CRDs, but for those that the release's own templates make."""
        apis = []
        for crd in (*self._given.all_crds, *objects.of_kind(_CRD)):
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
        schema = Schema(given=self._given)
        schema.add_crds(resources)
        types = {(each.group, each.version, each.kind) for each in resources}
        if any(schema.known_scope(*each) is None for each in types):
            schema.add_crds(objects.of_kind(_CRD))
        return schema
