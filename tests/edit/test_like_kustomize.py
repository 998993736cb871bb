"""Calls that the random ones rarely make: both tools take or refuse them, and the results build alike."""

import pytest

POD = "apiVersion: v1\nkind: Pod\nmetadata: {{name: {}}}\nspec:\n  containers: [{{image: '{}'}}]\n"
FILES = {
    "a.yaml": POD.format("a", "a:0"),
    "z.yaml": POD.format("z", "z.io/z:0"),
    "web.yaml": "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n",
    "base/kustomization.yaml": "resources: [b.yaml]\n",
    "base/b.yaml": POD.format("b", "b"),
    "more/.hidden/c.txt": POD.format("c", "c"),
    "more/d.json": '{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "d"}}',
    "empty.yaml": "# nothing\n",
    "values.yaml": "replicas: 1\n",
    "logo.png": b"\x89PNG\xff\0",
    "e.env": "K=v\n",
}
PODS = "resources: [a.yaml, z.yaml]\n"
IMAGE = PODS + "images: [{name: a, newName: nn, newTag: t, digest: d, tagSuffix: s}]\n"
GENERATOR = "configMapGenerator: [{name: c, env: e.env, literals: [a=1], options: {labels: {l: m}}}]\n"
LABELS = PODS + "labels: [{pairs: {s: a}, includeSelectors: true}, {pairs: {a: a}}, {pairs: {b: a}}]\n"
IMAGES = "a= =a a: a@ a=:1 a=* a:*@* a=b=c:1 a:1:2@x@y a=r:5000/b r:5000/a a=b@x:1 a=b:1+x a"
CASES = [
    *((IMAGE, f"edit set image {image}") for image in IMAGES.split()),
    (PODS + "images: [{name: z.io/z, newName: a}]\n", "edit set image a:2"),
    (PODS + "images: [{name: z.io/z, newTag: x}]\n", "edit set image '.*:2'"),
    (PODS + "images: [{name: a, newTag: x}, {name: a, newName: b}]\n", "edit set image c:2"),
    (PODS + "imageTags: [{name: a, newTag: x}]\n", "edit set image a=b:*"),
    (
        "resources: [web.yaml]\nnamePrefix: a-\nreplicas: [{name: web, count: 1}]\n",
        "edit set replicas a-web=2",
    ),
    ("bases: [base]\nsortOptions: {order: fifo}\n", "edit add resource a.yaml"),
    ("bases: [base]\nresources: [a.yaml]\n", "edit remove resource base"),
    ("resources: [a.yaml]\n", "edit remove resource a.yaml"),
    ("", "edit add resource '[az].yaml' 'm*/*'"),
    ("", "edit add resource 'm*/'"),
    (LABELS, "edit add label --without-selector b:2 s:2"),
    (LABELS, "edit add label --without-selector a:2"),
    (LABELS, "edit add label --without-selector a:2 -f=true"),
    (LABELS, "edit add label a:1,b:2 c 'd:\"x\"'"),
    (LABELS + "commonLabels: {a: b}\n", "edit fix"),
    (PODS, "edit set annotation 1a/b:c"),
    (GENERATOR, "edit add configmap c --from-literal z=1 --disableNameSuffixHash"),
    (GENERATOR, "edit add configmap c --from-literal K=1"),
    (GENERATOR, "edit add configmap c --from-file base"),
    (GENERATOR, "edit add configmap c --from-file '\"k=a.yaml\",logo.png'"),
    (GENERATOR, "edit set configmap c --from-literal a=b=c"),
    (GENERATOR, "edit --namespace x add --from-literal=a=b configmap d --stack-trace"),
    (None, "edit set namespace a"),
    (PODS, "create"),
    (None, "create"),
    (None, "init --autodetect"),
    (None, "create --autodetect --recursive"),
    (None, "create --recursive --resources base"),
    (None, "create --autodetect --resources z.yaml,base"),
    (None, "create --resources missing"),
    (None, "create --resources '[az].yaml' --namespace no --nameprefix 012 --namesuffix=-b"),
    (None, "create --resources a.yaml --labels a:1,b:no --annotations 'c:d:e,f'"),
    (None, "create --labels :a"),
]


@pytest.mark.parametrize(("start", "call"), CASES)
def test_same_as_kustomize(start, call, project, run, kustomize):
    files = FILES if start is None else FILES | {"kustomization.yaml": start}
    root = project({f"{tool}/{name}": text for name, text in files.items() for tool in ("ours", "theirs")})
    status = run(call, root / "ours").status
    assert status == kustomize(call, root / "theirs").status
    assert kustomize("build ours")[:2] == kustomize("build theirs")[:2]
    if start is None and status == 0:
        assert (root / "ours/kustomization.yaml").read_text() == (
            root / "theirs/kustomization.yaml"
        ).read_text()


@pytest.mark.parametrize(
    ("start", "call", "warning"),
    [
        (PODS, "add resource a.yaml", 'kustomization.yaml:1:13: warning[edit-skipped]: "a.yaml" is in'),
        (PODS, "remove resource b.yaml", "warning[edit-skipped]: no entry of resources matches"),
        (PODS, "add transformer missing", 'warning[edit-skipped]: "missing" matches no file'),
        (PODS, "remove patch --path a", "warning[edit-skipped]: patches has no such entry"),
        (GENERATOR, "add configmap c --from-literal z=1 --disableNameSuffixHash", "warning[edit-dropped]"),
        ("images: [{name: a}, {name: a}]", "set image b:1", "warning[edit-dropped]"),
    ],
)
def test_what_kustomize_passes_over_is_reported(start, call, warning, project, run):
    project(FILES | {"kustomization.yaml": start})
    done = run(f"edit {call}")
    assert done.status == 0 and warning in done.stderr


def test_create_names_a_manifest_that_it_leaves_out(project, run):
    project(FILES | {"typo.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {nam: a}\n"})
    (warning,) = run("create --autodetect").stderr.splitlines()
    assert "typo.yaml is left out: the Pod has no metadata.name" in warning


def test_emit_string_data_reaches_the_build(project, run):
    project({"kustomization.yaml": ""})
    run("edit add secret s --from-literal pin=012 --emit-string-data")
    assert 'stringData:\n  pin: "012"\n' in run("build").stdout


def test_the_built_in_plugins_are_kustomizes(run, kustomize):
    ours, theirs = (tool("edit alpha-list-builtin-plugin").stdout for tool in (run, kustomize))
    assert sorted(ours.split()) == sorted(theirs.split())
