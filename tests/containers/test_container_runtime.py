"""`--runtime container`, and third-party functions in containers."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import time

import pytest

from krm.orchestrator.catalog import format_catalog, image_name
from tests.orchestrator.runtimes.projects import EVERY_BUILTIN, POD, declared, using
from tests.support.building import build, where
from tests.support.docker_engine import PREFIX, containers_of, docker_only
from tests.support.loopback import serving
from tests.support.peers import ROOT, unavailable

ONE_STEP = {"kustomization.yaml": "resources: [pod.yaml]\nnamespace: prod\n", "pod.yaml": POD}
# A generator that tells what it sees.
PROBE = """
grep -q '^[^ ]* / [^ ]* ro' /proc/mounts && root=read-only || root=writable
cat <<END
apiVersion: v1
kind: ConfigMap
metadata: {name: probe}
data:
  user: "$(id -u)"
  root: $root
  devices: "$(ls /sys/class/net | grep -c '^eth')"
  env: "$ONE $TWO $THREE $LOG_TO_STDERR"
  files: "$(cat /a/text /b/text 2>/dev/null)"
  mount: "$(touch /a/new 2>/dev/null && echo writable)"
END
"""


def catalog_with(image):
    """A catalog in which this image stands for the function `namespace`."""
    return format_catalog(PREFIX).replace(image_name("namespace", PREFIX), image)


@docker_only
def test_every_builtin_gives_the_same_bytes_and_warnings(image_of, project, krm):
    project({"catalog.yaml": krm("catalog", "--prefix", PREFIX).stdout})
    want = krm("build", EVERY_BUILTIN)
    got = krm("build", "--runtime=container", "--catalog=catalog.yaml", EVERY_BUILTIN)
    assert (got.returncode, got.stdout, got.stderr) == (0, want.stdout, want.stderr)


def test_our_functions_are_locked_down(shell_image, project):
    image = shell_image(f"exec >&2\n{PROBE}\nexit 3")
    folder = project(ONE_STEP | {"catalog.yaml": catalog_with(image)})
    error = build(folder, runtime="container", catalog=str(folder / "catalog.yaml")).error
    assert where(error) == ("function-failed", "kustomization.yaml", 2)
    assert error.message == "the function namespace failed with exit status 3"
    assert 'user: "65534"\n  root: read-only\n  devices: "0"' in error.help


def test_a_missing_image_is_named(base_image, project):
    folder = project(ONE_STEP | {"catalog.yaml": catalog_with(f"{PREFIX}/absent:1")})
    error = build(folder, runtime="container", catalog=str(folder / "catalog.yaml")).error
    assert (error.code, f"{PREFIX}/absent:1" in error.message) == ("function-missing", True)


@docker_only
def test_a_pull_that_fails_midway_gives_the_engines_reason(base_image, project, tmp_path):
    def blob(media_type, content):
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        return {"mediaType": f"application/vnd.docker.{media_type}", "size": len(content), "digest": digest}

    manifest = {
        "schemaVersion": 2,
        "mediaType": "application/vnd.docker.distribution.manifest.v2+json",
        "config": blob("container.image.v1+json", b"{}"),
        "layers": [blob("image.rootfs.diff.tar.gzip", b"layer")],
    }

    def answering(status, document, media_type="application/json"):
        def answer(request):
            request.send_response(status)
            request.send_header("Content-Type", media_type)
            request.end_headers()
            request.wfile.write(json.dumps(document).encode())

        return answer

    refusal = answering(403, {"errors": [{"code": "DENIED", "message": "the quota is used up"}]})
    with serving(tmp_path) as registry:
        registry.routes["/v2/"] = answering(200, {})
        for reference in ("1", blob("", json.dumps(manifest).encode())["digest"]):
            registry.routes[f"/v2/move/manifests/{reference}"] = answering(
                200, manifest, manifest["mediaType"]
            )
        for each in (manifest["config"], *manifest["layers"]):
            registry.routes[f"/v2/move/blobs/{each['digest']}"] = refusal
        folder = project(
            ONE_STEP | {"catalog.yaml": catalog_with(f"127.0.0.1:{registry.server_port}/move:1")}
        )
        error = build(folder, runtime="container", catalog=str(folder / "catalog.yaml")).error
    assert (error.code, "the quota is used up" in error.help) == ("function-missing", True), error.help


def test_a_container_that_hangs_is_removed(shell_image, project, monkeypatch):
    monkeypatch.setenv("KRM_FUNCTION_TIMEOUT", "1")
    image = shell_image("sleep 600")
    folder = project(using("transformers", declared(f"container: {{image: '{image}'}}")))
    assert build(folder, enable_alpha_plugins=True).error.code == "function-timeout"
    assert containers_of(image) == []


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_container_is_removed(sent, shell_image, project):
    image = shell_image("sleep 600")
    folder = project(ONE_STEP | {"catalog.yaml": catalog_with(image)})
    command = [sys.executable, "-m", "krm", "build", "--runtime=container", "--catalog=catalog.yaml"]
    # A test run in the background would pass on that it ignores SIGINT.
    with subprocess.Popen(
        command, cwd=folder, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not containers_of(image, "--filter=status=running"):
            time.sleep(0.05)
        process.send_signal(sent)
        assert process.wait() == 130
    assert containers_of(image) == []


@pytest.mark.parametrize(
    ("engine", "over_tls"), [("docker", False), ("docker", True), ("podman", False)], indirect=["engine"]
)
def test_a_large_input_passes_through_and_need_not_be_read(over_tls, monkeypatch, shell_image, project):
    if over_tls:
        monkeypatch.setenv(
            "DOCKER_HOST", os.environ.get("KRM_TEST_TLS_HOST") or unavailable("no engine has TLS")
        )
        monkeypatch.setenv("DOCKER_CERT_PATH", os.environ["KRM_TEST_TLS_CERTIFICATES"])
        monkeypatch.setenv("DOCKER_TLS_VERIFY", "1")
    large = f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: large}}\ndata: {{text: {'x' * 3_000_000}}}\n"
    for script, name in (("cat", "large"), (PROBE, "probe")):
        config = declared(f"container: {{image: '{shell_image(script)}'}}")
        folder = project(using("transformers", config) | {"pod.yaml": large})
        assert build(folder, enable_alpha_plugins=True).get("ConfigMap", name)


@docker_only
@pytest.mark.parametrize("flags", [(), ("--as-current-user",)])
def test_a_third_party_container_sees_what_kustomize_shows_it(flags, shell_image, project, same_as_kustomize):
    mounts = "[{type: bind, src: ./a, dst: /a}]"
    config = declared(f"container: {{image: '{shell_image(PROBE)}', envs: [ONE=1, TWO], mounts: {mounts}}}")
    folder = project(using("generators", config) | {"a/text": "a", "b/text": "b"})
    flags += ("--enable-alpha-plugins", "-e", "THREE=3", "--mount", f"type=bind,src={folder}/b,dst=/b")
    done = same_as_kustomize(*flags, env=os.environ | {"TWO": "2"})
    assert "env: 1 2 3 true\n  files: ab\n" in done.stdout


@docker_only
@pytest.mark.parametrize(
    "declaration",
    ["annotations: {config.kubernetes.io/container: 'IMAGE'}", "configFn: {container: {image: 'IMAGE'}}"],
)
def test_the_older_ways_to_name_an_image(declaration, shell_image, project, same_as_kustomize):
    config = f"apiVersion: example.com/v1\nkind: Edit\nmetadata: {{name: edit, {declaration}}}\n"
    project(using("transformers", config.replace("IMAGE", shell_image("sed s/nginx/caddy/"))))
    assert "image: caddy" in same_as_kustomize("--enable-alpha-plugins").stdout


def test_a_network_is_given_only_with_both_the_request_and_the_flag(shell_image, project):
    image = shell_image(PROBE)

    def run(asks):
        folder = project(using("generators", declared(f"container: {{image: '{image}', network: {asks}}}")))
        return build(folder, enable_alpha_plugins=True, network=True, network_name="krm-test-absent")

    assert run("false").get("ConfigMap", "probe")["data"]["devices"] == "0"
    assert "krm-test-absent" in run("true").error.message


def test_the_example_of_kustomize_functions_needs_no_engine(krm, tmp_path):
    env = os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/absent.sock"}
    assert krm("build", ROOT / "examples" / "kustomize-functions", env=env).returncode == 0
