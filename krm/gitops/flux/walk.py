"""Follow Flux Kustomizations through a cluster.

One may need a ConfigMap or an artifact from another that comes later, or from itself. So, like a cluster,
the walk is repeated until nothing changes; only those whose inputs changed are built again.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from krm.gitops.flux.catalog import Catalog, Find, enter
from krm.gitops.flux.kustomization.renderer import Renderer, Rendering
from krm.gitops.flux.kustomization.spec import Key
from krm.kyaml.model.errors import InputError
from krm.kyaml.model.nodes import dig
from krm.resources.resource import Resource
from krm.schema.flux.shape import is_flux_kustomization

_MOST_ROUNDS = 20
_MOST_KUSTOMIZATIONS = 50_000
_DEEPEST = 100


class Walked(NamedTuple):
    renderings: list[Rendering]  # each parent before its children, as the flux CLI prints them
    catalog: Catalog


def walk(
    renderer: Renderer, roots: Sequence[Resource], find_in: Callable[[Find], Find], *, recursive: bool
) -> Walked:
    """`find_in` turns a look-up among the rendered objects into one that also asks elsewhere."""
    last = Walked([], {})
    for _ in range(_MOST_ROUNDS):
        current = _walk_once(renderer, roots, last.catalog, find_in, recursive)
        outputs = [[id(each.resources) for each in walked.renderings] for walked in (last, current)]
        if outputs[0] == outputs[1]:
            return current
        before, last = last, current
        if len(roots) == 1 and not renderer.options.compat:
            roots = [_as_rendered(roots[0], current.renderings[0])]
    settled = {id(each.resources) for each in before.renderings}
    restless = next(
        (each for each in last.renderings if id(each.resources) not in settled), last.renderings[0]
    )
    message = f"{restless.kustomization} still changes after {_MOST_ROUNDS} rounds of substitution"
    help = "a variable is defined through itself; escape the reference as $${...}"
    raise InputError("flux-variables-unstable", message, restless.spec.at.child("postBuild"), help)


def _walk_once(
    renderer: Renderer,
    roots: Sequence[Resource],
    earlier: Catalog,
    find_in: Callable[[Find], Find],
    recursive: bool,
) -> Walked:
    catalog: Catalog = {}
    find = find_in(lambda key: catalog.get(key) or earlier.get(key))
    renderings: dict[Key, Rendering] = {}
    pending: list[tuple[Resource, Rendering | None, int]] = [(root, None, 1) for root in reversed(roots)]
    while pending:
        kustomization, parent, depth = pending.pop()
        if Key.of(kustomization) in renderings:
            continue
        if depth > _DEEPEST or len(renderings) >= _MOST_KUSTOMIZATIONS:
            message = f"over {_MOST_KUSTOMIZATIONS:,} Flux Kustomizations, or nested over {_DEEPEST} deep"
            raise InputError("limit-exceeded", message, kustomization.at)
        rendering = renderings[Key.of(kustomization)] = renderer.render(kustomization, parent, find)
        if not dig(kustomization.body, "spec", "kubeConfig"):  # else its objects are in another cluster
            enter(catalog, rendering.resources or ())
        if recursive:
            pending += ((child, rendering, depth + 1) for child in reversed(children(rendering)))
    return Walked(list(renderings.values()), catalog)


def children(rendering: Rendering) -> list[Resource]:
    return list(filter(is_flux_kustomization, rendering.resources or ()))


def _as_rendered(root: Resource, rendering: Rendering) -> Resource:
    """A root that renders its own file, as `flux-system` does, is reconciled as it renders itself."""
    for child in children(rendering):
        files = root.at.source, child.at.source
        if Key.of(child) == Key.of(root) and files[0] and files[1] and files[0].data == files[1].data:
            return child
    return root
