"""What a chart's entry may not do, and what is said when helm fails."""

import os

import pytest

from krm.base.errors import InputError
from krm.orchestrator.load.loader import Loader
from krm.orchestrator.options import BuildOptions
from krm.orchestrator.plan.planner import plan_build
from krm.orchestrator.run.running import run_plan


@pytest.fixture
def refusal(chart, project, krm, tmp_path):
    """The message for a chart with these fields. No temporary file may be left."""
    chart("app/charts")

    def build(fields, *flags):
        project({"app/kustomization.yaml": f"helmCharts:\n- {{name: echo, {fields}}}\n", "tmp/keep": ""})
        done = krm(
            "build", "--enable-helm", "app", *flags, env=os.environ | {"TMPDIR": str(tmp_path / "tmp")}
        )
        assert (done.returncode, done.stdout, os.listdir(tmp_path / "tmp")) == (1, "", ["keep"])
        return done.stderr

    return build


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        *((f"{field}: --help", "field-value") for field in ("releaseName", "namespace", "version", "repo")),
        ("apiVersions: [--help]", "field-value"),
        ('releaseName: "a\\0"', "field-value"),
        ("valuesMerge: mix", "field-value"),
        ("valuesFile: ../outside.yaml", "path-forbidden"),
        ("additionalValuesFiles: [../outside.yaml]", "path-forbidden"),
        ("valuesInline: {db: 1}", "helm-values"),
        ("valuesFile: empty.yaml, valuesInline: {a: 1}", "helm-values"),
        ("releaseName: Not_Valid", "helm-failed"),
    ],
)
def test_bad_entries(fields, code, refusal, project):
    project({"outside.yaml": "a: 1", "app/empty.yaml": ""})
    message = refusal(fields)
    assert message.startswith("app/kustomization.yaml:2:")
    assert f"error[{code}]" in message


def test_helm_is_missing(refusal):
    assert "error[helm-missing]" in refusal("", "--helm-command=./absent")


def test_helm_must_be_enabled(project, same_as_kustomize):
    project({"kustomization.yaml": "helmCharts: [{name: echo}]"})
    assert "error[helm-disabled]" in same_as_kustomize().stderr


def test_a_missing_chart_needs_a_repo(project, krm):
    project({"kustomization.yaml": "helmCharts: [{name: echo}]"})
    assert "error[path-missing]: there is no chart in charts/echo" in krm("build", "--enable-helm").stderr


def test_a_config_cannot_choose_the_program(project, krm):
    config = (
        "{apiVersion: krm/v1, kind: HelmChartInflationGenerator, metadata: {name: g}, name: a, host: [sh]}"
    )
    project({"kustomization.yaml": f"generators: ['{config}']"})
    assert 'unknown field "host"' in krm("build", "--enable-helm").stderr


def test_values_stay_out_of_messages(refusal, project, krm):
    template = '{{ fail (printf "bad login %s %q %s" .Values.a .Values.b (b64enc .Values.a)) }}'
    project({"app/charts/echo/templates/fail.yaml": template, "app/more.yaml": "b: 'swo\"rdfish'"})
    message = refusal("valuesInline: {a: hunter2}, additionalValuesFiles: [more.yaml]", "--helm-debug")
    assert 'bad login <value> "<value>" <value>' in message
    assert "echo/templates/fail.yaml:1" in message
    assert "hunter2" not in message + krm("plan", "--enable-helm", "app").stdout


def test_ordinary_words_among_the_values_stay_in_messages(refusal, project):
    project({"app/charts/echo/templates/fail.yaml": '{{ fail "no controller main for admin" }}'})
    message = refusal("valuesInline: {controller: main, password: admin}")
    assert "no controller main for <value>" in message


def test_a_broken_values_file_is_blamed_with_its_line(refusal, project):
    project({"app/more.yaml": "a: 1\nb: c: d\n"})
    assert refusal("additionalValuesFiles: [more.yaml]").startswith("app/more.yaml:2:")


def test_output_that_is_no_resource(refusal, project):
    project({"app/charts/echo/templates/nameless.yaml": "apiVersion: v1\nkind: Secret\n"})
    assert 'error[resource-invalid]: in the output of the chart "echo"' in refusal("")


def test_the_restrictor_covers_the_charts_own_values(chart, project, same_as_kustomize):
    chart()
    project({"app/kustomization.yaml": "helmGlobals: {chartHome: ../charts}\nhelmCharts: [{name: echo}]"})
    assert "error[path-forbidden]" in same_as_kustomize("--enable-helm", "app").stderr
    assert same_as_kustomize("--enable-helm", "--load-restrictor=LoadRestrictionsNone", "app").returncode == 0


@pytest.mark.parametrize("settings", ["chartHome: ../charts", "configHome: /", "chartHome: linking"])
def test_a_confined_build_keeps_helm_inside(settings, chart, project):
    chart("app/charts")
    (chart("app/linking") / "templates/outside").symlink_to(chart())
    text = f"helmGlobals: {{{settings}}}\nhelmCharts: [{{name: echo, valuesFile: v.yaml}}]"
    app = str(project({"app/kustomization.yaml": text, "app/v.yaml": "{}"}).resolve() / "app")
    options = BuildOptions(enable_helm=True, root_only=False, confine_to=app)
    with pytest.raises(InputError, match="leads outside the source"), Loader(options) as loader:
        run_plan(plan_build(loader, loader.top_directory(app)), options)
