"""Server-side apply and `helm install` judge what krm says of Flux, on a real API server."""

import itertools
import json
import subprocess

import pytest

from tests.gitops.argocd.repositories import manifest, write
from tests.gitops.argocd.sync_cases import config, definition, web
from tests.review.applying.clusters import annotated, changes, codes, flux, in_namespace, release
from tests.support.api_server import CRDS, HOST, wait_for
from tests.support.charts import below, chart_files
from tests.support.peers import require

CONTAINERS = [{"name": "main", "image": "probe:1"}]
ACCOUNT = manifest("ServiceAccount", "prober")
POD = manifest("Pod", "probe", spec={"serviceAccountName": "prober", "containers": CONTAINERS})
_numbers = itertools.count()


@pytest.fixture
def namespace(api_server):
    name = f"applying-{next(_numbers)}"
    api_server.create("/api/v1/namespaces", {"metadata": {"name": name}})
    return name


def apply(server, namespace, body, query=""):
    root = f"/apis/{body['apiVersion']}" if "/" in body["apiVersion"] else "/api/v1"
    path = f"{root}/namespaces/{namespace}/{body['kind'].lower()}s/{body['metadata']['name']}"
    return server.request(
        "PATCH", f"{path}?fieldManager=flux&force=true{query}", body, "application/apply-patch+yaml"
    )


@pytest.mark.parametrize(
    ("kind", "field", "excluding", "rolling"),
    [
        ("Deployment", "strategy", "Recreate", {"maxSurge": 2}),
        ("StatefulSet", "updateStrategy", "OnDelete", {"partition": 1}),
        ("DaemonSet", "updateStrategy", "OnDelete", {"maxUnavailable": 2}),
    ],
)
@pytest.mark.parametrize("written", ["nothing", "type", "both", "null"])
def test_a_default_that_stays(kind, field, excluding, rolling, written, api_server, namespace, tmp_path):
    strategy = {"type": "RollingUpdate"} | ({"rollingUpdate": rolling} if written == "both" else {})
    old = web(**({} if written in ("nothing", "null") else {field: strategy})) | {"kind": kind}
    new = web(**{field: {"type": excluding} | ({"rollingUpdate": None} if written == "null" else {})}) | {
        "kind": kind
    }
    assert apply(api_server, namespace, old).ok
    is_refused = not apply(api_server, namespace, new, "&dryRun=All").ok
    found = changes(tmp_path, *(flux(app=[in_namespace(each)]) for each in (old, new)))
    assert bool(found["web"].alerts) == is_refused


@pytest.mark.parametrize("before", [{}, {"emptyDir": {}}, {"secret": {"secretName": "a"}}])
def test_a_volume_that_gets_another_source(before, api_server, namespace, tmp_path):
    old, new = web(), web()
    for body, source in ((old, before), (new, {"configMap": {"name": "a"}})):
        body["spec"]["template"]["spec"]["volumes"] = [{"name": "data", **source}]
    assert apply(api_server, namespace, old).ok
    is_refused = not apply(api_server, namespace, new, "&dryRun=All").ok
    found = changes(tmp_path, *(flux(app=[in_namespace(each)]) for each in (old, new)))
    assert bool(found["web"].alerts) == is_refused


@pytest.mark.parametrize("user", [POD, web(template=web()["spec"]["template"] | {"spec": POD["spec"]})])
def test_the_dry_run_of_a_stage(user, api_server, namespace, tmp_path):
    is_refused = not all(apply(api_server, namespace, each, "&dryRun=All").ok for each in (ACCOUNT, user))
    assert codes(tmp_path, flux(app=map(in_namespace, (ACCOUNT, user)))) == ["apply-deadlock"] * is_refused


def hook(body, event="pre-install", weight="0"):
    return annotated(body, {"helm.sh/hook": event, "helm.sh/hook-weight": weight})


def widgets(name):
    return definition(f"{name}.example"), manifest("Widget", "first", f"{name}.example/v1")


@pytest.mark.parametrize(
    ("templates", "crds", "is_refused"),
    [
        ([ACCOUNT, hook(POD)], [], True),
        ([ACCOUNT, hook(POD, "post-install")], [], False),
        ([hook(ACCOUNT), hook(POD)], [], True),  # "probe" sorts before "prober"
        ([hook(ACCOUNT, weight="-1"), hook(POD)], [], False),
        (widgets("templated"), [], True),
        ([hook(widgets("hooked")[0]), widgets("hooked")[1]], [], True),
        ([widgets("packed")[1], config()], [widgets("packed")[0]], False),
    ],
)
def test_the_order_of_an_install(templates, crds, is_refused, api_server, namespace, tmp_path):
    texts = {f"t{number}": json.dumps(each) for number, each in enumerate(templates)}
    chart = below(
        "chart", chart_files(more={f"crds/{each['kind']}.yaml": json.dumps(each) for each in crds}, **texts)
    )
    assert codes(tmp_path, flux(app=[release()]) | chart) == ["apply-deadlock"] * is_refused
    write(tmp_path, {"empty": ""})
    has_installed = installs(api_server, namespace, tmp_path)
    for each in crds:
        api_server.wait_until_served(each)  # helm may have asked for the kinds too early, and Flux retries
        has_installed = has_installed or installs(api_server, namespace, tmp_path)
        api_server.request("DELETE", f"{CRDS}/{each['metadata']['name']}")
    assert has_installed != is_refused, (tmp_path / "helm.log").read_text()


def installs(server, namespace, folder):
    """With no kubelet a Pod never ends, so what counts is whether the install gets as far as creating all."""

    def has_pod():
        return bool(server.get(f"/api/v1/namespaces/{namespace}/pods")["items"])

    flags = (
        f"--kube-apiserver=https://{HOST}:{server.port} --kube-ca-file={server.certificate}"
        f" --kube-token={server.token} --kubeconfig=empty --namespace={namespace} --replace"
    )
    command = [require("helm"), "install", "web", "./chart", f"--repository-cache={folder}", *flags.split()]
    with (
        (folder / "helm.log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as helm,
    ):
        try:
            wait_for(lambda: helm.poll() is not None or has_pod(), "helm to install")
            return helm.poll() == 0 or has_pod()
        finally:
            helm.kill()
