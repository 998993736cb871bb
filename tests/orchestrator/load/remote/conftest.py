"""Repositories and files, served on loopback."""

import os
import subprocess

import pytest

from tests.support.loopback import serving
from tests.support.peers import require


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves the folder `site`. Afterwards no clone may be left."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(tmp_path / "site") as running:
        yield running
    assert [name for name in os.listdir(scratch) if name.startswith("krm")] == []


@pytest.fixture
def git():
    program = require("git")

    def run(folder, *arguments):
        command = [program, "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()

    return run


@pytest.fixture
def commit(server, project, git):
    """Commit files to a repository that the server has, and give its folder."""

    def write(files, name="org/repo"):
        folder = project({f"site/{name}/{path}": text for path, text in files.items()}) / "site" / name
        git(folder, "init", "--initial-branch=main")
        git(folder, "add", ".")
        git(folder, "commit", "--allow-empty", "--message=change")
        return folder

    return write


@pytest.fixture
def uses(project):
    """Write the top kustomization, with these resources."""

    def write(*entries, more=""):
        project({"kustomization.yaml": "resources:\n" + "".join(f"- '{each}'\n" for each in entries) + more})

    return write
