"""Validate the final resources of a build or a unit.

validator = Validator(nearest_release("1.33"), [items.schema])
results, judged, without_schema = validate_rendered(items, validator, advisory=True)
"""

from collections.abc import Callable, Iterable

from krm.common.validation import Validation, validate_resources
from krm.items.results import Result, silenced_codes
from krm.items.severity import adjust_severity
from krm.kyaml.model.errors import InputError
from krm.orchestrator.run.pipeline import Observer
from krm.resources.resource import Resource
from krm.review.validation.slips import one_for_each_slip
from krm.schema.validation.validator import Validator

BuildAgain = Callable[[Observer], object]


def validate_rendered(
    resources: Iterable[Resource],
    validator: Validator,
    *,
    build_again: BuildAgain | None = None,
    advisory: bool = False,
    keep: Callable[[list[Result]], list[Result]] = list,
) -> Validation:
    """Return one result for each slip, at the line that wrote it. With `advisory` none is an error.

    `build_again` repeats the build under an observer. It is called only if there is something to trace
    among the results that `keep` returns.
    """
    validation = validate_resources(resources, validator)
    results = [adjust_severity(each, "uncertain") if advisory else each for each in keep(validation.results)]
    results = [adjust_severity(each, "silenced") if _is_silenced(each) else each for each in results]
    if build_again:
        results = _traced(results, build_again)
    return validation._replace(results=one_for_each_slip(results))


def _is_silenced(result: Result) -> bool:
    return result.resource is not None and result.code in silenced_codes(result.resource.annotations)


def _traced(results: list[Result], build_again: BuildAgain) -> list[Result]:
    """Return the results with each error and warning at the line that last wrote its field."""
    wanted = {
        index: (result.resource, result.field)
        for index, result in enumerate(results)
        if result.resource and result.severity != "info"
    }
    if not wanted:
        return results
    from krm.review.explain.origins import find_origins

    try:
        places = dict(zip(wanted, find_origins(build_again, list(wanted.values())), strict=True))
    except InputError:  # a download or a plugin may fail the second time
        return results
    return [result._replace(at=places.get(index) or result.at) for index, result in enumerate(results)]
