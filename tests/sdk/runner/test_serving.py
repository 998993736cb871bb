"""The runner, with functions such as a third party would write."""

import json
import sys
from collections.abc import Sequence
from contextlib import chdir

import pytest

from krm.model.typed.model import Text
from krm.sdk import Config, InputError, Resource, function
from tests.support.protocol import call, documents, resource_list

APP = """\
# the account
apiVersion: v1
kind: ServiceAccount
metadata:
  name: 'robot' # quoted
---
apiVersion: v1
kind: Pod
metadata:
  name: app
spec: {serviceAccountName: robot}
"""
RENAMED = APP.replace("robot", "x-robot")
FUNCTION_ANNOTATION = "annotations: {config.kubernetes.io/function: 'exec: {path: fn}'}"


class Rename(Config):
    prefix: str
    count: int = 1
    files: Sequence[Text] = ()

    def paths(self):
        return self.files


class OldRename(Config):
    start: str

    def normalized(self):
        return Rename(at=self.at, prefix=self.start)


@function("rename", Rename, OldRename)
def rename(items, config):
    prefix = config.prefix * config.count + "".join(config.file(path).text for path in config.files)
    for resource in items:
        if resource.kind != "Pod":
            resource.body["metadata"]["name"] = prefix + resource.name


def acting(action):
    return function("sample", Config)(lambda items, config: action(items))


def with_annotation(manifests, annotation):
    return manifests.replace("metadata:\n", f"metadata:\n  annotations: {{{annotation}}}\n")


@pytest.mark.parametrize(
    "config",
    [
        "apiVersion: example.com/v1\nkind: Rename\nprefix: x-\n",
        "apiVersion: example.com/v1\nkind: OldRename\nstart: x-\n",
        "apiVersion: v1\nkind: ConfigMap\ndata: {prefix: x-, count: '1'}\n",
        "apiVersion: v1\nkind: OldRename\ndata: {start: x-}\n",
    ],
)
def test_each_form_of_config_renames_and_references_follow(config):
    assert call(rename, resource_list(APP, config)) == (resource_list(RENAMED, config), "", 0)


def test_arguments_replace_the_incoming_config(tmp_path):
    config = "kind: Rename\nprefix: other-\n"
    (tmp_path / "config.yaml").write_text("kind: Rename\nprefix: x-\n")
    expected = resource_list(RENAMED, config)
    assert call(rename, resource_list(APP, config), "prefix=x-").text == expected
    assert (
        call(rename, resource_list(APP, config), config_path=str(tmp_path / "config.yaml")).text == expected
    )


@pytest.mark.parametrize(
    ("config", "code"),
    [
        (None, "field-missing"),
        ("kind: Renam\n", "config-kind"),
        ("kind: Rename\nprefx: a\n", "field-unknown"),
        ("kind: ConfigMap\ndata: {prefix: [a]}\n", "field-type"),
        ("kind: Rename\nprefix: a\nfiles: [absent.txt]\n", "path-missing"),
    ],
)
def test_a_bad_config_fails_and_returns_the_items_unchanged(config, code):
    request = resource_list(APP, config)
    reply = call(rename, request)
    assert (reply.status, reply.codes, reply.results[0]["severity"]) == (1, [code], "error")
    assert reply.text.startswith(request)
    assert reply.results[0]["message"] in reply.stderr


def test_files_are_read_from_the_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    request = resource_list(APP, "kind: Rename\nprefix: x\nfiles: [dash.txt]\n")
    assert "--mount" not in call(rename, request).stderr
    with chdir("/"):  # as in a container
        assert '--mount type=bind,src="$PWD/dash.txt",dst=/dash.txt' in call(rename, request).stderr
    (tmp_path / "dash.txt").write_text("-")
    assert call(rename, request).items == documents(RENAMED)


def test_plain_manifests_give_plain_manifests():
    assert call(rename, APP, "prefix=x-").text == RENAMED
    assert call(rename, APP.replace("\n", "\r\n"), "prefix=x-").text == RENAMED.replace("\n", "\r\n")


def test_plain_manifests_give_no_output_on_failure():
    assert call(rename, APP)[::2] == ("", 1)


@pytest.mark.parametrize("kind", ["List", "ResourceList"])
def test_json_stays_json(kind):
    def as_json(manifests):
        return json.dumps({"apiVersion": "v1", "kind": kind, "items": documents(manifests)}, indent=2)

    assert call(rename, as_json(APP), "prefix=x-").text == as_json(RENAMED)


def test_a_list_among_documents_keeps_its_items():
    text = "kind: Pod\nmetadata: {name: a}\n---\n"
    text += "kind: List # kept\nitems:\n- kind: Role\n  metadata: {name: b}\n"
    assert call(rename, text, "prefix=x-").text == text.replace("name: b", "name: x-b")


@pytest.mark.parametrize("text", ["", "# nothing\n---\n"])
def test_empty_input_is_an_error(text):
    with pytest.raises(InputError, match="nothing on stdin"):
        call(rename, text, "prefix=x-")


def test_empty_output_is_an_error():
    reply = call(acting(lambda items: items.replace_all([])), APP)
    assert reply.status == 1
    assert "error[output-empty]" in reply.stderr


@pytest.mark.parametrize("end", [lambda: int("hunter2"), lambda: sys.exit(0)])
def test_a_crash_is_an_error_result_that_quotes_no_value(end):
    def crash(items):
        next(iter(items)).body["half"] = "done"
        end()

    reply = call(acting(crash), resource_list(APP))
    assert (reply.status, reply.codes, reply.items) == (1, ["function-crashed"], documents(APP))
    assert "hunter2" not in reply.text + reply.stderr


def test_a_later_stage_fails_when_an_earlier_one_did():
    failed = call(rename, resource_list(APP)).text
    reply = call(rename, failed, "prefix=x-")
    assert (reply.status, reply.codes, reply.items) == (1, ["field-missing", "input-failed"], documents(APP))


def test_a_warning_names_the_items_own_file():
    def warn(items):
        items.warn("odd", "looks odd", resource=list(items)[1], field=("spec", "x", 0), help="fix it")

    reply = call(acting(warn), resource_list(with_annotation(APP, "config.kubernetes.io/path: app.yaml")))
    assert (reply.status, reply.stderr) == (0, "app.yaml: warning[odd]: looks odd\n  help: fix it")
    assert reply.results == [
        {
            "message": "looks odd",
            "severity": "warning",
            "resourceRef": {"apiVersion": "v1", "kind": "Pod", "name": "app"},
            "field": {"path": "spec.x[0]"},
            "file": {"path": "app.yaml", "index": 0},
            "tags": {"code": "odd", "help": "fix it"},
        }
    ]
    assert call(acting(warn), APP).stderr.startswith("<stdin>:11:1: warning[odd]")


def test_host_annotations_are_given_back_but_not_copied():
    def wipe_and_copy(items):
        account, pod = items
        items.add(Resource(pod.copy().body | {"kind": "Twin"}))
        del account.body["metadata"]["annotations"]

    reply = call(acting(wipe_and_copy), resource_list(with_annotation(APP, "config.k8s.io/id: '1'")))
    assert reply.item("ServiceAccount")["metadata"]["annotations"] == {"config.k8s.io/id": "1"}
    assert reply.item("Twin")["metadata"] == {"name": "app"}


def test_kustomize_is_handed_the_history_in_its_own_terms():
    manifests = (
        "apiVersion: cert-manager.io/v1\nkind: ClusterIssuer\nmetadata:\n  name: a\n---\n"
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: b\n---\n" + APP
    )
    request = resource_list(with_annotation(manifests, "kustomize.config.k8s.io/id: x"))
    reply = call(rename, request, "prefix=x-")
    annotations = [item["metadata"]["annotations"] for item in reply.items]
    namespaces = [each.get("internal.config.kubernetes.io/previousNamespaces") for each in annotations]
    assert namespaces == ["default", "_non_namespaceable_", "default", None]
    assert reply.item("Pod")["spec"] == {"serviceAccountName": "robot"}


def test_a_package_is_not_taken_for_kustomize_by_its_config():
    config = f"kind: Rename\nmetadata: {{{FUNCTION_ANNOTATION}}}\nprefix: x-\n"
    reply = call(rename, resource_list(with_annotation(APP, "config.kubernetes.io/path: app.yaml"), config))
    assert reply.item("Pod")["spec"] == {"serviceAccountName": "x-robot"}


def test_scope_comes_from_crds_among_the_items_and_in_the_config():
    def crd(kind, scope):
        spec = {"group": "example.com", "names": {"kind": kind}, "scope": scope}
        identity = {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition"}
        return json.dumps(identity | {"metadata": {"name": kind}, "spec": spec})

    objects = [f"apiVersion: example.com/v1\nkind: {kind}\nmetadata: {{name: a}}" for kind in "ABC"]
    manifests = "\n---\n".join([*objects, crd("A", "Cluster"), crd("B", "Namespaced")]) + "\n"
    scopes = []
    function = acting(lambda items: scopes.extend(each.cluster_scoped for each in items))
    reply = call(function, resource_list(manifests, f"kind: Config\ncrds: [{crd('B', 'Cluster')}]\n"))
    assert (scopes[:3], reply.codes, reply.status) == ([True, True, False], ["scope-conflict"], 0)
