"""Find the user's login for a server in helm's or Docker's files, which no message may quote."""

import base64
import json
import os
import re
import subprocess
import sys
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from krm.base.errors import InputError
from krm.base.http import Tls
from krm.gitops.charts import limits
from krm.gitops.charts.files import read_file, read_map
from krm.kyaml.nodes import dig, maps_at

DOCKER_HUB = "registry-1.docker.io"
_DOCKER_HUB_LOGIN = "https://index.docker.io/v1/"
# The user name with which a credential helper says that the password is a refresh token.
TOKEN_USER = "<token>"


class Login(NamedTuple):
    user: str = ""
    password: str = ""
    tls: Tls = Tls()
    goes_to_other_hosts: bool = False

    def __repr__(self) -> str:
        return "Login(...)"


def repository_login(url: str) -> Login:
    """Return the login in the URL, or else the one that `helm repo add` stored for it."""
    parts = urlsplit(url)
    if parts.username is not None:
        return Login(unquote(parts.username), unquote(parts.password or ""))
    path = os.environ.get("HELM_REPOSITORY_CONFIG") or f"{_helm_home()}/repositories.yaml"
    for entry in maps_at(read_map({path: _content(path)}, path), "repositories"):
        if _text(entry, "url").rstrip("/") == url.rstrip("/"):
            files = (_text(entry, field) for field in ("caFile", "certFile", "keyFile"))
            tls = Tls._make([*files, entry.get("insecure_skip_tls_verify") is True])
            is_shared = entry.get("pass_credentials_all") is True
            return Login(_text(entry, "username"), _text(entry, "password"), tls, is_shared)
    return Login()


def registry_login(host: str) -> Login:
    """Return the login that `helm registry login` stored for the host, or else `docker login`."""
    docker_home = os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker")
    helm_path = os.environ.get("HELM_REGISTRY_CONFIG") or f"{_helm_home()}/registry/config.json"
    server = _DOCKER_HUB_LOGIN if host == DOCKER_HUB else host
    for path in (helm_path, f"{docker_home}/config.json"):
        try:
            login = _login_in(json.loads(_content(path)), server)
        except (ValueError, OSError, subprocess.SubprocessError):
            continue
        if login.password:
            return login
    return Login()


def _login_in(config: Any, server: str) -> Login:
    helper = _text(config, "credHelpers", server) or _text(config, "credsStore")
    if re.fullmatch(r"[\w.-]+", helper):
        command = [f"docker-credential-{helper}", "get"]
        done = subprocess.run(
            command, input=server.encode(), capture_output=True, timeout=limits.CREDENTIAL_HELPER_SECONDS
        )
        if done.returncode == 0:
            answer = json.loads(done.stdout)
            return Login(_text(answer, "Username"), _text(answer, "Secret"))
    for name in (server, f"https://{server}", f"http://{server}"):
        entry = dig(config, "auths", name)
        if token := _text(entry, "identitytoken"):
            return Login(TOKEN_USER, token)
        if pair := _text(entry, "auth"):
            user, _, password = base64.b64decode(pair).decode().partition(":")
            return Login(user, password)
        if password := _text(entry, "password"):
            return Login(_text(entry, "username"), password)
    return Login()


def _helm_home() -> str:
    default = os.path.expanduser("~/Library/Preferences" if sys.platform == "darwin" else "~/.config")
    return os.environ.get("HELM_CONFIG_HOME") or f"{os.environ.get('XDG_CONFIG_HOME') or default}/helm"


def _content(path: str) -> bytes:
    try:
        return read_file(path, limits.FILE_BYTES)
    except InputError:
        return b""


def _text(node: Any, *path: str) -> str:
    return str(dig(node, *path) or "")
