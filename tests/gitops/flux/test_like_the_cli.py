"""With --compat, the bytes are those of `flux build kustomization --dry-run`."""

import base64

import pytest

from krm.apiserver.flux.kind import is_flux_kustomization
from krm.gitops.core.references.objects import read_objects
from tests.gitops.flux.repositories import config_map, flux_build, flux_object, manifest, secret
from tests.support.peers import shared

DEPLOYMENT = """
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      labels: {tier: 1, app: web}
      annotations: {port: 80}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers:
          - {name: web, image: "web:1"}
          - {name: proxy, image: "proxy:1"}
"""
COMPONENT = """
    apiVersion: kustomize.config.k8s.io/v1alpha1
    kind: Component
    configMapGenerator: [{name: extra, literals: [a=b]}]
"""
ENCRYPTED = "ENC[AES256_GCM,data:abc,type:str]"
SOPS = {"mac": ENCRYPTED, "version": "3.7.1"}
SOPS_FILE = f'{{"data": "{ENCRYPTED}", "sops": {{}}}}'
REPLICAS = {"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/replicas, value: 2}"}


def app(kustomization="", **files):
    return {
        "app/kustomization.yaml": f"resources: [web.yaml]\n{kustomization}",
        "app/web.yaml": DEPLOYMENT,
    } | files


def only(text):
    return {"app/a.yaml": text}


def variables(**values):
    return {"postBuild": {"substitute": values}}


def typed(metadata):
    return only(manifest("v1", "ConfigMap", "a", metadata=metadata))


CASES = {
    "plain": (app(), {}),
    "namespace and affixes overwrite": (
        app("namespace: own\nnamePrefix: own-\nnameSuffix: -own"),
        {"targetNamespace": "shop", "namePrefix": "a-", "nameSuffix": "-z"},
    ),
    "patches follow those of the file": (
        app(
            "namePrefix: p-\npatches: "
            "[{target: {name: web}, patch: '- {op: add, path: /spec/replicas, value: 9}'}]"
        ),
        {
            "patches": [
                REPLICAS,
                {"patch": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, x: y}"},
            ]
        },
    ),
    "an image is replaced whole": (
        app("images: [{name: web, newName: other}]"),
        {"images": [{"name": "web", "newTag": "2"}, {"name": "proxy", "digest": "sha256:ab"}]},
    ),
    "an image twice": (app(), {"images": [{"name": "web", "newName": "b"}, {"name": "web", "newTag": "2"}]}),
    "components": (app(**{"extra/kustomization.yaml": COMPONENT}), {"components": ["../extra"]}),
    "a missing component": (app(), {"components": ["../extra"]}),
    "a missing component is ignored": (app(), {"components": ["../extra"], "ignoreMissingComponents": True}),
    "a remote component": (app(), {"components": ["git::example/extra"]}),
    "a component and nothing else": (
        {"app/README": "", "extra/kustomization.yaml": COMPONENT},
        {"components": ["../extra"]},
    ),
    "common metadata": (
        app(),
        {
            "commonMetadata": {
                "labels": {"app": "${A}", "kustomize.toolkit.fluxcd.io/name": "1"},
                "annotations": {"a": "yes"},
            }
        },
    ),
    "buildMetadata is newer than the CLI": (app(), {"buildMetadata": ["originAnnotations"]}),
    "a lenient top file": (app("unknown: 1\nimages: [{name: web, newTag: 1}]"), {}),
    "origins without resources": (
        {
            "app/kustomization.yaml": "bases: [../b]",
            "b/kustomization.yaml": "resources: [../c.yaml]",
            "c.yaml": config_map("c"),
        },
        {},
    ),
    "an empty kustomization": ({"app/kustomization.yaml": ""}, {}),
    "sortOptions": (
        {"app/Kustomization": "resources: [a.yaml]\nsortOptions: {order: legacy}"}
        | only(config_map("z") + config_map("a")),
        {},
    ),
    "discovery": (
        {
            f"app/{name}": config_map(name.replace("/", "-"))
            for name in (
                "a.yaml",
                "B.yml",
                "a/x.yaml",
                ".h/x.yaml",
                "j.json",
                "u.YAML",
                "k/used.yaml",
                "k/unused.yaml",
            )
        }
        | {"app/k/kustomization.yml": "resources: [used.yaml]", "app/empty.yaml": ""},
        {"targetNamespace": "shop"},
    ),
    "discovery of nothing": ({"app/README": ""}, {}),
    "discovery of a values file": (only("replicas: 2"), {}),
    "sourceignore in discovery": (
        {
            ".sourceignore": "a.yaml",
            "app/.sourceignore": "*.yml\n!keep.yml\nk/",
            "app/s/.sourceignore": "/b.yaml",
            "app/k/kustomization.yaml": "x",
        }
        | {
            f"app/{name}": config_map(name.replace("/", "-"))
            for name in ("a.yaml", "b.yaml", "s/b.yaml", "drop.yml", "keep.yml", ".github/ci.yaml")
        },
        {},
    ),
    "sourceignore in the top file only": (
        {
            "app/.sourceignore": "a.yaml",
            "app/kustomization.yaml": "resources: [a.yaml, k]",
            "app/k/kustomization.yaml": "resources: [a.yaml]",
            "app/k/a.yaml": config_map("nested"),
        }
        | only(config_map("a")),
        {},
    ),
    "all resources ignored": (app(**{"app/.sourceignore": "web.yaml"}), {}),
    "a kustomize Kustomization is dropped": (
        only(manifest("kustomize.config.k8s.io/v1beta1", "Kustomization", "k") + config_map("a")),
        {},
    ),
    "substitution": (
        only(
            config_map(
                "${N}", a="${A}", b="x${U}", c="$A $$ $${A}", d="${Q}", e="${U}", f="${M}", **{"${N}": "${D}"}
            )
        ),
        variables(A="012", N="name", Q='"12"', M="{a: [yes, 1.50]}", D="2024-01-02"),
    ),
    "a long line is folded before substitution": (
        only(config_map("a", a="word " * 15 + "${U:=one two three four} ${A// /_}")),
        variables(A="a b\nc"),
    ),
    "no variables": (only(config_map("a", a="${U:=d} $$")), {"postBuild": {"substituteStrategy": "Always"}}),
    "opting out": (
        typed({"annotations": {"kustomize.toolkit.fluxcd.io/substitute": "disabled", "a": "${"}}),
        variables(A="a"),
    ),
    "labels that become other types": (
        typed({"labels": {"a": "${A}", "b": "${B}", "c": "${U}"}}),
        variables(A="1.50", B="on"),
    ),
    "annotations that become other types": (
        typed({"annotations": {"a": "${A}", "b": "${B}", "c": "${U}"}}),
        variables(A="1.50", B="on"),
    ),
    "a bad variable name": (app(), variables(**{"a-b": "c"})),
    "a value that breaks the YAML": (only(config_map("a", a="${A}")), variables(A="b: c")),
    "sops": (
        only(
            manifest("v1", "Secret", "whole", data={"a": ENCRYPTED}, stringData={"b": "plain"}, sops=SOPS)
            + manifest(
                "v1",
                "Secret",
                "docker",
                type="kubernetes.io/dockerconfigjson",
                data={"a": ENCRYPTED},
                stringData={"b": "c"},
                sops=SOPS,
            )
            + manifest(
                "v1", "Secret", "file", data={"a": base64.b64encode(SOPS_FILE.encode()).decode(), "b": "YQ=="}
            )
            + secret("text", a=SOPS_FILE, b="plain")
            + manifest("v1", "Secret", "empty", data={}, stringData={})
            + manifest("v1", "Secret", "numbers", data={"a": 1234}, stringData={"a": 1, "b": True})
            + manifest("v1", "ConfigMap", "other", data={"a": ENCRYPTED}, sops=SOPS)
        ),
        {},
    ),
    "scalars": (
        only(
            "{apiVersion: v1, kind: X, metadata: {name: a},"
            " s: [1.0, 1e3, 0.5, 12345678, 2024-01-02, yes, ~, '', $$]}"
        ),
        variables(A="a"),
    ),
    "a plugin": (app("transformers: ['{apiVersion: x/v1, kind: X, metadata: {name: x}}']"), {}),
    "one of our own functions": (
        app("transformers: ['{apiVersion: krm/v1, kind: LabelTransformer, metadata: {name: x}}']"),
        {},
    ),
}
REFUSED = {
    *("a missing component", "a remote component", "discovery of a values file", "all resources ignored"),
    *("a bad variable name", "a value that breaks the YAML", "a plugin", "one of our own functions"),
}


def assert_same(got, want):
    assert (got.returncode, got.stdout) == (want.returncode, want.stdout), got.stderr + want.stderr


@pytest.mark.parametrize("case", CASES)
def test_each_field(case, project, krm):
    files, spec = CASES[case]
    root = project(files | {"ks.yaml": flux_object(**spec)})
    want = flux_build(root, "ks.yaml", "app", "app")
    assert want.returncode == (case in REFUSED), want.stderr
    assert_same(krm("flux", "build", "ks.yaml", "--compat"), want)


@pytest.mark.parametrize("text", ["${U}", "${U^^}", "${A:-${U}}", "${U:-d}", "x${E}"])
def test_strict_substitute(text, project, krm):
    root = project(only(config_map("a", a=text)) | {"ks.yaml": flux_object(**variables(A="a", E=""))})
    flag = "--strict-substitute"
    assert_same(
        krm("flux", "build", "ks.yaml", "--compat", flag), flux_build(root, "ks.yaml", "app", "app", flag)
    )


def test_recursive_order_and_an_object_without_a_namespace(project, krm):
    source = {"kind": "GitRepository", "name": "other", "namespace": "shop"}
    root = project(
        {
            "ks.yaml": flux_object(namespace=None),
            "app/all.yaml": flux_object("b", sourceRef=source) + flux_object("a", sourceRef=source),
            "other/b/all.yaml": flux_object("c", sourceRef=source) + config_map("b"),
            "other/a/all.yaml": config_map("a"),
            "other/c/all.yaml": config_map("c"),
        }
    )
    flags = "--recursive", "--local-sources", "GitRepository/shop/other=other"
    want = flux_build(root, "ks.yaml", "app", "app", *flags)
    assert want.returncode == 0
    assert_same(krm("flux", "build", "ks.yaml", "--compat", *flags), want)


@pytest.mark.parametrize("repository", ["kustomize-helm-example", "multi-tenancy"])
def test_real_repositories(repository, krm):
    root = shared(f"flux/{repository}")
    # The folder that an artifact of the ArtifactGenerator is a copy of.
    folders = {"flux-system": ".", "infrastructure": "infrastructure", "apps": "apps"}
    compared = 0
    for file in sorted(root.glob("clusters/*/*.yaml")):
        for each in filter(is_flux_kustomization, read_objects(str(file))):
            spec = each.body["spec"]
            want = flux_build(root, file, each.name, f"{folders[spec['sourceRef']['name']]}/{spec['path']}")
            assert_same(krm("flux", "build", file, "--name", each.name, "--source", root, "--compat"), want)
            compared += bool(want.stdout)
    assert compared == 6


def test_inputs_of_the_cli(project, krm):
    data = shared("flux/cli-testdata")
    template = (data / "podinfo-kustomization.yaml").read_text().replace("{{ .fluxns }}", "flux-system")
    folders = sorted(path.name for path in data.iterdir() if path.is_dir())
    assert folders
    for folder in folders:
        file = project({"ks.yaml": template.replace("./kustomize", folder)}) / "ks.yaml"
        want = flux_build(data, file, "podinfo", folder)
        assert_same(krm("flux", "build", file, "--source", data, "--compat"), want)


def test_a_real_cluster_recursively(project, krm):
    root = shared("flux/kustomize-helm-example")
    file = project({"ks.yaml": flux_object("flux-system", path="./clusters/production")}) / "ks.yaml"
    sources = ",".join(f"ExternalArtifact/flux-system/{name}={name}" for name in ("apps", "infrastructure"))
    want = flux_build(root, file, "flux-system", "clusters/production", "-r", "--local-sources", sources)
    assert "kind: HelmRelease" in want.stdout
    assert_same(
        krm("flux", "build", "clusters/production", "--source", ".", "-r", "--compat", cwd=root), want
    )
