"""The comments behind the values of items, such as `# kpt-set:`, kept while functions edit the bodies."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from krm.base.source import Path, Source
from krm.kyaml.edit.comments import line_comments
from krm.kyaml.edit.comparing import predecessors
from krm.kyaml.edit.layout import Layout
from krm.kyaml.nodes import copy, dig
from krm.model.resources.resource import Resource


class _Known(NamedTuple):
    body: Any
    """The body to which the paths of `comments` lead."""
    comments: dict[Path, str]


class LineComments:
    """Reads an item's comments from the text that it came from, and notes those that a function writes."""

    def __init__(self, layouts: Mapping[Source, Layout] | None = None) -> None:
        self._layouts = dict(layouts or ())
        self._read: dict[tuple[Source, int], dict[tuple[int, Path], _Known]] = {}
        self._known: dict[Resource, _Known] = {}
        self._written: dict[Resource, _Known] = {}

    def of(self, item: Resource) -> dict[Path, str]:
        """Return the item's comments, each without its `#`, by the paths that their values have now."""
        as_read = _carried(self._known.get(item) or self._from_text(item), item.body)
        return as_read | _carried(self._written.get(item), item.body)

    def start(self, item: Resource, comments: dict[Path, str]) -> None:
        """Give a new item the comments that it came with."""
        self._known[item] = _Known(copy(item.body), comments)

    def put(self, item: Resource, comments: Mapping[Path, str]) -> None:
        """Set the comments of some of the item's values. A line break in a comment becomes a space."""
        if comments:
            earlier = _carried(self._written.get(item), item.body)
            lines = {path: " ".join(text.splitlines()).strip() for path, text in comments.items()}
            self._written[item] = _Known(copy(item.body), earlier | lines)

    def written(self, items: Iterable[Resource]) -> dict[tuple[int, Path], str]:
        """Return what `put` was given, by the item's position in `items` and the present path."""
        return {
            (number, path): comment
            for number, item in enumerate(items if self._written else ())
            for path, comment in _carried(self._written.get(item), item.body).items()
        }

    def _from_text(self, item: Resource) -> _Known | None:
        source, depth = item.at.source, len(item.at.path)
        if source is None:
            return None
        if source not in self._layouts:
            self._layouts[source] = Layout(source)
        layout = self._layouts[source]
        if (source, depth) not in self._read:
            found = self._read[source, depth] = {}
            documents = {at.document: document for document, at in layout.documents}
            for number, path, comment in line_comments(layout):
                blank = _Known(dig(documents[number], *path[:depth]), {})
                found.setdefault((number, path[:depth]), blank).comments[path[depth:]] = comment
        known = self._read[source, depth].get((item.at.document, item.at.path))
        # A generated item has the place of its generator's config.
        return known if known and (dig(known.body, "kind") or "") == item.kind else None


def _carried(known: _Known | None, body: Any) -> dict[Path, str]:
    """Return the comments under the paths that their values have in `body`. Those of removed values go."""
    if known is None:
        return {}
    successors: dict[int, dict[int | None, int]] = {}
    carried = {}
    for path, comment in known.comments.items():
        old, new, steps = known.body, body, []
        for part in path:
            step: Any = part
            if type(old) is type(new) is list:
                if id(old) not in successors:
                    successors[id(old)] = {was: now for now, was in enumerate(predecessors(old, new, {}))}
                if (step := successors[id(old)].get(int(part))) is None:
                    break
            elif type(old) is not dict or type(new) is not dict or part not in new:
                break
            old, new = old[part], new[step]
            steps.append(step)
        else:
            carried[tuple(steps)] = comment
    return carried
