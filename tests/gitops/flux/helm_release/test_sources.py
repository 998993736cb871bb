"""Where the chart of a HelmRelease comes from."""

import pytest

from tests.gitops.flux.helm_release.releases import (
    OWN,
    from_oci_repository,
    from_repository,
    helm_release,
    source,
)
from tests.support.charts import archive_of, below, chart_files, helm, push
from tests.support.loopback import serving

VERSIONS = ("1.0.0", "1.2.0+build", "2.0.0", "3.0.0-rc.1")
FILES = {"values.yaml": "a: default\nb: default\n", "prod.yaml": "b: prod\n"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for version in VERSIONS:
        (folder / f"echo-{version}.tgz").write_bytes(archive_of(chart_files(version=version, more=FILES)))
    helm("repo", "index", folder)
    return folder


@pytest.fixture(scope="module")
def digests(site, registry):
    return {each: push(site / f"echo-{each}.tgz", f"oci://{registry}/sources") for each in VERSIONS}


@pytest.mark.parametrize(
    ("wanted", "version"),
    [("1.0.0", "1.0.0"), ("1.x", "1.2.0+build"), ("", "2.0.0"), (">=1.0.0-0", "3.0.0-rc.1")],
)
def test_a_helm_repository_over_http_and_oci(wanted, version, site, registry, digests, expand):
    with serving(site) as server:
        objects = from_repository(server.url, version=wanted)
        objects += from_repository(
            f"oci://{registry}/sources", version=wanted, name="oci", source_spec={"type": "oci"}
        )
        done = expand(objects)
    assert (done.echoed()[0], done.echoed("oci")[0], done.codes) == (version, version, [])


def test_an_oci_repository_by_tag_range_and_digest(registry, digests, expand):
    refs = {
        "tag": ({"tag": "1.2.0_build"}, "1.2.0+build"),
        "range": ({"semver": ">=1", "tag": "1.0.0"}, "2.0.0"),
        "filter": ({"semver": ">=1", "semverFilter": r"^1\.0"}, "1.0.0"),
        "digest": ({"digest": digests["3.0.0-rc.1"], "tag": "1.0.0"}, "3.0.0-rc.1"),
    }
    url = f"oci://{registry}/sources/echo"
    done = expand("".join(from_oci_repository(url, ref, name) for name, (ref, _) in refs.items()))
    for name, (_, version) in refs.items():
        assert done.echoed(name)[0] == f"{version.partition('+')[0]}+{digests[version][7:19]}"


def test_a_layer_of_another_type_is_refused(registry, digests, expand):
    selector = {"layerSelector": {"mediaType": "text/plain"}}
    done = expand(
        from_oci_repository(f"oci://{registry}/sources/echo", {"tag": "1.0.0"}, source_spec=selector)
    )
    assert done.errors == ["chart-invalid"] and "no layer of the type text/plain" in done.text


def test_a_helm_chart_and_its_values_files(site, expand):
    with serving(site) as server:
        reference = {"kind": "HelmRepository", "name": "charts"}
        objects = source("HelmRepository", namespace="shared", url=server.url)
        objects += source(
            "HelmChart",
            namespace="shared",
            chart="echo",
            version="2.x",
            sourceRef=reference,
            valuesFiles=["prod.yaml"],
        )
        done = expand(
            objects + helm_release(chartRef={"kind": "HelmChart", "name": "charts", "namespace": "shared"})
        )
    assert done.echoed() == ("2.0.0+1", {"b": "prod"})


def test_values_files_in_git_start_at_the_root(expand):
    spec = {
        "valuesFiles": ["./charts/echo/values.yaml", "prod.yaml", "absent.yaml"],
        "reconcileStrategy": "Revision",
    }
    files = {"prod.yaml": "b: root\n"}
    done = expand(
        helm_release(chart_spec=spec | {"ignoreMissingValuesFiles": True}), chart_files(more=FILES), files
    )
    assert done.echoed() == ("1.0.0+000000000000.1", {"a": "default", "b": "root"})
    assert expand(helm_release(chart_spec=spec), chart_files(more=FILES), files).errors == ["path-missing"]


def test_an_archive_in_git(expand):
    done = expand(
        helm_release(path="vendor/echo.tgz"),
        files={"vendor/echo.tgz": archive_of(chart_files(version="7.0.0"))},
    )
    assert done.echoed()[0] == "7.0.0"


def with_dependencies(*entries):
    chart = chart_files("top", own="")
    chart["Chart.yaml"] += "dependencies:\n" + "".join(f"- {{{each}}}\n" for each in entries)
    return chart


def test_dependencies_come_from_folders_and_servers(site, registry, digests, expand, tmp_path):
    near = below(
        "charts/near", chart_files("near", near="{apiVersion: v1, kind: Secret, metadata: {name: near}}")
    )
    with serving(site) as server:
        for url in (server.url, f"oci://{registry}/sources"):
            chart = with_dependencies(
                "name: near, version: 1.x, repository: 'file://../near'",
                f"name: echo, alias: far, version: '<2', repository: '{url}'",
            )
            done = expand(helm_release(values={"far": {"a": "set"}}), chart, near)
            assert done.echoed() == ("1.2.0+build", {"a": "set", "b": "default", "global": {}})
            assert "Secret/near" in done.objects
    assert not (tmp_path / "charts/echo/charts").exists()


@pytest.mark.parametrize(
    ("entry", "code"),
    [
        ("name: near, version: 2.x, repository: 'file://../near'", "chart-invalid"),
        ("name: top, version: 1.x, repository: 'file://.'", "chart-invalid"),
        ("name: near, repository: '@stable'", "chart-invalid"),
        ("name: near, repository: 'file://../../..'", "path-forbidden"),
        ("name: absent", "path-missing"),
    ],
)
def test_dependencies_that_cannot_be_met(entry, code, expand):
    assert expand(
        helm_release(), with_dependencies(entry), below("charts/near", chart_files("near"))
    ).errors == [code]


def test_a_folder_stands_in_for_any_source(site, expand, tmp_path):
    git = {"sourceRef": OWN | {"name": "other"}}
    objects = from_repository("https://charts.invalid/", version="1.x")
    objects += from_oci_repository("oci://registry.invalid/a/echo", {"tag": "2.0.0"}, "below")
    objects += from_oci_repository("oci://registry.invalid/b/renamed", {"tag": "latest"}, "itself")
    objects += from_repository("https://by-key.invalid", name="key")
    objects += source(
        "GitRepository", "other", "flux-system", url="https://git.invalid/c.git"
    ) + helm_release("git", path="echo", chart_spec=git)
    folders = {
        "https://charts.invalid": site,
        "oci://registry.invalid/a": site,
        "oci://registry.invalid/b/renamed": tmp_path / "charts/echo",
        "HelmRepository/apps/key": site,
        "https://git.invalid/c": tmp_path / "charts",
    }
    done = expand(
        objects,
        chart_files(version="9.0.0"),
        local_sources={k: str(v) for k, v in folders.items()},
        remote_bases=False,
    )
    assert [done.echoed(name)[0] for name in ("web", "below", "itself", "key", "git")] == [
        "1.2.0+build",
        "2.0.0+000000000000",
        "9.0.0+000000000000",
        "1.0.0",
        "9.0.0",
    ]
    assert done.codes == []


def test_a_folder_with_another_version_says_so(expand, tmp_path):
    folders = {"https://charts.invalid": str(tmp_path / "charts")}
    done = expand(
        from_repository("https://charts.invalid", version="2.0.0"), local_sources=folders, remote_bases=False
    )
    assert (done.echoed()[0], done.codes) == ("1.0.0", ["chart-version-differs"])


def test_a_chart_that_is_not_at_hand_gives_one_warning_and_stops_nothing(site, registry, expand):
    with serving(site) as server:
        missing = [
            from_repository(server.url, version="9.x", name="version"),
            from_repository(server.url, chart="ecko", name="name"),
            from_repository(f"{server.url}/nowhere", name="index"),
            from_repository(server.url, version="${VERSION}", name="variable"),
            from_oci_repository(f"oci://{registry}/nothing", {"tag": "1.0.0"}, "tag"),
            source("GitRepository", "other", "flux-system", url=f"{server.url}/no-git")
            + helm_release("git", chart_spec={"sourceRef": OWN | {"name": "other"}}),
        ]
        done = expand("".join(missing) + helm_release())
    assert (done.codes, list(done.objects)) == (["chart-unavailable"] * len(missing), ["ConfigMap/web"])
    assert all(
        unit.unknown and unit.resources is None for name, unit in done.releases.items() if name != "web"
    )
    assert 'did you mean "echo"' in done.text and "the highest is 2.0.0" in done.text


def test_no_remote_bases_fetches_nothing(site, expand):
    with serving(site) as server:
        dependent = with_dependencies(f"name: echo, version: 1.0.0, repository: '{server.url}'")
        done = expand(from_repository(server.url) + helm_release("git"), dependent, remote_bases=False)
        assert (done.codes, server.requests) == (["chart-unavailable"] * 2, [])
