"""Declare a function: its name, the config kinds that it takes, and its body.

@function("replicas", ReplicaCountTransformer, idempotent=True)
def replicas(items: ResourceList, config: ReplicaCountTransformer) -> None: ...
"""

from collections.abc import Callable
from typing import Any, TypeVar

from krm.base.errors import InputError
from krm.model.items.resource_list import ResourceList
from krm.model.typed.model import is_part_of_krm
from krm.sdk.declaration.config import Config
from krm.sdk.declaration.copies import Copies, note_copies

C = TypeVar("C", bound=Config)
Body = Callable[[ResourceList, Any], None]


class Function:
    """A body with its name and its kinds of config. The decorator `function` makes one."""

    def __init__(
        self,
        name: str,
        kinds: tuple[type[Config], ...],
        body: Body,
        *,
        idempotent: bool = False,
        generator: bool = False,
        pure: bool,
        copies: Copies = True,
    ) -> None:
        self.name = name
        self.config = kinds[0]
        self.kinds = {kind.__name__: kind for kind in kinds}
        self.body = body
        self.idempotent = idempotent
        self.generator = generator
        self.pure = pure
        self.is_built_in = is_part_of_krm(body)
        self.copies = copies

    def replace(self, **changes: Any) -> "Function":
        """Return a copy with these attributes changed, for a host that wraps or restricts the function."""
        twin = object.__new__(Function)
        vars(twin).update(vars(self), **changes)
        return twin

    def __call__(self, items: ResourceList, config: Config) -> None:
        """Run in this process. An error with no place of its own gets that of the config."""
        items.start_step(self)
        note_copies(self.copies, items, config)
        try:
            if self.is_built_in:
                self.body(items, config)
            else:
                from krm.sdk.declaration.ordinary_python import run_body

                run_body(self.body, items, config)
        except InputError as error:
            if error.at is None or (error.at.source is None and not error.at.path):
                error.at = config.at
            raise


def function(
    name: str,
    config: type[C],
    *other_kinds: type[Config],
    idempotent: bool = False,
    generator: bool = False,
    pure: bool = True,
    copies: Copies = True,
) -> Callable[[Callable[[ResourceList, C], None]], Function]:
    """Return a decorator that makes a `Function` of a body.

    `other_kinds` turn themselves into `config` with `normalized`.
    `idempotent`: a second run changes nothing. `generator`: it may stand under `generators:`.
    `pure`: it needs no files, programs or network, so it can run in any container.
    `copies=False`: it copies no value out of a Secret, so reports need not mask all of those everywhere.
    """

    def declare(body: Callable[[ResourceList, C], None]) -> Function:
        kinds: tuple[type[Config], ...] = config, *other_kinds
        return Function(
            name, kinds, body, idempotent=idempotent, generator=generator, pure=pure, copies=copies
        )

    return declare
