"""What looks like a mistake and is meant, each beside the mistake that it looks like."""

import pytest

from tests.review.check.samples import bootstrapped, config_map, documents, problems, release, source
from tests.review.repositories import flux_kustomization, manifest

SETTINGS = config_map("settings", level="debug")
CHART = source("chart", "OCIRepository", "default")
FROM_SECRET = {"postBuild": {"substituteFrom": [{"kind": "Secret", "name": "tunnel"}]}}
WIDGET = "apiVersion: acme.example/v1\nkind: Widget\nmetadata: {name: w, namespace: default}\n"
SECRET = "apiVersion: v1\nkind: Secret\nmetadata:\n  namespace: flux-system\n  name: {}\n"


@pytest.fixture
def codes(project):
    def check(files, *units, **spec):
        cluster = documents(flux_kustomization("app", "./app", **spec), *units)
        root = project(bootstrapped() | {"clusters/prod/all.yaml": cluster} | files)
        return [code for code, _ in problems(root, is_strict=True)]

    return check


@pytest.mark.parametrize(
    ("one", "other", "is_mistake"),
    [
        (CHART, CHART, False),
        (CHART, source("chart", "OCIRepository", "default", ref={"tag": "2"}), True),
        (SETTINGS, SETTINGS, True),
    ],
)
def test_equal_sources_may_lie_beside_each_user(one, other, is_mistake, codes):
    found = codes({"app/a.yaml": one, "other/a.yaml": other}, flux_kustomization("other", "./other"))
    assert found == ["flux-owned-twice"] * is_mistake


@pytest.mark.parametrize(
    ("others", "text", "is_mistake"),
    [("bc", SETTINGS, False), ("b", SETTINGS, True), ("bc", manifest("Namespace", "a"), True)],
)
def test_many_units_may_share_a_manifest(others, text, is_mistake, codes):
    files = {f"{name}/kustomization.yaml": "resources: [../shared/a.yaml]" for name in ("app", *others)}
    found = codes(
        files | {"shared/a.yaml": text}, *(flux_kustomization(name, f"./{name}") for name in others)
    )
    assert found == ["flux-owned-twice"] * is_mistake


def test_a_parent_that_reads_the_folders_of_its_children_is_one_mistake(codes):
    files = {}
    for name in "ab":
        files[f"app/{name}/unit.yaml"] = flux_kustomization(name, f"./app/{name}/manifests")
        files[f"app/{name}/manifests/map.yaml"] = config_map(name)
    assert codes(files) == ["flux-owned-twice"]


@pytest.mark.parametrize(("created", "is_mistake"), [("store", False), ("other", True)])
def test_a_bootstrap_may_make_a_namespace(created, is_mistake, codes):
    files = {"app/a.yaml": documents(manifest("Namespace", "stores"), config_map("a", "store"))}
    found = codes(files | {"bootstrap.sh": f"kubectl create namespace {created}"})
    assert found == ["namespace-missing"] * is_mistake


def test_only_the_exact_word_switches_substitution_off(codes):
    marked = "kind: ConfigMap\napiVersion: v1\ndata: {id: 'id-${ID}'}\nmetadata:\n  name: a\n"
    marked += "  namespace: default\n  labels: {kustomize.toolkit.fluxcd.io/substitute: Disabled}\n"
    spec = {"substitute": {"A": "a"}} | FROM_SECRET["postBuild"]
    assert codes({"app/a.yaml": marked}, postBuild=spec) == ["flux-variables-missing"]


def test_a_secret_that_an_operator_fills_is_only_a_placeholder(codes):
    placeholder = SECRET.format("tunnel") + "stringData: {A: a}\n"
    files = {"clusters/prod/secret.yaml": placeholder, "app/a.yaml": config_map("a", id="id-${ID}")}
    assert codes(files, **FROM_SECRET) == ["flux-variable-unset"]
    maker = manifest("ExternalSecret", "tunnel", "external-secrets.io/v1", "flux-system", spec={})
    assert codes(files | {"clusters/prod/maker.yaml": maker}, **FROM_SECRET) == []


@pytest.mark.parametrize(
    ("path", "text", "is_mistake"),
    [
        ("bootstrap/resources.yaml.j2", SECRET.format("tunnel"), False),
        ("bootstrap.sh", "kubectl -n flux-system create secret generic tunnel", False),
        ("bootstrap/resources.yaml.j2", SECRET.format("other"), True),
        ("bootstrap/templates/app.yaml.j2", SECRET.format("tunnel"), True),
    ],
)
def test_a_bootstrap_may_make_the_variables(path, text, is_mistake, codes):
    found = codes({"app/a.yaml": SETTINGS, path: text}, **FROM_SECRET)
    assert found == ["flux-variables-missing"] * is_mistake


@pytest.mark.parametrize(("text", "is_mistake"), [(CHART, False), (documents(CHART, release("chart")), True)])
def test_an_unlisted_source_matters_only_to_its_users(text, is_mistake, codes):
    files = {"app/kustomization.yaml": "resources: [a.yaml]", "app/a.yaml": SETTINGS, "app/b.yaml": text}
    assert codes(files) == ["manifest-orphaned"] * is_mistake


@pytest.mark.parametrize(
    ("spec", "is_mistake"),
    [
        ('paused: "${PAUSED:=false}"', False),
        ('users: "${USERS:=[a, b]}"', False),
        ('version: "${VERSION:=1.20}"', True),
        ('data:\n    PIN: "${PIN:=1234}"', True),
    ],
)
def test_a_default_shows_the_type_that_a_field_takes(spec, is_mistake, codes):
    files = {"app/a.yaml": f"{WIDGET}spec:\n  {spec}\n"}
    assert codes(files, postBuild={"substitute": {"A": "a"}}) == ["flux-type-changed"] * is_mistake


def test_the_layers_of_a_cluster_are_no_clusters(project):
    files = {
        ".git/HEAD": "",
        "clusters/prod/apps/a.yaml": flux_kustomization("app", "./app", dependsOn=[{"name": "store"}]),
        "clusters/prod/infra/a.yaml": flux_kustomization("store", "./store"),
        "app/a.yaml": SETTINGS,
        "store/a.yaml": config_map("store"),
    }
    assert problems(project(files)) == []


@pytest.mark.parametrize(("mode", "is_mistake"), [("merge", False), ("override", True)])
def test_an_object_that_is_merged_may_be_partial(mode, is_mistake, codes):
    metadata = (
        f"{{name: dns, namespace: kube-system, annotations: {{kustomize.toolkit.fluxcd.io/ssa: {mode}}}}}"
    )
    text = f"apiVersion: v1\nkind: Service\nmetadata: {metadata}\nspec: {{sessionAffinity: None}}\n"
    assert codes({"app/a.yaml": text}) == ["invalid-missing"] * is_mistake


def test_the_path_of_a_flux_instance_may_be_filled_in_by_its_installer(codes):
    spec = {"sync": {"name": "more", "url": "https://git.invalid/acme/flux-system", "path": "./${FOLDER}"}}
    spec["sync"] |= {"kind": "GitRepository", "ref": "refs/heads/main"}
    spec["distribution"] = {"version": "2.x", "registry": "registry.invalid/flux"}
    instance = manifest("FluxInstance", "flux", "fluxcd.controlplane.io/v1", "flux-system", spec=spec)
    assert codes({"app/a.yaml": instance}) == ["flux-path-unknown"]
