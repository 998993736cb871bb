"""Valid and invalid values for every rule. The numbers are written out, so that the table cannot drift."""

import copy
from typing import Any, NamedTuple

PROFILES = ("upstream", "recommended", "strict")
MINIMAL = {
    "apiVersion": "kustomize.toolkit.fluxcd.io/v1",
    "kind": "Kustomization",
    "metadata": {"name": "apps"},
    "spec": {"interval": "10m", "prune": True, "sourceRef": {"kind": "GitRepository", "name": "fleet"}},
}
# The least that these may hold.
SMALLEST = {
    "decryption": {"provider": "sops"},
    "dependsOn": {"name": "base"},
    "healthCheckExprs": {"apiVersion": "example.com/v1", "kind": "App", "current": "true"},
    "healthChecks": {"kind": "Deployment", "name": "web"},
    "ignore": {"paths": ["/spec/replicas"]},
    "images": {"name": "web"},
    "patches": {"patch": "[]"},
    "substituteFrom": {"kind": "ConfigMap", "name": "vars"},
}
# What the CRD that the tests install cannot judge: krm's own field, and what controller 1.9 added.
UNKNOWN_TO_SERVER = (
    "spec.resources",
    "spec.buildMetadata",
    "spec.ignore[]",
    "spec.postBuild.substituteStrategy",
)


class Example(NamedTuple):
    field: str
    value: Any
    rejected_from: str | None  # the mildest profile that rejects it
    server_can_judge: bool

    def is_valid(self, profile):
        return self.rejected_from is None or PROFILES.index(profile) < PROFILES.index(self.rejected_from)

    def __str__(self):
        return f"{self.field}={self.value!r:.30}"

    @property
    def path(self):
        names = self.field.replace("[]", ".[]").split(".")
        return tuple({"[]": 0, "*": "key"}.get(name, name) for name in names)

    @property
    def body(self):
        return _with_value(copy.deepcopy(MINIMAL), self.path, self.value)


def _with_value(node, path, value):
    if not path:
        return value
    name, *rest = path
    if name == 0:
        return [_with_value(node, rest, value)]
    return node | {name: _with_value(node.get(name, SMALLEST.get(name, {})), rest, value)}


def examples(fields, valid, *, offline=False, **invalid):
    """`fields` are under `spec` unless they start with "/". `invalid` has values by rejecting profile."""
    return [
        Example(field, value, profile, not (offline or field.startswith(UNKNOWN_TO_SERVER)))
        for field in (name[1:] if name[0] == "/" else f"spec.{name}" for name in fields.split())
        for profile, values in {None: valid, **invalid}.items()
        for value in values
    ]


def item_cap(field, most):
    item = SMALLEST.get(field.rpartition(".")[2], "apps")
    return examples(field, [[item], [item] * most], recommended=[[item] * (most + 1)])


def map_caps(field, *, entries, key, value):
    full = {f"k{number}": "v" for number in range(entries)}
    valid = [{}, full, full | {"absent": None}, {"K" * key: "v"}, {"é" * key: "v"}, {"example.com/A_b": ""}]
    return [
        *examples(field, valid, recommended=[full | {"more": "v"}, {"k" * (key + 1): "v"}]),
        *examples(f"{field}.*", ["é" * value], upstream=[1, True, {}], recommended=["v" * (value + 1)]),
    ]


SUBDOMAINS = ["a", "0", "web-1.example.com", "a" * 253]
NOT_SUBDOMAINS = ["Web", "a_b", "-a", "a-", "a..b", "a.", "a:b", "a\n", "é"]
LABELS = ["a", "team-1", "a" * 63]
NOT_LABELS = ["Team", "a.b", "a-", "a b", "a\n"]
NOT_DURATIONS = ["", "10", "1d", "-1m", "1m ", "1m\n", ".5h", "1.h", "1us", "١m", 60]  # noqa: RUF001
OVERFLOWING = "2562048h"
EXPRESSIONS = [
    "status.conditions.filter(c, c.type == 'Ready').all(c, c.status == 'True')",
    "dep.status.?phase.orValue('') == 'Done' // optional syntax\n&& has(self.metadata.labels)",
]
NOT_EXPRESSIONS = ["status.ready ==", "a = 1", "size(a", "'open", "has(a)", " "]

EXAMPLES = [
    *examples("/apiVersion", [MINIMAL["apiVersion"]], upstream=["kustomize.toolkit.fluxcd.io/v1beta2"]),
    *examples("/metadata.name", SUBDOMAINS, upstream=[*NOT_SUBDOMAINS, "", "a" * 254]),
    *examples("/metadata.namespace", ["default", ""], upstream=NOT_LABELS),
    *examples("/metadata.labels.* /metadata.annotations.*", ["a"], upstream=[1]),
    *examples("/spec", [None], upstream=[{}, []]),
    *examples("/status", [{"observedGeneration": 3}]),
    *examples("/unknown /metadata.unknown unknown Interval sourceRef.unknown", [], upstream=["a", None]),
    *examples(
        "interval retryInterval",
        ["60s", "1m", "1h", "0.5m30s", "60000ms", "59.9s100ms", "0.02h", "87600h", "2562047h"],
        upstream=NOT_DURATIONS,
        recommended=["59s", "59.999s", "0s", "0.5m", "0h0m59s", "999ms", OVERFLOWING],
    ),
    *examples(
        "timeout", ["1s", "1000ms", "87600h"], upstream=NOT_DURATIONS, strict=["999ms", "0s", OVERFLOWING]
    ),
    *examples("buildMetadata[]", ["originAnnotations", "transformerAnnotations"], upstream=["managedBy"]),
    *examples("decryption.provider", ["sops"], upstream=["age"]),
    *examples("deletionPolicy", ["MirrorPrune", "Delete", "WaitForTermination", "Orphan"], upstream=[""]),
    *examples("ignore[].paths", [["/spec"]], upstream=[None, "/spec"]),
    *examples("ignore[].target", [{"kind": "Deployment"}], upstream=[{"sort": "Deployment"}]),
    *examples("healthCheckExprs[].kind", [None], offline=True),
    *examples("postBuild.substituteFrom[].kind", ["Secret", "ConfigMap"], upstream=["secret"]),
    *examples("postBuild.substituteStrategy", ["WithVariables", "Always"], upstream=["Never"]),
    *examples(
        "sourceRef.kind",
        ["OCIRepository", "GitRepository", "Bucket", "ExternalArtifact"],
        upstream=["HelmRepository"],
    ),
    *examples(
        "kubeConfig",
        [{"secretRef": {"name": "a"}}, {"configMapRef": {"name": "a"}, "secretRef": None}],
        upstream=[{}, {"secretRef": None}, {"secretRef": {"name": "a"}, "configMapRef": {"name": "a"}}],
    ),
    *examples("components[] dependsOn[]", [], upstream=[None, 1]),
    *examples("namePrefix nameSuffix", ["team-", "-v2", "A_", "é" * 200], upstream=["", "a" * 201]),
    *examples("sourceRef.apiVersion", ["Any/Thing", "a" * 317], recommended=["a" * 318]),
    *examples(
        "path",
        ["", ".", "./", "./apps/production", "apps/", "a b/.hidden/..c/d../...", "a" * 2048],
        recommended=["a" * 2049],
        strict=[
            "/",
            "/apps",
            "..",
            "../apps",
            "a/../b",
            "a/..",
            "a//b",
            "a\\b",
            "a\n",
            "https://example.com",
        ],
    ),
    *examples(
        "serviceAccountName decryption.serviceAccountName sourceRef.name dependsOn[].name",
        SUBDOMAINS,
        recommended=[*NOT_SUBDOMAINS, "", "a" * 254],
    ),
    *examples(
        "postBuild.substituteFrom[].name", SUBDOMAINS, upstream=["", "a" * 254], recommended=NOT_SUBDOMAINS
    ),
    *examples("sourceRef.namespace dependsOn[].namespace", LABELS, recommended=[*NOT_LABELS, "", "a" * 64]),
    *examples("targetNamespace", LABELS, upstream=["", "a" * 64], recommended=NOT_LABELS),
    *examples("healthChecks[].name", SUBDOMAINS, strict=[*NOT_SUBDOMAINS, "a" * 254]),
    *examples("healthChecks[].namespace", LABELS, strict=[*NOT_LABELS, "a" * 64]),
    *examples("dependsOn[].readyExpr", ["true".ljust(8192)], recommended=["true".ljust(8193)]),
    *examples(
        "dependsOn[].readyExpr healthCheckExprs[].inProgress healthCheckExprs[].failed",
        [*EXPRESSIONS, ""],
        recommended=NOT_EXPRESSIONS,
        offline=True,
    ),
    *examples("healthCheckExprs[].current", EXPRESSIONS, recommended=[*NOT_EXPRESSIONS, ""], offline=True),
    *item_cap("components", 256),
    *item_cap("dependsOn", 256),
    *item_cap("healthCheckExprs", 256),
    *item_cap("healthChecks", 512),
    *item_cap("images", 512),
    *item_cap("patches", 512),
    *item_cap("postBuild.substituteFrom", 256),
    *item_cap("resources", 512),
    *examples("resources", [], recommended=[[], "apps", [1]]),
    *map_caps("postBuild.substitute", entries=512, key=256, value=65536),
    *map_caps("commonMetadata.labels", entries=256, key=317, value=63),
    *map_caps("commonMetadata.annotations", entries=256, key=317, value=262144),
]
