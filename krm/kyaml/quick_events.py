"""Give ruamel's two commonest events a constructor of one call instead of three.

The C parser builds an event for each node, and those calls are a quarter of the time that reading takes.
The events keep their arguments and attributes.
"""

from typing import Any

from ruamel.yaml.events import CollectionStartEvent, ScalarEvent


def _scalar(
    self: Any,
    anchor: Any,
    tag: Any,
    implicit: Any,
    value: Any,
    start_mark: Any = None,
    end_mark: Any = None,
    style: Any = None,
    comment: Any = None,
) -> None:
    self.anchor, self.ctag, self.implicit = anchor, tag, implicit
    self.start_mark, self.end_mark, self.comment = start_mark, end_mark, comment
    self.value, self.style = value, style


def _collection(
    self: Any,
    anchor: Any,
    tag: Any,
    implicit: Any,
    start_mark: Any = None,
    end_mark: Any = None,
    flow_style: Any = None,
    comment: Any = None,
    nr_items: Any = None,
) -> None:
    self.anchor, self.ctag, self.implicit = anchor, tag, implicit
    self.start_mark, self.end_mark, self.comment = start_mark, end_mark, comment
    self.flow_style, self.nr_items = flow_style, nr_items


def install() -> None:
    ScalarEvent.__init__ = _scalar  # type: ignore[method-assign]
    CollectionStartEvent.__init__ = _collection  # type: ignore[method-assign]
