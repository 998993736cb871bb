"""`krm build --validate` and the validation in `krm check`."""

import json
import subprocess
import sys

import pytest

from tests.review.repositories import flux_kustomization
from tests.review.validation.samples import BASE, CACHE_CRD, DEPLOYMENT, EMPTY_CACHE, findings

CACHE = {"app/kustomization.yaml": "resources: [cache.yaml]\n", "app/cache.yaml": EMPTY_CACHE}
TOO_SMALL = ["app/cache.yaml:5 error invalid-value"]
OPENAPI = {
    "definitions": {
        "com.example.v1.Cache": {
            "type": "object",
            "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Cache"}],
            "properties": {
                "apiVersion": {"type": "string"},
                "kind": {"type": "string"},
                "metadata": {"$ref": "#/definitions/io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta"},
                "spec": {"type": "object", "properties": {"size": {"type": "integer", "minimum": 1}}},
            },
        }
    }
}
SECRETS = """\
apiVersion: v1
kind: Secret
metadata: {name: one}
type: kubernetes.io/dockerconfigjson
data:
  a: hunter2 is no base64
  b: [hunter2]
  c: {hunter2: hunter2}
stringData:
  .dockerconfigjson: '{"auths": hunter2}'
  d: 22222222
immutable: hunter2
password: hunter2
---
apiVersion: v1
kind: Secret
metadata: {name: two}
stringData: hunter2
"""


def test_a_valid_build_prints_what_a_plain_one_does(project, krm):
    project(BASE)
    done = krm("build", "--validate", "base")
    assert (done.returncode, done.stdout, done.stderr) == (0, krm("build", "base").stdout, "")


def test_an_invalid_build_writes_no_file(project, krm):
    folder = project(BASE | {"base/web.yaml": DEPLOYMENT.replace("Always", "Often")})
    assert krm("build", "--validate", "base", "-o", "out.yaml").returncode == 1
    assert not (folder / "out.yaml").exists()


def test_a_plain_build_loads_none_of_it(project):
    command = [sys.executable, "-X", "importtime", "-m", "krm", "build", "--strict", "base"]
    done = subprocess.run(command, cwd=project(BASE), capture_output=True, text=True, check=True)
    assert "krm.orchestrator" in done.stderr
    assert [line for line in done.stderr.splitlines() if "validation" in line or "cel_" in line] == []


@pytest.mark.parametrize(
    ("version", "expected"),
    [("1.33", []), ("v1.33.2-eks-1", []), ("1.30", ["base/web.yaml:12 error invalid-field"])],
)
def test_the_version_chooses_the_schemas(project, krm, version, expected):
    newer = DEPLOYMENT.replace("      containers:", "      resources: {}\n      containers:")
    project(BASE | {"base/web.yaml": newer})
    assert findings(krm("build", "--validate", "--kube-version", version, "base").stderr) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--validate", "--kube-version", "1.12"], "there are no schemas for Kubernetes 1.12"),
        (["--validate", "--kube-version", "newest"], "is not a Kubernetes version"),
        (["--kube-version", "1.33"], "needs --validate"),
    ],
)
def test_a_version_that_cannot_be_used(project, krm, arguments, words):
    project(BASE)
    done = krm("build", "base", *arguments)
    assert done.returncode and not done.stdout and words in done.stderr


@pytest.mark.parametrize("command", [("build", "--validate", "app"), ("check",)])
def test_objects_without_a_schema_are_counted_and_named(project, krm, command):
    project(CACHE)
    quiet, verbose = (done.stdout + done.stderr for done in (krm(*command), krm(*command, "-v")))
    assert "1 without a schema" in quiet and "no schema for" not in quiet
    assert "no schema for example.com/v1 Cache" in verbose


@pytest.mark.parametrize("runtime", ["inprocess", "exec"])
@pytest.mark.parametrize(
    ("kustomization", "flags"),
    [
        ("resources: [cache.yaml, crd.yaml]", []),
        ("resources: [cache.yaml]\ncrds: [crd.yaml]", []),
        ("resources: [cache.yaml]\nopenapi: {path: openapi.json}", []),
        ("resources: [cache.yaml]", ["--crds", "app/crd.yaml"]),
    ],
)
def test_each_source_of_schemas(project, krm, kustomization, flags, runtime):
    schemas = {"app/crd.yaml": CACHE_CRD, "app/openapi.json": json.dumps(OPENAPI)}
    project(CACHE | schemas | {"app/kustomization.yaml": kustomization})
    assert findings(krm("build", "--validate", "app", "--runtime", runtime, *flags).stderr) == TOO_SMALL


def test_a_crd_counts_as_the_build_has_patched_it(project, krm):
    minimum = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/minimum"
    patch = CACHE_CRD.replace("minimum: 1", "minimum: 0")
    for patches in (
        [{"patch": patch}],
        [{"patch": f"- {{op: remove, path: {minimum}}}", "target": {"name": "caches.*"}}],
    ):
        kustomization = json.dumps({"resources": ["cache.yaml", "crd.yaml"], "patches": patches})
        project(CACHE | {"app/crd.yaml": CACHE_CRD, "app/kustomization.yaml": kustomization})
        done = krm("build", "--validate", "app")
        assert (done.returncode, done.stderr) == (0, "")


def test_a_crd_from_another_unit_of_the_cluster(project, krm):
    units = "---\n".join(flux_kustomization(name, f"./{name}") for name in ("app", "crds"))
    sync = flux_kustomization("flux-system", "./cluster")
    cluster = {"cluster/flux-system/gotk-sync.yaml": sync, "cluster/units.yaml": units}
    project(CACHE | cluster | {"crds/crd.yaml": CACHE_CRD})
    assert "app/cache.yaml:5 error invalid-value" in findings(krm("check").stdout)


def test_a_warning_of_the_build_and_a_finding_are_not_both_reported(project, krm):
    settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {port: 80}}"
    generator = "resources: [a.yaml]\nconfigMapGenerator:\n- name: b\n  literals: [a key=1]"
    project({"kustomization.yaml": generator, "a.yaml": settings})
    assert len(findings(krm("check").stdout)) == 2
    assert sorted(findings(krm("build", "--validate").stderr)) == [
        "a.yaml:1 error invalid-type",
        "kustomization.yaml:4 error invalid-value",
    ]


def test_an_error_keeps_the_cause_that_the_build_has_seen(project, krm):
    dated = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {day: 2025-01-31}}}"
    project({"kustomization.yaml": "resources: [a.yaml]", "a.yaml": dated})
    printed = krm("build", "--validate").stderr
    assert findings(printed) == ["a.yaml:1 error invalid-value"] and "put it in quotes" in printed


@pytest.mark.parametrize("command", [("build", "--validate"), ("check",), ("fn", "validate")])
def test_no_message_quotes_a_secret(project, krm, command):
    project({"kustomization.yaml": "resources: [secrets.yaml]", "secrets.yaml": SECRETS})
    done = krm(*command, input=SECRETS)
    printed = done.stdout + done.stderr
    assert len(findings(printed)) + printed.count("likewise:") >= 7, printed
    assert "hunter2" not in printed and "22222222" not in printed
