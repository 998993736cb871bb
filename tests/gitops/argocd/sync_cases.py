"""Applications with a fault in how they are applied, each beside one without. Each has its own namespace."""

import json
from typing import NamedTuple

from tests.gitops.argocd.repositories import deployment, manifest
from tests.support.argocd import IN_CLUSTER
from tests.support.charts import chart_files

URL = "REPOSITORY"  # replaced when the files are written
OPTIONS, HOOK, WAVE = (f"argocd.argoproj.io/{name}" for name in ("sync-options", "hook", "sync-wave"))
SETTINGS = {
    "resource.exclusions": "- {apiGroups: [discovery.k8s.io], kinds: [EndpointSlice]}",
    "globalProjects": "- {projectName: lending, labelSelector: {matchLabels: {borrows: 'yes'}}}",
}
WATCHED = "tenant"


class Case(NamedTuple):
    """`files` is a list of objects, or a folder's files. `then` replaces it in the second commit."""

    files: object
    code: str = ""
    """What `krm check` must report."""
    then: object = None
    fates: dict = {}
    """What the second commit does to objects, by name."""
    options: tuple = ()
    spec: dict = {}
    source: dict = {}
    project: dict | None = None
    metadata: dict = {}


def marked(body, **annotations):
    names = {"options": OPTIONS, "hook": HOOK, "wave": WAVE}
    return body | {
        "metadata": body["metadata"] | {"annotations": {names[k]: v for k, v in annotations.items()}}
    }


def config(name="settings", **data):
    return manifest("ConfigMap", name, data=data or {"a": "1"})


def web(**spec):
    body = deployment("web")
    return body | {"spec": body["spec"] | spec}


def job(image="job:1", **pod):
    pod = {"restartPolicy": "Never", "containers": [{"name": "main", "image": image}], **pod}
    return manifest("Job", "migrate", "batch/v1", spec={"template": {"spec": pod}})


def definition(group):
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {"type": "object"}},
    }
    names = {"kind": "Widget", "plural": "widgets"}
    spec = {"group": group, "scope": "Namespaced", "names": names, "versions": [version]}
    return manifest("CustomResourceDefinition", f"widgets.{group}", "apiextensions.k8s.io/v1", spec=spec)


def project(**spec):
    everything = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
    return everything | spec


def umbrella(version):
    dependency = {"name": "part", "version": version, "repository": "file://part", "condition": "a<b"}
    chart = {"apiVersion": "v2", "name": "umbrella", "version": "1.0.0", "dependencies": [dependency]}
    part = chart_files("part", settings=json.dumps(config()))
    return {"Chart.yaml": chart} | {f"part/{path}": text for path, text in part.items()}


def random_chart(greeting):
    secret = (
        "kind: Secret\napiVersion: v1\nmetadata: {name: login}\ndata:\n  pin: {{ randNumeric 9 | b64enc }}\n"
    )
    return chart_files(login=secret, settings=json.dumps(config(a=greeting)))


def two_sources(revision):
    chart = {"repoURL": URL, "path": "cases/ref-same", "helm": {"valueFiles": ["$values/values.yaml"]}}
    return {
        "sources": [
            chart | {"targetRevision": revision},
            {"repoURL": URL, "targetRevision": "deployed", "ref": "values"},
        ]
    }


ACCOUNT = manifest("ServiceAccount", "migrator")
MIGRATION = job(serviceAccountName="migrator")
ROLE = manifest("ClusterRole", "reader", "rbac.authorization.k8s.io/v1")
SLICE = manifest("EndpointSlice", "db", "discovery.k8s.io/v1", addressType="IPv4", endpoints=[])
IMMUTABLE = config(a="1") | {"immutable": True}, config(a="2") | {"immutable": True}
REPLICAS = {
    "ignoreDifferences": [{"group": "apps", "kind": "Deployment", "jsonPointers": ["/spec/replicas"]}]
}
PIN = {"ignoreDifferences": [{"kind": "Secret", "jqPathExpressions": [".data.pin"]}]}
RESPECT, SERVER_SIDE = ("RespectIgnoreDifferences=true",), ("ServerSideApply=true",)
RECREATE = web(strategy={"type": "Recreate"})
REFUSES, IGNORED = "argocd-project-refuses", "argocd-option-ignored"
# `<` takes six bytes in Go's JSON.
LARGE, ALMOST = config(a="<" * 43_700), config(a="<" * 43_500)

CASES = {
    "source-permitted": Case([config()], project=project(sourceRepos=["file:///**"])),
    "source-star": Case([config()], REFUSES, project=project(sourceRepos=["file:///*"])),
    "source-denied": Case([config()], REFUSES, project=project(sourceRepos=["*", f"!{URL}.git"])),
    "team-shop": Case(
        [config()], project=project(destinations=[{"name": "in-cluster", "namespace": "team-*"}])
    ),
    "other-shop": Case(
        [config()], REFUSES, project=project(destinations=[{"server": IN_CLUSTER, "namespace": "team-*"}])
    ),
    "reaching-out": Case(
        [config() | {"metadata": {"name": "stray", "namespace": "default"}}],
        REFUSES,
        project=project(destinations=[{"server": "*", "namespace": "!default"}]),
    ),
    "cluster-kind": Case([config(), ROLE | {"metadata": {"name": "writer"}}], REFUSES, project=project()),
    "cluster-kind-listed": Case(
        [ROLE], project=project(clusterResourceWhitelist=[{"group": "rbac.*", "kind": "*"}])
    ),
    "blacklisted": Case(
        [config()], REFUSES, project=project(namespaceResourceBlacklist=[{"group": "", "kind": "ConfigMap"}])
    ),
    "new-namespace": Case([config()], REFUSES, options=("CreateNamespace=true",), project=project()),
    "lending": Case([config()], project=project()),
    "borrowing": Case([config()], project={"labels": {"borrows": "yes"}}),
    "no-project": Case([config()], "argocd-project-missing", spec={"project": "absent"}),
    "unwatched": Case([config()], "argocd-namespace-unwatched", metadata={"namespace": "unwatched"}),
    "watched": Case([config()], metadata={"namespace": WATCHED}, project=project(sourceNamespaces=["ten*"])),
    "watched-only": Case([config()], REFUSES, metadata={"namespace": WATCHED}, project=project()),
    "large": Case([LARGE], "object-too-large"),
    "almost-large": Case([ALMOST]),
    "large-server-side": Case([LARGE], options=SERVER_SIDE),
    "large-replaced": Case([marked(LARGE, options="Replace=true")]),
    "large-exempt": Case(
        [marked(LARGE, options="ServerSideApply=false")], "object-too-large", options=SERVER_SIDE
    ),
    "lock-current": Case(umbrella("1.0.0")),
    "lock-stale": Case(umbrella("1.x"), "chart-lock-stale"),
    "ref-same": Case(chart_files(settings=json.dumps(config())), spec=two_sources("deployed")),
    "ref-other": Case([config()], "argocd-ref-revision", spec=two_sources("early")),
    "recursing": Case(
        chart_files(all='{{ .Files.Get "settings.txt" }}', more={"settings.txt": json.dumps(config())}),
        "argocd-chart-ignored",
        source={"directory": {"recurse": True}},
    ),
    "excluded": Case([SLICE], "argocd-kind-excluded"),
    "lease": Case([manifest("Lease", "lock", "coordination.k8s.io/v1")], "argocd-kind-excluded"),
    "hook-misspelt": Case([config("other"), marked(config(), hook="Presync")], IGNORED),
    "hook-early": Case([ACCOUNT, marked(MIGRATION, hook="PreSync")], "apply-deadlock"),
    "hook-in-order": Case(
        [config(), marked(ACCOUNT, hook="PreSync", wave="-1"), marked(MIGRATION, hook="PreSync")]
    ),
    "wave-early": Case([ACCOUNT, marked(MIGRATION, wave="-1")], "apply-deadlock"),
    "definition-late": Case(
        [marked(definition("shop.example"), wave="5"), manifest("Widget", "a", "shop.example/v1")]
    ),
    "pruning": Case(
        [config(), config("gone"), marked(config("safe"), options="Prune=false")],
        then=[config(), config("new")],
        fates={"gone": "pruned", "safe": "kept", "new": "created"},
    ),
    "pruning-misspelt": Case(
        [config(), marked(config("unsafe"), options="Prune=False")], IGNORED, [config()], {"unsafe": "pruned"}
    ),
    "pruning-all": Case([config()], then={"notes.txt": ""}, fates={"settings": "kept"}),
    "immutable": Case([IMMUTABLE[0]], then=[IMMUTABLE[1]], fates={"settings": "refused"}),
    "forced": Case(
        [IMMUTABLE[0]], then=[marked(IMMUTABLE[1], options="Force=true")], fates={"settings": "made anew"}
    ),
    "forced-in-vain": Case([IMMUTABLE[0]], IGNORED, [IMMUTABLE[1]], {"settings": "refused"}, ("Force=true",)),
    "strategy": Case([web()], then=[RECREATE], fates={"web": "updated"}),
    "strategy-server-side": Case([web()], then=[RECREATE], fates={"web": "refused"}, options=SERVER_SIDE),
    "ignored": Case([web(replicas=1)], then=[web(replicas=2)], fates={"web": "kept"}, spec=REPLICAS),
    "ignored-along": Case(
        [web(replicas=1)], then=[web(replicas=2), config()], fates={"web": "updated"}, spec=REPLICAS
    ),
    "respected": Case(
        [web(replicas=1)],
        then=[web(replicas=2), config()],
        fates={"web": "kept"},
        options=RESPECT,
        spec=REPLICAS,
    ),
    "random": Case(random_chart("1"), "argocd-secret-regenerated", random_chart("2"), {"login": "updated"}),
    "random-kept": Case(random_chart("1"), "", random_chart("2"), {"login": "kept"}, RESPECT, PIN),
    # The second commit gives these two Applications new names.
    "renamed": Case(
        [web()],
        fates={"web": "made anew"},
        metadata={"finalizers": ["resources-finalizer.argocd.argoproj.io"]},
    ),
    "renamed-safely": Case([web()], fates={"web": "kept"}),
}
