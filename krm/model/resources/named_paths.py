"""Paths that still lead to the same field after a patch has reordered the lists on the way.

A step is a key, or a tuple for a list: `("web",)` is each element with that name, and `()` is any element.

    path = named_path(body, ("spec", "containers", 0, "image"))    # ("spec", "containers", ("web",), "image")
    for location, value in values_at(body, path): ...
"""

from collections.abc import Iterable
from typing import Any

from krm.base.source import Path
from krm.kyaml.scalars import text_of

NamedPath = tuple[str | tuple[str, ...], ...]


def element_name(element: Any) -> str:
    """Return the `name` or `metadata.name` of a list's element, or "" if it has none."""
    if type(element) is not dict:
        return ""
    name = element.get("name")
    if name is None and type(metadata := element.get("metadata")) is dict:
        name = metadata.get("name")
    return name if isinstance(name, str) else ""


def element_step(element: Any) -> tuple[str, ...]:
    name = element_name(element)
    return (name,) if name else ()


def named_path(node: Any, path: Iterable[str | int]) -> NamedPath:
    """Return the path with names in place of indexes. An index may be text, or a filter like `[name=web]`."""
    steps: list[str | tuple[str, ...]] = []
    for part in path:
        if type(node) is list:
            text = str(part)
            if text.startswith("[name="):
                node = next((each for each in node if element_name(each) == text[6:-1]), None)
            else:
                is_index = text.isdecimal() and len(text) < 10 and int(text) < len(node)
                node = node[int(text)] if is_index else None
            steps.append(element_step(node))
        else:
            node = node.get(part) if type(node) is dict else None
            steps.append(str(part))
    return tuple(steps)


def values_at(body: Any, path: NamedPath) -> list[tuple[Path, Any]]:
    """Return every value that the path leads to, each with its path of keys and indexes."""
    found: list[tuple[Path, Any]] = [((), body)]
    for step in path:
        above, found = found, []
        for location, node in above:
            if isinstance(step, str):
                if type(node) is dict and step in node:
                    found.append(((*location, step), node[step]))
            elif type(node) is list:
                for index, element in enumerate(node):
                    if not step or element_name(element) == step[0]:
                        found.append(((*location, index), element))
    return found


def texts_at(body: Any, path: NamedPath) -> list[str]:
    """Return the text of every value that the path leads to. This is quicker than `values_at`."""
    node = body
    for depth, step in enumerate(path):
        if type(node) is dict and step in node:
            node = node[step]
        elif type(node) is list and type(step) is tuple:
            rest = path[depth + 1 :]
            elements = [each for each in node if element_name(each) == step[0]] if step else node
            return [text for element in elements for text in texts_at(element, rest)]
        else:
            return []
    return [str(text_of(node))]


def named_leaves(node: Any, path: NamedPath = ()) -> list[tuple[NamedPath, Any]]:
    """Return every scalar and every empty map or list, with its path."""
    if not node or type(node) not in (dict, list):
        return [(path, node)]
    found = []
    if type(node) is dict:
        for key, value in node.items():
            found += named_leaves(value, (*path, key if type(key) is str else text_of(key)))
    else:
        for element in node:
            found += named_leaves(element, (*path, element_step(element)))
    return found


def format_named_path(path: NamedPath) -> str:
    """Write a path as `spec.containers[web].image`."""
    steps = (f".{step}" if isinstance(step, str) else f"[{''.join(step)}]" for step in path)
    return "".join(steps).removeprefix(".")


def path_to(node: Any, wanted: Any) -> Path | None:
    """Return the path of this very map or list within `node`."""
    if node is wanted:
        return ()
    for key, value in node.items() if type(node) is dict else enumerate(node):
        if type(value) in (dict, list) and (below := path_to(value, wanted)) is not None:
            return (key if isinstance(key, int) else text_of(key), *below)
    return None


def path_to_field(body: Any, parent: Any, key: str | int) -> Path:
    """Return the path of `parent[key]`, where `parent` is a map or list within `body`."""
    return *(path_to(body, parent) or ()), key
