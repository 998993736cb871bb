"""Random repositories in which it is known what is deployed, and random edits to them."""

import json
from typing import NamedTuple

from tests.review.diff.running import cluster
from tests.review.repositories import flux_kustomization, manifest

URL = "https://git.example/fleet"
REMOTE_BASE = "https://git.example/theirs//base?ref=v1"


class Edit(NamedTuple):
    files: dict
    """The new text of each file, or None to delete it."""
    object: str = ""
    """The name of an object that the edit changes, if its app is deployed."""
    deletes_data: bool = False


class App(NamedTuple):
    files: dict
    edits: list


def kustomization(**fields):
    return json.dumps(fields)


def metadata(name):
    return f"metadata: {{name: {name}, namespace: shop}}"


def config_map(name, value="1"):
    return f"apiVersion: v1\nkind: ConfigMap\n{metadata(name)}\ndata: {{k: '{value}'}}\n"


def claim(name):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    return manifest("PersistentVolumeClaim", name, namespace="shop", spec=spec)


def release(name, **values):
    chart = {
        "chart": "app",
        "sourceRef": {"kind": "HelmRepository", "name": "charts", "namespace": "flux-system"},
    }
    spec = json.dumps(
        {"interval": "1m", "chart": {"spec": chart}, "values": {"image": "app:1", "replicas": 1} | values}
    )
    return f"apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n{metadata(name)}\nspec: {spec}\n"


def application(name, path, url=URL, **source):
    spec = {
        "project": "default",
        "source": {"repoURL": url, "path": path, **source},
        "destination": {"name": "in-cluster", "namespace": "shop"},
        "syncPolicy": {"automated": {"prune": True}},
    }
    return manifest("Application", name, "argoproj.io/v1alpha1", "argocd", spec=spec)


def plain_folder(name, top):
    files = {f"{top}/map.yaml": config_map(name), f"{top}/data.yaml": claim(name)}
    return App(
        files,
        [
            Edit({f"{top}/map.yaml": config_map(name, "2")}, name),
            Edit({f"{top}/more.yaml": config_map(f"{name}-more")}, f"{name}-more"),
            Edit({f"{top}/data.yaml": None}, name, deletes_data=True),
            Edit({f"{top}/data.yaml": None, f"attic/{name}.yaml": claim(name)}, name, deletes_data=True),
            Edit({f"{top}/map.yaml": config_map(name) + "  broken: ["}, name),
        ],
    )


def overlay(name, top):
    base, patch = f"bases/{name}", f"{top}/patch.yaml"
    generator = [{"name": f"{name}-env", "namespace": "shop", "envs": ["settings.env"]}]
    files = {
        f"{base}/kustomization.yaml": kustomization(
            resources=["map.yaml", "data.yaml"], configMapGenerator=generator
        ),
        f"{base}/map.yaml": config_map(name),
        f"{base}/data.yaml": claim(name),
        f"{base}/settings.env": "A=1\n",
        f"{top}/kustomization.yaml": kustomization(
            resources=[f"../../{base}"], patches=[{"path": "patch.yaml"}]
        ),
        patch: config_map(name).replace("k:", "p:"),
    }
    without_claim = kustomization(resources=["map.yaml"], configMapGenerator=generator)
    return App(
        files,
        [
            Edit({f"{base}/map.yaml": config_map(name, "2")}, name),
            Edit({f"{base}/settings.env": "A=2\n"}, f"{name}-env"),
            Edit({patch: config_map(name, "2").replace("k:", "p:")}, name),
            Edit({f"{base}/kustomization.yaml": without_claim}, name, deletes_data=True),
            Edit(
                {f"{base}/kustomization.yaml": without_claim, f"{base}/data.yaml": None},
                name,
                deletes_data=True,
            ),
            Edit({f"{base}/data.yaml": None}, name, deletes_data=True),
        ],
    )


def helm_release(name, top):
    file = f"{top}/release.yaml"
    files = {f"{top}/kustomization.yaml": kustomization(resources=["release.yaml"]), file: release(name)}
    values = [
        {"image": "app:2"},
        {"replicas": 2},
        {"memory": "1Gi"},
        {"existingSecret": "login"},
        {"host": "${UNSET}"},
    ]
    return App(files, [Edit({file: release(name, **each)}, name) for each in values])


def chart(name, top):
    files = {
        f"{top}/Chart.yaml": f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n",
        f"{top}/values.yaml": "k: '1'\n",
        f"{top}/templates/map.yaml": config_map(name, "{{ .Values.k }}"),
        f"{top}/templates/data.yaml": claim(name),
    }
    return App(
        files,
        [
            Edit({f"{top}/values.yaml": "k: '2'\n"}, name),
            Edit({f"{top}/templates/data.yaml": None}, name, deletes_data=True),
        ],
    )


def flux_wirings(name, top):
    """Yield the ways in which a Flux cluster can come to deploy a folder, each as files."""
    own = flux_kustomization(name, f"./{top}")
    parent = {f"clusters/prod/{name}.yaml": flux_kustomization(f"{name}-parent", f"./parents/{name}")}
    variables = {"postBuild": {"substitute": {"APP": name}}}
    from_a_unit = {"postBuild": {"substituteFrom": [{"kind": "ConfigMap", "name": f"{name}-vars"}]}}
    by_variable = {f"parents/{name}/ks.yaml": flux_kustomization(name, "./apps/${APP}")}
    yield {f"clusters/prod/{name}.yaml": own}
    yield {f"clusters/{each}/{name}.yaml": own for each in ("prod", "test")}
    yield by_variable | {
        f"clusters/prod/{name}.yaml": flux_kustomization(f"{name}-parent", f"./parents/{name}", **variables)
    }
    yield by_variable | {
        f"clusters/prod/{name}.yaml": flux_kustomization(
            f"{name}-parent", f"./parents/{name}", **from_a_unit
        ),
        f"clusters/prod/{name}-vars.yaml": flux_kustomization(f"{name}-vars", f"./vars/{name}"),
        f"vars/{name}/map.yaml": manifest(
            "ConfigMap", f"{name}-vars", namespace="flux-system", data={"APP": name}
        ),
    }
    for other in ([], [REMOTE_BASE], ["missing.yaml"]):
        listed = {f"parents/{name}/kustomization.yaml": kustomization(resources=["ks.yaml", *other])}
        yield parent | listed | {f"parents/{name}/ks.yaml": own}
        yield (
            parent
            | listed
            | by_variable
            | {
                f"clusters/prod/{name}.yaml": flux_kustomization(
                    f"{name}-parent", f"./parents/{name}", **variables
                )
            }
        )
    source = manifest(
        "GitRepository",
        name,
        "source.toolkit.fluxcd.io/v1",
        "flux-system",
        spec={"interval": "1m", "url": "https://git.example/mirror"},
    )
    yield {f"clusters/prod/{name}.yaml": f"{source}---\n{flux_kustomization(name, f'./{top}', name)}"}
    yield {f"clusters/prod/{name}.yaml": f"{source}---\n{flux_kustomization(name, './their/units', name)}"}


def argocd_wirings(name, top):
    own = application(name, top)
    root = {f"argocd/{name}.yaml": application(f"{name}-root", f"roots/{name}")}
    template = json.loads(application("{{path.basename}}", "{{path}}"))
    generators = [{"git": {"repoURL": URL, "revision": "HEAD", "directories": [{"path": f"{top}*"}]}}]
    spec = {"generators": generators, "template": {key: template[key] for key in ("metadata", "spec")}}
    yield {f"argocd/{name}.yaml": own}
    yield {
        f"argocd/{name}.yaml": manifest("ApplicationSet", name, "argoproj.io/v1alpha1", "argocd", spec=spec)
    }
    yield {f"argocd/{name}.yaml": application(name, top, "https://git.example/mirror")}
    for other in ([], [REMOTE_BASE], ["missing.yaml"]):
        listed = {f"roots/{name}/kustomization.yaml": kustomization(resources=["app.yaml", *other])}
        yield root | listed | {f"roots/{name}/app.yaml": own}
    yield root | {
        f"roots/{name}/Chart.yaml": "apiVersion: v2\nname: root\nversion: 1.0.0\n",
        f"roots/{name}/templates/app.yaml": application(name, "apps/{{ .Values.app }}"),
    }
    yield {}  # its Application is in another repository


def plain_wirings(name, top):
    yield {}
    for other in ([], [REMOTE_BASE], ["missing.yaml"]) if top else ():
        yield {f"stages/{name}/kustomization.yaml": kustomization(resources=[f"../../{top}", *other])}


def random_repository(random):
    """Return the files, and the edits that each change something that is deployed."""
    tool = random.choice(["flux", "flux", "argocd", "plain"])
    files, edits = {"README.md": "Our apps.\n"}, []
    if tool == "flux":
        charts = manifest(
            "HelmRepository",
            "charts",
            "source.toolkit.fluxcd.io/v1",
            "flux-system",
            spec={"url": "https://charts.example"},
        )
        for each in ("prod", "test"):
            files |= cluster(each) | {
                f"clusters/{each}/charts.yaml": charts,
                f"clusters/{each}/shop.yaml": manifest("Namespace", "shop"),
            }
    shapes = [plain_folder, overlay, *([helm_release] * 2 if tool == "flux" else [chart])]
    for name in ("ant", "bee", "cat", "dog")[: random.randint(2, 4)]:
        top, shape = f"apps/{name}", random.choice(shapes)
        app = shape(name, top)
        if tool == "plain":
            wirings = list(plain_wirings(name, top if shape is overlay else ""))
        else:
            wirings = list((flux_wirings if tool == "flux" else argocd_wirings)(name, top))
        files |= app.files | random.choice(wirings[:2] if random.random() < 0.4 else wirings)
        edits += app.edits
    return files, edits


def with_distractions(edit, random):
    """Return the edit, at times together with others that must not hide it."""
    patterns = sorted({f"/{path.rpartition('/')[0]}/" for path in edit.files} | {"/argocd/", "/parents/"})
    extras = [
        {},
        {},
        {"README.md": "More.\n"},
        {".krm.yaml": json.dumps({"apiVersion": "krm/v1", "exclude": patterns})},
    ]
    return edit._replace(files=edit.files | random.choice(extras))
