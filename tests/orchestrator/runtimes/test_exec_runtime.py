"""`--runtime exec` gives what `inprocess` gives: the same bytes, and the same diagnostics."""

import json
import os
import pty
import select
import subprocess
import sys

import pytest

import krm_functions
from krm.sdk.common.package_configs import KptConfig
from tests.orchestrator.runtimes.projects import EVERY_BUILTIN, POD
from tests.support.peers import ROOT, shared

_CASES = ROOT.parent / "shared" / "corpus" / "cases.json"
CASES = json.loads(_CASES.read_text()) if _CASES.exists() else {"upstream": []}


@pytest.fixture
def same_in_processes(krm):
    def compare(*arguments, **options):
        want = krm("build", "--verbose", *arguments, **options)
        got = krm("build", "--verbose", "--runtime=exec", *arguments, **options)
        assert (got.returncode, got.stdout, got.stderr) == (want.returncode, want.stdout, want.stderr)
        return got

    return compare


@pytest.mark.parametrize("case", [case for case in CASES if case.startswith("upstream")])
def test_the_corpus(case, same_in_processes):
    same_in_processes("--compat", *CASES[case], case, cwd=shared("corpus"))


def test_every_builtin(same_in_processes):
    done = same_in_processes(EVERY_BUILTIN)
    assert (done.returncode, "kustomization.yaml:26:5: warning[image-unmatched]" in done.stderr) == (0, True)


def test_the_sample_does_use_every_builtin(krm, same_as_kustomize):
    assert same_as_kustomize(EVERY_BUILTIN).returncode == 0
    functions = map(krm_functions.load, krm_functions.NAMES)
    builtins = {each.name for each in functions if each.pure and not issubclass(each.config, KptConfig)}
    validators = ("validate", "kubeconform", "check-")
    builtins = {name for name in builtins if "flux" not in name and not name.startswith(validators)}
    assert builtins - set(krm("plan", EVERY_BUILTIN).stdout.split()) == set()


def test_an_error_names_the_line_in_the_users_file(project, same_in_processes):
    patch = "- {op: test, path: /kind, value: Pod}\n- {op: remove, path: /absent}\n"
    kustomization = "resources: [pod.yaml]\npatches: [{path: patch.yaml, target: {kind: Pod}}]\n"
    project({"kustomization.yaml": kustomization, "pod.yaml": POD, "patch.yaml": patch})
    done = same_in_processes()
    assert (done.returncode, done.stderr.startswith("patch.yaml:2:")) == (1, True)


def test_scope_from_a_crd_reaches_the_function(project, same_in_processes):
    crd = """
        apiVersion: apiextensions.k8s.io/v1
        kind: CustomResourceDefinition
        metadata: {name: zones.example.com}
        spec: {group: example.com, names: {kind: Zone}, scope: Cluster}
    """
    zone = "apiVersion: example.com/v1\nkind: Zone\nmetadata:\n  name: east\n"
    project(
        {
            "kustomization.yaml": "resources: [zone.yaml]\nnamespace: prod\n",
            "zone.yaml": zone,
            "crd.yaml": crd,
        }
    )
    assert same_in_processes("--crds=crd.yaml").stdout == zone


def test_python_files_in_the_working_directory_are_not_imported(project):
    files = {"kustomization.yaml": "resources: [pod.yaml]", "pod.yaml": POD, "json.py": "raise SystemExit(9)"}
    command = [sys.executable, "-P", "-m", "krm", "build", "--runtime=exec"]
    assert subprocess.run(command, cwd=project(files), stdout=subprocess.DEVNULL).returncode == 0


def test_a_terminal_is_shown_progress(project):
    folder = project({"kustomization.yaml": "resources: [pod.yaml]\nnamespace: prod\n", "pod.yaml": POD})
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "krm", "build", "--runtime=exec"]
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
    shown = b""
    while select.select([screen], [], [], 0.2)[0]:
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"[1/4] namespace" in shown
    assert shown.endswith(b"[4/4] sort\r\x1b[K")


def test_a_build_in_process_imports_no_runtime(project):
    folder = project({"kustomization.yaml": "resources: [pod.yaml]\n", "pod.yaml": POD})
    command = [sys.executable, "-X", "importtime", "-m", "krm", "build"]
    imported = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    assert "krm.orchestrator.run.running" in imported
    assert "krm.orchestrator.run.runtimes" not in imported
