"""What an API server said to objects with a slip, and how the validator's answers compare with that.

A folder of verdicts has `cases.jsonl.gz` and `crds.jsonl.gz`, as `../shared/verdicts` does.
"""

import gzip
import json
import re
from collections import Counter
from typing import NamedTuple

from krm.apiserver.catalogs.catalog import Catalog
from krm.apiserver.custom_kinds import shipped_kinds
from krm.apiserver.kubernetes.features import _GATES
from krm.apiserver.kubernetes.releases import minor_of
from krm.apiserver.problems import DEPRECATED
from krm.apiserver.validator import Validator
from krm.base.source import format_path
from krm.model.resources.resource import Resource
from krm.model.schema.types import Schema

# Refusals that rest on the server's own address ranges, or on the objects that it holds.
OF_THIS_CLUSTER = (
    "failed to allocate|cluster is not configured|not configured on this cluster|not in the valid range|"
    "already exists|label on the containing namespace"
)


class Case(NamedTuple):
    slip: str
    field: str
    refusal: str  # empty if the server took the object
    object: dict


class Comparison(NamedTuple):
    case: Case
    errors: list

    @property
    def outcome(self):
        if not self.case.refusal:
            return "false alarm" if self.errors else "accepted"
        if self.errors:
            return "caught"
        return "only a cluster can know" if re.search(OF_THIS_CLUSTER, self.case.refusal) else "missed"

    def __str__(self):
        slip, field, refusal, body = self.case
        ours = "; ".join(f"{format_path(each.path)} {each.message}" for each in self.errors)
        theirs = " ".join(refusal.split())
        return f"{self.outcome}: {body['kind']}, {slip} at {field}: {ours or theirs}"


class Score(NamedTuple):
    caught: int
    refused: int
    false_alarms: int
    accepted: int
    with_several_findings: int
    left_to_the_cluster: int

    def __str__(self):
        return (
            f"caught {self.caught} of {self.refused} refusals ({self.caught / self.refused:.2%}), "
            f"{self.with_several_findings} with more than one finding; {self.false_alarms} false alarms in "
            f"{self.accepted} accepted objects; {self.left_to_the_cluster} refusals left to a cluster"
        )


def compare(cases, crds, release, gates=()):
    schema = Schema()
    schema.add_crds(map(Resource, crds))
    defaults = {name: minor_of(release) >= on for name, (_, on) in _GATES.items()}
    known_gates = defaults | dict.fromkeys(gates, True)
    validator = Validator(release, [schema], feature_gates=known_gates)
    problems = (validator.validate(Resource(case.object)).problems for case in cases)
    return [
        Comparison(case, [each for each in found if each.severity == "error"])
        for case, found in zip(cases, problems, strict=True)
    ]


def compare_with_catalog(cases, location):
    """Return the comparisons of the cases whose kind a catalog has. Its warnings count as refusals."""
    catalog = Catalog(str(location))
    validator = Validator("", catalogs=[catalog])
    comparisons = []
    for case in cases:
        resource = Resource(case.object)
        tag = resource.group, resource.version, resource.kind
        if "/".join(tag) not in shipped_kinds() and catalog.find(tag):
            problems = validator.validate(resource).problems
            refusals = [each for each in problems if each.severity != "info" and each.code != DEPRECATED]
            comparisons.append(Comparison(case, refusals))
    return comparisons


def score(comparisons):
    counts = Counter(each.outcome for each in comparisons)
    return Score(
        counts["caught"],
        counts["caught"] + counts["missed"],
        counts["false alarm"],
        counts["false alarm"] + counts["accepted"],
        sum(len(each.errors) > 1 for each in comparisons),
        counts["only a cluster can know"],
    )


def disagreements(comparisons):
    return "\n".join(sorted(str(each) for each in comparisons if each.outcome in ("missed", "false alarm")))


def read_verdicts(folder):
    """Return the cases in a folder, and the CRDs of their custom kinds."""
    with gzip.open(folder / "cases.jsonl.gz") as cases, gzip.open(folder / "crds.jsonl.gz") as crds:
        return [Case(**json.loads(line)) for line in cases], [json.loads(line) for line in crds]


def write_verdicts(folder, cases, crds):
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("cases", [case._asdict() for case in cases]), ("crds", crds)):
        with gzip.open(folder / f"{name}.jsonl.gz", "wt", compresslevel=3) as file:
            file.writelines(f"{json.dumps(row)}\n" for row in rows)
