"""The API server's own rules, which no schema holds. `kinds` has their tables.

A table names the fields of one type and their checks, in the vocabulary of `tables.py`. The schema has
already seen to types, enums, most required fields and the keys of lists.
"""

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from krm.apiserver.kubernetes.features import Features
from krm.apiserver.kubernetes.releases import BuiltinKind
from krm.apiserver.problems import DUPLICATE, UNKNOWN_FIELD, WRONG_TYPE, Check, Problem, under
from krm.apiserver.rules.metadata import object_metadata
from krm.apiserver.rules.tables import KindRules
from krm.apiserver.rules.texts import PATH_SEGMENT
from krm.apiserver.schema_errata import is_dropped, is_read_loosely
from krm.kyaml.nodes import Map

# The modules that have the kinds of each API group. Only those that a build needs are imported.
_MODULES = {
    "admissionregistration": "admission",
    "apiextensions": "extensions",
    "apiregistration": "extensions",
    "apps": "workloads",
    "autoscaling": "autoscaling",
    "batch": "jobs",
    "coordination": "cluster",
    "core": "configuration services storage workloads cluster",
    "discovery": "services",
    "flowcontrol": "cluster",
    "networking": "networking",
    "node": "cluster",
    "policy": "autoscaling",
    "rbac": "access",
    "resource": "devices",
    "scheduling": "cluster",
    "storage": "storage",
}


def validate_builtin_object(
    kind: BuiltinKind, data: Map, found: list[Problem], features: Features
) -> list[Problem]:
    """Return the problems of an object's data, with those `found` in reading it."""
    rules, metadata = _rules_of(kind)
    problems = [*found, *under(metadata(data.get("metadata", {})), "metadata"), *rules.check(data)]
    return list(_enforced(problems, rules, data, features)) if problems else problems


@cache
def _rules_of(kind: BuiltinKind) -> tuple[KindRules, Check]:
    group = kind.definition.partition(".")[0]
    tables = (import_module(f"{__name__}.kinds.{name}").KINDS for name in _MODULES.get(group, "").split())
    rules = next((each[kind.definition] for each in tables if kind.definition in each), None)
    rules = rules or KindRules(name=PATH_SEGMENT, standard_finalizers=False)
    return rules, object_metadata(rules.name, namespaced=kind.namespaced, standard=rules.standard_finalizers)


def _enforced(problems: list[Problem], rules: KindRules, data: Map, features: Features) -> Iterator[Problem]:
    ignored = [("status",), *rules.ignored(data, features.minor)]
    for problem in problems:
        fails_to_decode = problem.code in (UNKNOWN_FIELD, WRONG_TYPE) or problem.aspect == "encoding"
        is_ignored = any(
            is_dropped(path, features.enabled) or any(path[: len(part)] == part for part in ignored)
            for path in (problem.path, *problem.related)
        )
        if problem.code in (UNKNOWN_FIELD, DUPLICATE) and is_read_loosely(problem.path):
            continue
        if not _applies(problem, features) or (is_ignored and not fails_to_decode):
            continue
        if (gate := problem.lifted_by_gate) in features.assumed_off:
            help = problem.help or f"if it is on, say so under featureGates: {{{gate}: true}}"
            problem = problem.assuming(f"unless the feature gate {gate} is on")._replace(help=help)
        yield problem


def _applies(problem: Problem, features: Features) -> bool:
    has_gate = not problem.needs_gate or problem.needs_gate in features.enabled
    return features.minor in problem.minors and has_gate and problem.lifted_by_gate not in features.enabled
