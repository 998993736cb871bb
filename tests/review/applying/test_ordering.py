"""What never finishes on a new cluster. Argo CD's own verdicts are in `test_sync_like_argocd.py`."""

import json

import pytest

from tests.gitops.argocd.repositories import application, manifest, settings
from tests.gitops.argocd.sync_cases import config, definition, job, marked, web
from tests.review.applying.clusters import (
    annotated,
    argocd,
    flux,
    in_namespace,
    kustomization,
    problems,
    release,
    source,
)
from tests.support.charts import below, chart_files

CRD, WIDGET = definition("toys.example"), in_namespace(manifest("Widget", "first", "toys.example/v1"))
CHART = below("chart", chart_files(more={"crds/widget.yaml": json.dumps(CRD)}))
NAMESPACE = manifest("Namespace", "shop")
ISSUER = in_namespace(manifest("Issuer", "first", "cert-manager.io/v1"))
CERT_MANAGER = (
    source("HelmRepository", url="https://charts.invalid"),
    release("certs", {"chart": "cert-manager", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}),
)


def after(*names):
    return {"dependsOn": [{"name": name} for name in names]}


def reader(**reference):
    container = {"name": "main", "image": "job:1", "envFrom": [{"secretRef": {"name": "login", **reference}}]}
    return job(containers=[container])


def resource_set(*steps):
    spec = {"steps": [{"name": f"step-{number}", "resources": each} for number, each in enumerate(steps)]}
    return manifest(
        "ResourceSet", "set", "fluxcd.controlplane.io/v1", {"namespace": "flux-system"}, spec=spec
    )


CREATING_SHOP = release(targetNamespace="shop", install={"createNamespace": True}) | {
    "metadata": {"name": "web", "namespace": "flux-system"}
}
LOGIN = manifest("Secret", "login")
EXTERNAL = manifest("ExternalSecret", "login", "external-secrets.io/v1")
WITH_HEALTH = settings({"resource.customizations.health.argoproj.io_Application": "return hs"})
WAVES = marked(application("first", "first"), wave="-1"), application("second", "second")


def with_two_parents(**spec):
    """Return a cluster whose root also applies the child of `app`, and is the first to do so."""
    inner = kustomization("inner", **after("app"))
    return flux(inner, kustomization("app", **spec), app=[inner], inner=[NAMESPACE])


STUCK = {
    "beside its chart": (
        flux(app=[release(), WIDGET]) | CHART,
        "Widget shop/first needs the CRD of its kind",
    ),
    "beside a known chart": (flux(app=[*CERT_MANAGER, ISSUER]), "which comes with HelmRelease shop/certs"),
    "dependsOn the wrong way": (
        flux(kustomization("app"), kustomization("crds", **after("app")), app=[WIDGET], crds=[CRD]),
        "which comes with Flux Kustomization flux-system/crds",
    ),
    "namespace from a child": (
        flux(app=[in_namespace(config()), kustomization("inner")]) | {"inner/a.yaml": NAMESPACE},
        "needs the Namespace shop",
    ),
    "namespace from a release beside it": (
        flux(app=[in_namespace(config()), CREATING_SHOP]) | CHART,
        "needs the Namespace shop, which comes with HelmRelease flux-system/web",
    ),
    "awaited workload": (
        flux(
            kustomization("app", wait=True),
            kustomization("secrets", **after("app")),
            app=[in_namespace(reader())],
            secrets=[in_namespace(LOGIN)],
        ),
        "needs the Secret login",
    ),
    "child depends on its waiting parent": (
        flux(kustomization("app", wait=True), app=[kustomization("inner", **after("app"))])
        | {"inner/a.yaml": NAMESPACE},
        "waits until Flux Kustomization flux-system/inner is ready",
    ),
    "the waiting parent is the second of two": (with_two_parents(wait=True), "inner is ready"),
    "the second of two parents has a health check": (
        with_two_parents(healthChecks=[{"kind": "Kustomization", "name": "inner"}]),
        "inner is ready",
    ),
    "steps": (flux(app=[resource_set([WIDGET], [CRD])]), 'which comes later (step "step-1")'),
    "hook before its ExternalSecret": (
        argocd(app=[marked(reader(), hook="PreSync"), EXTERNAL]),
        "(PreSync, wave 0) needs the Secret login, which comes later (Sync, wave 0)",
    ),
    "Helm hook under Argo CD": (
        argocd(app=[annotated(reader(), {"helm.sh/hook": "pre-upgrade"}), LOGIN]),
        "needs the Secret login",
    ),
    "waves of healthy Applications": (
        argocd(*WAVES, WITH_HEALTH, first=[WIDGET], second=[CRD]),
        "which comes with Application argocd/second",
    ),
}
SHARED = kustomization("inner", **after("base"))
FINISHES = {
    "the waiting parent starts the child before the other does": flux(
        kustomization("late", **after("early")),
        kustomization("early", wait=True),
        kustomization("base"),
        late=[SHARED],
        early=[SHARED],
        base=[CRD],
        inner=[NAMESPACE],
    ),
    "two parents that do not wait": with_two_parents(),
    "beside its CRD": flux(app=[WIDGET, CRD, NAMESPACE]),
    "a custom kind called Namespace": flux(
        app=[NAMESPACE, in_namespace(manifest("Namespace", "a", "bus.example/v1"))]
    ),
    "a release in the namespace that it creates": flux(app=[CREATING_SHOP], other=[in_namespace(config())])
    | CHART,
    "retried": flux(app=[WIDGET], operator=[release()]) | CHART,
    "listed as existing": flux(app=[release(), WIDGET])
    | CHART
    | {".krm.yaml": "apiVersion: krm/v1\nexisting: [CustomResourceDefinition/*.toys.example]"},
    "a second source": flux(app=[release(), WIDGET], crds=[CRD]) | CHART,
    "never applied": flux(app=[release(), annotated(WIDGET, {"kustomize.toolkit.fluxcd.io/ssa": "Ignore"})])
    | CHART,
    "workload that nothing awaits": flux(
        kustomization("app"),
        kustomization("secrets", **after("app")),
        app=[in_namespace(reader())],
        secrets=[in_namespace(LOGIN)],
    ),
    "only dependsOn, which has its own check": flux(
        kustomization("a", **after("b")), kustomization("b", **after("a")), a=[NAMESPACE], b=[CRD]
    ),
    "optional": argocd(app=[marked(reader(optional=True), hook="PreSync"), LOGIN]),
    "one wave": argocd(app=[marked(reader(), hook="Sync"), LOGIN]),
    "no replicas": argocd(
        app=[marked(web(replicas=0, template=reader()["spec"]["template"]), wave="-1"), LOGIN]
    ),
    "waves of Applications without health": argocd(*WAVES, first=[WIDGET], second=[CRD]),
}


@pytest.mark.parametrize("name", STUCK)
def test_a_cycle_is_reported_once(name, tmp_path):
    files, words = STUCK[name]
    (found,) = problems(tmp_path, files)
    assert found.code == "apply-deadlock" and words in found.message


@pytest.mark.parametrize("name", FINISHES)
def test_what_a_retry_mends_is_not_reported(name, tmp_path):
    assert problems(tmp_path, FINISHES[name]) == []


NEEDS_CRD = flux(app=[*CERT_MANAGER, ISSUER])
NEEDS_SECRET = argocd(app=[marked(reader(), hook="PreSync"), LOGIN])
HELMFILE, SCRIPT, TERRAFORM = "start/helmfile.yaml", "bootstrap.sh", "infra/main.tf"


@pytest.mark.parametrize(
    ("files", "path", "text", "installs"),
    [
        (NEEDS_CRD, HELMFILE, "releases: [{name: cert-manager}]", True),
        (NEEDS_CRD, "bootstrap/crds.yaml", "releases: [{name: cert-manager}]", True),
        (NEEDS_CRD, HELMFILE, "releases:\r\n- name: a\r\n  chart: jetstack/cert-manager\r\n", True),
        (NEEDS_CRD, HELMFILE, "releases:\n- name: cilium # before cert-manager\n", False),
        (NEEDS_CRD, HELMFILE, "releases:\n- name: cert-manager\n  installed: false\n- name: a\n", False),
        (NEEDS_CRD, HELMFILE, "repositories:\n- name: cert-manager\nreleases:\n- name: a\n", False),
        (NEEDS_CRD, HELMFILE, "releases:\n- name: reloader\n  namespace: cert-manager\n", False),
        (NEEDS_CRD, SCRIPT, "helm upgrade -i a \\\n  jetstack/cert-manager\n", True),
        (NEEDS_CRD, SCRIPT, 'kubectl apply -f "https://r.invalid/v1/cert-manager.crds.yaml"', True),
        (NEEDS_CRD, SCRIPT, "crds=(\n  https://r.invalid/cert-manager.io_issuers.yaml\n)", True),
        (NEEDS_CRD, SCRIPT, "crds=$(kustomize build https://r.invalid/cert-manager/?ref=v1)", True),
        (NEEDS_CRD, HELMFILE, '{\n  releases: [{\n    name: "cert-manager",\n  }],\n}\n', True),
        (NEEDS_CRD, SCRIPT, 'echo "now run helm install cert-manager"', False),
        (NEEDS_CRD, SCRIPT, "kubectl -n cert-manager create secret generic token", False),
        (NEEDS_CRD, TERRAFORM, 'resource "helm_release" "a" {\n  chart = "cert-manager"\n}\n', True),
        (NEEDS_CRD, TERRAFORM, 'resource "aws_iam_role" "a" {\n  name = "cert-manager"\n}\n', False),
        (NEEDS_SECRET, SCRIPT, "kubectl -n shop create secret generic login", True),
        (NEEDS_SECRET, SCRIPT, "sops -d secrets/login.sops.yaml | kubectl apply -f -", True),
        (NEEDS_SECRET, SCRIPT, "argocd login && kubectl create ns login", False),
        (NEEDS_SECRET, TERRAFORM, 'resource "kubernetes_secret_v1" "a" {\n  name = "login"\n}\n', True),
        (NEEDS_SECRET, TERRAFORM, 'variable "login" {}', False),
    ],
)
def test_only_a_bootstrap_that_installs_what_is_needed_excuses_a_cycle(files, path, text, installs, tmp_path):
    assert [each.code for each in problems(tmp_path, files | {path: text})] == ["apply-deadlock"] * (
        not installs
    )


def test_argo_cd_does_not_bring_the_namespace_of_flux(tmp_path):
    first, second = in_namespace(config(), "flux-system"), manifest("Namespace", "flux-system")
    files = argocd(*WAVES, WITH_HEALTH, first=[first], second=[second])
    assert [each.code for each in problems(tmp_path, files)] == ["apply-deadlock"]


def test_a_unit_out_of_sight_may_bring_the_namespace_of_a_release(tmp_path):
    far = kustomization("far", sourceRef={"kind": "OCIRepository", "name": "far"})
    files = flux(kustomization("app"), far, app=[in_namespace(config()), CREATING_SHOP]) | CHART
    assert [each.code for each in problems(tmp_path, files)] == ["flux-source-unmapped"]


@pytest.mark.parametrize("copies", [0, 1, 2])
def test_a_definition_in_git_beats_the_guess_that_a_chart_brings_it(tmp_path, copies):
    crd = json.loads(
        json.dumps(definition("cert-manager.io")).replace("Widget", "Issuer").replace("widget", "issuer")
    )
    own = {"first": [*CERT_MANAGER, ISSUER, *[crd][:copies]], "second": [config(), *[crd][: copies // 2]]}
    found = problems(tmp_path, flux(kustomization("first"), kustomization("second"), **own))
    assert ("apply-deadlock" in [each.code for each in found]) == (not copies)
