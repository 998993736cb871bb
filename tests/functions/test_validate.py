"""The `validate` function alone, and as a validator of kustomize, kpt and krm."""

import json
import re

import pytest

from tests.apiserver.catalogs import catalog, queue
from tests.apiserver.samples import objects_in
from tests.review.validation.samples import CACHE_CRD, DEPLOYMENT, EMPTY_CACHE, findings
from tests.support.peers import require
from tests.support.protocol import call, execute

BROKEN = DEPLOYMENT.replace("Always", "Often")
WORDS = "imagePullPolicy must be Always, IfNotPresent or Never"
CASES = pytest.mark.parametrize(
    ("deployment", "status"), [(DEPLOYMENT, 0), (BROKEN, 1)], ids=["valid", "invalid"]
)


def validator(annotations=None, **fields):
    metadata = {"name": "validate", "annotations": annotations or {}}
    return json.dumps({"apiVersion": "krm/v1", "kind": "KubernetesValidator", "metadata": metadata} | fields)


def test_it_changes_nothing():
    commented = f"# the shop\n{DEPLOYMENT}"
    assert call("validate", commented).text == commented


@pytest.mark.parametrize(
    "saved", [BROKEN, "\ufeff" + BROKEN.replace("\n", "\r\n")], ids=["clean", "BOM and CRLF"]
)
def test_in_a_pipe(krm, saved):
    done = krm("fn", "validate", input=saved)
    assert (findings(done.stderr), done.returncode, done.stdout) == (
        ["<stdin>:15 error invalid-value"],
        1,
        "",
    )


def test_a_crd_among_the_items_or_in_the_config(project, krm):
    assert findings(krm("fn", "validate", input=f"{EMPTY_CACHE}---\n{CACHE_CRD}").stderr) == [
        "<stdin>:5 error invalid-value"
    ]
    project({"config.yaml": validator(crds=objects_in(CACHE_CRD.encode()))})
    done = krm("fn", "validate", "--config", "config.yaml", input=EMPTY_CACHE)
    assert findings(done.stderr) == ["<stdin>:5 error invalid-value"]


def test_it_says_what_it_could_not_judge(krm):
    done = krm("fn", "validate", input=EMPTY_CACHE)
    assert done.returncode == 0 and "no schema for example.com/v1 Cache" in done.stderr


@CASES
@pytest.mark.parametrize("field", ["transformers", "validators"])
def test_under_kustomize(project, deployment, status, field):
    kustomization = f"resources: [web.yaml]\n{field}: [validator.yaml]"
    if field == "validators" and not status:
        # kustomize takes the annotations that it adds at the first function for a validator's change.
        kustomization += "\ntransformers: [validator.yaml]"
    config = validator({"config.kubernetes.io/function": "exec: {path: krm-fn}"})
    folder = project({"kustomization.yaml": kustomization, "web.yaml": deployment, "validator.yaml": config})
    done = execute(require("kustomize"), "build", "--enable-alpha-plugins", "--enable-exec", folder)
    assert (done.status, WORDS in done.stderr) == (status, bool(status)), done.stderr


@CASES
def test_under_krm(project, krm, deployment, status):
    kustomization = "resources: [web.yaml]\nvalidators: [validator.yaml]"
    project({"kustomization.yaml": kustomization, "web.yaml": deployment, "validator.yaml": validator()})
    done = krm("build")
    assert (done.returncode, findings(done.stderr)) == (status, ["web.yaml:15 error invalid-value"] * status)


@CASES
def test_under_kpt(project, deployment, status):
    kptfile = """
        apiVersion: kpt.dev/v1
        kind: Kptfile
        metadata: {name: shop}
        pipeline:
          validators:
          - exec: krm-fn validate
            configMap: {kubeVersion: "1.33"}
    """
    folder = project({"Kptfile": kptfile, "web.yaml": deployment})
    done = execute(require("kpt"), "fn", "render", "--allow-exec", folder)
    assert (done.status, WORDS in done.stderr) == (status, bool(status)), done.stderr
    assert "Kptfile" not in done.stderr and (folder / "web.yaml").read_text() == deployment


def test_its_switches(project, krm):
    project(catalog())
    items = "---\n".join([queue("{shard: 1}"), queue(kind="Private")])

    def codes(*pairs):
        done = krm("fn", "validate", "schemas=catalog", *pairs, input=items)
        return re.findall(r"(error|warning)\[([\w-]+)\]", done.stderr)

    assert codes() == [("warning", "invalid-field")]
    assert codes("ignoreUnknownFields=true", "requireSchemas=true") == [("error", "invalid-no-schema")]
    assert codes("skipKinds=Private, queues.example/v1/Queue", "requireSchemas=true") == []


@pytest.mark.parametrize(
    ("location", "flag", "said"),
    [
        ("catalog", "--runtime=exec", "warning[invalid-field]"),
        ("../outside", "--runtime=inprocess", "error[path-forbidden]"),
    ],
)
def test_a_build_restricts_its_schemas_as_it_does_files(project, krm, location, flag, said):
    files = {"app/queue.yaml": queue("{shard: 1}"), "app/config.yaml": validator(schemas=[location])}
    files["app/kustomization.yaml"] = "resources: [queue.yaml]\nvalidators: [config.yaml]\n"
    project(files | catalog("app/catalog") | catalog("outside"))
    assert said in krm("build", "app", flag).stderr
