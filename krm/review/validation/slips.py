"""Tell which results come from one slip, so that it is reported once."""

from collections.abc import Iterable

from krm.items.results import Result
from krm.schema.validation.problems import BAD_VALUE, CONFLICT, NO_SCHEMA, WRONG_TYPE

# Warnings that a build gives without validation, and the codes that say the same of the same field.
_ALSO_WARNED_AS = {
    "value-not-string": (WRONG_TYPE,),
    "value-changed": (WRONG_TYPE,),
    "patch-exclusive-fields": (CONFLICT,),
}


def slip_of(result: Result) -> tuple[object, ...]:
    """Return what is equal for the `invalid-` results of one slip, in one build or across several."""
    position = result.at.position() if result.at else None
    if position is None or result.code == NO_SCHEMA:
        return result.code, result.message
    last = result.field[-1:]
    # One entry, such as `namespace` or `namePrefix`, writes names into fields of many kinds.
    is_name = result.code == BAD_VALUE and str(last[0] if last else "").lower().endswith(
        ("name", "namespace")
    )
    return result.code, position, () if is_name else last


def one_for_each_slip(results: list[Result]) -> list[Result]:
    """Return the first result of each slip, with the number of further fields that it spoils."""
    slips: dict[object, list[Result]] = {}
    for result in results:
        slips.setdefault(slip_of(result), []).append(result)
    firsts = []
    for first, *others in slips.values():
        more = f"{len(others)} more {'fields' if len(others) > 1 else 'field'}"
        help = "\n".join(filter(None, (first.help, f"this line does the same to {more}")))
        firsts.append(first._replace(help=help) if others else first)
    return firsts


def without_echoes(warnings: Iterable[Result], findings: Iterable[Result]) -> list[Result]:
    """Return the results of a build without those that one of the validator's `findings` says too."""
    said = {(each.resource, each.field[:end], each.code) for each in findings for end in (None, -1)}
    return [
        each
        for each in warnings
        if not any((each.resource, each.field, code) in said for code in _ALSO_WARNED_AS.get(each.code, ()))
    ]
