"""Run the editing commands in this process, in the temporary folder."""

import shlex
import subprocess
from contextlib import chdir
from typing import NamedTuple

import pytest

from tests.support.commands import run_command
from tests.support.peers import require


class Done(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def run(tmp_path, capsys):
    """Run a command line of krm, written as for a shell."""

    def run(line, cwd=tmp_path):
        with chdir(cwd):
            status = run_command(shlex.split(line))
        return Done(status, *capsys.readouterr())

    return run


@pytest.fixture
def kustomize(tmp_path):
    """Run a command line of kustomize, written as for a shell."""

    def run(line, cwd=tmp_path):
        command = [require("kustomize"), *shlex.split(line)]
        done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
        return Done(done.returncode, done.stdout, done.stderr)

    return run
