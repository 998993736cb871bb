"""What the functions under kpt's names do, where kustomize's differ."""

import pytest

from krm.kyaml.nodes import dig
from tests.support.protocol import call, documents, resource_list

LOCAL = 'annotations: {config.kubernetes.io/local-config: "true"}'
KPTFILE = f"apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: shop\n  {LOCAL}\n"
LOCAL_POD = (
    f"apiVersion: v1\nkind: Pod\nmetadata:\n  name: local\n  {LOCAL}\nspec:\n  containers: [{{image: app}}]\n"
)
POLICY = """\
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: lock}
spec:
  podSelector:
    matchLabels: {role: vault}
"""
MOVED = """\
apiVersion: v1
kind: ServiceAccount
metadata: {name: robot}
---
apiVersion: v1
kind: Service
metadata: {name: hook, namespace: old}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: read}
subjects:
- {kind: ServiceAccount, name: robot}
- {kind: ServiceAccount, name: elsewhere, namespace: other}
- {kind: User, name: default, namespace: other}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: hook}
webhooks:
- clientConfig: {service: {name: hook, namespace: old}}
---
apiVersion: example.com/v1
kind: Zone
metadata: {name: without}
---
apiVersion: example.com/v1
kind: Till
metadata: {name: with, namespace: old}
"""


def config(kind, fields):
    return f"apiVersion: fn.kpt.dev/v1alpha1\nkind: {kind}\nmetadata: {{name: config}}\n{fields}\n"


@pytest.mark.parametrize("function", ["set-namespace", "namespace"])
def test_set_namespace_replaces_and_adds_only_to_built_in_kinds(function):
    reply = call(function, resource_list(MOVED, config("SetNamespace", "namespace: prod")))
    assert (reply.status, reply.codes) == (0, ["namespace-skipped"])
    namespaces = [dig(item, "metadata", "namespace") for item in reply.items]
    assert namespaces == ["prod", "prod", "prod", None, None, "prod"]
    assert [each.get("namespace") for each in reply.item("RoleBinding")["subjects"]] == [
        None,
        "prod",
        "other",
    ]
    [webhook] = reply.item("ValidatingWebhookConfiguration")["webhooks"]
    assert webhook["clientConfig"]["service"]["namespace"] == "prod"


def test_set_namespace_warns_of_a_namespaced_custom_resource_that_it_leaves():
    manifest = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\n"
    crd = (
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: releases}\n"
        "spec: {group: helm.toolkit.fluxcd.io, names: {kind: HelmRelease}, scope: Namespaced}\n"
    )
    reply = call("set-namespace", resource_list(f"{crd}---\n{manifest}"), "namespace=prod")
    assert (reply.item("HelmRelease"), reply.codes) == (documents(manifest)[0], ["namespace-skipped"])


def test_set_namespace_passes_over_other_keys_but_not_a_misspelling():
    assert "namespace: 'no'" in call("set-namespace", POLICY, "name=no", "package-path=a/b").text.replace(
        '"', "'"
    )
    reply = call("set-namespace", POLICY, "namespace=prod", "namespaceMatchr=old")
    assert (reply.status, 'did you mean "namespaceMatcher"' in reply.stderr) == (1, True)


def test_two_items_that_come_to_share_an_id_only_warn():
    manifests = "---\n".join(
        f"apiVersion: v1\nkind: Namespace\nmetadata: {{name: {name}}}\n" for name in "ab"
    )
    reply = call("set-namespace", resource_list(manifests), "namespace=prod")
    assert (reply.status, reply.codes) == (0, ["resource-duplicate"])


@pytest.mark.parametrize(
    ("function", "given"),
    [
        ("set-labels", "kind: ConfigMap\ndata: {team: shop, role: safe}\n"),
        ("labels", "kind: ConfigMap\ndata: {team: shop, role: safe}\n"),
        ("labels", config("SetLabels", "labels: {team: shop, role: safe}")),
    ],
)
def test_a_policys_selector_gains_no_key(function, given):
    policy = call(function, resource_list(POLICY, given)).item("NetworkPolicy")
    assert policy["metadata"]["labels"] == {"role": "safe", "team": "shop"}
    assert policy["spec"]["podSelector"]["matchLabels"] == {"role": "safe"}


@pytest.mark.parametrize(
    ("function", "pairs", "changed"),
    [
        ("set-namespace", ["namespace=prod"], []),
        ("set-labels", ["a=b"], []),
        ("set-annotations", ["a=b"], ["Kptfile", "Pod"]),
        ("set-image", ["name=app", "newTag=2"], ["Pod"]),
        ("ensure-name-substring", ["append=-x"], ["Pod"]),
        ("annotations", ["a=b"], []),
    ],
)
def test_which_functions_edit_local_config(function, pairs, changed):
    manifests = f"{KPTFILE}---\n{LOCAL_POD}---\nkind: Kustomization\nresources: []\n"
    reply = call(function, resource_list(manifests), *pairs)
    assert [item["kind"] for item in reply.items if item not in documents(manifests)] == changed


@pytest.mark.parametrize(
    ("function", "kind"),
    [
        ("apply-replacements", "ApplyReplacements"),
        ("replacements", "ApplyReplacements"),
        ("replacements", "ReplacementTransformer"),
    ],
)
def test_a_replacement_writes_to_local_config(function, kind):
    entry = "{source: {kind: Kptfile}, targets: [{select: {kind: Pod}}]}"
    reply = call(
        function, resource_list(f"{KPTFILE}---\n{LOCAL_POD}", config(kind, f"replacements: [{entry}]"))
    )
    assert (reply.item("Pod")["metadata"]["name"], reply.codes) == ("shop", [])


def test_references_do_not_follow_a_name_that_kpts_replacements_change():
    entry = "{sourceValue: new, targets: [{select: {kind: Service}}]}"
    reply = call(
        "apply-replacements", resource_list(MOVED, config("ApplyReplacements", f"replacements: [{entry}]"))
    )
    assert reply.item("Service")["metadata"]["name"] == "new"
    assert reply.item("ValidatingWebhookConfiguration") == documents(MOVED)[3]


@pytest.mark.parametrize("function", ["image", "set-image"])
@pytest.mark.parametrize("pair", ["newTag=2", "name=app"])
def test_an_image_needs_a_name_and_a_change(function, pair):
    assert call(function, resource_list(LOCAL_POD), pair).codes == ["field-missing"]


def test_a_missed_image_gets_advice_that_works_under_kpt():
    till = "apiVersion: example.com/v1\nkind: Till\nmetadata: {name: a}\nspec: {image: app}\n"
    reply = call("set-image", resource_list(f"{LOCAL_POD}---\n{till}"), "name=app", "newTag=2")
    assert "additionalImageFields:\n    - {kind: Till, path: spec/image}" in reply.stderr


def test_ensure_name_substring_sets_more_fields_once():
    manifest = (
        "apiVersion: example.com/v1\nkind: Till\nmetadata: {name: till}\nspec: {name: till, other: x-dev-1}\n"
    )
    fields = "additionalNameFields: [{path: spec/name}, {path: spec/other}, {path: metadata/name}]"
    given = config("EnsureNameSubstring", f"substring: -dev\neditMode: append\n{fields}")
    till = call("ensure-name-substring", resource_list(manifest, given)).item("Till")
    assert (till["metadata"]["name"], till["spec"]) == ("till-dev", {"name": "till-dev", "other": "x-dev-1"})


@pytest.mark.parametrize("pairs", [[], ["prepend=a", "append=b"], ["prefix=a"], ["prepend="]])
def test_ensure_name_substring_takes_one_key(pairs):
    assert call("ensure-name-substring", POLICY, *pairs).status == 1


@pytest.mark.parametrize("group", ["k8s", "kubernetes"])
def test_kpts_mark_of_a_selection_is_kept_and_understood(group):
    mark = f"internal.config.{group}.io/kpt-resource-id"
    manifest = f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\n  annotations: {{{mark}: '0'}}\n"
    operation = "- {op: add, path: /metadata/annotations, value: {}}"
    wipe = f"kind: PatchTransformer\ntarget: {{kind: Secret}}\npatch: '{operation}'\n"
    reply = call("patch", resource_list(manifest, wipe))
    assert (reply.item("Secret")["metadata"]["annotations"], reply.codes) == ({mark: "0"}, [])
    for function, pair in (("name-affix", "prefix=a-"), ("set-namespace", "namespace=prod")):
        assert call(function, resource_list(manifest), pair).codes == ["rename-selected"]
    assert call("namespace", resource_list(manifest), "namespace=default").codes == []
