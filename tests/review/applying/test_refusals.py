"""What the controllers refuse or ignore, and what they accept, where no real one can be asked."""

import json
from contextlib import ExitStack

import pytest

from krm.gitops.argocd.sources.helm import remote_chart
from krm.gitops.argocd.spec import ApplicationSource
from krm.model.typed.model import Text
from tests.gitops.argocd.repositories import (
    SECRET_TYPE,
    URL,
    application,
    application_set,
    cluster_secret,
    deployment,
    manifest,
    settings,
    write,
)
from tests.gitops.argocd.sync_cases import SLICE, config, marked, project
from tests.review.applying.clusters import (
    annotated,
    argocd,
    codes,
    flux,
    in_namespace,
    kustomization,
    release,
    rendered,
    source,
)
from tests.review.check.samples import findings
from tests.support.charts import below, chart_files

DIGEST = "sha256:" + "0" * 64
RBAC = "rbac.authorization.k8s.io/v1"


@pytest.mark.parametrize(
    ("kind", "spec", "is_wrong"),
    [
        ("HelmRepository", {"url": "oci://r.invalid/charts"}, True),
        ("HelmRepository", {"url": "https://r.invalid", "type": "oci"}, True),
        ("HelmRepository", {"url": "oci://r.invalid/charts", "type": "oci"}, False),
        ("HelmRepository", {"url": "${REGISTRY}/charts", "type": "oci"}, False),
        ("OCIRepository", {"url": "oci://r.invalid:5000/web", "ref": {"tag": "1.0_a"}}, False),
        ("OCIRepository", {"url": "oci://r.invalid/web:1.0"}, True),
        ("OCIRepository", {"url": "oci://r.invalid/Team/web"}, True),
        ("OCIRepository", {"url": "oci://r.invalid/web", "ref": {"tag": f"1.0@{DIGEST}"}}, True),
        ("OCIRepository", {"url": "oci://r.invalid/web", "ref": {"tag": ">=1.0"}}, True),
        ("OCIRepository", {"url": "oci://r.invalid/web", "ref": {"tag": "1+a", "digest": DIGEST}}, False),
        ("OCIRepository", {"url": "oci://r.invalid/web", "ref": {"digest": DIGEST[7:]}}, True),
        ("GitRepository", {"url": "ssh://git@git.invalid/a"}, True),
        ("GitRepository", {"url": "ssh://git@git.invalid/a", "secretRef": {"name": "key"}}, False),
        ("GitRepository", {"url": "https://git.invalid/a", "provider": "github"}, True),
    ],
)
def test_sources_that_cannot_be_pulled(kind, spec, is_wrong, tmp_path):
    assert codes(tmp_path, flux(app=[source(kind, **spec)])) == ["flux-source-invalid"] * is_wrong


def controller(name, *arguments):
    body = in_namespace(deployment(name), "flux-system")
    body["spec"]["template"]["spec"]["containers"][0]["args"] = arguments
    return body


def binding(kind, account, **metadata):
    subject = {"kind": "ServiceAccount", "name": account, "namespace": "shop"}
    return manifest(
        kind, "rights", RBAC, metadata, subjects=[subject], roleRef={"kind": "ClusterRole", "name": "admin"}
    )


def tenant(*platform, own=(), **spec):
    return flux(platform=[*platform, kustomization("tenant", "shop", **spec)]) | {
        "tenant/a.yaml": tuple(own or [in_namespace(config())])
    }


LOCKED = controller("kustomize-controller", "--no-cross-namespace-refs=true")
DEFAULTED = controller("kustomize-controller", "--default-service-account=default")
IN_SHOP = binding("RoleBinding", "deployer", namespace="shop")
ELSEWHERE = [in_namespace(config(), "bank")]
PATCH = {
    "target": {"name": "(kustomize-controller|x)"},
    "patch": "[{op: add, path: /a, value: --no-cross-namespace-refs}]",
}
INSTANCE = manifest("FluxInstance", "flux", "fluxcd.controlplane.io/v1", {"namespace": "flux-system"})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (tenant(), []),
        (tenant(LOCKED), ["flux-access-denied"]),
        (tenant(controller("kustomize-controller", "--no-cross-namespace-refs=false")), []),
        (tenant(controller("helm-controller", "--no-cross-namespace-refs=true")), []),
        (tenant(INSTANCE | {"spec": {"kustomize": {"patches": [PATCH]}}}), ["flux-access-denied"]),
        (tenant(DEFAULTED, IN_SHOP, serviceAccountName="deployer"), ["flux-rights-missing"] * 2),
        (tenant(IN_SHOP, serviceAccountName="deployer"), []),
        (tenant(IN_SHOP, own=ELSEWHERE, serviceAccountName="deployer"), ["flux-rights-missing"]),
        (tenant(binding("ClusterRoleBinding", "deployer"), own=ELSEWHERE, serviceAccountName="deployer"), []),
        (tenant(own=ELSEWHERE, serviceAccountName="made-elsewhere"), []),
    ],
)
def test_tenancy(files, expected, tmp_path):
    assert set(codes(tmp_path, files)) == set(expected)


def test_the_lockdown_denies_a_remote_base(tmp_path):
    files = tenant(controller("kustomize-controller", "--no-remote-bases=true"))
    files["tenant/kustomization.yaml"] = "resources: [https://git.invalid/base.git]"
    assert "flux-access-denied" in codes(tmp_path, files)


@pytest.mark.parametrize(
    ("value", "expected"), [("Disabled", []), ("enabled", []), ("false", ["flux-option-ignored"])]
)
def test_a_value_that_flux_does_not_know(value, expected, tmp_path):
    marked_object = annotated(in_namespace(config()), {"kustomize.toolkit.fluxcd.io/prune": value})
    assert codes(tmp_path, flux(app=[marked_object])) == expected


def test_decryption_can_be_disabled(tmp_path):
    secret = in_namespace(manifest("Secret", "a", sops={"mac": "ENC[x]"}))
    assert (
        codes(tmp_path, flux(app=[annotated(secret, {"kustomize.toolkit.fluxcd.io/decrypt": "disabled"})]))
        == []
    )


ONE = [in_namespace(config())]


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (
            {"steps": [{"name": "a", "resources": ONE}, {"name": "b", "resources": ONE}]},
            ["resource-duplicate"],
        ),
        ({"steps": [{"name": "a", "resources": ONE * 2}]}, []),
        ({"steps": [{"name": "a", "resources": ONE}], "resources": ONE}, ["field-value"]),
        ({"steps": [{"name": "a"}]}, ["field-missing"]),
    ],
)
def test_resource_sets_that_the_operator_refuses(spec, expected, tmp_path):
    resource_set = in_namespace(manifest("ResourceSet", "set", "fluxcd.controlplane.io/v1", spec=spec))
    assert codes(tmp_path, flux(app=[resource_set])) == expected


def app_project(name="team", **spec):
    return manifest("AppProject", name, "argoproj.io/v1alpha1", {"namespace": "argocd"}, spec=project(**spec))


def in_project(name="team", **spec):
    return application("app", "app", spec={"project": name, **spec})


def repository_secret(**data):
    return manifest(
        "Secret",
        "repo",
        metadata={"namespace": "argocd", "labels": {SECRET_TYPE: "repository"}},
        stringData=data,
    )


REMOTE = {"destination": {"name": "prod", "namespace": "shop"}}
REFUSES = ["argocd-project-refuses"]


@pytest.mark.parametrize(
    ("secrets", "destination", "expected"),
    [
        ([cluster_secret("prod", "https://prod.invalid", project="team")], REMOTE, []),
        ([cluster_secret("prod", "https://prod.invalid", project="other")], REMOTE, REFUSES),
        ([cluster_secret("prod", "https://prod.invalid")], REMOTE, REFUSES),
        ([], REMOTE, []),
        ([], {}, REFUSES),
    ],
)
def test_a_project_that_permits_only_its_own_clusters(secrets, destination, expected, tmp_path):
    declared = app_project(permitOnlyProjectScopedClusters=True), in_project(**destination), *secrets
    assert codes(tmp_path, argocd(*declared, app=[config()])) == expected


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ((app_project(sourceRepos=["HTTPS://git.invalid/team/*"]), in_project()), []),
        ((app_project(sourceRepos=["git@git.invalid:team/deploy.git"]), in_project()), REFUSES),
        ((app_project(sourceRepos=[]), repository_secret(url=URL, project="team"), in_project()), []),
        (
            (app_project(destinations=[{"server": "https://prod", "namespace": "*"}]), in_project(**REMOTE)),
            [],
        ),
        ((app_project(destinations=[{"name": "test", "namespace": "*"}]), in_project(**REMOTE)), REFUSES),
        ((app_project(namespaceResourceWhitelist=[]), in_project()), REFUSES),
        ((app_project(), in_project("billing")), ["argocd-project-missing"]),
        ((in_project("billing"),), []),
        ((in_project("defualt"),), ["argocd-project-missing"]),
    ],
)
def test_projects(declared, expected, tmp_path):
    assert codes(tmp_path, argocd(*declared, app=[config()])) == expected


@pytest.mark.parametrize(
    ("more", "is_excluded"),
    [
        ({}, True),
        ({"argocd/cm.yaml": settings({"timeout.reconciliation": "1m"})}, False),
        ({"install/values.yaml": {"configs": {"cm": {"resource.exclusions": ""}}}}, False),
        ({"argocd/cm.yaml": settings({"resource.inclusions": "- {apiGroups: [argoproj.io, '']}"})}, True),
        ({"argocd/cm.yaml": settings({"resource.exclusions": "- {clusters: ['https://other']}"})}, False),
    ],
)
def test_exclusions(more, is_excluded, tmp_path):
    assert codes(tmp_path, argocd(app=[SLICE]) | more) == ["argocd-kind-excluded"] * is_excluded


@pytest.mark.parametrize(
    ("options", "body", "count"),
    [
        (["Validate=true", "CreateNamespace=false", "Prune=confirm"], marked(config(), wave="-1"), 0),
        (["CreateNamespace=True", "ServerSideApply=true,PruneLast=true"], config(), 2),
        ([], marked(config(), options="CreateNamespace=true, Delete=false", wave="1.5"), 2),
        ([], annotated(config(), {"argocd.argoproj.io/sync-option": "Prune=false"}), 1),
    ],
)
def test_options_that_are_ignored(options, body, count, tmp_path):
    own = application("app", "app", spec={"syncPolicy": {"syncOptions": options}})
    assert codes(tmp_path, argocd(own, app=[body])) == ["argocd-option-ignored"] * count


@pytest.mark.parametrize(("secrets", "expected"), [(1, []), (0, ["chart-unavailable"])])
def test_a_dependency_may_name_its_repository_by_an_alias(secrets, expected, tmp_path):
    chart = {"apiVersion": "v2", "name": "app", "version": "1.0.0"}
    chart["dependencies"] = [{"name": "echo", "version": "1.0.0", "repository": "@acme"}]
    known = [repository_secret(name="acme", url="https://charts.invalid")] * secrets
    files = (
        argocd(application("app", "app"), *known)
        | {"app/Chart.yaml": chart}
        | below("vendor/echo", chart_files())
    )
    assert (
        codes(tmp_path, files, local_sources={"https://charts.invalid": str(tmp_path / "vendor")}) == expected
    )


@pytest.mark.parametrize(("revision", "field"), [("latest", "tag"), ("1.x", "version"), (DIGEST, "digest")])
def test_the_revision_of_an_oci_source(revision, field):
    chart = remote_chart(
        ApplicationSource(repo_url=Text("oci://r.invalid/web"), target_revision=Text(revision))
    )
    assert getattr(chart, field) == revision


def test_a_version_with_a_digest_reaches_the_templates(tmp_path):
    objects = (
        source("OCIRepository", url="oci://r.invalid/echo"),
        release(chartRef={"kind": "OCIRepository", "name": "charts"}),
    )
    with ExitStack() as stack:
        files, folders = (
            flux(app=objects) | below("echo", chart_files()),
            {"oci://r.invalid/echo": str(tmp_path / "echo")},
        )
        assert (
            rendered(stack, tmp_path, files, local_sources=folders).resources[-1].body["data"]["chart"]
            == "1.0.0+000000000000"
        )


def test_the_dry_source_stands_for_a_hydrated_branch(tmp_path):
    own = application("app", "app")
    dry = own["spec"].pop("source") | {"targetRevision": "HEAD"}
    own["spec"]["sourceHydrator"] = {"drySource": dry, "syncSource": {"targetBranch": "live", "path": "app"}}
    with ExitStack() as stack:
        assert rendered(stack, tmp_path, argocd(own, app=[config()])).resources[-1].name == "settings"


@pytest.mark.parametrize(
    ("generator", "name", "is_go", "expected"),
    [
        ({"pullRequest": {"github": {"owner": "a"}}}, "pr-{{number}}", False, ["pr-7"]),
        ({"pullRequest": {"values": {"id": "n{{.number}}"}}}, "{{.values.id}}", True, ["n7"]),
        ({"plugin": {"input": {"parameters": {"a": "b"}}}}, "{{generator.input.parameters.a}}", False, ["b"]),
        ({"scmProvider": {}}, "pr-{{number}}", False, []),
    ],
)
def test_stand_in_parameters(generator, name, is_go, expected, tmp_path):
    entries = [
        {"applicationSet": "argocd/s*", "generator": each, "parameters": [{"number": "7"}]}
        for each in ("pullRequest", "plugin")
    ]
    files = argocd(application_set([generator], name, "app", goTemplate=is_go), app=[config()])
    files[".krm.yaml"] = json.dumps({"apiVersion": "krm/v1", "argocdGenerators": entries})
    with ExitStack() as stack:
        _, generating, *applications = rendered(stack, tmp_path, files).units
    assert [each.key.name for each in applications if each.resources] == expected
    assert generating.is_complete == bool(expected)


PARTIAL = in_namespace(manifest("Deployment", "web", "apps/v1", spec={"replicas": 3}))
MERGED = annotated(PARTIAL, {"kustomize.toolkit.fluxcd.io/ssa": "merge"})


def synced_with(*options):
    return argocd(
        application("app", "app", spec={"syncPolicy": {"syncOptions": list(options)}}), app=[PARTIAL]
    )


@pytest.mark.parametrize(
    ("files", "is_refused"),
    [
        (flux(app=[MERGED]), False),
        (argocd(app=[MERGED]), True),
        ({"app/kustomization.yaml": {"resources": ["web.yaml"]}, "app/web.yaml": MERGED}, False),
        (synced_with("ServerSideApply=true", "Validate=false"), False),
        (synced_with("ServerSideApply=true"), True),
        (synced_with("Validate=false"), True),
    ],
)
def test_only_its_own_controller_merges_a_partial_object(files, is_refused, tmp_path):
    root = write(tmp_path, files | {".git/HEAD": ""})
    assert any(each.severity == "error" for each in findings(root)) == is_refused
