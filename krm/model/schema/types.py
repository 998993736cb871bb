"""One answer, for a whole build, on each type's scope, merge keys and scale path.

schema = Schema()
schema.add_crds(resources)
schema.is_cluster_scoped("cert-manager.io", "v1", "ClusterIssuer")    # True
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol

from krm.base.errors import InputError
from krm.base.source import Place
from krm.model.resources.merge_rules import KEYS, Rules
from krm.model.resources.resource import Resource
from krm.model.schema import kustomize_types
from krm.model.schema.crd import Crd, is_crd
from krm.model.typed.model import Model

if TYPE_CHECKING:
    from krm.model.schema.openapi import OpenApi

Type = tuple[str, str, str]  # group, version and kind


class TypeHint(Model):
    """What the orchestrator knows about one type."""

    group: str = ""
    version: str = ""
    kind: str = ""
    cluster_scoped: bool = False
    """The scope to act on."""
    known_cluster_scoped: bool | None = None
    """The true scope, if known. With `--compat` it can differ."""
    merge_rules: Mapping[str, Any] | None = None
    """The merge keys to act on."""
    known_merge_rules: Mapping[str, Any] | None = None
    """The merge keys that the type declares, whether or not they are in force."""
    scale_path: str = ""


class GivenTypes(Protocol):
    """What flags, `.krm.yaml` and pulled schemas say about types. All the builds of a run share it."""

    has_crds: bool

    @property
    def catalogs(self) -> Sequence[Any]:
        """The catalogs of JSON Schemas, which only the validator reads."""

    def crds_of(self, group: str, kind: str) -> Sequence[Crd]: ...

    def pulled_scope(self, tag: Type) -> bool | None:
        """Return whether a pulled CRD makes the type cluster-scoped, or None if there is none."""


class Schema:
    """A build's knowledge of types. Strongest first: hints, OpenAPI, CRDs, known kinds, pulled CRDs."""

    def __init__(
        self,
        *,
        kustomize_scopes: bool = False,
        hints: Sequence[TypeHint] = (),
        given: GivenTypes | None = None,
    ) -> None:
        self.given = given
        self._asked: set[tuple[str, str]] = set()
        self.kustomize_scopes = kustomize_scopes
        self.replace_builtin_rules = False
        # The one document that kustomize would read, and whether it would replace the built-in keys.
        self.kustomize_document: OpenApi | None = None
        self.kustomize_replaces_rules = False
        self.conflicts: list[InputError] = []
        self._hints = {(hint.group, hint.version, hint.kind): hint for hint in hints}
        self.documents: list[OpenApi] = []
        self._openapi_scopes: dict[tuple[str, str], bool] = {}
        self._crds: dict[tuple[str, str], Crd] = {}
        self._all_crds: dict[tuple[str, str], list[Crd]] = {}
        self._listed_crds: dict[tuple[str, str], Crd] = {}
        self._scopes: dict[Type, bool] = {}
        self._crd_rules: dict[tuple[Crd, str], Rules] = {}

    def add_openapi(self, document: Any, at: Place) -> None:
        """Learn from an OpenAPI document. Of several, the first that knows a type decides."""
        from krm.model.schema.openapi import OpenApi

        self.documents.append(OpenApi(document, at))
        added = {(group, kind): scope for (group, _, kind), scope in self.documents[-1].scopes.items()}
        self._openapi_scopes = added | self._openapi_scopes
        self._scopes.clear()

    def add_crds(self, resources: Iterable[Resource], *, listed: bool = False) -> bool:
        """Learn from the CRDs among `resources`, and return whether there was one.

        Only CRDs that the user `listed` as schemas change how patches merge and what `replicas` scales.
        """
        crds = [Crd(resource) for resource in resources if is_crd(resource)]
        for crd in crds:
            self._add_given(crd.group, crd.kind)
            self._add_crd(crd, listed)
        return bool(crds)

    def _add_given(self, group: str, kind: str) -> None:
        """Learn the given CRDs of a kind when it first matters, since a run may be given thousands."""
        if self.given and self.given.has_crds and (group, kind) not in self._asked:
            self._asked.add((group, kind))
            for crd in self.given.crds_of(group, kind):
                self._add_crd(crd, listed=not self.kustomize_scopes)

    def _add_crd(self, crd: Crd, listed: bool) -> None:
        key = crd.group, crd.kind
        self._all_crds.setdefault(key, []).append(crd)
        if listed:
            self._listed_crds.setdefault(key, crd)
        first = self._crds.get(key)
        if first is None or first.cluster_scoped is None:
            self._crds[key] = crd
            self._scopes.clear()
        elif crd.cluster_scoped not in (None, first.cluster_scoped):
            self.conflicts.append(_conflict(first, crd))

    @property
    def has_listed_schemas(self) -> bool:
        """Return whether the user gave schemas or CRDs, beyond the CRDs among the resources."""
        return bool(self.documents or self._listed_crds or (self.given and self.given.has_crds))

    def cache_key(self) -> object:
        """Return a key that equal schemas of one loader share. None if hints or listed schemas are in use."""
        if (
            self._hints
            or self.has_listed_schemas
            or self.replace_builtin_rules
            or self.kustomize_replaces_rules
        ):
            return None
        return frozenset(id(crd.spec) for crd in self._crds.values())

    def crds_of(self, group: str, kind: str) -> Sequence[Crd]:
        """Return every CRD of a kind, in the order in which they were added."""
        self._add_given(group, kind)
        return self._all_crds.get((group, kind), ())

    def is_cluster_scoped(self, group: str, version: str, kind: str) -> bool:
        """Return the scope to act on. An unknown kind counts as namespaced."""
        tag = group, version, kind
        if tag not in self._scopes:
            if tag in self._hints:
                scope: bool | None = self._hints[tag].cluster_scoped
            elif self.kustomize_scopes:
                documented = any(document.scopes.get(tag) for document in self.documents)
                scope = kustomize_types.SCOPES.get(tag, documented)
            else:
                scope = self.known_scope(*tag)
            self._scopes[tag] = bool(scope)
        return self._scopes[tag]

    def known_scope(self, group: str, version: str, kind: str) -> bool | None:
        """Return whether the kind is truly cluster-scoped, or None if no source knows it."""
        if hint := self._hints.get((group, version, kind)):
            return hint.known_cluster_scoped
        if (group, kind) in self._openapi_scopes:
            return self._openapi_scopes[group, kind]
        self._add_given(group, kind)
        if (crd := self._crds.get((group, kind))) and crd.cluster_scoped is not None:
            return crd.cluster_scoped
        if (group, version, kind) in kustomize_types.SCOPES:
            return kustomize_types.SCOPES[group, version, kind]
        scope = _listed_scope(group, kind)
        return self.given.pulled_scope((group, version, kind)) if scope is None and self.given else scope

    def merge_rules(self, group: str, version: str, kind: str) -> Rules | None:
        """Return the merge keys that patches use."""
        tag = group, version, kind
        if tag in self._hints:
            return _rules(self._hints[tag].merge_rules)
        return self._find_rules(tag, self._listed_crds, with_builtin=not self.replace_builtin_rules)

    def known_merge_rules(self, group: str, version: str, kind: str) -> Rules | None:
        """Return the merge keys that any source declares, whether or not patches use them."""
        tag = group, version, kind
        if tag in self._hints:
            return _rules(self._hints[tag].known_merge_rules)
        return self._find_rules(tag, self._crds, with_builtin=True)

    def kustomize_merge_rules(self, group: str, version: str, kind: str) -> Rules | None:
        """Return the merge keys that kustomize would use: it knows no CRD, and one OpenAPI document."""
        tag, with_builtin = (group, version, kind), not self.kustomize_replaces_rules
        if (
            self.kustomize_document
            and (rules := self.kustomize_document.rules(tag, with_builtin)) is not None
        ):
            return rules
        return kustomize_types.builtin_rules(*tag) if with_builtin else None

    def _find_rules(self, tag: Type, crds: Mapping[tuple[str, str], Crd], with_builtin: bool) -> Rules | None:
        group, version, kind = tag
        self._add_given(group, kind)
        answers = (document.rules(tag, with_builtin) for document in self.documents)
        documented = next((rules for rules in answers if rules is not None), None)
        if crd := crds.get((group, kind)):
            if (crd, version) not in self._crd_rules:
                # A cluster serves a CRD's list keys without the patch strategy that would put them in force.
                self._crd_rules[crd, version] = _overlaid(crd.rules(version), documented or {})
            return self._crd_rules[crd, version]
        if documented is not None:
            return documented
        return kustomize_types.builtin_rules(*tag) if with_builtin else None

    def scale_path(self, group: str, version: str, kind: str) -> str:
        if hint := self._hints.get((group, version, kind)):
            return hint.scale_path
        self._add_given(group, kind)
        crd = self._listed_crds.get((group, kind))
        return crd.scale_path(version) if crd else ""

    def hints_for(self, resources: Iterable[Resource]) -> list[TypeHint]:
        """Return the hints from which a function in another process learns the same about these resources."""
        types = dict.fromkeys((resource.group, resource.version, resource.kind) for resource in resources)
        return [
            TypeHint(
                group=tag[0],
                version=tag[1],
                kind=tag[2],
                cluster_scoped=self.is_cluster_scoped(*tag),
                known_cluster_scoped=self.known_scope(*tag),
                merge_rules=self.merge_rules(*tag),
                known_merge_rules=self.known_merge_rules(*tag),
                scale_path=self.scale_path(*tag),
            )
            for tag in types
        ]


@lru_cache(maxsize=1024)
def _listed_scope(group: str, kind: str) -> bool | None:
    """Return the scope of a kind of today's Kubernetes or of a well-known project."""
    from krm.model.schema import builtin_scopes, project_scopes

    for table, scope in (
        (builtin_scopes.CLUSTER_SCOPED, True),
        (builtin_scopes.NAMESPACED, False),
        (project_scopes.CLUSTER_SCOPED, True),
        (project_scopes.NAMESPACED, False),
    ):
        if kind in table.get(group, "").split():
            return scope
    return None


def _overlaid(weak: Rules, strong: Rules) -> Rules:
    both = {key: _overlaid(weak[key], strong[key]) for key in weak.keys() & strong.keys() - {KEYS}}
    return weak | strong | both


def _rules(hinted: Mapping[str, Any] | None) -> Rules | None:
    return None if hinted is None else dict(hinted)


def _conflict(first: Crd, second: Crd) -> InputError:
    scope = "Cluster" if first.cluster_scoped else "Namespaced"
    message = f"two CRDs disagree on the scope of {first.kind}.{first.group}; using {scope}"
    help = f"make this one agree with {first.at.position() or 'the first'}, or remove one"
    return InputError("scope-conflict", message, second.at.child("spec", "scope"), help)
