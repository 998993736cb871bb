"""Write the schemas of the kinds of Flux, its operator and Argo CD in krm/apiserver/kubernetes/data.

Each CRD is installed in a real API server and read back. etcd and kube-apiserver must be on PATH.
Run it from the repository root, with each project's version and the file or folder of its CRDs:

    python -m scripts.generate_project_schemas 2.9 flux-crds/ 0.58 operator-crds/ 3.5 argo-cd/manifests/crds
"""

import hashlib
import json
import sys
from collections import Counter
from pathlib import Path

from krm.apiserver.kubernetes.releases import DATA
from krm.base.source import Source
from krm.kyaml.nodes import to_json_data
from krm.kyaml.read.reader import read_documents
from scripts.generate_kubernetes_schemas import format_table
from tests.support.api_server import CRDS, running_api_server

# Each project's file, its name, and the keywords to leave out. Of the operator, which is under the AGPL,
# only the interface is kept, without the source and the messages of its rules.
PROJECTS = (
    ("flux", "Flux", ("description",)),
    ("flux-operator", "Flux Operator", ("description", "x-kubernetes-validations")),
    ("argo-cd", "Argo CD", ("description",)),
)
SMALLEST_SHARED = 300  # characters of JSON


def crds_in(path):
    files = sorted(path.glob("*.yaml")) if path.is_dir() else [path]
    sources = (Source(file.name, file.read_bytes()) for file in files)
    documents = [to_json_data(document) for source in sources for document, _ in read_documents(source)]
    return [each for each in documents if each and each.get("kind") == "CustomResourceDefinition"]


def rebuilt(schema, change):
    """Return the schema with `change` applied to each schema directly inside it."""
    inner = {
        key: change(schema[key]) for key in ("items", "additionalProperties") if type(schema.get(key)) is dict
    }
    if "properties" in schema:
        inner["properties"] = {name: change(child) for name, child in schema["properties"].items()}
    return schema | inner


def without(keywords, schema):
    inner = rebuilt(schema, lambda child: without(keywords, child))
    return {key: value for key, value in inner.items() if key not in keywords}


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


def describe(server, crds, file, project, left_out):
    """Write a project's definitions, and return its entries for the table of kinds."""
    kinds, schemas = {}, {}
    for crd in crds:
        spec = server.create(CRDS, crd)["spec"]
        for version in filter(lambda each: each["served"], spec["versions"]):
            name = f"{spec['group']}/{version['name']}/{spec['names']['kind']}"
            schemas[name] = without(left_out, version["schema"]["openAPIV3Schema"])
            kinds[name] = {"file": file, "project": project, "namespaced": spec["scope"] == "Namespaced"}
            kinds[name] |= {
                key: version[key]
                for key in ("deprecated", "deprecationWarning", "subresources")
                if key in version
            }
    Path(DATA, f"{file}-definitions.json").write_text(format_table(with_shared_parts(schemas)))
    return kinds


def main(versions, paths):
    kinds = {}
    with running_api_server(every_feature=False) as server:
        for (file, name, left_out), version, path in zip(PROJECTS, versions, paths, strict=True):
            kinds |= describe(server, crds_in(Path(path)), file, f"{name} {version}", left_out)
    Path(DATA, "project-kinds.json").write_text(format_table(kinds))


if __name__ == "__main__":
    if len(sys.argv) != 1 + 2 * len(PROJECTS):
        sys.exit(__doc__)
    main(sys.argv[1::2], sys.argv[2::2])
