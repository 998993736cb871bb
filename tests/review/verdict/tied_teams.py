"""A cluster whose units are tied to each other in every way that a check follows, and random edits to it."""

import json
from copy import deepcopy

from krm.kyaml.nodes import leaves
from tests.review.diff.running import cluster
from tests.review.repositories import flux_kustomization, manifest

TEAMS = "ant", "bee", "cat", "dog"
PASSWORD = "tr0ub4dor-and-three"
WIDGETS = {
    "group": "toys.example",
    "scope": "Namespaced",
    "names": {"kind": "Widget", "plural": "widgets"},
    "versions": [
        {
            "name": "v1",
            "served": True,
            "storage": True,
            "schema": {
                "openAPIV3Schema": {
                    "type": "object",
                    "properties": {"spec": {"type": "object", "properties": {"size": {"type": "integer"}}}},
                }
            },
        }
    ],
}


def application(team, peer):
    env = [
        {"name": "PEER", "value": "http://web.${PEER}-prod.svc:80"},
        {"name": "MODE", "valueFrom": {"configMapKeyRef": {"name": "options", "key": "mode"}}},
    ]
    container = {"name": "web", "image": "web:1", "env": env, "ports": [{"name": "http", "containerPort": 8}]}
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    template = {
        "metadata": {"labels": {"app": "web"}},
        "spec": {"containers": [container], "volumes": volumes},
    }
    backend = {"service": {"name": "web", "port": {"number": 80}}}
    rule = {
        "host": f"{team}.example",
        "http": {"paths": [{"path": "/", "pathType": "Prefix", "backend": backend}]},
    }
    source = {"kind": "HelmRepository", "name": "charts", "namespace": "sources"}
    release = {
        "interval": "1m",
        "chart": {"spec": {"chart": "app", "sourceRef": source}},
        "values": {"image": "app:1", "motto": "none", "password": f"{team}-{PASSWORD}"},
    }
    return {
        "web": manifest(
            "Deployment",
            "web",
            "apps/v1",
            spec={"selector": {"matchLabels": {"app": "web"}}, "template": template},
        ),
        "ingress": manifest("Ingress", "web", "networking.k8s.io/v1", spec={"rules": [rule]}),
        "widget": manifest("Widget", "toy", "toys.example/v1", spec={"size": 1}),
        "route": manifest(
            "HTTPRoute",
            "peer",
            "gateway.networking.k8s.io/v1",
            spec={"rules": [{"backendRefs": [{"name": "web", "namespace": f"{peer}-prod", "port": 80}]}]},
        ),
    } | (
        {"release": manifest("HelmRelease", f"{team}-cache", "helm.toolkit.fluxcd.io/v2", spec=release)}
        if team < "c"
        else {}
    )


def support(caller):
    """Return what a second unit adds to a team's namespace, which only a variable names."""
    ports = [{"port": 80, "targetPort": "http"}]
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    routes = {"group": "gateway.networking.k8s.io", "kind": "HTTPRoute", "namespace": f"{caller}-prod"}
    grant = {"from": [routes], "to": [{"group": "", "kind": "Service"}]}
    return {
        "service": manifest("Service", "web", spec={"selector": {"app": "web"}, "ports": ports}),
        "options": manifest("ConfigMap", "options", data={"mode": "fast", "motto": "none"}),
        "grant": manifest("ReferenceGrant", "peers", "gateway.networking.k8s.io/v1beta1", spec=grant),
        "claim": manifest("PersistentVolumeClaim", "data", spec=claim),
    }


def tied_teams():
    files = cluster("prod", infra={}, crds={}, sources={})
    for name in (*(f"{team}-prod" for team in TEAMS), "sources"):
        files[f"apps/infra/{name}.yaml"] = manifest("Namespace", name)
    files["apps/crds/widgets.yaml"] = manifest(
        "CustomResourceDefinition", "widgets.toys.example", "apiextensions.k8s.io/v1", spec=WIDGETS
    )
    files["apps/sources/charts.yaml"] = manifest(
        "HelmRepository",
        "charts",
        "source.toolkit.fluxcd.io/v1",
        "sources",
        spec={"url": "https://a.example"},
    )
    for team, peer in zip(TEAMS, (*TEAMS[1:], TEAMS[0]), strict=True):
        variables = {"substitute": {"TEAM": team, "PEER": peer}}
        waiting = {"wait": True, "dependsOn": [{"name": f"{team}-support"}]}
        for name, objects, spec in (
            (team, application(team, peer), waiting),
            (f"{team}-support", support(TEAMS[TEAMS.index(team) - 1]), {}),
        ):
            files[f"clusters/prod/{name}.yaml"] = flux_kustomization(
                name, f"./apps/{name}", postBuild=variables, **spec
            )
            files |= {f"apps/{name}/{file}.yaml": text for file, text in objects.items()}
            listed = "".join(f"- {file}.yaml\n" for file in objects)
            files[f"apps/{name}/kustomization.yaml"] = f"namespace: ${{TEAM}}-prod\nresources:\n{listed}"
    return {name: _as_lines(text) for name, text in files.items()}


def random_edit(files, random):
    """Return the new texts of some files, with None for a deleted one."""
    manifests = [name for name, text in files.items() if name.startswith("apps/") and text.lstrip()[0] == "{"]
    name = random.choice([each for each in manifests if each.split("/")[1].startswith(TEAMS)])
    folder, _, file = name.rpartition("/")
    listing, action = f"{folder}/kustomization.yaml", random.random()
    if action < 0.12:
        return {name: None, listing: files[listing].replace(f"- {file}\n", "")}
    if action < 0.3:
        body = json.loads(files[random.choice(manifests)])
        body["metadata"]["name"] = body["metadata"].get("name", "a") + random.choice(["", "s", "-more"])
        added = f"more{len(files[listing])}.yaml"
        return {f"{folder}/{added}": _as_lines(json.dumps(body)), listing: f"{files[listing]}- {added}\n"}
    body = json.loads(files[name])
    return {name: "\n" * random.randrange(2) + _as_lines(json.dumps(_mutated(body, files, random)))}


def _mutated(body, files, random):
    body = deepcopy(body)
    path, value = random.choice([each for each in leaves(body) if each[0][0] not in ("apiVersion", "kind")])
    holder = body
    for step in path[:-1]:
        holder = holder[step]
    others = [
        other
        for text in files.values()
        if text.lstrip()[0] == "{" and "---" not in text
        for at, other in leaves(json.loads(text))
        if at[-1] == path[-1]
    ]
    if type(holder) is dict and random.random() < 0.15:
        holder[f"{path[-1]}x"] = holder.pop(path[-1])
    else:
        near = value + 1 if type(value) is int else f"{value}x"
        holder[path[-1]] = random.choice([near, near, random.choice(others), f"bee-{PASSWORD}", "${UNSET}"])
    return body


def _as_lines(text):
    return json.dumps(json.loads(text), indent=1) + "\n" if text[0] == "{" and "---" not in text else text
