"""Choose what the C parser makes of each event, and what the C emitter takes for one.

Both look up ruamel's event classes by name in their own module, each time. Those classes take three calls
to make and a property to read, which would be much of the time spent on YAML. So ours stand in for them,
and are taken out again after each call.

The swap is process-wide. A lock keeps krm's own threads apart, but another thread that calls `parse()` or
`emit()` on ruamel's C extension meanwhile does see the stand-ins. ruamel's `load` and `dump` use no events.

    with EventTypes(ScalarEvent=lambda anchor, tag, implicit, text, start, end, style: text): ...
"""

from _thread import RLock  # `threading` would slow every start
from collections.abc import Callable
from importlib import import_module
from operator import itemgetter
from typing import Any

from krm.kyaml import lean_import
from krm.kyaml.read import events

# Has CParser, CEmitter and YAMLError.
libyaml: Any = lean_import.extension or import_module("_ruamel_yaml")
_names = vars(libyaml)
_PLAIN = {name: kind for name, kind in vars(events).items() if name.endswith("Event") and name in _names}
_lock = RLock()
_current = itemgetter(*_PLAIN)
_displaced: list[tuple[Any, ...]] = []


class EventTypes:
    """Callables under the names of ruamel's event classes. The others are those of `events`."""

    def __init__(self, **stand_ins: Callable[..., Any]) -> None:
        self.by_name = _PLAIN | stand_ins

    def __enter__(self) -> None:
        _lock.acquire()
        _displaced.append(_current(_names))
        _names.update(self.by_name)

    def __exit__(self, *error: object) -> None:
        _names.update(zip(_PLAIN, _displaced.pop(), strict=True))
        _lock.release()


PLAIN_EVENTS = EventTypes()
