"""A plan: for each layer, what to load and which functions to run, tied to the lines that ask for them."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from krm.base import limits
from krm.base.errors import InputError
from krm.base.source import Place
from krm.model.entries import Var
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.model.schema.field_tables import FieldTables
from krm.model.schema.types import Schema
from krm.orchestrator.load.loader import Manifests
from krm.orchestrator.load.paths import Directory, Origin
from krm.sdk import Config, Function

Role = Literal["generator", "transformer", "validator"]


class Author(NamedTuple):
    """The config that `buildMetadata` credits with a step."""

    origin: Origin
    api_version: str
    kind: str
    name: str = ""
    namespace: str = ""


class Step:
    __slots__ = ("at", "author", "config", "function", "in_component", "role", "silenced", "written")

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
        self.written: Resource | None = None  # the functionConfig of a step in a Kptfile

    @property
    def only_edits(self) -> bool:
        """Whether it acts on the objects alone. A plugin or a chart may do more, or teach the build types."""
        return self.function.pure and (self.author is None or self.author.api_version == "builtin")

    def uncredited(self) -> "Step":
        """Leave this step out of `transformerAnnotations`, as no transformer to kustomize, and return it."""
        self.author = None
        return self


class Load:
    """Add the resources of a file."""

    def __init__(self, manifests: Manifests, at: Place, origin: Origin) -> None:
        self.manifests = manifests
        self.at = at
        self.origin = origin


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

    def include(self, base: "Layer", at: Place) -> None:
        self.operations.append(Include(base, at))
        self.add_vars(base.vars.values())
        self.depth = max(self.depth, base.depth + 1)
        self._grow(base.size, at)

    def count_component(self, at: Place) -> None:
        self.components += 1
        if self.components > limits.COMPONENTS:
            raise InputError("limit-exceeded", f"more than {limits.COMPONENTS:,} components in one layer", at)
        self._grow(1, at)

    def add_vars(self, variables: Iterable[Var]) -> None:
        for var in variables:
            if var.name in self.vars:
                message = f'the var "{var.name}" is declared twice in this build'
                help = f"the first is at {self.vars[var.name].at.position()}"
                raise InputError("var-repeated", message, var.at, help)
            self.vars[var.name] = var

    def mark_shared(self) -> None:
        """Say that the layer runs more than once, so that each run needs its own copy of the resources."""
        if not self.is_shared:
            self.is_shared = True
            for operation in self.operations:
                if isinstance(operation, Load):
                    operation.manifests.is_shared = True
                elif isinstance(operation, Include):
                    operation.layer.mark_shared()

    def _grow(self, size: int, at: Place) -> None:
        self.size += size
        if self.size > limits.LAYERS:
            message = f"the build includes more than {limits.LAYERS:,} kustomizations"
            raise InputError("limit-exceeded", message, at)


class Include:
    """Run a base, and add its resources."""

    def __init__(self, layer: Layer, at: Place) -> None:
        self.layer = layer
        self.at = at


def operations_in(layers: Iterable[Layer], seen: set[Layer] | None = None) -> Iterator[Load | Step]:
    """Yield the loads and steps of some layers and their bases, in order. A shared base counts once."""
    seen = set() if seen is None else seen
    for layer in layers:
        if layer in seen:
            continue
        seen.add(layer)
        for operation in layer.operations:
            if isinstance(operation, Include):
                yield from operations_in([operation.layer], seen)
            else:
                yield operation


class Plan(NamedTuple):
    top: Layer
    resolving: list[Step]  # hashes, references and vars: local-config resources take part
    finishing: list[Step]  # after those are dropped
    schema: Schema
    build_metadata: frozenset[str]
    results: list[Result]
