"""Load the local bases of a kustomization level by level, one kind of work at a time.

The planner goes depth first, and would take turns at system calls, parsing and decoding for each small
file. Done in batches, the same work takes a fifth less time. The loader keeps the results.
"""

from contextlib import suppress

from krm.base.errors import InputError
from krm.base.source import Source
from krm.orchestrator.load.kustomization import Kustomization
from krm.orchestrator.load.loader import Loader, may_be_remote
from krm.orchestrator.load.paths import Directory

# A larger file gains nothing, and a mistake in it would be found twice.
_SMALL_BYTES = 64 * 1024


def preload(loader: Loader, directory: Directory, kustomization: Kustomization) -> None:
    """Fill the loader's caches. A mistake is left to the planner, which meets them in kustomize's order."""
    level, seen = [(directory, kustomization)], {directory.path}
    with suppress(InputError):
        while level:
            found = [
                loader.local_entry(parent, entry)
                for parent, each in level
                for entry in (*each.resources, *each.bases)
                if not may_be_remote(entry)
            ]
            bases = {
                each.path: each for each in found if isinstance(each, Directory) and each.path not in seen
            }
            seen.update(bases)
            files = [(base, loader.kustomization_file(base, None)[0]) for base in bases.values()]
            for each in found:
                if isinstance(each, Source) and len(each.data) <= _SMALL_BYTES:
                    loader.manifests(each)
            level = [
                (base, loader.kustomization(base, None)[0])
                for base, file in files
                if len(file.data) <= _SMALL_BYTES
            ]
