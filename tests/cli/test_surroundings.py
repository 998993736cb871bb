"""A full disk, a closed stream or a deleted working directory is a diagnostic, for every command."""

import os
import subprocess
import sys

import pytest

from tests.review.repositories import manifest

KRM = [sys.executable, "-m", "krm"]
CONFIG_MAP = manifest("ConfigMap", "c", data={"k": "x" * 100_000})
FILES = {
    "a/kustomization.yaml": "resources: [c.yaml]",
    "a/c.yaml": CONFIG_MAP,
    "b/kustomization.yaml": "{resources: [../a], namespace: b}",
}
COMMANDS = [
    "build a",
    "plan a",
    "check",
    "diff a b",
    "explain a ConfigMap/c",
    "fn namespace namespace=b",
    "fn namespace --help",
    "catalog",
    "--help",
    "--version",
]
needs_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")


def in_shell(script, command, cwd, **variables):
    """Run a shell script in which "$@" is the command."""
    arguments = ["sh", "-c", script, "sh", *KRM, *command.split()]
    done = subprocess.run(
        arguments, cwd=cwd, input=CONFIG_MAP, capture_output=True, text=True, env=os.environ | variables
    )
    assert "Traceback" not in done.stderr
    return done


@needs_full_device
@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk(project, command):
    done = in_shell('"$@" >/dev/full', command, project(FILES))
    assert done.returncode == (2 if command.startswith("diff") else 1)
    assert done.stderr == "error[output-failed]: cannot write the output: No space left on device\n"


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["build a", "fn namespace namespace=b"])
def test_a_disk_that_takes_only_a_part(project, command, unbuffered):
    script = 'ulimit -f 8; "$@" >out.yaml'
    done = in_shell(script, command, project(FILES), PYTHONUNBUFFERED=unbuffered, PYTHONDONTWRITEBYTECODE="1")
    assert done.returncode == 1
    assert "error[output-failed]" in done.stderr


def test_a_closed_stdout_fails_and_a_closed_stderr_does_not(project):
    root = project(FILES)
    assert "error[output-failed]" in in_shell('"$@" >&-', "build a", root).stderr
    assert in_shell('"$@" 2>&-', "build a", root).returncode == 0


@needs_full_device
def test_a_warning_that_cannot_be_written_fails_the_command(project):
    root = project(FILES | {"b/kustomization.yaml": "{resources: [../a], images: [{name: x, newTag: y}]}"})
    done = in_shell('"$@" 2>/dev/full', "build b", root)
    assert (done.returncode, done.stdout) == (1, "")


@pytest.mark.parametrize("command", ["build", "check", "diff --base HEAD", "fn namespace namespace=b"])
def test_a_deleted_working_directory(tmp_path, command):
    done = in_shell('mkdir gone && cd gone && rmdir ../gone && "$@"', command, tmp_path)
    assert done.returncode == (2 if command.startswith("diff") else 1)
    assert "error[path-missing]: the working directory no longer exists" in done.stderr


def test_a_pipe_that_does_not_block_gets_everything(project):
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    with subprocess.Popen([*KRM, "build", "a"], cwd=project(FILES), stdout=writer) as process:
        os.close(writer)
        with open(reader, "rb", buffering=0) as stream:
            output = b"".join(iter(lambda: stream.read(512), b""))
    assert (process.returncode, output.count(b"x" * 100_000)) == (0, 1)


def test_an_output_path_that_ends_in_a_slash_is_a_folder(project, krm):
    root = project(FILES | {"file": "kept"})
    assert krm("build", "a", "-o", "out/deep/").returncode == 0
    assert os.listdir(root / "out/deep") == ["v1_configmap_c.yaml"]
    assert "error[output-failed]" in krm("build", "a", "-o", "file/").stderr
    assert (root / "file").read_text() == "kept"
