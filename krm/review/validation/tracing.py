"""Move results to the lines that caused them, by building the objects that they are about once more."""

from collections.abc import Callable, Collection, Mapping, Set
from contextlib import suppress

from krm.apiserver.validator import Validator
from krm.base.codes import code_named
from krm.base.errors import InputError
from krm.gitops.core.units import Renderer, Request, Unit
from krm.gitops.core.walk import RenderedCluster
from krm.model.items.results import Result
from krm.model.resources.resource import Resource
from krm.orchestrator.run.pipeline import Observer

BuildAgain = Callable[[Collection[Resource], Observer], object]


def traced(
    results: list[Result],
    build_again: BuildAgain,
    validator: Validator | None,
    untraced: Set[Resource] = frozenset(),
) -> list[Result]:
    """Return the results, with the errors and warnings of `traced` codes at the line that wrote the field.

    For the results of the `validator`, that is the line that made the field wrong. The results on
    `untraced` objects stay where they are.
    """
    wanted = {
        index: each
        for index, each in enumerate(results)
        if each.resource
        and each.resource not in untraced
        and each.severity != "info"
        and code_named(each.code).traced
    }
    if wanted:
        from krm.review.validation.causes import at_their_causes

        with suppress(InputError):  # a download or a plugin may fail the second time
            moved = at_their_causes(list(wanted.values()), build_again, validator)
            wanted = dict(zip(wanted, moved, strict=True))
    return [wanted.get(index, each) for index, each in enumerate(results)]


def render_again(
    cluster: RenderedCluster,
    owners: Mapping[Resource, Unit],
    resources: Collection[Resource],
    observer: Observer,
) -> None:
    """Render under the observer only the units that rendered these resources."""
    requests: dict[Renderer, list[Request]] = {}
    for unit in dict.fromkeys(owners[each] for each in resources if each in owners):
        requests.setdefault(unit.renderer, []).append(Request(unit.declaration, unit.parent, cluster.objects))
    for renderer, own in requests.items():
        context = renderer.context
        earlier, context.observer = context.observer, observer
        try:
            renderer.render_many(own)
        finally:
            context.observer = earlier
