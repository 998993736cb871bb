"""Report the Flux objects that wait for each other."""

from collections.abc import Iterable, Iterator

from krm.sdk import ResourceList
from krm.sdk.cluster import Key, Reference


def check_cycles(references: Iterable[Reference], items: ResourceList) -> None:
    dependencies: dict[Key, list[Reference]] = {}
    for reference in references:
        if reference.field[:2] == ("spec", "dependsOn"):
            dependencies.setdefault(Key.of(reference.owner), []).append(reference)
    done: set[Key] = set()
    for start in dependencies:
        chain: dict[Key, Iterator[Reference]] = {} if start in done else {start: iter(dependencies[start])}
        while chain:
            if (dependency := next(chain[next(reversed(chain))], None)) is None:
                done.add(chain.popitem()[0])
            elif (target := dependency.target) in chain:
                keys = list(chain)
                cycle = " -> ".join(key.full_name for key in [*keys[keys.index(target) :], target])
                items.warn(
                    "flux-dependency-cycle",
                    f"dependsOn has a cycle: {cycle}",
                    help="none of them ever becomes ready; remove one entry",
                    resource=dependency.owner,
                    field=dependency.field[:-1],
                )
            elif target in dependencies and target not in done:
                chain[target] = iter(dependencies[target])
