"""Past a few resources, look-ups go through indexes. Their answers must be those of a scan."""

import pytest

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
        patch("name: app.7", "/metadata/labels/flag", "up"),
        patch("labelSelector: flag", "/g", 1),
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


def components(*fields):
    files = {f"c{n}/kustomization.yaml": f"kind: Component\n{text}" for n, text in enumerate(fields)}
    return files, f"components: [{', '.join(f'c{n}' for n in range(len(fields)))}]"


def operation(target, path, value):
    return f"patches: [{{target: {{{target}}}, patch: '- {{op: add, path: {path}, value: {value}}}'}}]"


@pytest.mark.parametrize("metadata", ["", "originAnnotations", "originAnnotations, transformerAnnotations"])
def test_indexes_follow_what_other_functions_do_between_their_uses(project, same_as_kustomize, metadata):
    image = "/spec/template/spec/containers/0/image"
    by_label = "labelSelector: n1=moved"
    relabel = "{select: {name: app.4}, fieldPaths: [metadata.labels.n1]}"
    gone = deployment(name="app.3", metadata="namespace: n0").replace("---", "$patch: delete")
    files, listed = components(
        "images: [{name: r.io/app1, newTag: first}]",
        operation("labelSelector: n1=v2", image, "r.io/patched"),
        operation("labelSelector: n1=v5", "/metadata/annotations", "{count: 1}"),
        f"replacements: [{{sourceValue: moved, targets: [{relabel}]}}]",
        "patches: [{path: gone.yaml}]",
        "resources: [more.yaml]\nimages: [{name: r.io/patched, newTag: second}]",
        operation(by_label, "/moved", 1),
        "images: [{name: '.*/(more|app3)', newName: r.io/other}]",
        "commonLabels: {n1: moved}",
        operation(f"{by_label}, name: '.*7'", image, "r.io/other"),
        "images: [{name: r.io/other, newTag: third}]",
    )
    files["c4/gone.yaml"] = gone
    files["c5/more.yaml"] = deployment("containers: [{name: main, image: r.io/more}]", "more")
    project(files | layer(APPS, f"{listed}\nbuildMetadata: [{metadata}]"))
    output = same_as_kustomize().stdout
    assert [output.count(text) for text in ("patched:second", "moved: 1", "other:third")] == [1, 1, 4]


def test_image_configs_with_other_fields_see_each_others_renames(project, same_as_kustomize):
    def config(name, entry, field):
        return manifest("builtin/ImageTagTransformer", name, f"imageTag: {{{entry}}}\nfieldSpecs: [{field}]")

    configs = config("a", "name: r.io/app1, newTag: a", "")
    configs += config("b", "name: r.io/app1, newName: next", "{path: spec/image}")
    configs += config("c", "name: next, newTag: c", "")
    project(layer(APPS, "transformers: [t.yaml]", t=configs))
    assert "image: next:c" in same_as_kustomize().stdout


def test_images_in_annotations_that_origins_rewrite(project, same_as_kustomize):
    fields = "configurations: [c.yaml]\nbuildMetadata: [originAnnotations]\n"
    fields += "images: [{name: a, newTag: v2}, {name: b, newTag: v2}]"
    pod = manifest("Pod", "p", metadata="annotations: {picture: 'b:v1'}")
    project(layer(pod, fields, c="images: [{path: metadata/annotations/picture}]"))
    assert "picture: b:v2" in same_as_kustomize().stdout
