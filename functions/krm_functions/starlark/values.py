"""Turn a script's values into JSON's data, within the script's limits."""

import math
from typing import Any

from starlark import Dict, EvalError, Range, StarlarkList, StarlarkSet
from starlark.eval.builtins import current_thread
from starlark.values import starlark_type

_DEEPEST = 200
_BYTES_PER_NODE = 100


def charge(size: int) -> None:
    """Count bytes against the running script's limit on memory."""
    current_thread().add_allocs(size)


def to_data(value: Any, depth: int = 0) -> Any:
    """Return a copy made of JSON's types. It is charged, since a value may hold one list many times."""
    charge(_BYTES_PER_NODE + (len(value) if type(value) is str else 0))
    if depth > _DEEPEST:
        raise EvalError(f"a value contains itself, or is nested more than {_DEEPEST} deep")
    if type(value) is Dict:
        return {_key(key): to_data(each, depth + 1) for key, each in value.items()}
    if isinstance(value, (StarlarkList, StarlarkSet, Range, tuple)):
        return [to_data(each, depth + 1) for each in value]
    if type(value) is float and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) < 2**53 else value
    if isinstance(value, str) and not value.isascii():
        value.encode()  # refuses half of a surrogate pair
    if value is None or isinstance(value, str) or (isinstance(value, int) and abs(value) < 2**64):
        return value
    raise EvalError(f"YAML cannot hold this value of type {starlark_type(value)}")


def _key(key: Any) -> str:
    if type(key) not in (str, int):
        raise EvalError(f"a key must be a string, not {starlark_type(key)}")
    return str(key)
