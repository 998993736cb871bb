"""Applications with a fault in how they are applied, each beside one without. Each has its own namespace."""

import json
import os
from random import Random
from typing import NamedTuple

from tests.gitops.argocd.repositories import (
    SECRET_TYPE,
    application,
    application_set,
    deployment,
    listed,
    manifest,
)
from tests.support.argocd import IN_CLUSTER, NAMESPACE
from tests.support.charts import chart_files

# These are replaced when the files are written.
URL, CHARTS, REGISTRY = "file:///REPOSITORY", "http://CHARTS", "oci://REGISTRY/echo"
OPTIONS, HOOK, WAVE = (f"argocd.argoproj.io/{name}" for name in ("sync-options", "hook", "sync-wave"))
WATCHED = "tenant"
POLICY = {"automated": {"prune": True}, "retry": {}}  # no retries
# For a sync that must succeed, and so must outlast a server that does not yet serve a new kind.
PATIENT = POLICY | {"retry": {"limit": 60, "backoff": {"duration": "1s", "maxDuration": "5s"}}}
# KRM_SYNC_SEEDS=40 makes a longer run.
SEEDS = range(int(os.environ.get("KRM_SYNC_SEEDS", "3")))


class Case(NamedTuple):
    """`files` is a list of objects, or a folder's files. `then` replaces it in the second commit."""

    files: object
    code: str | None = ""
    """What `krm check` must report. With None, as for a fate, krm only has to agree with Argo CD."""
    then: object = None
    fates: dict = {}
    """What the second commit does to objects, by name."""
    options: tuple = ()
    spec: dict = {}
    source: dict = {}
    project: dict | None = None
    metadata: dict = {}
    arrivals: tuple = ()
    """The objects that the first sync creates if all goes well, unless they are the `files`."""


class Installation(NamedTuple):
    settings: dict
    parameters: dict
    cases: dict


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


def pin(text):
    return manifest("Secret", "login", stringData={"pin": text})


def two_sources(revision):
    chart = {"repoURL": URL, "path": "cases/ref-same", "helm": {"valueFiles": ["$values/values.yaml"]}}
    return {
        "sources": [
            chart | {"targetRevision": revision},
            {"repoURL": URL, "targetRevision": "deployed", "ref": "values"},
        ]
    }


def aliased(repository):
    dependency = {"name": "echo", "version": "1.x", "repository": repository}
    return {
        "Chart.yaml": {"apiVersion": "v2", "name": "top", "version": "1.0.0", "dependencies": [dependency]}
    }


def repository(name, url, **data):
    metadata = {"namespace": NAMESPACE, "labels": {SECRET_TYPE: "repository"}}
    return manifest("Secret", name, metadata=metadata, stringData={"name": name, "url": url, **data})


def child(name, namespace, path, url=URL, **source):
    """Return an Application that a case declares. The name of one that has a Job ends in "-job"."""
    source = {"targetRevision": "deployed"} | source
    return application(name, path, url=url, namespace=namespace, spec={"syncPolicy": PATIENT}, **source)


def tagged(name, tag):
    return [child(f"{name}-chart", name, ".", REGISTRY, targetRevision=tag, helm={"releaseName": "echo"})]


def parent(name, wave, own, below, code=""):
    """Return an Application that has objects in wave 0, and a child with further ones in another wave."""
    has_job = MIGRATION in below
    declared = child(name + ("-job" if has_job else "-child"), name, f"cases/{name}/child")
    files = {"all.yaml": (marked(declared, wave=wave), *own), "child/all.yaml": tuple(below)}
    return Case(files, code, arrivals=(*own, *below))


def generating(name, first, second, policy=(), **spec):
    """Return an ApplicationSet whose second commit gives `first` another folder, and drops `second`."""

    def files(**folders):
        generator = listed(*({"name": key, "folder": folder} for key, folder in folders.items()))
        source = {
            "url": URL,
            "namespace": name,
            "targetRevision": "deployed",
            "spec": {"syncPolicy": PATIENT},
        }
        path = f"cases/{name}/{{{{folder}}}}"
        body = application_set([generator], name + "-{{name}}", path, source=source, **spec)
        body["metadata"]["name"] = name
        body["spec"] |= {"syncPolicy": policy} if policy else {}
        contents = {"a": config("first"), "b": config("second"), "c": config("first", a="2")}
        return {"set.yaml": body} | {f"{key}/all.yaml": each for key, each in contents.items()}

    fates, arrivals = {"first": first, "second": second}, (config("first"), config("second"))
    return Case(files(one="a", two="b"), then=files(one="c"), fates=fates, arrivals=arrivals)


def asking(name):
    """Return an ApplicationSet whose generator asks a plugin. `.krm.yaml` stands in for the answer."""
    case = generating(name, "updated", "")
    generator = {"plugin": {"configMapRef": {"name": "answering"}}}
    body = case.files["set.yaml"]
    files = case.files | {"set.yaml": body | {"spec": body["spec"] | {"generators": [generator]}}}
    then = files | {"a/all.yaml": config("first", a="2")}
    return Case(files, then=then, fates={"first": "updated"}, arrivals=(config("first"),))


def drawn_project(draw):
    def some(*choices):
        return draw.sample(choices, draw.randint(1, 2))

    def kinds():
        return [
            {"group": draw.choice(["*", "", "rbac.*"]), "kind": kind}
            for kind in some("*", "ConfigMap", "Role", "*Role")
        ]

    destinations = [
        {"server": draw.choice(["*", IN_CLUSTER, "https://*", "!https://other"]), "namespace": namespace}
        for namespace in some("*", "drawn-*", "!drawn-*-[13579]", "!default", "other")
    ]
    lists = (
        f"{scope}Resource{color}list" for scope in ("cluster", "namespace") for color in ("White", "Black")
    )
    spec = {
        "sourceRepos": some("*", URL, f"{URL}.git", "file:///**", "!https://**"),
        "destinations": destinations,
    }
    spec |= {name: kinds() for name in lists if draw.random() < (0.6 if "White" in name else 0.2)}
    role = ROLE | {"kind": draw.choice(["Role", "ClusterRole"]), "metadata": {"name": f"r{draw.random()}"}}
    return Case([config(), role], None, project=spec)


def drawn_order(draw):
    def placed(body):
        hook = draw.choice([{}, {}, {"hook": "PreSync"}, {"hook": "Sync"}, {"hook": "PostSync"}])
        return marked(body, wave=draw.choice(["-1", "0", "1"]), **hook)

    return Case([config(), placed(ACCOUNT), placed(MIGRATION)], None)


def drawn_update(draw):
    old, new = draw.choice([IMMUTABLE, (web(), RECREATE), (web(replicas=1), web(replicas=2)), (web(), None)])
    choices = ["Force=true", "Replace=true", "Prune=false", *SERVER_SIDE, *RESPECT]
    own, common = (draw.sample(choices, draw.randint(0, 2)) for _ in range(2))
    second = [marked(new, options=",".join(own))] if new else []
    second.append(config("other", a=draw.choice("12")))
    first = [marked(old, options=",".join(each for each in own if each != "Force=true"))]
    fates, spec = {old["metadata"]["name"]: None}, draw.choice([{}, REPLICAS])
    return Case([*first, config("other")], None, second, fates, tuple(common), spec)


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
DEADLOCK, WIDGET = "apply-deadlock", manifest("Widget", "a", "toys.example/v1")
ECHO = (config("echo"),)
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
    "not-whitelisted": Case(
        [config()], REFUSES, project=project(namespaceResourceWhitelist=[{"group": "apps", "kind": "*"}])
    ),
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
    "recursing-kustomization": Case(
        {
            "kustomization.yaml": "configMapGenerator: [{name: settings}]\ngeneratorOptions:\n"
            "  disableNameSuffixHash: true"
        },
        "argocd-file-skipped",
        source={"directory": {"recurse": True}},
    ),
    "latest": Case(
        [child("latest-chart", "latest", None, CHARTS, chart="echo", targetRevision="latest")],
        "field-value",
        arrivals=(config("latest-chart"),),
    ),
    "excluded": Case([SLICE], "argocd-kind-excluded"),
    "lease": Case([manifest("Lease", "lock", "coordination.k8s.io/v1")], "argocd-kind-excluded"),
    "hook-misspelt": Case([config("other"), marked(config(), hook="Presync")], IGNORED),
    "hook-early": Case([ACCOUNT, marked(MIGRATION, hook="PreSync")], DEADLOCK),
    "hook-in-order": Case(
        [config(), marked(ACCOUNT, hook="PreSync", wave="-1"), marked(MIGRATION, hook="PreSync")]
    ),
    "wave-early": Case([ACCOUNT, marked(MIGRATION, wave="-1")], DEADLOCK),
    "definition-late": Case(
        [marked(definition("shop.example"), wave="5"), manifest("Widget", "a", "shop.example/v1")]
    ),
    # Nothing gives Applications a health here, so the parent goes on, and the Job gets its account.
    "child-unawaited": parent("child-unawaited", "-1", [ACCOUNT], [MIGRATION]),
    "child-defines-late": parent("child-defines-late", "1", [WIDGET], [definition("toys.example")], DEADLOCK),
    "alias": Case(aliased("@parts"), arrivals=(config("alias"),)),
    "tag": Case(tagged("tag", "stable"), "", tagged("tag", "edge"), {"echo": "updated"}, arrivals=ECHO),
    "set": generating("set", "updated", "pruned"),
    "set-create-only": generating("set-create-only", "kept", "kept", {"applicationsSync": "create-only"}),
    "set-no-delete": generating("set-no-delete", "updated", "kept", {"applicationsSync": "create-update"}),
    "set-no-update": generating("set-no-update", "kept", "pruned", {"applicationsSync": "create-delete"}),
    "set-preserving": generating(
        "set-preserving",
        "kept",
        "kept",
        {"preserveResourcesOnDeletion": True},
        ignoreApplicationDifferences=[{"jsonPointers": ["/spec/source/path"]}],
    ),
    "set-asking": asking("set-asking"),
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
    "forced-server-side": Case(
        [marked(config(), options="Force=true")], "argocd-object-invalid", options=SERVER_SIDE
    ),
    "replaced": Case(
        [web()], then=[marked(web(), options="Force=true,Replace=true")], fates={"web": "made anew"}
    ),
    "hooked": Case(
        [config("other"), config()],
        then=[config("other", a="2"), marked(config(), hook="PreSync")],
        fates={"settings": "made anew"},
    ),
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
    "customized": Case([web(paused=False)], then=[web(paused=True)], fates={"web": "kept"}),
    "text-ignored": Case([pin("1")], "", [pin("2")], {"login": "kept"}, RESPECT, PIN),
    "text-along": Case([pin("1")], "", [pin("2"), config()], {"login": "updated"}, RESPECT, PIN),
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
DRAWN = {
    f"{each.__name__.replace('_', '-')}-{seed}": each(Random(seed))
    for each in (drawn_project, drawn_order, drawn_update)
    for seed in SEEDS
}
# What the first installation cannot hold: other settings, and units that krm cannot see.
CASES_OF_TUNED = {
    "child-awaited": parent("child-awaited", "-1", [ACCOUNT], [MIGRATION], DEADLOCK),
    "child-in-order": parent("child-in-order", "1", [ACCOUNT], [MIGRATION]),
    "child-defines": parent(
        "child-defines",
        "-1",
        [marked(WIDGET, options="SkipDryRunOnMissingResource=true")],
        [definition("toys.example")],
    ),
    "set-overruled": generating(
        "set-overruled", "updated", "pruned", {"applicationsSync": "create-only"}
    )._replace(code=IGNORED),
    "not-included": Case([ROLE | {"kind": "Role"}], "argocd-kind-excluded"),
    "alias-unknown": Case(aliased("@absent"), "chart-unavailable", arrivals=(config("alias-unknown"),)),
    "unversioned": Case(
        [child("unversioned-chart", "unversioned", None, CHARTS, chart="echo", targetRevision="")],
        "field-missing",
        arrivals=(config("unversioned-chart"),),
    ),
    "tag-unknown": Case(tagged("tag-unknown", "nightly"), "chart-unavailable", arrivals=ECHO),
}
# As Argo CD's manual has it, except that the root waits for no case.
HEALTH = """
if obj.metadata.labels ~= nil and obj.metadata.labels.case ~= nil then return {status = "Healthy"} end
if obj.status ~= nil and obj.status.health ~= nil then return {status = obj.status.health.status} end
return {status = "Progressing"}
"""
INSTALLATIONS = {
    "plain": Installation(
        {
            "resource.exclusions": "- {apiGroups: [discovery.k8s.io], kinds: [EndpointSlice]}",
            "resource.customizations": "apps/*: {ignoreDifferences: 'jsonPointers: [/spec/paused]'}",
            "globalProjects": "- {projectName: lending, labelSelector: {matchLabels: {borrows: 'yes'}}}",
        },
        {"application.namespaces": WATCHED},
        CASES | DRAWN,
    ),
    "tuned": Installation(
        {
            "resource.customizations.health.argoproj.io_Application": HEALTH,
            "resource.inclusions": "- apiGroups: ['', batch, '*.example', argoproj.io, apiextensions.k8s.io]",
        },
        {"applicationsetcontroller.policy": "sync"},
        CASES_OF_TUNED,
    ),
}
