"""Small manifests and git repositories for the tests of check, explain and diff."""

import json
import subprocess

from tests.support.peers import require


def git(folder, *arguments):
    settings = [
        "user.name=test",
        "user.email=test@example.com",
        "commit.gpgsign=false",
        "protocol.file.allow=always",
    ]
    command = [require("git"), *(part for setting in settings for part in ("-c", setting)), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


def commit_all(folder):
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "state")


def manifest(kind, name, api_version="v1", namespace=None, **fields):
    metadata = {"name": name} | ({"namespace": namespace} if namespace else {})
    return json.dumps({"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}) + "\n"


def flux_kustomization(name, path, source="flux-system", **spec):
    spec = {
        "interval": "10m",
        "prune": True,
        "path": path,
        "sourceRef": {"kind": "GitRepository", "name": source},
    } | spec
    return manifest("Kustomization", name, "kustomize.toolkit.fluxcd.io/v1", "flux-system", spec=spec)


DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: app
        image: app:1
        env:
        - name: FIRST
          value: one
        - name: SECOND
          value: two
"""
