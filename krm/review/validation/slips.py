"""Tell which results come from one slip, so that it is reported once."""

from collections.abc import Iterable

from krm.items.results import Result
from krm.schema.validation.problems import BAD_VALUE, CONFLICT, NO_SCHEMA

# The warnings of a build that say what the validator would say of the same field.
_ECHOES = ("value-not-string", "value-changed", "patch-exclusive-fields", "key-invalid")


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
    return result.code, position, () if is_name or result.code == CONFLICT else last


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
    """Return the results of a build without those that one of the validator's errors says too."""
    refused = {subject for each in findings if each.severity == "error" for subject in _subjects(each)}
    return [each for each in warnings if each.code not in _ECHOES or refused.isdisjoint(_claims(each))]


def not_yet_reported(findings: Iterable[Result], earlier: Iterable[Result]) -> list[Result]:
    """Return the validator's findings without those on a field that has an error or a warning already."""
    reported = {claim for each in earlier if each.severity != "info" for claim in _claims(each)}
    return [each for each in findings if reported.isdisjoint(_subjects(each))]


def _claims(result: Result) -> list[object]:
    """Return the field that a build's result is about and, for an echo, its line and column."""
    position = result.at.position() if result.at and result.code in _ECHOES else None
    return [*([(result.resource, result.field)] if result.field else []), *([position] if position else [])]


def _subjects(finding: Result) -> list[object]:
    """Return a finding's place, its field and, for two fields that exclude each other, their map."""
    ends = (None, -1) if finding.code == CONFLICT else (None,)
    return [finding.at and finding.at.position(), *((finding.resource, finding.field[:end]) for end in ends)]
