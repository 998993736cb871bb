"""Report a slip once where both a step of the build and the validator have noticed it."""

import re
from collections.abc import Iterable

from krm.apiserver.problems import CONFLICT, DUPLICATE, MISSING
from krm.model.items.results import Result

# Warnings about one value. The build knows its field, but not always the patch that wrote it.
_OF_A_VALUE = ("value-not-string", "value-changed", "key-invalid")
# Warnings about what a write has left behind. They may name another field than the validator does.
_OF_AN_OUTCOME = ("fields-exclusive", "patch-stray")


class _Index:
    """Finds the results of a build that say what a finding says."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._by_subject: dict[object, list[Result]] = {}
        for each in results:
            if each.severity == "info":
                continue
            subjects: list[object] = [(each.resource, each.field)] if each.field else []
            if each.code in _OF_A_VALUE and each.at and (position := each.at.position()):
                subjects.append(position)
            if each.code in _OF_AN_OUTCOME and each.field:
                subjects.append(each.resource)
            for subject in subjects:
                self._by_subject.setdefault(subject, []).append(each)

    def echoes_of(self, finding: Result) -> list[Result]:
        subjects = [(finding.resource, finding.field), finding.at and finding.at.position()]
        if finding.code == CONFLICT:  # two fields that exclude each other, and their map
            subjects.append((finding.resource, finding.field[:-1]))
        outcomes = self._by_subject.get(finding.resource, ())
        exact = [each for subject in subjects for each in self._by_subject.get(subject, ())]
        return exact + [each for each in outcomes if _speaks_of(each, finding)]


def _speaks_of(warning: Result, finding: Result) -> bool:
    """Return whether a finding is about a field near that of the warning, which the warning names."""
    scope = warning.field[:-1]
    is_repeat = warning.field[-1] == "name" and finding.code == DUPLICATE
    if is_repeat:  # the warning has the first of the two elements, and the finding the second
        return finding.field[:-2] == warning.field[:-2]
    if not finding.field or finding.field[: len(scope)] != scope or finding.code not in (CONFLICT, MISSING):
        return False
    is_near = finding.field[: len(scope) + 1] == warning.field or warning.code == "fields-exclusive"
    said = warning.message.partition(str(warning.resource))[2]
    return is_near and finding.field[-1] in re.findall(r"\w+", said)


def in_place_of_echoes(warnings: list[Result], findings: list[Result]) -> list[Result]:
    """Return the results of a build and the findings. An error replaces a warning, and may take its help."""
    index = _Index(each for each in warnings if each.code in _OF_A_VALUE + _OF_AN_OUTCOME)
    replaced: set[int] = set()
    kept = []
    for finding in findings:
        echoes = index.echoes_of(finding) if finding.severity == "error" else []
        replaced.update(map(id, echoes))
        # A date that the build has turned into a time is not for the validator's help to put right.
        if echoes and (not finding.help or echoes[0].code == "value-changed"):
            cause = echoes[0].message if echoes[0].code in (*_OF_AN_OUTCOME, "value-changed") else ""
            finding = finding._replace(help="\n".join(filter(None, (cause, echoes[0].help))))
        kept.append(finding)
    return [each for each in warnings if id(each) not in replaced] + kept


class Reported:
    """The results of a cluster's units, beside which the validator's findings are to stand."""

    def __init__(self, results: Iterable[Result]) -> None:
        self._index = _Index(results)
        self._causes: dict[int, Result] = {}

    def new_or_better_placed(self, findings: list[Result]) -> list[Result]:
        """Return the findings that are worth tracing."""
        return [
            each for each in findings if all(echo.code in _OF_A_VALUE for echo in self._index.echoes_of(each))
        ]

    def new(self, findings: list[Result]) -> list[Result]:
        """Return the traced findings that no result says already, and note the places of the others."""
        new = []
        for finding in findings:
            echoes = self._index.echoes_of(finding)
            new += [] if echoes else [finding]
            for echo in echoes:
                if echo.code == "value-not-string" and finding.severity != "info":
                    self._causes.setdefault(id(echo), finding)
        return new

    def at_its_cause(self, result: Result) -> Result:
        cause = self._causes.get(id(result))
        return result._replace(at=cause.at) if cause else result
