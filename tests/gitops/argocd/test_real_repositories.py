"""On the real repositories, krm generates and renders what a real Argo CD does."""

import os

import pytest

from krm.kyaml.nodes import to_json_data
from tests.gitops.argocd.comparing import assert_same_applications, assert_same_objects
from tests.support.argocd import NAMESPACE, Refusal
from tests.support.argocd_corpus import NAMES, local_copy, offline_applications, retargeted
from tests.support.peers import shared


@pytest.fixture(scope="module", params=NAMES)
def repository(request, argocd, tmp_path_factory):
    server = f"https://127.0.0.1:{argocd.api_server.port}"
    return local_copy(shared(f"argocd/{request.param}"), tmp_path_factory.mktemp("real"), server)


@pytest.fixture(scope="module")
def units(repository):
    return repository.units()


def test_application_sets(argocd, repository, units):
    sets = [unit for unit in units if unit.declaration.kind == "ApplicationSet" and not unit.unknown]
    distinct = {repr(unit.declaration.body["spec"]): to_json_data(unit.declaration.body) for unit in sets}
    generated = 0
    with argocd.knowing_clusters(repository.clusters):
        for body in distinct.values():
            if body["spec"]["generators"] == [{}]:  # another operator fills it in, and the API refuses it
                continue
            body["metadata"]["namespace"] = NAMESPACE
            unit = assert_same_applications(argocd, repository.root, body, *repository.clusters)
            generated += len(unit.resources or ())
    print(f"{len(distinct)} ApplicationSets, {generated} Applications")
    assert generated > 100


def test_applications(argocd, repository, units):
    applications = offline_applications(units)
    by_source = {repr(each["spec"].get("source") or each["spec"]["sources"]): each for each in applications}
    lines = shared("reference/cluster-scoped-crds.txt").read_text().splitlines()
    groups = (line.partition(":") for line in lines if not line.startswith("#"))
    kinds = {(group, kind) for group, _, names in groups for kind in names.split()}
    for application in by_source.values():
        assert assert_same_objects(argocd, repository.root, application, cluster_kinds=kinds).is_complete
    print(f"{len(applications)} Applications of {len(by_source)} sources")
    assert by_source or repository.root.name == "gitops-bridge"  # all of its sources are remote charts


def test_a_path_that_krm_misses_is_missing_for_argocd(argocd, repository, units):
    failed = {
        unit.declaration.body["spec"]["source"]["path"]: unit.declaration
        for unit in units
        if unit.declaration.kind == "Application"
        and unit.has_failed
        and "source" in unit.declaration.body["spec"]
    }
    for path, declaration in list(failed.items())[:: 1 + len(failed) // 10]:
        assert not os.path.exists(repository.root / path)
        assert declaration.body["spec"]["source"]["repoURL"].startswith("file://")
        with pytest.raises(Refusal, match="app path does not exist"):
            argocd.render(retargeted(declaration, 0))
