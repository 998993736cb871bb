"""Time `krm build` on every kustomization below some folders, beside kustomize and another krm.

Most real kustomizations are small, so the median mostly measures start-up.
"""

import argparse
import shutil
import statistics
from collections.abc import Sequence
from pathlib import Path

from measuring import KRM, Failed, compile_sources, find_kustomizations, in_turn, row, run_once, table


def small_builds(folders: Sequence[Path], rounds: int, baseline: Path | None = None) -> None:
    """Print each tool's median. A folder that any tool refuses, or that needs the network, is left out."""
    tools: dict[str, str | Path] = {"krm": KRM}
    if baseline:
        tools["the baseline"] = baseline
    if shutil.which("kustomize"):
        tools["kustomize"] = "kustomize"
    by_folder = []
    for folder in folders:
        try:
            run_once([KRM, "build", "--no-remote-bases", folder], None)
            by_folder.append(in_turn([[tool, "build", folder] for tool in tools.values()], rounds))
        except Failed:
            continue
    if not by_folder:
        raise Failed("no folder builds")
    table(f"Median of {len(by_folder)} folders", "Time", "CPU time", "krm's time over it", "krm is faster on")
    ours = [measures[0].seconds for measures in by_folder]
    for name, measures in zip(tools, zip(*by_folder, strict=True), strict=True):
        seconds = statistics.median(each.seconds for each in measures)
        cpu_seconds = statistics.median(each.cpu_seconds for each in measures)
        faster = statistics.mean(mine < each.seconds for mine, each in zip(ours, measures, strict=True))
        against = (
            ("", "") if name == "krm" else (f"{statistics.median(ours) / seconds:.2f}x", f"{faster:.0%}")
        )
        row(name, f"{1000 * seconds:.0f} ms", f"{1000 * cpu_seconds:.0f} ms", *against)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--baseline", type=Path, metavar="KRM", help="the command of another release")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth folder")
    options = parser.parse_args()
    compile_sources()
    small_builds(find_kustomizations(options.folders)[:: options.every], options.rounds, options.baseline)
