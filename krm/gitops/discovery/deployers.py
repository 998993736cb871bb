"""The interface through which discovery knows the tools that apply manifests.

A tool is one package: `KINDS` in its `__init__`, a `Renderer` for each kind, and `DEPLOYER` in `deployer`.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal, NamedTuple

from krm.base.errors import InputError
from krm.gitops.core.kinds import UnitKind
from krm.gitops.core.references.objects import Catalog, Catalogs
from krm.gitops.core.repository import Repository
from krm.gitops.core.units import Context
from krm.gitops.core.walk import Follows, RenderedCluster, Walk
from krm.gitops.discovery.declarations import Recognizer, recognizers
from krm.gitops.discovery.survey import Survey
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.load.paths import display, is_inside

Role = Literal[
    "cluster", "units", "root chart", "folder", "kustomization", "part", "base", "chart", "manifests"
]


class EntryPoint(NamedTuple):
    name: str
    """The path from the root of the repository."""
    path: str
    """A real file or folder. For what the user names, it may also be a URL, a pipe or "-"."""
    role: Role
    """`units` are loose declarations, and a `folder` is a unit by itself, such as a kpt package.

    A `root chart` renders units, and nothing in sight deploys the chart itself.
    A `part` is a kustomization that is built alone, without the units that it declares. A `base`, a `chart`
    and `manifests` are built alone because whatever deploys them was not rendered.
    """
    deployer: str = "plain"
    """The name of the `Deployer` that opens the walk, unless there are `files`."""
    reason: str = ""
    """Why the folder is taken for a cluster."""
    files: tuple[str, ...] = ()
    """The files whose declarations are the roots, unless the folder itself is built."""
    synced_by: Resource | None = None
    """The object outside the cluster's folder that syncs it, such as a FluxInstance."""
    is_named: bool = False
    """The user has asked for this very path."""
    focus: tuple[str, ...] = ()
    """For a cluster that is rendered only for its units in some paths: those paths."""
    is_deployed: bool = True
    """False for a folder that none of the repository's clusters uses."""
    manifests: tuple[str, ...] = ()
    """For that role, the names of the files in the folder."""

    @property
    def build_name(self) -> str:
        """What findings say that they are `in`."""
        return display(self.files[0] if len(self.files) == 1 else self.path)

    @property
    def is_chart(self) -> bool:
        """Whether the entry point is a chart with its default values."""
        return self.role in ("root chart", "chart")

    @property
    def is_alone(self) -> bool:
        return self.role in ("base", "chart", "manifests")


class ClusterSource(NamedTuple):
    """The files from which a cluster is bootstrapped."""

    deployer: str
    root: str
    ignore: str
    """The patterns that the source's own object gives."""


class Deployer(Recognizer):
    """A tool that applies manifests. Each method has a default, so a tool overrides only what it has."""

    noun: ClassVar[str] = ""
    """What a user calls the objects for which `is_root` holds."""
    has_clusters: ClassVar[bool] = False
    """The tool's clusters are in git, so a declaration that none of them reaches is not deployed."""
    folder_kind: ClassVar[UnitKind]
    """The kind of a unit that is a folder with one of `file_names`."""

    def find_clusters(self, survey: Survey) -> list[EntryPoint]:
        return []

    def entry_point_at(self, survey: Survey, folder: str) -> EntryPoint | None:
        """Return the one entry point for a folder that the user names, or None to search below it."""
        return self.entry_point(survey, folder, "folder") if folder in survey.marked[self.name] else None

    def unreached_folders(self, survey: Survey, reached: set[str]) -> list[EntryPoint]:
        """Return the folders that are units by themselves, and that nothing has rendered so far."""
        marked = survey.marked[self.name]
        folders = [folder for folder, file in marked.items() if reached.isdisjoint((folder, file))]
        tops = (each for each in folders if not any(is_inside(each, top) for top in folders if top != each))
        return [self.entry_point(survey, folder, "folder") for folder in tops]

    def scans_whole_source(self, declaration: Resource) -> bool:
        """Return whether a unit picks its manifests from all folders of its source."""
        return False

    def are_for_several_clusters(self, survey: Survey, files: Sequence[str]) -> bool:
        """Return whether the declarations of files that lie side by side must be rendered apart."""
        return False

    def open_walk(self, context: Context, entry: EntryPoint, follows: Follows, name: str) -> Walk:
        """Return the walk from one of the tool's folders. `name` is that of `--name`, or empty."""
        return Walk(context, [folder_declaration(self.folder_kind, entry.path, context.repository)], follows)

    def prepare_loose_walk(
        self, context: Context, roots: Sequence[Resource], neighbours: Catalog, is_named: bool
    ) -> Sequence[Catalogs]:
        """Set up a walk from the declarations in some files, and return where to find further objects."""
        return ()

    def source_of(self, cluster: RenderedCluster) -> ClusterSource | None:
        """Return the source of a whole cluster, if the cluster is this tool's."""
        return None

    def validate_as_written(self, declaration: Resource, repository: Repository) -> list[Result] | None:
        """Return the faults of a declaration that nothing has rendered, or None if they cannot be told."""
        return None

    def lifts_load_restrictor(self, repository: Repository, folder: str) -> bool:
        """Return whether the tool would let a kustomization leave its folder, if it deployed that."""
        return False

    def entry_point(self, survey: Survey, path: str, role: Role, reason: str = "") -> EntryPoint:
        return EntryPoint(survey.repository.relative(path), path, role, self.name, reason)


def deployers() -> Sequence[Deployer]:
    return recognizers()


def deployer_named(name: str) -> Deployer:
    return next(each for each in deployers() if each.name == name)


def root_nouns() -> str:
    """Return what users call the objects at which a walk can begin, for a sentence."""
    return " or ".join(each.noun for each in deployers() if each.noun)


def nothing_to_render(path: str) -> InputError:
    help = f"name a kustomization, a cluster, or a file with a {root_nouns()}"
    return InputError("kustomization-missing", f"there is nothing to render in {path}", help=help)


def deployer_of(declaration: Resource) -> Deployer | None:
    return next((each for each in deployers() if each.is_root(declaration)), None)


def folder_declaration(kind: UnitKind, path: str, repository: Repository, **spec: object) -> Resource:
    """Return a stand-in for the object that a folder or a URL lacks. Its name is the path from the root."""
    name = repository.relative(path) if is_inside(path, repository.root) else path
    return Resource(
        {"apiVersion": f"{kind.group}/v1", "kind": kind.kind, "metadata": {"name": name}, "spec": spec}
    )
