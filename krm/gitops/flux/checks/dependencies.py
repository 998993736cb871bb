"""Find the Kustomizations and HelmReleases that wait for each other."""

from collections.abc import Iterator, Sequence

from krm.gitops.core.references.keys import Key
from krm.gitops.core.units import Unit
from krm.gitops.flux.checks.references import Reference, dependencies_of
from krm.model.items.resource_list import ResourceList


def report_cycles(units: Sequence[Unit], report: ResourceList) -> None:
    declarations = {unit.key: unit.declaration for unit in units}
    done: set[Key] = set()
    for start, declaration in declarations.items():
        chain: dict[Key, Iterator[Reference]] = {} if start in done else {start: dependencies_of(declaration)}
        while chain:
            if (dependency := next(chain[next(reversed(chain))], None)) is None:
                done.add(chain.popitem()[0])
            elif (target := dependency.target) in chain:
                keys = list(chain)
                cycle = " -> ".join(key.full_name for key in [*keys[keys.index(target) :], target])
                report.warn(
                    "flux-dependency-cycle",
                    f"dependsOn has a cycle: {cycle}",
                    help="none of them ever becomes ready; remove one entry",
                    resource=dependency.owner,
                    field=dependency.field,
                )
            elif target in declarations and target not in done:
                chain[target] = dependencies_of(declarations[target])
