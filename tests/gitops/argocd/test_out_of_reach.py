"""What krm cannot see is no fault of the repository, and a change that may reach it is no silent pass."""

import json
import socket

import pytest

from tests.gitops.argocd.repositories import (
    URL,
    application,
    application_set,
    codes,
    commit,
    manifest,
    render,
    settings,
    write,
)
from tests.support.peers import require

CONFIG = manifest("ConfigMap", "a")
REMOTE = "https://git.invalid/other/base?ref=v1"
FUNCTION = {"annotations": {"config.kubernetes.io/function": "exec: {path: ksops}"}}
SHARED = {"shared/kustomization.yaml": {"resources": ["a.yaml"]}, "shared/a.yaml": CONFIG}
SELECTED = [{"clusters": {"selector": {"matchLabels": {"a": "b"}}, "values": {"addon": "dns"}}}]
CHART = {"apiVersion": "v2", "name": "a", "version": "1.0.0"}


def findings(krm, *flags):
    report = json.loads(krm("check", "--format", "json", *flags).stdout)
    return [(each["severity"], each["code"]) for each in report["findings"]]


@pytest.mark.parametrize(
    ("kustomization", "code"),
    [
        ({"resources": [REMOTE]}, "remote-disabled"),
        ({"helmCharts": [{"name": "a"}]}, "helm-disabled"),
        ({"generators": ["generator.yaml"]}, "function-disabled"),
    ],
)
def test_one_warning_for_all_builds_that_may_not_go_on(krm, tmp_path, kustomization, code):
    for folder in "ab":
        generator = manifest("ksops", "a", "viaduct.ai/v1", FUNCTION)
        commit(
            tmp_path, {f"{folder}/kustomization.yaml": kustomization, f"{folder}/generator.yaml": generator}
        )
    assert findings(krm, "--no-remote-bases") == [("warning", code)]
    assert findings(krm, "--no-remote-bases", "-v").count(("info", code)) == 2
    for command in (["build", "a"], ["diff", "a", "b"]):
        done = krm(*command, "--no-remote-bases")
        assert done.returncode and f"error[{code}]" in done.stderr


def test_a_server_that_does_not_answer_is_no_fault_but_a_missing_repository_is(krm, tmp_path):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        files = {"a/kustomization.yaml": {"resources": [f"{url}/org/base.git"]}}
        commit(tmp_path, files | {"app.yaml": application("a", "a")})
        assert findings(krm) == [("warning", "remote-failed")]
        write(tmp_path, {"a/kustomization.yaml": {"resources": [f"file://{tmp_path}/gone.git"]}})
        assert findings(krm) == [("error", "remote-failed")]
        require("helm")
        write(tmp_path, {"a/kustomization.yaml": {"helmCharts": [{"name": "a", "repo": url}]}})
        assert findings(krm, "--enable-helm") == [("warning", "helm-failed")]


def test_a_build_that_stops_does_not_show_that_a_component_matches_nothing(krm, tmp_path):
    files = {
        "part/kustomization.yaml": {"kind": "Component", "images": [{"name": "remote", "newTag": "2"}]},
        "a/kustomization.yaml": {"resources": [REMOTE], "components": ["../part"]},
        "b/kustomization.yaml": {"resources": ["../shared"], "components": ["../part"]},
    }
    commit(tmp_path, files | SHARED)
    assert findings(krm, "--no-remote-bases") == [("warning", "remote-disabled")]


@pytest.mark.parametrize(("name", "fails"), [("openshift-gitops", False), ("own", True)])
def test_openshifts_own_instance_may_have_build_options_that_git_lacks(tmp_path, name, fails):
    spec = {"resourceTrackingMethod": "annotation"}
    instance = manifest("ArgoCD", name, "argoproj.io/v1beta1", {"namespace": "argocd"}, spec=spec)
    commit(tmp_path, {"a/kustomization.yaml": {"helmCharts": [{"name": "a"}]}})
    assert render(tmp_path, application("a", "a"), instance).has_failed == fails
    assert render(write(tmp_path, {"argocd.yaml": instance}), application("a", "a")).has_failed == fails


def test_build_options_count_for_a_kustomization_whose_application_is_unknown(krm, tmp_path):
    commit(tmp_path, {"a/kustomization.yaml": {"resources": ["../a.yaml"]}, "a.yaml": CONFIG})
    assert findings(krm) == [("error", "path-forbidden")]
    write(
        tmp_path, {"cm.yaml": settings({"kustomize.buildOptions": "--load-restrictor LoadRestrictionsNone"})}
    )
    assert findings(krm) == []
    assert krm("build", "a").returncode == 1


def with_values(*entries):
    sources = [{"repoURL": "charts.invalid", "chart": "a", "helm": {"valueFiles": entries}}]
    return {"spec": {"sources": [*sources, {"repoURL": "{{metadata.annotations.url}}", "ref": "values"}]}}


UNSEEN = {
    "remote base": {
        "app.yaml": application("a", "a"),
        "a/kustomization.yaml": {"resources": [REMOTE, "../shared"]},
    },
    "plain": {"a/kustomization.yaml": {"resources": [REMOTE, "../shared"]}},
    "dependency": {
        "app.yaml": application("a", "a"),
        "a/Chart.yaml": CHART | {"dependencies": [{"name": "b", "repository": "file://../shared"}]},
    },
    "chart of applications": {
        "app.yaml": application("a", "a"),
        "a/Chart.yaml": CHART,
        "a/templates/a.yaml": "kind: Application\n{{ . }}",
    },
    "import": {"app.yaml": application("a", "a"), "a/a.jsonnet": "importstr '../shared/dns/a.yaml'"},
    "library": {
        "app.yaml": application("a", "a", directory={"jsonnet": {"libs": ["shared"]}}),
        "a/a.jsonnet": "{}",
    },
    "plugin": {"app.yaml": application("a", "a", plugin={}), "a/helmfile.yaml": {"bases": ["../shared"]}},
    "path": {"set.yaml": application_set(SELECTED, path="{{metadata.labels.a}}/{{values.addon}}")},
    "values": {
        "set.yaml": application_set(
            SELECTED, source=with_values("$values/{{base}}/shared/{{values.addon}}/{{name}}.yaml")
        )
    },
}


@pytest.mark.parametrize("files", UNSEEN.values(), ids=UNSEEN)
def test_diff_names_what_a_change_may_reach_unseen(krm, tmp_path, files):
    seen = {"seen/kustomization.yaml": {"resources": ["a.yaml"]}, "seen/a.yaml": CONFIG}
    commit(tmp_path, files | seen | {"shared/dns/a.yaml": CONFIG, "README.md": "a"})
    write(tmp_path, {"README.md": "b"})
    assert krm("diff", "--base", "HEAD", "--no-remote-bases").returncode == 0
    write(tmp_path, {"shared/dns/a.yaml": manifest("ConfigMap", "b")})
    done = krm("diff", "--base", "HEAD", "--no-remote-bases")
    assert (done.returncode, "Not compared" in done.stdout) == (1, True), done.stdout + done.stderr


def test_diff_leaves_out_a_set_whose_values_name_another_folder(krm, tmp_path):
    commit(tmp_path, UNSEEN["path"] | {"shared/dns/a.yaml": CONFIG, "shared/other/a.yaml": CONFIG})
    write(tmp_path, {"shared/other/a.yaml": manifest("ConfigMap", "b")})
    done = krm("diff", "--base", "HEAD")
    assert done.stdout.startswith("shared/other (built alone): ")
    assert "0 unreviewed" in done.stdout


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"path": "shared/{{name}}"}, []),
        ({"path": "shaerd/{{name}}"}, ["path-missing"]),
        ({"path": "shaerd", "source": {"targetRevision": "{{branch}}"}}, []),
        ({"path": "shaerd", "source": {"url": f"{URL}-other"}}, []),
        ({"path": "shaerd", "templatePatch": "spec: {source: {path: shared}}"}, []),
        ({"path": "shared", "name": "{{ .name | lower }}-{{ now }}", "goTemplate": True}, []),
        ({"path": "shared", "name": "{{ .name }", "goTemplate": True}, ["template-invalid"]),
    ],
)
def test_a_template_is_judged_without_its_parameters(tmp_path, fields, expected):
    unit = render(commit(tmp_path, SHARED), application_set(SELECTED, **fields))
    assert (codes(unit.results), unit.has_failed) == (["argocd-clusters-unknown", *expected], False)


@pytest.mark.parametrize("helm", [{"values": "a: [b"}, {"valueFiles": ["broken.yaml"]}])
def test_values_are_read_without_the_chart(tmp_path, helm):
    commit(tmp_path, {"a/Chart.yaml": CHART, "a/broken.yaml": "a: [b"})
    assert codes(render(tmp_path, application("a", "a", helm=helm)).results) == ["yaml-syntax"]


def test_a_version_that_argocd_does_not_serve(tmp_path):
    unit = render(commit(tmp_path, SHARED), application("a", "shared") | {"apiVersion": "argoproj.io/v1"})
    assert codes(unit.results) == ["invalid-api"]


PATCH = {"source": {"path": "gone"}, "destination": {"namespace": "a"}}


@pytest.mark.parametrize(
    "written",
    [
        application("${{ values.name }}", "gone"),
        application("a", "envs/${ENV}"),
        application("a", "shared", targetRevision="<branch>"),
        application("a") | {"spec": PATCH},
    ],
)
def test_a_template_or_a_patch_is_a_fault_only_if_something_deploys_it(krm, tmp_path, written):
    commit(tmp_path, SHARED | {"apps/a.yaml": written})
    assert findings(krm) == []
    assert ("info", "argocd-fragment") in findings(krm, "-v")
    write(tmp_path, {"root.yaml": application("root", "apps")})
    assert findings(krm)
