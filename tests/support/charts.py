"""Small charts, their archives, and a real registry on loopback. Also a pytest plugin with their fixtures."""

import hashlib
import io
import json
import secrets
import shutil
import subprocess
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.api_server import is_listening, reserved_ports, wait_for
from tests.support.peers import require

ECHO = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  chart: {{ .Chart.Version | quote }}
  values: {{ toJson .Values | quote }}
"""


def chart_files(name="echo", version="1.0.0", more=None, **templates):
    """Return the files of a chart. With no templates given, it prints its version and its values."""
    files = {"Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: {version}\n"}
    files |= {f"templates/{stem}.yaml": text for stem, text in (templates or {"echo": ECHO}).items()}
    return files | (more or {})


def below(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


def archive_of(files, top="echo/"):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w:gz", compresslevel=1) as archive:
        for path, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(top + path)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return output.getvalue()


def publish(site, archives, name="echo"):
    """Write a repository with {version: archive} into a folder."""
    site.mkdir(parents=True, exist_ok=True)
    entries = []
    for version, archive in archives.items():
        (site / f"{name}-{version}.tgz").write_bytes(archive)
        digest = hashlib.sha256(archive).hexdigest()
        entries.append({"version": version, "urls": [f"{name}-{version}.tgz"], "digest": digest})
    (site / "index.yaml").write_text(json.dumps({"apiVersion": "v1", "entries": {name: entries}}))


def helm(*arguments, **options):
    done = subprocess.run([require("helm"), *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def push(archive, url):
    """Push a chart's file with helm, and return the digest of its manifest."""
    return helm("push", "--plain-http", archive, url).partition("Digest: ")[2].split()[0]


@contextmanager
def running_registry(settings=None):
    """Yield the host and port of a registry."""
    with reserved_ports(1) as (port,), tempfile.TemporaryDirectory(prefix="krm-registry-") as folder:
        config = {
            "version": 0.1,
            "storage": {"filesystem": {"rootdirectory": folder}},
            "http": {"addr": f"127.0.0.1:{port}"},
            **(settings or {}),
        }
        Path(folder, "config.yml").write_text(json.dumps(config))
        command = [require("docker-registry"), "serve", f"{folder}/config.yml"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                wait_for(lambda: process.poll() is not None or is_listening(port), "the registry to start")
                assert process.poll() is None, "the registry stopped"
                yield f"127.0.0.1:{port}"
            finally:
                process.kill()


@pytest.fixture(scope="session")
def registry():
    with running_registry() as address:
        yield address


@pytest.fixture(autouse=True)
def chart_cache(tmp_path_factory, monkeypatch):
    """No test sees the user's cache or logins. Returns the folder of the cache, which may not exist yet."""
    home = tmp_path_factory.getbasetemp() / "homes" / secrets.token_hex(8)
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    monkeypatch.setenv("HELM_CONFIG_HOME", str(home / "helm"))
    yield home / "krm/charts"
    shutil.rmtree(home, ignore_errors=True)


@pytest.fixture
def helm_runs(tmp_path_factory, monkeypatch):
    """Return a function that gives the releases rendered since its last call, by a helm that logs."""
    folder = tmp_path_factory.mktemp("bin")
    log = folder / "log"
    (folder / "helm").write_text(
        f'#!/bin/sh\n[ "$1" = template ] && echo "$2" >> {log}\nexec {require("helm")} "$@"\n'
    )
    (folder / "helm").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=":")

    def take():
        names = sorted(log.read_text().split()) if log.exists() else []
        log.unlink(missing_ok=True)
        return names

    return take
