"""One Flux Kustomization, where the controller differs from the flux CLI or the CLI has nothing to say."""

import pytest

from krm.kyaml.nodes import dig
from tests.gitops.flux.repositories import Rendered, config_map, flux_object, manifest, secret

POD = manifest("v1", "Pod", "web", spec={"containers": [{"name": "web", "image": "web:1"}]})


def files_named(*names):
    return {f"app/{name}": config_map(name.replace("/", "-")) for name in names}


def test_an_image_is_merged_with_that_of_the_file(project):
    kustomization = "resources: [pod.yaml]\nimages: [{name: web, newName: other, digest: 'sha256:ab'}]"
    spec = flux_object(images=[{"name": "web", "newTag": "2"}])
    root = project({"ks.yaml": spec, "app/kustomization.yaml": kustomization, "app/pod.yaml": POD})
    assert dig(Rendered(root).resource("web").body, "spec", "containers", 0, "image") == "other:2"


def test_build_metadata(project):
    root = project({"ks.yaml": flux_object(buildMetadata=["originAnnotations"]), "app/pod.yaml": POD})
    assert Rendered(root).resource("web").annotations == {"config.kubernetes.io/origin": "path: pod.yaml\n"}
    assert Rendered(root, compat=True).codes == ["field-ignored"]


def test_sourceignore_applies_from_the_root_and_deeper_lines_win(project):
    ignores = {".sourceignore": b"\xef\xbb\xbf/*\r\n!/app/\r\n*.yml\r\n", "app/s/.sourceignore": "!b.yml"}
    root = project({"ks.yaml": flux_object()} | ignores | files_named("a.yaml", "b.yml", "s/b.yml"))
    assert Rendered(root).names == ["a.yaml", "s-b.yml"]


def test_built_in_patterns(project):
    root = project({"ks.yaml": flux_object(), "app/.github/ci.yaml": "on: push", "app/.sops.yaml": "a: b"})
    assert (Rendered(root).names, Rendered(root).codes) == ([], [])


@pytest.mark.parametrize("pattern", ["a.yaml", "/base/"])
def test_an_ignored_file_is_absent_even_in_a_base(pattern, project):
    base = {"base/kustomization.yaml": "resources: [a.yaml]", "base/a.yaml": config_map("a")}
    top = {"ks.yaml": flux_object(), "app/kustomization.yaml": "resources: [../base]"}
    assert Rendered(project(top | base | {".sourceignore": pattern})).errors == ["flux-path-ignored"]


def test_the_ignore_field_of_the_source(project):
    source = manifest(
        "source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", spec={"ignore": "b.yaml"}
    )
    assert Rendered(project({"ks.yaml": source + flux_object()} | files_named("a.yaml", "b.yaml"))).names == [
        "a.yaml"
    ]


@pytest.mark.parametrize("compat", [False, True])
@pytest.mark.parametrize(
    ("kustomization", "link"),
    [
        ("resources: [../../outside/a.yaml]", None),
        ("configMapGenerator: [{name: a, files: [../../outside/a.yaml]}]", None),
        ("resources: [link.yaml]", "link.yaml"),
        (None, "link.yaml"),
        (None, ".sourceignore"),
    ],
)
def test_no_file_outside_the_root_is_read(kustomization, link, compat, project):
    files = {"repo/ks.yaml": flux_object(), "repo/app/b.yaml": "", "outside/a.yaml": config_map("a")}
    root = project(files | ({"repo/app/kustomization.yaml": kustomization} if kustomization else {}))
    if link:
        (root / "repo/app" / link).symlink_to(root / "outside/a.yaml")
    is_left_out = link == "link.yaml" and not (kustomization or compat)  # Flux packs no link
    rendered = Rendered(root / "repo", compat=compat)
    assert (rendered.names, rendered.codes) == (
        [],
        ["flux-path-ignored" if is_left_out else "path-forbidden"],
    )


def test_path_cannot_leave_the_root(project):
    root = project({"repo/ks.yaml": flux_object(path="../app")} | files_named("a.yaml"))
    assert Rendered(root / "repo").errors == ["path-missing"]


def test_a_stray_file_in_discovery(project):
    rendered = Rendered(project({"ks.yaml": flux_object(), "app/values.yaml": "replicas: 2"}))
    assert "values.yaml:1:1: error[resource-invalid]" in rendered.text
    assert ".sourceignore" in rendered.text


def test_rules_beyond_upstream_only_warn(project):
    root = project({"ks.yaml": flux_object(interval="5s")} | files_named("a.yaml"))
    assert (Rendered(root).codes, Rendered(root).errors) == (["flux-duration"], [])


def test_what_a_cluster_rejects_is_built_only_with_compat(project):
    root = project({"ks.yaml": flux_object(prune=None)} | files_named("a.yaml"))
    assert Rendered(root).errors == ["field-missing"]
    assert (Rendered(root, compat=True).errors, Rendered(root, compat=True).names) == ([], ["a.yaml"])


def test_target_namespace_renames_a_namespace(project):
    spec = flux_object(targetNamespace="shop")
    rendered = Rendered(project({"ks.yaml": spec, "app/ns.yaml": manifest("v1", "Namespace", "scratch")}))
    assert rendered.codes == ["namespace-renamed"]
    assert (
        spec.splitlines()[rendered.reported[0].at.position().line - 1].strip().startswith('"targetNamespace"')
    )


def test_an_observer_sees_flux_steps_on_the_same_objects(project):
    class Recorder:
        def __init__(self):
            self.resources, self.steps = [], []

        def loaded(self, resources):
            self.resources += resources

        def ran(self, step, items):
            self.steps.append((step.function.name, step.at.path))

    spec = flux_object(postBuild={"substitute": {"A": "a"}}, commonMetadata={"annotations": {"a": "b"}})
    recorder = Recorder()
    rendered = Rendered(project({"ks.yaml": spec, "app/a.yaml": secret("a", a="${A}")}), observer=recorder)
    assert recorder.resources == rendered.resources
    assert recorder.steps[-3:] == [
        ("flux-substitute", ("spec", "postBuild")),
        ("labels", ("metadata", "name")),
        ("annotations", ("spec", "commonMetadata", "annotations")),
    ]


def test_an_object_without_a_spec_does_not_build_the_whole_source(project):
    root = project({"ks.yaml": manifest("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "app")})
    assert Rendered(root).errors == ["field-missing"]


@pytest.mark.parametrize(("path", "help"), [("./${STAGE}", "--name"), ("./elsewhere", "--source")])
def test_help_for_a_missing_path(path, help, project):
    assert help in Rendered(project({"ks.yaml": flux_object(path=path)})).reported[-1].help
