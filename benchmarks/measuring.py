"""Time whole processes, in turn, and check that they print the same."""

import hashlib
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path]
# A command that takes this long is steady enough to be run once.
_SLOW_SECONDS = 30


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    digest: str


def run_once(command: Command, stdin: Path | None) -> Measure:
    with open(stdin or os.devnull, "rb") as source, tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdin=source, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise SystemExit(f"failed: {' '.join(map(str, command))}")
        output.seek(0)
        return Measure(seconds, usage.ru_maxrss / 1024, hashlib.file_digest(output, "sha256").hexdigest())


def in_turn(commands: Sequence[Command], rounds: int, stdin: Path | None = None) -> list[Measure]:
    """The median time and peak memory of each command. Taking turns spreads the machine's noise evenly."""
    runs: list[list[Measure]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, earlier in zip(commands, runs, strict=True):
            if not earlier or earlier[0].seconds < _SLOW_SECONDS:
                earlier.append(run_once(command, stdin))
    return [
        Measure(statistics.median(m.seconds for m in each), max(m.megabytes for m in each), each[0].digest)
        for each in runs
    ]
