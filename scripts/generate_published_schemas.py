"""Write the data of the releases after BASE_RELEASE, from their published OpenAPI definitions.

Those lack enums, scopes and deprecations, which are carried over from the base release and completed by the
tables below. Name each release and its swagger.json, or a file with the same definitions under `$defs`:

    python -m scripts.generate_published_schemas 1.35 swagger-1.35.json 1.36 swagger-1.36.json
"""

import json
import re
import sys
from pathlib import Path

from krm.apiserver.kubernetes.releases import (
    BASE_RELEASE,
    DATA,
    builtin_definitions,
    builtin_kinds,
    minor_of,
    read_table,
)
from scripts.generate_kubernetes_schemas import condensed, format_table, reachable, short_name

# The values that enums have gained since the base release: the minor version, the field, the values.
NEW_CHOICES = (
    (35, "core.v1.Toleration", "operator", ["Gt", "Lt"]),
    (35, "resource.v1.DeviceTaint", "effect", ["None"]),
    (35, "resource.v1.DeviceToleration", "effect", ["None"]),
    (37, "apps.v1.StatefulSetUpdateStrategy", "type", ["Recreate"]),
)
# Whether each kind that the base release lacks is namespaced.
NEW_KINDS = {
    "CompositePodGroup": True,
    "Eviction": True,
    "EvictionRequest": True,
    "PodGroup": True,
    "ResourcePoolStatusRequest": False,
    "Workload": True,
}


def published_definitions(path):
    # A JSON Schema made from swagger.json lets each optional field be null.
    document = json.loads(re.sub(r'\[\s*("\w+"),\s*"null"\s*\]', r"\1", Path(path).read_text()))
    return {
        short_name(name): each for name, each in (document.get("$defs") or document["definitions"]).items()
    }


def merged(name, published, minor):
    """Return a definition with the published fields. Those that the base release has stay as it has them."""
    fresh, known = condensed(published), builtin_definitions(BASE_RELEASE).get(name)
    for field in ("apiVersion", "kind"):
        fresh.get("properties", {}).get(field, {}).pop("enum", None)
    if not known or "properties" not in known:
        return known or fresh
    fields = {field: known["properties"].get(field, each) for field, each in fresh["properties"].items()}
    for first, owner, field, values in NEW_CHOICES:
        if owner == name and minor >= first:
            fields[field] = fields[field] | {"enum": sorted([*fields[field]["enum"], *values])}
    # A field that is newly called required has had a rule before.
    required = [field for field in known.get("required", ()) if field in fresh.get("required", ())]
    rest = {keyword: value for keyword, value in known.items() if keyword != "required"}
    return rest | {"properties": fields} | ({"required": required} if required else {})


def kinds_in(published):
    base = read_table(f"{BASE_RELEASE}-kinds")
    scopes = {name.rpartition("/")[2]: kind.namespaced for name, kind in builtin_kinds(BASE_RELEASE).items()}
    scopes |= NEW_KINDS
    kinds = {}
    for definition, schema in published.items():
        for tag in schema.get("x-kubernetes-group-version-kind", ()):
            name = "{group}/{version}/{kind}".format_map(tag).lstrip("/")
            if name in base:
                kinds[name] = base[name]
            elif tag["kind"] in scopes and name != "policy/v1/Eviction":  # which is a subresource
                kinds[name] = {"definition": definition, "namespaced": scopes[tag["kind"]]}
    return kinds


def served_apis(kinds, served_in_base):
    """Return the stable APIs, which alone a release serves by default, with the kinds of subresources."""
    stable = [name for name in kinds if re.search(r"(^|/)v[0-9]+/", name)]
    return sorted({*served_in_base, *stable, *(name.rpartition("/")[0] for name in stable)})


def main(releases, paths):
    served, base = read_table("served"), builtin_definitions(BASE_RELEASE)
    for release, path in zip(releases, paths, strict=True):
        published = published_definitions(path)
        kinds = kinds_in(published)
        definitions = base | {name: merged(name, each, minor_of(release)) for name, each in published.items()}
        used = reachable(definitions, [kind["definition"] for kind in kinds.values()])
        own = {name: schema for name, schema in used.items() if schema != base.get(name)}
        Path(DATA, f"{release}-definitions.json").write_text(format_table(own))
        Path(DATA, f"{release}-kinds.json").write_text(format_table(kinds))
        served[release] = served_apis(kinds, served[BASE_RELEASE])
    Path(DATA, "served.json").write_text(format_table(served))


if __name__ == "__main__":
    if len(sys.argv) < 3 or len(sys.argv) % 2 == 0:
        sys.exit(__doc__)
    main(sys.argv[1::2], sys.argv[2::2])
