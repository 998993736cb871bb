"""Find the `sourceRef`, `chartRef`, `valuesFrom` and `dependsOn` entries that name nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from krm.base.errors import did_you_mean
from krm.base.source import Path
from krm.base.suggestion import typo_of
from krm.gitops.core.references.keys import Key
from krm.gitops.core.references.made_secrets import made_secrets
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.units import Context, Unit
from krm.gitops.flux.checks.evidence import has_failure, is_all_visible, is_exception
from krm.gitops.flux.source_folders import SOURCE_KINDS
from krm.gitops.flux.sources import Sources
from krm.kyaml.nodes import dig
from krm.kyaml.scalars import text_of
from krm.model.items.resource_list import ResourceList
from krm.model.items.results import Result
from krm.model.resources.resource import Resource

_SOURCE_FIELDS = (("spec", "sourceRef"), ("spec", "chartRef"), ("spec", "chart", "spec", "sourceRef"))
_CHART_KINDS = ("OCIRepository", "HelmChart", "ExternalArtifact")
_ALIKE_KINDS = (*SOURCE_KINDS, "HelmRepository", "HelmChart"), ("ConfigMap", "Secret")


class Reference(NamedTuple):
    owner: Resource
    field: Path
    target: Key

    @property
    def is_dependency(self) -> bool:
        return self.field[1] == "dependsOn"


def dependencies_of(declaration: Resource) -> Iterator[Reference]:
    if declaration.kind in ("Kustomization", "HelmRelease"):
        yield from _listed(declaration, "dependsOn", declaration.kind)


def references_of(resource: Resource) -> Iterator[Reference]:
    yield from dependencies_of(resource)
    yield from _listed(resource, "valuesFrom")
    if resource.kind == "ArtifactGenerator":
        yield from _listed(resource, "sources")
    for field in _SOURCE_FIELDS:
        kind = dig(resource.body, *field, "kind")
        if field[1] != "chartRef" or kind in _CHART_KINDS:  # validation reports any other
            yield from _reference_at(resource, field)


def _listed(resource: Resource, name: str, kind: str = "") -> Iterator[Reference]:
    entries = dig(resource.body, "spec", name)
    for index in range(len(entries) if type(entries) is list else 0):
        yield from _reference_at(resource, ("spec", name, index), kind)


def _reference_at(resource: Resource, field: Path, kind: str = "") -> Iterator[Reference]:
    entry = dig(resource.body, *field)
    written, namespace, name = (text_of(dig(entry, part) or "") for part in Key._fields)
    target = Key(kind or written, namespace or Key.of(resource).namespace, name)
    if target.kind and name and dig(entry, "optional") is not True and "${" not in str(target):
        yield Reference(resource, field, target)


def report_dangling_references(
    context: Context, units: Sequence[Unit], objects: ClusterObjects, report: ResourceList
) -> set[Key]:
    """Return the missing objects that a warning accounts for."""
    local = [each for unit in units if not unit.destination for each in unit.resources or ()]
    owners = {
        Key.of(each): each for each in (*local, *(unit.declaration for unit in units if not unit.parent))
    }
    references = [
        reference
        for owner in owners.values()
        if owner.group.endswith(".fluxcd.io") and owner.at.source
        for reference in references_of(owner)
        if reference.is_dependency or context.is_whole_cluster
    ]
    known = _KnownObjects(context, objects, [unit.key for unit in units], local, references)
    targets = {reference.target for reference in references}
    missing = {target for target in targets if not known.has(target)}
    counts = Counter((target.kind, target in missing) for target in targets)
    stale = {result.resource for unit in units for result in unit.results if result.code == "reference-stale"}
    is_visible, is_consequence = is_all_visible(units), has_failure(units)
    misplaced = _misplaced_namespaces([*report.results, *(each for unit in units for each in unit.results)])
    reported: set[Key] = set()
    explained: set[Key] = set()
    for reference in references:
        owner, field, target = reference
        if target not in missing or target in reported:
            continue
        if owner in stale and field[1] == "valuesFrom":
            explained.add(target)
            continue
        reported.add(target)
        near_miss = known.near_miss(target)
        # Secrets are often made by hand or by an operator.
        is_odd = target.kind != "Secret" and (
            is_visible or is_exception(counts[target.kind, False], counts[target.kind, True])
        )
        is_sure = (near_miss or is_odd) and not is_consequence and owner.namespace not in misplaced
        code, message = _describe(reference, sum(each.target == target for each in references))
        otherwise = f"if the cluster has it, list {target} under `existing:` in .krm.yaml"
        help = near_miss or did_you_mean(target.name, known.names_beside(target), otherwise)
        report.warn(
            code, message, help=help, resource=owner, field=field, severity="warning" if is_sure else "info"
        )
        if is_sure or owner.namespace in misplaced:
            explained.add(target)
    return explained


def _misplaced_namespaces(results: Sequence[Result]) -> set[str]:
    """Return the namespaces that were reported as wrong or lacking. That breaks the references from there."""
    codes = "namespace-missing", "flux-namespace-missing"
    found = (each for each in results if each.code in codes and each.severity != "info")
    return {each.resource.namespace for each in found if each.resource and each.field[:1] != ("spec",)}


def _describe(reference: Reference, users: int) -> tuple[str, str]:
    owner, _, target = reference
    others = f" (so do {users - 1} more)" if users > 1 else ""
    if reference.is_dependency:
        message = f"{Key.of(owner).full_name} depends on {target.full_name}{others}, which nothing renders"
        return "flux-dependency-missing", f"{message}, so it waits for ever"
    message = f"{owner} names the {target.kind} {target.full_name}{others}, which nothing defines"
    return "flux-reference-missing", message


class _KnownObjects:
    """What the cluster has: rendered, made by an operator, bootstrapped, or declared in `.krm.yaml`."""

    def __init__(
        self,
        context: Context,
        objects: ClusterObjects,
        units: Sequence[Key],
        resources: Sequence[Resource],
        references: Sequence[Reference],
    ) -> None:
        sources = context.shared(Sources)
        self._settings = context.settings
        self._objects = objects
        self._keys = {*units, *sources.folders.own, *made_secrets(resources)}
        # A cluster that is bootstrapped from outside git has the source that most of its Kustomizations use.
        uses = Counter(each.target for each in references if each.field == ("spec", "sourceRef"))
        if not any(map(objects.get, sources.folders.own)):
            self._keys.update(key for key, _ in uses.most_common(1) if sources.folders.found.get(key))
        self._unlistable: set[str] = set()
        for namespace in {
            each.target.namespace for each in references if each.target.kind == "ExternalArtifact"
        }:
            names = sources.generated_names(namespace, objects)
            self._keys.update(Key("ExternalArtifact", namespace, name) for name in names or ())
            if names is None:
                self._unlistable.add(namespace)

    def has(self, key: Key) -> bool:
        if key.kind == "ExternalArtifact" and key.namespace in self._unlistable:
            return True
        return key in self._keys or bool(self._objects.get(key)) or self._settings.exists(key)

    def names_beside(self, key: Key) -> list[str]:
        return [each.name for each in self._of_kind(key.kind) if each.namespace == key.namespace]

    def near_miss(self, key: Key) -> str:
        """Return help if an object differs only by a typo, a name hash, its namespace or its kind."""
        names = self.names_beside(key)
        if meant := typo_of(key.name, names):
            return f'did you mean "{meant}"?'
        if hashed := next((name for name in names if name[:-11] == key.name and name[-11] == "-"), None):
            return f'its generator names it "{hashed}"; set disableNameSuffixHash, or add a nameReference'
        for kind in next((kinds for kinds in _ALIKE_KINDS if key.kind in kinds), ()):
            if self._objects.get(key._replace(kind=kind)):
                return (
                    f"there is {'an' if kind[0] == 'O' else 'a'} {kind} of that name; did you mean that kind?"
                )
        if key.kind != "Secret" and (
            other := next((k for k in self._of_kind(key.kind) if k.name == key.name), None)
        ):
            return f'there is one in the namespace "{other.namespace}"'
        return ""

    def _of_kind(self, kind: str) -> list[Key]:
        return sorted({*map(Key.of, self._objects.of_kind(kind)), *(k for k in self._keys if k.kind == kind)})
