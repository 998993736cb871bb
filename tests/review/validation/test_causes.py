"""A finding stands at the line that caused it, and one slip gives one finding."""

import pytest

from tests.review.check.samples import NAMESPACED_DEPLOYMENT, bootstrapped
from tests.review.repositories import flux_kustomization
from tests.review.validation.samples import BASE, DEPLOYMENT, findings

PATCH = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - name: app
"""
POD = "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: shell}]}}"
JSON_PATCH = """\
patches:
- target: {kind: Deployment}
  patch: |-
    - op: add
      path: /spec/paused
      value: true
"""
# Steps that touch the same objects, and are not at fault.
BUSY = "namePrefix: live-\nlabels:\n- {pairs: {team: a}, includeSelectors: true}\n"
OVERLAYS = {
    "namespace": ("namespace: Shop", {}, "kustomization.yaml:2 error invalid-value"),
    "a prefix before a hash": ("namePrefix: Live-", {}, "kustomization.yaml:2 error invalid-value"),
    "a label": ("labels:\n- pairs: {team: a b}", {}, "kustomization.yaml:3 error invalid-value"),
    "one label of several": (
        "labels:\n- pairs:\n    tier: a\n    team: a b", {}, "kustomization.yaml:5 error invalid-value"
    ),
    "one annotation of several": (
        "commonAnnotations:\n  a: b\n  c d: e", {}, "kustomization.yaml:4 error invalid-value"
    ),
    "a container that a patch puts first": (
        "patches: [{path: patch.yaml}]",
        {"patch.yaml": PATCH.replace("name: app", "name: ap")},
        "patch.yaml:8 error invalid-missing",
    ),
    "a second source of a volume": (
        "patches: [{path: patch.yaml}]",
        {"patch.yaml": f"{PATCH}      volumes:\n      - name: data\n        hostPath: {{path: /data}}\n"},
        "patch.yaml:11 error invalid-conflict",
    ),
    "a field that makes the base's wrong": (
        "patches: [{path: patch.yaml}]",
        {"patch.yaml": f"{PATCH}      dnsPolicy: None\n"},
        "patch.yaml:9 error invalid-missing",
    ),
    "replicas": ("replicas:\n- {name: web, count: -1}", {}, "kustomization.yaml:3 error invalid-value"),
    "a field of a patch": (
        f"patches: [{{path: patch.yaml}}]\n{BUSY}",
        {"patch.yaml": f"{PATCH}        stdin: true\n        tyy: true\n"},
        "patch.yaml:10 error invalid-field",
    ),
    "a limit below the base's request": (
        f"patches: [{{path: patch.yaml}}]\n{BUSY}",
        {"patch.yaml": f"{PATCH}        resources:\n          limits:\n            memory: 1Mi\n"},
        "patch.yaml:11 error invalid-conflict",
    ),
    "a value of a JSON patch": (
        f"{JSON_PATCH}    - op: add\n      path: /spec/replicas\n      value: two\n{BUSY}",
        {},
        "kustomization.yaml:10 error invalid-type",
    ),
    "a patch that removes a volume": (
        f"{JSON_PATCH}    - {{op: remove, path: /spec/template/spec/volumes}}\n{BUSY}",
        {},
        "kustomization.yaml:3 error invalid-conflict",
    ),
    "an images entry": (
        "images:\n- {name: app, newTag: '2'}\n- {name: shell, newTag: '2 '}",
        {},
        "kustomization.yaml:4 error invalid-value",
    ),
}  # fmt: skip
SLIPS_IN_THE_BASE = {
    "a value": ("web.yaml", "Always", "Allways", "web.yaml:15 error invalid-value"),
    "a name": ("web.yaml", "name: web", "name: Web", "web.yaml:4 error invalid-value"),
    "a label": ("web.yaml", "labels: {app: web}", "labels: {app: a}", "web.yaml:10 error invalid-conflict"),
    "a mount": ("web.yaml", "data, mountPath", "disk, mountPath", "web.yaml:21 error invalid-conflict"),
    "an absent field": ("web.yaml", "        image: app:1\n", "", "web.yaml:13 error invalid-missing"),
}  # fmt: skip


@pytest.mark.parametrize(("overlay", "files", "expected"), OVERLAYS.values(), ids=OVERLAYS)
def test_a_slip_in_an_overlay(project, krm, overlay, files, expected):
    resources = "resources: [base, pod.yaml]\n"
    project(BASE | files | {"kustomization.yaml": resources + overlay, "pod.yaml": POD})
    done = krm("build", "--validate")
    assert (findings(done.stderr), done.returncode, done.stdout) == ([expected], 1, ""), done.stderr


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"), SLIPS_IN_THE_BASE.values(), ids=SLIPS_IN_THE_BASE
)
def test_a_slip_in_a_base_is_one_finding_for_all_its_overlays(project, krm, file, old, new, expected):
    overlays = {
        f"{name}/kustomization.yaml": f"resources: [../base]\nnamespace: {name}\nnameSuffix: -{name}\n{BUSY}"
        for name in ("dev", "prod")
    }
    project(BASE | overlays | {f"base/{file}": BASE[f"base/{file}"].replace(old, new)})
    done = krm("check")
    assert (findings(done.stdout), done.returncode) == ([f"base/{expected}"], 1), done.stdout
    assert "in: dev, prod" in done.stdout


def test_a_second_port_is_blamed_for_the_name_that_the_first_now_needs(project, krm):
    service = "{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}"
    patch = "- op: add\n  path: /spec/ports/-\n  value: {port: 443}\n"
    overlay = "resources: [a.yaml]\npatches: [{path: patch.yaml, target: {kind: Service}}]"
    project({"kustomization.yaml": overlay, "a.yaml": service, "patch.yaml": patch})
    assert findings(krm("build", "--validate").stderr) == ["patch.yaml:3 error invalid-missing"]


@pytest.mark.parametrize(
    ("patch", "expected"),
    [
        (
            f"{PATCH}        env:\n        - name: A\n          value: 1\n",
            "patch.yaml:11 error invalid-type",
        ),
        (f"{PATCH}      volumes: [{{name: data, hostPath: {{path: /a}}}}]\n", "error invalid-conflict"),
        (PATCH.replace("name: app", "name: ap"), "error invalid-missing"),
    ],
)
def test_what_the_build_has_warned_of_is_one_finding_in_check(project, krm, patch, expected):
    project(
        BASE | {"kustomization.yaml": "resources: [base]\npatches: [{path: patch.yaml}]", "patch.yaml": patch}
    )
    (finding,) = findings(krm("check").stdout)
    assert finding.endswith(expected)


def test_a_base_is_judged_by_its_users(project, krm):
    base = BASE | {"base/web.yaml": DEPLOYMENT.replace("        image: app:1\n", "")}
    overlay = "resources: [../base]\npatches: [{path: image.yaml}]"
    project(base | {"prod/kustomization.yaml": overlay, "prod/image.yaml": f"{PATCH}        image: app:2\n"})
    assert findings(krm("check").stdout) == []


def flux_repository(variables):
    sync = flux_kustomization("flux-system", "./cluster")
    unit = flux_kustomization(
        "web", "./base", postBuild={"substituteFrom": [{"kind": "Secret", "name": "all"}]}
    )
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: all, namespace: flux-system}\nstringData:\n"
    return BASE | {
        "base/web.yaml": DEPLOYMENT.replace("1Gi", '"${MEMORY}"').replace("Always", "${POLICY}"),
        "cluster/flux-system/gotk-sync.yaml": sync,
        "cluster/web.yaml": unit,
        "cluster/variables.yaml": secret + variables,
    }


def test_a_variable_is_named_and_its_secret_value_is_not(project, krm):
    project(flux_repository("  POLICY: Always\n  MEMORY: hunter2\n"))
    done = krm("check", "-v")
    assert [each for each in findings(done.stdout) if "invalid-" in each] == [
        "cluster/variables.yaml:6 error invalid-type"
    ]
    assert "hunter2" not in done.stdout + done.stderr


def test_a_block_at_the_wrong_depth_is_one_finding(project, krm):
    misplaced = "    hostname: a\n    restartPolicy: Always\n    spec:\n"
    project(
        {
            "kustomization.yaml": "resources: [a.yaml]",
            "a.yaml": NAMESPACED_DEPLOYMENT.replace("    spec:\n", misplaced),
        }
    )
    assert findings(krm("check").stdout) == ["a.yaml:9 error invalid-field"]


def test_a_misspelt_field_is_not_blamed_on_the_variable_in_its_value(project, krm):
    files = {"apps/web.yaml": NAMESPACED_DEPLOYMENT.replace("replicas: 1", "replcas: ${COUNT}")}
    unit = flux_kustomization("apps", "./apps", postBuild={"substitute": {"COUNT": "2"}})
    project(bootstrapped() | files | {"clusters/prod/apps.yaml": unit})
    assert findings(krm("check").stdout) == ["apps/web.yaml:7 error invalid-field"]


def test_a_variable_is_one_finding_for_all_its_uses(project, krm):
    files = flux_repository("  POLICY: Often\n  MEMORY: 1Gi\n")
    twice = files["base/web.yaml"].replace("      volumes:", "      dnsPolicy: ${POLICY}\n      volumes:")
    project(files | {"base/web.yaml": twice})
    assert [each for each in findings(krm("check").stdout) if "invalid-" in each] == [
        "cluster/variables.yaml:5 error invalid-value"
    ]


@pytest.mark.parametrize(
    ("container", "place"),
    [
        ("volumeMounts: [{name: keys, mountPath: /keys}]", "apps/pod.yaml:8"),
        ("resources: {requests: {memory: 1Gi}, limits: {memory: '${SIZE}'}}", "clusters/prod/apps.yaml"),
    ],
)
def test_a_variable_is_blamed_only_for_its_own_value(project, krm, container, place):
    pod = (
        "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: default}\nspec:\n"
        "  volumes: [{name: data, nfs: {server: nas, path: '${FOLDER}'}}]\n"
        f"  containers:\n  - {{name: a, image: a,\n     {container}}}\n"
    )
    unit = flux_kustomization("apps", "./apps", postBuild={"substitute": {"FOLDER": "/data", "SIZE": "1Mi"}})
    project(bootstrapped("prod") | {"clusters/prod/apps.yaml": unit, "apps/pod.yaml": pod})
    (finding,) = findings(krm("check").stdout)
    assert finding.startswith(place)
