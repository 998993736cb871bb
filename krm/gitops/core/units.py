"""A unit is what a controller reconciles, and a renderer does that controller's work offline.

unit = renderer.render(declaration, parent, objects)
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from functools import cached_property
from importlib import import_module
from typing import Any, ClassVar, NamedTuple, TypeVar

from krm.base.errors import InputError
from krm.base.records import Record
from krm.base.source import Path, Place
from krm.gitops.core.kinds import unit_kinds
from krm.gitops.core.out_of_reach import paths_upwards
from krm.gitops.core.outlines import Outline, Outlines
from krm.gitops.core.references.objects import ClusterObjects
from krm.gitops.core.repository import Repository
from krm.kyaml.nodes import Map, leaves
from krm.model.cluster.keys import Key
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema
from krm.orchestrator.run.pipeline import Observer

T = TypeVar("T")
NAME_MISSING = "flux-kustomization-missing"
"""The code of the error that no unit has the name that was asked for."""


SKIPPED = "the change does not reach it"
"""The `unknown` of a unit that `Context.skips` has kept from being built."""


class OuterValues(NamedTuple):
    """The values of an unrendered chart, where they are not all written in the unit's declaration."""

    field: Path
    """Where the owner would have them inline."""
    data: Map
    """All of the chart's values that are in sight, merged."""
    place_of: Callable[[Path], Place | None]
    stand_in: Resource | None = None
    """The owner, with the values, of a chart that no object declares. Else it is the declaration."""


class Unit(Record):
    """One rendered unit. A renderer may subclass it to keep more."""

    renderer: "Renderer"
    declaration: Resource
    """The object that asks for it, as its parent renders that."""
    parent: "Unit | None" = None
    resources: list[Resource] | None = None
    """None if it failed or was not expanded. That is never the same as an empty list."""
    results: list[Result] = []
    unknown: str = ""
    """Why all or a part of it cannot be seen, as in "its source is not available". Empty after a failure."""
    remedy: str = ""
    """What would bring it into sight, unless the help of one of its results says so."""
    inputs: set[str] = set()
    """The real paths that were read or looked for, or that a part out of sight may read.

    A path that ends in "/" stands for all below it. This one record accounts for the files of a change, and
    tells which units an edit cannot reach.
    """
    left_out: frozenset[str] = frozenset()
    """The manifests that it excludes by name, among others that it applies."""
    only_lists_folders: bool = False
    """A folder among the inputs stands for its listing alone, since each file that was read is there too."""
    folders: list[str] = []
    """The real folders that it builds, or would have built if it had not failed."""
    sources: list["UsedSource"] = []
    charts: list[tuple[Hashable, Place]] = []
    """Each `RemoteChart` that it takes from a server, with where its version is written."""
    unseen: dict[str, object] = {}
    """What it depends on and was rendered without, such as a ciphertext, each under a few words for it."""
    destination: str = ""
    """Tells apart the clusters that units apply to. Empty for the one that their controller runs in."""
    is_suspended: bool = False
    schema: Schema | None = None
    """What its build knew about types, from `crds:`, `openapi:` and `--crds`."""
    holds_secrets: bool = False
    """Its resources may repeat values of Secrets, which `flux build` must not print."""
    shared_variables: Sequence[str] = ()
    """The names of the variables that it takes from other objects."""
    unknown_variables: Sequence[str] = ()
    """The variables without a default that were left in place, since the cluster may set them."""
    has_stand_ins: bool = False
    """Some values of its resources are made up, so they must not be applied."""
    outer_values: list[OuterValues] = []
    is_approximate: bool = False
    """Its resources are a guess, as when a plugin's folder is built without the plugin."""

    @cached_property
    def key(self) -> Key:
        return unit_key(self.declaration, self.parent)

    @property
    def root(self) -> "Unit":
        return self.parent.root if self.parent else self

    @property
    def rests_on_a_guess(self) -> bool:
        return self.is_approximate or bool(self.parent and self.parent.rests_on_a_guess)

    @property
    def has_failed(self) -> bool:
        return any(result.severity == "error" for result in self.results)

    @property
    def is_complete(self) -> bool:
        """Whether `resources` is all that the controller would apply."""
        return self.resources is not None and not self.unknown

    @property
    def is_skipped(self) -> bool:
        return self.unknown == SKIPPED

    def possible_inputs(self) -> set[str]:
        """Return the inputs and, if the unit stopped at an error, all that it might have gone on to read."""
        return self.inputs | self.outlined_inputs() if self.has_failed else self.inputs

    def outlined_inputs(self) -> set[str]:
        """Return what the unit's folders lead to, for a build that has stopped midway."""
        outlines, body = Outlines.of(self.renderer.context.repository), self.declaration.body
        components = (text for path, text in leaves(body) if path[-2:-1] == ("components",))
        entries = [*paths_upwards(repr(body)), *(each for each in components if isinstance(each, str))]
        found = (outlines.at(folder, entries).inputs | {f"{folder}/"} for folder in self.folders)
        return set().union(*found)

    def __str__(self) -> str:
        return f"{self.renderer.noun} {self.key.full_name}"


class _RemoteKey(Key):
    """The key of a declaration that is applied to another cluster, where its name may be taken anew."""

    cluster = ""

    def __eq__(self, other: object) -> bool:
        return super().__eq__(other) is True and self.cluster == getattr(other, "cluster", "")

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = Key.__hash__


def unit_key(declaration: Resource, parent: Unit | None) -> Key:
    """Return what identifies a unit within its walk."""
    key = Key.of(declaration)
    if not (parent and parent.destination):
        return key
    # A root that manages itself, or another root, may call its own cluster by a name.
    if parent.destination == parent.root.destination and key in map(Key.of, parent.renderer.context.roots):
        return key
    remote = _RemoteKey(*key)
    remote.cluster = parent.destination
    return remote


class UsedSource(NamedTuple):
    """Where a unit's files come from, for `krm list`."""

    name: str
    url: str = ""
    """Without credentials."""
    folder: str | None = None
    """None if it is not available."""


class Template(NamedTuple):
    """What a resource was made from, where that is not a manifest."""

    at: Place
    """A chart's template, or the template within an ApplicationSet or a ResourceSet."""
    values: Sequence[tuple[Any, Place]]
    """The trees that were filled in, each with where it is written, the weakest first."""


class Request(NamedTuple):
    declaration: Resource
    parent: Unit | None
    objects: ClusterObjects


class Context:
    """What the renderers of one walk share."""

    def __init__(self, repository: Repository, cluster: str = "", observer: Observer | None = None) -> None:
        self.repository = repository
        self.options = repository.options
        self.is_only_checked = False
        """Whether the objects are neither printed nor compared, so that a part is better than none."""
        self.settings = repository.cluster_settings(cluster)
        self.observer = observer
        self.roots: Sequence[Resource] = ()
        """The declarations that the walk starts from. Of two with one key, it renders only the first."""
        self.applied_with_roots: Sequence[Resource] = ()
        """All objects in the files of roots that are applied by hand."""
        self.is_whole_cluster = False
        """Whether the walk starts where the cluster does, so that what it does not meet is not in git."""
        self.skips: Callable[[Unit, str, Outline], bool] | None = None
        """Says from a unit's folder and its outline whether the unit need not be built."""
        self._shared: dict[object, Any] = {}

    def shared(self, create: Callable[["Context"], T]) -> T:
        """Return this walk's one instance of a class, such as a renderer."""
        if create not in self._shared:
            self._shared[create] = create(self)
        instance: T = self._shared[create]
        return instance

    def skip_if_unreached(self, unit: Unit, folder: str, entries: Sequence[str] = ()) -> bool:
        """Return whether the build of a folder is left out. What it would read is then the inputs."""
        if not self.skips:
            return False
        outline = Outlines.of(self.repository).at(folder, entries)
        if outline.is_open or not self.skips(unit, folder, outline):
            return False
        unit.inputs, unit.folders, unit.unknown = set(outline.inputs), [folder], SKIPPED
        return True

    def renderer_for(self, declaration: Resource) -> "Renderer":
        module, _, name = unit_kinds()[declaration.group, declaration.kind].renderer.partition(":")
        renderer: Renderer = self.shared(getattr(import_module(module), name))
        return renderer


class Renderer(ABC):
    """Renders one kind of unit. The `KINDS` of its package say which objects declare one."""

    noun: ClassVar[str]
    applier: ClassVar[str] = "krm.gitops.core.applier:Applier"
    """The class that says how its units are applied, as `module:Class`. Only reviews import it."""
    is_controller: ClassVar[bool] = True
    """What deploys its units runs kustomize itself, so where krm departs from that, the cluster differs."""
    is_slow: ClassVar[bool] = False
    """Its units wait until the rest of the cluster has settled, and then go to `render_many` together."""
    owner_keys: ClassVar[Sequence[str]] = ()
    """The labels and annotations by which the controller marks what a unit owns."""

    def __init__(self, context: Context) -> None:
        self.context = context

    @abstractmethod
    def render(self, declaration: Resource, parent: Unit | None, objects: ClusterObjects) -> Unit:
        """Return the unit, with a failure among its results. Neither argument is edited.

        The walk calls this again only if the declaration, or an answer of `objects`, has changed.
        """

    def render_many(self, requests: Sequence[Request]) -> list[Unit]:
        return [self.render_or_fail(request) for request in requests]

    def render_or_fail(self, request: Request) -> Unit:
        try:
            return self.render(*request)
        except InputError as error:
            results = [Result.from_error(error)]
            return Unit(
                renderer=self, declaration=request.declaration, parent=request.parent, results=results
            )

    def fingerprint(self, request: Request) -> object:
        """Return a key that two sides of a diff share only if a slow unit renders alike, or None."""
        return None

    def children(self, unit: Unit) -> Iterable[Resource]:
        """Return the objects that may declare further units."""
        return unit.resources or ()

    def template_of(self, unit: Unit, resource: Resource) -> Template | None:
        """Return what one of the unit's resources was made from. Only `explain` asks."""
        return None

    def existing_objects(self, units: Sequence[Unit], objects: ClusterObjects) -> Iterable[Key]:
        """Return what the cluster has although no unit renders it, such as the source of its bootstrap."""
        return ()

    def check_walk(self, units: Sequence[Unit], objects: ClusterObjects, reported: Set[str]) -> list[Result]:
        """Return what the walk as a whole shows, and no object does. A check across objects is a function.

        `units` holds those of every renderer. `reported` has the causes that the functions warned of.
        """
        return []
