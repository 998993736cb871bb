"""Healthy objects in which to make slips, and the CRDs of their kinds."""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

from krm.base.errors import InputError
from krm.base.source import Source
from krm.kyaml.nodes import dig, to_json_data
from krm.kyaml.read.reader import read_documents
from tests.support.peers import require, shared

HERE = Path(__file__).parent
REAL_REPOSITORIES = ("corpus/real", "flux", "argocd", "kpt")
LARGEST_OBJECT = 12_000  # characters of JSON
FLUX_EXTRAS = "--components-extra=image-reflector-controller,image-automation-controller,source-watcher"


def objects_in(data):
    return [to_json_data(document) for document, _ in read_documents(Source("objects", data)) if document]


def own_objects():
    """Return our own samples, which between them set the commonly used fields of each common kind."""
    return [each for path in sorted(HERE.glob("objects/*.yaml")) for each in objects_in(path.read_bytes())]


def own_crds():
    return objects_in((HERE / "pipeline_crd.yaml").read_bytes())


def flux_crds():
    manifests = objects_in(subprocess.check_output([require("flux"), "install", "--export", FLUX_EXTRAS]))
    return list(filter(is_crd, manifests))


def real_objects():
    """Return each object in the files of the real repositories, once. Some are patches, or not served."""
    found = {}
    for path in sorted(path for top in REAL_REPOSITORIES for path in shared(top).rglob("*.y*ml")):
        with suppress(InputError):  # such as a chart's template
            found |= {json.dumps(each): each for each in objects_in(path.read_bytes()) if _has_type(each)}
    return [each for text, each in found.items() if len(text) < LARGEST_OBJECT or is_crd(each)]


def is_crd(body):
    return body["apiVersion"] == "apiextensions.k8s.io/v1" and bool(dig(body, "spec", "names", "kind"))


def _has_type(body):
    return all(type(dig(body, field)) is str for field in ("apiVersion", "kind"))
