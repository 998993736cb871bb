"""Go to definition, and find references."""

import os
from collections.abc import Iterable, Iterator

from krm.base.source import Place, Position, keys_in, last_key
from krm.gitops.core.units import Unit
from krm.lsp.document import Document, Node
from krm.lsp.observed import Observed, is_kustomization
from krm.lsp.workspace import Workspace
from krm.model.cluster.keys import Key
from krm.model.cluster.made_objects import made_secrets
from krm.model.cluster.references import Reference, references_of
from krm.model.resources.resource import Resource
from krm.orchestrator.load.kustomization import FILE_NAMES
from krm.review.explain.searching import Match

_PATH_KEYS = {
    *("resources", "bases", "components", "crds", "configurations", "generators", "transformers"),
    *("validators", "patchesStrategicMerge", "patches", "files", "envs", "env", "valuesFile", "chartHome"),
    *("additionalValuesFiles", "path", "valueFiles", "valuesFiles", "chart", "configPath", "varsFrom"),
}
_MOST_FILES = 20


def definitions(workspace: Workspace, document: Document, offset: int) -> list[Position]:
    if (value := document.chart_value_at(offset)) and (observed := workspace.observed(document.path)):
        return _positions(each.settings[-1].at for each in observed.chart_value(value) if each.settings)
    if not (node := document.node_at(offset)):
        return []
    name = document.variable_at(offset)
    if not name and (paths := _named_paths(workspace, document, node)):
        return [Position(file, 1, 1) for path in paths for file in _files_for(path)]
    if not (observed := workspace.observed(document.path)):
        return []
    if name:
        return _positions(each.value.at for _, each in observed.variable(name, node) if each)
    defaults = (each.settings[0].at for each in observed.own_chart_value(node) if each.settings)
    return _positions([*_referents(document, node, observed), *defaults])


def references(workspace: Workspace, document: Document, offset: int) -> list[Position]:
    """Return the fields that name the object at the cursor, and the entries and units that use the file."""
    units = workspace.check.readers(document.path)
    node, observed = document.node_at(offset), workspace.observed(document.path)
    places = []
    for match in observed.written_at(node) if observed and node else ():
        keys = _keys_of(match.resource)
        named = (each for resource in match.cluster.resources for each in _references_of(resource, match))
        places += [each.owner.at.child(*each.field) for each in named if _names(each, keys)]
    wanted = {document.path, os.path.dirname(document.path) if is_kustomization(document.path) else ""}
    for path in sorted({path for unit in units for path in unit.inputs if is_kustomization(path)}):
        other = Document(path)
        listing = (
            each for each in other.nodes if wanted.intersection(_paths_at(each, [os.path.dirname(path)]))
        )
        places += [Place(other.source, each.document, each.path) for each in listing]
    users = (unit for unit in units if document.path in unit.inputs)
    return _positions([*places, *(unit.declaration.at.child("metadata", "name") for unit in users)])


def _named_paths(workspace: Workspace, document: Document, node: Node) -> list[str]:
    """Return what a path leads to. In a unit's declaration it starts in the unit's folder or source."""
    units = [unit for unit in workspace.check.readers(document.path) if _declares(unit, document, node)]
    if node.text.startswith("/") and not units:  # a path in a URL or a container
        return []
    folders = list(dict.fromkeys(folder for unit in units for folder in unit.folders))
    if node.path == ("spec", "path") and (built := list(filter(os.path.isdir, folders))):
        return built  # with its variables filled in
    sources = [each.folder for unit in units for each in unit.sources if each.folder]
    own = os.path.dirname(document.path)
    starts = (
        [own] if is_kustomization(document.path) and not units else [*sources, *folders, workspace.root, own]
    )
    return list(filter(os.path.exists, _paths_at(node, starts)))[:1]


def _declares(unit: Unit, document: Document, node: Node) -> bool:
    at = unit.declaration.at
    return bool(at.source and at.source.name == document.source.name and at.document == node.document)


def _paths_at(node: Node, starts: Iterable[str]) -> list[str]:
    is_dependency = keys_in(node.path) == ("dependencies", "repository") and node.text.startswith("file://")
    if not (node.text.isprintable() and node.text and (is_dependency or last_key(node.path) in _PATH_KEYS)):
        return []
    path = node.text.removeprefix("file://").rpartition("=")[2]
    path = path.partition("/")[2] if path.startswith("$") else path  # as in Argo CD's "$values/app.yaml"
    return [os.path.realpath(f"{start}/{path}") for start in starts]


def _files_for(path: str) -> list[str]:
    """Return the file itself, or those that stand for a folder."""
    if not os.path.isdir(path):
        return [path]
    for name in (*FILE_NAMES, "Chart.yaml", "Kptfile"):
        if os.path.isfile(f"{path}/{name}"):
            return [f"{path}/{name}"]
    files = (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
    return sorted(file for file in files if file.endswith((".yaml", ".yml", ".json")))[:_MOST_FILES]


def _referents(document: Document, node: Node, observed: Observed) -> Iterator[Place]:
    for match in observed.written_at(node) or observed.changed_by(node):
        found = [each for each in _references_of(match.resource, match) if _is_within(node, each)]
        # A patch may have moved the elements of a list, and a step may have added to the name.
        names = [each.text for path in (node.path, node.path[:-1]) for each in document.children(node, path)]
        chosen = (
            [each for each in found if each.target.name in names]
            or [each for each in found if each.field[: len(node.path) - 1] == node.path[:-1]]
            or found
        )
        for resource in match.cluster.resources if chosen else ():
            if any(_names(each, _keys_of(resource)) for each in chosen):
                yield resource.at.child("metadata", "name")


def _references_of(resource: Resource, match: Match) -> Iterable[Reference]:
    return references_of(resource, match.unit.renderer.context.repository.config.references)


def _is_within(node: Node, reference: Reference) -> bool:
    """Return whether the node is a reference's field, the map around a `name`, or a key of that map."""
    own, field = keys_in(node.path), keys_in(reference.field)
    return own == field or (field[-1] == "name" and field[:-1] in (own, own[:-1]))


def _keys_of(resource: Resource) -> list[Key]:
    """Return the object's key, and those of what an operator makes of it, as an ExternalSecret's Secret."""
    return [Key.of(resource), *made_secrets([resource])]


def _names(reference: Reference, keys: list[Key]) -> bool:
    return reference.target in keys or reference.target._replace(namespace="") in keys


def _positions(places: Iterable[Place]) -> list[Position]:
    positions = dict.fromkeys(filter(None, (at.position() for at in places)))
    return [each for each in positions if os.path.isfile(each.file)]
