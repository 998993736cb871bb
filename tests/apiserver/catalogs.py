"""A small catalog, in the dialect that the public ones have, and objects for it."""

import json

QUEUE_SCHEMA = {
    "description": "A queue of messages.",
    "type": "object",
    "properties": {
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": {"type": "object"},
        "spec": {
            "type": "object",
            "additionalProperties": False,
            "properties": {
                "description": {"type": "string", "description": "A field that is called like the keyword."},
                "retention": {"type": "string", "default": "1d"},
                "shards": {"type": "integer", "minimum": 1},
                "region": {
                    "type": "string",
                    "x-kubernetes-validations": [{"rule": "self == oldSelf", "message": "is fixed"}],
                },
            },
        },
    },
}
QUEUE_FILE = "queues.example/queue_v1.json"


def queue(spec="{shards: 2}", kind="Queue"):
    return f"apiVersion: queues.example/v1\nkind: {kind}\nmetadata: {{name: a, namespace: b}}\nspec: {spec}\n"


def catalog(folder="catalog", schema=QUEUE_SCHEMA):
    return {f"{folder}/{QUEUE_FILE}": json.dumps(schema)}


def queue_crd(scope="Namespaced", schema=QUEUE_SCHEMA):
    schema = json.loads(json.dumps(schema).replace('"additionalProperties": false, ', ""))
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Queue", "plural": "queues"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "queues.queues.example"},
        "spec": {"group": "queues.example", "scope": scope, "names": names, "versions": [version]},
    }


def write_catalog(folder, crds):
    """Write the files that public catalogs make of CRDs. Their converter takes any map for a schema."""

    def converted(node, is_root=False):
        if type(node) is list:
            return list(map(converted, node))
        if type(node) is not dict:
            return node
        if node.get("format") == "int-or-string":
            return {"oneOf": [{"type": "string"}, {"type": "integer"}]}
        closed = {"additionalProperties": False} if "properties" in node and not is_root else {}
        return closed | {key: converted(value) for key, value in node.items()}

    for spec in (crd["spec"] for crd in crds):
        for version in spec["versions"]:
            path = folder / spec["group"] / f"{spec['names']['kind'].lower()}_{version['name']}.json"
            path.parent.mkdir(exist_ok=True)
            path.write_text(json.dumps(converted(version["schema"]["openAPIV3Schema"], is_root=True)))
