"""How the values of a HelmRelease are composed, and what is said when they cannot be."""

import base64
import json

import pytest

from tests.gitops.flux.helm_release.releases import (
    cluster_files,
    from_oci_repository,
    from_repository,
    helm_release,
)
from tests.gitops.flux.repositories import config_map, manifest, secret, variables_from
from tests.review.check.samples import bootstrapped, documents, release, source
from tests.support.charts import ECHO, chart_files
from tests.support.peers import shared

CIPHER = "ENC[AES256_GCM,data:abc,iv:def,tag:ghi,type:%s]"
SCHEMA = {
    "additionalProperties": False,
    "properties": {
        "size": {"type": "integer"},
        "host": {"pattern": "^[a-z]+$"},
        "list": {"items": {"required": ["name"]}},
    },
}
STRICT = chart_files(more={"values.schema.json": json.dumps(SCHEMA)})


def entry(name, kind="ConfigMap", **fields):
    return {"kind": kind, "name": name, **fields}


def values_file(name, text, make=config_map):
    return make(name, "apps", **{"values.yaml": text})


def test_later_values_win_and_null_removes_a_default(expand):
    objects = values_file("a", "{m: {a: 1, b: 1}, l: [1, 2], on: yes}") + values_file(
        "b", "{m: {b: 2, c: 2}, l: [3]}", secret
    )
    objects += helm_release(
        valuesFrom=[entry("a"), entry("b", "Secret")], values={"m": {"c": 3}, "gone": None}
    )
    done = expand(objects, chart_files(more={"values.yaml": "gone: 1\nkept: 1\n"}))
    assert done.echoed()[1] == {"m": {"a": 1, "b": 2, "c": 3}, "l": [3], "true": True, "kept": 1}


@pytest.mark.parametrize(
    ("content", "fields", "inline", "expected"),
    [
        ("12", {"targetPath": r"a.b\.c[1]"}, {}, {"a": {"b.c": [None, 12]}}),
        ("'12'", {"targetPath": "a"}, {}, {"a": "12"}),
        ("x,b=y", {"targetPath": "a"}, {}, {"a": "x", "b": "y"}),
        ("x,b=y", {"targetPath": "a", "literal": True}, {}, {"a": "x,b=y"}),
        ("new", {"targetPath": "a"}, {"a": "inline"}, {"a": "inline"}),
        ("new", {"targetPath": "a.b"}, {"a": {"b": "inline"}}, {"a": {"b": "new"}}),
    ],
)
def test_target_path(content, fields, inline, expected, expand):
    objects = config_map("a", "apps", key=content) + helm_release(
        valuesFrom=[entry("a", valuesKey="key", **fields)], values=inline
    )
    assert expand(objects).echoed()[1] == expected


def test_vars_from_gives_what_only_the_cluster_has(expand, tmp_path):
    copy = manifest("v1", "Secret", "s", data={"values.yaml": base64.b64encode(b"a: 1").decode()})
    done = expand(
        helm_release(valuesFrom=[entry("s", "Secret")]),
        files={"copy.yaml": copy},
        vars_from=[str(tmp_path / "copy.yaml")],
    )
    assert (done.echoed()[1], done.codes) == ({"a": 1}, [])


def test_optional_forgives_a_missing_object_and_a_missing_key(expand):
    optional = [entry("none", optional=True), entry("a", valuesKey="other", optional=True)]
    done = expand(values_file("a", "a: 1") + helm_release(valuesFrom=optional))
    assert (done.echoed()[1], done.codes) == ({}, [])


def test_an_optional_secret_that_an_operator_makes_is_not_skipped(expand):
    maker = manifest("external-secrets.io/v1", "ExternalSecret", "s", "apps")
    done = expand(maker + helm_release(valuesFrom=[entry("s", "Secret", optional=True)]))
    assert (done.codes, done.releases["web"].unknown) == (["helm-values-unseen"], "its values cannot be seen")


@pytest.mark.parametrize(
    ("text", "fields", "said"),
    [
        ("a: 1", {"valuesKey": "values.yml"}, 'did you mean "values.yaml"'),
        ("[hunter2]", {}, "must be a map"),
        ("a: hunter2: b", {"optional": True}, "are not YAML"),
        ("hunter2,hunter3", {"targetPath": "a"}, "a comma starts another assignment"),
    ],
)
def test_values_that_the_controller_refuses(text, fields, said, expand):
    done = expand(values_file("a", text, secret) + helm_release(valuesFrom=[entry("a", "Secret", **fields)]))
    assert (len(done.errors), done.releases["web"].resources) == (1, None)
    assert said in done.text and "hunter" not in done.text


@pytest.mark.parametrize(
    "hidden",
    [
        "",
        values_file("s", CIPHER % "str", secret),
        values_file("s", f"enabled: {CIPHER % 'bool'}\nsops: {{}}", secret),
        values_file("s", json.dumps({"data": CIPHER % "str", "sops": {}}), secret),
    ],
)
def test_a_file_of_values_that_cannot_be_seen_stops_only_its_release(hidden, expand):
    done = expand(hidden + helm_release(valuesFrom=[entry("s", "Secret")]) + helm_release("other"))
    assert (done.codes, list(done.objects)) == (["helm-values-unseen"], ["ConfigMap/other"])
    assert done.releases["web"].unknown and not done.releases["web"].has_failed


def test_single_values_that_cannot_be_seen_become_placeholders(expand):
    hidden = values_file("s", f"db: {{password: '{CIPHER % 'str'}', port: 1}}\nsops: {{}}", secret)
    entries = [entry("s", "Secret"), entry("absent", "Secret", valuesKey="API_KEY", targetPath="key")]
    done = expand(hidden + helm_release(valuesFrom=entries))
    assert done.echoed()[1] == {
        "db": {"password": "placeholder-for-password", "port": 1},
        "key": "placeholder-for-api-key",
    }
    assert done.codes == ["helm-values-unseen"]


def test_a_placeholder_is_not_held_against_the_release(expand):
    release = helm_release(valuesFrom=[entry("absent", "Secret", targetPath="size")])
    done = expand(release, STRICT)
    assert (done.codes, done.releases["web"].is_complete) == (["helm-values-unseen"], True)
    done = expand(release, chart_files(echo="{{ if gt .Values.size 1.0 }}{{ end }}"))
    assert (done.errors, done.releases["web"].unknown) == ([], "some of its values are not known")


def test_a_variable_that_is_not_known_is_not_held_against_the_release(expand):
    parent = {"postBuild": variables_from("absent", "Secret") | {"substitute": {"A": "b"}}}
    assert expand(helm_release(values={"host": "${HOST}"}), STRICT, kustomization=parent).errors == []
    assert expand(helm_release(values={"size": "big"}), STRICT, kustomization=parent).errors == [
        "helm-values-refused"
    ]


@pytest.mark.parametrize(
    "template",
    [
        '{{ if not (.Capabilities.APIVersions.Has "example.com/v1") }}'
        '{{ fail "install example.com/v1" }}{{ end }}',
        '{{ required "no such Secret" (lookup "v1" "Secret" "a" "b").data }}',
    ],
)
def test_a_failure_for_want_of_the_cluster_is_a_warning(template, expand):
    done = expand(helm_release(), chart_files(a=template))
    assert (done.codes, done.errors, done.releases["web"].resources) == (["helm-failed"], [], None)


def test_any_other_failure_is_an_error(expand):
    done = expand(helm_release(), chart_files(a='{{ fail "give a host" }}'))
    assert done.errors == ["helm-failed"] and "echo/templates/a.yaml:1" in done.text


def test_what_the_schema_refuses_is_reported_at_its_line(expand, tmp_path):
    values = {"sise": 1, "host": "Hunter2", "list": [{"name": "a"}, {}]}
    done = expand(
        values_file("a", "size: big") + helm_release(valuesFrom=[entry("a")], values=values), STRICT
    )
    lines = (tmp_path / "app/objects.yaml").read_text().splitlines()
    assert [lines[each.at.position().line - 1].strip(" ,") for each in done.reported] == [
        '"sise": 1',
        '"host": "Hunter2"',
        "{}",
        '"values.yaml": "size: big"',
    ]
    assert 'did you mean "size"' in done.text and "Hunter2" not in done.text
    assert expand(helm_release(values=values, install={"disableSchemaValidation": True}), STRICT).errors == []


READS = "# {{ .Values.replicaCount }} {{ .Values.image.tag }} "
READS += "{{ with .Values.ingress }}{{ .enabled }} {{ .class }}{{ end }}\n"
DEFAULTS = "replicaCount: 1\nimage: {tag: a}\ningress: {enabled: false}\n"
DEFAULTS += "env: {NODE1: a}\nprobe: {port: 1}\n# ingres: {}\n"


@pytest.mark.parametrize(
    ("values", "meant"),
    [
        ({"replicacount": 2}, "replicaCount"),
        ({"replicas": 2}, "replicaCount"),
        ({"replicaCount": 1, "replicaCont": 2}, "replicaCount"),
        ({"image": {"tag": "a", "tags": ["b"]}}, None),
        ({"image": {"tga": "b"}}, "tag"),
        ({"ingress": {"enable": True}}, "enabled"),
        (
            {
                "ingress": {"class": "a"},
                "env": {"NODE2": "b"},
                "probe": {"ports": 1},
                "ingres": {},
                "other": 1,
            },
            None,
        ),
    ],
)
def test_near_misses(values, meant, expand):
    done = expand(helm_release(values=values), chart_files(echo=READS + ECHO, more={"values.yaml": DEFAULTS}))
    assert [(each.code, each.help) for each in done.reported] == [
        ("helm-values-unknown", f'did you mean "{meant}"?')
    ] * bool(meant)


WRAPPER = {
    "Chart.yaml": "{apiVersion: v2, name: echo, version: 1.0.0, dependencies: "
    "[{name: web, version: 1.0.0, condition: 'web.enabled,withWeb'}]}",
    "values.yaml": "job: {env: {}, cron: a}\nlabels: {a: b}\nweb: {replicas: 2}\n",
    "templates/echo.yaml": "# {{ .Values.job.cron }}{{ toJson .Values.job.env }}{{ toJson .Values.labels }}",
    "charts/web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}",
    "charts/web/values.yaml": "replicas: 1\n",
    "charts/web/templates/web.yaml": "# {{ .Values.replicas }} {{ .Values.undocumented }}",
}


@pytest.mark.parametrize(
    ("values", "own", "help"),
    [
        ({"env": {"A": "b"}}, "", "the chart has job.env; move it there"),
        ({"job": {"labels": {"a": "b"}}}, "", "the chart has labels; move it there"),
        ({"replicas": 3}, "", "the chart has web.replicas; move it there"),
        ({"web": {"colour": "red"}}, "", "remove it, or look up its name in the chart's values.yaml"),
        ({}, "web: {replicaz: 2}", 'did you mean "replicas"?'),
        ({}, "replicas: 2", "the chart has web.replicas; move it there"),
        ({"job.cron": "b"}, "", "a dot does not nest keys here; write one map for each part"),
        ({}, "note: for people", None),
        ({"web": {"enabled": True, "undocumented": 1}, "withWeb": True}, "", None),
        ({"labels": {"c": "d"}, "job": {"env": {"A": "b"}}, "global": {"a": 1}, "x-base": 1}, "", None),
    ],
)
def test_values_that_the_chart_never_reads(values, own, help, expand):
    defaults = WRAPPER["values.yaml"].replace("web: {replicas: 2}", own)
    done = expand(helm_release(values=values), WRAPPER | {"values.yaml": defaults})
    assert [(each.code, each.help) for each in done.reported] == [("helm-values-unknown", help)] * bool(help)


@pytest.mark.parametrize(
    ("hook", "is_suspicion"),
    [
        ({"serviceMonitor": {"port": 1}}, False),
        ({"enabled": True}, False),
        ({"redis": {"enabled": False}}, True),
    ],
)
def test_another_setting_is_no_near_miss(hook, is_suspicion, expand):
    defaults = {"values.yaml": "hook: {serviceAccount: {enabled: false}}"}
    files = chart_files(echo="# {{ .Values.hook.serviceAccount.enabled }}", more=defaults)
    (found,) = expand(helm_release(values={"hook": hook}), files).reported
    assert (found.help.partition(",")[0], found.is_suspicion) == ("remove it", is_suspicion)


def test_a_dependency_in_a_folder_leaves_out_what_it_ignores(expand):
    files = {
        "Chart.yaml": "{apiVersion: v2, name: echo, version: 1.0.0, "
        "dependencies: [{name: web, version: 1.0.0, repository: 'file://web'}]}",
        "web/Chart.yaml": WRAPPER["charts/web/Chart.yaml"],
        "web/.helmignore": "README.md\r\n",
        "web/templates/README.md": "no: yaml: [",
    }
    assert expand(helm_release(), files).reported == []


def test_a_lookup_in_a_helper_leaves_a_failure_in_doubt(expand):
    helper = '{{ define "key" }}{{ (lookup "v1" "Secret" "a" "b").data.key | b64dec }}{{ end }}'
    files = chart_files(echo='# {{ include "key" . }}', more={"templates/_key.tpl": helper})
    assert [each.severity for each in expand(helm_release(), files).reported] == ["warning"]


def test_a_finding_in_a_generated_file_of_values_names_that_file(expand):
    generator = "configMapGenerator: [{name: a, namespace: apps, files: [values.yaml=helm/own.yaml]}]"
    files = {
        "app/kustomization.yaml": f"resources: [objects.yaml]\n{generator}\n"
        "generatorOptions: {disableNameSuffixHash: true}",
        "app/helm/own.yaml": "size: 1\nsise: 2\n",
    }
    (finding,) = expand(helm_release(valuesFrom=[entry("a")]), STRICT, files).reported
    assert str(finding.at.position()).endswith("app/helm/own.yaml:2:1")


@pytest.mark.parametrize(
    ("objects", "said"),
    [
        (values_file("a", "a: 1") + helm_release(valuesFrom=[entry("a", valuesKey="values.yml")]), "did you"),
        (values_file("a", "a: b: c") + helm_release(valuesFrom=[entry("a")]), "objects.yaml"),
        (from_repository("https://charts.example", version="0.44,x.y"), "is not a range"),
        (from_oci_repository("oci://charts.example/a", {"semver": "latest"}), "is not a range"),
        (values_file("a", "a: [${B}]") + helm_release(valuesFrom=[entry("a"), entry("absent")]), None),
        (from_repository("https://charts.example", version="${VERSION}"), None),
    ],
)
def test_what_is_plain_without_helm_is_reported(objects, said, project, krm):
    project(cluster_files(objects))
    done = krm("check", "cluster/ks.yaml", "--source", ".")
    text = done.stdout + done.stderr
    assert (done.returncode, text.count("error[helm-release-refused]")) == (bool(said), bool(said)), text
    assert said is None or said in text


@pytest.mark.parametrize(
    ("chart", "values", "meant"),
    [
        ("app-template", {"persistance": {}, "global": {"fullNameOverride": "a"}}, 2),
        (
            "ingress-nginx",
            {"controller": {"replicas": 2, "config": {"a": "b"}, "podLabels": {"tier": "a"}}},
            1,
        ),
        ("podinfo", {"colors": {}, "ui": {"colour": "red", "message": "{{ .Values.colors }}"}}, 1),
    ],
)
def test_near_misses_in_real_charts(chart, values, meant, expand):
    url = "https://charts.example"
    release = from_repository(url, chart, "*", values=values, install={"disableSchemaValidation": True})
    done = expand(release, local_sources={url: str(shared("charts"))}, remote_bases=False)
    assert done.codes == ["helm-values-unknown"] * meant, done.text


def test_a_chart_for_a_newer_kubernetes_is_an_error_even_with_placeholders(expand):
    chart = chart_files()
    chart["Chart.yaml"] += "kubeVersion: '>=1.33.0'\n"
    release = helm_release(valuesFrom=[entry("absent", "Secret", targetPath="a")])
    assert expand(release, chart, kube_version="1.31").errors == ["helm-failed"]


PATCH = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: apps}\n"
INLINE = "- target: {kind: HelmRelease}\n  patch: |\n    - op: add\n"


@pytest.mark.parametrize(
    ("entries", "values", "place"),
    [
        ("- path: patch.yaml", "sise: 2", "patch.yaml:6"),
        ("- path: patch.yaml", "size: big", "patch.yaml:6"),
        (f"{INLINE}      path: /spec/values/size\n      value: big", "size: 3", "kustomization.yaml:7"),
        (
            f"{INLINE}      path: /spec/values\n      value:\n        sise: 2\n        size: 1",
            "",
            "kustomization.yaml:8",
        ),
    ],
)
def test_a_finding_in_a_value_that_a_patch_wrote_names_the_patch(entries, values, place, expand):
    files = {
        "app/kustomization.yaml": f"resources: [objects.yaml]\npatches:\n{entries}\n",
        "app/patch.yaml": f"{PATCH}spec:\n  values:\n    {values}\n",
    }
    (finding,) = expand(helm_release(values={"size": 1}), STRICT, files).reported
    assert f"app/{place}:" in str(finding.at.position())


@pytest.mark.parametrize(
    ("text", "key", "is_refused"),
    [("a: 1", "values.yml", True), ("a: b: c", "values.yaml", True), ("a: 1", "values.yaml", False)],
)
def test_values_are_read_although_the_chart_is_unavailable(text, key, is_refused, project, krm):
    chart = {"chartRef": {"kind": "OCIRepository", "name": "web"}, "valuesFrom": [entry("a", valuesKey=key)]}
    objects = documents(source("web", "OCIRepository", "default"), release("web", **chart))
    values = manifest("v1", "ConfigMap", "a", "default", data={"values.yaml": text})
    files = {"clusters/prod/web.yaml": documents(objects, values)}
    project(bootstrapped() | files)
    done = krm("check", "--enable-helm", "--no-remote-bases")
    said = done.stdout + done.stderr
    assert "chart-unavailable" in said and ("error[helm-release-refused]" in said) == is_refused
