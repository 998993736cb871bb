"""Fixtures for every test: write a small project, run `krm` on it, and compare with kustomize."""

import signal
import subprocess
import sys
import textwrap

import pytest
from hypothesis import settings

from krm.model.masking.notes import separate_notes
from tests.support.peers import require

pytest_plugins = [
    "tests.support.api_server",
    "tests.support.argocd",
    "tests.support.charts",
    "tests.support.docker_engine",
]
# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_secrets():
    """A value that one test kept in a Secret must not be masked in the next."""
    with separate_notes():
        yield


@pytest.fixture
def project(tmp_path):
    """Write {path: text or bytes} below a temporary folder, and return that. Text is dedented."""

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return tmp_path

    return write


def dedent(text):
    return textwrap.dedent(text).removeprefix("\n")


@pytest.fixture
def krm(tmp_path):
    """Run the command, by default in the temporary folder. No run may end in a traceback."""

    def run(*arguments, cwd=tmp_path, **options):
        command = [sys.executable, "-m", "krm", *map(str, arguments)]
        done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=300, **options)
        assert "Traceback (most recent call last)" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture
def same_as_kustomize(krm, tmp_path):
    """Assert that both tools print the same bytes, or both refuse. Returns our run."""

    def compare(*arguments, cwd=tmp_path, **options):
        command = [require("kustomize"), "build", *map(str, arguments)]
        want = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", **options)
        got = krm("build", "--compat", *arguments, cwd=cwd, **options)
        assert (got.returncode, got.stdout) == (min(want.returncode, 1), want.stdout), (
            got.stderr + want.stderr
        )
        return got

    return compare
