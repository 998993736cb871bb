"""`krm check` on kustomizations."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.review.check.samples import DEPLOYMENT
from tests.review.repositories import manifest
from tests.support.peers import shared

UNMATCHED = "resources: [web.yaml]\nimages:\n- {name: nope, newTag: '2'}\n"


def findings(done):
    return [
        (each["code"], each.get("file"), each.get("line")) for each in json.loads(done.stdout)["findings"]
    ]


def overlays(count):
    return {
        f"env{n:02}/kustomization.yaml": f"{{resources: [../base], namePrefix: e{n}-}}" for n in range(count)
    }


def test_a_sound_tree_passes(project, krm):
    project({"base/kustomization.yaml": "resources: [web.yaml]", "base/web.yaml": DEPLOYMENT, **overlays(2)})
    done = krm("check", "--strict")
    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        "Checked 3 kustomizations: 0 errors, 0 warnings\n",
        "",
    )


def test_it_carries_on_after_failures(project, krm):
    project(
        {
            "a/kustomization.yaml": "resources: [gone.yaml]",
            "b/kustomization.yaml": "resources: [",
            "c/kustomization.yaml": UNMATCHED,
            "c/web.yaml": DEPLOYMENT,
            "d/kustomization.yaml": "resources: [twice.yaml]",
            "d/twice.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {k: a, k: b}}",
        }
    )
    done = krm("check", ".", "missing", "--format", "json")
    codes = [code for code, *_ in findings(done)]
    assert codes == ["path-missing", "path-missing", "yaml-syntax", "image-unmatched", "key-repeated"]
    assert done.returncode == 1


def test_a_shared_problem_is_reported_once_with_its_builds(project, krm):
    project({"base/kustomization.yaml": UNMATCHED, "base/web.yaml": DEPLOYMENT, **overlays(30)})
    done = krm("check", "--strict", "--format", "json")
    assert findings(done) == [("image-unmatched", "base/kustomization.yaml", 3)]
    assert json.loads(done.stdout)["findings"][0]["builds"] == [f"env{n:02}" for n in range(30)]
    assert "in: env00, env01, env02 and 27 more" in krm("check", "--strict").stdout


def test_a_problem_is_one_whatever_the_overlays_call_the_resource(project, krm):
    project(
        {
            "base/kustomization.yaml": "resources: [map.yaml]",
            "base/map.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {d: 2024-01-02}}",
            **overlays(3),
        }
    )
    assert [file for _, file, _ in findings(krm("check", "--format", "json"))] == ["base/map.yaml"]


def test_warnings_fail_only_when_strict_and_not_silenced(project, krm):
    project({"kustomization.yaml": UNMATCHED, "web.yaml": DEPLOYMENT})
    flags = [], ["--strict"], ["--strict", "--silence", "image-unmatched"]
    assert [krm("check", *each).returncode for each in flags] == [0, 1, 0]


def test_a_component_is_not_built_alone(project, krm):
    project({"c/kustomization.yaml": "{kind: Component, replicas: [{name: web, count: 2}]}"})
    project({"kustomization.yaml": "{resources: [web.yaml], components: [c]}", "web.yaml": DEPLOYMENT})
    assert krm("check").stdout == "Checked 1 kustomization: 0 errors, 0 warnings\n"


def test_a_components_entry_must_match_for_one_user_at_least(project, krm):
    project({"c/kustomization.yaml": "kind: Component\nimages:\n- {name: app, newTag: '2'}"})
    for name, image in (("a", "other"), ("b", "app")):
        project({f"{name}/kustomization.yaml": "{resources: [web.yaml], components: [../c]}"})
        project({f"{name}/web.yaml": DEPLOYMENT.replace("app:1", image)})
    assert findings(krm("check", "--format", "json")) == []
    assert findings(krm("check", "a", "--format", "json")) == []
    project({"b/web.yaml": DEPLOYMENT.replace("app:1", "other")})
    assert findings(krm("check", "--format", "json")) == [("image-unmatched", "c/kustomization.yaml", 3)]


def test_a_fragment_is_judged_by_its_users(project, krm):
    project(
        {
            "base/kustomization.yaml": """
                resources: [web.yaml]
                vars:
                - name: SPACE
                  objref: {apiVersion: apps/v1, kind: Deployment, name: web}
                  fieldref: {fieldPath: metadata.namespace}
            """,
            "base/web.yaml": DEPLOYMENT.replace("one", "$(SPACE)"),
            "env/kustomization.yaml": "{resources: [../base], namespace: shop}",
        }
    )
    assert findings(krm("check", "--format", "json")) == []
    assert "info[field-path]" in krm("check", "-v").stdout
    assert findings(krm("check", "base", "--format", "json")) == []


def test_a_manifest_that_nothing_includes_is_reported(project, krm):
    project({"kustomization.yaml": "resources: [web.yaml]", "web.yaml": DEPLOYMENT})
    project({"forgotten.yaml": "# a comment\n" + manifest("Service", "web")})
    assert findings(krm("check", "--format", "json")) == [("manifest-orphaned", "forgotten.yaml", 2)]


@pytest.mark.parametrize(
    ("entry", "text"),
    [
        ("patches: [{path: other.yaml}]", DEPLOYMENT),
        ("configMapGenerator: [{name: a, files: [key=other.yaml]}]", DEPLOYMENT),
        (
            f"transformers: [{manifest('PatchTransformer', 'a', 'builtin', path='other.yaml').strip()!r}]",
            DEPLOYMENT,
        ),
        ("typo: true\npatches: [{path: ./other.yaml}]", DEPLOYMENT),
        ("patches: [{path: other.yaml}", DEPLOYMENT),
        ("#- other.yaml", DEPLOYMENT),
        ("", "replicaCount: 2"),
        ("", "{{ if .Values.on }}"),
        ("", manifest("Config", "a", "skaffold/v4beta1")),
        ("", DEPLOYMENT.replace("name: web", "name: b\n  annotations: {krm/silence: manifest-orphaned}")),
        ("", manifest("Application", "a", "argoproj.io/v1alpha1", spec={"source": {"path": "app"}})),
    ],
)
def test_what_is_no_orphan(project, krm, entry, text):
    project({"app/kustomization.yaml": f"resources: [web.yaml]\n{entry}", "app/web.yaml": DEPLOYMENT})
    project({"app/other.yaml": text, "elsewhere/plain.yaml": DEPLOYMENT})
    assert "manifest-orphaned" not in krm("check").stdout


@pytest.mark.parametrize(
    ("entries", "file", "is_orphan"),
    [
        ("[web/a.yaml]", "web/b.yaml", True),
        ("[web/a.yaml]", "cache/b.yaml", True),
        ("[web/a.yaml, cache/b.yaml]", "cache/b.yaml", False),
        ("[web/a.yaml]\n# - cache/b.yaml", "cache/b.yaml", False),
        ("[web/a.yaml]\n# - ./cache", "cache/b.yaml", False),
        ("[web/a.yaml]", "patches/b.yaml", False),
        ("[web/a.yaml]", "cache/deeper/b.yaml", False),
        ("[]", "web/b.yaml", False),
    ],
)
def test_an_orphan_in_a_subfolder(project, krm, entries, file, is_orphan):
    project({"app/kustomization.yaml": f"resources: {entries}", "app/web/a.yaml": DEPLOYMENT})
    project({f"app/{file}": manifest("ConfigMap", "b")})
    assert ("manifest-orphaned" in krm("check").stdout) == is_orphan


@pytest.mark.parametrize("entry", ["configs", "configs/decrypt.yaml"])
def test_a_file_that_a_third_party_function_reads_is_no_orphan(project, krm, entry):
    project({"kustomization.yaml": f"generators: [{entry}]", "secret.yaml": manifest("Secret", "s")})
    project({"configs/kustomization.yaml": "resources: [decrypt.yaml]"})
    project({"configs/decrypt.yaml": manifest("Decrypt", "a", "example.com/v1", files=["./secret.yaml"])})
    assert "manifest-orphaned" not in krm("check").stdout


def test_real_repositories_have_no_errors_and_no_orphans(krm):
    report = json.loads(krm("check", "--format", "json", cwd=shared("corpus/real")).stdout)
    assert report["summary"]["errors"] == 0
    assert "manifest-orphaned" not in [finding["code"] for finding in report["findings"]]


def test_an_empty_folder_is_not_a_silent_success(krm):
    assert "warning[check-nothing]" in krm("check").stdout


def test_sarif(project, krm):
    project({"my app/kustomization.yaml": UNMATCHED, "my app/web.yaml": DEPLOYMENT})
    (run,) = json.loads(krm("check", "--format", "sarif").stdout)["runs"]
    (result,) = run["results"]
    assert (result["ruleId"], result["level"]) == (run["tool"]["driver"]["rules"][0]["id"], "warning")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20app/kustomization.yaml"},
        "region": {"startLine": 3, "startColumn": 3},
    }


def test_text_cannot_become_a_workflow_command(project, krm):
    project({"a,b:c/kustomization.yaml": 'resources: ["5%\\n::stop-commands::x"]'})
    annotation, summary = krm("check", "--format", "github").stdout.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb%3Ac/kustomization.yaml,line=1,col=13,title=path-missing::"
    )
    assert '"5%25\\n::stop-commands::x"' in annotation
    assert summary == "Checked 1 kustomization: 1 error, 0 warnings"


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_and_progress(project, no_color):
    root = project({"kustomization.yaml": UNMATCHED, "web.yaml": DEPLOYMENT})
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run(
        [sys.executable, "-m", "krm", "check"], cwd=root, stdout=theirs, stderr=theirs, env=environment
    )
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert b"] 1/1" in shown
    assert (b"\x1b[33mwarning" in shown) == (not no_color)


def test_ctrl_c_ends_every_process_quietly(project):
    config = manifest("Slow", "slow", "example.com/v1").replace(
        '"name"', '"annotations": {"config.kubernetes.io/function": "exec: {path: ../slow.sh}"}, "name"'
    )
    root = project({"slow.sh": "#!/bin/sh\necho > ../started\nexec sleep 60\n"})
    for number in range(8):
        project({f"{number}/kustomization.yaml": "generators: [slow.yaml]", f"{number}/slow.yaml": config})
    (root / "slow.sh").chmod(0o755)
    os.mkfifo(root / "started")
    command = [sys.executable, "-m", "krm", "check", "--enable-alpha-plugins", "--enable-exec"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=root, start_new_session=True, **pipes) as process:
        (root / "started").read_text()
        os.killpg(process.pid, signal.SIGINT)
        assert b"".join(process.communicate(timeout=30)).strip() == b""
    assert process.returncode == 130


def test_a_stale_reference_is_one_problem_whatever_overlays_call_its_target(project, krm):
    release = manifest(
        "Release", "r", "example.com/v1", spec={"from": {"kind": "ConfigMap", "name": "values"}}
    )
    base = "resources: [release.yaml]\nconfigMapGenerator: [{name: values, literals: [a=b]}]"
    project({"base/kustomization.yaml": base, "base/release.yaml": release, **overlays(3)})
    assert findings(krm("check", "--format", "json")) == [("reference-stale", "base/release.yaml", 1)]


def test_a_warning_from_before_a_rename_is_not_repeated_as_a_note(project, krm):
    patch = "{kind: Deployment, apiVersion: apps/v1, metadata: {name: web, labels: {a: null}}}"
    base = f"resources: [web.yaml]\npatches:\n- target: {{kind: Deployment}}\n  patch: '{patch}'"
    project({"base/kustomization.yaml": base, "base/web.yaml": DEPLOYMENT, **overlays(2)})
    assert findings(krm("check", "-v", "--format", "json")) == [
        ("patch-null-string", "base/kustomization.yaml", 4)
    ]


def test_a_kustomization_that_lists_itself_is_still_built(project, krm):
    project({"app/kustomization.yaml": "resources: [kustomization.yaml]"})
    done = krm("check")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (
        1,
        "Checked 1 kustomization: 1 error, 0 warnings",
    )


def test_every_sarif_result_has_a_location(project, krm):
    project({"app/kustomization.yaml": "resources: []", "app/kustomization.yml": "resources: []"})
    (run,) = json.loads(krm("check", "--format", "sarif", "app", "absent").stdout)["runs"]
    locations = [result["locations"][0]["physicalLocation"] for result in run["results"]]
    assert locations == [{"artifactLocation": {"uri": uri}} for uri in ("app", ".")]
    assert run["columnKind"] == "unicodeCodePoints"


def test_a_url_path_does_not_excuse_an_orphan(project, krm):
    route = manifest("Route", "web", "route.openshift.io/v1", spec={"path": "/"})
    project({"kustomization.yaml": "resources: []", "route.yaml": route})
    assert findings(krm("check", "--format", "json")) == [("manifest-orphaned", "route.yaml", 1)]
