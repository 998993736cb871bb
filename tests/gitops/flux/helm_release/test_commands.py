"""What `flux build`, `check`, `diff`, `explain` and `list` show of HelmReleases."""

import base64
import json
import signal

import pytest

from tests.gitops.flux.helm_release.releases import cluster_files, from_repository, helm_release
from tests.gitops.flux.repositories import flux_object, manifest, secret
from tests.support.charts import archive_of, below, chart_files, publish
from tests.support.loopback import serving
from tests.support.peers import require

LABELS = "  labels:\n    helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}\n"
DEPLOYMENT = f"""\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{{{ .Release.Name }}}}
{LABELS}spec:
  replicas: {{{{ .Values.replicas }}}}
  selector: {{matchLabels: {{app: a}}}}
  template:
    metadata:
      labels: {{app: a}}
      annotations: {{roll: {{{{ randAlphaNum 5 | quote }}}} }}
    spec:
      containers:
      - name: app
        image: shop:{{{{ .Chart.Version }}}}
        args: {{{{ toJson .Values.args }}}}
"""
ACCOUNT = f"apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {{{{ .Release.Name }}}}\n{LABELS}"
SYNC = flux_object("flux-system", path="./cluster")


def shop(version="1.0.0", **templates):
    more = {"values.yaml": "replicas: 1\nargs: []\n"}
    return chart_files(version=version, more=more, app=DEPLOYMENT, account=ACCOUNT, **templates)


def repository(objects, chart=None):
    return cluster_files(objects, chart or shop()) | {"cluster/flux-system/gotk-sync.yaml": SYNC}


@pytest.fixture(autouse=True)
def _helm():
    require("helm")


@pytest.fixture
def diff(project, krm):
    def run(old, new, *flags):
        project(below("old", old) | below("new", new))
        return krm("diff", "old/cluster", "new/cluster", *flags)

    return run


@pytest.fixture
def url(tmp_path):
    old = shop(old=manifest("v1", "ConfigMap", "dropped"))
    publish(tmp_path / "site", {"1.0.0": archive_of(old), "2.0.0": archive_of(shop("2.0.0"))})
    with serving(tmp_path / "site") as server:
        yield server.url


def test_a_new_version_shows_objects_and_images_and_renders_no_other_release(diff, url, helm_runs):
    other = helm_release("other")
    sides = (repository(from_repository(url, version=each) + other) for each in ("1.0.0", "2.0.0"))
    text = diff(*sides, "--enable-helm").stdout
    assert "shop:1.0.0 -> shop:2.0.0" in text
    assert "# HelmRelease apps/web\n- deleted ConfigMap apps/dropped" in text
    (folded,) = (line for line in text.splitlines() if "helm.sh/chart" in line)
    assert "2 objects" in folded and "echo-1.0.0 -> echo-2.0.0" in folded
    assert helm_runs() == ["web"] * 4  # each side as written, and with stand-ins


def test_a_chart_that_cannot_be_fetched_is_no_deletion(diff, url):
    sides = (repository(from_repository(url, version=each)) for each in ("1.0.0", "3.0.0"))
    done = diff(*sides, "--enable-helm", "--fail-on-delete")
    assert (done.returncode, done.stderr.count("warning[")) == (3, 1)
    assert (
        "? HelmRelease apps/web: its chart is not available" in done.stdout and "- deleted" not in done.stdout
    )


def test_random_values_are_no_noise(diff, monkeypatch):
    monkeypatch.setenv("KRM_CACHE_MIB", "0")
    text = diff(*(repository(helm_release(values={"replicas": n})) for n in (2, 3)), "--enable-helm").stdout
    assert {line[1:].strip() for line in map(str.strip, text.splitlines()) if line[:1] in ("+", "-")} == {
        "replicas: 2",
        "replicas: 3",
    }


def test_a_change_to_a_template_in_git_is_seen(diff):
    new = shop(more_objects=manifest("v1", "ConfigMap", "fresh"))
    sides = repository(helm_release()), repository(helm_release(), new)
    assert "= not applied: ConfigMap apps/fresh (" in diff(*sides, "--enable-helm").stdout
    assert "? HelmRelease apps/web: add --enable-helm" in diff(*sides).stdout


@pytest.mark.parametrize("field", ["releaseName", "targetNamespace", "storageNamespace"])
def test_a_new_identity_is_a_danger(field, diff):
    text = diff(repository(helm_release()), repository(helm_release(**{field: "new"}))).stdout
    assert "! changed HelmRelease apps/web: a new" in text and "uninstalls the release" in text


def test_values_from_a_secret_are_masked_in_every_command(diff, krm):
    data = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data:
  plain: {{ .Values.word }}
  encoded: {{ printf "user:%s" .Values.word | b64enc }}
  number: {{ .Values.chat | quote }}
"""

    def side(word, chat):
        values = secret("own", "apps", **{"values.yaml": f"{{word: {word}, chat: {chat}, kind: ConfigMap}}"})
        release = helm_release(valuesFrom=[{"kind": "Secret", "name": "own"}])
        return repository(values + release, shop(data=data))

    changes = diff(side("gardening", 123456789), side("seashore", 987654321), "--enable-helm").stdout
    assert "changed ConfigMap apps/settings" in changes
    explained = krm("explain", "new/cluster", "ConfigMap/settings", "data", "--enable-helm").stdout
    built = krm("flux", "build", "new/cluster", "-r", "--enable-helm").stdout
    (printed,) = (each for each in built.split("---\n") if "name: settings" in each)
    for text in (changes, explained, printed):
        assert text.count("<secret") >= 3
        hidden = ("gardening", "seashore", base64.b64encode(b"user:seashore").decode(), "8765432", "2345678")
        assert [each for each in hidden if each in text] == []


def test_explain_names_the_template_and_the_value(project, krm):
    root = project(repository(helm_release(values={"replicas": 7})))
    line = (root / "app/objects.yaml").read_text().splitlines().index('   "replicas": 7') + 1
    text = krm("explain", "cluster", "Deployment/web", "spec.replicas", "--enable-helm").stdout
    assert "charts/echo/templates/app.yaml:8" in text and f"replicas at app/objects.yaml:{line}" in text
    assert "add --enable-helm" in krm("explain", "cluster", "Deployment/web").stderr


def test_check_and_list_count_and_validate_a_charts_objects(project, krm):
    project(repository(helm_release(values={"replicas": "many"})))
    assert "1 not expanded" in (done := krm("check", ".")).stdout + done.stderr
    assert "spec.replicas" in (done := krm("check", ".", "--enable-helm")).stdout + done.stderr
    listed = krm("list", ".", "--enable-helm").stdout
    assert "HelmRelease apps/web: 2 objects" in listed and "shop:1.0.0" in listed


def test_a_folder_for_a_chart_counts_as_used_without_the_flag(project, krm):
    project(repository(from_repository("https://charts.example")))
    done = krm("check", ".", "--local-sources", "https://charts.example=charts")
    assert "config-unused" not in done.stdout + done.stderr


def test_a_unit_that_the_values_declare_is_compared(diff):
    unit = json.loads(flux_object("inner").removeprefix("---"))
    files = repository(helm_release(values={"extra": unit}), chart_files(extra="{{ toJson .Values.extra }}"))
    sides = (files | {"inner/a.yaml": manifest("v1", "ConfigMap", name, "apps")} for name in ("old", "new"))
    assert "- deleted ConfigMap apps/old" in diff(*sides, "--enable-helm").stdout


def test_the_crds_of_a_chart_validate_the_clusters_objects(project, krm):
    schema = {"type": "object", "properties": {"size": {"type": "integer"}}}
    spec = {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Bell", "plural": "bells"}}
    spec["versions"] = [
        {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    ]
    crd = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "bells.example.com", spec=spec)
    bell = manifest("example.com/v1", "Bell", "door", "apps", size="large")
    project(repository(helm_release() + bell, chart_files(more={"crds/bell.yaml": crd})))
    done = krm("check", ".", "--enable-helm", "--strict")
    assert done.returncode == 1 and "size" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"chartRef": {"kind": "OCIRepository", "name": "gone"}}, "flux-reference-missing"),
        ({"valuesFrom": [{"kind": "ConfigMap", "name": "gone"}]}, "flux-reference-missing"),
        ({"valuesFrom": [{"kind": "Secret", "name": "gone"}]}, "helm-values-unseen"),
    ],
)
def test_an_object_that_several_releases_lack_is_one_warning(fields, code, project, krm):
    project(repository(helm_release("a", **fields) + helm_release("b", **fields)))
    found = json.loads(krm("check", "--enable-helm", "--format", "json").stdout)["findings"]
    assert [each["code"] for each in found] == [code]
    assert krm("flux", "build", "cluster", "-r", "--enable-helm").stderr.count("warning[") == 1


def test_a_chart_that_git_lacks_is_seen_without_the_flag(project, krm):
    root = project(
        repository(helm_release("a", path="./charts/ecoh") + helm_release("b", path="./sub/chart"))
    )
    (root / "sub").mkdir()  # as git leaves a submodule that is not checked out
    found = json.loads(krm("check", "--format", "json").stdout)["findings"]
    assert [(each["code"], each["help"]) for each in found] == [
        ("helm-release-refused", 'did you mean "charts/echo"?')
    ]


def test_a_signal_removes_the_copy_of_a_chart(project, krm, tmp_path_factory, monkeypatch):
    scratch, programs = tmp_path_factory.mktemp("scratch"), tmp_path_factory.mktemp("programs")
    (programs / "helm").write_text(
        f'#!/bin/sh\n[ "$1" = template ] && kill $PPID\nexec {require("helm")} "$@"\n'
    )
    (programs / "helm").chmod(0o755)
    project(repository(helm_release()))
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setenv("PATH", str(programs), prepend=":")
    assert krm("flux", "build", "cluster", "-r", "--enable-helm").returncode == -signal.SIGTERM
    assert list(scratch.iterdir()) == []
