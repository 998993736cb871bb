"""Write the schemas of Flux's and Argo CD's kinds in krm/apiserver/kubernetes/data.

Each CRD is installed in a real API server and read back. flux, etcd and kube-apiserver must be on PATH.
Run it from the repository root, with the folder `manifests/crds` of an Argo CD checkout and its version:

    python -m scripts.generate_project_schemas ../argo-cd/manifests/crds "commit 37ee0097cf"
"""

import hashlib
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

from krm.apiserver.kubernetes.releases import DATA
from krm.base.source import Source
from krm.kyaml.nodes import to_json_data
from krm.kyaml.read.reader import read_documents
from scripts.generate_kubernetes_schemas import format_table
from tests.support.api_server import CRDS, running_api_server

FLUX_EXTRAS = "--components-extra=image-reflector-controller,image-automation-controller,source-watcher"
SMALLEST_SHARED = 300  # characters of JSON


def crds_in(text):
    documents = [to_json_data(document) for document, _ in read_documents(Source("CRDs", text))]
    return [each for each in documents if each and each.get("kind") == "CustomResourceDefinition"]


def rebuilt(schema, change):
    """Return the schema with `change` applied to each schema directly inside it."""
    inner = {
        key: change(schema[key]) for key in ("items", "additionalProperties") if type(schema.get(key)) is dict
    }
    if "properties" in schema:
        inner["properties"] = {name: change(child) for name, child in schema["properties"].items()}
    return schema | inner


def without_descriptions(schema):
    return {
        key: value for key, value in rebuilt(schema, without_descriptions).items() if key != "description"
    }


def with_shared_parts(schemas):
    """Return the schemas as definitions. A large part that occurs twice becomes a definition of its own."""
    counts, definitions = Counter(), {}

    def count(schema):
        text = json.dumps(schema, sort_keys=True)
        counts[text] += 1
        return rebuilt(schema, count) if counts[text] == 1 else schema

    def share(schema):
        text = json.dumps(schema, sort_keys=True)
        # A field's default is read without following references.
        if counts[text] < 2 or len(text) < SMALLEST_SHARED or "default" in schema:
            return rebuilt(schema, share)
        name = hashlib.sha256(text.encode()).hexdigest()[:8]
        definitions[name] = rebuilt(schema, share)
        return {"$ref": name}

    for schema in schemas.values():
        count(schema)
    return {name: rebuilt(schema, share) for name, schema in schemas.items()} | definitions


def describe(server, crds, file, project):
    """Write a project's definitions, and return its entries for the table of kinds."""
    kinds, schemas = {}, {}
    for crd in crds:
        spec = server.create(CRDS, crd)["spec"]
        for version in filter(lambda each: each["served"], spec["versions"]):
            name = f"{spec['group']}/{version['name']}/{spec['names']['kind']}"
            schemas[name] = without_descriptions(version["schema"]["openAPIV3Schema"])
            kinds[name] = {"file": file, "project": project, "namespaced": spec["scope"] == "Namespaced"}
            kinds[name] |= {
                key: version[key]
                for key in ("deprecated", "deprecationWarning", "subresources")
                if key in version
            }
    (DATA / f"{file}-definitions.json").write_text(format_table(with_shared_parts(schemas)))
    return kinds


def main(argo_cd_folder, argo_cd_version):
    flux_crds = crds_in(subprocess.check_output(["flux", "install", "--export", FLUX_EXTRAS]))
    flux_version = subprocess.check_output(["flux", "--version"], text=True).split()[-1]
    argo_cd_crds = [
        crd for path in sorted(Path(argo_cd_folder).glob("*.yaml")) for crd in crds_in(path.read_bytes())
    ]
    with running_api_server(every_feature=False) as server:
        kinds = describe(server, flux_crds, "flux", f"Flux {flux_version}")
        kinds |= describe(server, argo_cd_crds, "argo-cd", f"Argo CD {argo_cd_version}")
    (DATA / "project-kinds.json").write_text(format_table(kinds))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
