"""Measure krm beside kustomize, and print the tables of docs/performance.md.

Needs kustomize on PATH. It writes its own inputs, and takes real ones with --corpus and --large.
"""

import argparse
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import KRM, ROOT, Measure, compile_sources, find_kustomizations, in_turn, row, table
from small_builds import small_builds
from workloads import DIRECTIONS, fleet, write_resource_list

TINY = ROOT / "examples/hello/overlays/prod"


def time_of(measure: Measure) -> str:
    return f"{measure.seconds:.3g} s"


def both_tools(folder: str | Path, rounds: int) -> tuple[Measure, Measure]:
    ours, theirs = in_turn([[KRM, "build", folder], ["kustomize", "build", folder]], rounds)
    if ours.digest != theirs.digest:
        raise SystemExit(f"the outputs differ on {folder}")
    return ours, theirs


def compare(name: str, folder: Path, rounds: int) -> tuple[Measure, Measure]:
    ours, theirs = both_tools(folder, rounds)
    memory = (f"{each.megabytes:.0f} MB" for each in (ours, theirs))
    row(name, time_of(ours), time_of(theirs), f"{theirs.seconds / ours.seconds:.1f}x", *memory)
    return ours, theirs


def side_by_side(
    scratch: Path, large: Path | None, sizes: list[int], rounds: int
) -> dict[int, tuple[Measure, Measure]]:
    table("Work", "krm", "kustomize", "Speed-up", "krm memory", "kustomize memory")
    compare("`examples/hello`", TINY, 3 * rounds)
    if large:
        compare(f"`{large.name}`", large, 2 * rounds)
    measures = {}
    for apps in sizes:
        fleet(scratch / f"fleet{apps}", apps)
        measures[apps] = compare(f"{apps:,} apps, {7 * apps:,} resources", scratch / f"fleet{apps}", rounds)
    return measures


def growth(scratch: Path, rounds: int) -> None:
    table("What grows", "Size", "Time", "Time at 10x the size", "Ratio")
    for name, (write, size) in {"apps in a fleet": (fleet, 300), **DIRECTIONS}.items():
        command, *arguments = write(scratch / f"{write.__name__}-sample", size // 10)
        if command == "build":  # at the measured sizes, kustomize would take many minutes
            both_tools(arguments[0], 1)
        commands = [[KRM, *write(scratch / f"{write.__name__}{n}", n)] for n in (size, 10 * size)]
        small, large = in_turn(commands, rounds)
        row(name, size, time_of(small), time_of(large), f"{large.seconds / small.seconds:.1f}x")


def against_yardsticks(scratch: Path, large: Path, rounds: int) -> None:
    table("Work", "Time", "Yardstick", "Its time", "Ratio")

    def measure(
        name: str, command: list, yardstick: str, other: list, rounds: int, stdin: Path | None = None
    ) -> None:
        ours, theirs = in_turn([command, other], rounds, stdin)
        row(name, time_of(ours), yardstick, time_of(theirs), f"{ours.seconds / theirs.seconds:.2g}x")

    python = [sys.executable, "-I", "-c", "pass"]
    measure("`examples/hello`", [KRM, "build", TINY], "`python -I -c pass`", python, 5 * rounds)
    measure("`examples/hello` with a flag", [KRM, "build", "--strict", TINY], "the same", python, 5 * rounds)

    built = subprocess.run([KRM, "build", large], capture_output=True, text=True, check=True).stdout
    resource_list = write_resource_list(scratch / "resource-list.yaml", built)
    labels, build = [KRM, "fn", "labels", "team=shop"], [KRM, "build", large]
    measure(
        f"`krm fn labels` on `{large.name}`", labels, "`krm build` of it", build, 2 * rounds, resource_list
    )

    fleet(scratch / "checked", 300)
    apps = scratch / "checked/apps"
    folders = f"find {shlex.quote(str(apps))} -mindepth 2 -type d -print0"
    xargs = ["sh", "-c", f"{folders} | xargs -0 -n1 -P{os.cpu_count()} kustomize build"]
    measure(
        "`krm check` on 600 kustomizations", [KRM, "check", apps], "kustomize with `xargs -P`", xargs, rounds
    )


def largest(scratch: Path, sizes: list[int]) -> dict[int, Measure]:
    table("Work", "krm", "krm memory")
    measures = {}
    for apps in sizes:
        (measures[apps],) = in_turn([[KRM, *fleet(scratch / f"fleet{apps}", apps)]], 1)
        row(
            f"{apps:,} apps, {7 * apps:,} resources",
            time_of(measures[apps]),
            f"{measures[apps].megabytes:.0f} MB",
        )
    return measures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help="one round, and no fleet that takes kustomize minutes"
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw time against size; needs matplotlib")
    parser.add_argument(
        "--corpus",
        type=Path,
        default=ROOT / "examples",
        metavar="FOLDER",
        help="kustomizations for the median of small builds",
    )
    parser.add_argument("--large", type=Path, metavar="FOLDER", help="one large kustomization")
    parser.add_argument("--baseline", type=Path, metavar="KRM", help="the command of another release")
    options = parser.parse_args()
    if not shutil.which("kustomize"):
        parser.error("needs kustomize on PATH")
    compile_sources()
    rounds = 1 if options.quick else 5
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        small_builds(find_kustomizations([options.corpus]), min(rounds, 3), options.baseline)
        both = side_by_side(
            scratch, options.large, [10, 30, 100] if options.quick else [10, 30, 100, 300, 1000], rounds
        )
        alone = largest(scratch, [1000] if options.quick else [3000, 10_000])
        growth(scratch, min(rounds, 3))
        against_yardsticks(scratch, options.large or scratch / "fleet100", rounds)
    if options.plot:
        from plotting import plot

        ours = {apps: pair[0] for apps, pair in both.items()} | alone
        plot(options.plot, {"krm": ours, "kustomize": {apps: pair[1] for apps, pair in both.items()}})


if __name__ == "__main__":
    main()
