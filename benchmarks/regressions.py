"""Time each workload with this krm and with another release, in turn, and show which became slower.

Exits with 1 if any takes over 5% more CPU time than with the other release.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

from measuring import KRM, compile_sources, in_turn, row, table
from workloads import DIRECTIONS, fleet, write_resource_list

_TOLERANCE = 1.05


def regressions(scratch: Path, baseline: Path, large: Path | None, rounds: int) -> bool:
    """Print a row for each workload, and return whether all are within the tolerance."""
    work: dict[str, tuple[list, Path | None]] = {}
    for name, (write, size) in {"apps in a fleet": (fleet, 300), **DIRECTIONS}.items():
        work[f"{size} {name}"] = write(scratch / write.__name__, size), None
    large = large or scratch / "fleet"
    work[f"`krm build` of `{large.name}`"] = ["build", large], None
    built = subprocess.run([KRM, "build", large], capture_output=True, text=True, check=True).stdout
    resource_list = write_resource_list(scratch / "resource-list.yaml", built)
    work[f"`krm fn labels` on `{large.name}`"] = ["fn", "labels", "team=shop"], resource_list
    work["`krm check` on 600 kustomizations"] = ["check", scratch / "fleet/apps"], None

    table("Work", "CPU time", "The baseline's", "Ratio")
    ratios = []
    for name, (arguments, stdin) in work.items():
        ours, theirs = in_turn([[KRM, *arguments], [baseline, *arguments]], rounds, stdin)
        ratios.append(ours.cpu_seconds / theirs.cpu_seconds)
        row(name, f"{ours.cpu_seconds:.3g} s", f"{theirs.cpu_seconds:.3g} s", f"{ratios[-1]:.2f}x")
    return max(ratios) <= _TOLERANCE


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path, metavar="KRM", help="the command of another release")
    parser.add_argument("--large", type=Path, metavar="FOLDER", help="one large kustomization")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    compile_sources()
    with tempfile.TemporaryDirectory() as folder:
        is_within_tolerance = regressions(Path(folder), options.baseline, options.large, options.rounds)
    raise SystemExit(0 if is_within_tolerance else 1)
