"""Tell which results come from one slip, so that it is reported once."""

from krm.apiserver.problems import BAD_VALUE, CONFLICT, NO_SCHEMA
from krm.base.source import Place
from krm.model.items.results import Result

_HOLDERS_OF_VARIABLES = (("substitute",), ("data",), ("stringData",), ("literals",))


def slip_of(result: Result) -> tuple[object, ...]:
    """Return what is equal for the `invalid-` results of one slip, in one build or across several."""
    position = result.at.position() if result.at else None
    if position is None or result.code == NO_SCHEMA:
        return result.code, result.message
    last = result.field[-1:]
    # One entry, such as `namespace` or `namePrefix`, writes names into fields of many kinds, and one
    # value, such as a Service's `type`, may be at odds with several fields.
    is_name = result.code == BAD_VALUE and str(last[0] if last else "").lower().endswith(
        ("name", "namespace")
    )
    is_shared = is_name or result.code == CONFLICT or _is_variable(result.at)
    return result.code, position, () if is_shared else last


def _is_variable(at: Place | None) -> bool:
    return at is not None and at.path[-2:-1] in _HOLDERS_OF_VARIABLES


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
