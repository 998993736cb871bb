"""Find the container images that an object names, whatever its kind."""

from collections.abc import Iterator

from krm.base.source import Path
from krm.kyaml.nodes import Map, dig, leaves
from krm.kyaml.scalars import text_of


def images_in(body: Map | None) -> Iterator[tuple[Path, str]]:
    """Yield each image with its field. A chart's values give one as `repository` and `tag`."""
    if dig(body, "kind") in ("CustomResourceDefinition", "ConfigMap", "Secret"):
        return
    for path, value in leaves(body):
        if path[-1:] in (("image",), ("imageName",)) or path[-2:] == ("image", "reference"):
            if isinstance(value, str) and value:
                yield path, str(value)
        elif path[-2:] == ("image", "tag") and isinstance(name := dig(body, *path[:-1], "repository"), str):
            registry = dig(body, *path[:-1], "registry")
            yield (
                path,
                f"{registry + '/' if isinstance(registry, str) and registry else ''}{name}:{text_of(value)}",
            )
