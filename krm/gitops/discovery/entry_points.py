"""Open the walk from an entry point.

cluster = open_walk(repository, entry).run()
"""

import os
from collections.abc import Iterator, Sequence

from krm.base.errors import InputError
from krm.base.suggestion import did_you_mean
from krm.gitops.core.kinds import unit_kind, unit_kinds
from krm.gitops.core.references.objects import Catalog, read_objects
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import NAME_MISSING, Context
from krm.gitops.core.walk import Follows, Walk
from krm.gitops.discovery.declarations import declarations_at, is_root
from krm.gitops.discovery.deployers import EntryPoint, deployer_named, deployer_of, deployers, root_nouns
from krm.model.cluster.keys import Key
from krm.model.resources.manifests import require_identity
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display
from krm.orchestrator.run.pipeline import Observer

__all__ = ["EntryPoint", "SelfManagedRoot", "named", "open_walk", "walk_from"]


def open_walk(
    repository: Repository,
    entry: EntryPoint,
    observer: Observer | None = None,
    *,
    recursive: bool | None = None,
) -> Walk:
    """Return the walk. By default it follows every unit, unless `--name` picks one and `-r` is not given."""
    context, options = Context(repository, entry.path, observer), repository.options
    name = options.name if entry.is_named else ""
    if recursive is None:
        recursive = options.recursive or not name

    def follows(declaration: Resource) -> bool:
        if entry.role == "part" or entry.is_alone or not (kind := unit_kind(declaration)):
            return False
        # Such a unit needs its cluster's sources and variables, which a kustomization alone lacks.
        deployer = deployer_of(declaration) if entry.is_named and entry.role == "kustomization" else None
        needs_cluster = deployer and deployer.has_clusters
        return kind.expands_in_place or (recursive and not needs_cluster)

    return walk_from(context, entry, name, follows, recursive)


def walk_from(context: Context, entry: EntryPoint, name: str, follows: Follows, recursive: bool) -> Walk:
    context.is_whole_cluster = entry.role == "cluster" and recursive and not name
    if entry.files:
        return _walk_from_files(context, entry, name, follows)
    return deployer_named(entry.deployer).open_walk(context, entry, follows, name)


def _walk_from_files(context: Context, entry: EntryPoint, name: str, follows: Follows) -> Walk:
    shown = [display(file) if os.path.isabs(file) else file for file in entry.files]
    objects = [each for file in shown for each in read_objects(file)]
    for declaration in (each for file in shown if os.path.isfile(file) for each in declarations_at(file)):
        require_identity(declaration)  # `read_objects` passes over what has no name
    if not (roots := list(filter(is_root, objects)) or list(filter(unit_kind, objects))):
        help = "name a file that has one, or a cluster's folder; for a kustomization.yaml, use krm build"
        raise InputError(NAME_MISSING, f"{shown[0]} has no {root_nouns()}", help=help)
    if name:
        roots = [named(roots, name, shown[0])]
    neighbours, context.applied_with_roots = Catalog(objects, any_namespace=True), objects
    further = [
        find
        for each in deployers()
        for find in each.prepare_loose_walk(context, roots, neighbours, entry.is_named)
    ]

    def surroundings(key: Key) -> Iterator[Catalog]:
        yield neighbours
        yield from (catalog for find in further for catalog in find(key))

    if len(roots) > 1:
        return Walk(context, roots, follows, surroundings)
    return Walk(context, roots, follows, surroundings, SelfManagedRoot(context).reconciled_as)


def named(declarations: Sequence[Resource], name: str, path: str) -> Resource:
    """Return the declaration called NAME or NAMESPACE/NAME. Of several kinds, the first in `KINDS` wins."""
    keys = {Key.of(each): each for each in reversed(declarations) if unit_kind(each)}
    matches = [key for key in keys if name in (key.name, key.full_name)]
    noun = next((found.noun for each in declarations if (found := deployer_of(each))), "unit")
    if not matches:
        names = sorted({key.name for key in keys})
        help = did_you_mean(name, names, f"it has {', '.join(names[:20])}")
        raise InputError(NAME_MISSING, f'{path} has no {noun} "{name}"', help=help)
    first = min((key.kind for key in matches), key=[kind for _, kind in unit_kinds()].index)
    if len(matches := [key for key in matches if key.kind == first]) > 1:
        help = f"give its namespace too: --name {matches[0].full_name}"
        raise InputError(NAME_MISSING, f'several {noun}s are called "{name}"', help=help)
    return keys[matches[0]]


class SelfManagedRoot:
    """Tracks a root unit that renders its own declaration, as `flux-system` does.

    The controller then reconciles the rendered declaration, and no longer the one in the file.
    """

    def __init__(self, context: Context) -> None:
        self.context = context
        self._current: Resource | None = None

    def reconciled_as(self, root: Resource, rendered: Catalog) -> Resource:
        self._current = self.successor_of(self._current or root, rendered)
        return self._current

    def successor_of(self, root: Resource, rendered: Catalog) -> Resource:
        own = rendered.get(Key.of(root))
        is_same_file = own and own.at.source and root.at.source and own.at.source.data == root.at.source.data
        return own if own and is_same_file and not self.context.options.build.compat else root
