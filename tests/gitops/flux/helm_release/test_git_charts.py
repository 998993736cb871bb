"""Charts in another git repository, which is cloned from a server on loopback."""

import subprocess

import pytest

from tests.gitops.flux.helm_release.releases import cluster_files, helm_release, source
from tests.support.charts import below, chart_files
from tests.support.loopback import serving
from tests.support.peers import require


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It has the tags v1.0.0 and v1.1.0, and version 2.0.0 on main. `first` is the oldest commit."""
    folder = tmp_path_factory.mktemp("site") / "charts"

    def git(*arguments):
        command = [require("git"), "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()

    for version in ("1.0.0", "1.1.0", "2.0.0"):
        for path, text in (below("deploy", chart_files(version=version)) | {"prod.yaml": "a: é"}).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8")
        git("init", "--initial-branch=main")
        git("add", ".")
        git("commit", "--no-gpg-sign", "--message=change")
        if version != "2.0.0":
            git("tag", f"v{version}")
    with serving(folder.parent) as running:
        running.first = git("rev-parse", "v1.0.0")
        yield running


def from_git(url, ref, name="web", path="deploy", **chart_spec):
    chart_spec["sourceRef"] = {"kind": "GitRepository", "name": name}
    return source("GitRepository", name, url=url, ref=ref) + helm_release(
        name, path=path, chart_spec=chart_spec
    )


def test_each_kind_of_ref(server, expand):
    refs = {
        "branch": ({"branch": "main"}, "2.0.0"),
        "tag": ({"tag": "v1.0.0", "branch": "main"}, "1.0.0"),
        "range": ({"semver": "1.x"}, "1.1.0"),
        "name": ({"name": "refs/tags/v1.1.0"}, "1.1.0"),
        "commit": ({"commit": server.first}, "1.0.0"),
    }
    done = expand("".join(from_git(f"{server.url}/charts", ref, name) for name, (ref, _) in refs.items()))
    assert ([done.echoed(name)[0] for name in refs], done.codes) == ([each for _, each in refs.values()], [])


def test_a_tag_is_fetched_once_and_a_branch_each_time(server, expand):
    url = f"{server.url}/charts"
    objects = from_git(url, {"tag": "v1.0.0"}, valuesFiles=["prod.yaml"]) + from_git(
        url, {"branch": "main"}, "head"
    )
    assert expand(objects).echoed() == ("1.0.0+1", {"a": "é"})
    server.requests.clear()
    offline = expand(objects, remote_bases=False)
    assert offline.echoed() == ("1.0.0+1", {"a": "é"})
    assert (offline.codes, offline.releases["head"].resources, server.requests) == (
        ["chart-unavailable"],
        None,
        [],
    )


@pytest.mark.parametrize(
    ("folder", "ref"),
    [("absent", {}), ("charts", {"tag": "v9"}), ("charts", {"semver": "9.x"}), ("charts", {"name": "--all"})],
)
def test_what_cannot_be_fetched_is_one_warning(folder, ref, server, expand):
    url = f"{server.url}/{folder}".replace("//", "//reader:open-sesame@")
    done = expand(from_git(url, ref) + helm_release("other"))
    assert (done.codes, list(done.objects)) == (["chart-unavailable"], ["ConfigMap/other"])
    assert "sesame" not in done.text


def test_a_path_that_is_no_chart_is_named_by_its_url(server, expand):
    done = expand(from_git(f"{server.url}/charts", {"branch": "main"}, path="deploy/templates"))
    assert done.errors == ["chart-invalid"] and f"{server.url}/charts//deploy/templates" in done.text


def test_without_the_flag_nothing_is_fetched(server, project, krm):
    project(cluster_files(from_git(f"{server.url}/charts", {"branch": "main"})))
    server.requests.clear()
    assert (krm("check", "cluster/ks.yaml", "--source", ".").returncode, server.requests) == (0, [])
