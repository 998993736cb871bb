"""Build every kustomization below some folders with krm and with kustomize, and list those that differ.

The two agree if they print the same bytes, or if both refuse. Exits with 1 if any folder differs.
"""

import argparse
import difflib
import os
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import KRM, find_kustomizations

_DIFF_LINES = 30


def difference(folder: Path, flags: list[str]) -> list[str]:
    """Return lines that say how krm departs from kustomize on this folder, or none if they agree."""
    theirs, ours = (
        subprocess.run([*tool, *flags, folder], capture_output=True, stdin=subprocess.DEVNULL)
        for tool in (["kustomize", "build"], [KRM, "build", "--compat"])
    )
    if (ours.returncode, ours.stdout) == (min(theirs.returncode, 1), theirs.stdout) and not _crashed(ours):
        return []
    if ours.returncode:
        return [f"krm exits with {ours.returncode}", *_lines(ours.stderr)[-3:]]
    if theirs.returncode:
        return ["only kustomize refuses it", *_lines(theirs.stderr)[-3:]]
    diff = difflib.unified_diff(_lines(theirs.stdout), _lines(ours.stdout), "kustomize", "krm", lineterm="")
    return ["the outputs differ", *list(diff)[:_DIFF_LINES]]


def _crashed(run: subprocess.CompletedProcess[bytes]) -> bool:
    return b"Traceback (most recent call last)" in run.stderr


def _lines(output: bytes) -> list[str]:
    return output.decode(errors="replace").rstrip("\n").split("\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--flags", default="", help="for both tools, as in --flags=--enable-helm")
    parser.add_argument(
        "--verbose", action="store_true", help="show diffs and messages; they may hold Secrets"
    )
    options = parser.parse_args()
    if not shutil.which("kustomize"):
        parser.error("needs kustomize on PATH")
    if not (folders := find_kustomizations(options.folders)):
        parser.error("found no kustomization")
    agreeing = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        answers = pool.map(lambda folder: difference(folder, shlex.split(options.flags)), folders)
        for folder, lines in zip(folders, answers, strict=True):
            agreeing += not lines
            if lines:
                print(f"{folder}: " + "\n    ".join(lines if options.verbose else lines[:1]), flush=True)
    print(f"{agreeing} of {len(folders)} agree")
    return 0 if agreeing == len(folders) else 1


if __name__ == "__main__":
    raise SystemExit(main())
