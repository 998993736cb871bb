"""Run the two functions through the registry, and get Flux's real manifests."""

import json
import subprocess
from functools import cache

import krm_functions
from krm.base.source import NOWHERE, Source
from krm.kyaml.nodes import to_json_data
from krm.kyaml.read.reader import read_documents
from krm.model.items.findings import unsilenced
from krm.model.resources.manifests import read_resources
from krm.sdk import Resource, ResourceList
from krm.sdk.declaration.config import decode_config
from tests.support.peers import require

CRD_NAME = "kustomizations.kustomize.toolkit.fluxcd.io"
HEAD = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: apps
spec:
  sourceRef: {kind: GitRepository, name: fleet}
"""
VALID = HEAD + "  interval: 10m\n  prune: true\n"


def run(name, items, **config):
    function = krm_functions.load(name)
    function(items, decode_config(function.config, config, NOWHERE))
    return items


def items_of(document):
    """`document` is YAML text, or data."""
    text = document if isinstance(document, str) else json.dumps(document, ensure_ascii=False)
    documents = read_documents(Source("apps.yaml", text.encode()))
    return ResourceList(Resource(body, at) for body, at in documents)


def validate(document, **config):
    return unsilenced(run("flux-validate", items_of(document), **config).results)


def errors(document, **config):
    return [result for result in validate(document, **config) if result.severity == "error"]


@cache
def _installation():
    return subprocess.run([require("flux"), "install", "--export"], check=True, capture_output=True).stdout


def installation():
    return ResourceList(read_resources(Source("gotk-components.yaml", _installation())))


def hardened_crd(profile):
    items = run("flux-harden-crd", installation(), profile=profile)
    return next(to_json_data(resource.body) for resource in items if resource.name == CRD_NAME)


def spec_schema(crd):
    return crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]
