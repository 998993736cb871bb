"""The layouts of real repositories: one file per app, defaults from the parent, and sources of many names."""

import json

import pytest

from krm.base.errors import InputError
from krm.gitops.core.options import RepositoryOptions
from krm.gitops.flux.rendering import render
from tests.gitops.flux.repositories import Rendered, config_map, flux_object, manifest, secret, variables_from

HOME = {"kind": "GitRepository", "name": "home"}
ENCRYPTED = "ENC[AES256_GCM,data:abc,type:str]"
FOR_RELEASES = {"target": {"kind": "HelmRelease"}, "patch": "- {op: remove, path: /spec}"}


def source(name, url):
    return manifest("source.toolkit.fluxcd.io/v1", "GitRepository", name, "flux-system", spec={"url": url})


def test_a_name_that_is_not_found_points_to_the_source_that_was_left_out(project):
    files = {"prod/all.yaml": flux_object("apps", sourceRef=HOME)}
    with pytest.raises(InputError) as raised:
        Rendered(project(files), "prod", name="app")
    assert "GitRepository/flux-system/home" in raised.value.help


@pytest.mark.parametrize(
    ("url", "codes"),
    [("https://git.invalid/fleet", []), ("https://git.invalid/shop", ["flux-source-unmapped"])],
)
def test_another_repository_is_not_taken_for_this_one(url, codes, project):
    files = {
        ".git/HEAD": "",
        "prod/flux-system/sync.yaml": source("flux-system", "ssh://git@git.invalid/fleet.git"),
        "prod/app.yaml": source("home", url) + flux_object(sourceRef=HOME),
        "app/a.yaml": config_map("a", "shop"),
    }
    root = project(files)
    assert [each.code for each in render(str(root / "prod/app.yaml"), RepositoryOptions()).results] == codes
    assert Rendered(root, "prod/app.yaml").names == ["a"]


def test_a_patch_for_all_children_need_not_match_in_each(project):
    patch = json.dumps([{"op": "add", "path": "/spec/patches", "value": [FOR_RELEASES]}])
    files = {
        "ks.yaml": flux_object("apps", patches=[{"target": {"name": "app"}, "patch": patch}]),
        "apps/all.yaml": flux_object() + flux_object("own", patches=[FOR_RELEASES]),
        "app/a.yaml": config_map("a", "shop"),
        "own/b.yaml": config_map("b", "shop"),
    }
    renderings = Rendered(project(files), recursive=True).cluster.units
    assert [[r.severity for r in each.results] for each in renderings] == [[], ["info"], ["warning"]]


def test_a_namespace_that_is_never_pruned_may_be_renamed(project):
    metadata = {"annotations": {"kustomize.toolkit.fluxcd.io/prune": "disabled"}}
    namespace = manifest("v1", "Namespace", "not-used", metadata=metadata)
    rendered = Rendered(project({"ks.yaml": flux_object(targetNamespace="media"), "app/a.yaml": namespace}))
    assert (rendered.names, rendered.codes) == (["media"], [])


def test_an_encrypted_variable_keeps_its_operator_and_is_reported_once(project):
    text = "${ZONE/./-}-tls ${ZONE:0:3} ${ZONE,,}"
    apps = (flux_object(name, path="app", postBuild=variables_from("vars", "Secret")) for name in "ab")
    files = {"ks.yaml": secret("vars", ZONE=ENCRYPTED) + "".join(apps), "app/a.yaml": config_map("a", a=text)}
    rendered = Rendered(project(files))
    assert (rendered.data("a"), len(set(map(str, rendered.reported)))) == ({"a": text}, 1)


def test_a_secret_generated_from_an_encrypted_env_file_is_reported(project):
    files = {
        "ks.yaml": flux_object(decryption={"provider": "sops"}),
        "app/kustomization.yaml": "secretGenerator: [{name: a, envs: [a.env]}]",
        "app/a.env": f"A={ENCRYPTED}\nsops_mac={ENCRYPTED}\n",
    }
    assert Rendered(project(files)).codes == ["flux-generator-encrypted"]


def test_strict_substitution_needs_its_variables(project):
    files = {
        "ks.yaml": flux_object(postBuild=variables_from("vars")),
        "app/a.yaml": config_map("a", a="${A}"),
    }
    assert Rendered(project(files), strict_substitute=True).errors == ["flux-variables-missing"]


def test_a_quoted_user_id_is_meant_as_a_number(project):
    release = manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a", spec={"runAsUser": "${ID}"})
    files = {"ks.yaml": flux_object(postBuild={"substitute": {"ID": "568"}}), "app/a.yaml": release}
    assert Rendered(project(files)).codes == []


def test_a_path_made_from_a_secret_is_not_shown(project):
    files = {
        "ks.yaml": secret("vars", TEAM="Hunter") + flux_object(postBuild=variables_from("vars", "Secret")),
        "app/child.yaml": flux_object("child", path="./${TEAM,,}"),
    }
    rendered = Rendered(project(files), recursive=True)
    assert rendered.errors == ["path-missing"]
    assert "hunter" not in rendered.text


def test_substitution_may_not_give_two_objects_one_name(project):
    spec = flux_object(postBuild={"substitute": {"A": "a"}})
    rendered = Rendered(project({"ks.yaml": spec, "app/a.yaml": config_map("a") + config_map("${A}")}))
    assert rendered.errors == ["resource-duplicate"]


def test_a_kustomization_that_is_in_the_file_twice_is_refused(project):
    root = project({"ks.yaml": flux_object() + flux_object(path="./other"), "app/a.yaml": config_map("a")})
    with pytest.raises(InputError) as raised:
        Rendered(root)
    assert raised.value.code == "resource-duplicate"


def test_a_tenant_learns_no_names_outside_its_path(project):
    files = {"ks.yaml": flux_object(resources=["link/a.yml"]), "app/a.yaml": "", "other/a.yaml": ""}
    root = project(files)
    (root / "app/link").symlink_to("../other")
    assert Rendered(root).errors == ["path-forbidden"]
