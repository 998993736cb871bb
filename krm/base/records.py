"""A base for mutable dataclasses. `dataclasses` itself would add a tenth to the time of a small command."""

from functools import cache
from typing import Any, Self, dataclass_transform


@dataclass_transform(kw_only_default=True, eq_default=False)
class Record:
    """An object with keywords for fields. Each instance gets its own copy of a list, set or dict default."""

    def __init__(self, **fields: Any) -> None:
        record: Any = type(self)
        self.__dict__ = {name: default.copy() for name, default in _containers_of(record)} | fields

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        return twin


@cache
def _containers_of(record: type) -> list[tuple[str, Any]]:
    defaults = ((name, getattr(record, name)) for name in dir(record) if not name.startswith("_"))
    return [(name, default) for name, default in defaults if type(default) in (list, set, dict)]
