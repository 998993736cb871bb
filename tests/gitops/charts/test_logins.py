"""Logins come from helm's or Docker's configuration, go only where they belong, and reach no message."""

import base64
import json

import pytest

from krm.base.http import basic_authorization
from krm.gitops.charts.references import ChartUnavailable
from tests.support.charts import below, chart_files, helm, push, running_registry
from tests.support.loopback import serving

USER, PASSWORD = "reader", "open-sesame-9"


@pytest.fixture(autouse=True)
def docker_config(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    return tmp_path / "config.json"


def said_by(action, *arguments):
    with pytest.raises(ChartUnavailable) as caught:
        action(*arguments)
    return f"{caught.value.message} {caught.value.help}"


def test_the_login_of_helm_repo_add(server, fetch):
    server.authorization = basic_authorization(USER, PASSWORD)
    assert "helm repo add" in said_by(fetch, server.url)
    helm("repo", "add", "own", server.url, "--username", USER, "--password", PASSWORD)
    assert fetch(server.url).name == "echo"


def test_a_login_in_the_url_reaches_no_message(server, fetch):
    server.authorization = basic_authorization(USER, PASSWORD)
    url = server.url.replace("//", f"//{USER}:{PASSWORD}@")
    assert fetch(url).name == "echo"
    assert PASSWORD not in said_by(fetch, url, "absent") + said_by(fetch, f"{url}/elsewhere?token={PASSWORD}")


def test_a_login_does_not_follow_a_redirect_to_another_server(server, fetch):
    seen = []

    def note(handler):
        seen.append(handler.headers["Authorization"])
        handler.send_error(404)

    def redirect(handler):
        handler.send_response(302)
        handler.send_header("Location", f"{other.url}/moved")
        handler.end_headers()

    with serving(server.folder) as other:
        other.routes["/moved"], server.routes["/echo-1.0.0.tgz"] = note, redirect
        said_by(fetch, server.url.replace("//", f"//{USER}:{PASSWORD}@"))
    assert seen == [None]


def test_the_logins_of_a_registry(server, fetch, project, docker_config, tmp_path, monkeypatch):
    line = f"line: {{{{ htpasswd {json.dumps(USER)} {json.dumps(PASSWORD)} }}}}"  # helm has bcrypt
    printed = helm("template", project(below("hash", chart_files(line=line))) / "hash")
    (tmp_path / "users").write_text(printed.partition("line: ")[2])
    with running_registry(
        {"auth": {"htpasswd": {"realm": "tests", "path": str(tmp_path / "users")}}}
    ) as host:
        url = f"oci://{host}/private"
        monkeypatch.setenv("KRM_CACHE_MIB", "0")
        assert "helm registry login" in said_by(fetch, url)

        helm("registry", "login", host, "--plain-http", "-u", USER, "--password-stdin", input=PASSWORD)
        push(server.folder / "echo-1.0.0.tgz", url)
        assert fetch(url).name == "echo"
        helm("registry", "logout", host)

        def log_in_with_docker(password):
            pair = base64.b64encode(f"{USER}:{password}".encode()).decode()
            docker_config.write_text(json.dumps({"auths": {host: {"auth": pair}}}))

        log_in_with_docker(PASSWORD)
        assert fetch(url).name == "echo"
        log_in_with_docker("mistyped-7")
        assert "mistyped" not in said_by(fetch, url)

        helper = tmp_path / "docker-credential-own"
        helper.write_text(f"#!/bin/sh\necho '{json.dumps({'Username': USER, 'Secret': PASSWORD})}'\n")
        helper.chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
        docker_config.write_text(json.dumps({"credHelpers": {host: "own"}}))
        assert fetch(url).name == "echo"


def test_a_registry_that_hands_out_tokens(server, registry, fetch):
    """Public registries ask even an anonymous client for a token, and serve blobs from another host."""
    push(server.folder / "echo-1.0.0.tgz", f"oci://{registry}/tokens")

    class Routes(dict):
        def __contains__(self, path):
            return True

        def __missing__(self, path):
            return answer

    def answer(handler):
        if handler.path.startswith("/token"):
            handler.send_response(200)
        elif handler.headers["Authorization"] == "Bearer granted":
            handler.send_response(307)
            handler.send_header("Location", f"http://{registry}{handler.path}")
        else:
            handler.send_response(401)
            handler.send_header("WWW-Authenticate", f'Bearer realm="{server.url}/token",service="own"')
        handler.end_headers()
        handler.wfile.write(b'{"token": "granted"}')

    server.routes = Routes()
    assert fetch(f"{server.url.replace('http', 'oci')}/tokens", version="1.x", plain_http=True).name == "echo"
    assert "/token?service=own&scope=repository%3Atokens%2Fecho%3Apull" in server.requests
