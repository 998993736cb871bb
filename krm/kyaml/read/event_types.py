"""Choose what the C parser makes of each event, and what the C emitter takes for one.

Both look up ruamel's event classes by name in their own module, each time. Those classes take three calls
to make and a property to read, which would be much of the time spent on YAML. So ours stand in for them,
but only during a call: anyone else who uses ruamel finds it as it was.

    with EventTypes(ScalarEvent=lambda anchor, tag, implicit, text, start, end, style: text): ...
"""

from _thread import RLock  # `threading` would slow every start
from collections.abc import Callable
from typing import Any

import _ruamel_yaml

_names = vars(_ruamel_yaml)
_RUAMELS: dict[str, Any] = {name: value for name, value in _names.items() if name.endswith("Event")}
_lock = RLock()
_in_force = [_RUAMELS]


class EventTypes:
    """Callables under the names of ruamel's event classes. The others stay ruamel's."""

    def __init__(self, **stand_ins: Callable[..., Any]) -> None:
        self.by_name = _RUAMELS | stand_ins

    def __enter__(self) -> None:
        _lock.acquire()
        _in_force.append(self.by_name)
        _names.update(self.by_name)

    def __exit__(self, *error: object) -> None:
        _in_force.pop()
        _names.update(_in_force[-1])
        _lock.release()


RUAMELS_EVENTS = EventTypes()
