"""Files that come over HTTP."""

import base64
import contextlib

import pytest

from krm.base import limits

POD = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n"


def answer(status, body=b"", **headers):
    def handle(request):
        request.send_response(status)
        for name, value in headers.items():
            request.send_header(name.replace("_", "-"), value)
        request.end_headers()
        with contextlib.suppress(ConnectionError):
            request.wfile.write(body)

    return handle


@pytest.mark.parametrize(
    "path", ["pod.yaml", "a/pod.yaml", "a/b/pod?ref=main", "moved", "caf\u00e9 pod.yaml"]
)
def test_a_resource_and_its_origin(path, server, project, uses, same_as_kustomize):
    project({f"site/{name}": POD for name in ("pod.yaml", "a/pod.yaml", "a/b/pod", "caf\u00e9 pod.yaml")})
    server.routes["/moved"] = answer(302, Location="/pod.yaml")
    uses(f"{server.url}/{path}", more="buildMetadata: [originAnnotations]")
    assert "name: web" in same_as_kustomize().stdout


def test_any_file_may_be_remote_and_is_fetched_once(server, project, uses, same_as_kustomize):
    labels = "apiVersion: builtin\nkind: LabelTransformer\nmetadata: {name: l}\nlabels: {a: b}\n"
    labels += "fieldSpecs: [{path: metadata/labels, create: true}]"
    files = {"pod.yaml": POD, "patch.yaml": POD + "spec: {a: b}", "a.env": "A=1", "labels.yaml": labels}
    project({f"site/{name}": text for name, text in files.items()})
    url = server.url
    more = f"patches: [{{path: '{url}/patch.yaml'}}]\ntransformers: ['{url}/labels.yaml']\n"
    more += f"configMapGenerator: [{{name: c, envs: ['{url}/a.env'], files: ['{url}/pod.yaml']}}]"
    uses(f"{url}/pod.yaml", more=more)
    assert same_as_kustomize().returncode == 0
    assert sorted(server.requests[5:]) == sorted(f"/{name}" for name in files)


def test_credentials_are_sent_but_never_shown(server, project, uses, krm):
    project({"site/a/b/pod.yaml": POD, "site/a/b/bad.yaml": "a: b: c"})
    server.authorization = "Basic " + base64.b64encode(b"me:hunter2").decode()
    url = server.url.replace("//", "//me:hunter2@") + "/a/b"
    uses(f"{url}/pod.yaml?token=hunter2", more="buildMetadata: [originAnnotations]")
    runs = [krm("build"), krm("plan"), krm("build", "--no-remote-bases")]
    for entry in (
        f"{url}/bad.yaml",
        f"{url}/absent.yaml?token=hunter2",
        f"{url}/pod.yaml".replace("me:", "x:"),
    ):
        uses(entry)
        runs.append(krm("build"))
    assert [done.returncode for done in runs] == [0, 0, 1, 1, 1, 1]
    assert "hunter2" not in "".join(done.stdout + done.stderr for done in runs)
    assert runs[3].stderr.startswith(f"{server.url}/a/b/bad.yaml:1:")


@pytest.mark.parametrize(
    ("handler", "said"),
    [
        (answer(404), "status 404"),
        (answer(302, Location="file:///pod.yaml"), "only http:// and https://"),
        (answer(302, Location="/pod.yaml"), "redirects in a circle"),
        (lambda request: request.rfile.read(), "timed out"),
        (lambda request: answer(200, b"#" * (limits.FILE_BYTES + 1))(request), "error[limit-exceeded]"),
    ],
)
def test_failures(handler, said, server, uses, krm):
    server.routes["/pod.yaml"] = handler
    uses(f"{server.url}/pod.yaml" + ("?timeout=200ms" if said == "timed out" else ""))
    done = krm("build")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("kustomization.yaml:2:3: error")
    assert said in done.stderr


def test_no_remote_bases_refuses_before_any_request(server, uses, krm):
    for path in ("pod.yaml", "org/repo//base"):
        uses(f"{server.url}/{path}")
        assert "error[remote-disabled]" in krm("build", "--no-remote-bases").stderr
    assert "error[remote-disabled]" in krm("build", "--no-remote-bases", f"{server.url}/org/repo").stderr
    assert server.requests == []
