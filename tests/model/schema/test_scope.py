"""`namespace` knows each kind's scope, and so do identity, references, patches and `replicas`."""

import json

import pytest

from tests.support.building import build, where
from tests.support.manifests import crd, deployment, layer, manifest, under

WIDGET = manifest("x.io/v1/Widget", "w")
TAG = {"x-kubernetes-group-version-kind": {"group": "x.io", "version": "v1", "kind": "Widget"}}
KEYED = (
    "{properties: {spec: {properties: {parts: "
    "{type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name]}}}}}"
)


def namespace_of(built, kind):
    return built.get(kind)["metadata"].get("namespace")


def openapi(path, version):
    definitions = {"definitions": {}} if version == "swagger" else {"components": {"schemas": {}}}
    return json.dumps({version: "", "paths": {path: {"get": TAG}}, **definitions})


@pytest.mark.parametrize(
    "type_name",
    [
        "cert-manager.io/v1/ClusterIssuer",
        "gateway.networking.k8s.io/v1/GatewayClass",
        "admissionregistration.k8s.io/v1/ValidatingAdmissionPolicy",
        "resource.k8s.io/v1beta1/DeviceClass",
    ],
)
def test_kinds_that_kustomize_does_not_know(project, type_name):
    root, kind = project(layer(manifest(type_name, "a"), "namespace: shop")), type_name.rpartition("/")[2]
    assert namespace_of(build(root), kind) is None
    compat = build(root, compat=True)
    assert namespace_of(compat, kind) == "shop"
    assert [where(each) for each in compat.warnings] == [("scope-wrong", "kustomization.yaml", 2)]


@pytest.mark.parametrize(
    ("type_name", "namespace", "codes"),
    [
        ("cert-manager.io/v1/ClusterIssuer", "default", ["scope-wrong"]),
        ("cert-manager.io/v1/ClusterIssuer", "''", []),
        ("cert-manager.io/v1/ClusterIssuer", ".*", []),
        ("cert-manager.io/v1/Issuer", "default", []),
    ],
)
def test_a_target_that_finds_a_cluster_scoped_kind_in_a_namespace(project, type_name, namespace, codes):
    patch = "- {op: add, path: /spec, value: {}}"
    fields = f"patches: [{{target: {{name: a, namespace: {namespace}}}, patch: '{patch}'}}]"
    compat = build(project(layer(manifest(type_name, "a"), fields)), compat=True)
    assert compat.get(type_name.rpartition("/")[2])["spec"] == {}
    assert [each.code for each in compat.warnings] == codes


def test_a_removed_kind_keeps_its_scope(project):
    root = project(layer(manifest("policy/v1beta1/PodSecurityPolicy", "a"), "namespace: shop"))
    assert namespace_of(build(root), "PodSecurityPolicy") is None


def test_a_namesake_in_another_group_is_unknown_and_says_so(project):
    built = build(project(layer(manifest("x.io/v1/ClusterIssuer", "a"), "namespace: shop")))
    assert namespace_of(built, "ClusterIssuer") == "shop"
    assert [(each.severity, each.code) for each in built.results] == [("info", "scope-unknown")]


@pytest.mark.parametrize(
    "entries", ["[app, crd.yaml]", "[crd.yaml, app]", "[app, sibling]", "[app]\ncrds: [crd.yaml]"]
)
def test_a_crd_anywhere_in_the_build(project, entries):
    files = under("app", layer(WIDGET, "namespace: shop")) | under("sibling", layer(crd("Widget", "Cluster")))
    root = project(
        files | {"crd.yaml": crd("Widget", "Cluster"), "kustomization.yaml": f"resources: {entries}"}
    )
    assert namespace_of(build(root), "Widget") is None


def test_a_local_config_crd_counts_and_is_not_printed(project):
    local = crd("Widget", "Cluster").replace(
        ", }\n", ', annotations: {config.kubernetes.io/local-config: "1"}}\n'
    )
    built = build(project(layer(WIDGET + local, "namespace: shop")))
    assert [each["metadata"] for each in built.objects] == [{"name": "w"}]


@pytest.mark.parametrize("argument", ["schemas", "schemas/deep/crd.yaml"])
def test_crds_flag_takes_a_file_or_a_folder(project, krm, argument):
    others = {
        "schemas/deep/crd.yaml": crd("Widget", "Cluster"),
        "schemas/kustomization.yaml": "resources: []",
    }
    project(layer(WIDGET, "namespace: shop") | others)
    assert "shop" in krm("build").stdout
    assert krm("build", "--crds", argument).stdout.endswith("metadata:\n  name: w\n")


@pytest.mark.parametrize("version", ["swagger", "openapi"])
@pytest.mark.parametrize(
    ("path", "crd_scope", "expected"),
    [
        ("/apis/x.io/v1/widgets", "Namespaced", None),
        ("/apis/x.io/v1/namespaces/{namespace}/widgets", "Cluster", "shop"),
    ],
)
def test_openapi_beats_a_crd(project, version, path, crd_scope, expected):
    files = layer(
        WIDGET + crd("Widget", crd_scope),
        "namespace: shop\nopenapi: {path: o.yaml}",
        o=openapi(path, version),
    )
    assert namespace_of(build(project(files)), "Widget") == expected


def test_a_crd_beats_the_table_of_well_known_kinds(project):
    own = crd("ClusterIssuer", "Namespaced").replace("x.io", "cert-manager.io")
    built = build(project(layer(manifest("cert-manager.io/v1/ClusterIssuer", "a") + own, "namespace: shop")))
    assert namespace_of(built, "ClusterIssuer") == "shop"


def test_openapi_adds_to_the_built_in_merge_keys(project):
    two = deployment("containers: [{name: a}, {name: b}]")
    fields = "openapi: {path: o.yaml}\npatches: [{path: p.yaml}]"
    root = project(layer(two, fields, o="definitions: {}", p=deployment("containers: [{name: a, image: x}]")))
    assert "name: b" in build(root).text
    compat = build(root, compat=True)
    assert "name: b" not in compat.text
    assert [each.code for each in compat.warnings] == ["patch-lost-element"]


def test_crds_that_disagree_warn(project):
    built = build(project(layer(crd("Widget", "Cluster"), "crds: [c.yaml]", c=crd("Widget", "Namespaced"))))
    assert [where(each) for each in built.warnings] == [("scope-conflict", "c.yaml", 5)]


def test_identity_uses_the_same_scope(project):
    twins = "".join(
        manifest("cert-manager.io/v1/ClusterIssuer", "a", metadata=f"namespace: {n}") for n in "bc"
    )
    root = project(layer(twins))
    assert build(root).error.code == "resource-duplicate"
    assert len(build(root, compat=True).objects) == 2


def test_references_use_the_same_scope(project):
    table = "nameReference: [{kind: Widget, fieldSpecs: [{kind: Pod, path: widget}]}]"
    objects = WIDGET + crd("Widget", "Cluster") + manifest("Pod", "p", "widget: w", "namespace: elsewhere")
    root = project(layer(objects, "namePrefix: new-\nconfigurations: [t.yaml]", t=table))
    assert build(root).get("Pod")["widget"] == "new-w"
    assert build(root, compat=True).get("Pod")["widget"] == "w"


def test_listed_crds_give_merge_keys(project):
    def widget(parts):
        return manifest("x.io/v1/Widget", "w", f"spec: {{parts: {parts}}}")

    files = {"c": crd("Widget", "Namespaced", KEYED), "p": widget("[{name: a, size: 2}]")}
    root = project(
        layer(widget("[{name: a, size: 1}, {name: b}]"), "crds: [c.yaml]\npatches: [{path: p.yaml}]", **files)
    )
    assert build(root).get("Widget")["spec"]["parts"] == [{"name": "a", "size": 2}, {"name": "b"}]
    assert where(build(root, compat=True).error) == ("compat-extension", "kustomization.yaml", 2)


def test_listed_crds_give_the_scale_path(project):
    scalable = crd("Widget", "Namespaced", more="subresources: {scale: {specReplicasPath: .spec.pool.size}}")
    root = project(layer(WIDGET, "replicas: [{name: w, count: 4}]", c=scalable))
    assert build(root).error.code == "target-missing"
    assert build(root, crds=[str(root / "c.yaml")]).get("Widget")["spec"] == {"pool": {"size": 4}}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", ["shop", "shop", "old", None]),
        ("setRoleBindingSubjects: none", ["shop", None, "old", None]),
        ("setRoleBindingSubjects: allServiceAccounts", ["shop", "shop", "shop", None]),
        ("setRoleBindingSubjects: allServiceAccounts\nunsetOnly: true", ["mine", "shop", "old", None]),
    ],
)
def test_unset_only_and_subjects(project, options, expected):
    subjects = (
        "[{kind: ServiceAccount, name: default}, {kind: ServiceAccount, name: b, namespace: old}, {name: u}]"
    )
    binding = manifest(
        "rbac.authorization.k8s.io/v1/RoleBinding", "a", f"subjects: {subjects}", "namespace: mine"
    )
    config = manifest("krm/v1/NamespaceTransformer", "n", options, "namespace: shop")
    moved = build(project(layer(binding, "transformers: [t.yaml]", t=config))).get("RoleBinding")
    assert [each.get("namespace") for each in (moved["metadata"], *moved["subjects"])] == expected


def test_several_keys_of_a_crd_count_together_with_their_defaults(project):
    keys = "{x-kubernetes-list-map-keys: [port, protocol], items: {properties: {protocol: {default: TCP}}}}"
    schema = crd("Widget", "Namespaced", f"{{properties: {{ports: {keys}}}}}")
    before = manifest("x.io/v1/Widget", "w", "ports: [{port: 53}, {port: 53, protocol: UDP}]")
    patch = manifest("x.io/v1/Widget", "w", "ports: [{port: 53, protocol: TCP, name: a}]")
    built = build(project(layer(before, "crds: [c.yaml]\npatches: [{path: p.yaml}]", c=schema, p=patch)))
    assert built.warnings == []
    assert built.get("Widget")["ports"] == [
        {"port": 53, "protocol": "TCP", "name": "a"},
        {"port": 53, "protocol": "UDP"},
    ]


def test_the_openapi_of_every_layer_counts(project):
    base = layer(WIDGET, "openapi: {path: o.yaml}", o=openapi("/apis/x.io/v1/widgets", "swagger"))
    top = {
        "kustomization.yaml": "resources: [base]\nnamespace: shop\nopenapi: {path: o}",
        "o": "definitions: {}",
    }
    assert namespace_of(build(project(under("base", base) | top)), "Widget") is None


def test_a_type_that_contains_itself(project, same_as_kustomize):
    parts = {"type": "array", "x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"}
    node = {
        "properties": {
            "inner": {"$ref": "#/definitions/Node"},
            "parts": parts | {"items": {"type": "object"}},
        }
    }
    schema = json.dumps({"definitions": {"Node": node | {key: [tag] for key, tag in TAG.items()}}})
    old, new = (
        manifest("x.io/v1/Widget", "w", f"inner: {{inner: {{parts: [{{name: {n}}}]}}}}") for n in "ab"
    )
    project(layer(old, "openapi: {path: o.yaml}\npatches: [{path: p.yaml}]", o=schema, p=new))
    assert "name: a" in same_as_kustomize().stdout


def build_with_emitted_crd(project, fields):
    declared = 'annotations: {config.kubernetes.io/function: "exec: {path: ./emit}"}'
    config = manifest("x.io/v1/Emitter", "e", metadata=declared)
    script = f"#!/bin/sh\ncat >/dev/null\ncat <<'END'\n{crd('Widget', 'Cluster')}END\n"
    files = layer(WIDGET, f"generators: [g.yaml]\nnamespace: shop\n{fields}", g=config)
    root = project(files | {"emit": script, "c.yaml": crd("Widget", "Namespaced")})
    (root / "emit").chmod(0o755)
    built = build(root, enable_alpha_plugins=True, enable_exec=True)
    assert built.text, built.error
    return built


def test_a_crd_that_a_generator_emits_counts_from_then_on(project):
    assert namespace_of(build_with_emitted_crd(project, ""), "Widget") is None


def test_an_emitted_crd_that_disagrees_warns(project):
    built = build_with_emitted_crd(project, "crds: [c.yaml]")
    assert [each.code for each in built.warnings] == ["scope-conflict"]
    assert namespace_of(built, "Widget") == "shop"
