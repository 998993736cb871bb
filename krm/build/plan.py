"""A plan: for each layer, what to load and which functions to run, tied to the lines that ask for them."""

from typing import Literal, NamedTuple

from krm.build.loader import Directory, Manifests, Origin
from krm.kyaml.source import Place
from krm.schema.field_tables import FieldTables
from krm.schema.types import Schema
from krm.sdk import Config, Function
from krm.sdk.entries import Var
from krm.sdk.results import Result

Role = Literal["generator", "transformer", "validator"]


class Author(NamedTuple):
    """The config that `buildMetadata` credits with a step."""

    origin: Origin
    api_version: str
    kind: str
    name: str = ""
    namespace: str = ""


class Step:
    __slots__ = ("at", "author", "config", "function", "in_component", "role", "silenced")

    def __init__(
        self,
        function: Function,
        config: Config,
        at: Place,
        role: Role = "transformer",
        author: Author | None = None,
    ) -> None:
        self.function = function
        self.config = config
        self.at = at
        self.role = role
        self.author = author
        # A component serves many, so some of its entries matching nothing is normal.
        self.in_component = False
        self.silenced: list[str] = []

    def uncredited(self) -> "Step":
        """This step, left out of `transformerAnnotations` because it is no transformer to kustomize."""
        self.author = None
        return self


class Load(NamedTuple):
    manifests: Manifests
    at: Place
    origin: Origin


class Include(NamedTuple):
    layer: "Layer"
    at: Place


class Layer:
    """One kustomization with its components. Bases are layers of their own, shared by their users."""

    def __init__(self, directory: Directory) -> None:
        self.directory = directory
        self.operations: list[Load | Include | Step] = []
        self.tables: FieldTables | None = None
        self.vars: dict[str, Var] = {}
        self.size = 1  # kustomizations at and below this one, each counted as often as it runs
        self.depth = 1
        self.components = 0
        self.is_shared = False


class Plan(NamedTuple):
    top: Layer
    resolving: list[Step]  # hashes, references and vars: local-config resources take part
    finishing: list[Step]  # after those are dropped
    schema: Schema
    build_metadata: frozenset[str]
    results: list[Result]
