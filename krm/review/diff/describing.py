"""Turn raw changes into what may be shown: masked names, masked edits, and the images that change."""

from collections.abc import Iterator, Sequence

from krm.base.source import Path
from krm.kyaml.nodes import Map, dig
from krm.model.items.results import printable
from krm.model.masking.masks import Masker, mask_name
from krm.review.diff.changes import RawChange
from krm.review.diff.edits import Edit, edits_between, lines_of
from krm.review.diff.reporting.report import Change, Identity, ImageChange
from krm.review.images import images_in


def describe(raw_changes: Sequence[RawChange]) -> list[Change]:
    """Return the changes in full. Call it once every build has run, so that all Secrets are known."""
    contents: dict[str, tuple[tuple[Edit, ...], tuple[ImageChange, ...]]] = {}  # clusters share most
    changes, masker = [], Masker()
    for change, old, new in raw_changes:
        if change.action == "left":  # nothing happens to its content
            old = None
        if (key := repr((old, new))) not in contents:
            before, after = (body and masker.node(body) for body in (old, new))
            contents[key] = tuple(_edits(before, after)), tuple(_image_changes(before, after))
        edits, images = contents[key]
        notes = change.notes
        if change.action == "changed" and old and not edits:
            notes += ("only masked text differs",)
        changes.append(
            change._replace(
                object=Identity(*map(shown, change.object)),
                edits=edits,
                alerts=tuple(map(shown, change.alerts)),
                notes=tuple(map(shown, notes)),
                images=() if change.action == "skipped" else images,
                cluster=shown(change.cluster),
                unit=shown(change.unit),
                goes_with=tuple(Identity(*map(shown, each)) for each in change.goes_with),
            )
        )
    return changes


def shown(text: str) -> str:
    """Return a name or a sentence with no Secret's value in it, on one line."""
    return printable(mask_name(text))


def _edits(old: Map | None, new: Map | None) -> list[Edit]:
    before, after = (lines_of(body) if body else [] for body in (old, new))
    return edits_between(before, after)


def _image_changes(old: Map | None, new: Map | None) -> Iterator[ImageChange]:
    """Pair images by the name of their container, or else by their place."""
    before, after = _images(old), _images(new)
    known = set(before.values())
    found = (ImageChange(before.get(place, ""), image) for place, image in after.items())
    yield from dict.fromkeys(
        each for each in found if each.old != each.new and (each.old or each.new not in known)
    )


def _images(body: Map | None) -> dict[Path, str]:
    return {_by_names(body, path): printable(image) for path, image in images_in(body)}


def _by_names(body: Map | None, path: Path) -> Path:
    """Return the path with each element's name in place of its index."""
    return tuple(
        str(dig(body, *path[: end + 1], "name") or part) if isinstance(part, int) else part
        for end, part in enumerate(path)
    )
