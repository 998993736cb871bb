"""The flags, the exit status and the output of `krm build` and `krm plan`."""

import os
import re
import signal
import subprocess
import sys

import pytest

from tests.support.manifests import layer, manifest, under
from tests.support.peers import ROOT, require

OBJECTS = manifest("Pod", "Web", metadata="namespace: a") + manifest("Pod", "db") + manifest("Namespace", "a")
COMMAND = [sys.executable, "-m", "krm", "build"]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_every_flag_of_kustomize_is_taken(project, krm):
    listing = subprocess.run([require("kustomize"), "build", "--help"], capture_output=True, text=True).stdout
    flags = re.findall(r"^ +(?:-\w, )?(--[a-z-]+)( string\w*)?", listing, re.MULTILINE)
    values = {
        "--load-restrictor": "LoadRestrictionsNone",
        "--mount": "type=tmpfs,dst=/x",
        "--output": "out.yaml",
    }
    arguments = [
        f"{flag}={values.get(flag, 'x') if takes else 'true'}" for flag, takes in flags if flag != "--help"
    ]
    root = project(layer(OBJECTS))
    assert len(arguments) > 10 and krm("build", *arguments).returncode == 0
    assert (root / "out.yaml").read_text() == krm("build").stdout


@pytest.mark.parametrize(
    "flag", ["--reorder=none", "--enable-managedby-label", "--enable-managedby-label=false"]
)
def test_older_flags(project, same_as_kustomize, flag):
    project(layer(OBJECTS))
    assert same_as_kustomize(flag).stdout


@pytest.mark.parametrize("fields", ["", "namespace: one"])
def test_output_to_a_folder(project, krm, fields):
    root = project(layer(OBJECTS, fields))
    for name in ("ours", "theirs"):
        (root / name).mkdir()
    subprocess.run([require("kustomize"), "build", "-o", "theirs"], cwd=root, check=True)
    assert krm("build", "-o", "ours").stdout == ""
    assert contents(root / "ours") == contents(root / "theirs")


def test_a_short_flag_with_an_equals_sign(project, krm):
    root = project(layer(OBJECTS))
    krm("build", "-o=all.yaml")
    assert (root / "all.yaml").read_text() == krm("build").stdout


def test_a_file_is_replaced_whole_or_not_at_all(project, krm):
    root = project(layer(OBJECTS + manifest("Pod", "z", "x: .inf")) | {"out/all.yaml": "old"})
    (root / "out/all.yaml").chmod(0o600)
    for target in ("out/all.yaml", "out"):
        assert krm("build", "-o", target).returncode == 1
        assert contents(root / "out") == {"all.yaml": "old"}
    project(layer(OBJECTS))
    krm("build", "-o", "out/all.yaml")
    assert contents(root / "out") == {"all.yaml": krm("build").stdout}
    assert (root / "out/all.yaml").stat().st_mode & 0o777 == 0o600


def test_a_name_cannot_lead_out_of_the_output_folder(project, krm):
    root = project(layer(manifest("Pod", "a/../../x")) | {"out/keep": ""})
    assert "error[output-failed]" in krm("build", "-o", "out").stderr
    assert contents(root / "out") == {"keep": ""}


def test_bad_usage_exits_with_2(krm):
    assert [
        krm(*arguments).returncode for arguments in (["build", "--nope"], ["build", "a", "b"], ["nope"])
    ] == [2] * 3


def test_a_closed_pipe_ends_quietly(project):
    root = project(layer(manifest("Pod", "a", f"x: {'y' * 1_000_000}")))
    with subprocess.Popen(COMMAND, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_a_closed_stderr_does_not_stop_the_output(project, krm):
    project(layer(OBJECTS, "images: [{name: unused}]"))
    assert krm("build", preexec_fn=lambda: os.close(2)).stdout == krm("build").stdout != ""


def test_an_interrupt_ends_quietly(project):
    root = project(layer(manifest("Pod", "a", f"x: {'y' * 1_000_000}")))
    with subprocess.Popen(COMMAND, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)  # it now waits for the pipe to drain
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.wait()) == (b"", 130)


def test_a_plain_build_imports_nothing_heavy(krm):
    done = krm("build", "examples/hello", cwd=ROOT, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "krm.orchestrator.plan.planner" in imported
    assert not imported & {
        "click",
        "re2",
        "jsonpatch",
        "subprocess",
        "dataclasses",
        "docker",
        "krm.gitops.flux",
    }


def test_plan_lists_the_chain_with_its_lines_and_no_secret(project, krm):
    base = layer(OBJECTS, "secretGenerator: [{name: s, literals: [password=hunter2]}]")
    patch = "patches: [{patch: '{kind: Secret, metadata: {name: s}, stringData: {a: hunter2}}'}]"
    project(under("base", base) | {"kustomization.yaml": f"resources: [base]\nnamePrefix: p-\n{patch}"})
    assert [" ".join(line.split()) for line in krm("plan").stdout.splitlines()] == [
        "layer .",
        "layer base",
        "load r.yaml (3 resources) # base/kustomization.yaml:1",
        "secret-generator name=s # base/kustomization.yaml:2",
        "patch # kustomization.yaml:3",
        "name-affix prefix=p- # kustomization.yaml:2",
        "at the end",
        "name-hash # kustomization.yaml:1",
        "name-reference # kustomization.yaml:1",
        "sort sortOptions={order: legacy} # kustomization.yaml:1",
    ]
