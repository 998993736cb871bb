"""A real Argo CD on loopback: its API server, repo server and Redis. Also a pytest plugin: `argocd`.

It renders and generates, and never syncs. Give it only `file://` or loopback sources, and no destination
but `IN_CLUSTER`, which is the tests' API server: it connects to whatever an Application names.
"""

import json
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.api_server import (
    CRDS,
    HOST,
    PATIENCE_SECONDS,
    Response,
    is_listening,
    reserved_ports,
    wait_for,
)
from tests.support.peers import require

NAMESPACE = "argocd"
IN_CLUSTER = "https://kubernetes.default.svc"
_CORE = f"/api/v1/namespaces/{NAMESPACE}"
_APPLICATIONS = f"/apis/argoproj.io/v1alpha1/namespaces/{NAMESPACE}/applications"
_PART_OF = {"app.kubernetes.io/part-of": "argocd"}


class Refusal(Exception):
    """Argo CD could not render or generate."""


class ArgoCD:
    def __init__(self, api_server, port, redis_port, folder, environment):
        self.folder = folder
        self.environment = environment
        self.api_server = api_server
        self.port = port
        self.redis_port = redis_port

    def request(self, method, path, body=None):
        connection = HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)
        try:
            connection.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"})
            response = connection.getresponse()
            return Response(response.status, json.load(response))
        finally:
            connection.close()

    def generate(self, application_set):
        """Return the Applications of an ApplicationSet."""
        request = {"applicationSet": application_set}
        return _body(self.request("POST", "/api/v1/applicationsets/generate", request)).get(
            "applications", []
        )

    def render(self, application):
        """Return the objects of an Application. Argo CD replaces the values of Secrets by plus signs."""
        with self.holding(application):
            return self.manifests(application["metadata"]["name"])

    def details(self, query):
        """Return the tool that Argo CD chooses for a source, and the parameters that it offers."""
        url = quote(query["source"]["repoURL"], safe="")
        return _body(self.request("POST", f"/api/v1/repositories/{url}/appdetails", query))

    def manifests(self, name):
        body = _body(self.request("GET", f"/api/v1/applications/{name}/manifests"))
        return [json.loads(text) for text in body.get("manifests", [])]

    @contextmanager
    def holding(self, application):
        """Keep an Application in the cluster for the length of a `with` block."""
        assert application["spec"]["destination"].get("server") == IN_CLUSTER
        name = application["metadata"]["name"]
        metadata = application["metadata"] | {"namespace": NAMESPACE, "finalizers": []}
        uid = self.api_server.create(_APPLICATIONS, application | {"metadata": metadata})["metadata"]["uid"]
        try:
            wait_for(lambda: uid in self._listed_uids(name), f"Argo CD to see {name}")
            yield
        finally:
            self.api_server.request("DELETE", f"{_APPLICATIONS}/{name}")

    @contextmanager
    def knowing_clusters(self, secrets):
        """Register cluster Secrets for the length of a `with` block."""
        before = self._cluster_names()
        for secret in secrets:
            metadata = secret["metadata"] | {"namespace": NAMESPACE}
            self.api_server.create(f"{_CORE}/secrets", secret | {"metadata": metadata})
        try:
            wanted = {secret["stringData"]["name"] for secret in secrets}
            wait_for(lambda: wanted <= self._cluster_names(), "Argo CD to see the clusters")
            yield
        finally:
            for secret in secrets:
                self.api_server.request("DELETE", f"{_CORE}/secrets/{secret['metadata']['name']}")
            wait_for(lambda: self._cluster_names() == before, "Argo CD to forget the clusters")

    @contextmanager
    def configured(self, settings):
        """Give `argocd-cm` these entries for the length of a `with` block."""
        self._configure(settings | {"ui.bannercontent": json.dumps(settings)})
        try:
            yield
        finally:
            self._configure({})

    @contextmanager
    def with_plugin(self, config_folder):
        """Run the sidecar of a config management plugin for the length of a `with` block."""
        command = ["argocd", "--config-dir-path", str(config_folder), "--loglevel", "warn"]
        sockets = self.folder / "plugins"
        try:
            with process("argocd-cmp-server", command, self.folder, self.environment):
                wait_for(lambda: any(sockets.glob("*.sock")), "the plugin to start")
                yield
        finally:
            for each in sockets.glob("*.sock"):
                each.unlink()

    def empty_cache(self):
        with socket.create_connection((HOST, self.redis_port)) as redis:
            redis.sendall(b"FLUSHALL\r\n")
            assert redis.recv(16).startswith(b"+OK")

    def _configure(self, data):
        assert self.api_server.request("PUT", f"{_CORE}/configmaps/argocd-cm", _settings(data)).ok
        banner = data.get("ui.bannercontent")  # the one setting that its API shows as it is
        wait_for(
            lambda: self.request("GET", "/api/v1/settings").body.get("uiBannerContent") == banner,
            "Argo CD to read its settings",
        )
        self.empty_cache()

    def _listed_uids(self, name):
        items = self.request("GET", f"/api/v1/applications?name={name}").body.get("items") or []
        return [item["metadata"]["uid"] for item in items]

    def _cluster_names(self):
        template = {"metadata": {"name": "{{nameNormalized}}", "annotations": {"name": "{{name}}"}}}
        template["spec"] = {"project": "default"}
        spec = {"generators": [{"clusters": {}}], "template": template}
        applications = self.generate({"metadata": {"name": "probe", "namespace": NAMESPACE}, "spec": spec})
        return {each["metadata"]["annotations"]["name"] for each in applications}


def _body(response):
    if not response.ok:
        raise Refusal(response.body.get("message"))
    return response.body


def _settings(data):
    return {"metadata": {"name": "argocd-cm", "labels": _PART_OF}, "data": data}


def _schemaless_crd(kind):
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": "argoproj.io",
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}],
    }
    if kind == "ApplicationSet":
        spec["versions"][0]["subresources"] = {"status": {}}
    return {"metadata": {"name": f"{plural}.argoproj.io"}, "spec": spec}


def install(api_server, settings=()):
    """Create what Argo CD needs in the cluster, unless an earlier one left it there."""
    if api_server.request("GET", _CORE).ok:
        return
    for kind in ("AppProject", "ApplicationSet", "Application"):
        api_server.wait_until_served(api_server.create(CRDS, _schemaless_crd(kind)))
    api_server.create("/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
    api_server.create(f"{_CORE}/configmaps", _settings(dict(settings)))
    secret = {"metadata": {"name": "argocd-secret", "labels": _PART_OF}}
    api_server.create(f"{_CORE}/secrets", secret | {"stringData": {"server.secretkey": "for-tests"}})


def environment_for(api_server, folder, first_on_path=()):
    cluster = {
        "server": f"https://{HOST}:{api_server.port}",
        "certificate-authority": str(api_server.certificate),
    }
    kubeconfig = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "tests", "cluster": cluster}],
        "users": [{"name": "tests", "user": {"token": api_server.token}}],
        "contexts": [
            {"name": "tests", "context": {"cluster": "tests", "user": "tests", "namespace": NAMESPACE}}
        ],
        "current-context": "tests",
    }
    (folder / "kubeconfig").write_text(json.dumps(kubeconfig))
    for name in ("plugins", "tls", "ssh", "tmp"):
        (folder / name).mkdir()
    return {
        "PATH": os.pathsep.join([*map(str, first_on_path), os.environ["PATH"]]),
        "HOME": str(folder),
        "TMPDIR": str(folder / "tmp"),
        "KUBECONFIG": str(folder / "kubeconfig"),
        "GIT_ALLOW_PROTOCOL": "file",
        "ARGOCD_FAKE_IN_CLUSTER": "true",
        "ARGOCD_EXEC_TIMEOUT": f"{PATIENCE_SECONDS}s",
        "ARGOCD_GPG_ENABLED": "false",
        "ARGOCD_ASK_PASS_SOCK": str(folder / "ask.sock"),
        "ARGOCD_GNUPGHOME": str(folder / "gpg"),
        "ARGOCD_PLUGINSOCKFILEPATH": str(folder / "plugins"),
        "ARGOCD_TLS_DATA_PATH": str(folder / "tls"),
        "ARGOCD_SSH_DATA_PATH": str(folder / "ssh"),
    }


@contextmanager
def running_argocd(api_server, first_on_path=()):
    """Start Argo CD. It looks for kustomize and helm in the folders `first_on_path` before the PATH."""
    install(api_server)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="krm-argocd-")))
        environment = environment_for(api_server, folder, first_on_path)
        redis, repo, repo_metrics, port, metrics, dex = stack.enter_context(reserved_ports(6))
        common = f"argocd --address {HOST} --metrics-address {HOST} --redis {HOST}:{redis} --loglevel warn"
        commands = {
            "redis": f"redis-server --bind {HOST} --port {redis}",
            "argocd-repo-server": f"{common} --port {repo} --metrics-port {repo_metrics} --disable-tls",
            "argocd-server": f"{common} --port {port} --metrics-port {metrics} --insecure --disable-auth"
            f" --repo-server {HOST}:{repo} --repo-server-plaintext --dex-server {HOST}:{dex}"
            f" --repo-server-timeout-seconds {PATIENCE_SECONDS}",
        }
        processes = {
            name: stack.enter_context(process(name, command.split(), folder, environment))
            for name, command in commands.items()
        }
        argocd = ArgoCD(api_server, port, redis, folder, environment)
        wait_for(lambda: _is_ready(argocd, processes, repo), "Argo CD to start")
        yield argocd


@contextmanager
def process(name, command, folder, environment):
    environment = environment | {"ARGOCD_BINARY_NAME": name}
    with (
        (folder / f"{name}.log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log) as started,
    ):
        try:
            yield started
        finally:
            started.kill()


def require_running(processes, folder):
    for name, started in processes.items():
        if started.poll() is not None:
            log = (folder / f"{name}.log").read_text(errors="replace")
            raise RuntimeError(f"{name} stopped:\n{log[-2000:]}")


def _is_ready(argocd, processes, repo_port):
    require_running(processes, argocd.folder)
    if not (is_listening(repo_port) and is_listening(argocd.redis_port)):
        return False
    try:
        return argocd.request("GET", "/api/v1/projects/default").ok
    except (OSError, ValueError):
        return False


def require_argocd():
    for program in ("argocd", "redis-server", "git", "kustomize", "helm"):
        require(program)


@pytest.fixture(scope="session")
def argocd(request):
    require_argocd()
    with running_argocd(request.getfixturevalue("api_server")) as server:
        yield server
