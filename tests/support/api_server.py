"""A real Kubernetes API server, with its etcd, on loopback. Also a pytest plugin: the `api_server` fixture.

Each pytest-xdist worker that needs the server starts its own, with its own ports and folder.
"""

import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPSConnection
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from tests.support.peers import require

HOST = "127.0.0.1"
CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
PATIENCE_SECONDS = 600
KEEP_ALIVE_SECONDS = 10
_DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"
_EVERY_FEATURE = ["--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true"]


class Response(NamedTuple):
    status: int
    body: Any
    warning: str = ""

    @property
    def ok(self):
        return self.status < 300


class ApiServer:
    def __init__(self, port, token, certificate):
        self.port = port
        self.token = token
        self.certificate = certificate
        self._connection = None
        self._last_used = 0.0

    def _open_connection(self):
        """Return a connection, and reuse it while it is fresh: a handshake costs more than a request."""
        if time.monotonic() - self._last_used > KEEP_ALIVE_SECONDS:
            self.close()
        if self._connection is None:
            context = ssl.create_default_context(cafile=self.certificate)
            self._connection = HTTPSConnection(HOST, self.port, context=context, timeout=PATIENCE_SECONDS)
        self._last_used = time.monotonic()
        return self._connection

    def close(self):
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def request(self, method, path, body=None, content_type=None, accept="application/json"):
        """Send data as JSON, or bytes as YAML for the server itself to read."""
        is_yaml = isinstance(body, bytes)
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Accept": accept,
            "Content-Type": content_type or ("application/yaml" if is_yaml else "application/json"),
        }
        connection = self._open_connection()
        try:
            connection.request(method, path, body if is_yaml or body is None else json.dumps(body), headers)
            response = connection.getresponse()
            is_json = response.headers.get_content_type() == "application/json"
            content = json.load(response) if is_json else response.read()
            return Response(response.status, content, response.headers.get("Warning", ""))
        except BaseException:
            self.close()
            raise

    def get(self, path):
        response = self.request("GET", path)
        assert response.ok, response.body
        return response.body

    def create(self, path, body):
        response = self.request("POST", f"{path}?fieldValidation=Strict", body)
        assert response.ok, response.body
        return response.body

    def dry_run(self, path, body):
        """What the server would say to a new object. As with kubectl, an unknown field is an error."""
        return self.request("POST", f"{path}?dryRun=All&fieldValidation=Strict", body)

    @contextmanager
    def serving(self, crd):
        """Install a CRD for the length of a `with` block."""
        self.create(CRDS, crd)
        try:
            self.wait_until_served(crd)
            yield
        finally:
            self.request("DELETE", f"{CRDS}/{crd['metadata']['name']}")
            wait_for(lambda: not any(self._signs_of(crd)), f"{crd['metadata']['name']} to be forgotten")

    def wait_until_served(self, crd):
        wait_for(lambda: all(self._signs_of(crd)), f"{crd['metadata']['name']} to be served")

    def _signs_of(self, crd):
        """Yield whether the server's handler and its two kinds of discovery know a CRD. Each has a cache."""
        spec = crd["spec"]
        api, plural = f"/apis/{spec['group']}/{spec['versions'][0]['name']}", spec["names"]["plural"]
        yield self.request("GET", f"{api}/{plural}").ok
        yield f"'{plural}'" in str(self.request("GET", api).body)
        groups = self.request("GET", "/apis", accept=_DISCOVERY).body["items"]
        yield any(
            each["metadata"].get("name") == spec["group"] and f"'{plural}'" in str(each) for each in groups
        )

    def builtin_kinds(self):
        """(group, version, kind): whether it is cluster-scoped. From discovery, without custom kinds."""
        services = self.get("/apis/apiregistration.k8s.io/v1/apiservices")["items"]
        kinds = {}
        for service in services:
            if service["metadata"]["labels"]["kube-aggregator.kubernetes.io/automanaged"] == "onstart":
                group, version = service["spec"].get("group", ""), service["spec"]["version"]
                kinds |= self._kinds(group, version)
        # The group that lists the others does not list itself.
        return kinds | self._kinds("apiregistration.k8s.io", "v1")

    def _kinds(self, group, version):
        resources = self.get(f"/apis/{group}/{version}" if group else f"/api/{version}")["resources"]
        return {
            (group, version, resource["kind"]): not resource["namespaced"]
            for resource in resources
            if "/" not in resource["name"]
        }


def wait_for(condition, what, pause=0.1):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(pause)
    return result


@contextmanager
def running_api_server(program="kube-apiserver", *, every_feature=True, flags=()):
    """Start a server. With `every_feature` it serves every kind; without, it is as most clusters are."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="krm-api-server-")))
        client_port, peer_port, port = stack.enter_context(reserved_ports(3))
        server = ApiServer(port, secrets.token_hex(16), folder / "certs" / "apiserver.crt")
        (folder / "tokens.csv").write_text(f"{server.token},admin,1,system:masters\n")
        key_command = ["openssl", "genrsa", "-out", "accounts.key", "2048"]
        subprocess.run(key_command, cwd=folder, check=True, capture_output=True)
        etcd_url = f"http://{HOST}:{client_port}"
        commands = [_etcd_command(etcd_url, peer_port), _server_command(program, etcd_url, port)]
        commands[1] += [*_EVERY_FEATURE, *flags] if every_feature else flags
        processes = [stack.enter_context(_process(command, folder)) for command in commands]
        stack.callback(server.close)
        wait_for(lambda: _is_ready(server, processes, folder), "the API server to start")
        yield server


def _etcd_command(url, peer_port):
    return [
        "etcd",
        "--data-dir=etcd",
        "--unsafe-no-fsync",
        f"--listen-client-urls={url}",
        f"--advertise-client-urls={url}",
        f"--listen-peer-urls=http://{HOST}:{peer_port}",
    ]


def _server_command(program, etcd_url, port):
    return [
        program,
        f"--etcd-servers={etcd_url}",
        "--cert-dir=certs",
        f"--secure-port={port}",
        f"--bind-address={HOST}",
        f"--advertise-address={HOST}",
        "--endpoint-reconciler-type=none",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
        "--service-account-issuer=https://localhost",
        "--token-auth-file=tokens.csv",
        "--authorization-mode=RBAC",
        "--service-cluster-ip-range=10.0.0.0/24",
        "--allow-privileged",
    ]


@contextmanager
def reserved_ports(count):
    """Yield ports that a server can listen on, and that the system meanwhile gives to no other test."""
    with ExitStack() as stack:
        holders = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in holders:
            each.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            each.bind((HOST, 0))
        yield [each.getsockname()[1] for each in holders]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def _process(command, folder):
    with (
        (folder / f"{Path(command[0]).name}.log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process,
    ):
        try:
            yield process
        finally:
            process.kill()  # its data is thrown away, so there is nothing to shut down gently


def _is_ready(server, processes, folder):
    for process in processes:
        if process.poll() is not None:
            log = (folder / f"{Path(process.args[0]).name}.log").read_text(errors="replace")
            raise RuntimeError(f"{process.args[0]} stopped:\n{log[-2000:]}")
    try:  # its own Service proves that it can give out addresses
        paths = "/readyz", "/api/v1/namespaces/default/services/kubernetes"
        return all(server.request("GET", each).ok for each in paths)
    except OSError:
        return False


@pytest.fixture(scope="session")
def api_server():
    for program in ("etcd", "kube-apiserver", "openssl"):
        require(program)
    with running_api_server() as server:
        yield server
