"""What a URL and a remote base may not do, and how their mistakes are shown."""

import base64
import signal
import subprocess
import sys
import threading

import pytest

from tests.support.peers import require

POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n"


@pytest.fixture
def refusal(uses, krm):
    def build(entry, *flags):
        uses(entry)
        done = krm("build", *flags)
        assert (done.returncode, done.stdout) == (1, "")
        assert "krm-clones" not in done.stderr
        return done.stderr

    return build


@pytest.mark.parametrize(
    "entry",
    [
        *("{url}?ref=--help", "{url}?ref=main:other", "{url}?ref=a%0Ab", "{url}?ref=v1;timeout=5"),
        *("ssh://-v/org/repo", "ssh://git@-v/org/repo", "git@-v:org/repo"),
    ],
)
def test_no_url_becomes_an_option(entry, server, refusal):
    assert "error[remote-invalid]" in refusal(entry.format(url=f"git::{server.url}/org/repo"))
    assert server.requests == []


@pytest.mark.parametrize(
    "text",
    [
        "resources: [../../../../outside]",
        "resources: [../../../../absent]",
        "resources: [link]",
        "resources: ['{root}/outside/pod.yaml']",
        "resources: [../pod.yaml]",
        "configMapGenerator: [{{name: c, files: [link/pod.yaml]}}]",
        "resources: ['file://{root}/site/org/repo//base']",
    ],
)
def test_a_base_stays_in_its_clone(text, server, project, commit, refusal):
    root = project({"outside/kustomization.yaml": "resources: [pod.yaml]", "outside/pod.yaml": POD})
    folder = commit({"base/kustomization.yaml": text.format(root=root), "pod.yaml": POD})
    (folder / "base/link").symlink_to(root / "outside")
    commit({})
    message = refusal(f"{server.url}/org/repo//base?ref=main", "--load-restrictor=LoadRestrictionsNone")
    assert message.startswith(f"{server.url}/org/repo//base/kustomization.yaml?ref=main:1:")
    assert "error[path-forbidden]" in message


@pytest.mark.parametrize(
    ("suffix", "said"),
    [
        ("//..", "error[path-forbidden]"),
        ("//absent", "error[path-missing]"),
        ("//empty/readme", "org/repo//empty/readme is a file"),
        ("//empty", "org/repo//empty has no kustomization.yaml"),
        ("?ref=absent", "couldn't find remote ref absent"),
        ("-absent", "nor is it a file of resources"),
    ],
)
def test_what_the_repository_lacks(suffix, said, server, commit, refusal):
    commit({"empty/readme": "no resource"})
    assert said in refusal(f"{server.url}/org/repo{suffix}")


def test_a_submodule_cannot_name_a_local_repository(server, commit, git, refusal, project):
    project({"gitconfig": '[protocol "file"]\nallow = always\n'})
    inner = commit({"kustomization.yaml": "resources: []"}, "inner")
    git(commit({"kustomization.yaml": "resources: [inner]"}), "submodule", "add", f"file://{inner}", "inner")
    commit({})
    assert "transport 'file' not allowed" in refusal(f"{server.url}/org/repo")


def test_a_cycle_through_repositories(server, commit, refusal):
    a, b = f"{server.url}/org/a", f"{server.url}/org/b"
    commit({"kustomization.yaml": f"resources: ['{b}']"}, "org/a")
    commit({"kustomization.yaml": f"resources: ['{a}']"}, "org/b")
    assert f"error[kustomization-cycle]: a cycle: {a} -> {b} -> {a}\n" in refusal(a)


def test_credentials(server, commit, uses, krm, refusal):
    reader = "configMapGenerator: [{name: c, files: [.git/config]}]"
    commit(
        {
            "kustomization.yaml": reader,
            "base/Kustomization": "resources: []",
            "part/Kustomization": "kind: Component",
        }
    )
    server.authorization = "Basic " + base64.b64encode(b"me:hunter2").decode()
    url = server.url.replace("//", "//me:hunter2@") + "/org/repo"
    assert "terminal prompts disabled" in refusal(f"{server.url}/org/repo")
    assert "hunter2" not in refusal(url) + refusal(f"{url}//part") + refusal(f"{url}?ref=absent")
    uses(f"{url}//base")
    plan = krm("plan").stdout
    assert f"layer {server.url}/org/repo//base" in plan
    assert "hunter2" not in plan


def test_a_chart_in_a_base(server, commit, uses, same_as_kustomize, refusal):
    require("helm")
    chart = {
        "Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}",
        "values.yaml": "",
        "templates/a.yaml": POD,
    }
    files = {f"charts/c/{name}": text for name, text in chart.items()}
    folder = commit(files | {"kustomization.yaml": "helmCharts: [{name: c}]"})
    uses(f"{server.url}/org/repo")
    assert "name: web" in same_as_kustomize("--enable-helm").stdout
    (folder / "charts/c/templates/link.yaml").symlink_to(folder / "kustomization.yaml")
    commit({})
    assert "leads outside its repository" in refusal(f"{server.url}/org/repo", "--enable-helm")


@pytest.fixture
def stalled(server, git):
    """A repository that never answers, and the event of being asked."""
    asked = threading.Event()

    def stall(request):
        asked.set()
        request.rfile.read()

    server.routes["/org/repo/info/refs"] = stall
    return f"git::{server.url}/org/repo", asked


def test_the_timeout(stalled, refusal):
    assert "git took more than 0.5 s" in refusal(f"{stalled[0]}?timeout=500ms")


def test_ctrl_c_ends_quietly_and_leaves_no_clone(stalled):
    url, asked = stalled
    with subprocess.Popen([sys.executable, "-m", "krm", "build", url], stderr=subprocess.PIPE) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)
