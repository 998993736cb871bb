"""krm as a user installs it, into a new environment outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

import krm_functions
from tests.support.peers import ROOT, require, unavailable

HELLO = ROOT / "examples" / "hello"
PIP = (sys.executable, "-m", "pip", "--quiet")


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True, **options).stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A copy of the work tree, so that changes count before they are committed."""
    folder = tmp_path_factory.mktemp("install")
    if subprocess.run(
        [*PIP, "download", "--retries=0", "--no-deps", f"--dest={folder}", "hatchling"]
    ).returncode:
        unavailable("pip reaches no package index")
    return shutil.copytree(
        ROOT, folder / "krm", symlinks=True, ignore=shutil.ignore_patterns(".[!g]*", ".git", "__pycache__")
    )


def wheel(sources, folder):
    output_of(*PIP, "wheel", "--no-deps", f"--wheel-dir={folder}", sources)
    [built] = folder.glob("*.whl")
    return built


def git_url(sources, folder):
    git = [require("git"), "-C", sources, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
        output_of(*git, *arguments)
    return f"git+{sources.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_installed_command(package, sources, tmp_path, krm):
    programs = tmp_path / "venv" / "bin"
    output_of(sys.executable, "-m", "venv", programs.parent)
    output_of(programs / "pip", "install", "--quiet", package(sources, tmp_path))

    def run(*command):
        path = os.pathsep.join([str(programs), os.environ["PATH"]])
        return output_of(*command, cwd=tmp_path, env=os.environ | {"PATH": path, "PYTHONPATH": ""})

    want = krm("build", HELLO).stdout
    assert want
    assert run("krm", "build", HELLO) == run("krm", "build", "--runtime=exec", HELLO) == want
    for name in krm_functions.NAMES:
        assert run("krm-fn", name, "--help").startswith(f"# {name}\n")
    assert "No container uses the image" in run("krm", "help", "image-unmatched")
    assert run("krm", "catalog") == krm("catalog").stdout

    listing = "import importlib.metadata as m; print(*{file.parts[0] for file in m.files('krm')})"
    top_level = {name for name in run("python", "-c", listing).split() if name.isidentifier()}
    assert top_level == {"krm", "krm_functions"}
    assert run(require("kubectl"), "krm", "build", HELLO) == want
