"""`krm schemas pull`, from folders and from catalogs on loopback, and the commands that use its files."""

import hashlib
import json

import pytest

from krm.base.errors import InputError
from krm.gitops.core.options import RepositoryOptions
from krm.orchestrator.options import BuildOptions
from krm.review.schemas import origins
from krm.review.schemas.pulling import plan_pull
from tests.apiserver.catalogs import QUEUE_FILE, QUEUE_SCHEMA, catalog, queue, queue_crd
from tests.review.diff.running import cluster
from tests.review.repositories import commit_all, flux_kustomization, manifest
from tests.review.validation.samples import findings
from tests.support.charts import below, chart_files
from tests.support.loopback import serving
from tests.support.packages import kptfile, run, step
from tests.support.peers import require

PULLED = ".krm/schemas/queues.example/queue_v1.schema"
INDEX = {"catalog/index.yaml": f"queues.example:\n- filename: {QUEUE_FILE}\n"}
APP = {
    "repo/.git/HEAD": "",
    "repo/app/kustomization.yaml": "resources: [queue.yaml]\n",
    "repo/app/queue.yaml": queue("{shard: 2}") + "---\n" + queue(kind="Private"),
}


@pytest.fixture(autouse=True)
def public(tmp_path, monkeypatch):
    """The public catalog, on loopback. A command in its own process does not see this, so it names --from."""
    with serving(tmp_path / "catalog") as server:
        monkeypatch.setattr(origins, "PUBLIC_CATALOG", server.url)
        yield server


def pull(root, *locations, enable_helm=False):
    options = RepositoryOptions(build=BuildOptions(enable_helm=enable_helm), keeps_unknown=True)
    planned = plan_pull(str(root / "repo"), list(map(str, locations)), options)
    planned.apply()
    return planned


def stored(root):
    return json.loads((root / "repo" / PULLED).read_text())


def test_every_command_uses_what_was_pulled_and_asks_no_server(project, krm, public):
    repo = project(APP | catalog() | INDEX) / "repo"
    assert "krm schemas pull" in krm("check", cwd=repo).stdout
    assert krm("schemas", "pull", "--from", public.url, cwd=repo).stdout.splitlines()[:3] == [
        f"added      queues.example/queue_v1 from {public.url}/{QUEUE_FILE}",
        "not found  queues.example/v1 Private (1 object)",
        ".krm/schemas has 1 schema: 1 added, 0 updated, 0 removed, 1 not found",
    ]
    public.requests.clear()
    assert findings(krm("check", cwd=repo).stdout) == ["app/queue.yaml:4 warning invalid-field"]
    assert findings(krm("build", "--validate", cwd=repo / "app").stderr) == [
        "queue.yaml:4 warning invalid-field"
    ]
    assert public.requests == []


def test_the_public_catalog_never_hears_of_a_private_kind(project, public):
    root = project(APP | catalog() | INDEX)
    pull(root)
    assert public.requests == ["/index.yaml", f"/{QUEUE_FILE}"]
    assert [str(path.relative_to(root / "repo")) for path in root.glob("repo/.krm/*/*/*")] == [PULLED]
    file = stored(root)
    assert file["digest"] == f"sha256:{hashlib.sha256(json.dumps(QUEUE_SCHEMA).encode()).hexdigest()}"
    assert "description" not in file["schema"]
    assert file["schema"]["properties"]["spec"]["properties"]["description"] == {"type": "string"}


def test_it_covers_the_files_that_check_validates_on_their_own(project):
    root = project(catalog() | INDEX | {"repo/.git/HEAD": "", "repo/loose/queue.yaml": queue()})
    assert list(pull(root).added) == ["queues.example/queue_v1.schema"]


def test_no_controller_takes_a_pulled_file_for_a_manifest(project, krm):
    source = {"repoURL": "https://git.example/a.git", "path": ".", "directory": {"recurse": True}}
    spec = {"project": "default", "destination": {"name": "in-cluster"}, "source": source}
    files = {"repo/.git/HEAD": "", "repo/queue.yaml": queue(), "flux.yaml": flux_kustomization("a", "./")}
    files["argo.yaml"] = manifest("Application", "a", "argoproj.io/v1alpha1", "argocd", spec=spec)
    root = project(catalog() | INDEX | files)
    assert pull(root).added
    for command in ("flux", "argocd"):
        mapping = ["--local-sources", "https://git.example/a.git=repo"] * (command == "argocd")
        built = krm(command, "build", f"{command[:4]}.yaml", "--source", "repo", *mapping)
        assert (built.stdout.count("kind:"), built.stderr) == (1, "")


def test_a_later_pull_updates_keeps_and_removes(project):
    root = project(APP | catalog() | INDEX)
    pull(root)
    assert pull(root).changes == {}
    project(catalog(schema=QUEUE_SCHEMA | {"required": ["spec"]}))
    assert list(pull(root).updated) == ["queues.example/queue_v1.schema"]
    (root / "catalog" / QUEUE_FILE).unlink()
    assert pull(root).changes == {}
    project({"repo/app/queue.yaml": "a: [broken"})
    assert [each.code for each in pull(root).results] == ["pull-incomplete"]
    assert stored(root)["schema"]["required"] == ["spec"]
    project({"repo/app/queue.yaml": queue(kind="Private")})
    pull(root)
    assert list(root.glob("repo/.krm/schemas/*")) == []


def test_a_failed_pull_leaves_the_folder_whole(project, public):
    root = project(APP | catalog())
    pull(root, public.url)
    before = stored(root)
    project(catalog(schema={"type": "object"}))
    public.routes["/queues.example/private_v1.json"] = lambda handler: handler.send_error(401)
    with pytest.raises(InputError, match="status 401"):
        pull(root, public.url)
    assert stored(root) == before


def test_a_damaged_file_is_reported_and_pulled_again(project, krm):
    root = project(APP | catalog() | INDEX | {f"repo/{PULLED}": "<<<<<<< ours"})
    checked = krm("check", cwd=root / "repo")
    assert checked.returncode == 1 and "error[schema-unreadable]" in checked.stdout
    assert list(pull(root).updated) == ["queues.example/queue_v1.schema"]


def test_nothing_is_written_through_a_link(project):
    root = project(APP | catalog() | INDEX | {"repo/.krm/schemas/keep": "", "outside/keep": ""})
    (root / "repo/.krm/schemas/queues.example").symlink_to(root / "outside")
    with pytest.raises(InputError, match="leads outside"):
        pull(root)
    assert [path.name for path in (root / "outside").iterdir()] == ["keep"]


def test_the_crds_of_a_cluster_give_the_scope_and_outlast_the_public_catalog(project, krm):
    files = {"repo/app/kustomization.yaml": "namespace: shop\nresources: [queue.yaml]\n"}
    files["repo/app/queue.yaml"] = queue().replace(", namespace: b", "")
    root = project(APP | catalog() | INDEX | files)
    assert "namespace: shop" in krm("build", "repo/app").stdout
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": [queue_crd("Cluster")]})
    assert krm("schemas", "pull", "repo", "--from", "-", input=listed).returncode == 0
    assert "namespace" not in krm("build", "repo/app").stdout
    assert pull(root).changes == {}


def test_a_kind_whose_crd_is_in_the_cluster_is_not_pulled(project, public):
    root = project(APP | INDEX | {"repo/app/queue.yaml": f"{queue()}---\n{json.dumps(queue_crd())}"})
    assert pull(root).changes == {}
    assert public.requests == []


def test_the_crds_of_charts_serve_the_runs_without_helm(project):
    require("helm")
    chart = chart_files(more={"values.yaml": "{}", "crds/queue.yaml": json.dumps(queue_crd())})
    operator = {"repo/operator/kustomization.yaml": "helmCharts: [{name: echo, includeCRDs: true}]\n"}
    root = project(APP | INDEX | operator | below("repo/operator/charts/echo", chart))
    pull(root, enable_helm=True)
    assert stored(root)["crd"] == {"scope": "Namespaced"}


def test_a_kind_that_only_a_chart_renders_outlasts_a_pull_without_helm(project):
    require("helm")
    release = {
        "chart": {"spec": {"chart": "./echo", "sourceRef": {"kind": "GitRepository", "name": "flux-system"}}}
    }
    release = manifest("HelmRelease", "a", "helm.toolkit.fluxcd.io/v2", "flux-system", spec=release)
    files = cluster("prod") | {"clusters/prod/a.yaml": release} | below("echo", chart_files(queue=queue()))
    root = project(catalog() | INDEX | below("repo", files))
    assert pull(root, enable_helm=True).added
    assert pull(root).changes == {}


def test_given_crds_are_parsed_only_for_the_kinds_in_use(project, krm):
    unused = "kind: CustomResourceDefinition\nspec: {group: other.example, names: [broken"
    root = project(APP | {"crds/queue.json": json.dumps(queue_crd()), "crds/unused.yaml": unused})
    checked = krm("check", "--crds", "../crds", cwd=root / "repo")
    assert findings(checked.stdout) == ["app/queue.yaml:4 error invalid-field"]


@pytest.mark.parametrize(
    ("name", "is_followed"),
    [
        ("own/queues.example/queue_v1.json", True),
        ("own/queue.schema.json", True),
        ("own/queues.example_queues.yaml", True),
        ("own/queues.example/queue_v1beta1.json", False),
        ("own/other.example/queue_v1.json", False),
        ("own/helmrelease_v1.json", False),
    ],
)
def test_a_schema_comment_counts_if_it_fits_the_type(project, public, name, is_followed):
    commented = {
        "repo/app/queue.yaml": f"---\r\n# yaml-language-server: $schema={public.url}/{name}\r\n{queue()}"
    }
    own = {f"catalog/{name}": json.dumps(queue_crd() if name.endswith("yaml") else QUEUE_SCHEMA)}
    root = project(APP | catalog() | INDEX | commented | own)
    pull(root)
    assert stored(root)["origin"].endswith(f"{public.url}/{name if is_followed else QUEUE_FILE}")
    assert (f"/{name}" in public.requests) == is_followed


def test_a_site_that_fails_gives_way_only_if_nothing_was_pulled(project, public):
    commented = {
        "repo/app/queue.yaml": f"# yaml-language-server: $schema={public.url}/queue_v1.json\n{queue()}"
    }
    root = project(APP | catalog() | INDEX | commented | {"catalog/queue_v1.json": "{"})
    assert [each.code for each in pull(root).results] == ["pull-incomplete"]
    assert stored(root)["origin"] == f"{public.url}/{QUEUE_FILE}"
    project({"catalog/queue_v1.json": json.dumps(QUEUE_SCHEMA)})
    assert pull(root).updated
    project({"catalog/queue_v1.json": "{"})
    assert pull(root).changes == {}


@pytest.mark.parametrize(
    ("location", "said"),
    [
        ("vendor", "warning[invalid-field]"),
        ("vendor/{{.Group}}/{{.ResourceKind}}_v1.json", "warning[invalid-field]"),
        ("../catalog", "error[path-forbidden]"),
        ("URL", "error[path-forbidden]"),
    ],
)
def test_the_config_names_only_folders_of_the_repository(project, krm, public, location, said):
    config = json.dumps({"apiVersion": "krm/v1", "schemas": [location.replace("URL", public.url)]})
    repo = project(APP | catalog() | catalog("repo/vendor") | {"repo/.krm.yaml": config}) / "repo"
    checked = krm("check", cwd=repo)
    assert said in checked.stdout + checked.stderr
    assert public.requests == []


def test_a_schema_comment_comes_before_a_rendered_crd(project, public):
    files = {
        "repo/app/queue.yaml": f"# yaml-language-server: $schema={public.url}/queues.yaml\n{queue()}",
        "repo/other/kustomization.yaml": "resources: [crd.json]\n",
        "repo/other/crd.json": json.dumps(queue_crd()),
    }
    for scope in ("Cluster", "Namespaced"):  # and a later pull follows the comment again
        root = project(APP | files | {"catalog/queues.yaml": json.dumps(queue_crd(scope))})
        pull(root)
        assert (stored(root)["crd"]["scope"], public.url in stored(root)["origin"]) == (scope, True)


def validated(host, *locations):
    """A folder whose own validator requires schemas."""
    files = {"repo/.git/HEAD": "", "repo/app/queue.yaml": queue("{shard: 2}")}
    if host == "Kptfile":
        validator = step("kubeconform", strict="true", schema_location=",".join(locations))
        return files | {"repo/app/Kptfile": kptfile(validators=[validator])}
    config = {"apiVersion": "krm/v1", "kind": "KubernetesValidator", "metadata": {"name": "a"}}
    return files | {
        "repo/app/kustomization.yaml": "resources: [queue.yaml]\nvalidators: [config.json]\n",
        "repo/app/config.json": json.dumps(config | {"requireSchemas": True, "schemas": locations}),
    }


@pytest.mark.parametrize("host", ["Kptfile", "kustomization"])
def test_a_url_in_a_pipeline_is_asked_only_if_a_flag_names_it(project, public, host):
    template = public.url + "/{{.Group}}/{{.ResourceKind}}_v1.json"
    repo = project(catalog() | validated(host, public.url, template)) / "repo"
    for command in (["build", "app"], ["build", "app", "--runtime=exec"], ["check"]):
        reply = run(repo, *command)
        said = reply.text + reply.stderr
        assert (reply.status, "warning[invalid-no-schema]" in said, public.url in said) == (0, True, True)
    assert public.requests == []
    said = run(repo, "build", "app", "--schemas", public.url).stderr
    assert ("warning[invalid-field]" in said, "invalid-no-schema" in said) == (True, False)


@pytest.mark.parametrize("host", ["Kptfile", "kustomization"])
def test_a_validator_that_wants_a_schema_does_not_stop_its_pull(project, host):
    root = project(catalog() | INDEX | validated(host))
    pulled = pull(root)
    assert (list(pulled.added), pulled.results) == (["queues.example/queue_v1.schema"], [])
    assert run(root / "repo", "check").status == 0


def test_a_change_that_removes_a_schema_is_still_reviewed_with_it(project):
    files = {"repo/app/kustomization.yaml": "resources: [queue.yaml]\n", "repo/app/queue.yaml": queue()}
    root = project(catalog() | INDEX | files)
    commit_all(root / "repo")
    pull(root)
    commit_all(root / "repo")
    (root / "repo" / PULLED).unlink()
    project({"repo/app/queue.yaml": queue("{shard: 2}")})
    assert "warning[invalid-field]" in run(root / "repo", "review", "--base", "HEAD").text
