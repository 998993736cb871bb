"""The objects of a HelmRelease equal those that `helm install` puts into an API server.

Both sides pull the chart from a server on loopback. kustomize does the post-rendering for helm, as it does
in helm-controller. docs/helm-releases.md lists what differs.
"""

import json

import pytest

from krm.base.source import Source
from krm.kyaml.nodes import to_json_data
from krm.kyaml.read.reader import read_documents
from tests.gitops.flux.helm_release.releases import from_oci_repository, from_repository
from tests.gitops.flux.repositories import manifest
from tests.support.api_server import HOST, running_api_server
from tests.support.charts import archive_of, chart_files, helm, push
from tests.support.loopback import serving
from tests.support.peers import require, shared

NAMESPACE = "apps"
CONTAINER = {"image": {"repository": "shop/web", "tag": "1.0"}, "env": {"PORT": 8080, "ON": "yes"}}
VALUES = {
    "podinfo": {
        "replicaCount": 2,
        "hpa": {"enabled": True, "cpu": 80},
        "redis": {"enabled": True},
        "ingress": {"enabled": True},
        "serviceAccount": {"enabled": True},
        "hooks": {"preUpgrade": {"job": {"enabled": True}}},
        "resources": {"requests": {"cpu": None}},
    },
    "ingress-nginx": {
        "controller": {"replicaCount": 3, "config": {"proxy-body-size": 10_000_000}},
        "defaultBackend": {"enabled": True},
        "tcp": {"5432": "db/postgres:5432"},
    },
    "app-template": {
        "controllers": {"main": {"containers": {"app": CONTAINER}}},
        "service": {"main": {"controller": "main", "ports": {"http": {"port": 8080}}}},
        "configMaps": {"settings": {"data": {"name": "{{ .Release.Name }}\n"}}},
        "persistence": {"data": {"accessMode": "ReadWriteOnce", "size": "1Gi"}},
    },
    "own": {},
}
KUSTOMIZE = {
    "patches": [
        {"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/minReadySeconds, value: 7}"}
    ],
    "images": [{"name": "shop/web", "newTag": "2.0"}],
}
CRD = {
    "group": "example.com",
    "scope": "Cluster",
    "names": {"kind": "Bell", "plural": "bells"},
    "versions": [
        {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    ],
}
OWN_CHART = chart_files(
    "own",
    more={
        "crds/bell.yaml": manifest(
            "apiextensions.k8s.io/v1", "CustomResourceDefinition", "bells.example.com", spec=CRD
        )
    },
    bell=manifest("example.com/v1", "Bell", "door"),
    elsewhere=manifest("v1", "ServiceAccount", "guest", "default"),
    asks="""\
apiVersion: v1
kind: ConfigMap
metadata: {name: asks}
data:
  minor: {{ .Capabilities.KubeVersion.Minor | quote }}
{{- range list "policy/v1beta1" "policy/v1/PodDisruptionBudget" "example.com/v1/Bell" "example.org/v1" }}
  {{ replace "/" "_" . }}: {{ $.Capabilities.APIVersions.Has . | quote }}
{{- end }}
""",
)


@pytest.fixture(scope="module")
def cluster():
    for program in ("etcd", "kube-apiserver", "openssl"):
        require(program)
    with running_api_server(every_feature=False) as server:
        server.create("/api/v1/namespaces", {"metadata": {"name": NAMESPACE}})
        # helm would install it, but may then ask for the APIs before discovery lists the new one.
        with server.serving({"metadata": {"name": "bells.example.com"}, "spec": CRD}):
            yield server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for name in VALUES.keys() - {"own"}:
        helm("package", shared(f"charts/{name}"), "--destination", folder)
    (folder / "own-1.0.0.tgz").write_bytes(archive_of(OWN_CHART, "own/"))
    helm("repo", "index", folder)
    with serving(folder) as server:
        server.folder = folder
        yield server


@pytest.fixture
def helm_for_flux(cluster, project, monkeypatch):
    """Point helm at the cluster, and give it the post-renderer `flux`."""
    labels = {
        "team": "shop",
        "helm.toolkit.fluxcd.io/name": "web",
        "helm.toolkit.fluxcd.io/namespace": "apps",
    }
    server = {"server": f"https://{HOST}:{cluster.port}", "certificate-authority": str(cluster.certificate)}
    kubeconfig = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": cluster.token}}],
        "contexts": [
            {"name": "test", "context": {"cluster": "test", "user": "test", "namespace": NAMESPACE}}
        ],
        "current-context": "test",
    }
    script = f"cd $HELM_PLUGIN_DIR && cat > all.yaml && {require('kustomize')} build"
    plugin = {"apiVersion": "v1", "type": "postrenderer/v1", "name": "flux", "version": "1.0.0"}
    plugin |= {"runtime": "subprocess", "runtimeConfig": {"platformCommand": [{"command": "sh"}]}}
    plugin["runtimeConfig"]["platformCommand"][0]["args"] = ["$HELM_PLUGIN_DIR/run.sh"]
    kustomization = {"resources": ["all.yaml"], "labels": [{"pairs": labels}], **KUSTOMIZE}
    root = project(
        {
            "peer/kubeconfig": json.dumps(kubeconfig),
            "peer/plugins/flux/plugin.yaml": json.dumps(plugin),
            "peer/plugins/flux/run.sh": script,
            "peer/plugins/flux/kustomization.yaml": json.dumps(kustomization),
        }
    )
    monkeypatch.setenv("KUBECONFIG", str(root / "peer/kubeconfig"))
    monkeypatch.setenv("KUBECACHEDIR", str(root / "peer/cache"))
    monkeypatch.setenv("HELM_PLUGINS", str(root / "peer/plugins"))
    (root / "peer/kubeconfig").chmod(0o600)


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("podinfo", "http"),
        ("podinfo", "oci"),
        ("ingress-nginx", "http"),
        ("ingress-nginx", "OCIRepository"),
        ("app-template", "http"),
        ("app-template", "OCIRepository"),
        ("own", "oci"),
    ],
)
def test_the_objects_are_those_of_helm_install(
    name, source, cluster, site, registry, expand, request, tmp_path
):
    (archive,) = site.folder.glob(f"{name}-*.tgz")
    version, url = archive.stem.removeprefix(f"{name}-"), f"oci://{registry}/{source.lower()}"
    spec = {
        "values": VALUES[name],
        "postRenderers": [{"kustomize": KUSTOMIZE}],
        "commonMetadata": {"labels": {"team": "shop"}},
    }
    if source == "http":
        objects = from_repository(site.url, name, version, **spec)
        chart = [f"{site.url}/{archive.name}"]
    elif source == "oci":
        push(archive, url)
        objects = from_repository(url, name, version, source_spec={"type": "oci"}, **spec)
        chart = [f"{url}/{name}", f"--version={version}", "--plain-http"]
    else:
        version_in_flux = f"{version}+{push(archive, url).removeprefix('sha256:')[:12]}"
        objects = from_oci_repository(f"{url}/{name}", {"tag": version}, **spec)
        helm("package", shared(f"charts/{name}"), "--version", version_in_flux, "--destination", tmp_path)
        chart = [tmp_path / f"{name}-{version_in_flux}.tgz"]
    done = expand(objects, kube_version=f"1.{cluster.get('/version')['minor']}")
    assert done.errors == [], done.text
    ours = {
        identity(body): body for body in (to_json_data(each.body) for each in done.releases["web"].resources)
    }

    request.getfixturevalue("helm_for_flux")
    (tmp_path / "values.json").write_text(json.dumps(VALUES[name]))
    # With no controllers a hook's Job would never end. app-template's schema is on the internet.
    flags = ["--no-hooks", "--skip-schema-validation", "--post-renderer=flux"]
    helm("install", "web", *chart, "--values", tmp_path / "values.json", *flags)
    try:
        installed, hooks = (objects_in(helm("get", part, "web")) for part in ("manifest", "hooks"))
        hooks = [each for each in hooks if "test" not in each["metadata"]["annotations"]["helm.sh/hook"]]
        crds = [("CustomResourceDefinition", "bells.example.com")] if name == "own" else []
        assert sorted(ours) == sorted([*map(identity, installed + hooks), *crds])
        for body in installed:
            assert_same_in_cluster(ours[identity(body)], cluster)
        for body in hooks:
            assert without_namespace(ours[identity(body)]) == without_namespace(body)
    finally:
        helm("uninstall", "web", "--no-hooks", "--wait=hookOnly")
        claims = f"/api/v1/namespaces/{NAMESPACE}/persistentvolumeclaims"
        for claim in cluster.get(claims)["items"]:  # no controller lifts their protection
            patch = {"metadata": {"finalizers": None}}
            cluster.request(
                "PATCH", f"{claims}/{claim['metadata']['name']}", patch, "application/merge-patch+json"
            )


def assert_same_in_cluster(body, cluster):
    """Have the server fill in its defaults, by a dry run that replaces helm's object with ours."""
    group = f"/apis/{body['apiVersion']}" if "/" in body["apiVersion"] else "/api/v1"
    served = (each for each in cluster.get(group)["resources"] if "/" not in each["name"])
    plural = next(each["name"] for each in served if each["kind"] == body["kind"])
    namespace = body["metadata"].get("namespace")
    path = f"{group}{f'/namespaces/{namespace}' if namespace else ''}/{plural}/{body['metadata']['name']}"
    live = cluster.get(path)
    given = {
        key: live["metadata"][key] for key in ("resourceVersion", "finalizers") if key in live["metadata"]
    }
    answer = cluster.request("PUT", f"{path}?dryRun=All", body | {"metadata": body["metadata"] | given})
    assert answer.ok, answer.body
    for each in (live, answer.body):
        each["metadata"].pop("managedFields", None)
    assert answer.body == live


def objects_in(text):
    return [to_json_data(body) for body, _ in read_documents(Source("helm", text.encode())) if body]


def identity(body):
    return body["kind"], body["metadata"]["name"]


def without_namespace(body):
    return body | {"metadata": body["metadata"] | {"namespace": None}}
