"""What the benchmarks share: find kustomizations, time whole processes in turn, and print tables."""

import compileall
import hashlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
KRM = Path(sys.executable).with_name("krm")
Command = Sequence[str | Path]
# A command that takes this long is steady enough to be run once.
_SLOW_SECONDS = 30


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    digest: str
    cpu_seconds: float


class Failed(SystemExit):
    """A command failed. Unless this is caught, the benchmark ends with its message."""


def compile_sources() -> None:
    """Write krm's bytecode, as any install does."""
    for package in ("krm", "functions"):
        compileall.compile_dir(ROOT / package, quiet=1)


def find_kustomizations(tops: Iterable[Path]) -> list[Path]:
    """Return every folder at or below these that has a kustomization."""
    names = {"kustomization.yaml", "kustomization.yml", "Kustomization"}
    return sorted({Path(folder) for top in tops for folder, _, files in os.walk(top) if names & set(files)})


def run_once(command: Command, stdin: Path | None, may_fail: bool = False) -> Measure:
    with open(stdin or os.devnull, "rb") as source, tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=source, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode and not may_fail:
            raise Failed(f"failed: {' '.join(map(str, command))}")
        output.seek(0)
        digest = hashlib.file_digest(output, "sha256").hexdigest()
        return Measure(seconds, usage.ru_maxrss / 1024, digest, usage.ru_utime + usage.ru_stime)


def in_turn(
    commands: Sequence[Command], rounds: int, stdin: Path | None = None, *, may_fail: bool = False
) -> list[Measure]:
    """Return each command's median time and peak memory. Taking turns spreads the machine's noise."""
    runs: list[list[Measure]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, earlier in zip(commands, runs, strict=True):
            if not earlier or earlier[0].seconds < _SLOW_SECONDS:
                earlier.append(run_once(command, stdin, may_fail))
    return [
        Measure(
            statistics.median(m.seconds for m in each),
            max(m.megabytes for m in each),
            each[0].digest,
            statistics.median(m.cpu_seconds for m in each),
        )
        for each in runs
    ]


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")
