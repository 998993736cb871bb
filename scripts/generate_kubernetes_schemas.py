"""Write the schemas and API lists in krm/apiserver/kubernetes/data from real API servers.

Name one kube-apiserver for each release up to BASE_RELEASE, and run generate_published_schemas.py after.
etcd must be on PATH. Run it from the repository root:

    python -m scripts.generate_kubernetes_schemas PEERS-1.3?/bin/kube-apiserver
"""

import json
import re
import sys
from pathlib import Path

from krm.apiserver.kubernetes.releases import DATA
from tests.support.api_server import running_api_server

# What the validator reads. Defaults are left out: those of built-in kinds are only Go's zero values.
KEYWORDS = [
    "type",
    "format",
    "enum",
    "required",
    "x-kubernetes-list-type",
    "x-kubernetes-list-map-keys",
    "x-kubernetes-preserve-unknown-fields",
]


def short_name(name):
    """Return `core.v1.Pod` for `#/components/schemas/io.k8s.api.core.v1.Pod`."""
    return ".".join(name.split(".")[-3:])


def condensed(schema):
    reference = schema.get("$ref") or schema.get("allOf", [{}])[0].get("$ref")
    if reference:
        return {"$ref": short_name(reference)}
    kept = {keyword: schema[keyword] for keyword in KEYWORDS if keyword in schema}
    kept |= {key: condensed(schema[key]) for key in ("items", "additionalProperties") if key in schema}
    if "properties" in schema:
        kept["properties"] = {name: condensed(child) for name, child in schema["properties"].items()}
    return kept


def resources(server):
    """Yield the path of each API, its `group/version`, and each resource that it serves."""
    groups = server.get("/apis")["groups"]
    for api in ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]:
        path = "/api/v1" if api == "v1" else f"/apis/{api}"
        for resource in server.get(path)["resources"]:
            yield path, api, resource


def describe_kinds(server):
    """Return what discovery says of each `group/version/Kind`, and the definitions that those refer to."""
    kinds, definitions, documents = {}, {}, {}
    for path, api, resource in resources(server):
        if "/" in resource["name"]:
            continue
        if path not in documents:
            documents[path] = server.get(f"/openapi/v3{path}")["components"]["schemas"]
            definitions |= {short_name(name): condensed(each) for name, each in documents[path].items()}
        group, _, version = api.rpartition("/")
        tag = {"group": group, "version": version, "kind": resource["kind"]}
        (name,) = (
            name
            for name, schema in documents[path].items()
            if tag in schema.get("x-kubernetes-group-version-kind", ())
        )
        kind = {"definition": short_name(name), "namespaced": resource["namespaced"]}
        warning = server.request("GET", f"{path}/{resource['name']}").warning
        if deprecation := re.search(r'is (deprecated in [^"]*)', warning):
            kind["deprecation"] = deprecation[1]
        kinds[f"{api}/{resource['kind']}"] = kind
    return kinds, reachable(definitions, [kind["definition"] for kind in kinds.values()])


def reachable(definitions, roots):
    found, pending = {}, list(roots)
    while pending:
        name = pending.pop()
        if name not in found:
            found[name] = definitions[name]
            pending += re.findall(r'"\$ref": "([^"]+)"', json.dumps(found[name]))
    return found


def describe_release(program):
    with running_api_server(program, every_feature=False) as server:
        version = server.get("/version")
        served = {
            name for _, api, resource in resources(server) for name in (api, f"{api}/{resource['kind']}")
        }
    with running_api_server(program) as server:
        kinds, definitions = describe_kinds(server)
    return "{major}.{minor}".format_map(version), sorted(served), kinds, definitions


def format_table(table):
    """Return a map as JSON with one entry to a line, so that a change of it can be reviewed."""
    lines = (
        f"{json.dumps(key)}:{json.dumps(value, separators=(',', ':'), sort_keys=True)}"
        for key, value in sorted(table.items())
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def main(programs):
    releases = sorted(map(describe_release, programs), key=lambda each: -int(each[0].split(".")[1]))
    newest_definitions = releases[0][3]
    for version, _, kinds, definitions in releases:
        # An older release keeps only the definitions in which it differs from the newest.
        own = {
            name: schema
            for name, schema in definitions.items()
            if definitions is newest_definitions or schema != newest_definitions.get(name)
        }
        Path(DATA, f"{version}-definitions.json").write_text(format_table(own))
        Path(DATA, f"{version}-kinds.json").write_text(format_table(kinds))
    Path(DATA, "served.json").write_text(
        format_table({version: served for version, served, _, _ in releases})
    )


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
