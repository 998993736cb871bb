"""A Kustomization that is built alone finds what it needs in its cluster, and renders little else."""

import json

import pytest

from krm.gitops.core.options import RepositoryOptions
from krm.gitops.flux.rendering import render
from tests.review.repositories import flux_kustomization, manifest

SOURCE = "source.toolkit.fluxcd.io/v1"
VARIABLES = {"substituteFrom": [{"kind": "ConfigMap", "name": "prod-vars"}]}


class Observer:
    def __init__(self):
        self.names = []

    def loaded(self, resources):
        self.names += (each.name for each in resources)

    def ran(self, step, items):
        pass


@pytest.fixture
def build(project, monkeypatch):
    def run(files, **spec):
        cluster = {
            ".git/HEAD": "",
            "cluster/flux-system/gotk-sync.yaml": flux_kustomization("flux-system", "./cluster"),
            "cluster/app.yaml": flux_kustomization("app", "./app", **spec),
            "cluster/settings.yaml": flux_kustomization("settings", "./settings"),
            "cluster/unrelated.yaml": flux_kustomization("unrelated", "./unrelated"),
            "app/map.yaml": manifest("ConfigMap", "app", data={"zone": "in-${ZONE}"}),
            "unrelated/map.yaml": manifest("ConfigMap", "far-away"),
            "settings/map.yaml": manifest("ConfigMap", "other"),
        }
        monkeypatch.chdir(project(cluster | files))
        observer = Observer()
        (unit,), _ = render("cluster/app.yaml", RepositoryOptions(), observer)
        assert "app" in observer.names
        return unit, observer.names

    return run


def test_an_object_that_no_file_defines_renders_no_other_unit(build):
    unit, loaded = build({"settings/other.yaml": manifest("GitRepository", "other", SOURCE, "flux-system")})
    assert unit.resources and "far-away" not in loaded and "other" not in loaded


def test_only_the_unit_that_holds_the_variables_is_rendered(build):
    variables = manifest("ConfigMap", "prod-vars", namespace="flux-system", data={"ZONE": "eu"})
    unit, loaded = build({"settings/map.yaml": variables}, postBuild=VARIABLES)
    assert unit.resources[0].body["data"] == {"zone": "in-eu"} and "far-away" not in loaded


def test_variables_that_are_found_end_the_search_for_what_might_overwrite_them(build):
    variables = manifest("ConfigMap", "prod-vars", namespace="flux-system", data={"ZONE": "eu"})
    unit, loaded = build({"cluster/vars.yaml": variables}, postBuild=VARIABLES)
    assert unit.resources[0].body["data"] == {"zone": "in-eu"} and "far-away" not in loaded


def test_variables_under_a_name_that_no_file_holds_are_found(build):
    generator = {"name": "vars", "literals": ["ZONE=eu"], "options": {"disableNameSuffixHash": True}}
    settings = {"namespace": "flux-system", "namePrefix": "prod-", "configMapGenerator": [generator]}
    unit, _ = build({"settings/kustomization.yaml": json.dumps(settings)}, postBuild=VARIABLES)
    assert unit.resources[0].body["data"] == {"zone": "in-eu"}


def test_a_source_from_a_base_elsewhere_is_found_under_its_new_name(build):
    source = manifest("GitRepository", "system", SOURCE, "flux-system", spec={"url": "https://example.com/x"})
    files = {
        "settings/kustomization.yaml": "namePrefix: flux-\nresources: [../sources/git.yaml]",
        "sources/git.yaml": source,
    }
    assert build(files)[0].sources[0].url == "https://example.com/x"


def test_a_source_in_a_json_file_is_found(build):
    spec = {"url": "https://example.com/x"}
    source = manifest("GitRepository", "flux-system", SOURCE, "flux-system", spec=spec)
    files = {"settings/kustomization.yaml": "resources: [git.json]", "settings/git.json": source}
    assert build(files)[0].sources[0].url == spec["url"]
