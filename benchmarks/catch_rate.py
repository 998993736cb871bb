"""Count the API server's refusals that krm catches, beside those that a JSON Schema validator catches.

Needs the Python package kubernetes-validate. Run it from the repository root, with a folder of verdicts:

    python -m benchmarks.catch_rate ../shared/verdicts
"""

import argparse
from pathlib import Path

from kubernetes_validate import utils as peer

from benchmarks.measuring import row, table
from krm.apiserver.kubernetes.releases import BASE_RELEASE, builtin_kinds
from tests.apiserver.verdicts import Case, Comparison, compare, compare_with_catalog, read_verdicts, score


def judged_by_peer(case: Case) -> Comparison:
    try:
        peer.validate(case.object, BASE_RELEASE, strict=True)
    except peer.ValidationError as error:
        return Comparison(case, [error])
    return Comparison(case, [])


def is_builtin(case: Case) -> bool:
    return f"{case.object['apiVersion']}/{case.object['kind']}" in builtin_kinds(BASE_RELEASE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--catalog", action="append", default=[], help="also validate by this catalog alone")
    arguments = parser.parse_args()
    cases, crds = read_verdicts(arguments.folder)
    builtin, custom = list(filter(is_builtin, cases)), [case for case in cases if not is_builtin(case)]
    table("Kinds", "Validator", "Refusals caught", "False alarms")
    for kinds, name, comparisons in (
        ("Built-in", "krm", compare(builtin, crds, BASE_RELEASE)),
        ("Built-in", "kubernetes-validate", list(map(judged_by_peer, builtin))),
        ("Custom", "krm", compare(custom, crds, BASE_RELEASE)),
        *(("Custom", each, compare_with_catalog(custom, each)) for each in arguments.catalog),
    ):
        caught, refused, false_alarms, accepted, *_ = score(comparisons)
        rate = f"{caught:,} of {refused:,} ({caught / refused:.1%})"
        row(kinds, name, rate, f"{false_alarms:,} in {accepted:,}")


if __name__ == "__main__":
    main()
