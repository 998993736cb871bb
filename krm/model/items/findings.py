"""The one stage that turns results into findings: silenced, rated, traced, placed, masked and merged.

    findings = settle(results, Policy(silence=["image-unmatched"]))    # for each build, also in a worker
    print(*by_cause(merge(findings)), sep="\\n")                        # for the report

Lines are looked up and values masked only for the results that will be shown.
"""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from types import MappingProxyType
from typing import NamedTuple

from krm.base.codes import code_named
from krm.base.errors import InputError, Severity
from krm.base.hashing import fingerprint
from krm.base.source import Path, Place, Position, Source, format_path
from krm.base.suggestion import Suggestion
from krm.kyaml.nodes import dig
from krm.kyaml.read.reader import read_documents
from krm.model.cluster.keys import Key
from krm.model.items.results import Result, printable, silenced_codes
from krm.model.resources.annotation_names import SILENCE
from krm.model.resources.named_paths import named_path
from krm.model.resources.resource import Name, Resource, string_map

Trace = Callable[[list[Result]], list[Result]]

WEIGHTS = {"info": 0, "warning": 1, "error": 2}
_MOST_NAMED = 3
_FEWEST_FOR_A_HABIT = 3
FEWEST_ALIKE = 4
_PARTS_OF_A_REFERENCE = ("apiGroup", "apiVersion", "group", "kind", "name", "namespace")


class Policy(NamedTuple):
    """What the command line and `.krm.yaml` ask of a report."""

    with_notes: bool = False
    hide: Collection[str] = ()
    """The codes given to `--silence`, which are left out even as notes."""
    silence: Collection[str] = ()
    """The codes under `silence:` in `.krm.yaml`, which become notes."""
    severity: Mapping[str, Severity] = MappingProxyType({})
    is_excluded: Callable[[str], bool] = lambda file: False
    """Tells by a file's name whether findings in the file are silenced."""
    is_check: bool = False
    """Whether `severity` and the traits `error in check` and `note in check` apply."""
    is_strict: bool = False
    needs_evidence: bool = False
    """Whether a suspicion is only a note, as in a plain check of a large repository."""

    def shows(self, severity: Severity, code: str) -> bool:
        return severity == "error" or (code not in self.hide and (self.with_notes or severity == "warning"))

    def doubts(self, code: str) -> bool:
        """Return whether a suspicion of this code is only a note."""
        return self.needs_evidence and code not in self.severity


class AppliedObject(NamedTuple):
    """An object as a build gives it, and the cluster that it is sent to."""

    key: Key
    destination: str
    """Empty for the controller's own cluster."""


class Finding(NamedTuple):
    """A settled result. A finding holds no document, so it can leave a worker or outlive its build."""

    severity: Severity
    code: str
    message: str
    help: str = ""
    position: Position | None = None
    suggestion: Suggestion | None = None
    """For "did you mean": the `wrong` word, and the one that was `meant`."""
    resource: str = ""
    """The object's kind and name as its manifest writes them, before any overlay renames it."""
    field: str = ""
    """The field's path, with names in place of indexes."""
    gist: str = ""
    """The message without the object's name and the field's path, so that it is equal in every overlay."""
    cause: str = ""
    builds: tuple[str, ...] = ()
    objects: frozenset[AppliedObject] = frozenset()
    """What the builds make of the object. These are never shown, and so not masked."""
    is_suspicion: bool = False
    """Whether the finding is a note only for lack of evidence. `check` counts these even without `-v`."""
    is_grouped: bool = False
    """Whether even two findings of this code count as one, as in a plain check of a large repository."""
    topic: int = 0
    """In a review: a number that the findings about one missing object or one place share."""
    also: tuple["Finding", ...] = ()
    """After `by_cause`, the other findings with the same cause."""
    alike: tuple["Finding", ...] = ()
    """After `by_cause`, the others of this topic, and of this code if they are many."""

    @classmethod
    def of(cls, result: Result, build: str = "", *, is_shown: bool = True) -> "Finding":
        """Place and mask one result. One that is only counted gets digests for texts, and needs no mask."""
        shown = result.masked() if is_shown else _digested(result)
        message, resource = (shown if is_shown else result).message, result.resource
        is_unmasked = (shown.message, shown.help) == (result.message, result.help)
        key = resource and Key(resource.kind, resource.namespace, resource.name)
        return cls(
            shown.severity,
            shown.code,
            shown.message,
            str(shown.help),
            result.at.position() if result.at else None,
            result.help if is_unmasked and isinstance(result.help, Suggestion) else None,
            f"{resource.kind} {resource.original.name}" if resource else "",
            str(named_path(resource.body, result.field)) if resource and result.field else "",
            _gist(message, resource, result.field) if resource else message,
            result.cause,
            (build,) if build else (),
            frozenset([AppliedObject(key, result.destination)] if key else ()),
        )

    def as_suspicion(self) -> "Finding":
        return self if self.severity == "info" else self._replace(severity="info", is_suspicion=True)

    @property
    def identity(self) -> tuple[object, ...]:
        """Equal for one mistake in all the builds that have it."""
        return self.code, self.position, self.resource, self.field, self.gist

    @property
    def details(self) -> list[str]:
        """The lines below the message: the help, and the other places with the same cause."""
        lines = f"help: {self.help}".split("\n") if self.help else []
        if others := {each.position for each in self.also} - {self.position, None}:
            places = [f"{each.file}:{each.line}" for each in sorted(filter(None, others))]
            if code_named(self.code).habit:  # each place needs an edit of its own
                lines += (f"also at: {place}" for place in dict.fromkeys(places))
            else:
                lines.append(f"also at: {abridged(places)}")
        elif more := len({each.resource for each in self.also} - {self.resource}):
            lines.append(f"the same goes for {more} more {'objects' if more > 1 else 'object'}")
        elif more := len({(each.resource, each.field) for each in self.also} - {(self.resource, self.field)}):
            lines.append(f"this line does the same to {more} more {'fields' if more > 1 else 'field'}")
        for each in self.alike:
            label = f"{each.severity}[{each.code}]: " * (each.code != self.code)
            place = f"{each.position}: " if each.position else ""
            lines.append(f"likewise: {place}{label}{each.message}")
            lines += (
                f"  {line}" for line in (each._replace(help="") if each.help == self.help else each).details
            )
        return lines

    def __str__(self) -> str:
        place = f"{self.position}: " if self.position else ""
        lines = [f"{place}{self.severity}[{self.code}]: {self.message}", *self.details]
        return "\n  ".join(map(printable, lines))


def settle(
    results: Iterable[Result],
    policy: Policy,
    build: str = "",
    trace: Trace = list,
) -> list[Finding]:
    """Return the findings that the policy shows, each once, in the order of the results.

    Suspicions are among them, for the report to count. `build` names what was built. `trace`
    moves the shown results to the lines that caused them.
    """
    candidates = [each for each in results if policy.shows(_severity(each, policy), each.code)]
    rated = [_rated(each, policy) for each in trace(candidates)]
    shown = [each for each in rated if policy.shows(each.severity, each.code)]
    return _each_once(_finding(each, build, policy) for each in _without_replaced(_with_valid_targets(shown)))


def unsilenced(results: Iterable[Result]) -> list[Result]:
    """Return the results that no annotation silences, for a host that shows them in its own way."""
    return [each for each in results if _severity(each, Policy(), each.at) == each.severity]


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings of several builds, each once, in the order of files and lines."""
    once = _each_once(findings)
    # Two checks may word one mistake differently. The one that is surer of it has the say.
    refused = {each.identity[:-1] for each in once if each.severity == "error" and each.position}
    refused |= {(code, position, "", "") for code, position, *_ in refused}  # a build's error has no object
    kept = (each for each in once if each.severity == "error" or each.identity[:-1] not in refused)
    return sorted(kept, key=lambda each: (each.position or (), each.code, each.message))


def by_cause(findings: Iterable[Finding], *, is_brief: bool = True) -> list[Finding]:
    """Return one finding for each cause, with the others in its `also`. This is the last step of a report.

    The report of a whole repository `is_brief`: a habit is one cause there, and so are a line with one advice
    and the many findings of one code.
    """
    if not is_brief:
        return _with_topics_folded(_folded(findings, _cause))
    findings = _without_copies(list(findings))
    counts = Counter(map(_habit, findings))

    def cause_of(finding: Finding) -> object:
        habit = _habit(finding)
        return habit if habit and counts[habit] >= _FEWEST_FOR_A_HABIT else _cause(finding)

    return _with_alike_folded(_with_topics_folded(_folded(_folded(findings, cause_of), _edit)))


def _edit(finding: Finding) -> object:
    """Return a grouping key: the finding's line, with its advice or else its message."""
    return (finding.position, finding.help or finding.message) if finding.position else id(finding)


def _cause(finding: Finding) -> object:
    if finding.cause or code_named(finding.code).one_cause:
        return finding.cause or finding.gist
    return finding.identity


def _habit(finding: Finding) -> tuple[str, ...]:
    code = code_named(finding.code)
    if not code.habit:
        return ()
    # Each error fails the check, so only the very same mistake is a repeat.
    is_advice_enough = finding.help and code.severity != "error"
    return finding.severity, code.name, finding.help, "" if is_advice_enough else finding.gist


def _folded(findings: Iterable[Finding], cause_of: Callable[[Finding], object]) -> list[Finding]:
    groups: dict[object, list[Finding]] = {}
    for each in findings:
        groups.setdefault((each.severity, each.code, cause_of(each)), []).append(each)
    return [
        first._replace(
            also=(*first.also, *(one for each in others for one in (each._replace(also=()), *each.also))),
            builds=_builds_of([first, *others]),
        )
        for first, *others in groups.values()
    ]


def _without_copies(findings: list[Finding]) -> list[Finding]:
    """Return the findings, but not those in a tracked revision that the work tree has too."""
    elsewhere = {each for each in findings if each.position and _is_in_another_revision(each.position.file)}
    here = {_mistake(each) for each in findings if each not in elsewhere} if elsewhere else ()
    return [each for each in findings if each not in elsewhere or _mistake(each) not in here]


def _mistake(finding: Finding) -> tuple[object, ...]:
    name = finding.position and os.path.basename(finding.position.file.rpartition(":")[2])
    return finding.severity, finding.code, name, finding.field, finding.message


def _with_alike_folded(findings: list[Finding]) -> list[Finding]:
    """Return one finding for each code that recurs, which is more often a habit than that many mistakes."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for each in findings:
        may_fold = each.severity == "warning" or (each.severity == "error" and each.is_grouped)
        if may_fold and each.position and (each.is_grouped or not each.suggestion):
            groups.setdefault((each.severity, each.code), []).append(each)
    many = (same for same in groups.values() if same[0].is_grouped or len(same) >= FEWEST_ALIKE)
    return _listed_under_the_first(findings, many)


def _with_topics_folded(findings: list[Finding]) -> list[Finding]:
    """Return the gravest finding of each topic."""
    groups: dict[int, list[Finding]] = {}
    placed = (each for each in findings if each.topic and each.position)
    for each in sorted(placed, key=lambda each: -WEIGHTS[each.severity]):
        groups.setdefault(each.topic, []).append(each)
    return _listed_under_the_first(findings, (same for same in groups.values() if len(same) > 1))


def _listed_under_the_first(findings: list[Finding], groups: Iterable[list[Finding]]) -> list[Finding]:
    folded = {}
    for first, *others in groups:
        alike = (*first.alike, *others)
        folded[id(first)] = [first._replace(alike=alike, builds=_builds_of([first, *others]))]
        folded |= {id(each): [] for each in others}
    return [one for each in findings for one in folded.get(id(each), [each])]


def abridged(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def _rated(result: Result, policy: Policy) -> Result:
    severity = _severity(result, policy, result.at)
    return result if severity == result.severity else result._replace(severity=severity)


def _severity(result: Result, policy: Policy, at: Place | None = None) -> Severity:
    """Return the severity to report. `at` is the result's place, once tracing has settled that."""
    wanted = policy.severity.get(result.code) if policy.is_check else None
    if result.severity == "info" and not wanted:
        return "info"
    code = code_named(result.code)
    if result.severity == "error" and not code.silenceable:
        return "error"
    annotated = silenced_codes(result.resource.annotations) if result.resource else ()
    if code.name in (*result.silenced, *annotated, *policy.silence, *policy.hide):
        return "info"
    if at and at.source and (policy.is_excluded(at.source.name) or code.name in _silenced_at(at)):
        return "info"
    if wanted:  # a note that is usually a warning has a reason to be a note here
        return "info" if result.severity == "info" and code.severity != "info" else wanted
    if policy.is_check and result.severity == "warning":
        if code.error_in_check:
            return "error"
        is_note = code.note_in_check and result.at  # a placeless warning stands for a group of these
        if is_note or (at and at.source and _is_in_another_revision(at.source.name)):
            return "info"
    return result.severity


def _finding(result: Result, build: str, policy: Policy) -> Finding:
    is_often_meant = code_named(result.code).often_meant and not isinstance(result.help, Suggestion)
    if (
        (result.is_suspicion or is_often_meant)
        and result.severity == "warning"
        and policy.doubts(result.code)
    ):
        return Finding.of(result, build, is_shown=policy.shows("info", result.code)).as_suspicion()
    return Finding.of(result, build)._replace(is_grouped=policy.needs_evidence)


def _digested(result: Result) -> Result:
    return result._replace(message=fingerprint(result.message), help=result.help and fingerprint(result.help))


def _is_in_another_revision(file: str) -> bool:
    """Return whether a file is named as `REV:path`, so that no edit of the work tree can mend it."""
    return ":" in file and "://" not in file and not os.path.exists(file)


def _silenced_at(at: Place | None) -> Iterator[str]:
    """Yield the codes that the document at a place silences, be it a manifest or a kustomization."""
    while at and at.source:
        documents = _silenced_in(at.source)
        if documents and at.mark and (position := at.position()):  # such a place does not know its document
            documents = [each for each in documents if (each[0].position() or position) <= position][-1:]
        else:
            documents = [each for each in documents if each[0].document == at.document]
        yield from (code for _, codes in documents for code in codes)
        at = at.source.inside


@lru_cache(maxsize=16)
def _silenced_in(source: Source) -> list[tuple[Place, list[str]]]:
    """Return each document of a file with the codes that it silences, or nothing if there are none."""
    with suppress(InputError):
        documents = read_documents(source) if SILENCE in source.text else ()
        return [
            (at, silenced_codes(string_map(dig(body, "metadata", "annotations")))) for body, at in documents
        ]
    return []


def _with_valid_targets(results: list[Result]) -> list[Result]:
    """Return the results, but not that an object is missing if the reference to it is itself refused."""

    def is_about_a_target(result: Result) -> bool:
        meant = result.help.meant if isinstance(result.help, Suggestion) else ""
        return result.field[-1] in _PARTS_OF_A_REFERENCE or meant in _PARTS_OF_A_REFERENCE

    errors = (each for each in results if each.severity == "error" and each.resource and each.field)
    refused = {
        (each.resource, (*each.field[:-1], "name"))
        for each in errors
        if not code_named(each.code).dangling and is_about_a_target(each)
    }
    return [
        each
        for each in results
        if not (refused and (each.resource, each.field) in refused and code_named(each.code).dangling)
    ]


def _without_replaced(results: list[Result]) -> Iterator[Result]:
    """Yield the results, but not those that another about the same field makes redundant."""
    wanted = {name for each in results for name in code_named(each.code).replaces}
    candidates: dict[object, list[Result]] = {}
    for each in results:
        if each.code in wanted:
            for key in filter(None, (each.resource, each.at and each.at.position())):
                candidates.setdefault((each.code, key), []).append(each)
    replaced, kept = set(), []
    for result in results:
        for name in code_named(result.code).replaces if candidates else ():
            on_the_object = candidates.get((name, result.resource), ())
            on_the_line = candidates.get((name, result.at and result.at.position()), [])
            for other in [each for each in on_the_object if _overlap(each, result)] + on_the_line:
                if WEIGHTS[other.severity] <= WEIGHTS[result.severity]:
                    replaced.add(id(other))
                    result = result._replace(help=_help_from(other, result))
        kept.append(result)
    return (each for each, original in zip(kept, results, strict=True) if id(original) not in replaced)


def _help_from(replaced: Result, result: Result) -> str:
    """Return the help for a result that replaces another. The replaced one saw the cause, in the build."""
    if isinstance(result.help, Suggestion) or not replaced.help:
        return result.help or replaced.message
    return replaced.help if replaced.field == result.field else f"{replaced.message}\n" + replaced.help


def _overlap(one: Result, other: Result) -> bool:
    """Return whether a field of one result is, holds or lies within a field of the other."""
    pairs = ((a, b) for a in (one.field, *one.related) for b in (other.field, *other.related) if a and b)
    return any(a[: len(b)] == b[: len(a)] for a, b in pairs)


def _each_once(findings: Iterable[Finding]) -> list[Finding]:
    groups: dict[object, list[Finding]] = {}
    for each in findings:
        groups.setdefault(each.identity, []).append(each)
    return [_gravest(same) if len(same) > 1 else same[0] for same in groups.values()]


def _gravest(same: list[Finding]) -> Finding:
    gravest = max(same, key=lambda each: WEIGHTS.get(each.severity, 0))
    objects = gravest.objects.union(*(each.objects for each in same))
    return gravest._replace(builds=_builds_of(same), objects=objects)


def _builds_of(findings: list[Finding]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(build for each in findings for build in each.builds))


def _gist(message: str, resource: Resource, field: Path) -> str:
    # The message may date from before later steps renamed or moved the resource.
    for title in _titles(resource.names):
        message = message.replace(title, "")
    return message.replace(format_path(field), "") if field else message


@lru_cache(maxsize=1024)
def _titles(names: tuple[Name, ...]) -> list[str]:
    qualified = [f"{each.kind} {each.namespace}/{each.name}" for each in names]
    return sorted(qualified + [f"{each.kind} {each.name}" for each in names], key=len, reverse=True)
