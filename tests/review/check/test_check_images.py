"""`--check-images`, against a registry and a chart repository on loopback."""

import json

import pytest

from krm.gitops.charts.fetch.lookups import image_reference
from tests.review.repositories import commit_all, flux_kustomization, manifest
from tests.support.charts import archive_of, chart_files, publish, push
from tests.support.loopback import serving


@pytest.mark.parametrize(
    ("image", "expected"),
    [
        ("nginx", "oci://docker.io/library/nginx latest"),
        ("team/app:1.0", "oci://docker.io/team/app 1.0"),
        ("registry.example:5000/a/b__c:v1", "oci://registry.example:5000/a/b__c v1"),
        ("localhost/app:1@sha256:0a", "oci://localhost/app sha256:0a"),
        ("app:${TAG}", "None"),
        ("registry.example/../token", "None"),
        ("https://example.com/logo.png", "None"),
    ],
)
def test_an_image_is_looked_for_where_a_runtime_would(image, expected):
    assert str(image_reference(image)) == expected


@pytest.fixture(scope="module")
def shop(registry, tmp_path_factory):
    """The name of an artifact that has the tag 1.0.0, and its digest."""
    archive = tmp_path_factory.mktemp("pushed") / "shop-1.0.0.tgz"
    archive.write_bytes(archive_of(chart_files("shop"), "shop/"))
    return f"{registry}/lookups/shop", push(archive, f"oci://{registry}/lookups")


@pytest.fixture
def server(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    publish(site, {"1.0.0": b""})
    with serving(site) as running:
        yield running


def pod(*images, **more):
    containers = [{"name": f"c{number}", "image": image, **more} for number, image in enumerate(images)]
    return manifest("Pod", "web", namespace="default", spec={"containers": containers})


def cluster(*documents):
    apps = flux_kustomization("apps", "./apps")
    return {"clusters/prod/apps.yaml": apps, "apps/all.yaml": "---\n".join(documents)}


def found(krm, *arguments, command="check"):
    report = json.loads(krm(command, "--check-images", "--format", "json", *arguments).stdout)
    found = (one for each in report["findings"] for one in (each, *each.get("alike", ())))
    return [f"{each['severity']} {each['code']}: {each['message']}" for each in found]


def test_a_missing_tag_name_or_digest_is_an_error(project, krm, shop):
    name, digest = shop
    missing = f"{name}:1.0.1", f"{name}s:1.0.0", f"{name}:1.0.0@sha256:{'0' * 64}"
    project(cluster(pod(f"{name}:1.0.0", f"{name}:moved@{digest}", *missing)))
    assert sorted(found(krm)) == sorted(
        f"error image-missing: the image {each} does not exist: the registry does not have it"
        for each in missing
    )
    assert krm("check").returncode == 0


def test_the_finding_points_at_the_line_that_set_the_tag(project, krm, shop):
    kustomization = f"resources: [pod.yaml]\nimages:\n- name: web\n  newName: {shop[0]}\n  newTag: 2.0.0\n"
    project({"app/kustomization.yaml": kustomization, "app/pod.yaml": pod("web")})
    assert krm("check", "--check-images").stdout.startswith("app/kustomization.yaml:")


def test_what_is_never_pulled_is_not_asked_for(project, krm, shop):
    project(cluster(pod(f"{shop[0]}:local", imagePullPolicy="Never")))
    assert found(krm) == []


def test_a_server_that_refuses_gives_one_warning(project, krm, server):
    def refuse(handler):
        handler.send_response(403)
        handler.end_headers()

    host = server.url.removeprefix("http://")
    server.routes |= {f"/v2/{name}/manifests/1": refuse for name in "ab"}
    project(cluster(pod(f"{host}/a:1", f"{host}/b:1")))
    done = krm("check", "--check-images")
    assert (done.returncode, done.stdout.count("warning[image-unchecked]")) == (0, 1)


def release(url, chart, version, **values):
    kind = {"type": "oci"} if url.startswith("oci") else {}
    spec = {"interval": "1h", "url": url, **kind}
    source = manifest("HelmRepository", "charts", "source.toolkit.fluxcd.io/v1", "default", spec=spec)
    wanted = {"chart": chart, "version": version, "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
    spec = {"interval": "1h", "chart": {"spec": wanted}, "values": values}
    return cluster(source, manifest("HelmRelease", "shop", "helm.toolkit.fluxcd.io/v2", "default", spec=spec))


@pytest.mark.parametrize(("version", "exists"), [("1.x", True), ("1.0.1", False)])
@pytest.mark.parametrize("is_oci", [True, False])
def test_the_version_of_a_release(project, krm, shop, server, is_oci, version, exists):
    url, chart = f"oci://{shop[0]}".rsplit("/", 1) if is_oci else (server.url, "echo")
    project(release(url, chart, version))
    assert [each.partition(":")[0] for each in found(krm)] == ([] if exists else ["error chart-missing"])
    assert not any(path.endswith(".tgz") for path in server.requests)


def test_the_chart_of_an_application(project, krm, server):
    spec = {
        "project": "default",
        "source": {"repoURL": server.url, "chart": "echo", "targetRevision": "2.0.0"},
        "destination": {"server": "https://kubernetes.default.svc"},
    }
    project({"argocd/a.yaml": manifest("Application", "a", "argoproj.io/v1alpha1", "argocd", spec=spec)})
    assert [each.partition(":")[0] for each in found(krm)] == ["error chart-missing"]


def test_an_image_in_values_is_only_a_warning(project, krm, shop, server):
    project(release(server.url, "echo", "1.0.0", image={"repository": shop[0], "tag": "1.0.1"}))
    assert [each.partition(":")[0] for each in found(krm)] == ["warning image-missing"]


@pytest.mark.parametrize("command", ["check", "review"])
def test_with_a_base_only_what_is_new_is_asked_for(project, krm, server, command):
    host = server.url.removeprefix("http://")
    commit_all(project(cluster(pod(f"{host}/app:old"))))
    project(cluster(pod(f"{host}/app:old", f"{host}/app:new")))
    [only] = found(krm, "--base", "HEAD", command=command)
    assert "app:new does not exist" in only
    assert [path for path in server.requests if "manifests" in path] == ["/v2/app/manifests/new"]


def test_a_review_sees_a_new_tag_in_values(project, krm, shop, server):
    def with_tag(tag):
        return project(release(server.url, "echo", "1.0.0", image={"repository": shop[0], "tag": tag}))

    commit_all(with_tag("1.0.0"))
    with_tag("1.0.1")
    assert "warning[image-missing]" in krm("review", "--base", "HEAD", "--check-images").stdout
