"""Past a few resources, look-ups go through indexes. Their answers must be those of a scan."""

from tests.support.manifests import deployment, layer, manifest, under

APPS = "".join(
    deployment(
        f"containers: [{{name: main, image: r.io/app{n}:1}}]",
        f"app.{n}",
        f"namespace: n{n % 3}, labels: {{n1: v{n}}}",
    )
    for n in range(30)
)


def test_targets_after_renames_and_relabelling(project, same_as_kustomize):
    def patch(target, path, value):
        return f"- target: {{{target}}}\n  patch: '- {{op: add, path: {path}, value: {value}}}'\n"

    patches = [
        patch("name: app.1", "/metadata/name", "renamed"),
        patch("name: app.1", "/a", 1),
        patch("name: renamed", "/b", 1),
        patch("name: app.2.*", "/metadata/labels/n1", "moved"),
        patch("labelSelector: n1=moved", "/c", 1),
        patch("labelSelector: 'n1 in (v2, v3)'", "/d", 1),
        patch("name: 'app.4|app.5', namespace: n1", "/e", 1),
        patch("name: app..., namespace: n.", "/f", 1),
    ]
    images = "images:\n- {name: r.io/app1, newName: r.io/next}\n- {name: r.io/next, newTag: v2}\n"
    images += "- {name: r.io/app2.*, newTag: v3}"
    project(layer(APPS, f"patches:\n{''.join(patches)}{images}"))
    assert same_as_kustomize().stdout.count("c: 1") == 11


def test_references_in_one_base_under_many_overlays(project, same_as_kustomize):
    account = "subjects: [{kind: ServiceAccount, name: a, namespace: default}]"
    objects = deployment("serviceAccountName: a") + manifest("ServiceAccount", "a")
    objects += manifest("rbac.authorization.k8s.io/v1/ClusterRoleBinding", "a", account)
    files = under("base", layer(objects))
    for n in range(24):
        files[f"t{n}/kustomization.yaml"] = (
            f"resources: [../base]\nnamePrefix: t{n % 12}-\nnameSuffix: -s{n // 12}\nnamespace: n{n % 2}"
        )
    project(
        files
        | {"kustomization.yaml": f"resources: [{', '.join(f't{n}' for n in range(24))}]\nnamePrefix: all-"}
    )
    assert "serviceAccountName: all-t11-a-s1" in same_as_kustomize().stdout
