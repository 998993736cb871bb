"""Charts give kustomize's bytes."""

import shutil
import subprocess

import pytest

from tests.support.loopback import serving
from tests.support.peers import ROOT, require

CHART = "helmCharts: [{name: echo, releaseName: r}]\n"
FILES = {
    "mine.yaml": "size: '1'\nlive: yes\nday: 2020-01-02\nmode: 012\ngone: null\nblank:\nl: [1]\n"
    "db: {host: mine}\n",
    "folded.yaml": "size: >-\n  big\nnote: >\n  a\n    b\n",
    "more.yaml": "size: huge\nlive: no\n",
    "aliased.yaml": "a: &a {x: 1}\nb: *a\nc: {<<: *a, z: 2}\nd: {<<: [*a]}\ne: [*a]\nsize: *a\n",
}
INLINE = "valuesInline: {size: 5, lit: yes, text: 'no', since: 2021-02-03, db: {port: null}, l: [2], f: 1.0}"


@pytest.fixture
def builds(same_as_kustomize):
    def compare(*arguments):
        done = same_as_kustomize("--enable-helm", *arguments)
        assert done.returncode == 0, done.stderr
        return done

    return compare


@pytest.mark.parametrize(
    "fields",
    [
        "",
        "nameTemplate: '{{ print \"made\" }}'",
        "releaseName: r, namespace: own, includeCRDs: true, skipTests: true, debug: true, devel: true",
        "skipHooks: true, kubeVersion: 1.25.3, apiVersions: [a/v1]",
        "valuesFile: mine.yaml, additionalValuesFiles: [more.yaml]",
        INLINE,
        "valuesFile: folded.yaml, valuesInline: {size: 5}",
        "valuesInline: {80: a, on: b, db: {443: c, off: d}}",
        *(
            f"valuesFile: mine.yaml, valuesMerge: {mode}, {INLINE}"
            for mode in ("override", "merge", "replace")
        ),
        "valuesFile: absent.yaml, valuesMerge: replace, valuesInline: {a: 1}",
    ],
)
def test_fields(fields, chart, project, builds):
    chart()
    project({**FILES, "kustomization.yaml": f"helmCharts: [{{name: echo, {fields}}}]"})
    said = builds().stderr
    loses_null = fields == INLINE or "valuesMerge: override" in fields
    assert "helm-values-dropped" in said if loses_null else said == ""


def test_aliases_that_the_merge_drops_are_reported(chart, project, builds):
    chart()
    entry = "{name: echo, valuesFile: aliased.yaml, valuesInline: {size: {w: 1}}}"
    project({**FILES, "kustomization.yaml": f"helmCharts: [{entry}]"})
    warnings = [line.split(" is set")[0] for line in builds().stderr.splitlines() if "warning" in line]
    assert warnings == [
        f"aliased.yaml:{line}:1: warning[helm-values-dropped]: {path}"
        for line, path in ((2, "b"), (3, "c.x"), (6, "size"))
    ]


@pytest.mark.parametrize("fields", ["", "kubeVersion: 1.25.3, apiVersions: [a/v1]"])
def test_flags_count_where_the_entry_is_silent(fields, chart, project, builds):
    chart()
    project({"kustomization.yaml": f"helmCharts: [{{name: echo, {fields}}}]"})
    flags = ["--helm-kube-version=1.30.0", "--helm-api-versions=b/v1,c/v1", "--helm-debug"]
    assert ("v1.30.0" in builds(*flags, "--helm-command", require("helm")).stdout) == (not fields)


def test_the_nearest_namespace_reaches_helm(chart, project, builds):
    chart("base/charts")
    chart("part/charts")
    layers = {
        ".": "namespace: top\nresources: [plain, own, deep]\ncomponents: [part]",
        "base": CHART,
        "plain": "namePrefix: plain-\nresources: [../base]",
        "own": "namespace: own\nnamePrefix: own-\nresources: [../base]",
        "deep": "namespace: deep\nnamePrefix: deep-\nresources: [../plain]",
        "part": "kind: Component\nhelmCharts: [{name: echo, releaseName: part}]",
    }
    project({f"{folder}/kustomization.yaml": text for folder, text in layers.items()})
    output = builds().stdout
    assert [output.count(f"namespace: {name}\n") for name in ("top", "own", "deep")] == [2, 1, 1]
    assert "helm-generated" not in output


@pytest.mark.parametrize(
    "change",
    [
        "configMapGenerator: [{name: r, behavior: merge, literals: [a=b]}]",
        "configMapGenerator: [{name: r, behavior: replace, literals: [a=b]}]",
        "patches: [{target: {name: r}, patch: '- {op: add, path: /metadata/annotations, value: {a: b}}'}]",
        "patches: [{patch: '{apiVersion: v1, kind: ConfigMap, metadata: {name: r, annotations: null}}'}]",
        "transformers: ['{apiVersion: builtin, kind: NamespaceTransformer, "
        "metadata: {name: a, namespace: b}}']",
        "buildMetadata: [originAnnotations, transformerAnnotations]",
    ],
)
def test_what_namespace_does_to_chart_output_after_a_change(change, chart, project, builds):
    chart("base/charts")
    project(
        {"base/kustomization.yaml": CHART, "kustomization.yaml": f"namespace: x\nresources: [base]\n{change}"}
    )
    builds()


@pytest.mark.parametrize(("version", "is_ignored"), [("0.1.0", False), ("0.2.0", True)])
def test_a_version_that_the_local_chart_lacks_is_reported(version, is_ignored, chart, project, builds):
    chart()
    project({"kustomization.yaml": f"helmCharts: [{{name: echo, version: {version}}}]"})
    assert ("charts/echo holds version 0.1.0" in builds().stderr) == is_ignored


@pytest.mark.parametrize(
    "template",
    [
        "# nothing but a comment",
        "kind: List\nitems: [{kind: Pod, metadata: {name: p, labels: &a {a: b}, annotations: *a}}]",
        "kind: Pod\nmetadata: {name: p, annotations: {config.kubernetes.io/local-config: 'true'}}",
    ],
)
def test_unusual_output(template, chart, project, builds):
    shutil.rmtree(chart() / "templates")
    project({"charts/echo/templates/only.yaml": template, "kustomization.yaml": CHART})
    builds()


def test_the_old_spelling(chart, project, builds):
    chart("vendor")
    entry = "chartName: echo, chartHome: vendor, values: mine.yaml, valuesLocal: {a: 1}, releaseNamespace: x"
    project({**FILES, "kustomization.yaml": f"helmChartInflationGenerator: [{{{entry}}}]"})
    assert "warning[field-ignored]: releaseNamespace is ignored" in builds().stderr


def test_the_plugin_kind(chart, project, builds, krm):
    chart("vendor")
    config = (
        "kind: HelmChartInflationGenerator\nmetadata: {name: g}\nname: echo\nchartHome: vendor\n" + INLINE
    )
    project(
        {
            "kustomization.yaml": "namespace: x\ngenerators: [g.yaml]",
            "g.yaml": f"apiVersion: builtin\n{config}",
        }
    )
    expected = builds().stdout
    project({"g.yaml": f"apiVersion: krm/v1\n{config}"})
    assert krm("build", "--enable-helm").stdout == expected
    assert krm("build", "--enable-helm", "--runtime=exec").stdout == expected
    assert "error[helm-disabled]" in krm("build").stderr


@pytest.mark.parametrize(
    ("fields", "version", "folder"),
    [
        ("version: 1.0.0", "1.0.0", "echo-1.0.0/echo"),
        ("", "1.1.0", "echo"),
        ("devel: true", "2.0.0-rc.1", "echo"),
    ],
)
def test_a_chart_is_pulled_once(fields, version, folder, chart, project, builds, krm, tmp_path):
    for each in ("1.0.0", "1.1.0", "2.0.0-rc.1"):
        subprocess.run(["helm", "package", chart("source", each), "-d", tmp_path / "site"], check=True)
    subprocess.run(["helm", "repo", "index", tmp_path / "site"], check=True)
    with serving(tmp_path / "site") as server:
        project({"kustomization.yaml": f"helmCharts: [{{name: echo, repo: '{server.url}', {fields}}}]"})
        pulled = krm("build", "--enable-helm").stdout
        assert f"chart: {version}\n" in pulled
        assert (tmp_path / "charts" / folder / "Chart.yaml").exists()
        shutil.rmtree(tmp_path / "charts")
        assert builds().stdout == pulled
    assert krm("build", "--enable-helm").stdout == pulled


def test_an_oci_registry_is_asked_for_the_chart(project, krm, tmp_path):
    require("helm")
    with serving(tmp_path) as server:
        repo = server.url.replace("http", "oci") + "/charts/"
        wrapper = project({"helm.sh": '#!/bin/sh\nexec helm "$@" --plain-http\n'}) / "helm.sh"
        wrapper.chmod(0o755)
        project({"kustomization.yaml": f"helmCharts: [{{name: echo, repo: '{repo}', version: 1.0.0}}]"})
        server.authorization = "never"
        done = krm("build", "--enable-helm", "--helm-command", wrapper)
    assert "error[helm-failed]: helm pull failed" in done.stderr
    assert "/charts/echo" in done.stderr


def test_a_reference_that_the_namespace_leaves_behind_is_reported(chart, project, builds):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec: {volumes: [{configMap: {name: env}}]}\n"
    (chart() / "templates/pod.yaml").write_text(pod)
    project({"kustomization.yaml": f"namespace: x\nconfigMapGenerator: [{{name: env}}]\n{CHART}"})
    assert builds().stderr.startswith("kustomization.yaml:3:14: warning[reference-stale]")


def test_the_example(builds):
    require("helm")
    done = builds(ROOT / "examples/helm-chart")
    assert (done.stdout.count("name: settings-"), done.stderr) == (2, "")
