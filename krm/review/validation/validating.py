"""Validate the final resources of a build or a unit.

validator = validator_for(items, nearest_release("1.33"), [items.schema])
results, judged, without_schema = validate_rendered(items, validator, advisory=True)
"""

from collections.abc import Callable, Iterable

from krm.apiserver.results import Validation, validate_resources
from krm.apiserver.validator import Validator
from krm.base.errors import InputError
from krm.model.items.results import Result, silenced_codes
from krm.model.items.severity import adjust_severity
from krm.model.resources.resource import Resource
from krm.orchestrator.run.pipeline import Observer
from krm.review.validation.slips import one_for_each_slip

BuildAgain = Callable[[Observer], object]
Filter = Callable[[list[Result]], list[Result]]


def validate_rendered(
    resources: Iterable[Resource],
    validator: Validator,
    *,
    build_again: BuildAgain | None = None,
    advisory: bool = False,
    keep: Filter = list,
    keep_traced: Filter = list,
) -> Validation:
    """Return one result for each slip, at the line that caused it. With `advisory` none is an error.

    `build_again` repeats the build under an observer. It is called only if there is something to trace
    among the results that `keep` returns. `keep_traced` chooses again once they have their places.
    """
    validation = validate_resources(resources, validator)
    results = [adjust_severity(each, "uncertain") if advisory else each for each in keep(validation.results)]
    results = [adjust_severity(each, "silenced") if _is_silenced(each) else each for each in results]
    if build_again:
        results = traced(results, build_again, validator)
    return validation._replace(results=one_for_each_slip(keep_traced(results)))


def _is_silenced(result: Result) -> bool:
    return result.resource is not None and result.code in silenced_codes(result.resource.annotations)


def traced(
    results: list[Result], build_again: BuildAgain, validator: Validator | None = None
) -> list[Result]:
    """Return the results with each error and warning at the line that last wrote its field.

    For the findings of a `validator`, it is the line that made the field wrong.
    """
    if not any(each.resource and each.severity != "info" for each in results):
        return results
    from krm.review.validation.causes import at_their_causes

    try:
        return at_their_causes(results, build_again, validator)
    except InputError:  # a download or a plugin may fail the second time
        return results
