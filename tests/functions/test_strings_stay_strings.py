"""Text that looks like a number or a boolean stays a string wherever a function writes it, under every host.

Each case overwrites values that have no quotes, since quotes would be passed on and hide a fault.
"""

import json
from typing import NamedTuple

import pytest
from ruamel.yaml import YAML

import krm_functions
from krm.kyaml.nodes import dig
from tests.support.building import build
from tests.support.peers import require
from tests.support.protocol import call, execute, resource_list

TEXTS = ("012", "no", "123")
# In a case, TEXT stands for one of those, HEAD for its first character and TAIL for the rest.
SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  given: 'TEXT'\n  old: x\n"
POD = """\
apiVersion: v1
kind: Pod
metadata:
  name: a
  labels:
    old: x
  annotations:
    old: x
spec:
  containers:
  - name: main
    image: app
    args:
    - $(V)
"""
ACCOUNT = """\
apiVersion: v1
kind: ServiceAccount
metadata:
  name: a
  namespace: old
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: a
  namespace: old
subjects:
- kind: ServiceAccount
  name: a
  namespace: old
"""
ACCOUNT_WITHOUT_NAMESPACE = ACCOUNT.replace("  namespace: old\n", "")
CHART = {
    "charts/echo/Chart.yaml": "apiVersion: v2\nname: echo\nversion: 1.0.0\n",
    "charts/echo/values.yaml": "given: x\n",
    "charts/echo/templates/echo.yaml": SETTINGS.replace("'TEXT'", "{{ toYaml .Values.given }}"),
}


class Case(NamedTuple):
    manifests: str
    config: dict
    written: str  # each field that must hold the text in the end, as Kind.path


def renamable(name):
    """A ServiceAccount and a Pod that refers to it."""
    account = f"apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: {name}\n"
    return f"{account}---\n{POD}  serviceAccountName: {name}\n"


def pairs(field):
    written = f"Pod.metadata.{field}.old Pod.metadata.{field}.new"
    return Case(POD, {field: {"old": "TEXT", "new": "TEXT"}}, written)


def passed_through(config):
    return Case(SETTINGS, config, "ConfigMap.data.given")


NAMESPACES = (
    "ServiceAccount.metadata.namespace RoleBinding.metadata.namespace RoleBinding.subjects.0.namespace"
)
IMAGE = "Pod.spec.containers.0.image"
GENERATOR = {
    "name": "TEXT",
    "namespace": "TEXT",
    "literals": ["a=TEXT"],
    "options": {"labels": {"a": "TEXT"}, "annotations": {"a": "TEXT"}, "disableNameSuffixHash": True},
}
GENERATED = "X.metadata.name X.metadata.namespace X.metadata.labels.a X.metadata.annotations.a"
TARGETS = [
    {
        "select": {"kind": "Pod"},
        "fieldPaths": ["metadata.labels.old", "metadata.labels.new", "spec.hostname"],
        "options": {"create": True},
    }
]
COPIES = [
    Case(
        f"{SETTINGS}---\n{POD}",
        {"replacements": [source | {"targets": TARGETS}]},
        "Pod.metadata.labels.old Pod.metadata.labels.new Pod.spec.hostname",
    )
    for source in ({"source": {"kind": "ConfigMap", "fieldPath": "data.given"}}, {"sourceValue": "TEXT"})
]
RENAMED = """\
apiVersion: v1
kind: Secret
metadata:
  name: 'TEXT'
  annotations:
    internal.config.kubernetes.io/previousKinds: Secret
    internal.config.kubernetes.io/previousNames: old
    internal.config.kubernetes.io/previousNamespaces: default
"""
MERGE = {"kind": "Pod", "metadata": {"name": "TEXT", "labels": {"old": "TEXT"}}, "spec": {"hostname": "TEXT"}}
OPERATIONS = [
    {"op": "add", "path": path, "value": "TEXT"} for path in ("/metadata/labels/old", "/spec/hostname")
]
VARIABLE = {
    "objref": {"apiVersion": "v1", "kind": "ConfigMap", "name": "a"},
    "fieldref": {"fieldPath": "data.given"},
}

CASES = {
    "namespace": [
        Case(each, {"namespace": "TEXT"}, NAMESPACES) for each in (ACCOUNT, ACCOUNT_WITHOUT_NAMESPACE)
    ],
    "set-namespace": [Case(ACCOUNT, {"namespace": "TEXT"}, NAMESPACES)],
    "image": [Case(POD, {"imageTag": {"name": "app", "newName": "TEXT"}}, IMAGE)],
    "set-image": [Case(POD, {"image": {"name": "app", "newName": "TEXT"}}, IMAGE)],
    "labels": [pairs("labels")],
    "set-labels": [pairs("labels")],
    "annotations": [pairs("annotations")],
    "set-annotations": [pairs("annotations")],
    "configmap-generator": [Case(POD, GENERATOR, f"{GENERATED} X.data.a".replace("X.", "ConfigMap."))],
    "secret-generator": [
        Case(
            POD,
            GENERATOR | {"type": "TEXT", "emitStringData": True},
            f"{GENERATED} X.type X.stringData.a".replace("X.", "Secret."),
        )
    ],
    "iam-policy-generator": [
        Case(
            POD,
            {
                "cloud": "gke",
                "kubernetesService": {"name": "TEXT", "namespace": "TEXT"},
                "serviceAccount": {"name": "a", "projectId": "b"},
            },
            "ServiceAccount.metadata.name ServiceAccount.metadata.namespace",
        )
    ],
    "name-affix": [
        Case(
            renamable("TAIL"), {"prefix": "HEAD"}, "ServiceAccount.metadata.name Pod.spec.serviceAccountName"
        )
    ],
    "ensure-name-substring": [Case(renamable("TAIL"), {"substring": "HEAD"}, "ServiceAccount.metadata.name")],
    "name-reference": [
        Case(
            f"{RENAMED}---\n{POD}  imagePullSecrets:\n  - name: old\n", {}, "Pod.spec.imagePullSecrets.0.name"
        )
    ],
    "patch": [
        Case(
            POD,
            {"patch": json.dumps(MERGE), "target": {"kind": "Pod"}, "options": {"allowNameChange": True}},
            "Pod.metadata.name Pod.metadata.labels.old Pod.spec.hostname",
        ),
        Case(
            POD,
            {"patch": json.dumps(OPERATIONS), "target": {"kind": "Pod"}},
            "Pod.metadata.labels.old Pod.spec.hostname",
        ),
    ],
    "replacements": COPIES,
    "apply-replacements": COPIES,
    "vars": [
        Case(f"{SETTINGS}---\n{POD}", {"vars": [VARIABLE | {"name": "V"}]}, "Pod.spec.containers.0.args.0")
    ],
    "value-add": [
        Case(
            SETTINGS,
            {
                "value": "TEXT",
                "targets": [{"fieldPath": f} for f in ("metadata/namespace", "data/old", "data/new")],
            },
            "ConfigMap.metadata.namespace ConfigMap.data.old ConfigMap.data.new",
        )
    ],
    "helm-chart": [Case(POD, {"name": "echo", "valuesInline": {"given": "TEXT"}}, "ConfigMap.data.given")],
    "starlark": [
        Case(
            SETTINGS,
            {"source": "ctx.resource_list['items'][0]['data'].update(old='TEXT', new='TEXT')"},
            "ConfigMap.data.given ConfigMap.data.old ConfigMap.data.new",
        )
    ],
    # These fill in text, as their peers do: `replicas: ${count}` must become a number. Quotes decide.
    "apply-setters": [
        Case(
            SETTINGS.replace("old: x", "old: 'x' # kpt-set: ${a}"),
            {"setters": {"a": "TEXT"}},
            "ConfigMap.data.old",
        )
    ],
    "search-replace": [
        Case(
            SETTINGS.replace("old: x", "old: 'x'"),
            {"by-value": "x", "put-value": "TEXT"},
            "ConfigMap.data.old",
        )
    ],
    "flux-substitute": [
        Case(
            SETTINGS.replace("old: x", "old: ${QUOTE}${A}${QUOTE}"),
            {"substitute": {"A": "TEXT", "QUOTE": '"'}},
            "ConfigMap.data.given ConfigMap.data.old",
        )
    ],
    # These write no text of the user's, and must leave alone what is there.
    "replicas": [
        Case(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: 'TEXT'\n",
            {"replica": {"name": "TEXT", "count": 2}},
            "Deployment.metadata.name",
        )
    ],
    "name-hash": [passed_through({"target": {"kind": "ConfigMap"}})],
    "check-admission": [passed_through({})],
    "check-ownership": [passed_through({})],
    "check-references": [passed_through({})],
    "kubeconform": [passed_through({})],
    "list-setters": [passed_through({})],
    "remove-local-config-resources": [passed_through({})],
    "sort": [passed_through({})],
    "validate": [passed_through({})],
    "flux-validate": [passed_through({})],
    "flux-harden-crd": [passed_through({})],
}


def as_resource_list(folder, name):
    return succeeded(call(name, resource_list(read(folder, "in"), read(folder, "config"))))


def in_a_pipe(folder, name):
    return succeeded(call(name, read(folder, "in"), config_path="config.yaml"))


def in_a_build(folder, name, **flags):
    (folder / "kustomization.yaml").write_text("resources: [in.yaml]\ntransformers: [config.yaml]\n")
    built = build(folder, enable_helm=True, **flags)
    assert built.text, built.results
    return built.text


def in_a_build_as_a_process(folder, name):
    return in_a_build(folder, name, runtime="exec")


def under_kustomize(folder, name):
    config = json.loads(read(folder, "config"))
    config["metadata"]["annotations"] = {"config.kubernetes.io/function": "exec: {path: krm-fn}"}
    (folder / "config.yaml").write_text(json.dumps(config))
    (folder / "kustomization.yaml").write_text("resources: [in.yaml]\ntransformers: [config.yaml]\n")
    return succeeded(
        execute(require("kustomize"), "build", "--enable-alpha-plugins", "--enable-exec", cwd=folder)
    )


def under_kpt(folder, name):
    (folder / "package").mkdir()
    (folder / "in.yaml").rename(folder / "package" / "in.yaml")
    options = "--exec", f"krm-fn {name}", "--fn-config", "config.yaml"
    succeeded(execute(require("kpt"), "fn", "eval", "package", *options, cwd=folder))
    return "---\n".join(path.read_text() for path in (folder / "package").rglob("*.yaml"))


# Starting processes is slow, so the hosts that do get one text each. What a function answers to any of
# them is also what it answers to the first host.
HOSTS = {
    as_resource_list: TEXTS,
    in_a_pipe: TEXTS,
    in_a_build: TEXTS,
    in_a_build_as_a_process: ("123",),
    under_kustomize: ("012",),
    under_kpt: ("no",),
}


def read(folder, name):
    return (folder / f"{name}.yaml").read_text()


def succeeded(reply):
    assert reply.status == 0, reply.stderr
    return reply.text


def objects_by_kind(output):
    """Read with another library than krm's own, as YAML 1.1, which is how Kubernetes reads it."""
    reader = YAML(typ="safe", pure=True)
    reader.version = 1, 1
    documents = list(reader.load_all(output))
    return {each["kind"]: each for each in documents[0].get("items", documents)}


def test_every_function_has_a_case():
    assert set(CASES) == set(krm_functions.NAMES)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("name", CASES)
def test_the_text_stays_a_string(name, host, project, tmp_path, monkeypatch):
    if name == "helm-chart":
        require("helm")
    if name == "apply-setters" and host in (in_a_build, in_a_build_as_a_process, under_kustomize):
        pytest.skip("a build has no comments for setters")
    head = {
        "apiVersion": "krm/v1",
        "kind": krm_functions.load(name).config.__name__,
        "metadata": {"name": "f"},
    }
    for number, case in enumerate(CASES[name]):
        for text in HOSTS[host]:
            files = CHART | {"in.yaml": case.manifests, "config.yaml": json.dumps(head | case.config)}
            folder = tmp_path / f"{number}-{text}"
            project({f"{folder.name}/{path}": filled(content, text) for path, content in files.items()})
            monkeypatch.chdir(folder)
            objects = objects_by_kind(host(folder, name))
            found = {field: dig(objects, *parts_of(field)) for field in case.written.split()}
            assert found == dict.fromkeys(found, text)


def filled(content, text):
    return content.replace("TEXT", text).replace("HEAD", text[0]).replace("TAIL", text[1:])


def parts_of(field):
    return [int(part) if part.isdigit() else part for part in field.split(".")]
