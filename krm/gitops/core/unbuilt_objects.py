"""Find objects in the files of the units that could not be built. The cluster probably has them."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from krm.base.errors import InputError
from krm.gitops.core.units import Unit
from krm.model.cluster.keys import Key
from krm.model.resources.manifests import read_resources
from krm.model.resources.resource import Resource


def written_in_unbuilt_units(wanted: Collection[str], units: Sequence[Unit]) -> Iterator[str]:
    """Yield those of the `wanted` objects, as `Kind/namespace/name`, that such a file may define."""
    keys: dict[tuple[str, str], list[Key]] = {}
    for key in (Key(*each.split("/")) for each in wanted if each.count("/") == 2):
        keys.setdefault((key.kind, key.name), []).append(key)
    kinds = {kind.encode() for kind, _ in keys}
    for resource in _resources_in_files(units, kinds) if keys else ():
        for key in keys.get((resource.kind, resource.name), ()):
            if not (resource.namespace and key.namespace) or resource.namespace == key.namespace:
                yield str(key)


def _resources_in_files(units: Sequence[Unit], kinds: Collection[bytes]) -> Iterator[Resource]:
    context = units[0].renderer.context
    loader = context.repository.loader(context.options.build)
    unbuilt = (
        each
        for each in units
        if each.folders and each.resources is None and each.unknown and not each.is_skipped
    )
    paths = {path for unit in unbuilt for path in unit.outlined_inputs()}
    for path in (each for each in paths if each.endswith((".yaml", ".yml"))):
        found: list[Resource] = []
        with suppress(InputError), loader.recording(set()):
            source = loader.read(path)
            found = read_resources(source) if any(kind in source.data for kind in kinds) else []
        yield from found
